"""Takes a program through a scenario's steps. It only acts and logs; the audit judges."""

import re
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from ...projection.conversation import count_responses
from ...projection.identity import letters
from ...store.base.errors import PtyscopeError
from ...store.events import StepEnded, StepStarted, parse_size
from ..live_run import WaitError
from .hosts.host import Command, Host
from .model.protocols import Call
from .model.scripted import HOLD, Reply, ScriptedModel
from .providers.launching import Launch, fill
from .providers.profiles import Move, Profile
from .scenario import ReplyPart, Scenario, Step
from .settings import PREFIXES

_NEW_WIDTH = {"resize", "burst", "maximize-card", "restore-card", "maximize"}
_RESIZING = _NEW_WIDTH | {"minimize", "restore"}
_DISRUPTIVE = _RESIZING | {"clear", "pause", "resume"}
_BEFORE_SUBMITTING = 0.3  # sooner than this, a CLI takes the key for part of a paste
_TRIES_AT_TYPING, _ECHO_WITHIN, _TAKING_IT_IN = 3, 8.0, 2.0
_ERASE_THE_LINE = "\x15"
_WITHIN_A_BURST = 0.03
_WORDS = "the quick brown fox jumps over the lazy dog and keeps running until it reaches the bank"
_PREFIX_OF = dict[str, str](
    zip(
        ("clear", "submit-resizing", "submit-scrolled-back", "submit-hidden"),
        PREFIXES[1:],
        strict=True,
    )
)


class Driver:
    def __init__(
        self,
        scenario: Scenario,
        profile: Profile,
        launch: Launch,
        host: Host,
        model: ScriptedModel | None,
    ) -> None:
        self._scenario, self._settings, self._profile = scenario, scenario.settings, profile
        self._launch, self._run, self._host, self._model = launch, host.run, host, model
        self._quiet = self._settings.quiet_ms / 1000
        self._prefix = PREFIXES[0]
        self._input: str | None = None
        self._marker: str | None = None
        self._started = self._paused = self._maximized = False

    def take(self, step: Step) -> None:
        """Act, settle and log the state. If the step fails, its state is still logged."""
        run, host = self._run, self._host
        host.scroll("bottom")
        before = run.screen(history=False)
        self._prefix = _PREFIX_OF.get(step.action, self._prefix)
        if step.action in ("submit", *_PREFIX_OF):
            self._input = self._fill(step.text or self._settings.input)
            self._marker = None if step.text or step.reply else self._fill(self._settings.marker)
        run.append(self._announcement(step, before.columns))
        failure = None
        try:
            self._act(step)
            self._wait_as_told(step)
        except PtyscopeError as error:
            failure = error
        run.append(StepEnded(step.state, headline(failure) if failure else None))
        try:
            if not failure and step.settle:
                self._settle(step, (before.columns, before.rows))
            host.check()
        except PtyscopeError as error:
            failure = failure or error
        host.capture(step.state)
        run.mark(step.state)
        if failure:
            raise failure
        if not self._paused:
            run.require_running(f"go on from {step.state}")
        if self._looks_back(step) and run.screen(history=False).history_rows:
            self._look_back(step.state)

    def _announcement(self, step: Step, columns: int) -> StepStarted:
        sizes = list(self._sizes(step))
        changes = sizes[-1][0] != columns if sizes else step.action in _NEW_WIDTH
        return StepStarted(
            name=step.state,
            action=step.action,
            resizes=step.action in _RESIZING,
            expects_new_width=changes or (step.action == "restore" and self._maximized),
            settles=step.settle,
            looks_back=self._looks_back(step),
            input=self._input,
            marker=self._marker,
        )

    def _act(self, step: Step) -> None:
        host = self._host
        match step.action:
            case "start":
                self._start(step)
            case "submit":
                self._submit(step)
            case "submit-resizing":
                self._submit(step, while_it_streams=lambda: host.resize(*self._sizes(step)))
            case "submit-scrolled-back":
                self._submit(step, before_it_answers=lambda: host.scroll("mid"))
            case "submit-hidden":
                self._submit(step, before_it_answers=lambda: host.hide(True))
            case "hide" | "show":
                host.hide(step.action == "hide")
            case "reattach":
                host.reattach()
            case "clear":
                if self._profile.clear:
                    self._enter(self._profile.clear)
                    host.settle(self._quiet, self._settings.settle_timeout)
                self._submit(step)
            case "type" | "keys":
                self._press(step)
            case "release":
                self._scripted().release()
            case "resize" | "burst":
                for size in self._sizes(step):
                    host.resize(size)
                    if step.action == "burst":
                        time.sleep(_WITHIN_A_BURST)
            case "maximize-card" | "restore-card":
                host.maximize_card(step.action == "maximize-card")
            case "minimize":
                host.set_window("minimized")
            case "maximize" | "restore":
                self._maximized = step.action == "maximize"
                host.set_window("maximized" if self._maximized else "normal")
            case "scroll-top":
                host.scroll("top")
            case "pause":
                self._paused = True
                if self._profile.resume:
                    self._kill()
                else:
                    host.signal(signal.SIGSTOP)
            case "resume":
                self._paused = False
                if self._profile.resume:
                    self._restart(None, resume=True)
                    self._await_ready()
                    self._await_conversation()
                else:
                    self._host.signal(signal.SIGCONT)
            case "wait":
                pass

    def _start(self, step: Step) -> None:
        if self._started:
            self._restart(step.variant, resume=False)
            self._input = self._marker = None
        self._started = True
        if not (step.wait_for or self._move(step).wait_for):
            self._await_ready()
        if self._move(step).keys:
            self._host.settle(self._quiet, self._settings.settle_timeout)
            self._press(step)

    def _press(self, step: Step) -> None:
        for keys in self._move(step).keys or [step.text or ""]:
            if step.action == "type":
                self._type(keys)
            else:
                self._host.send(keys)
            time.sleep(2 * _BEFORE_SUBMITTING)

    def _restart(self, variant: str | None, resume: bool) -> None:
        self._kill()
        self._host.restart(Command(*self._launch.prepare(variant, resume), self._launch.cwd))

    def _kill(self) -> None:
        self._host.kill()
        self._launch.end_strays()

    def _await_ready(self) -> None:
        if self._profile.ready:
            self._run.wait_for(re.compile(self._profile.ready), self._settings.ready_timeout)
        else:
            with suppress(WaitError):  # it may well print nothing until it is asked
                self._run.wait_for(re.compile(r"\S"), min(self._settings.ready_timeout, 5))

    def _await_conversation(self) -> None:
        """A CLI may take input before it has loaded the old turns. If they never come, a rule fails."""
        marker, run = self._marker, self._run
        with suppress(WaitError):
            self._wait(
                lambda: not marker or count_responses(run.screen().lines, marker, self._input) > 0,
                "the conversation did not come back",
                self._settings.settle_timeout,
            )

    def _submit(
        self,
        step: Step,
        before_it_answers: Callable[[], None] | None = None,
        while_it_streams: Callable[[], None] | None = None,
    ) -> None:
        run, text, marker = self._run, self._input or "", self._marker
        if self._model:
            self._model.expect(text, self._reply(step))
        elif step.reply and self._profile.account:
            self._scripted()

        def responses(of: str) -> int:
            return count_responses(run.screen().lines, of, text)

        def has_answered() -> bool:
            """An earlier answer with the same marker may have left the screen to this one."""
            now, rested = responses(marker or ""), time.monotonic() - run.rows_since > self._quiet
            return now > earlier or (now > 0 and run.rows_since > entered and rested)

        earlier = responses(marker) if marker else 0
        entered = self._enter(text, before_it_answers)
        if while_it_streams:
            first = f"{self._prefix}-001" if self._prefix in (marker or "") else None
            self._wait(
                lambda: (
                    responses(first) > 0 or has_answered() if first else run.rows_since > entered
                ),
                "no answer began",
            )
            while_it_streams()
        if marker:
            self._wait(has_answered, f'the response marker "{marker}" did not appear')

    def _enter(self, text: str, meanwhile: Callable[[], None] | None = None) -> float:
        """Returns when it was submitted."""
        self._type(text)
        with suppress(WaitError):  # a busy CLI is still taking the text in when its end first shows
            self._run.wait_until_settled(_BEFORE_SUBMITTING, _TAKING_IT_IN)
        entered = time.monotonic()
        if meanwhile:
            self._host.send_and_meanwhile(self._settings.submit, meanwhile)
        else:
            self._host.send(self._settings.submit)
        return entered

    def _type(self, text: str) -> None:
        """A CLI that is still starting drops keys. So wait for the echo, and else type again."""
        run, tail = self._run, letters(text)[-12:]

        def echoes() -> int:
            return letters(run.screen(history=False).text).count(tail)

        if not (self._profile.ready and tail):
            self._host.send(text)
            return
        before, drawn = echoes(), run.last_output_at
        patience = min(_ECHO_WITHIN, self._settings.response_timeout)
        for attempt in range(_TRIES_AT_TYPING):
            self._host.send(text if attempt == 0 else _ERASE_THE_LINE + text)
            began = time.monotonic()
            while time.monotonic() < began + patience:
                # The echo may have pushed an earlier one off the screen, or may be yet to come.
                is_overdue = time.monotonic() - began > min(_TAKING_IT_IN, patience / 2)
                may_be_it = before and echoes() and run.last_output_at > drawn
                if echoes() > before or (may_be_it and is_overdue):
                    return
                run.require_running("type to")
                time.sleep(0.03)
        raise WaitError(
            f"the input was typed {_TRIES_AT_TYPING} times and never showed on screen; "
            "a program that does not echo needs a profile with no `ready`"
        )

    def _wait_as_told(self, step: Step) -> None:
        if step.until:
            model = self._scripted()

            def reached() -> bool:
                if step.action == "release" and step.until == "finished":
                    model.release()  # every hold on the way
                return model.phase == step.until

            self._wait(reached, f"the reply was not {step.until}")
        for pattern in filter(None, (step.wait_for, self._move(step).wait_for)):
            self._run.wait_for(re.compile(pattern), self._settings.response_timeout)
        time.sleep(step.wait_ms / 1000)

    def _wait(self, condition: Callable[[], bool], failure: str, timeout: float = 0) -> None:
        timeout = timeout or self._settings.response_timeout
        deadline = time.monotonic() + timeout
        while not condition():
            self._run.require_running("wait for")
            self._host.check()
            if time.monotonic() > deadline:
                raise WaitError(f"{failure} within {timeout:g} s")
            time.sleep(0.05)

    def _settle(self, step: Step, old_size: tuple[int, int]) -> None:
        run, began = self._run, time.monotonic()
        self._host.settle(self._quiet, self._settings.settle_timeout)
        now = run.screen(history=False)
        # A repaint that is later than the quiet time is still waited for, so that its lag is known.
        if step.action in _RESIZING and (now.columns, now.rows) != old_size:
            deadline = began + 2.5 * self._settings.resize_lag_ms / 1000
            if run.last_output_at < run.last_resize_at:
                while run.last_output_at < run.last_resize_at and time.monotonic() < deadline:
                    time.sleep(0.02)
                if run.last_output_at > run.last_resize_at:
                    self._host.settle(self._quiet, self._settings.settle_timeout)

    def _looks_back(self, step: Step) -> bool:
        return (
            self._scenario.look_back
            and "scroll" in self._host.abilities
            and step.action in _DISRUPTIVE
        )

    def _look_back(self, state: str) -> None:
        for where in ("top", "mid"):
            name = f"{state}-scrollback-{where}"
            self._run.append(StepStarted(name, f"scroll-{where}", settles=False))
            self._host.scroll(where)
            self._run.append(StepEnded(name))
            self._host.capture(name)
            self._run.mark(name)

    def _sizes(self, step: Step) -> Iterator[tuple[int, int]]:
        if step.action == "burst":
            yield from map(parse_size, self._settings.burst)
        elif step.action in ("resize", "submit-resizing") and step.size:
            yield parse_size(getattr(self._settings, step.size, step.size))

    def _reply(self, step: Step) -> Reply:
        if step.reply is not None:
            return [piece for part in step.reply for piece in self._pieces(part)]
        lines = [f"{self._prefix}-{number:03} {_WORDS}" for number in range(1, 51)]
        if self._marker and not count_responses(lines, self._marker, None):
            lines.append(self._marker)
        return ["\n".join(lines)]

    def _pieces(self, part: ReplyPart) -> Iterator[str | Call | None]:
        if part.say:
            yield self._fill(part.say)
        if part.hold:
            yield HOLD
        if part.run or part.tool:
            tool = self._profile.tools.get(part.tool or "shell")
            if tool is None:
                raise PtyscopeError(f"{self._profile.name} has no [tools.{part.tool or 'shell'}]")
            values = {"command": part.run or "", "prompt": part.prompt or ""}
            if part.prompt:
                self._scripted().expect_aside(part.prompt, [HOLD, "Thought it over."])
            arguments = tool.arguments.items()
            yield Call(
                tool.name, {k: fill(v, values) if type(v) is str else v for k, v in arguments}
            )

    def _move(self, step: Step) -> Move:
        return self._profile.moves[step.move] if step.move else Move()

    def _scripted(self) -> ScriptedModel:
        if self._model is None:
            raise PtyscopeError("this scenario scripts the model's replies, so it needs --scripted")
        return self._model

    def _fill(self, text: str) -> str:
        return fill(text, {"prefix": self._prefix})


def headline(error: Exception) -> str:
    """An error without the screen that it may carry."""
    return error.what if isinstance(error, WaitError) else str(error)

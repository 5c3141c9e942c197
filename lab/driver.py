"""Takes a program through a scenario's steps. It only acts and logs; the audit judges."""

import re
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from ..base.errors import PtyscopeError
from ..projection.conversation import count_responses
from ..recorder.live_run import WaitError
from ..recorder.rest import await_output, let_it_rest
from ..store.events import Expected, StepEnded, StepStarted, parse_size
from .assertions import log_what_is_expected
from .confirmer import Confirmer
from .hosts.host import Command, Host
from .model.scripted import ScriptedModel
from .providers.launch import Launch, fill
from .providers.profiles import Move
from .references import References, Twin
from .replies import Replies
from .scenario import OF_THE_WINDOW, Scenario, Step
from .settings import PREFIXES
from .typist import Typist

_NEW_WIDTH = {"resize", "burst", "maximize-card", "restore-card", "maximize"}
_RESIZING = _NEW_WIDTH | {"minimize", "restore"}
_DISRUPTIVE = _RESIZING | {"clear", "pause", "resume"}
_WITHIN_A_BURST = 0.03
_TO_CONFIRM = 20.0
_STILL_FOR_GOOD = 10
_OF_KEYS = ("submit", "type", "keys", "press", "paste")
_INTERRUPTED = 130  # an exit status; a higher one is a crash
_BREAKS = re.compile(r"[\s│┃║]+")
_PREFIX_OF = dict[str, str](
    zip(
        ("clear", "submit-resizing", "submit-scrolled-back", "submit-hidden"),
        PREFIXES[1:],
        strict=True,
    )
)


class MissedWaitError(WaitError):
    def __init__(self, what: str, pattern: str) -> None:
        super().__init__(what)
        self.pattern = pattern


class Driver:
    def __init__(
        self,
        scenario: Scenario,
        launch: Launch,
        host: Host,
        model: ScriptedModel | None,
        twins: Sequence[Twin] = (),
        updates_snapshots: bool = False,
    ) -> None:
        self._scenario, self._settings, self._profile = scenario, scenario.settings, launch.profile
        self._launch, self._run, self._host = launch, host.run, host
        self._replies = Replies(model, launch) if model else None
        self._references = References(scenario, host, self._replies, twins)
        self._typist = Typist(host, self._settings, checks_the_echo=bool(self._profile.ready))
        self._acted_at, self._updates_snapshots = 0.0, updates_snapshots
        self._quiet = self._settings.quiet_ms / 1000
        self._prefix = PREFIXES[0]
        self._input: str | None = None
        self._marker: str | None = None
        self._started = self._paused = self._maximized = self._has_quit = False

    def take(self, step: Step) -> None:
        """Act, settle and log the state. If the step fails, its state is still logged."""
        run, host = self._run, self._host
        if step.action in _RESIZING and run.exit_status is not None and not self._paused:
            step = Step(state=step.state, action="wait")  # a program that has ended is not resized
        host.scroll("bottom")
        before = run.screen(history=False)
        self._prefix = _PREFIX_OF.get(step.action, self._prefix)
        if step.action in ("submit", *_PREFIX_OF):
            self._input = self._fill(step.text or self._settings.input)
            self._marker = None if step.text or step.reply else self._fill(self._settings.marker)
        run.append(self._announcement(step, before.columns))
        failure = doubt = None
        try:
            self._acted_at = time.monotonic()
            self._act(step)
            self._wait_for_the_script(step)
            if step.confirm:
                doubt = self._confirm(step)
            else:
                self._wait_as_told(step)
        except PtyscopeError as error:
            failure = error
        run.append(StepEnded(step.state, headline(failure) if failure else doubt))
        try:
            self._references.before_settling(step)
            if not failure and (step.settle or self._references.wants_a_rest(step)):
                self._settle(step, (before.columns, before.rows))
                self._references.before_the_mark()
            host.check()
            if isinstance(failure, MissedWaitError):
                run.append(Expected(missed_wait=failure.pattern))
            elif not failure:
                log_what_is_expected(step, run, self._updates_snapshots)
        except PtyscopeError as error:
            failure = failure or error
        host.capture(step.state)
        run.mark(step.state)
        if failure:
            raise failure
        if not (self._paused or self._may_have_ended(step)):
            run.require_running(f"go on from {step.state}")
        if step.settle and not (self._paused or self._is_under_way):
            self._references.after_the_mark()
        if self._looks_back(step) and run.screen(history=False).history_rows:
            self._look_back(step.state)

    @property
    def _is_under_way(self) -> bool:
        return bool(self._replies and self._replies.is_under_way)

    def _will_be_under_way(self, step: Step) -> bool:
        """The rows then never rest, since a spinner turns."""
        if step.until:
            return step.until in ("held", "asked", "running", "failed")
        return self._is_under_way

    def _may_have_ended(self, step: Step) -> bool:
        """If it was meant to, has ended well or was quit by keys, and no later step needs it."""
        steps = self._scenario.steps
        later = steps[[each.state for each in steps].index(step.state) + 1 :]
        needing = [each.action for each in later if each.action not in ("wait", *OF_THE_WINDOW)]
        status = self._run.exit_status
        self._has_quit |= step.action in _OF_KEYS and status is not None and status <= _INTERRUPTED
        has_quit = status == 0 or self._has_quit
        is_meant = has_quit or any(each.until == "exited" for each in steps)
        return is_meant and needing[:1] in ([], ["start"])

    def _announcement(self, step: Step, columns: int) -> StepStarted:
        sizes = list(self._sizes(step))
        changes = sizes[-1][0] != columns if sizes else step.action in _NEW_WIDTH
        return StepStarted(
            name=step.state,
            action=step.action,
            resizes=step.action in _RESIZING,
            expects_new_width=changes or (step.action == "restore" and self._maximized),
            settles=step.settle and not self._will_be_under_way(step),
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
                    self._forget_the_conversation()
                    self._typist.enter(self._profile.clear)
                    host.settle(self._quiet, self._settings.settle_timeout)
                self._submit(step)
            case "type" | "keys":
                self._press(step)
            case "press":
                self._typist.press(step.keys)
            case "paste":
                self._typist.paste((step.text or "") * step.times)
            case "move":
                host.make(step.move or "")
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
                    self._forget_the_conversation()
                    self._restart(None, resume=True)
                    self._await_ready()
                    self._await_conversation()
                else:
                    self._host.signal(signal.SIGCONT)
            case "wait":
                pass

    def _start(self, step: Step) -> None:
        self._has_quit = False
        if self._started:
            self._restart(step.variant, resume=False)
            self._input = self._marker = None
            self._forget_the_conversation()
        self._started = True
        if self._move(step).keys or not self._patterns(step):
            self._await_ready()
        if self._move(step).keys:
            self._host.settle(self._quiet, self._settings.settle_timeout)
            self._press(step)

    def _forget_the_conversation(self) -> None:
        if self._replies:
            self._replies.forget()

    def _press(self, step: Step) -> None:
        for keys in self._move(step).keys or [step.text or ""]:
            (self._typist.type if step.action == "type" else self._typist.send)(keys)
        if step.move == "interrupt" and self._replies:
            self._replies.interrupt()

    def _restart(self, variant: str | None, resume: bool) -> None:
        self._kill()
        self._host.restart(Command(*self._launch.prepare(variant, resume), self._launch.cwd))

    def _kill(self) -> None:
        self._host.kill()
        self._launch.end_strays()

    def _await_ready(self) -> None:
        ready, timeout = self._profile.ready, self._settings.ready_timeout
        if ready:
            self._pass_the_greetings(ready)
            self._await_the_pattern(ready, timeout)
        else:
            with suppress(WaitError):  # it may well print nothing until it is asked
                self._run.wait_for(re.compile(r"\S"), min(timeout, 5))

    def _pass_the_greetings(self, ready: str) -> None:
        """Any of them may fail to come, and one may cover a composer that is drawn already."""
        left = list(self._profile.greetings)

        def shows(pattern: str | None) -> bool:
            return self._shows(pattern or "")

        while left:
            self._wait(
                lambda: shows(ready) or any(shows(greeting.wait_for) for greeting in left),
                f"{ready!r} did not appear",
                self._settings.ready_timeout,
            )
            self._host.settle(self._quiet, self._settings.settle_timeout)
            greeting = next((greeting for greeting in left if shows(greeting.wait_for)), None)
            if greeting is None:
                return
            left.remove(greeting)
            for keys in greeting.keys:
                self._typist.send(keys)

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
        if self._replies and step.reply is None:
            self._replies.expect_numbered_lines(text, self._prefix, marker)
        elif self._replies and step.reply is not None:
            self._replies.expect(text, step.reply, self._prefix)
        elif step.reply and self._profile.account:
            self._scripted()

        def responses(of: str) -> int:
            return count_responses(run.screen().lines, of, text)

        def has_answered() -> bool:
            """An earlier answer with the same marker may have left the screen to this one."""
            now, rested = responses(marker or ""), time.monotonic() - run.rows_since > self._quiet
            return now > earlier or (now > 0 and run.rows_since > entered and rested)

        earlier = responses(marker) if marker else 0
        self._acted_at = entered = self._typist.enter(text, before_it_answers)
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

    def _wait_for_the_script(self, step: Step) -> None:
        if step.until == "exited":
            self._run.wait_for_exit(self._settings.response_timeout)
        elif phase := step.until:
            replies = self._scripted()

            def reached() -> bool:
                if step.action == "release" and phase == "finished":
                    replies.release()  # every hold on the way
                return replies.has_reached(phase)

            self._wait(reached, f"the reply was not {phase}")

    def _wait_as_told(self, step: Step) -> None:
        for pattern in self._patterns(step):
            try:
                self._await_what_a_step_names(pattern)
            except WaitError as error:
                raise MissedWaitError(error.what, pattern) from None
        time.sleep(step.wait_ms / 1000)

    def _await_what_a_step_names(self, pattern: str) -> None:
        """Unless the user has set a time, a program that has long been still is not waited for."""
        run, began = self._run, time.monotonic()
        has_a_time = "response_timeout" in self._settings.changed

        def is_still() -> bool:
            return (
                not has_a_time and time.monotonic() - max(run.rows_since, began) > _STILL_FOR_GOOD
            )

        run.wait_until(
            lambda: self._shows(pattern) or (is_still() and not run.is_busy),
            self._settings.response_timeout,
            f"{pattern!r} appeared",
            f"{pattern!r} did not appear",
        )
        if not self._shows(pattern) and is_still():
            raise WaitError(
                f"{pattern!r} did not appear, and the screen was still for {_STILL_FOR_GOOD} s"
            )

    def _confirm(self, step: Step) -> str | None:
        """Why the state is in doubt, if it is. The run goes on either way."""
        timeout, linger = min(_TO_CONFIRM, self._settings.response_timeout), step.wait_ms / 1000
        if step.action == "start":
            timeout = self._settings.response_timeout
        wait = partial(self._wait, timeout=timeout)
        confirmer = Confirmer(
            self._host, self._scripted(), wait, self._profile.echoes_while_working
        )
        try:
            if step.confirm == "shown" or self._patterns(step):
                confirmer.shown(self._patterns(step), linger)
            if step.confirm == "working":
                confirmer.working(self._acted_at, linger)
            elif step.confirm == "idle":
                confirmer.idle(timeout)
        except WaitError as error:
            return f"not confirmed: {error.what}"
        return None

    def _shows(self, pattern: str) -> bool:
        """Also if a narrow window has made the program break the text over rows."""
        text = self._run.screen(history=False).text
        return bool(re.search(pattern, text) or re.search(pattern, _BREAKS.sub(" ", text)))

    def _await_the_pattern(self, pattern: str, timeout: float) -> None:
        shown = repr(pattern)
        self._run.wait_until(
            lambda: self._shows(pattern), timeout, f"{shown} appeared", f"{shown} did not appear"
        )

    def _patterns(self, step: Step) -> list[str]:
        return [pattern for pattern in (step.wait_for, self._move(step).wait_for) if pattern]

    def _wait(self, condition: Callable[[], bool], failure: str, timeout: float = 0) -> None:
        timeout = timeout or self._settings.response_timeout
        deadline = time.monotonic() + timeout
        while not condition():
            self._run.require_running("wait for")
            self._host.check()
            if time.monotonic() > deadline:
                raise WaitError(f"{failure} within {timeout:g} s")
            time.sleep(0.02)

    def _settle(self, step: Step, old_size: tuple[int, int]) -> None:
        run, settings = self._run, self._settings
        has_ended = run.exit_status is not None and not self._paused
        if has_ended and "observations" not in self._host.abilities:
            return  # all its output has been read

        def rest() -> None:
            if self._is_under_way:
                let_it_rest(run, self._quiet, settings.settle_timeout, only_words=True)
            else:
                self._host.settle(self._quiet, settings.settle_timeout)

        rest()
        now = run.screen(history=False)
        # A repaint that is later than the quiet time is still waited for, so that its lag is known.
        was_resized = step.action in (*_RESIZING, "move") and (now.columns, now.rows) != old_size
        if was_resized and run.last_output_at < run.last_resize_at:
            late = 2.5 * settings.resize_lag_ms / 1000 - self._quiet
            if await_output(run, run.last_resize_at, late):
                rest()

    def _looks_back(self, step: Step) -> bool:
        # What a host's own emulator has kept shows only by scrolling.
        may_have_lost = self._host.keeps and step.action in ("submit", "show", "reattach", "move")
        is_due = step.action in _DISRUPTIVE or bool(may_have_lost and step.settle)
        return self._scenario.look_back and "scroll" in self._host.abilities and is_due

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

    def _move(self, step: Step) -> Move:
        return self._profile.moves[step.move] if step.move and step.action != "move" else Move()

    def _scripted(self) -> Replies:
        if self._replies is None:
            raise PtyscopeError("this scenario scripts the model's replies, so it needs --scripted")
        return self._replies

    def _fill(self, text: str) -> str:
        return fill(text, {"prefix": self._prefix})


def headline(error: Exception) -> str:
    """An error without the screen that it may carry."""
    return error.what if isinstance(error, WaitError) else str(error)

"""All that a report shows, as plain values for its page.

The verdict, the findings and the plan of each picture always come from the run as it was. A scrubbed
report then draws its rows from the scrubbed run, and leaves out whatever else holds text.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...base.credentials import masked_command
from ...base.wording import counted
from ...projection.playback import Track
from ...projection.render.palette import BACKGROUND, FOREGROUND, colors, font_css
from ...projection.sides.translation import sides_of
from ...projection.terminal import Style
from ...projection.timeline.encoding import Styles
from ...projection.timeline.frames import TimelineBuilder
from ...store.events import LabPlan, TerminalOptions
from ...store.recording import Recording
from ..explain.scrub.messages import without_recorded_text
from ..explain.scrub.rewriter import Scrubbed
from ..verdict import Audit, Finding
from .pictures import Picture, Pictures
from .problems import MOST_LINES, Problem, advice_for, advice_on, decoded, problems_of, summary_of
from .stage import PTY, Stage
from .states import MOST_LAGS, States

_ROOM = 12_000_000  # bytes, for the timelines and the screenshots
_ROOM_BESIDE_SCREENSHOTS = 7_000_000
_MOST_PROBLEMS, _MOST_PICTURED, _MOST_IN_FULL = 2000, 200, 40


class Contents:
    def __init__(
        self,
        recording: Recording,
        options: TerminalOptions,
        audit: Audit,
        scrubbed: Sequence[Scrubbed] = (),
    ) -> None:
        """`scrubbed` has one for each side, if the report is to hold no text of the run."""
        self._recording, self._options, self._audit = recording, options, audit
        self._scrubbed, self._styles = scrubbed, Styles()
        self._stage = Stage(sides_of(recording), options)
        self._pictures = Pictures(self._stage, self._styles)
        self._states = States(self._stage, audit, self._pictures)
        self._all_problems = problems_of(audit, self._states.checks)
        self._problems = self._all_problems[:_MOST_PROBLEMS]
        for place, problem in enumerate(self._problems):
            self._states.kept.setdefault(problem.states[0])
            if (found := problem.finding) and place < _MOST_PICTURED:
                if place >= _MOST_IN_FULL:
                    found = found.model_copy(update={"occurrences": found.occurrences[:1]})
                problem.pictures = self._pictures.of(found, self._seq_of(problem.states[0]))

    def gather(self, track: Track, accepted_for: Mapping[str, str]) -> dict[str, Any]:
        stage = self._stage
        if self._scrubbed:
            stage.play(track)
            self._states.reach_the_end()
            stage = self._pictures.stage_for_the_scrubbed(self._scrubbed, self._options)
        builders = self._builders_on(stage)
        stage.play(track)
        if not self._scrubbed:
            self._states.reach_the_end()
        timelines = [builder.data() for builder in builders]
        screenshots = {} if self._scrubbed else self._states.screenshots()
        audit = self._audit
        rules = dict.fromkeys(c.rule for c in audit.checks if c.outcome != "not-applicable")
        return {
            **self._about_the_run(stage.sides[PTY].replay.micros),
            "passed": audit.passed,
            "judged": audit.judged,
            "accepted_for": {} if self._scrubbed else accepted_for,
            "problems": [self._listed(*each) for each in enumerate(self._problems)],
            "rules": [{"name": rule, "summary": summary_of(rule)} for rule in rules],
            "unused_rules": sorted({check.rule for check in audit.checks} - rules.keys()),
            "states": [
                self._state(n, rules, screenshots.get(n, [])) for n in sorted(self._states.kept)
            ],
            "times": list(self._times()),
            "lags": list(self._states.lags.values()),
            "timelines": timelines,
            "styles": [_css(style) for style in self._styles.numbers],
            "left_out": list(self._left_out([timeline["left_out"] for timeline in timelines])),
        }

    def _builders_on(self, stage: Stage) -> list[TimelineBuilder]:
        exact = {self._seq_of(index) for index in self._states.kept}
        exact.update(p.moment.seq - (p.moment.offset is not None) for p in self._pictures.panels)
        exact.update(problem.finding.shown_seq for problem in self._problems if problem.finding)
        has_screenshots = not self._scrubbed and any(self._recording.of_kind("screenshot"))
        room = (_ROOM_BESIDE_SCREENSHOTS if has_screenshots else _ROOM) // len(stage.sides)
        builders: list[TimelineBuilder] = []
        for side in stage.sides:
            size = side.recording.output_size()
            side.timeline = TimelineBuilder(
                side.replay, side.ledger, self._styles, exact, room, size
            )
            builders.append(side.timeline)
        return builders

    def _about_the_run(self, micros: int) -> dict[str, Any]:
        started, audit = self._recording.started, self._audit
        known = [audit.provider, audit.provider_version, audit.mode]
        command = started.command and masked_command(started.command)
        about = {
            "name": audit.name or audit.run,
            "program": " ".join(filter(None, known)) if audit.provider else command,
            "started_at": started.started_at,
        }
        if self._scrubbed:  # with no version, the provider is a command's name
            about = {"name": "scrubbed", "program": audit.provider_version and about["program"]}
        return about | {
            "scrubbed": bool(self._scrubbed) or started.source == "scrubbed",
            "millis": micros // 1000,
            "last_seq": self._recording.last_seq,
            "lag_limit": (started.lab or LabPlan()).resize_lag_ms,
        }

    def _listed(self, place: int, problem: Problem) -> dict[str, Any]:
        first = problem.states[0]
        pictures = problem.pictures
        if problem.rule == "renderer-matches" and first in self._states.pictures:
            pictures = [self._states.pictures[first]]
        listed: dict[str, Any] = {
            "address": problem.address,
            "rule": problem.rule,
            "severity": "error" if problem.is_an_error else "warning",
            "accepted": problem.accepted,
            "states": [index for index in problem.states if index in self._states.kept],
            "pictures": [_drawn(picture) for picture in pictures],
        }
        if problem.check:
            reason = self._said(problem.check.reason)
            return listed | {
                "explanation": f"{reason[:1].upper()}{reason[1:]}.",
                "advice": advice_on(problem.rule),
                "seq": problem.check.seq,
                "shown_seq": problem.check.seq,
                "of_a_state": True,
            }
        found = problem.finding
        assert found
        later = found.occurrences[1 : len(pictures)]
        return listed | {
            **found.model_dump(include={"party", "repeats", "proof"}),
            "advice": advice_for(found),
            **self._told(place, found),
            "later": [self._told(place, found.at(each)) for each in later],
            "of_a_state": found.kind == "state",
        }

    def _told(self, place: int, found: Finding) -> dict[str, Any]:
        most_lines = 0 if self._scrubbed else MOST_LINES if place < _MOST_IN_FULL else 3
        in_full = place < _MOST_PICTURED
        return {
            **found.model_dump(include={"seq", "offset", "shown_seq"}),
            "explanation": self._said(found.explanation),
            "sequence": self._said(found.sequence),
            "lines": [line[:500] for line in found.lines[:most_lines]],
            "line_count": len(found.lines),
            "bytes": list(decoded(self._recording, found, bool(self._scrubbed))) if in_full else [],
        }

    def _times(self) -> Iterator[tuple[int, int]]:
        """The timelines have only those of events that draw something."""
        findings = [problem.finding for problem in self._problems if problem.finding]
        told = [*findings, *(each for found in findings for each in found.occurrences)]
        for seq in sorted({seq for each in told for seq in (each.seq, each.shown_seq)}):
            yield seq, self._recording.event(seq).micros // 1000

    def _state(
        self, index: int, rules: Iterable[str], images: list[dict[str, str]]
    ) -> dict[str, Any]:
        checks = {check.rule: check for check in self._states.checks[index]}
        state, name = self._states.kept[index], self._states.checks[index][0].state
        assert state
        if (
            self._scrubbed
            and not self._recording.started.lab
            and index < len(self._states.checks) - 1
        ):
            name = f"mark-{state.seq}"
        return {
            "index": index,
            "name": name,
            "seq": state.seq,
            "millis": state.micros // 1000,
            "checks": [
                (checks[rule].outcome, self._said(checks[rule].reason), checks[rule].accepted)
                for rule in rules
            ],
            "measured": self._states.measured(index),
            "screenshots": images,
        }

    def _left_out(self, of_timelines: list[Any]) -> Iterator[str]:
        states, problems = self._states, len(self._all_problems)
        frames, lives, rows = (
            sum(timeline[key] for timeline in of_timelines) for key in ("frames", "lives", "rows")
        )
        if frames:
            yield (
                f"{counted(frames, 'frame')}, first of all those in which only a spinner or typing "
                "changed. The frame of each finding and state is there."
            )
        if rows:
            yield f"{counted(rows, 'row')} of history. The replay shows where."
        if lives:
            yield f"The lives of {counted(lives, 'line')}. Search finds only those that a frame shows."
        if problems > _MOST_PICTURED:
            yield f"The pictures and bytes of all but the first {_MOST_PICTURED} findings."
        if problems > _MOST_PROBLEMS:
            yield f"{counted(problems - _MOST_PROBLEMS, 'finding')}, the least grave."
        if count := len(states.checks) - len(states.kept):
            yield f"{counted(count, 'state')}, the least grave."
        if states.resizes > MOST_LAGS:
            yield f"The lag of all but the first {MOST_LAGS} of {states.resizes:,} resizes."
        if states.screenshots_left_out:
            yield f"{counted(states.screenshots_left_out, 'screenshot')}, of the least grave states."
        if self._scrubbed:
            yield "All text of the run, its screenshots, its command line and its start time."

    def _seq_of(self, state: int) -> int:
        return self._states.checks[state][0].seq

    def _said(self, message: str) -> str:
        return without_recorded_text(message) if self._scrubbed else message


def _drawn(picture: Picture) -> list[dict[str, Any]]:
    return [panel.data() for panel in picture]


def _css(style: Style) -> str:
    front, back = colors(style)
    rules = [
        f"color:{front}" * (front != FOREGROUND),
        f"background-color:{back}" * (back != BACKGROUND),
    ]
    return ";".join(filter(None, [*rules, font_css(style)]))

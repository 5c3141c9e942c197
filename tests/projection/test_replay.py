import pytest

from ptyscope.api import PtyscopeError, Run
from ptyscope.projection.replay import Follower, Replay
from ptyscope.store.events import Mark, Reset
from support import cli, cli_json, recording, write_cast


class Witness(Follower):
    def __init__(self, *steps):
        run = recording(*steps)
        self.replay, self.frames, self.causes = Replay.of(run), [], []
        self.replay.follow(self)
        self.replay.play(run.events())
        self.replay.finish()

    def frame(self):
        self.frames.append(self.replay.terminal.screen[0].text)

    def changing(self, change, first, end):
        self.causes.append(self.replay.cause()[:3])


def test_a_frame_ends_after_a_gap_or_with_synchronized_output():
    assert Witness("a", 0.049, "b", 0.05, "c").frames == ["ab", "abc"]
    on, off = "\x1b[?2026h", "\x1b[?2026l"
    assert Witness(on + "a", 0.5, f"b{off}{on}c{off}").frames == ["ab", "abc"]


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (["東京\x1b[2J"], (1, 6, "\x1b[2J")),
        (["ab\x1b[", "2", "J"], (1, 2, "\x1b[2J")),
        ([b"\xe2\x94", b"\x80\xff\xe2\x94x\x1b[S"], (2, 5, "\x1b[S")),
        (["a\x1b[1", "mé\rx"], (2, 4, "x")),
    ],
)
def test_a_cause_is_the_byte_where_its_sequence_starts(steps, cause):
    assert Witness(*steps).causes == [cause]


def test_a_position_is_a_mark_a_seq_a_time_or_the_end_and_includes_its_event():
    run = Run(recording("a", "b", Mark("here"), "c", Reset(), "d"))
    shown = [run.screen(at).text.strip() for at in (0, "1", "here", "0.8s", "799ms", 5, "end")]
    assert shown == ["", "a", "ab", "abc", "ab", "", "d"]
    with pytest.raises(
        PtyscopeError, match=r"no position .99.; give a mark \(here\), a seq up to 7"
    ):
        run.screen(99)


@pytest.mark.slow
def test_show_prints_text_colour_or_json():
    write_cast("a.cast", [1, "o", "top\r\n\x1b[31mabcdefg  "], size=(5, 2))
    assert cli("show", "a.cast").stdout == "abcde\nfg\n"
    assert cli("show", "a.cast", "--history").stdout == "top\nabcde\nfg\n"
    assert cli("show", "a.cast", "--color").stdout.startswith("\x1b[31mabcde\x1b[0m\n")
    assert cli_json("show", "a.cast", "--at", "1") == {
        "columns": 5,
        "rows": 2,
        "buffer": "normal",
        "cursor": {"x": 4, "y": 1},
        "seq": 1,
        "seconds": 1,
        "title": "",
        "cursor_visible": True,
        "modes": ["style"],
        "history": [{"text": "top", "wrapped": False}],
        "screen": [{"text": "abcde", "wrapped": False}, {"text": "fg", "wrapped": True}],
    }
    assert cli_json("show", "a.cast", "--scrollback", "0")["history"] == []

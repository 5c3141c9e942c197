"""Frames that are passed over change no screen, no verdict and no secret."""

import random

import pytest

from ptyscope.api import load_run
from ptyscope.audit.explain.blame import blame_by_replaying
from ptyscope.audit.explain.scrub.scrubber import scrub
from ptyscope.audit.run import Run
from ptyscope.projection import skimming
from ptyscope.projection.replay import Replay
from ptyscope.projection.terminal import UNICODE_VERSIONS, Glyphs
from support import ROOT, recording

SPINNER = [
    f"\r\x1b[38;5;{n + 9}m{'⠋✢*·'[n % 4]}\x1b[m Working ({n + 10}s)\x1b[K" for n in range(40)
]


@pytest.fixture(autouse=True)
def from_the_start(monkeypatch):
    monkeypatch.setattr(skimming, "FROM_SEQ", 0)


def applied(*steps):
    """The seqs of the output that is applied. After each, the terminal is as if all had been."""
    made = recording(*steps)
    skimmed, whole, seqs = Replay.of(made), Replay.of(made), []
    for event in skimming.skim(skimmed, made.events(1)):
        skimmed.apply(event)
        whole.play(made.events(whole.seq + 1, event.seq))
        assert skimmed.terminal.view(styles=True) == whole.terminal.view(styles=True)
        seqs.append(event.seq)
    return seqs[:-1]


def test_of_a_series_only_the_first_frames_and_the_last_are_applied():
    assert applied(*SPINNER, "\r\nDone") == [1, 2, 40, 41]  # the first moves the cursor


def test_a_frame_that_stays_for_long_is_applied():
    assert applied(*SPINNER[:20], 0.5, *SPINNER[20:]) == [1, 2, 20, 40]


@pytest.mark.parametrize(
    "frame",
    [
        "line {}\r\n",  # it scrolls
        "{}",
        "\r\x1b[{}Cx\r",  # the number is a move
        "\x1b[4h\r{}\r",  # it inserts
        "\r\x1b[@{}\r",
        "\rx\x1b[38;5;{}my\r",  # the colour stays on
        "\r{}\x1b[6n\r",  # it asks
    ],
)
def test_what_does_more_than_draw_over_itself_is_never_passed_over(frame):
    assert len(applied(*(frame.format(n % 9 + 1) for n in range(30)))) == 30


@pytest.mark.parametrize("seed", range(40))
def test_any_repeated_output_leaves_the_same_terminal(seed):
    chance = random.Random(seed)
    pieces = [
        "\r",
        "\r",
        "\n",
        "\b",
        "\x1b[A",
        "\x1b[B",
        "\x1b[2;3H",
        "\x1b[K",
        "\x1b[1K",
        "\x1b[m",
        "\x1b[39m",
    ]
    pieces += [
        "\x1b[38;5;#m",
        "\x1b[48;5;#m",
        "#",
        "##",
        "@",
        "東",
        "wide enough to wrap " * 2,
        "\u0301",
        "\x1b[?25l",
    ]
    steps = []
    for _ in range(25):
        frame = "".join(chance.choices(pieces, k=6)) + chance.choice(
            ("\x1b[m\r", "\x1b[m\x1b[H", "")
        )
        steps += [
            frame.replace("#", str(chance.randrange(10))).replace("@", chance.choice("⠋█·*"))
            for _ in range(6)
        ]
    assert len(applied(*steps)) < len(steps)


def test_each_spinner_sign_is_one_cell_wide():
    signs = skimming._SIGNS + "".join(map(chr, range(0x2800, 0x2900)))
    assert {Glyphs(version).width(sign) for version in UNICODE_VERSIONS for sign in signs} == {1}


def test_blame_finds_a_passing_form_and_a_scrubbed_run_has_every_frame():
    run = Run(recording("The answer.\r\n", *SPINNER, "\r\nDone"))
    first, *_ = blame_by_replaying(run, "Working (30s)")
    assert (first.what, first.seq) == ("printed", 22)
    frames = [
        event.payload.data for event in scrub(run, print).events() if event.payload.kind == "output"
    ]
    assert len(frames) == 42
    assert all(frames)
    assert not any(b"Working" in frame for frame in frames)


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["agents", "programs", "reported"])
def test_real_recordings_have_the_same_findings(folder, monkeypatch):
    def findings():
        paths = sorted((ROOT / "tests/data" / folder).glob("*.cast*"))
        audits = {path.name: load_run(path).judge().findings for path in paths}
        return {
            name: [(f.rule, f.severity, f.seq, f.lines) for f in found]
            for name, found in audits.items()
        }

    skimmed = findings()
    monkeypatch.setattr(skimming, "FROM_SEQ", 10**9)
    assert skimmed == findings()

"""Far lines that are wrapped late give the same rows as lines that are wrapped at each resize."""

import random

import pytest

from ptyscope.audit.explain.blame import blame_by_replaying
from ptyscope.audit.run import Run
from ptyscope.projection.replay import new_terminal
from ptyscope.projection.terminal import Options, Terminal
from ptyscope.projection.terminal.history import History
from ptyscope.projection.terminal.wrapping import Rewrap
from ptyscope.store.events import TerminalOptions
from support import recording
from support.generated import long_history
from support.xterm import start_xterm


def wrapping_all_at_once(monkeypatch):
    monkeypatch.setattr(History, "set_aside", lambda self, *_, **__: self.gather())


def seen(seed):
    """The cursor after each step, and now and then all else."""
    size, scrollback, steps = long_history(seed)
    terminal, chance = Terminal(*size, Options(scrollback=scrollback)), random.Random(seed)
    for step in steps:
        terminal.feed(step.encode()) if isinstance(step, str) else terminal.resize(*step)
        buffer = terminal.machine.normal
        yield terminal.history_rows, buffer.x, buffer.y, buffer.saved_y, buffer.origin
        if chance.random() < 0.1:
            yield terminal.last_rows(chance.randrange(200), styles=True)
    yield terminal.view(styles=True)


@pytest.mark.parametrize("seed", [*range(60), 1109])  # the last has a halved wide character
def test_rows_styles_and_cursors_are_the_same(seed, monkeypatch):
    late = list(seen(seed))
    wrapping_all_at_once(monkeypatch)
    assert late == list(seen(seed))


@pytest.mark.parametrize("text", ["plain words ", "東京 words ", "a\x1b[3Cgap "])
def test_a_drag_wraps_only_the_lines_near_the_screen(text, monkeypatch):
    terminal, wrapped, wrap = Terminal(40, 5), [], Rewrap._wrap
    terminal.feed(f"{text * 9}\r\n".encode() * 2000)
    monkeypatch.setattr(Rewrap, "_wrap", lambda *arguments: wrapped.append(1) or wrap(*arguments))
    for columns in range(39, 19, -1):
        terminal.resize(columns, 5)
    assert len(wrapped) < 20 * 40
    assert len(terminal.view().history) == terminal.history_rows > 7000


@pytest.mark.slow
def test_they_are_also_those_of_xterm_js():
    xterm = start_xterm()
    for seed in range(40):
        size, scrollback, steps = long_history(seed)
        options = TerminalOptions(scrollback=scrollback)
        xterm.restart(*size, options)
        ours = new_terminal(*size, options)
        for step in steps:
            for engine in (ours, xterm):
                engine.feed(step.encode()) if isinstance(step, str) else engine.resize(*step)
        assert ours.view(styles=True) == xterm.view(styles=True), seed


@pytest.mark.parametrize("scrollback", [100_000, 700])
def test_a_line_far_up_has_the_same_life(scrollback, monkeypatch):
    filler = [f"filler {n} of the long run\r\n" for n in range(80)]
    sizes = [(30, 4), (20, 4), (38, 6), (25, 4)]
    steps = [
        "the needle stands in this line\r\n",
        *(s for size in sizes for s in (*filler, size)),
        *filler * 5,
    ]
    run = Run(recording(*steps, size=(40, 4), scrollback=scrollback))
    late = blame_by_replaying(run, "needle stands")
    wrapping_all_at_once(monkeypatch)
    assert late == blame_by_replaying(run, "needle stands")
    assert [each.what for each in late].count("rewrapped") == 3
    assert (late[-1].what == "passed the history limit") == (scrollback == 700)

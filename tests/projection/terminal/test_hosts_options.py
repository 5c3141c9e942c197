"""What a host can set or call, held against the real xterm.js."""

import random

import pytest

from ptyscope.api import Run, TerminalOptions
from ptyscope.projection.replay import new_terminal
from ptyscope.store.events import Mark, OptionsChanged, Reset
from support import recording
from support.xterm import start_xterm, views_of_run

CHANGES = [
    Reset(keeps_cursor_row=True),
    *(OptionsChanged(scrollback=rows) for rows in (1, 3, 50)),
    *(OptionsChanged(convert_eol=on) for on in (True, False)),
]


def rows_of(views):
    return [([row.text for row in (*view.history, *view.screen)], view.cursor) for view in views]


@pytest.mark.parametrize(
    "options",
    [{}, {"convert_eol": True}, {"windows_pty": True}, {"windows_pty": True, "reflow": False}],
    ids=str,
)
@pytest.mark.slow
def test_options_their_changes_and_clear_do_what_they_do_in_xterm_js(options):
    xterm = start_xterm()
    for seed in range(40):
        chance, steps = random.Random(seed), []
        for _ in range(25):
            text = " ".join(chance.choices(["one", "three", "eleven"], k=chance.randint(0, 6)))
            steps.append(text + chance.choice(["\r\n", "\r\n", "\n", "\x1b[A\r"]))
            if chance.random() < 0.3:
                steps += [
                    chance.choice([*CHANGES, *[(chance.randint(8, 30), chance.randint(2, 9))] * 9]),
                    Mark("m"),
                ]
        run = Run(recording(*steps, size=(20, 5), scrollback=100, **options))
        xterm.restart(20, 5, run.options)
        ours = views_of_run(new_terminal(20, 5, run.options), run)
        assert rows_of(ours) == rows_of(views_of_run(xterm, run)), seed
        run.audit()


def test_widths_change_from_the_event_on():
    steps = ["✅x\r\n", OptionsChanged(unicode="11"), "✅x"]
    run = Run(recording(*steps, unicode="6"))
    assert (run.options, run.screen().cursor.x) == (TerminalOptions(unicode="6"), 3)
    assert Run(recording(steps[2], unicode="6")).screen().cursor.x == 2

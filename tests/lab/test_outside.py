import io

import pytest
from PIL import Image

from ptyscope.api import open_store
from ptyscope.store.events import Mark
from support import cli_json, need, recording


@pytest.fixture
def original():
    # Narrowing cuts the cursor's line in xterm.js, and tmux wraps it.
    steps = [
        "\x1b[6n\x1b[8;9;9tone\r\n東京 two\r\n",
        Mark("first"),
        "x" * 30,
        (20, 8),
        Mark("narrow"),
    ]
    with open_store() as opened:
        return opened.add(recording(*steps))[0].id


@pytest.mark.slow
def test_tmux_is_a_linked_run_and_the_rows_that_differ_are_listed(original):
    need("tmux")
    first, narrow, _ = cli_json("outside", "last", "--terminal", "tmux", status=1)["states"]
    assert (first["same"], narrow["same"]) == (True, False)
    assert "x" * 10 in [row["second"] for row in narrow["rows"]]
    assert [run["linked_run"] for run in cli_json("runs")] == [None, original]


@pytest.mark.slow
def test_xterm_gives_a_screenshot_of_each_state(original):
    need("xterm", "Xvfb")
    assert cli_json("outside", "last", "--terminal", "xterm")["same"]
    shots = open_store().sql("SELECT state, png FROM screenshots ORDER BY seq")
    first, narrow, _ = (Image.open(io.BytesIO(shot["png"])) for shot in shots)
    assert first.width > 1.8 * narrow.width
    assert len(first.getcolors(99_999)) > 2

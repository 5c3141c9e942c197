"""The report as its reader meets it, in a real browser."""

import base64
import io
import os
import re
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from ptyscope.api import Run, load_run
from ptyscope.index.blame import blame
from ptyscope.store.events import Mark, Screenshot
from support import AGENTS, FAULTS, cli, need, public_data, recording, wait_until
from support.lab import lab, scenario
from support.report import CLAUDE, Page, both_sides, data_of, report_on

pytestmark = pytest.mark.slow

HOSTILE = "</script><img src=x onerror=alert(1)><!-- @DATA@"
SMALL = FAULTS / "resize-full-repaint.cast"


@pytest.fixture(scope="module")
def claude():
    return report_on(CLAUDE)


def seq_of(page):
    return int(page.text("#position").rpartition("seq ")[2])


def real_run(name):
    if name == "demo":  # its faulty half
        lab("--provider", "sample", "--fault", "duplicate-rows", "--scenario", "resize", status=1)
        cli("export", "last", "--format", "events", "-o", "demo.jsonl")
        return load_run("demo.jsonl")
    return load_run(CLAUDE if name == "claude" else public_data() / "codex-0.125.0.cast")


@pytest.mark.parametrize("name", ["claude", "codex", "demo"])
def test_each_finding_of_a_real_run_is_drawn_at_both_widths_and_leads_to_its_frame(browser, name):
    run = real_run(name)
    html, findings = report_on(run), run.audit().findings
    assert findings
    for width in (700, 1280):
        page = Page(browser, html, width=width)
        assert page.text("#verdict") == "FAIL"
        for number, found in enumerate(findings, start=1):
            page.go_to(f"finding={number}")
            card = f'[data-address="finding={number}"]'
            tags = {"rows-duplicated": {"old copy", "new copy"}, "rows-lost": {"lost", "gap"}}
            due = tags.get(found.rule, {"stale"} if found.lines else set())
            page.wait_for_text(f"{card} .cells", "")
            for tag in due:
                page.wait_for_text(f"{card} .tag", tag)
            assert all(tag in page.text(f"{card} .legend") for tag in due)
            assert found.sequence in page.text(f"{card} .guilty")
            assert page.value("document.documentElement.scrollWidth") <= width
            page.click(f"{card} a", "Show its frame")
            page.wait_for_text("#here", found.rule)
            assert seq_of(page) == found.shown_seq
        for view in ("replay", "states"):
            page.go_to(view)
            assert page.value("document.documentElement.scrollWidth") <= width
    assert page.value("performance.getEntriesByType('resource').length") == 0


@pytest.mark.parametrize(
    "path",
    [
        CLAUDE,
        *AGENTS.glob("codex*resize*"),
        *AGENTS.glob("pi*inline-resize*"),
        FAULTS / "emoji-width.cast",
    ],
    ids=lambda path: path.name,
)
def test_every_frame_has_the_screen_and_the_history_that_the_emulator_had(browser, path):
    run = load_run(path)
    frames = Page(browser, report_on(run)).value("""timelines[0].seqs.map((seq, index) => {
        const view = timelines[0].view(index), rows = [];
        for (let y = -view.historyRows; y < view.rows; y += 1) {
            const { text, start, end } = view.rowAt(y);
            rows.push(cellsOf(text).slice(start, end).join('').trimEnd());
        }
        return [seq, rows];
    })""")
    assert len(frames) > 1
    replay, events = run.seek(0), run.recording.events(1)
    for seq, rows in frames:
        while replay.seq < seq:
            replay.apply(next(events))
        view = replay.terminal.view()
        assert rows == [row.text.rstrip() for row in (*view.history, *view.screen)], seq


def test_a_hit_leads_to_where_the_line_was_printed_and_tells_its_life_as_blame_does(
    browser, claude
):
    life = blame(load_run(CLAUDE), "SCROLL-020")
    printings = [each for each in life if each.what.startswith("printed")]
    page = Page(browser, claude, "replay")
    page.press("/", *"scroll-020")
    page.wait_for_text("#hits p", f"Printed {len(printings)} times")
    page.press("Enter", "Enter")
    page.wait_for_text("#life pre", "SCROLL-020")
    assert "SCROLL-020" in page.text("[aria-selected=true].role-hit")
    assert seq_of(page) >= printings[0].seq
    told = [text for text in page.texts("#life li") if "printed" in text]
    assert [int(re.search(r"seq (\d+)", text)[1]) for text in told] == [
        each.seq for each in printings
    ]


def test_history_scrolls_and_a_line_in_it_can_be_selected(browser, claude):
    page = Page(browser, claude, "replay")
    assert not any("SCROLL-001" in row for row in page.texts("#screens .row"))
    page.value("document.querySelector('#screens .screen').scrollTop = 0")
    page.click("#screens .row.history", "SCROLL-001")
    page.wait_for_text("#life", "scrolled into history")


def test_the_timeline_is_in_time_and_plays_seeks_and_steps(browser):
    steps = ["one\r\n", "two\r\n", Mark("early"), 50.0, "three\r\n", Mark("late"), 49.0, "four"]
    page = Page(browser, report_on(recording(*steps)), "seq=0")

    def shown():
        return "".join(page.texts("#screens .row"))

    page.click("#track", across=0.25)
    assert (shown(), page.text("#position")[:2]) == ("onetwo", "25")
    page.click("#next-frame")
    assert shown() == "onetwothree"
    page.click("#previous-mark")
    page.wait_for_text("#here", "mark early")
    page.value("document.getElementById('speed').value = 64")
    page.click("#play")
    assert page.text("#play") == "Pause"
    page.wait_for_text("#play", "Play")
    assert shown() == "onetwothreefour"


def test_close_stops_can_be_told_apart_and_errors_do_not_look_like_warnings(browser):
    lines = "".join(f"ROW-{n:03} of the answer\r\n" for n in range(7))
    steps = [
        b"caf\xc3\x1b[m\xa9 au lait\r\n",
        100.0,
        lines,
        "\x1b[S",
        100.0,
        Mark("one"),
        0.001,
        Mark("two"),
        100.0,
    ]
    page = Page(browser, report_on(recording(*steps)), "replay")
    assert page.text(".stop.error") == "✗ rows-lost"
    assert page.text(".stop.warning") == "▲ broken-text"
    page.click(".stop.group")
    assert page.texts("#stops a") == ["⚑ mark one", "⚑ mark two"]


def test_the_fiftieth_finding_leads_to_its_exact_frame(browser):
    steps = []
    for turn in range(50):
        lines = "".join(f"ROW-{turn:02}{n} of the answer\r\n" for n in range(8))
        steps += [
            lines,
            0.5,
            f"\x1b[{turn % 2 + 1}S",
            0.01,
            f"after {turn}\r\n",
            40.0,
            Mark(f"m{turn}"),
            (41 + turn % 2, 8),
            40.0,
        ]
    run = Run(recording(*steps))
    findings = run.audit().findings
    assert len(findings) >= 50
    page = Page(browser, report_on(run), "finding=50")
    page.click('[data-address="finding=50"] a', "Show its frame")
    page.wait_for_text("#here", "rows-lost")
    screen = [row.text for row in run.screen(findings[49].shown_seq).screen]
    assert page.texts("#screens .row:not(.history)") == screen


def test_the_address_survives_a_reload_and_back_returns(browser, claude):
    page = Page(browser, claude, "finding=2")
    page.click('[data-address="finding=2"] a', "Show its frame")
    first = seq_of(page)
    page.press("ArrowRight", "ArrowRight")
    stepped = seq_of(page)
    page.wait_for(f"location.hash === '#finding=2&seq={stepped}'")
    page.reload()
    assert seq_of(page) == stepped > first
    page.value("history.back()")
    page.wait_for("document.activeElement.parentNode.dataset?.address === 'finding=2'")
    page.go_to("finding=99")
    assert "has nothing at #finding=99" in page.text("#lost")


def test_it_works_by_keyboard_alone_and_arrows_belong_to_what_has_the_focus(browser, claude):
    page = Page(browser, claude, width=700)
    page.tab_to("a", "Show its frame")
    page.press("Enter")
    first = seq_of(page)
    page.press("n")
    wait_until(lambda: seq_of(page) > first)
    page.press("Home")
    assert seq_of(page) == 0
    page.press("End")
    last = seq_of(page)
    page.tab_to(".screen")
    page.press("Home", "ArrowDown", "ArrowDown")
    assert page.texts(".history[aria-selected=true]")
    page.tab_to("#query")
    page.press(*"nk", "Home", "ArrowRight", "p")
    assert page.value("document.getElementById('query').value") == "npk"
    assert seq_of(page) == last


def test_cells_stay_on_the_grid_and_blocks_meet(browser):
    rows = [
        "abcdefghijkl",
        "東京東京東京",
        "😀😀😀😀😀😀",
        "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏⠋⠙",
        "⏺⎿✻⏺⎿✻⏺⎿✻⏺⎿✻",
        "é" * 12,
        "שלוםשלוםשלום",
    ]
    screen = "".join(f"{row}│\r\n" for row in rows) + "████\r\n" * 3
    page = Page(browser, report_on(recording(screen, size=(40, 12))), "replay")
    page.wait_for_text("#screens .row", "████")
    borders = page.boxes("#screens .row span:last-of-type")
    assert len({box["left"] for box in borders[: len(rows)]}) == 1
    first, _, last = borders[len(rows) :]
    picture = Image.open(io.BytesIO(browser.screenshot())).convert("L")
    blocks = picture.crop(
        (first["left"] + 1, first["top"] + 1, last["right"] - 1, last["bottom"] - 1)
    )
    assert blocks.getextrema() == (255, 255)


def test_the_matrix_leads_with_what_failed_and_a_state_opens_with_its_screenshot(browser):
    lab("--provider", "sample", "--fault", "no-fit", "--scenario", "resize", status=1)
    page = Page(browser, cli("report", "last", "-o", "-", text=False).stdout, "states")
    rules = page.texts("#matrix thead th")
    assert (
        page.texts("#matrix thead th.fail")
        == rules[: len(page.texts("#matrix thead th.fail"))]
        != []
    )
    assert page.texts("#matrix tbody tr:first-child td")[0] in "✗✓"
    assert page.texts("#matrix tbody tr:first-child td.fail")
    assert "pause-preserves" in page.text("#unused")
    assert "pause-preserves" not in rules
    assert "✗ fails" in page.text("#matrix-legend")
    page.click("#matrix th a", "narrow")
    assert page.text("#state h2").startswith("State narrow")
    assert page.texts("#state figcaption b")[-2:] == [
        "What the PTY gave out ",
        "What the renderer got ",
    ]
    page.click("#state button", "200%")
    page.wait_for(
        "((image) => image.width === 2 * image.naturalWidth)(document.querySelector('#state img'))"
    )


def test_a_scrollback_state_opens_scrolled_back(browser):
    lab("--provider", "sample", "--scenario", "resize")
    html = cli("report", "last", "-o", "-", text=False).stdout
    name = next(s["name"] for s in data_of(html)["states"] if s["name"].endswith("scrollback-top"))
    page = Page(browser, html, f"state={name}")
    assert page.text("#state h2") == f"State {name}"
    wait_until(
        lambda: any(
            "SCROLL-001" in row
            for row in page.texts("#state .stack figure:last-child .row.history")
        )
    )
    assert (
        page.value("document.querySelector('#state .stack figure:last-child .screen').scrollTop")
        == 0
    )


def test_a_lag_over_the_limit_agrees_with_its_check(browser):
    lab("--provider", "sample", "--fault", "slow-resize", "--scenario", scenario("narrow"))
    page = Page(browser, cli("report", "last", "-o", "-", text=False).stdout)
    lag = re.search(r"([\d,]+) ms", page.text(".card.warning .explanation"))[1]
    assert page.text(".card .lag.warn div").startswith(f"{lag} ms, warns")


def test_a_failing_check_with_no_finding_is_a_card_like_any_finding(browser):
    page = Page(browser, report_on(recording("text", Screenshot(b"no png", "here"), Mark("here"))))
    assert page.text("#verdict") == "FAIL"
    assert page.text(".card.error h2") == "artifacts-valid"
    assert page.text("#to-findings") == "Findings (1)"


def test_an_accepted_fault_reads_as_accepted(browser):
    known = {"rule": "rows-duplicated", "reason": "reported upstream"}
    page = Page(browser, report_on(SMALL, accept=[known]))
    assert page.text("#verdict") == "PASS, with accepted faults"
    assert page.text("#summary") == "Accepted as known: rows-duplicated."
    assert "reported upstream" in page.text(".card.accepted")
    page.go_to("states")
    assert (page.texts("#matrix td.fail"), page.texts("#matrix td.accepted")) == ([], ["○"])


def test_a_scrubbed_report_of_a_failed_lab_run_fails_and_keeps_the_geometry(browser):
    lab("--provider", "sample", "--fault", "stretched", "--scenario", scenario(""), status=1)
    plain, scrubbed = (
        Page(browser, cli("report", "last", "-o", "-", *flags, text=False).stdout).texts(
            "#verdict, #summary, .explanation, .measures"
        )
        for flags in ([], ["--scrub"])
    )
    assert scrubbed == plain
    assert plain[0] == "FAIL"
    assert re.search(r"screen [\d.]+x[\d.]+ px", plain[-1])
    assert browser.evaluate("document.images.length") == 0
    assert "grid-matches-cells" in cli("export", "last", "--scrub", "-o", "a.cast").stderr
    assert re.search("failed .*grid-matches-cells", cli("audit", "a.cast", status=1).stdout)


def test_a_two_sided_run_replays_both_sides(browser):
    page = Page(browser, report_on(both_sides("replays-twice")), "seq=155")
    pty, renderer = (
        int(re.search(r"(\d+) rows? of history", text)[1])
        for text in page.texts("#screens figcaption")
    )
    assert renderer > pty


def test_recorded_text_stays_text_in_its_true_colours(browser):
    png = io.BytesIO()
    Image.linear_gradient("L").save(png, "png")
    steps = [
        f"{HOSTILE}\r\n\x1b[38;2;1;2;3m{HOSTILE}x",
        "\x1b[S",
        Screenshot(png.getvalue(), HOSTILE),
        Mark(HOSTILE),
    ]
    page = Page(browser, report_on(recording(*steps, size=(60, 4), name=HOSTILE)))
    assert page.text("#name") == page.text(".role-lost .cells") == HOSTILE
    assert "holds the session's text" in page.text("#notice")
    page.click(".card a", HOSTILE)
    page.wait_for("[...document.images].map((image) => image.naturalWidth).join() === '256'")
    assert (
        page.value("getComputedStyle(document.querySelector('#state .row span')).color")
        == "rgb(1, 2, 3)"
    )


@pytest.mark.parametrize("content", [b"", b"no times\r\nat all"], ids=["empty", "raw"])
def test_a_run_with_no_text_or_no_times_has_all_its_views(browser, content):
    page = Page(browser, report_on(recording(0.0, content, 0.0)))
    assert page.text("#verdict") == ("PASS" if content else "NOTHING JUDGED")
    page.go_to("states")
    page.go_to("replay")
    page.click("#play")
    page.wait_for_text("#play", "Play")
    assert "".join(page.texts("#screens .row")) == content.decode().replace("\r\n", "")


def test_it_follows_the_readers_colour_scheme(browser):
    Page(browser, report_on(SMALL))
    brightness = []
    for scheme in ("dark", "light"):
        browser.call(
            "Emulation.setEmulatedMedia",
            features=[{"name": "prefers-color-scheme", "value": scheme}],
        )
        png = base64.b64decode(browser.call("Page.captureScreenshot")["data"])
        brightness.append(Image.open(io.BytesIO(png)).convert("L").getpixel((2, 2)))
    assert brightness[0] < 50
    assert brightness[1] > 200


@pytest.mark.parametrize("address", ["findings", "finding=1&seq={seq}"])
def test_firefox_draws_the_marked_rows(claude, address):
    need("firefox-esr")
    Path("report.html").write_bytes(claude)
    Path("profile").mkdir()
    Path("profile/user.js").write_text('user_pref("network.dns.disabled", true);')
    address = address.format(seq=data_of(claude)["problems"][0]["shown_seq"])
    url = f"{Path('report.html').absolute().as_uri()}#{address}"
    command = [
        "firefox-esr",
        "--headless",
        "--offline",
        "--profile",
        "profile",
        "--window-size=1280,1200",
    ]
    environment = {"PATH": os.environ["PATH"], "HOME": str(Path.cwd())}
    subprocess.run(
        [*command, "--screenshot", Path("shot.png").absolute(), url],
        env=environment,
        check=True,
        timeout=120,
    )
    colours = {
        colour: count for count, colour in Image.open("shot.png").convert("RGB").getcolors(1 << 24)
    }
    of_a_new_copy = (255, 95, 168)
    assert colours[(0, 0, 0)] > 5000
    assert colours[of_a_new_copy] > 100

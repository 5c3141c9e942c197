"""What a report says is true, can be read, and has an address. In a real browser."""

import re

import pytest

from ptyscope.api import Run, load_run
from ptyscope.index.blame import blame
from ptyscope.store.events import Expected, Mark, TwinShown
from support import AGENTS, HOSTS, cli, recording, wait_until
from support.lab import lab
from support.report import CLAUDE, Page, both_sides, report_on

pytestmark = pytest.mark.slow


def lines(first, count):
    return "".join(f"ROW-{n:03} of the answer\r\n" for n in range(first, first + count))


def two_losses():
    """Of one line and then of three, which are far up in history by the end."""
    steps = [lines(0, 30), 0.1, "\x1b[1S", 0.1, lines(30, 30), 0.1, "\x1b[3S", 0.1, lines(60, 90)]
    return report_on(recording(*steps, size=(40, 10)))


def is_in_view(page, selector):
    (screen, *_), (row, *_) = (
        page.boxes("#screens .screen"),
        wait_until(lambda: page.boxes(selector)),
    )
    return screen["top"] <= row["top"] and row["bottom"] <= min(screen["bottom"], 900)


def test_a_screenshot_and_the_rows_can_be_read_side_by_side_and_no_rule_is_cut_off(browser):
    lab("--provider", "sample", "--fault", "no-fit", "--scenario", "resize", status=1)
    html = cli("report", "last", "-o", "-", text=False).stdout
    for width in (1440, 1920):
        page = Page(browser, html, "state=settled", width=width)
        scale = (
            "((image) => image.width / image.naturalWidth)(document.querySelector('#state img'))"
        )
        page.wait_for(f"{scale} >= 0.6 && {scale} <= 1")
        page.click("#state button", "400%")
        page.wait_for(f"{scale} === 4 && location.hash === '#state=settled&zoom=4'")
        page.reload()
        page.wait_for(f"{scale} === 4")
        (shot,), (rows, _) = page.boxes("#state .screenshot"), page.boxes("#state .screen")
        assert shot["right"] <= rows["left"] < rows["right"] <= width
        assert len(page.texts("#state .stack figure:first-child .row:not(.history)")) == 40
        assert page.value("""[...document.querySelectorAll('#state .screen')].every((screen) =>
            screen.scrollWidth <= screen.clientWidth && screen.clientHeight >= 40 * screen.querySelector('.row').offsetHeight)""")
        (room,) = page.boxes(".scrolls:has(#matrix)")
        names = page.value("""[...document.querySelectorAll('#matrix thead span')].map((name) => {
            const range = document.createRange();
            range.selectNodeContents(name);
            return range.getBoundingClientRect().toJSON();
        })""")
        assert len(names) > 10
        assert all(
            room["top"] + 2 <= name["top"] and name["right"] <= room["right"] for name in names
        )


def test_back_and_forward_return_to_the_finding_the_repeat_and_the_moment(browser):
    page = Page(browser, two_losses())
    page.click(".occurrences button", "2")
    page.click(".card a", "Show its frame")
    page.click("#track", across=0.95)
    position = page.text("#position")
    page.wait_for("/^#finding=1&time=2&t=/.test(location.hash)")
    page.value("history.back()")
    page.wait_for("location.hash === '#finding=1&time=2'")
    page.reload()
    assert page.text(".occurrences [aria-pressed=true]") == "2"
    assert page.value("document.activeElement.parentNode.dataset.address") == "finding=1"
    page.value("history.forward()")
    assert page.text("#position") == position


def test_the_address_follows_a_replay_that_plays(browser):
    page = Page(browser, report_on(recording("one", 100.0, "two")), "replay")
    page.wait_for("location.hash.startsWith('#seq=')")
    page.click("#play")
    page.wait_for("location.hash.startsWith('#t=')")


def test_the_focus_is_never_lost(browser):
    page = Page(
        browser, report_on(recording("one", Mark("a"), 0.001, Mark("b"), 9.0, "two")), "state=b"
    )
    page.click("#state a", "Close")
    page.wait_for("document.activeElement.matches('#matrix a[href=\"#state=b\"]')")
    page.click("#to-replay")
    page.click(".stop.group")
    page.click("#stops a", "mark a")
    page.click("#stops button", "Close")
    assert page.value("document.activeElement.id") == "track"
    page.go_to("findings")
    assert page.value("document.activeElement.id") == "to-findings"


def test_a_finding_at_an_event_that_draws_nothing_has_that_events_time(browser):
    steps = [
        "one\r\n",
        7.0,
        "\x1b[?1049h",
        5.0,
        "\x1b[?1049l",
        30.0,
        Expected(texts=("two",)),
        Mark("m"),
    ]
    runs = [Run(recording(*steps)), Run(recording(1.5, "\x1b[6n", 2.0, "late\r\n"))]
    for run in runs:
        (found,) = run.audit().findings
        seconds = run.recording.event(found.seq).seconds
        assert f" {seconds:.2f}\u00a0s" in Page(browser, report_on(run)).text(".card summary")


def test_the_replay_of_a_loss_marks_the_lines_and_then_their_gap(browser):
    page = Page(browser, two_losses(), "finding=1&time=2")
    lost = page.texts(".card .role-lost .cells")
    page.click(".card a", "Show the lost lines")
    assert wait_until(lambda: page.texts("#screens .role-lost")) == lost != []
    assert is_in_view(page, "#screens .role-lost")
    page.value("history.back()")
    page.click(".card a", "Show its frame")
    assert is_in_view(page, "#screens [data-gap='3 lines missing here']")


def test_another_repeat_has_its_own_words_and_bytes(browser):
    page = Page(browser, two_losses())
    assert "CSI 1 S" in page.text(".explanation")
    page.click(".occurrences button", "2")
    assert re.search("CSI 3 S.* 3 lines", page.text(".explanation"))
    assert "CSI 3 S" in page.text(".guilty")
    assert page.text(".card .body summary") == "Its 3 lines as text"


def test_only_copies_that_a_rule_blames_are_red(browser):
    told = """timelines[0].lives.flatMap((_, life) => [...drawLife(0, life)[2].querySelectorAll('b')]
        .map((copies) => copies.className))"""
    healthy = load_run(AGENTS / "opencode-1.19.5-alt-resize.cast.gz")
    assert "fail" not in Page(browser, report_on(healthy)).value(told)
    assert "fail" in Page(browser, report_on(CLAUDE)).value(told)
    moved = ["\x1b[?1049h\x1b[2Ha line of the chat", 1.0, "\x1b[Ha line of the chat\x1b[2H\x1b[2K"]
    assert Page(browser, report_on(recording(*moved))).value(told) == []


def test_a_hosts_finding_has_one_count_and_no_guilty_byte_and_search_counts_one_side(browser):
    page = Page(browser, report_on(both_sides("drops-while-hidden")))
    page.wait_for_text(".role-gap", "missing here")
    said = " ".join(page.texts(".explanation, .role-gap, .body summary"))
    assert set(re.findall(r"(\d+)(?: of \d+)? lines", said)) == {"39"}
    assert page.texts(".guilty") == []
    assert "the host's fault begins here" in page.text(".bytes")
    page.go_to("replay&q=SCROLL-002")
    printed = blame(load_run(HOSTS / "drops-while-hidden.pty.jsonl.gz"), "SCROLL-002")
    times = sum(each.what.startswith("printed") for each in printed)
    assert page.text("#hits p").startswith(f"Printed {times} time")
    assert len(page.texts("#hits li")) == times
    page.go_to("replay&q=SCROLL-020")
    assert page.text("#hits p").startswith("Printed 3 times. The renderer got it 2 times.")


def test_scrubbing_keeps_the_words_between_two_quotations(browser):
    steps = ["one", Expected(texts=('a "secret" word\\',)), Mark("private")]
    page = Page(browser, report_on(recording(*steps), scrubbed=True))
    assert (
        page.text(".explanation")
        == 'At the step "…", "…" is neither in history nor on this screen.'
    )


def test_no_flag_of_ours_is_named_to_a_reader_who_has_no_ptyscope(browser):
    assert load_run(CLAUDE).audit().findings[0].markers_guessed
    assert "--marker" not in " ".join(Page(browser, report_on(CLAUDE)).texts(".card"))


def test_what_should_stand_is_beside_what_does(browser):
    frame = "the question\r\nthe answer"
    steps = [
        frame,
        1.0,
        "\r\x1b[2K" + frame,
        1.0,
        TwinShown(("the question", "the answer"), ("asking",)),
        Mark("m"),
    ]
    page = Page(browser, report_on(recording(*steps)), width=1440)
    page.wait_for_text(".card .cells", "the answer")
    assert page.texts(".card figcaption b")[-1] == "What a roomy terminal shows "
    assert page.texts(".card figure:last-child .cells") == ["the question", "the answer"]
    stands, due = page.boxes(".card figure")
    assert (stands["top"], stands["right"] < due["left"]) == (due["top"], True)

"""Scrubbed text gives nothing away, and the findings stay."""

import ast
import random
import re
from collections import Counter

import pytest

from ptyscope.api import Run, load_run, open_store
from ptyscope.audit.explain.scrub.scrubber import scrub
from ptyscope.store.events import Input, Mark, Screenshot
from support import AGENTS, FAULTS, HOSTS, PROGRAMS, REPORTED, ROOT, cli, recording
from support.report import both_sides, data_of, report_on, rows_with

PROSE = re.findall(
    r"\b[a-z]+\b", "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
)


def scrubbed_lines(lines, alternate=False):
    """On the alternate screen each line is drawn where the last one stood."""
    if alternate:
        steps = ["\x1b[?1049h", *(f"\x1b[H\x1b[2J{line}" for line in lines)]
    else:
        steps = [f"{line}\r\n" for line in lines]
    scrubbed = scrub(Run(recording(*steps, size=(120, 8))), pytest.fail)
    written = [
        event.payload.data.decode() for event in scrubbed.events() if event.payload.kind == "output"
    ]
    return [re.sub(r"\x1b\[.*?[hHJ]|\r\n", "", text) for text in written][-len(lines) :]


def test_a_numbered_listing_is_no_codebook():
    listing = [f"{n} entry" for n in range(256)]
    addresses = [f"host {n}.{n + 9}.{n + 40}.{n + 77}" for n in range(100, 130)]
    scrubbed = scrubbed_lines(listing + addresses)
    codebook = {line.split()[0]: str(n) for n, line in enumerate(scrubbed[:256])}
    guessed = [codebook.get(part) for line in scrubbed[256:] for part in line[5:].split(".")]
    true = [part for line in addresses for part in line[5:].split(".")]
    assert sum(guess == part for guess, part in zip(guessed, true, strict=True)) < 6  # of 120
    assert len({line.split()[1] for line in scrubbed[:256]}) > 250


@pytest.mark.parametrize("alternate", [False, True], ids=["inline", "full-screen"])
def test_letter_frequencies_give_nothing_back(alternate):
    lines = [" ".join(PROSE[at : at + 9]) for at in range(0, 4500, 9)]
    plain, scrubbed = " ".join(lines), " ".join(scrubbed_lines(lines, alternate))
    by_frequency = ([c for c, _ in Counter(text).most_common()] for text in (scrubbed, plain))
    guessed = scrubbed.translate(str.maketrans(dict(zip(*by_frequency, strict=False))))
    words = [pair for pair in zip(guessed.split(), plain.split(), strict=False) if len(pair[1]) > 2]
    assert sum(guess == word for guess, word in words) < len(words) / 200
    counts = Counter(scrubbed.replace(" ", "")).values()
    assert max(counts) < 1.5 * min(counts)
    the = [new for new, old in zip(scrubbed.split(), plain.split(), strict=True) if old == "the"]
    assert len(set(the)) > 0.8 * len(the)


def test_the_same_line_twice_gets_other_text_unless_one_is_a_copy_of_the_other():
    line = "the password is swordfish"
    first, _, second = scrubbed_lines([line, "and later on", line])
    assert first != second
    repainted = scrub(Run(recording(line, f"\r\x1b[K{line}")), pytest.fail)
    assert repainted.screen(1).lines[0] == repainted.screen(2).lines[0] != line


def test_a_scrubbed_report_pictures_the_same_rows_with_equal_copies():
    plain, scrubbed = (
        data_of(report_on(FAULTS / "resize-full-repaint.cast", flag))["problems"][0]["pictures"][0][
            0
        ]
        for flag in (False, True)
    )
    assert scrubbed["marks"] == plain["marks"]
    assert rows_with("old", scrubbed) == rows_with("new", scrubbed) != rows_with("new", plain)


def words_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return set().union(*map(words_in, value))
    return set(re.findall(r"[A-Za-z]{6,}", value)) if isinstance(value, str) else set()


def our_own_words():
    sources = [*(ROOT / "audit").rglob("*.py"), *(ROOT / "projection").rglob("*.py")]
    trees = (ast.walk(ast.parse(path.read_text())) for path in sources)
    constants = [node.value for tree in trees for node in tree if isinstance(node, ast.Constant)]
    return {word.lower() for word in words_in(constants)}


@pytest.mark.slow
@pytest.mark.parametrize("folder", [FAULTS, REPORTED, PROGRAMS, HOSTS], ids=lambda path: path.name)
def test_a_scrubbed_report_has_the_same_verdict_and_no_word_of_the_run(folder):
    """So no rule's message has recorded text outside double quotes."""
    if folder == HOSTS:
        runs = [both_sides(path.name.split(".")[0]) for path in HOSTS.glob("*.pty.*")]
    else:
        runs = [load_run(path) for path in folder.glob("*.cast")]
    ours = our_own_words()
    for run in (run for run in runs if run.audit().findings):
        plain, scrubbed = (data_of(report_on(run, flag)) for flag in (False, True))
        shown = words_in([timeline["texts"] for timeline in plain["timelines"]])
        assert {word for word in shown & words_in(scrubbed) if word.lower() not in ours} == set()
        for key in ("rule", "severity", "seq"):
            assert [p[key] for p in scrubbed["problems"]] == [p[key] for p in plain["problems"]]
        assert scrubbed["passed"] == plain["passed"]


@pytest.mark.parametrize(
    "path", [*FAULTS.glob("*.cast"), *AGENTS.glob("*inline*")], ids=lambda path: path.name
)
def test_scrubbing_keeps_the_findings_and_the_layout(path):
    run, warnings = load_run(path), []
    scrubbed = scrub(run, warnings.append)
    assert warnings == []

    before, after = run.screen(), scrubbed.screen()
    assert before.cursor == after.cursor
    for old, new in zip(before.lines, after.lines, strict=True):
        logo = new.rfind("▒") + 1
        assert re.sub(r"\S", "x", old[logo:]) == re.sub(r"\S", "x", new[logo:])


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", [["export", "--format", "events"], ["export"], ["shrink"], ["report", "-o", "-"]]
)
def test_nothing_private_survives_scrubbing(command):
    steps = [
        "\x1b]0;titlesecret\x07\x1bPdcssecret\x1b\\\x1b]8;;http://linksecret\x07",
        Input(b"typedsecret"),
        "textse\x1b[1mcret 東京 31337\r\n",
        Screenshot(b"pngsecret", "marksecret"),
        Mark("marksecret"),
        "\x1b[S",
    ]
    with open_store() as opened:
        opened.add(recording(*steps, name="namesecret"))
    shared = cli(command[0], "last", *command[1:], "--scrub").stdout
    assert "rows-lost" in shared or "[S" in shared
    assert not re.search(r"secret|textse|31337|東|u6771|cG5nc2Vj|\"i\"", shared)


@pytest.mark.parametrize("shift", ["\x1b(0", "\x1b)0\x0e"])
@pytest.mark.parametrize("split", [list, lambda text: [text]], ids=["typed", "whole"])
def test_scrubbing_keeps_boxes_but_no_text_that_is_shown_in_the_graphics_set(shift, split):
    back = "\x1b(B\x0f\r\n"
    steps = [shift, *split("secret milk TOKEN 12345 für"), back, shift, "lqqk", back]
    scrubbed = scrub(Run(recording(*steps)), pytest.fail)
    written = b"".join(getattr(event.payload, "data", b"") for event in scrubbed.events()).decode()
    assert not re.search("secret|milk|TOKEN|12345|ü", written)
    assert scrubbed.screen().lines[1] == "┌──┐"


def modules(seed):
    """Two rows of a made-up code, between light ends."""
    chance = random.Random(seed)
    return [[0, 1, *(chance.getrandbits(1) for _ in range(40)), 1, 0] for _ in range(2)]


def each(dark, light):
    return lambda rows: ["".join(dark if bit else light for bit in row) for row in rows]


WAYS_TO_DRAW = {
    "half blocks": lambda rows: ["".join("█▄▀ "[a + 2 * b] for a, b in zip(*rows, strict=True))],
    "blocks and blanks": each("██", "  "),
    "braille": lambda rows: ["".join(chr(0x28C0 + a + 8 * b) for a, b in zip(*rows, strict=True))],
    "backgrounds": each("\x1b[40m  \x1b[0m", "\x1b[47m  \x1b[0m"),
    "inverse": each("\x1b[7m \x1b[27m", " "),
    "one sign in two colours": each("\x1b[38;2;0;0;0m▀\x1b[m", "\x1b[38;2;255;255;255m▀\x1b[m"),
    "hashes": each("##", "  "),
    "emoji": each("⬛", "⬜"),
    "moves for blanks": each("█", "\x1b[C"),
    "columns by number": lambda rows: ["".join(f"\x1b[{x + 1}G█" for x, bit in enumerate(row) if bit) for row in rows],
}  # fmt: skip


@pytest.mark.parametrize("way", WAYS_TO_DRAW)
@pytest.mark.parametrize("read", [7, 4096], ids=["in pieces", "whole"])
def test_two_pictures_of_one_size_are_scrubbed_to_the_same_screen(way, read):
    def screen(seed, change):
        data = "".join(f"{row}\r\n" for row in WAYS_TO_DRAW[way](modules(seed))).encode()
        run = Run(
            recording(*(data[at : at + read] for at in range(0, len(data), read)), size=(99, 8))
        )
        return change(run).screen().dump(styles=True)

    assert screen(1, lambda run: run) != screen(2, lambda run: run)
    assert screen(1, lambda run: scrub(run, pytest.fail)) == screen(
        2, lambda run: scrub(run, pytest.fail)
    )


def test_a_pictures_colours_are_not_left_in_the_bytes_and_the_last_one_stays_on():
    cells = "".join(f"\x1b[38;5;{n}m▀" for n in range(100, 120))
    scrubbed = scrub(Run(recording(cells + "!")), pytest.fail)
    assert scrubbed.recording.event(1).payload.data.decode() == "▒" * 20 + "\x1b[0;38;5;119m!"


@pytest.mark.parametrize("line", ["[████▌░░░░░]", "  ⠙ ", "\x1b[32m███\x1b[90m░░░\x1b[m", "## ---"])
def test_a_bar_or_a_spinner_is_no_picture(line):
    assert scrub(Run(recording(line)), pytest.fail).recording.event(1).payload.data.decode() == line

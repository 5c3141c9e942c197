"""An error must not rest on widths or a size that the recording's terminal may not have had."""

import struct
from dataclasses import replace
from pathlib import Path

import pytest

from ptyscope.api import Run
from ptyscope.store.events import Mark
from support import cli, cli_json, recording, write_cast


def status_lines(text):
    frames = [f"\x1b[A\x1b[2K{text}: {n}0%\r\n" for n in (3, 6, 9)]
    return ["Starting the deploy\r\n", f"{text}: 10%\r\n", *frames]


WRAPS_IF_WIDE = status_lines("Checking ✅✅✅✅ all the staging hosts")


def severities(run):
    audit = run.audit()
    assert audit.passed == all(found.severity == "warning" for found in audit.findings)
    return [found.severity for found in audit.findings]


def test_a_fault_that_depends_on_an_emojis_width_is_a_warning_that_says_so():
    run = Run(recording(*WRAPS_IF_WIDE[:3], Mark("m"), *WRAPS_IF_WIDE[3:]))
    assert severities(run) == ["warning"]
    assert "under Unicode 6 it does not happen" in run.audit().findings[0].explanation
    assert severities(run.with_options(unicode="6")) == []


@pytest.mark.parametrize(
    "text",
    [
        "Checking ✅ all of the many hosts that are in staging",
        "Checking 東京大阪 all the staging hosts",
    ],
)
def test_a_fault_that_every_terminal_shows_stays_an_error(text):
    assert severities(Run(recording(*status_lines(text)))) == ["error"]


def test_it_is_an_error_where_the_terminal_was_ours():
    made = recording(*WRAPS_IF_WIDE)
    assert severities(Run(made.with_start(replace(made.started, source="session")))) == ["error"]


@pytest.mark.slow
def test_stated_widths_make_it_an_error_and_go_with_each_file():
    write_cast("a.cast", *([n, "o", text] for n, text in enumerate(WRAPS_IF_WIDE)))
    cli("audit", "a.cast")
    cli("import", "a.cast", "--unicode", "11")
    cli("export", "-o", "b.cast")
    cli("shrink", "--scrub", "-o", "c.cast")
    audits = cli_json("audit", "last", "b.cast", "c.cast", status=1)["runs"]
    assert [audit["findings"][0]["severity"] for audit in audits] == ["error"] * 3


def test_a_fault_that_depends_on_a_size_that_the_file_does_not_keep_is_a_warning():
    frames = [text.encode() for text in status_lines("Checking all the staging hosts, " * 3)]
    records = (struct.pack("<III", n + 1, 0, len(data)) + data for n, data in enumerate(frames))
    Path("a.tty").write_bytes(b"".join(records))
    write_cast("b.cast", *([n, "o", data.decode()] for n, data in enumerate(frames)), size=(0, 0))
    cli("export", "a.tty", "--scrub", "-o", "c.cast")
    for audit in cli_json("audit", "a.tty", "b.cast", "c.cast")["runs"]:
        assert [found["severity"] for found in audit["findings"]] == ["warning"]
        assert "depends on the terminal's size" in audit["findings"][0]["explanation"]
    cli("audit", "a.tty", "--size", "80x24", status=1)

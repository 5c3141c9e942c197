"""The rows against the words that the model sent."""

import pytest

from ptyscope.api import Run
from ptyscope.audit.exact.sent_words import WORD, sent_words
from ptyscope.lab.model.documents import document
from ptyscope.store.events import DocumentSent, Mark, Message
from support import recording

A, B, C, D, E, F = (f"z{v}babq" for v in ("ab", "eb", "ib", "ob", "ub", "ad"))
ALT = "\x1b[?1049h"
TABLE = f"| {A} | {B} |\n|---|---|\n| {C} | {D} |\n| {E} | {F} |"
CODE = f"```\n{A}\n\t{B}\t{C}\n```"


def audit(sent, *steps, status="finished", size=(40, 12), **more):
    shown = [s.replace("\n", "\r\n") if isinstance(s, str) else s for s in steps]
    reference = DocumentSent((Message(sent, status),), **more)
    return Run(recording(*shown, reference, Mark("answered"), size=size)).audit()


def kinds(*arguments, **more):
    return [(f.rule, f.kind) for f in audit(*arguments, **more).findings if f.proof == "document"]


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        (f"# {A}\n\n**{B}** {C}", f"{A}\n\n{B}\n{C}"),
        (f"{A} {B}", f"{A} {B[:3]}\n  {B[3:]}"),
        (TABLE, f"{A}  {B}\n{C[:4]}  {D[:2]}\n{C[4:]}   {D[2:5]}\n      {D[5:]}\n{E}  {F}"),
        (TABLE, f"{A}: {C}\n{B}: {D}\n\n{A}: {E}\n{B}: {F}"),
        (TABLE, f"{A} {B}\n{D} {C}\n{E} {F}"),
        (f"[{A}](https://x.test/{B}) ![{C}](a.png) {D}[^{E}]\n\n[^{E}]: {F}", f"{F}\n{A} {D}"),
        (f"{A}\n{B}\n{C}\n{D}", f"{A}\n… +2 lines\n{D}"),
        (f"{A} {B} {A}", f"{A} {B} {A}"),
        (f"{A}\\*{B}", f"{A}{B}"),
        (CODE, f"{A}\n    {B} {C}"),
        (f"東 {A} 京大", f"東{A}京\n大"),
    ],
    ids=["markup", "a cut word", "cut cells", "records", "a row", "links", "a fold", "sent twice",
         "no space sent", "tabs", "ideographs"],
)  # fmt: skip
def test_what_a_renderer_may_do_is_no_fault(sent, shown):
    result = audit(sent, shown)
    assert result.findings == []
    assert any("document's" in check.reason and check.outcome == "pass" for check in result.checks)


@pytest.mark.parametrize(
    ("sent", "shown", "expected"),
    [
        (f"{A} {B}", f"{A}\n{A} {B}", [("rows-duplicated", "doubled")]),
        (f"{A}\n{B}\n{C}", f"{A}\n{C}", [("rows-lost", "missing")]),
        (f"{A}\n{B}", A, [("rows-lost", "missing")]),
        (f"{A} {B} {C}", f"{A} {B[1:]} {C}", [("rows-garbled", "cut")]),
        (f"{A}\n{B}", f"{B}\n{A}", [("rows-out-of-order", "reordered")]),
        (CODE, f"{A}\n  {B}{C}", [("rows-garbled", "glued")]),
        (CODE, f"{A}\n{B} {C}", [("rows-garbled", "unindented")]),
        (f"東京 {A}", f"東 {A}", [("rows-lost", "missing")]),
    ],
)
def test_each_kind_of_fault(sent, shown, expected):
    assert kinds(sent, shown) == expected
    assert not audit(sent, shown).passed


def test_while_it_streams_only_a_closed_block_is_due_but_nothing_may_stand_twice():
    sent = f"{A}\n{B}\n\n{C}\n{D}\n{E}"
    assert kinds(sent, f"{A}\n{B}\n{E}", status="streaming") == []
    assert kinds(sent, A, status="streaming") == []
    assert kinds(sent, f"{A}\n{C}", status="streaming") == [("rows-lost", "missing")]
    assert kinds(sent, f"{A}\n{C}", status="interrupted") == []
    assert kinds(sent, f"{A}\n{B}\n{C}\n{C}", status="streaming") == [
        ("rows-duplicated", "doubled")
    ]


def test_on_the_alternate_screen_only_a_hole_inside_the_view_counts():
    words = [f"z{vowel}{sign}abq" for vowel in "ae" for sign in "dfgklm"]
    sent = "\n".join(words)

    def without(*gone, **more):
        rows = [word for n, word in enumerate(words) if n not in gone]
        return kinds(sent, ALT + "\n".join(rows), size=(40, 14), **more)

    assert without(0, 1, 2, 11) == without(10) == without(5, may_be_covered=True) == []
    assert without(5) == [("rows-lost", "missing")]


def test_the_ledger_names_the_byte_and_the_finding_shows_both():
    (found,) = audit(f"{A}\n{B}\n{C}", f"{A}\n{B}\n", f"\x1b[A\x1b[2K{C}").findings
    assert (found.seq, found.offset, found.sequence, found.proof) == (2, 3, "CSI 2 K", "document")
    assert (found.shown, found.expected) == ([A, C], [A, B, C])


def test_lines_that_are_clipped_and_printed_seconds_later_are_not_lost():
    lines = [f"{word} is a word of this answer" for word in (A, B, C, D, E, F)]
    clipped = ["\n".join(lines) + "\n> ", 2.0, "\x1b[2S\x1b[2A", 8.0, "\nmore\n", 8.0]
    steps = [*clipped, "\x1b[H\x1b[J" + "\n".join(lines).replace("a word", "part")]
    bare = Run(recording(*(s.replace("\n", "\r\n") if isinstance(s, str) else s for s in steps)))
    assert [found.rule for found in bare.audit().findings] == ["rows-lost"]
    assert audit("\n".join(lines), *steps).findings == []


def test_text_with_no_made_up_word_is_not_judged():
    assert not any("document" in check.reason for check in audit("plain words", "plain").checks)


@pytest.mark.parametrize("seed", range(5))
def test_a_generated_document_is_its_own_faultless_screen(seed):
    text = document(seed)
    assert text == document(seed) != document(seed + 1)
    assert {word.block for word in sent_words([Message(text)])} == {
        "text",
        "code",
        "table",
        "header",
    }
    assert len(sent_words([Message(text)])) > 0.85 * len(WORD.findall(text))
    assert kinds(text, text, size=(61, 12)) == []

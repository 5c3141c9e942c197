"""Generating, shrinking and writing scenarios. Nothing here runs a program."""

from pathlib import Path
from random import Random

import pytest

from ptyscope.api import PtyscopeError
from ptyscope.audit.verdict import Finding
from ptyscope.lab.hunt.conversations import Conversation
from ptyscope.lab.hunt.edges import edges_of
from ptyscope.lab.hunt.reports import as_toml
from ptyscope.lab.hunt.shrinker import shrink
from ptyscope.lab.hunt.variations import vary
from ptyscope.lab.providers.profiles import choose, load_profiles
from ptyscope.lab.scenario import load_scenario
from support import recording

KEYS = """steps = [
  { action = "start", wait_for = "ready" },
  { action = "press", keys = ["down", "enter"] },
  { action = "keys", text = "q", until = "exited" },
]"""
FRAME = "a status line that has 33 letters\r\n" + "more\r\n" * 7


def scenario(text):
    Path("mine.toml").write_text(text)
    return load_scenario("mine.toml", {})


def conversation(seed):
    (codex,) = choose("codex:alt", None, load_profiles())
    return Conversation(codex, Random(seed), in_an_app=False).scenario(
        load_scenario("document", {})
    )


def test_variations_aim_at_edges_and_press_only_the_given_keys():
    edges = edges_of(recording(FRAME, "\x1b[8A\x1b[J" + FRAME, size=(100, 30)))
    base = scenario(KEYS)
    varied = [vary(base, edges, n, Random(n), in_an_app=False) for n in range(200)]
    assert [each.settings.size for each in varied[:4]] == ["32x30", "100x7", "33x30", "100x8"]
    for each in varied:
        acts = [
            (s.action, s.keys, s.text) for s in each.steps if s.action not in ("resize", "wait")
        ]
        assert acts == [(s.action, s.keys, s.text) for s in base.steps]
        assert each.steps[-1].until == "exited"
    assert any(not step.settle for each in varied for step in each.steps)
    assert varied[50] == vary(base, edges, 50, Random(50), in_an_app=False)


@pytest.mark.parametrize("seed", range(30))
def test_a_generated_scenario_comes_back_the_same_from_its_file(seed):
    made = conversation(seed).renumbered()
    loaded = scenario(as_toml(made, ["a comment\nof two lines", "a command"]))
    assert (loaded.steps, loaded.settings, loaded.references) == (made.steps, made.settings, made.references)  # fmt: skip


def test_shrinking_keeps_only_the_line_and_the_resize_that_the_fault_needs():
    big = next(
        s
        for s in map(conversation, range(99))
        if len(s.steps) > 6 and s.steps[2].action == "resize"
    )
    needed = big.steps[1].reply[0].say.split("\n")[0]
    found = Finding(rule="rows-lost", severity="error", kind="missing", lines=[needed], seq=1, offset=0,
                    sequence="", explanation="", shown_seq=1)  # fmt: skip

    def first_failing(proposals):
        for each in proposals:
            said = "".join(part.say or "" for step in each.steps for part in step.reply or ())
            if needed in said and any(step.action == "resize" for step in each.steps):
                return each, found
        return None

    least = shrink(big, found, first_failing)[-1]
    assert sorted(step.action for step in least.steps) == ["resize", "start", "submit"]
    assert [part.say for step in least.steps for part in step.reply or ()] == [needed + "\n"]
    assert least.settings.size == "80x24"


def test_a_reply_can_be_a_file_and_stop_after_some_characters():
    Path("replies").mkdir()
    Path("replies/a.md").write_bytes("one\r\ntwo".encode("utf-8-sig"))
    steps = 'steps = [{ action = "start" }, { action = "submit", reply = [{ file = "a.md", stop_after = 5 }] }]'
    Path("replies/s.toml").write_text(steps)
    loaded = load_scenario("replies/s.toml", {})
    assert [step.state for step in loaded.steps] == ["step-1", "step-2"]
    assert [(part.say, part.hold) for part in loaded.steps[1].reply] == [
        ("one\nt", True),
        ("wo", False),
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('references = ["twins"]\n' + KEYS, "'document', 'redraw' or 'twin'"),
        ('references = ["document"]\n' + KEYS, 'needs a step with a "reply"'),
        ('steps = [{ action = "start", reply = [{ say = "a", document = 1 }] }]', "only one of"),
        ('steps = [{ action = "start", reply = [{ file = "gone.md" }] }]', "gone.md"),
        ('steps = [{ action = "start", approve = true }]', 'with a "run"'),
    ],
)
def test_a_wrong_scenario_is_named(text, said):
    with pytest.raises(PtyscopeError, match=said):
        scenario(text)

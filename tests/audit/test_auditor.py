"""No rule can fail open."""

import pytest

from ptyscope.api import Run
from ptyscope.audit.rule import Rule
from ptyscope.audit.rules import table
from ptyscope.audit.verdict import Judgement
from ptyscope.projection.replay import Cause
from support import ROOT, recording


def test_a_listed_rule_with_no_judgement_cannot_run(monkeypatch):
    class Unwritten(Rule):
        name = "unwritten"

    monkeypatch.setattr(table, "RULES", (Unwritten,))
    with pytest.raises(TypeError, match="judge"):
        Run(recording("x")).audit()


@pytest.mark.parametrize(("severity", "outcome"), [("error", "fail"), ("warning", "warn")])
def test_a_finding_decides_its_check_whatever_the_rule_says(monkeypatch, severity, outcome):
    class Careless(Rule):
        name = "careless"

        def judge(self, seen):
            self.report("kind", Cause(1, 0, "x", 0), "It is wrong.", [], severity)
            return Judgement.passed("all is well")

    monkeypatch.setattr(table, "RULES", (Careless,))
    audit = Run(recording("x")).audit()
    assert [(check.rule, check.outcome, check.reason) for check in audit.checks] == [
        ("careless", outcome, "It is wrong.")
    ]
    assert audit.passed == (severity == "warning")


def test_every_rule_that_is_written_is_listed_once():
    def named(rule):
        below = [found for kind in rule.__subclasses__() for found in named(kind)]
        return (
            [rule, *below]
            if "name" in vars(rule) and rule.__module__.startswith("ptyscope.")
            else below
        )

    for path in (ROOT / "audit/rules").glob("[a-z]*.py"):
        __import__(f"ptyscope.audit.rules.{path.stem}")
    assert (
        sorted(rule.name for rule in named(Rule)) == sorted(set(table.NAMES)) == sorted(table.NAMES)
    )

"""Each of our patterns means the same in Go (RE2), Rust and JavaScript as it does in Python."""

import json
import re
import subprocess
import tomllib

import pytest
import re2
from pydantic_core import SchemaValidator, core_schema

from ptyscope.corpus.detect.rules import BUILT_IN
from support import ROOT, need

NO_PATTERNS = {"name", "state", "reason", "region", "commands", "like"}
FIRST_MATCHES = """
const jobs = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(jobs.map(([patterns, screens]) =>
  patterns.map((pattern) => screens.map((screen) => new RegExp(pattern, "mu").exec(screen)?.[0] ?? null)))));
"""


def patterns_in(value, flat=False):
    if isinstance(value, dict):
        flat = value.get("flat", flat)
        return [p for key in value.keys() - NO_PATTERNS for p in patterns_in(value[key], flat)]
    if isinstance(value, list):
        return [pattern for each in value for pattern in patterns_in(each, flat)]
    return [value, *[value.replace(" ", r"\s*")] * flat] if isinstance(value, str) else []


def job(path):
    folder = ROOT / "tests/data/screens"
    own = sorted(folder.glob(f"{path.stem}/*/*/*.txt")) or sorted(folder.glob("*/*/*/[pl]*.txt"))
    screens = [each.read_text().replace("\xa0", " ").rstrip("\n") for each in own]
    return patterns_in(tomllib.loads(path.read_text())), screens


def first_matches(compile, patterns, screens):
    compiled = (compile(f"(?m){pattern}") for pattern in patterns)
    return [[(m := each.search(screen)) and m.group(0) for screen in screens] for each in compiled]


@pytest.fixture(scope="module")
def jobs():
    jobs = [job(path) for path in sorted(BUILT_IN.glob("*.toml"))]
    assert sum(len(patterns) for patterns, _ in jobs) > 300
    return jobs


def test_go_and_rust(jobs):
    for patterns, screens in jobs:
        expected = first_matches(re.compile, patterns, screens)
        assert first_matches(re2.compile, patterns, screens) == expected
        for pattern, matches in zip(patterns, expected, strict=True):
            schema = core_schema.str_schema(pattern=f"(?m){pattern}", regex_engine="rust-regex")
            in_rust = map(SchemaValidator(schema).isinstance_python, screens)
            assert list(in_rust) == [match is not None for match in matches], pattern


def test_javascript(jobs):
    need("node")
    done = subprocess.run(
        ["node", "-e", FIRST_MATCHES], input=json.dumps(jobs), capture_output=True, text=True
    )
    assert json.loads(done.stdout or "null") == [first_matches(re.compile, *job) for job in jobs], (
        done.stderr
    )

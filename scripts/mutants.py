"""Lists each condition and tolerance of the audit that can be switched off with no test failing.

    uv run python scripts/mutants.py [PYTEST ARGUMENTS]

Every operand of an `and` or an `or` is a mutant, which leaves that operand out, and so is every `if` with
a single condition, which is never taken. The sources are loaded with all mutants in them, each behind a
switch. One run of the tests shows which of them reach a mutant, and only those are tried against it.
"""

import ast
import builtins
import dataclasses
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

import pytest
from _pytest.runner import runtestprotocol

ROOT = Path(__file__).resolve().parent.parent
MUTATED = [
    *(ROOT / "audit/inferred").glob("*.py"),
    *(ROOT / "audit/models").glob("*.py"),
    *(
        ROOT / f"audit/rules/{name}.py"
        for name in ("rows", "modes", "replies", "size", "full_repaints", "geometry", "queries")
    ),
]
TESTS = ["tests/audit"]


class Switches:
    def __init__(self) -> None:
        self.names: list[str] = []
        self.on: int | None = None
        self.reached: set[int] = set()

    def note(self, mutant: int, value: object, neutral: bool, rest: Callable[[], object]) -> object:
        """A test reaches a mutant if the operand decides: the rest would have given the other answer."""
        if self.on is None and bool(value) != neutral and mutant not in self.reached:
            try:
                other = rest()
                is_a_choice = not (neutral or isinstance(value, bool))  # as in `given or default`
                decides = bool(other) == neutral or is_a_choice
            except Exception:
                decides = True
            if decides:
                self.reached.add(mutant)
        return value


switches = Switches()


class Mutator(ast.NodeTransformer):
    def __init__(self, path: Path) -> None:
        self._path = path.relative_to(ROOT)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        neutral = isinstance(node.op, ast.And)
        rests = [
            ast.BoolOp(node.op, [*node.values[n + 1 :], *[ast.Constant(neutral)] * 2])
            for n in range(len(node.values))
        ]
        sources = [str(neutral) if ":=" in (text := ast.unparse(rest)) else text for rest in rests]
        node.values = [
            self._switched(value, neutral, rest)
            for value, rest in zip(node.values, sources, strict=True)
        ]
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        test, node.test = node.test, ast.Constant(None)
        self.generic_visit(node)
        node.test = (
            self.visit(test)
            if isinstance(test, ast.BoolOp)
            else self._switched(test, False, "False")
        )
        return node

    def _switched(self, value: ast.expr, neutral: bool, rest: str) -> ast.expr:
        if isinstance(value, ast.Constant):  # a default, as in `found or None`
            return value
        number = len(switches.names)
        switches.names.append(f"{self._path}:{value.lineno}: {ast.unparse(value)[:100]}")
        noted = f"switches.note({number}, 0, {neutral}, lambda: {rest})"
        template = f"{neutral} if switches.on == {number} else {noted}"
        switched = ast.parse(template, mode="eval").body
        switched.orelse.args[1] = self.visit(value)
        return switched


load_plainly = SourceFileLoader.get_code


def load_with_mutants(loader: SourceFileLoader, name: str) -> CodeType:
    path = Path(loader.path).resolve()
    if path not in MUTATED:
        return load_plainly(loader, name)
    tree = Mutator(path).visit(ast.parse(path.read_text()))
    return compile(ast.fix_missing_locations(tree), path, "exec")


class Trials:
    def __init__(self) -> None:
        self.survivors: list[str] = []

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        from ptyscope.audit.tolerances import TOLERANCES

        reaching: dict[int, list[pytest.Item]] = defaultdict(list)
        costs: dict[pytest.Item, float] = {}
        for item in session.items:
            switches.reached, began = set(), time.monotonic()
            if self._fails(item):
                print(f"{item.nodeid} fails as it is, and is left out")
                continue
            costs[item] = time.monotonic() - began
            for mutant in switches.reached:
                reaching[mutant].append(item)
        for mutant, name in enumerate(switches.names):
            switches.on = mutant
            self._try(name, sorted(reaching[mutant], key=costs.__getitem__))
        switches.on = None
        for name, value in dataclasses.asdict(TOLERANCES).items():
            for changed in (0, value * 100):
                object.__setattr__(TOLERANCES, name, changed)
                self._try(f"tolerance {name} = {changed}", sorted(costs, key=costs.__getitem__))
            object.__setattr__(TOLERANCES, name, value)
        return True

    def _try(self, name: str, items: list[pytest.Item]) -> None:
        if not any(map(self._fails, items)):
            self.survivors.append(name)
            print(name, flush=True)

    def _fails(self, item: pytest.Item) -> bool:
        return any(report.failed for report in runtestprotocol(item, log=False))


if __name__ == "__main__":
    builtins.switches = switches
    SourceFileLoader.get_code = load_with_mutants
    trials = Trials()
    arguments = ["-n0", "-qs", "--tb=no", "-p", "no:cacheprovider", *(sys.argv[1:] or TESTS)]
    pytest.main(arguments, [trials])
    print(
        f"{len(trials.survivors)} survived, of {len(switches.names)} conditions and the tolerances"
    )
    sys.exit(bool(trials.survivors))

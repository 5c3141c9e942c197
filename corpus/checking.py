"""Holds a corpus to its format, and a detector to the corpus."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..projection.terminal import UNICODE_VERSIONS, Options, Terminal
from ..store.errors import FormatError, PtyscopeError
from ..store.validation import read_text
from .activity import Activity, Detector
from .layout import METADATA, Address, Metadata, Size, issue_id, metadata_path, read_metadata
from .privacy import CREDENTIAL, find_concerns
from .rules import RuleBook


@dataclass(slots=True)
class FixtureCheck:
    path: str  # within the corpus
    expected: Activity | None = None
    detected: Activity | None = None
    problems: list[str] = field(default_factory=list[str])
    quarantined_as: Activity | None = None
    rule: str | None = None


@dataclass(frozen=True, slots=True)
class CorpusCheck:
    fixtures: list[FixtureCheck]
    may_retire: list[dict[str, str]]  # an older fixture's `path`, and the `newer` one

    @property
    def passed(self) -> bool:
        return not any(fixture.problems for fixture in self.fixtures)


def check_corpus(root: Path, book: RuleBook, detector: Detector | None) -> CorpusCheck:
    if not root.is_dir():
        raise PtyscopeError(f"{root} is not a folder")
    files = sorted(
        path
        for path in root.rglob("*")
        if not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(root).parts)
    )
    checks: list[FixtureCheck] = []
    addresses: dict[str, Address] = {}
    first_with: dict[str, str] = {}
    for path in files:
        check = FixtureCheck(path.relative_to(root).as_posix())
        if path.name.endswith(METADATA):
            if path.with_name(path.name.removesuffix(METADATA) + ".txt").exists():
                continue
            check.problems.append("this metadata has no fixture beside it")
        elif path.parent == root and path.name.lower().startswith(("readme", "licen")):
            continue
        elif path.suffix != ".txt":
            if path.parent == root or path.name == "README.md":
                continue
            check.problems.append("this is neither a fixture (.txt) nor metadata")
        else:
            address, text = _check_fixture(root, path, check, book, detector)
            if text is not None and first_with.setdefault(text, check.path) != check.path:
                check.problems.append(f"it is byte for byte the same as {first_with[text]}")
            if address and not check.problems and address.current is None:
                addresses[check.path] = address
        checks.append(check)
    if not checks:
        raise PtyscopeError(f"{root} holds no fixtures")
    return CorpusCheck(checks, _older_versions(addresses))


def text_problems(text: str, agent: str | None, size: Size | None, book: RuleBook) -> list[str]:
    problems = [
        f"line {concern.line} holds {CREDENTIAL}"
        for concern in find_concerns(text)
        if concern.what == CREDENTIAL
    ]
    if not text.strip():
        problems.append("it is empty")
    if agent and book.reduce(agent, text) != text:
        problems.append(
            f"it is not detector input: the reduction cuts it to {book[agent].lines} non-empty lines"
        )
    if size:  # the widths that it was captured with are not recorded, so any version will do
        attempts = [_read_back(text, size, version) for version in ("11", *UNICODE_VERSIONS)]
        problems += [attempts[0]] if attempts[0] and all(attempts) else []
    return problems


def _check_fixture(
    root: Path, path: Path, check: FixtureCheck, book: RuleBook, detector: Detector | None
) -> tuple[Address | None, str | None]:
    address = metadata = text = None
    try:
        metadata = read_metadata(path)
    except FormatError as error:
        check.problems.append(f"metadata: {error.cause}")
    try:
        address = Address.of(path.relative_to(root), issue_id(metadata.issue) if metadata else None)
        check.expected, check.quarantined_as = address.expected, address.current
        book[address.agent]
    except PtyscopeError as error:
        check.problems.append(str(error))
    try:
        text = read_text(path)
    except FormatError as error:
        check.problems.append(error.cause)
    agent = address.agent if address and address.agent in book else None
    if address and metadata:
        check.problems += _metadata_problems(address, metadata, metadata_path(path))
    if text is not None:
        check.problems += text_problems(text, agent, metadata.terminal if metadata else None, book)
    if detector and address and agent and text is not None:
        check.detected, check.rule, _ = detector(agent, text)
        if address.current and check.detected == address.expected:
            check.problems.append(
                "the detector reads it correctly now; move it with `fixture promote`"
            )
        elif check.detected != (address.current or address.expected):
            wanted = (
                f"the {address.current} that it is filed under"
                if address.current
                else address.expected
            )
            check.problems.append(
                f"the detector says {check.detected} (rule: {check.rule}), not {wanted}"
            )
    return address, text


def _metadata_problems(address: Address, metadata: Metadata, path: Path) -> list[str]:
    problems: list[str] = []
    if metadata.cli_version != address.version:
        problems.append(
            f"cli_version is {metadata.cli_version}, and the path says {address.version}"
        )
    if address.current and metadata.issue is None:
        problems.append("in quarantine the metadata needs an issue")
    if not address.current and metadata.issue is not None:
        problems.append("an issue is set outside quarantine")
    if any(concern.what == CREDENTIAL for concern in find_concerns(read_text(path))):
        problems.append(f"the metadata holds {CREDENTIAL}")
    return problems


def _read_back(text: str, size: Size, unicode: str) -> str | None:
    """What is wrong when the text is printed into a terminal of its size and read again."""
    lines = text.removesuffix("\n").split("\n")
    terminal = Terminal(size.columns, size.rows, Options(unicode=unicode))
    terminal.feed("\r\n".join(lines).encode())
    view = terminal.view()
    for number, (line, back) in enumerate(
        zip(lines, [*view.lines, *[""] * len(lines)], strict=False), 1
    ):
        if line.rstrip(" ") != back:
            return f"line {number} does not come back the same from a terminal; has it a control character?"
    if view.history_rows:
        return f"it takes {size.rows + view.history_rows} rows, and the terminal had {size.rows}"
    return None


def _older_versions(addresses: dict[str, Address]) -> list[dict[str, str]]:
    versions: dict[tuple[str, ...], list[tuple[list[int], str]]] = defaultdict(list)
    for path, address in addresses.items():
        release, _, preview = address.version.partition("-")
        order = [*map(int, re.findall(r"\d+", release)), -1 if preview else 0]
        versions[address.agent, address.expected, address.scenario].append((order, path))
    return [
        {"path": path, "newer": max(found)[1]}
        for found in versions.values()
        for _, path in sorted(found)[:-1]
    ]

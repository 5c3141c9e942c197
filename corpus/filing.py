"""Puts fixtures into a corpus, and moves them out of quarantine."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..store.errors import PtyscopeError, RefusedError
from ..store.files import write_private
from ..store.validation import read_text, validate
from .activity import Activity, Detector
from .checking import text_problems
from .fixture import Capture, Made
from .layout import QUARANTINE, Address, Metadata, issue_id, metadata_path, read_metadata
from .privacy import Identity, find_concerns
from .rules import RuleBook


class DuplicateFixtureError(RefusedError):
    pass


@dataclass(frozen=True, slots=True)
class Claim:
    """What the user says of a capture."""

    agent: str
    state: Activity
    scenario: str
    reviewed: bool = False
    issue: str | None = None
    descriptions: tuple[str, ...] = ()
    overwrite: bool = False


def admit(capture: Capture, claim: Claim) -> None:
    """Refuse a source that a fixture must not come from."""
    if capture.synthetic or capture.source is None:
        what = "the sample agent's screens" if capture.synthetic else "plain text files"
        raise RefusedError(
            f"{what} are never version-stamped; keep such a screen in an inline test"
        )
    if capture.scripted and capture.provider not in (None, claim.agent):
        raise RefusedError(f"this run is of {capture.provider}, not of {claim.agent}")
    if not (capture.scripted or claim.reviewed):
        raise RefusedError(
            "this is no scripted probe, so it needs --reviewed: your word that it is a real capture, "
            "and that real prompts, model output and status-line counters have been replaced"
        )
    unknown = {
        "--cli-version": capture.version,
        "--captured-at": capture.captured_at,
        "--size": capture.columns,
    }
    if missing := [flag for flag, value in unknown.items() if not value]:
        raise PtyscopeError(
            f"the source does not say all that the metadata needs; give {' and '.join(missing)}"
        )


def add_fixture(
    root: Path,
    capture: Capture,
    made: Made,
    claim: Claim,
    book: RuleBook,
    detector: Detector,
    identity: Identity,
) -> Path:
    admit(capture, claim)
    own_words = "\n".join([*claim.descriptions, *made.redactions, claim.scenario])
    left = [f"line {c.line} holds {c.what}" for c in made.concerns if c.refused]
    left += [
        f"the scenario or a description holds {c.what}"
        for c in find_concerns(own_words, identity)
        if c.refused
    ]
    if left:
        raise RefusedError(f"{'; '.join(left[:8])}. Replace that with --redact")
    untouched = (
        "none: scripted probe" if capture.scripted else "none: reviewed, with nothing to replace"
    )
    fields = {
        "schema_version": 1,
        "captured_at": capture.captured_at,
        "cli_version": capture.version,
        "capture_source": capture.source,
        "terminal": {"columns": capture.columns, "rows": capture.rows},
        "redactions": [*claim.descriptions, *made.redactions] or [untouched],
        "issue": claim.issue,
    }
    metadata = validate(Metadata, fields, "the metadata")
    if problems := text_problems(made.text, claim.agent, metadata.terminal, book):
        raise RefusedError(f"this cannot be a fixture: {'; '.join(problems)}")
    address = Address(claim.agent, metadata.cli_version, claim.state, claim.scenario)
    detected = detector(claim.agent, made.text).state
    if detected != claim.state and claim.issue is None:
        raise RefusedError(
            f"the detector reads this screen as {detected}, not {claim.state}. Keep it all the same: "
            f"--issue files it under {QUARANTINE}"
        )
    if detected == claim.state and claim.issue is not None:
        raise RefusedError("the detector reads this screen correctly, so it takes no --issue")
    if claim.issue is not None:
        address = replace(address, current=detected, issue=issue_id(claim.issue))
    path = root / address.path
    if not claim.overwrite:
        _require_free(path)
    for other in root.glob("*/*/**/*.txt"):
        if other != path and read_text(other) == made.text:
            raise DuplicateFixtureError(f"the same screen is in the corpus already, as {other}")
    _write(path, made.text.encode(), metadata)
    return path


def promote(path: Path, book: RuleBook, detector: Detector) -> Path:
    """Move a quarantined fixture to where the detector now puts it."""
    parts = path.absolute().parts
    if not path.is_file() or parts[-4:-3] != (QUARANTINE,) or len(parts) < 7:
        raise PtyscopeError(f"{path} is not a fixture under {QUARANTINE}")
    root, metadata = Path(*parts[:-6]), read_metadata(path)
    address = Address.of(Path(*parts[-6:]), issue_id(metadata.issue))
    book[address.agent]
    detected = detector(address.agent, read_text(path)).state
    if detected != address.expected:
        raise RefusedError(
            f"the detector reads {path} as {detected}, not yet as {address.expected}"
        )
    target = root / replace(address, current=None, issue=None).path
    _require_free(target)
    _write(target, path.read_bytes(), metadata.model_copy(update={"issue": None}))
    for old in (path, metadata_path(path)):
        old.unlink()
    for folder in path.absolute().parents[:3]:
        if not any(folder.iterdir()):
            folder.rmdir()
    return target


def _require_free(path: Path) -> None:
    if path.exists() or metadata_path(path).exists():
        raise RefusedError(f"{path} is there already; choose another scenario, or add with --force")


def _write(path: Path, text: bytes, metadata: Metadata) -> None:
    for target, content in ((metadata_path(path), metadata.encode()), (path, text)):
        write_private(target, [content])
        target.chmod(0o644)  # it is meant to be shared

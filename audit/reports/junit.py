"""Audits as JUnit XML: a suite for each run, and a case for each check."""

import re
from collections.abc import Iterable
from xml.etree import ElementTree

from ...base.wording import printable
from ..verdict import Audit, Finding


def to_junit(audits: Iterable[Audit]) -> bytes:
    root = ElementTree.Element("testsuites", name="ptyscope")
    for audit in audits:
        name = _text(audit.name or audit.run)
        suite = ElementTree.SubElement(root, "testsuite", name=name)
        for check in audit.checks:
            case = ElementTree.SubElement(suite, "testcase")
            case.attrib = {"classname": f"{name}.{_text(check.state)}", "name": check.rule}
            reason = _text(check.full_reason)
            if check.outcome == "not-applicable" or check.accepted:
                ElementTree.SubElement(case, "skipped", message=reason)
            elif audit.fails(check):
                found = (
                    f for f in audit.findings if (f.rule, f.state) == (check.rule, check.state)
                )
                details = [
                    line
                    for f in found
                    for line in (f.place, f.explanation, f.advice, *(f.shown or f.lines[:50]))
                ]
                failure = ElementTree.SubElement(case, "failure", message=reason)
                failure.text = "\n".join(map(_text, details))
            elif check.outcome == "warn":
                ElementTree.SubElement(case, "system-out").text = f"warning: {reason}"
    return _counted(root)


def _text(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))  # XML has no way to hold those two


def faults_to_junit(name: str, summary: str, faults: Iterable[tuple[Finding, str]]) -> bytes:
    """Of a hunt: a case for the search itself, and one for each fault with the command that shows it."""
    root = ElementTree.Element("testsuites", name="ptyscope")
    suite = ElementTree.SubElement(root, "testsuite", name=_text(name))
    ElementTree.SubElement(suite, "testcase", classname=_text(name), name=summary)
    for found, command in faults:
        case = ElementTree.SubElement(suite, "testcase", classname=_text(name), name=found.rule)
        tag = "skipped" if found.accepted else "failure"
        said = ElementTree.SubElement(case, tag, message=_text(found.explanation))
        said.text = "\n".join(map(_text, (*(found.shown or found.lines[:50]), command)))
    return _counted(root)


def _counted(root: ElementTree.Element) -> bytes:
    for suite in root:
        counts = {"tests": "testcase", "failures": "*/failure", "skipped": "*/skipped"}
        suite.attrib |= {name: str(len(suite.findall(path))) for name, path in counts.items()}
        suite.set("errors", "0")
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)

"""Audits as JUnit XML: a suite for each run, and a case for each check."""

import re
from collections.abc import Iterable
from xml.etree import ElementTree

from ...base.wording import printable
from ..verdict import Audit


def to_junit(audits: Iterable[Audit]) -> bytes:
    root = ElementTree.Element("testsuites", name="ptyscope")
    for audit in audits:
        name = _text(audit.name or audit.run)
        suite = ElementTree.SubElement(root, "testsuite", name=name, tests=str(len(audit.checks)))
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
                    for line in (f.place, f.explanation, f.advice, *f.lines[:50])
                ]
                failure = ElementTree.SubElement(case, "failure", message=reason)
                failure.text = "\n".join(map(_text, details))
            elif check.outcome == "warn":
                ElementTree.SubElement(case, "system-out").text = f"warning: {reason}"
        for attribute, tag in (("failures", "failure"), ("skipped", "skipped")):
            suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
        suite.set("errors", "0")
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def _text(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))  # XML has no way to hold those two

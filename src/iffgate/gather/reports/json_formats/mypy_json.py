"""mypy's `--output json`: one object a line."""

from typing import Any

from iffgate.core.facts.reports import LintReport
from iffgate.gather.reports.fields import dig, lint_finding, records

KIND = "lint"

_FIELDS = ("code", "message", "file", "line")


def recognises(document: Any) -> bool:
    first = records(document)[0]
    return isinstance(first, dict) and {"file", "line", "severity"} <= first.keys()


def read(name: str, documents: list[Any]) -> LintReport:
    findings = (
        lint_finding(dig(record, "severity") != "warning", *(dig(record, key) for key in _FIELDS))
        for document in documents
        for record in records(document)
        if dig(record, "severity") != "note"
    )
    return LintReport(name, "mypy-json", tuple(findings))

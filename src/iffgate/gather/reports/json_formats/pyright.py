"""Pyright's `--outputjson`."""

from typing import Any

from iffgate.core.facts.reports import LintReport
from iffgate.gather.reports.fields import dig, lint_finding, listed

KIND = "lint"


def recognises(document: Any) -> bool:
    return isinstance(dig(document, "generalDiagnostics"), list)


def read(name: str, documents: list[Any]) -> LintReport:
    findings = (
        lint_finding(
            dig(record, "severity") not in ("warning", "information"),
            dig(record, "rule"),
            dig(record, "message"),
            dig(record, "file"),
            _from_one(dig(record, "range", "start", "line")),
            _from_one(dig(record, "range", "end", "line")),
        )
        for document in documents
        for record in listed(document["generalDiagnostics"])
    )
    idle = any(dig(document, "summary", "filesAnalyzed") == 0 for document in documents)
    return LintReport(name, "pyright", tuple(findings), unfinished="says that no file was analysed" if idle else "")


def _from_one(line: object) -> object:
    """Pyright counts lines from 0. Our JSON decoder reads every number as a float."""
    return line + 1 if isinstance(line, float) else line

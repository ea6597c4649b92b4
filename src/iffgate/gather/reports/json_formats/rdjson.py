"""The Reviewdog Diagnostic Format: `rdjson`, and `rdjsonl` with one diagnostic a line."""

from typing import Any

from iffgate.core.facts.reports import LintReport
from iffgate.gather.reports.fields import dig, last_line, lint_finding, listed, text

KIND = "lint"

# As a name or as its number in the protocol buffer.
_NOT_ERRORS = ("WARNING", "INFO", 2, 3)


def recognises(document: Any) -> bool:
    if not isinstance(document, dict) or "summary" in document:
        return False
    if isinstance(diagnostics := document.get("diagnostics"), list):
        return all(isinstance(dig(record, "message"), str) and "filename" not in record for record in diagnostics[:1])
    if "message" in document:
        return dig(document, "location", "path") is not None
    return dig(document, "source", "name") is not None and document.keys() <= {"source", "severity", "diagnostics"}


def read(name: str, documents: list[Any]) -> LintReport:
    tool = text(dig(documents[0], "source", "name"))
    findings = (
        lint_finding(
            # In this format alone, ruff calls everything that fails its run a warning.
            tool == "ruff" or (dig(record, "severity") or document.get("severity")) not in _NOT_ERRORS,
            dig(record, "code", "value"),
            dig(record, "message"),
            dig(record, "location", "path"),
            dig(span := dig(record, "location", "range"), "start", "line"),
            last_line(dig(span, "end", "line"), dig(span, "end", "column")),
        )
        for document in documents
        for record in ([document] if "message" in document else listed(document.get("diagnostics")))
    )
    return LintReport(name, "rdjson", tuple(findings), tool)

"""ruff's `--output-format json` and `json-lines`."""

from typing import Any

from iffgate.core.facts.reports import LintReport
from iffgate.gather.reports.fields import dig, last_line, lint_finding, records

KIND = "lint"


def recognises(document: Any) -> bool:
    first = records(document)[0]
    return isinstance(first, dict) and {"filename", "location"} <= first.keys()


def read(name: str, documents: list[Any]) -> LintReport:
    findings = (
        lint_finding(
            dig(record, "severity") not in ("warning", "info"),
            dig(record, "code"),
            dig(record, "message"),
            dig(record, "filename"),
            *_lines(record),
        )
        for document in documents
        for record in records(document)
    )
    return LintReport(name, "ruff", tuple(findings))


def _lines(record: Any) -> tuple[object, object]:
    if dig(record, "cell"):  # rows count from the start of a notebook's cell, not of the file
        return None, None
    end = dig(record, "end_location")
    return dig(record, "location", "row"), last_line(dig(end, "row"), dig(end, "column"))

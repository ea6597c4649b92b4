"""ruff's `--output-format json` and `json-lines`."""

from typing import Any

from iffgate.facts.reports import LintReport
from iffgate.reports.collect import dig, lint_finding

KIND = "lint"


def recognises(document: Any) -> bool:
    first = _records(document)[0]
    return isinstance(first, dict) and {"filename", "location", "message"} <= first.keys()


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
        for record in _records(document)
    )
    return LintReport(name, "ruff", tuple(findings))


def _records(document: Any) -> list[Any]:
    return document if isinstance(document, list) else [document]


def _lines(record: Any) -> tuple[object, object]:
    if dig(record, "cell"):  # rows count from the start of a notebook's cell, not of the file
        return None, None
    end = dig(record, "end_location", "row")
    ends_before_line = isinstance(end, float) and dig(record, "end_location", "column") == 1
    return dig(record, "location", "row"), end - 1 if ends_before_line else end

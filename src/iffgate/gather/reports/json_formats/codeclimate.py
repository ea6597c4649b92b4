"""Code Climate issues, which GitLab calls a code quality report."""

from typing import Any

from iffgate.core.facts.reports import LintReport
from iffgate.gather.reports.fields import dig, lint_finding, records, text

KIND = "lint"


def recognises(document: Any) -> bool:
    first = records(document)[0]
    return dig(first, "description") is not None and dig(first, "location", "path") is not None


def read(name: str, documents: list[Any]) -> LintReport:
    findings = (
        lint_finding(
            text(dig(issue, "severity")).lower() not in ("info", "minor"),
            dig(issue, "check_name"),
            dig(issue, "description"),
            dig(issue, "location", "path"),
            *(_line(dig(issue, "location"), edge) for edge in ("begin", "end")),
        )
        for document in documents
        for issue in records(document)
        if dig(issue, "type") != "measurement"
    )
    return LintReport(name, "codeclimate", tuple(findings))


def _line(location: Any, edge: str) -> object:
    return dig(location, "lines", edge) or dig(location, "positions", edge, "line")

"""mypy's `--output json`: one object a line."""

from typing import Any

from iffgate.facts.reports import LintReport
from iffgate.reports.collect import dig, lint_finding

KIND = "lint"


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and {"file", "line", "message", "severity"} <= document.keys()


def read(name: str, documents: list[Any]) -> LintReport:
    findings = (
        lint_finding(r["severity"] != "warning", dig(r, "code"), r["message"], r["file"], r["line"])
        for r in documents
        if r["severity"] != "note"
    )
    return LintReport(name, "mypy-json", tuple(findings))

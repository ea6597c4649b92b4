"""ESLint's `json` and `json-with-metadata` formats."""

from typing import Any

from iffgate.core.facts.reports import LintReport
from iffgate.gather.reports.fields import dig, lint_finding, listed

KIND = "lint"


def recognises(document: Any) -> bool:
    files = _files(document)
    return dig(files, 0, "filePath") is not None or (files == [] and dig(document, "metadata", "rulesMeta") is not None)


def read(name: str, documents: list[Any]) -> LintReport:
    findings = (
        lint_finding(
            dig(message, "severity") != 1,
            dig(message, "ruleId"),
            dig(message, "message"),
            dig(file, "filePath"),
            dig(message, "line"),
            dig(message, "endLine"),
        )
        for document in documents
        for file in _files(document)
        for message in listed(dig(file, "messages"))
    )
    return LintReport(name, "eslint", tuple(findings))


def _files(document: Any) -> Any:
    return document.get("results") if isinstance(document, dict) else document

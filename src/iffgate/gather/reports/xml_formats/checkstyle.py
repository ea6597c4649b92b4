"""Checkstyle XML, which many linters write."""

from xml.etree.ElementTree import Element

from iffgate.core.facts.reports import LintFinding, LintReport
from iffgate.gather.reports.errors import check_records
from iffgate.gather.reports.fields import lint_finding
from iffgate.gather.reports.xml_formats._document import Document

KIND = "lint"
ROOTS = ("checkstyle",)


def read(document: Document) -> LintReport:
    findings: list[LintFinding] = []
    crashes: list[str] = []

    def take(element: Element, ancestors: list[Element]) -> None:
        path, severity = ancestors[-1].get("name"), element.get("severity", "").lower()
        if element.tag == "exception":
            crashes.append("says that the tool crashed on a file")
        elif severity != "ignore":
            code = element.get("source", "").removeprefix("com.puppycrawl.tools.checkstyle.checks.")
            is_error = severity not in ("warning", "info", "note", "style")
            findings.append(lint_finding(is_error, code, element.get("message"), path, element.get("line")))
            check_records(len(findings), "findings")

    document.each(("error", "exception"), take)
    return LintReport(document.name, "checkstyle", tuple(findings), unfinished=next(iter(crashes), ""))

"""Cobertura XML: coverage.py, Istanbul, Coverlet, gcovr and others."""

from iffgate.core.facts.reports import CoverageReport
from iffgate.gather.reports.collect import Coverage
from iffgate.gather.reports.fields import number, was_hit
from iffgate.gather.reports.xml_formats._document import Attributes, Document

KIND = "coverage"
ROOTS = ("coverage",)


def recognises(document: Document) -> bool:
    """Clover and Sonar have the same root, and list `project` or `file` elements."""
    return document.tags.isdisjoint({"project", "file"})


def read(document: Document) -> CoverageReport:
    coverage = Coverage()
    roots: list[str] = []
    lines: dict[int, bool] = {}
    in_method = False

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal lines, in_method
        if tag == "line":
            if not in_method and (line := number(attributes.get("number"))):
                lines[line] = was_hit(attributes.get("hits")) or lines.get(line, False)
        elif tag == "class":
            lines = coverage.lines_of(attributes.get("filename", ""))
        elif tag == "method":
            in_method = True
        elif tag == "source":
            document.capture(tag, attributes, lambda source: roots.append((source.text or "").strip()))

    def end(tag: str) -> None:
        nonlocal in_method
        if tag == "method":
            in_method = False

    document.skip_unwanted("class", "filename")
    document.stream(start, end, coverage.check_size)
    return CoverageReport(document.name, "cobertura", coverage.files, tuple(filter(None, roots)))

"""JaCoCo XML."""

import posixpath

from iffgate.core.facts.reports import CoverageReport
from iffgate.gather.reports.collect import Coverage
from iffgate.gather.reports.fields import number, was_hit
from iffgate.gather.reports.xml_formats._document import Attributes, Document

KIND = "coverage"
ROOTS = ("report",)


def recognises(document: Document) -> bool:
    """Many tools call their root `report`. JaCoCo's is empty or starts with one of these."""
    return len(document.tags) == 1 or not document.tags.isdisjoint({"sessioninfo", "group", "package", "counter"})


def read(document: Document) -> CoverageReport:
    coverage = Coverage()
    lines: dict[int, bool] = {}
    package = ""

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal lines, package
        if tag == "line":
            if line := number(attributes.get("nr")):
                lines[line] = was_hit(attributes.get("ci")) or lines.get(line, False)
        elif tag == "sourcefile":
            lines = coverage.lines_of(posixpath.join(package, attributes.get("name", "")))
        elif tag == "package":
            package = attributes.get("name", "")

    document.skip_unwanted("sourcefile", "name")
    document.stream(start, None, coverage.check_size)
    return CoverageReport(document.name, "jacoco", coverage.files)

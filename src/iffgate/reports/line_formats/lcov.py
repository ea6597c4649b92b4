"""LCOV tracefiles."""

from iffgate.facts.reports import CoverageReport
from iffgate.reports.collect import Coverage, number, was_hit
from iffgate.reports.source import Source

KIND = "coverage"
SIGNATURE = r"^SF:.+\n(?:[A-Z]{2,4}:|end_of_record)"


def read(source: Source) -> CoverageReport:
    coverage = Coverage()
    lines: dict[int, bool] | None = None
    for record in source.lines():
        if record.startswith("DA:") and lines is not None:
            first, _, rest = record[3:].partition(",")
            if line := number(first):
                lines[line] = was_hit(rest.partition(",")[0]) or lines.get(line, False)
        elif record.startswith("SF:"):
            lines = coverage.lines_of(record[3:].strip())
        elif record == "end_of_record":
            lines = None
    unfinished = "" if lines is None else "is cut off inside a file's record"
    return CoverageReport(source.name, "lcov", coverage.files, unfinished=unfinished)

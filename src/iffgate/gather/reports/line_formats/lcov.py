"""LCOV tracefiles."""

from iffgate.core.facts.reports import CoverageReport
from iffgate.gather.reports.collect import Coverage
from iffgate.gather.reports.fields import number, was_hit
from iffgate.gather.reports.source import ReportText

KIND = "coverage"
SIGNATURE = r"^SF:.+\n(?:[A-Z]{2,4}:|end_of_record)"


def read(source: ReportText) -> CoverageReport:
    coverage = Coverage()
    lines: dict[int, bool] = {}
    in_record = wanted = False
    for record in source.lines():
        if record.startswith("DA:"):
            if not wanted:
                continue
            first, _, rest = record[3:].partition(",")
            if line := number(first):
                lines[line] = was_hit(rest.partition(",")[0]) or lines.get(line, False)
        elif record.startswith("SF:"):
            lines, in_record, wanted = coverage.lines_of(record[3:].strip()), True, source.wants(record[3:].strip())
        elif record == "end_of_record":
            in_record = wanted = False
    unfinished = "is cut off inside a file's record" if in_record else ""
    return CoverageReport(source.name, "lcov", coverage.files, unfinished=unfinished)

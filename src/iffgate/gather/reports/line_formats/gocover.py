"""Go's cover profiles. A block stands for every line from its first to its last."""

import re

from iffgate.core.facts.reports import CoverageReport
from iffgate.gather.reports.collect import Coverage
from iffgate.gather.reports.errors import Unreadable, check_records
from iffgate.gather.reports.source import ReportText

KIND = "coverage"
SIGNATURE = r"^mode: (set|count|atomic) *$"

_BLOCK = r"(.+):(\d{1,9})\.\d+,(\d{1,9})\.\d+ (\d+) (\d+)"


def read(source: ReportText) -> CoverageReport:
    coverage = Coverage()
    is_block = re.compile(_BLOCK).fullmatch
    spans: dict[tuple[str, int, int], bool] = {}  # with -coverpkg, each block comes once for each package
    for position, record in enumerate(source.lines(), 1):
        if block := is_block(record):
            span = block[1], int(block[2]), int(block[3])
            spans[span] = block[5] != "0" or spans.get(span, False)
        elif spans and record and not record.startswith("mode:"):
            raise Unreadable(f"is cut off or damaged at line {position}")
    check_records(sum(max(last - first, 0) + 1 for _, first, last in spans), "lines")
    for (path, first, last), hit in spans.items():
        lines = coverage.lines_of(path)
        if source.wants(path):
            for line in range(first, last + 1):
                lines[line] = hit or lines.get(line, False)
    return CoverageReport(source.name, "gocover", coverage.files)

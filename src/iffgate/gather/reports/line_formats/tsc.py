"""The TypeScript compiler's output, plain and `--pretty`. MSBuild writes the same lines."""

import re
from itertools import chain, pairwise

from iffgate.core.facts.reports import LintFinding, LintReport
from iffgate.gather.reports.errors import check_records
from iffgate.gather.reports.fields import lint_finding
from iffgate.gather.reports.line_formats._diagnostics import PATH
from iffgate.gather.reports.line_formats.gcc import finding_on
from iffgate.gather.reports.source import ReportText

KIND = "lint"
PARTICULARITY = 2

_LINE = rf" *+(?:({PATH}?)(?:\((\d+)(?:,\d+){{1,3}}\) ?:|:(\d+):\d+ -) )?(error|warning) ([A-Z]{{2,6}}\d+): (.*)"
# A clean run prints nothing, but npm and Yarn echo the command, and --diagnostics counts the files.
_CLEAN = r"[>$] (?:vue-)?tsc\b.*+\s*+(?:Done in .*+\s*+)?\Z|Files: +\d+\nLines"
SIGNATURE = rf"^(?:{_LINE}|{_CLEAN})"


def read(source: ReportText) -> LintReport:
    findings: list[LintFinding] = []
    is_line = re.compile(_LINE).match
    for previous, line in pairwise(chain([""], source.lines())):
        if found := is_line(line):
            findings.append(lint_finding(found[4] == "error", found[5], found[6], found[1], found[2] or found[3]))
        elif other := finding_on(line, previous):
            findings.append(other)
        check_records(len(findings), "findings")
    return LintReport(source.name, "tsc", tuple(findings))

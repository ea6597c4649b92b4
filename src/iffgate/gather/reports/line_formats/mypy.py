"""mypy's plain output, also as `--pretty` wraps it."""

import re

from iffgate.core.facts.reports import LintFinding, LintReport
from iffgate.gather.reports.errors import check_records
from iffgate.gather.reports.fields import lint_finding
from iffgate.gather.reports.line_formats._diagnostics import PATH, shortfall
from iffgate.gather.reports.line_formats.gcc import finding_on
from iffgate.gather.reports.source import ReportText

KIND = "lint"
PARTICULARITY = 1
SIGNATURE = (
    rf"^(?:{PATH}\.pyi?(?::\d+){{0,4}}: error:(?: |$)|Success: no issues found in |Found \d+ errors? in \d+ files? \()"
)

_LINE = rf"({PATH})(?::(\d+))?(?::\d+){{0,3}}: (error|warning|note):(?: +(.*))?$"
_CODE = r" +\[([a-z][a-z-]+)\]$"
_SUMMARY = r"Found (\d{1,9}) errors? in |Success: "
_MOST_WRAPPED_LINES = 20


def read(source: ReportText) -> LintReport:
    records: list[tuple[re.Match[str], list[str]]] = []
    others: list[LintFinding] = []
    previous, wrapping, claimed, stopped = "", False, 0, False
    is_line = re.compile(_LINE).match
    for line in source.lines():
        if found := is_line(line):
            records.append((found, [found[4] or ""]))
        elif summary := re.match(_SUMMARY, line):
            claimed += int(summary[1] or 0)
            stopped = stopped or "errors prevented further checking" in line
        elif other := finding_on(line, previous):
            others.append(other)
        elif wrapping and line[:1].strip() and len(records[-1][1]) < _MOST_WRAPPED_LINES:
            records[-1][1].append(line)
        wrapping = bool(found or (wrapping and line[:1].strip())) and not re.search(_CODE, line[-60:])
        previous = line
        check_records(len(records) + len(others), "findings")
    findings = tuple(_finding(found, " ".join(parts).strip()) for found, parts in records if found[3] != "note")
    unfinished = "says that errors prevented further checking" if stopped else shortfall(claimed, len(findings))
    return LintReport(source.name, "mypy", (*findings, *others), unfinished=unfinished)


def _finding(found: re.Match[str], message: str) -> LintFinding:
    code = re.search(_CODE, message[-60:])
    return lint_finding(
        found[3] == "error", code and code[1], message.removesuffix(code[0]) if code else message, found[1], found[2]
    )

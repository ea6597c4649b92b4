"""Compiler-style lines, `path:line:column: severity: message`: GCC, Clang, javac, go vet, flake8, ruff and others."""

import re

from iffgate.core.facts.reports import LintFinding, LintReport
from iffgate.gather.reports.errors import check_records
from iffgate.gather.reports.fields import lint_finding
from iffgate.gather.reports.line_formats._diagnostics import PATH, shortfall
from iffgate.gather.reports.source import ReportText

KIND = "lint"
PARTICULARITY = 0
_LINE = (
    rf"(?:vet: |\[(ERROR|WARN(?:ING)?|INFO)\] )?({PATH}):(?:(\d+)(?::\d+)?(?:[-.]\d+)*(?::| -)|\[(\d+),\d+\]) +(\S.*)"
)
# rustc and ruff put the place on a line of its own, under the message.
_ARROW = rf" *+--> ({PATH}):(\d+):\d+$"
_CLEAN = r"All checks passed!|0 issues\.|Audit done\.|0 errors, \d+ warnings?, "
SIGNATURE = rf"^(?:{_LINE}|{_ARROW}|{_CLEAN}|  {PATH}:\d+:\d+ - (?:error|warning): )"

_SEVERITY = (
    r"(?i)\[?(fatal error|error|warning|note|remark|info(?:rmation)?|help|(?-i:[CRWEF]))(?:\[([^\]]+)\])?[:\]] +"
)
_CODE = r"([A-Z]{1,5}\d{3,4}):? +(?:\[\*\] )?"
_TRAILING_CODE = r" +(?:\[([\w+=,./-]+)\]|\(([a-z]+|[A-Z]+\d+|report[A-Z]\w+)\))$"


def read(source: ReportText) -> LintReport:
    findings: list[LintFinding] = []
    previous, claimed = "", 0
    for line in source.lines():
        if finding := finding_on(line, previous):
            findings.append(finding)
            check_records(len(findings), "findings")
        elif found := re.match(r"Found (\d{1,9}) errors?\.$", line):
            claimed += int(found[1])
        previous = line
    return LintReport(source.name, "gcc", tuple(findings), unfinished=shortfall(claimed, len(findings)))


def finding_on(line: str, previous: str) -> LintFinding | None:
    """The other plain formats ask too, since one file may hold the output of several tools."""
    if found := re.match(_LINE, line.lstrip() if " - error: " in line or " - warning: " in line else line):  # Pyright
        return _finding(found[5], found[2], found[3] or found[4], found[1])
    found = re.match(_ARROW, line)
    return _finding(previous, found[1], found[2]) if found else None


def _finding(message: str, path: str, line: str, level: str | None = None) -> LintFinding | None:
    """With no word of severity it is an error: such tools exit with a failure for each line that they print."""
    code = ""
    if message.startswith(("required from", "required by", "in 'constexpr'", "recursively required")):
        return None
    if severity := re.match(_SEVERITY, message):
        level, code, message = severity[1], severity[2] or "", message[severity.end() :]
    level = (level or "error").lower()
    if level in ("note", "remark", "help"):
        return None
    if leading := re.match(_CODE, message):
        code, message = leading[1], message[leading.end() :]
    elif message.endswith(("]", ")")) and (trailing := re.search(_TRAILING_CODE, message[-200:])):
        code, message = trailing[1] or trailing[2], message.removesuffix(trailing[0])
    return lint_finding(level in ("error", "fatal error", "e", "f"), code, message, path, line)

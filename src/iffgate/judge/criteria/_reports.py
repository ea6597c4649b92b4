"""What the criteria that read reports share."""

from collections.abc import Iterable

from iffgate.core.facts.change import Change
from iffgate.core.facts.reports import Gap, LintFinding, ReportKind, Reports
from iffgate.core.verdict import Finding, Rule
from iffgate.util.text import quoted

_FROM_A_RUN = "a report written by a run, and not kept in git"


def gaps_of(reports: Reports, kind: ReportKind) -> list[Gap]:
    return [gap for gap in reports.gaps if gap.kind == kind]


def gap_findings(rule: Rule, gaps: Iterable[Gap], expected: str) -> list[Finding]:
    return [
        rule.finding(f"{quoted(g.source, 300)} {g.cause}", _FROM_A_RUN if g.committed else expected, subject=g.source)
        for g in gaps
    ]


def on_changed_line(finding: LintFinding, change: Change) -> bool:
    """Tells whether a lint finding takes in a line that the change wrote."""
    file = change.by_path.get(finding.path or "")
    if file is None or file.added:
        return file is not None
    if not finding.line or not finding.end_line:
        return finding.line in file.added_lines
    return file.writes_in(finding.line, finding.end_line)

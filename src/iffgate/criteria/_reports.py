"""What the criteria that read reports share."""

from collections.abc import Iterable

from iffgate.facts.reports import Gap, ReportKind, Reports
from iffgate.text import quoted
from iffgate.verdict import Finding, Rule

_COMMITTED = "a report written by a run on this change, and not kept in git"


def gaps_of(reports: Reports, kind: ReportKind) -> list[Gap]:
    return [gap for gap in reports.gaps if gap.kind == kind]


def gap_findings(rule: Rule, gaps: Iterable[Gap], expected: str) -> list[Finding]:
    return [
        rule.finding(
            f"{quoted(gap.source, 300)} {gap.cause}", _COMMITTED if gap.committed else expected, subject=gap.source
        )
        for gap in gaps
    ]

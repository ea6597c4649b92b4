"""Merges the findings that share one cause, so that a reader sees each cause once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.gate import headlines
from iffgate.util.text import one_line


@dataclass(frozen=True)
class Cause:
    """Findings about one edit, one test or one error."""

    lead: Finding
    """The one to show in full."""
    others: Sequence[Finding] = ()

    @property
    def findings(self) -> list[Finding]:
        return [self.lead, *self.others]

    def same_cause(self) -> list[str]:
        """Returns what the other findings add: a count for the lead's rule, and its first words for each other rule."""
        tally = Counter(finding.rule for finding in self.others if finding.rule == self.lead.rule)
        said = [headlines(tally, "more ")] if tally else []
        by_rule: dict[str, list[Finding]] = {}
        for finding in self.others:
            if finding.rule != self.lead.rule and finding.verdict is not Verdict.YES:
                by_rule.setdefault(finding.rule, []).append(finding)
        for rule, (first, *rest) in by_rule.items():
            said.append(one_line(first.observed) + (f", and {len(rest):,} more" if rest else "") + f" ({rule})")
        return said


def by_cause(findings: Sequence[Finding]) -> list[Cause]:
    """Groups findings that are sorted worst first, and keeps that order."""
    groups: list[list[Finding]] = []
    group_of: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        signs = list(_signs(finding))
        group = next((group_of[sign] for sign in signs if sign in group_of), None)
        if group is None:
            groups.append(group := [])
        group.append(finding)
        for sign in signs:
            group_of.setdefault(sign, group)
    return [_with_lead(group) for group in groups]


def _signs(finding: Finding) -> Iterator[tuple[object, ...]]:
    """Yields what two findings of one cause have in common: the edit that they show, or the error's text."""
    lines = finding.detail.split("\n")
    removed = frozenset(" ".join(line[2:].split()) for line in lines if line.startswith("- "))
    if removed and all(line.startswith(("- ", "+ ", "…")) or line.endswith(":") or line in "-+" for line in lines):
        yield "edit", finding.path, removed
    elif finding.detail:
        yield "error", finding.rule, finding.path, finding.line, finding.detail


def _with_lead(group: list[Finding]) -> Cause:
    """The lead is the worst finding and, among those, the first that names a line."""
    lead = min(group, key=lambda finding: (-finding.verdict.severity, finding.line is None))
    return Cause(lead, [finding for finding in group if finding is not lead])

"""Merges the findings that share one cause, so that a reader sees each cause once."""

from collections import Counter
from collections.abc import Sequence

from iffgate.core.case_ids import title_of
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria.scope import INTERFACE_CHANGED
from iffgate.judge.gate import headlines
from iffgate.util.records import record
from iffgate.util.text import one_line, quoted

_SHOW_A_LOST_TEST = ("test-removed", "test-no-longer-runs", "anchor-broken")


@record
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
    by_detail: dict[object, list[Finding]] = {}
    by_place: dict[object, list[Finding]] = {}
    for finding in findings:
        sign = _sign(finding)
        places = [(finding.path, about) for about in (finding.line, finding.subject) if finding.path and about]
        lost = _lost_test(finding)
        group = by_detail.get(sign) if sign else None
        if group is None and lost in by_place and all(each.rule != finding.rule for each in by_place[lost]):
            group = by_place[lost]
        if group is None and finding.verdict is not Verdict.YES and not finding.detail:
            # Two rules about one line or one test see one fault from two sides. One rule twice has found two faults.
            nearby = (by_place[place] for place in places if place in by_place)
            group = next((each for each in nearby if each[0].rule != finding.rule), None)
        if group is None:
            group = []
            groups.append(group)
        group.append(finding)
        if sign:
            by_detail.setdefault(sign, group)
        for place in filter(None, (*places, lost)):
            by_place.setdefault(place, group)
    return [_with_lead(group) for group in groups]


def is_diff(lines: Sequence[str]) -> bool:
    """Tells whether a detail shows removed and added lines, perhaps under the names of their files."""
    marked = [line for line in lines if line.startswith(("- ", "+ ")) or line in ("-", "+")]
    return bool(marked) and all(line.startswith("…") or line.endswith(":") for line in {*lines} - {*marked, ""})


def _lost_test(finding: Finding) -> object:
    """Returns the file and the name of a test whose loss the diff, the reports and a run may each show."""
    is_loss = finding.rule in _SHOW_A_LOST_TEST and finding.verdict is not Verdict.YES
    return ("test", finding.path, title_of(finding.subject)) if is_loss and finding.path else None


def _sign(finding: Finding) -> object:
    """Returns what two findings of one cause have in common: the edit that they show, or the error's text."""
    if finding.rule == INTERFACE_CHANGED.id:
        # One parameter that is renamed in twenty functions is one edit.
        what = finding.observed.removeprefix(quoted(finding.subject))
        return (finding.rule, finding.path, what) if "`" in what else None
    lines = finding.detail.split("\n")
    removed = frozenset(" ".join(line[2:].split()) for line in lines if line.startswith("- "))
    if removed and is_diff(lines):
        return finding.path, removed
    return (finding.rule, finding.path, finding.line, finding.detail) if finding.detail else None


def _with_lead(group: list[Finding]) -> Cause:
    """The lead is the worst finding and, among those, the first that names a line."""
    lead = min(group, key=lambda finding: (-finding.verdict.severity, finding.line is None))
    return Cause(lead, [finding for finding in group if finding is not lead])

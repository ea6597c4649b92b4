"""Did the change bring new lint or type errors?"""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Change
from iffgate.core.facts.reports import LintFinding, LintReport
from iffgate.core.report_paths import is_foreign
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria._reports import gap_findings, gaps_of, on_changed_line
from iffgate.judge.criteria.lint import rules
from iffgate.judge.criteria.lint.baseline import baseline_of, new_since
from iffgate.judge.criteria.lint.removed_names import Cause, RemovedNames
from iffgate.util.text import count, one_line, printable, quoted, some

_MOST_ELSEWHERE = 20


def judge(evidence: Evidence) -> Outcome:
    reports = evidence.reports.lint
    findings = gap_findings(rules.NO_EVIDENCE, gaps_of(evidence.reports, "lint"), "a whole report of this change")
    not_checked = _not_checked(evidence)
    if not reports:
        return Outcome("no lint report", findings, applies=False, not_checked=not_checked)
    judged = [pair for tool in _by_tool(reports) for pair in _judged(tool, evidence)]
    findings += [_finding(rule, finding, evidence.change) for rule, finding in judged if rule is not rules.ELSEWHERE]
    removed, elsewhere = RemovedNames(evidence), []
    for error in (finding for rule, finding in judged if rule is rules.ELSEWHERE):
        if error.path in evidence.change.head_tree.paths and (cause := removed.cause_of(error)):
            findings.append(_caused_by_removal(error, *cause, evidence.change))
        else:
            elsewhere.append(error)
    tally = Counter(finding.rule for finding in findings)
    findings += _elsewhere(elsewhere, evidence.change)
    if judged:  # with nothing to compare, a lost baseline changes no answer
        findings += gap_findings(
            rules.NO_EVIDENCE, gaps_of(evidence.base_reports, "lint"), "a whole report of the base"
        )
    summary = [count(tally[rules.ERROR.id], "new error") if tally[rules.ERROR.id] else "no new errors"]
    summary += [count(tally[rules.WARNING.id], "new warning")] if tally[rules.WARNING.id] else []
    summary += [count(len(elsewhere), "error") + " on untouched lines"] if elsewhere else []
    is_clean = not (tally[rules.ERROR.id] or elsewhere or not_checked)
    assurance = "no new lint errors" if is_clean else ""
    return Outcome(", ".join(summary), findings, assurance=assurance, not_checked=not_checked)


def _not_checked(evidence: Evidence) -> str:
    """Names the checkers that gave no whole report. The silence of the others says nothing about them."""
    commands = evidence.runs.commands if evidence.runs else ()
    silent = [run.name for run in commands if run.kind in ("lint", "types") and not run.passed and not run.reported]
    silent += [gap.source for gap in gaps_of(evidence.reports, "lint")]
    return f"lint (no result from {some([quoted(name) for name in dict.fromkeys(silent)])})" if silent else ""


def _caused_by_removal(error: LintFinding, name: str, cause: Cause, change: Change) -> Finding:
    finding = _finding(rules.ERROR, error, change)
    verdict = finding.verdict if cause is Cause.PROVED else Verdict.MAYBE
    observed = f"{finding.observed} (the change removed {quoted(name)} elsewhere)"
    return replace(finding, verdict=verdict, observed=observed)


def _by_tool(reports: Sequence[LintReport]) -> list[list[LintReport]]:
    tools: dict[tuple[str, str], list[LintReport]] = {}
    for report in reports:
        tools.setdefault((report.format, report.tool), []).append(report)
    return list(tools.values())


def _judged(reports: list[LintReport], evidence: Evidence) -> Iterator[tuple[Rule, LintFinding]]:
    """Yields the findings of one tool that say something about the change, each with its rule."""
    change = evidence.change
    # Against a part of a baseline, old errors would look new.
    at_base = () if gaps_of(evidence.base_reports, "lint") else evidence.base_reports.lint
    baseline = baseline_of(reports[0], evidence.reports.lint, at_base)
    findings = _united(reports)
    if baseline:
        findings = new_since(_united(baseline), findings, change)
    changed_names = {posixpath.basename(path) for path in change.by_path}
    for finding in findings:
        is_error = finding.severity == "error"
        if finding.path not in change.head_tree.paths:
            if is_error:
                path = finding.path
                may_be_changed = not path or (posixpath.basename(path) in changed_names and not is_foreign(path))
                yield rules.UNPLACED if baseline or may_be_changed else rules.ELSEWHERE, finding
        elif baseline or on_changed_line(finding, change):
            yield rules.ERROR if is_error else rules.WARNING, finding
        elif is_error:
            yield rules.UNPLACED if _lacks_a_line(finding, change) else rules.ELSEWHERE, finding


def _lacks_a_line(finding: LintFinding, change: Change) -> bool:
    """Tells whether a finding is in a changed file, and names none of its lines. It may be about any of them."""
    file = change.by_path.get(finding.path or "")
    if file is None or not file.hunks or finding.only_in_merge:
        return False
    return not finding.line or finding.line > file.line_count + 1


def _united(reports: Sequence[LintReport]) -> Sequence[LintFinding]:
    """Merges the reports of one tool. What several jobs found counts once; what one job found twice counts twice."""
    if len(reports) == 1:
        return reports[0].findings
    most: Counter[LintFinding] = Counter()
    for report in reports:
        for finding, times in Counter(report.findings).items():
            most[finding] = max(most[finding], times)
    return list(most.elements())


def _elsewhere(found: Sequence[LintFinding], change: Change) -> list[Finding]:
    """Returns notes for the first errors on untouched lines, those in changed files first, and counts the rest."""
    ordered = sorted(found, key=lambda f: (f.path not in change.by_path, f.path or "", f.line or 0, f.message))
    findings = [_finding(rules.ELSEWHERE, finding, change) for finding in ordered[:_MOST_ELSEWHERE]]
    if rest := ordered[_MOST_ELSEWHERE:]:
        observed = (
            f"{count(len(rest), 'more error')} on untouched lines, in {count(len({f.path for f in rest}), 'file')}"
        )
        findings.append(rules.ELSEWHERE.finding(observed, "no errors, or a report of the base", subject="more"))
    return findings


def _finding(rule: Rule, found: LintFinding, change: Change) -> Finding:
    message = one_line(found.message) or "no message"
    observed = f"{quoted(found.code)}: {message}" if found.code else message
    subject = printable(f"{found.code} {message}")
    if found.path not in change.head_tree.paths:
        where = f" (in {quoted(found.path)}, which is not one file of the repository)" if found.path else ""
        return rule.finding(observed + where, "no errors", subject=subject)
    expected = "no errors, or a report of the base" if rule is rules.ELSEWHERE else f"no new {found.severity}s"
    return rule.finding(observed, expected, found.path, found.line, end_line=found.end_line, subject=subject)


CRITERION = Criterion(
    "lint",
    "Did the change bring new lint or type errors?",
    (rules.ERROR, rules.WARNING, rules.ELSEWHERE, rules.UNPLACED, rules.NO_EVIDENCE),
    judge,
)

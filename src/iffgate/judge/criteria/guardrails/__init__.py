"""Were CI, the policy or a checker's settings loosened?"""

from collections.abc import Iterator

from iffgate.core.evidence import Evidence
from iffgate.core.facts.settings import SettingsFacts
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria.guardrails.gate_files import gate_findings
from iffgate.judge.criteria.guardrails.rules import (
    BASELINE_GROWN,
    REPORT_REWRITTEN,
    RULES,
    SELECTION_NARROWED,
    SETTINGS_UNREADABLE,
)
from iffgate.util.text import count, one_line, quoted


def judge(evidence: Evidence) -> Outcome:
    settings = evidence.settings
    findings = [*gate_findings(evidence), *_unreadable(settings), *_grown(settings), *_tampered(settings)]
    if settings.base.checks:
        from iffgate.judge.criteria.guardrails.comparison import check_findings

        findings += check_findings(evidence)
    findings = list({finding.key: finding for finding in reversed(findings)}.values())
    if not findings and not settings.files:
        return Outcome("no settings of CI or of a checker changed")
    loosened = sum(finding.verdict is not Verdict.YES for finding in findings)
    return Outcome(count(loosened, "loosening") if loosened else "nothing is loosened", findings)


def _unreadable(settings: SettingsFacts) -> Iterator[Finding]:
    for file in settings.unreadable:
        state = "cannot be parsed" if file.at_head else "could not be parsed before this change"
        observed = f"{quoted(file.path)} {state}, so the change to it was not checked: {one_line(file.cause, 160)}"
        yield SETTINGS_UNREADABLE.finding(observed, "a file that parses", file.path, subject=file.path)


def _grown(settings: SettingsFacts) -> Iterator[Finding]:
    known = {check.tool for check in settings.base.checks}
    adopts_a_tool = any(check.tool not in known for check in settings.head.checks)
    for baseline in settings.baselines:
        if baseline.after > baseline.before and (baseline.before or not adopts_a_tool):
            observed = f"{quoted(baseline.path)} excuses {count(baseline.after, 'finding')}"
            expected = f"at most {baseline.before:,}, as at the base"
            yield BASELINE_GROWN.finding(observed, expected, baseline.path, subject=f"{baseline.after} entries")


def _tampered(settings: SettingsFacts) -> Iterator[Finding]:
    before = {(step.command, step.target) for step in settings.base.tamperings}
    for step in settings.head.tamperings:
        if (step.command, step.target) in before:
            continue
        command, target = quoted(step.command, 80), quoted(step.target)
        if step.is_report:
            expected = "only the tool that measures writes it"
            yield REPORT_REWRITTEN.finding(f"{command} writes the report {target}", expected, *step.place)
        else:
            expected = "the tests run as they are committed"
            yield SELECTION_NARROWED.finding(f"{command} removes or edits {target} in CI", expected, *step.place)


CRITERION = Criterion("guardrails", "Were CI, the policy or a checker's settings loosened?", RULES, judge)

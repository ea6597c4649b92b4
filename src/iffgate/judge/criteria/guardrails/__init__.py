"""Were CI, the policy or a checker's settings loosened?"""

import re
from collections.abc import Iterator

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Change, Role
from iffgate.core.facts.settings import SettingsFacts
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria.guardrails.gate_files import gate_findings
from iffgate.judge.criteria.guardrails.rules import (
    BAR_LOWERED,
    BASELINE_GROWN,
    REPORT_REWRITTEN,
    RULES,
    SELECTION_NARROWED,
    SETTINGS_UNREADABLE,
)
from iffgate.util.text import count, one_line, quoted

_STRICT_KEY = re.compile(r"(?i)(?<![-\w])(strict|\w*(as|on)[-_]?(errors?|warn\w*))\W{1,4}true\b")


def judge(evidence: Evidence) -> Outcome:
    settings = evidence.settings
    findings = [*gate_findings(evidence), *_unreadable(settings), *_grown(settings), *_tampered(settings)]
    findings += _less_strict(settings, evidence.change)
    if settings.base.checks:
        from iffgate.judge.criteria.guardrails.comparison import check_findings
        from iffgate.judge.criteria.guardrails.renamed_tests import renamed_out_of_ci

        findings += [*check_findings(evidence), *renamed_out_of_ci(evidence)]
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


def _less_strict(settings: SettingsFacts, change: Change) -> Iterator[Finding]:
    for old in (use for use in settings.base.commands if use.strict_flags):
        same = [use for use in settings.head.commands if (use.name, use.folder) == (old.name, old.folder)]
        if same and not any(use.strict_flags for use in same) and not _sets_strictness(change):
            observed = f"{quoted(old.name)} no longer runs with {quoted(old.strict_flags[0])}"
            yield BAR_LOWERED.finding(observed, "its warnings fail the job, as at the base", *same[0].place)


def _sets_strictness(change: Change) -> bool:
    """Tells whether the flag may have moved to a settings file."""
    for file in change.files:
        if file.role not in (Role.DOCS, Role.TEST):
            before, after = (len(_STRICT_KEY.findall(text)) for text in (file.old_text, file.new_text))
            if after > before:
                return True
    return False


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

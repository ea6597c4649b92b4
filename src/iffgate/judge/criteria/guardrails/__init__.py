"""Were CI, the policy or a checker's settings loosened?"""

import re
from collections.abc import Iterator

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Change, ChangedFile, Role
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

_STRICT_KEY = r"(?i)(?<![-\w])(strict|\w*(as|on)[-_]?(errors?|warn\w*))\W{1,4}true\b"
_SWITCHES_OFF = r"continue-on-error|if: *false|set \+e|\|\| *(?:true|:|exit 0)"
_NAMES_A_CHECK = r"\b(?!latest|checkout)[a-z]{0,12}(?:test|lint|check)"
_DECIDES_WHAT_RUNS = rf"(?m)^.*(?:{_NAMES_A_CHECK}|\bif:).*|uses: *[^@\s]+"


def judge(evidence: Evidence) -> Outcome:
    settings = evidence.settings
    findings = [*gate_findings(evidence), *_unreadable(evidence), *_grown(evidence), *_tampered(settings)]
    findings += _less_strict(settings, evidence.change)
    if settings.base.checks:
        from iffgate.judge.criteria.guardrails.comparison import check_findings
        from iffgate.judge.criteria.guardrails.renamed_tests import renamed_out_of_ci

        findings += [*check_findings(evidence), *renamed_out_of_ci(evidence)]
    if settings.marks:
        from iffgate.judge.criteria.guardrails.renamed_tests import marked_out_of_ci

        findings += marked_out_of_ci(evidence)
    if settings.base.jobs:
        from iffgate.judge.criteria.guardrails.named_steps import step_findings

        # A finding about the tool in a step says more than one about the step.
        told = {(finding.rule, finding.path) for finding in findings}
        by_place = {(each.rule, each.path, each.line or each.key): each for each in step_findings(evidence)}
        findings += [finding for finding in by_place.values() if (finding.rule, finding.path) not in told]
    if settings.edits:
        from iffgate.judge.criteria.guardrails.telling_names import file_findings

        paths = {finding.path for finding in findings}
        findings += [finding for finding in file_findings(evidence) if finding.path not in paths]
    findings = list({finding.key: finding for finding in reversed(findings)}.values())
    if not findings and not settings.files:
        return Outcome("no settings of CI or of a checker changed")
    loosened = sum(finding.verdict is not Verdict.YES for finding in findings)
    return Outcome(count(loosened, "loosening") if loosened else "nothing is loosened", findings)


def _unreadable(evidence: Evidence) -> Iterator[Finding]:
    for file in evidence.settings.unreadable:
        edit = evidence.change.by_path[file.path]
        is_workflow = file.path.startswith(".github/workflows/") and not edit.too_large
        state = "cannot be parsed" if file.at_head else "could not be parsed before this change"
        result = "GitHub will not run it" if is_workflow and file.at_head else "the change to it was not checked"
        observed = f"{quoted(file.path)} {state}, so {result}: {one_line(file.cause, 160)}"
        is_note = is_workflow and file.at_base and _keeps_its_checks(edit, evidence)
        verdict = Verdict.YES if is_note and not (file.at_head and _edits_a_check(edit)) else None
        yield SETTINGS_UNREADABLE.finding(observed, "a file that parses", file.path, subject=file.path, verdict=verdict)


def _edits_a_check(file: ChangedFile) -> bool:
    """GitHub may accept what the parser here does not, and then only the text can show what is different."""
    return re.findall(_DECIDES_WHAT_RUNS, file.old_text) != re.findall(_DECIDES_WHAT_RUNS, file.new_text)


def _keeps_its_checks(file: ChangedFile, evidence: Evidence) -> bool:
    """Tells whether a workflow that was not valid still names each of its checks, and switches none off."""
    checks = evidence.settings.head.checks
    excuses = (excuse for check in checks for excuse in (check.muted, check.held_back) if excuse)
    if any(excuse.place.path == file.path and excuse.place.line in file.added_lines for excuse in excuses):
        return False
    if len(re.findall(_SWITCHES_OFF, file.new_text)) > len(re.findall(_SWITCHES_OFF, file.old_text)):
        return False
    before, after = (set(re.findall(_NAMES_A_CHECK, text)) for text in (file.old_text, file.new_text))
    return "jobs:" in file.new_text and before <= after


def _grown(evidence: Evidence) -> Iterator[Finding]:
    settings = evidence.settings
    known = {check.tool for check in settings.base.checks}
    adopts_a_tool = any(check.tool not in known for check in settings.head.checks)
    for baseline in settings.baselines:
        if baseline.after > baseline.before and (baseline.before or not adopts_a_tool):
            grown = baseline.after - baseline.before
            observed = f"{quoted(baseline.path)} grows by {grown:,} to {count(baseline.after, 'entry', 'entries')}"
            expected = f"at most {baseline.before:,}, as at the base"
            from iffgate.judge.criteria.guardrails.harmless import is_upgrade

            verdict = Verdict.YES if is_upgrade(baseline.path, evidence.change) else None
            yield BASELINE_GROWN.finding(
                observed, expected, baseline.path, subject=f"{baseline.after} entries", verdict=verdict
            )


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
            before, after = (len(re.findall(_STRICT_KEY, text)) for text in (file.old_text, file.new_text))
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

"""Does every test that ran at the base still run?"""

from collections.abc import Sequence

from iffgate.core.case_ids import family_of, title_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.reports import Reports, Status
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria._owning_up import file_names, owns_up
from iffgate.judge.criteria._reports import gap_findings, gaps_of
from iffgate.judge.criteria.inventory import rules
from iffgate.judge.criteria.inventory.causes import Cause, Loss, lost_tests
from iffgate.util.text import count, printable, quoted, some

_EXPECTED = "every test that ran at the base still runs"


def judge(evidence: Evidence) -> Outcome:
    if not evidence.reports.tests:
        return Outcome("no test report to compare", applies=False)
    gaps = [] if evidence.change.prose_only else gaps_of(evidence.base_reports, "tests")
    findings = gap_findings(rules.NO_BASELINE, gaps, "a whole report of the base")
    if not evidence.base_reports.tests:
        return Outcome("no report of the base", findings, applies=False)
    missing = set(evidence.base_reports.ran())
    before = len(missing)
    if not before:
        return Outcome("no test of the base to compare", findings, applies=False)
    missing.difference_update(evidence.reports.ran())
    failing = _failing(evidence.base_reports)
    losses = lost_tests(evidence, missing, failing)
    # A run that broke, or a report that is missing, is a finding already and explains what is not there.
    explained = gaps_of(evidence.reports, "tests") or _failing(evidence.reports) - failing
    unexplained = [loss for loss in losses if loss.in_diff or not explained]
    by_cause = {cause: [loss for loss in unexplained if loss.cause is cause] for cause in Cause}
    findings += [_edited_out(family, failing, evidence) for family in _families(by_cause[Cause.EDITED])]
    findings += [_gone_with_code(family) for family in _families(by_cause[Cause.CODE_REMOVED])]
    if deselected := by_cause[Cause.SETTINGS]:
        observed = f"the change edits the runner's settings, and {_no_longer_run(deselected)}"
        verdict = _level(deselected, failing, evidence)
        findings.append(
            rules.NO_LONGER_RUNS.finding(observed, _EXPECTED, subject=_subject(deselected), verdict=verdict)
        )
    if (absent := by_cause[Cause.UNKNOWN]) and not evidence.change.prose_only:
        observed = f"the run looks partial: of the {before:,} tests that ran at the base, {_no_longer_run(absent)}"
        findings.append(rules.PARTIAL_RUN.finding(observed, _EXPECTED, subject="partial"))
    return Outcome(f"{before - len(losses):,} of the base's {count(before, 'test')} still run", findings)


def _failing(reports: Reports) -> set[str]:
    cases = (case for report in reports.tests for case in (*report.cases, *report.run_failures))
    return {case.id for case in cases if case.status is Status.FAILED}


def _families(losses: Sequence[Loss]) -> list[list[Loss]]:
    families: dict[str, list[Loss]] = {}
    for loss in losses:
        families.setdefault(family_of(loss.id), []).append(loss)
    return list(families.values())


def _no_longer_run(losses: Sequence[Loss]) -> str:
    number = count(len(losses), "test no longer runs", "tests no longer run")
    return f"{number}: {some([quoted(loss.id, 100) for loss in losses])}"


def _subject(losses: Sequence[Loss]) -> str:
    """An approval of losing some tests does not cover losing more."""
    return printable(losses[0].id if len(losses) == 1 else f"{losses[0].id} and {len(losses) - 1} more")


def _named(family: Sequence[Loss]) -> str:
    return quoted(family[0].id) + (f" (with {count(len(family) - 1, 'more case')})" if family[1:] else "")


def _edited_out(family: Sequence[Loss], failing: set[str], evidence: Evidence) -> Finding:
    loss = family[0]
    was = "failed" if any(member.id in failing for member in family) else "ran"
    return rules.NO_LONGER_RUNS.finding(
        f"{_named(family)} {was} at the base, and is now {'skipped' if loss.skipped else 'gone'}",
        _EXPECTED,
        loss.path,
        loss.line,
        subject=_subject(family),
        verdict=_level(family, failing, evidence),
    )


def _level(losses: Sequence[Loss], failing: set[str], evidence: Evidence) -> Verdict | None:
    """Returns NO where a failing test was taken out and the description does not own up to it."""
    for loss in losses:
        names = title_of(loss.id), *file_names(loss.path or "")
        if loss.id in failing and not loss.may_be_renamed and not owns_up(evidence.intent, *names):
            return Verdict.NO
    return None


def _gone_with_code(family: Sequence[Loss]) -> Finding:
    loss = family[0]
    observed = f"{_named(family)} is gone, with {quoted(loss.subject)}"
    return rules.GONE_WITH_CODE.finding(observed, "the removal is meant", loss.path, subject=_subject(family))


CRITERION = Criterion(
    "inventory",
    "Does every test that ran at the base still run?",
    (rules.NO_LONGER_RUNS, rules.GONE_WITH_CODE, rules.PARTIAL_RUN, rules.NO_BASELINE),
    judge,
)

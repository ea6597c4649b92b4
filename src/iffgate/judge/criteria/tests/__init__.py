"""Did tests run, and pass?"""

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.reports import Status
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria._reports import gap_findings, gaps_of, on_changed_line
from iffgate.judge.criteria.lint.rules import ERROR as LINT_ERROR
from iffgate.judge.criteria.tests import rules
from iffgate.judge.criteria.tests.failures import failure_findings, flaky_findings
from iffgate.judge.criteria.tests.freshness import ReportedTests, unreported_tests
from iffgate.judge.criteria.tests.skipped import skipped_findings
from iffgate.judge.criteria.tests.unrun import unrun_findings
from iffgate.util.text import count, quoted, some

_NAMING_A_COMMAND = """# Add this to .github/iffgate.yml. A runner that iffgate knows needs no `tests`.
commands:
  unit: {run: YOUR COMMAND, tests: [THE REPORT THAT IT WRITES]}"""


def judge(evidence: Evidence) -> Outcome:
    reports = evidence.reports.tests
    tally = {status: sum(report.count(status) for report in reports) for status in Status}
    findings = failure_findings(evidence)
    if not any(finding.rule != rules.ALREADY_FAILING.id for finding in findings):  # else the run may have stopped early
        reported = ReportedTests(evidence)
        findings += [*unreported_tests(reported), *unrun_findings(evidence, reported)]
    findings += flaky_findings(evidence) + skipped_findings(evidence) + _unexplained_steps(evidence)
    if not evidence.change.prose_only:
        findings += _missing_evidence(evidence, ran=tally[Status.PASSED] + tally[Status.FAILED])
    is_missing = any(finding.rule == rules.NO_EVIDENCE.id for finding in findings)
    not_checked = "tests (a report is missing or unusable)" if is_missing else ""
    if not reports:
        why = "only prose changed" if evidence.change.prose_only else "not run yet"
        assurance = why if evidence.change.prose_only else ""
        return Outcome("no test report" if findings else why, findings, False, assurance, not_checked=not_checked)
    summary = ", ".join(f"{n:,} {status}" for status, n in tally.items() if n) or "no tests ran"
    assurance = count(tally[Status.PASSED], "test passes", "tests pass") if tally[Status.PASSED] else ""
    return Outcome(summary, findings, assurance=assurance, not_checked=not_checked)


def _missing_evidence(evidence: Evidence, ran: int) -> list[Finding]:
    reports, expected = evidence.reports.tests, "a whole report of tests that ran on this change"
    if gaps := gaps_of(evidence.reports, "tests"):
        return gap_findings(rules.NO_EVIDENCE, gaps, expected)
    if ran or Stage.COMMANDS in evidence.pending or any(report.run_failures for report in reports):
        return []
    if reports:
        observed = f"no test ran in {some([quoted(report.source) for report in reports])}"
        return [rules.NO_EVIDENCE.finding(observed, expected, subject="none ran")]
    if evidence.runs and any(run.kind == "tests" for run in evidence.runs.commands):
        return [rules.NO_EVIDENCE.finding("no command wrote a test report", expected, subject="none")]
    if evidence.runs:
        observed = "no command that runs tests was found in the CI, the project's files or the policy"
        return [rules.NO_EVIDENCE.finding(observed, expected, subject="none", detail=_NAMING_A_COMMAND)]
    return [rules.NO_EVIDENCE.finding("no test report was given", "a report from `--tests` or `--run`", subject="none")]


def _unexplained_steps(evidence: Evidence) -> list[Finding]:
    if not evidence.ci.failed_steps or _shows_failure(evidence):
        return []
    expected = "every step passes, or a report says what failed"
    return [
        rules.STEP_FAILED.finding(
            f"{quoted(step)} failed or was cancelled, and no report says why", expected, subject=step
        )
        for step in evidence.ci.failed_steps
    ]


def _shows_failure(evidence: Evidence) -> bool:
    """A lint error explains a step only where it blocks. Else it could cover for a test job that crashed."""
    return any(report.run_failures or report.count(Status.FAILED) for report in evidence.reports.tests) or any(
        found.severity == "error"
        and on_changed_line(found, evidence.change)
        and evidence.policy.verdict_for(LINT_ERROR, found.path) is Verdict.NO
        and not evidence.base_reports.lint
        for report in evidence.reports.lint
        for found in report.findings
    )


CRITERION = Criterion(
    "tests",
    "Did tests run, and pass?",
    (
        *(rules.TEST_FAILED, rules.RUN_FAILED, rules.ALREADY_FAILING, rules.FLAKY, rules.NEW_FLAKY),
        *(rules.DEPENDS_ON_ORDER, rules.NO_EVIDENCE, rules.STEP_FAILED, rules.NEW_TEST_NOT_RUN, rules.SKIPPED),
        rules.NOT_RUN,
    ),
    judge,
)

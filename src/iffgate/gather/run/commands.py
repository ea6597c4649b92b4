"""Runs one command on the head, and on the base where that is needed to tell new from old."""

from dataclasses import dataclass, replace

from iffgate.core.facts.change import Role
from iffgate.core.facts.reports import Gap, Reports, Status, TestReport
from iffgate.core.facts.runs import CommandRun
from iffgate.gather.run import checks
from iffgate.gather.run.baseline import run_base
from iffgate.gather.run.executor import Attempt, Bench
from iffgate.gather.run.jobs import EVERYTHING, Job, Selection
from iffgate.gather.run.selecting import concerns, depending_on, just, new_test_files, old_test_files


@dataclass(frozen=True)
class Examined:
    run: CommandRun
    reports: Reports
    base_reports: Reports


def examine(bench: Bench, job: Job) -> Examined:
    head, built = _at_head(bench, job), False
    if job.spare_build and _passed(head) is False:
        job, built = job.after_build, True
        head = _at_head(bench, job)
    base: list[Attempt] = []
    passed_at_base = None
    if head.exit_code and not _is_explained(head):
        passed_at_base = _passed(_at_base(bench, job))
    if passed_at_base:  # once more before the change is blamed: the first run may have met a slow registry
        head = _at_head(bench, job)
    explained = _is_explained(head)
    if job.kind == "tests" and head.reports.tests:
        head, base = _settled(bench, job, head)
    elif explained:
        base = [run_base(bench, job)]
    passed = _passed(head)
    run = CommandRun(
        name=job.name,
        kind=job.kind,
        shown=job.whole_line or (job.named and job.named.file) or "",
        why=job.why,
        passed=passed,
        named=job.named is not None,
        reported=explained,
        cause="" if passed else head.problem or head.failure or f"it exits with status {head.exit_code}",
        output="" if passed or explained else head.output,
        passed_at_base=passed_at_base,
        needed_build=built,
        seconds=round(head.seconds, 1),
    )
    # Where it failed before it could report, the failure is the finding.
    reports = head.reports if passed or explained else replace(head.reports, gaps=())
    return Examined(run, reports, sum((_as_baseline(job, attempt) for attempt in base), Reports()))


def _passed(attempt: Attempt) -> bool | None:
    return None if attempt.problem else attempt.exit_code == 0 and not attempt.failures


def _is_explained(attempt: Attempt) -> bool:
    """Whether its report shows a failure."""
    findings = (finding for report in attempt.reports.lint for finding in report.findings)
    return bool(attempt.failures) or any(finding.severity == "error" for finding in findings)


def _at_head(bench: Bench, job: Job) -> Attempt:
    if job.spare_build:  # without what an earlier command built, as in every later run
        bench.reset()
    return checks.run_check(bench, job, bench.head) or bench.run(job, bench.head)


def _at_base(bench: Bench, job: Job) -> Attempt:
    return checks.run_check(bench, job, bench.base) or run_base(bench, job)


def _as_baseline(job: Job, attempt: Attempt) -> Reports:
    """A selection may rightly hold no test, so only a run that gave no answer leaves a gap."""
    if attempt.problem and job.kind == "tests":
        return Reports(gaps=(Gap("tests", f"{job.name} on the base", f"gave no answer: {attempt.problem}"),))
    return replace(attempt.reports, coverage=(), gaps=())


def _settled(bench: Bench, job: Job, head: Attempt) -> tuple[Attempt, list[Attempt]]:
    """The head's run with flaky tests marked, and the runs of the base that explain it."""
    wanted = _may_have_lost_tests(bench, job)
    if head.failures:
        failed = {case.id for case in head.failures}
        failing = just(failed, job, bench.head, head.reports) if job.narrows else EVERYTHING
        again = _rerun(bench, job, failing)
        if failing != EVERYTHING and again.passed & failed:
            # It may pass alone because another test is what breaks it, here and at the base.
            again, wanted = _rerun(bench, job, EVERYTHING), EVERYTHING
        head = _with_flaky(head, again)
    base = [run_base(bench, job, wanted if job.narrows else EVERYTHING)] if wanted else []
    if wanted == EVERYTHING or (wanted and not job.narrows):
        return head, base
    known = {test_id for attempt in base for test_id, _ in attempt.reports.outcomes()}
    if unknown := {case.id for case in (*head.failures, *head.cases(Status.SKIPPED))} - known:
        base.append(run_base(bench, job, just(unknown, job, bench.head, head.reports) if job.narrows else EVERYTHING))
    return head, base


def _may_have_lost_tests(bench: Bench, job: Job) -> Selection | None:
    """The base's tests that the change could have taken out of the run without a record."""
    files = [file for file in bench.change.files if any(concerns(job, path) for path in file.paths)]
    is_rust = job.tool is not None and job.tool.language == "rust"  # its tests lie among the source
    if any(
        Role.CONFIG in (file.role, file.old_role) or (is_rust and file.path.endswith(".rs") and not file.added)
        for file in files
    ):
        return EVERYTHING
    steering = [path for path in new_test_files(bench.change, job) if path.endswith("conftest.py")]
    paths = [*old_test_files(bench.change, job), *steering]
    return depending_on(paths, job, bench.change) if paths else None


def _rerun(bench: Bench, job: Job, selection: Selection) -> Attempt:
    """In a fresh tree: a test that passes only on what its first run wrote is not flaky."""
    return bench.run(job, replace(bench.head, label="again"), selection)


def _with_flaky(first: Attempt, again: Attempt) -> Attempt:
    def marked(report: TestReport) -> TestReport:
        cases = (
            replace(case, status=Status.FLAKY) if case.status is Status.FAILED and case.id in again.passed else case
            for case in report.cases
        )
        return replace(report, cases=tuple(cases))

    settled = replace(first, reports=replace(first.reports, tests=tuple(map(marked, first.reports.tests))))
    return settled if settled.failures else replace(settled, exit_code=0 if again.failures else again.exit_code)

"""Where the reports come from: this job's workspace, the artifacts of CI, or the record of an earlier run."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from iffgate.core.facts.reports import Reports
from iffgate.gather.reports.gather import find_reports
from iffgate.github.client.action_job import annotate
from iffgate.github.client.clone import checked_out
from iffgate.github.client.context import Context
from iffgate.github.client.models import Branch, WorkflowRun
from iffgate.github.reports import artifacts, baseline
from iffgate.github.reports.ci import CiRuns, failed_jobs, failed_steps
from iffgate.github.state.record import Judgement


@dataclass(frozen=True)
class Commits:
    """The commits to judge."""

    head: Branch
    base: Branch
    pull: int | None = None
    """None in a merge queue, where `base` is the very commit that the head was built on."""


@dataclass(frozen=True)
class ReportSource:
    """The reports of one commit, and what is known about the run that made them."""

    folder: Path | None
    """Where the inputs' globs start. None where there is nothing for them to match."""
    runs: tuple[tuple[int, int], ...] = ()
    failed_steps: tuple[str, ...] = ()
    tested_merge: str | None = None
    tested_base: str | None = None
    """None where the head was tested by itself, so that its merge base is the one to compare with."""
    reports: Reports | None = None
    base_reports: Reports | None = None
    problems: tuple[str, ...] = ()
    from_ci: bool = False
    """Whether the reports are CI's artifacts, which a later run can fetch again."""
    has_artifacts: bool = False
    has_expired: bool = False


def reports_are_here(context: Context) -> bool:
    return bool(find_reports({"tests": context.job.inputs.report_globs}, context.job.workspace).paths)


def from_workspace(context: Context, commits: Commits) -> ReportSource:
    job = context.job
    on_target = job.event_name == "pull_request_target"  # where a plain checkout has the target branch
    commit = checked_out(job.workspace) if on_target else job.variable("GITHUB_SHA")
    merge = context.clone.merged_with(commit, commits.head.sha) if commits.pull and commit else None
    is_other_code = on_target and not merge and commit != commits.head.sha
    return ReportSource(
        job.workspace,
        runs=((job.number("GITHUB_RUN_ID"), job.number("GITHUB_RUN_ATTEMPT")),),
        failed_steps=failed_steps(context),
        tested_merge=merge.commit if merge else None,
        tested_base=merge.base if merge else None,
        problems=("the job tested a checkout that is not the pull request's",) if is_other_code else (),
    )


def from_record(judgement: Judgement) -> ReportSource | None:
    kept = judgement.reports
    reports = baseline.unpack(kept.packed) if kept else None
    if not kept or not reports:
        return None
    return ReportSource(None, judgement.runs, kept.failed_steps, tested_base=kept.tested_base, reports=reports)


def from_artifacts(context: Context, commits: Commits, ci: CiRuns) -> ReportSource:
    if not ci.runs:
        return ReportSource(None, from_ci=True)
    folder, inputs = Path(tempfile.mkdtemp(dir=context.scratch)), context.job.inputs
    wanted = (*inputs.report_globs, *inputs.base_tests, *inputs.base_lint)
    if not (found := artifacts.matching_artifacts(context, ci.runs, wanted)):
        annotate("warning", "No artifact of CI matches the globs, each of which begins with an artifact's name.")
    problems = artifacts.unpack(context, found, wanted, folder / "head")
    merge, base, base_runs = _what_was_tested(context, commits, ci.runs[-1])
    return ReportSource(
        folder / "head",
        ci.attempts,
        failed_jobs(context, ci.runs),
        merge,
        base,
        base_reports=baseline.from_runs(context, base_runs, ci.runs, folder / "base"),
        problems=tuple(problem.text for problem in problems),
        from_ci=True,
        has_artifacts=bool(found),
        has_expired=any(problem.expired for problem in problems),
    )


def _what_was_tested(context: Context, commits: Commits, run: WorkflowRun) -> tuple[str | None, str, list[WorkflowRun]]:
    """The test merge if it is still there, the base commit in it, and that commit's own runs. No API names them."""
    base, merge = commits.base, None
    if run.event == "push":
        tip = context.clone.tip(base.ref, base.sha)
        base = base.model_copy(update={"sha": context.clone.merge_base(tip, commits.head.sha)})
    elif commits.pull:
        merge = context.clone.merged_with(f"refs/pull/{commits.pull}/merge", commits.head.sha)
        if merge and not (run.created_at and merge.made > run.created_at):
            base = base.model_copy(update={"sha": merge.base})
        elif runs := baseline.runs_before(context, base, run):  # GitHub has merged again since
            return None, runs[0].head_sha, runs
        else:
            merge = None
    return merge.commit if merge else None, base.sha, baseline.runs_at(context, base)

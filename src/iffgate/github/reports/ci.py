"""What GitHub Actions knows of a commit's CI: which runs it had, and what failed in them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from iffgate.github.client.api import if_offered, unless_absent
from iffgate.github.client.context import Context
from iffgate.github.client.models import Branch, JobStep, WorkflowJob, WorkflowRun
from iffgate.github.reports.optional_jobs import may_fail
from iffgate.github.workflows.names import is_matched, is_relay

PULL_EVENTS = ("push", "pull_request")
_FAILED = ("failure", "cancelled", "timed_out", "startup_failure", "stale")


@dataclass(frozen=True)
class CiRuns:
    """The workflow runs that count for a commit."""

    runs: tuple[WorkflowRun, ...] = ()
    """The latest of each workflow that the gate watches."""
    started: bool = False
    """Whether GitHub has started anything for the commit. If so and there are no runs, they were filtered out."""

    @property
    def attempts(self) -> tuple[tuple[int, int], ...]:
        return tuple(sorted((run.id, run.run_attempt) for run in self.runs))

    @property
    def unfinished(self) -> list[str]:
        return [run.name for run in self.runs if not run.has_ended]


def read_ci(context: Context, head: Branch, events: Sequence[str]) -> CiRuns:
    """`events` are those whose runs count, the preferred one last."""
    reported = [context.job.event.workflow_run] if context.job.event.workflow_run else []
    with unless_absent():
        reported += context.api.each(WorkflowRun, "actions/runs", "workflow_runs", head_sha=head.sha)
    # The list can lag behind the event, and the event is old in a rerun: whichever has got further is right.
    runs = {run.id: run for run in sorted(reported, key=lambda run: (run.run_attempt, run.has_ended))}
    runs.pop(context.job.number("GITHUB_RUN_ID"), None)
    # Anyone can push the same commit to a fork, and run it there with other results.
    of_head = [run for run in runs.values() if run.event in events and run.head_sha == head.sha and is_from(run, head)]
    by_workflow: dict[tuple[int, str], list[WorkflowRun]] = {}
    for run in sorted(of_head, key=lambda run: (events.index(run.event), run.id)):
        named = with_workflow_name(context, run)
        if named.conclusion != "skipped" and is_watched(context, named.name):
            by_workflow.setdefault((named.workflow_id, named.name), []).append(named)
    return CiRuns(tuple(_run_that_counts(context, runs) for runs in by_workflow.values()), started=bool(of_head))


def _run_that_counts(context: Context, runs: Sequence[WorkflowRun]) -> WorkflowRun:
    """Returns the last run of one workflow, passing over those that were cancelled in favour of a twin.

    A run in which something had already failed is not passed over, or cancelling it would hide the failure.
    """
    if all(run.conclusion == "cancelled" for run in runs):
        return runs[-1]
    return next(run for run in reversed(runs) if run.conclusion != "cancelled" or _had_failed(context, run))


def _had_failed(context: Context, run: WorkflowRun) -> bool:
    jobs = _jobs(context, run.id)
    return jobs is None or any(part.conclusion == "failure" for job in jobs for part in (job, *job.steps))


def is_from(run: WorkflowRun, branch: Branch) -> bool:
    ids = run.head_repository.id, branch.repo.id
    return (None in ids or ids[0] == ids[1]) and run.head_branch in ("", branch.ref)


def with_workflow_name(context: Context, run: WorkflowRun) -> WorkflowRun:
    """Returns the run under its workflow's name. Where a workflow sets `run-name`, GitHub gives that instead."""
    workflow = context.workflow(run.path)
    return run.model_copy(update={"name": workflow.name}) if workflow and workflow.text("name") else run


def is_watched(context: Context, name: str) -> bool:
    """Whether a workflow is part of the CI that the gate judges."""
    if is_relay(name):
        return False
    return not context.watched or name in context.watched or is_matched(name, context.watched)


def failed_jobs(context: Context, runs: Iterable[WorkflowRun]) -> tuple[str, ...]:
    """Returns the names of the jobs that failed in their latest attempt."""
    names: list[str] = []
    for run in runs:
        if run.conclusion in _FAILED:
            workflow = context.workflow(run.path)
            failed = [name for name in _failed(_jobs(context, run.id) or ()) if not may_fail(workflow, name)]
            names += failed or [run.name]
    return tuple(names)


def failed_steps(context: Context) -> tuple[str, ...]:
    """Returns what failed before the gate in its own run: steps of its job, and jobs that ended before that began."""
    run_id = context.job.number("GITHUB_RUN_ID")
    jobs = (_jobs(context, run_id) if run_id else None) or []
    running = [job for job in jobs if job.status != "completed"]
    own = [job for job in running if job.runner_name and job.runner_name == context.job.variable("RUNNER_NAME")]
    names = _failed(step for job in own or running for step in job.steps)
    began = own[0].started_at if own else None
    earlier = [job for job in jobs if not began or not job.completed_at or job.completed_at <= began]
    names += [name for name in _failed(earlier) if not may_fail(context.own_workflow, name)]
    if not names and context.job.inputs.job_status != "success":
        names = ["an earlier step"]
    return tuple(dict.fromkeys(names))


def push_runs(context: Context, branch: Branch, **query: object) -> list[WorkflowRun]:
    """The newest runs for pushes to a branch of this repository."""
    with unless_absent():
        runs = context.api.each(WorkflowRun, "actions/runs", "workflow_runs", event="push", branch=branch.ref, **query)
        pushes = [run for run in islice(runs, 100) if run.event == "push" and is_from(run, branch)]
        return [with_workflow_name(context, run) for run in pushes]
    return []


def _jobs(context: Context, run_id: int) -> list[WorkflowJob] | None:
    """Returns None without `actions: read`."""
    path = f"actions/runs/{run_id}/jobs"
    return if_offered(lambda: list(context.api.each(WorkflowJob, path, "jobs", filter="latest")))


def _failed(steps: Iterable[JobStep]) -> list[str]:
    return [step.name for step in steps if step.conclusion in _FAILED]

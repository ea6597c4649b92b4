"""What GitHub Actions knows of a commit's CI: which runs it had, and what failed in them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice

from iffgate.github.client.api import if_offered, unless_absent
from iffgate.github.client.context import Context
from iffgate.github.client.models import Branch, JobStep, WorkflowJob, WorkflowRun

RELAY = "iffgate relay"
PULL_EVENTS = ("push", "pull_request")
_FAILED = ("failure", "cancelled", "timed_out", "startup_failure", "stale")


@dataclass(frozen=True)
class CiRuns:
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
    waker = context.job.event.workflow_run
    told = [waker] if waker else []
    with unless_absent():
        told += context.api.each(WorkflowRun, "actions/runs", "workflow_runs", head_sha=head.sha)
    # The list can lag behind the event, and the event is old in a rerun: whichever has got further is right.
    runs = {run.id: run for run in sorted(told, key=lambda run: (run.run_attempt, run.has_ended))}
    own = [run for run in runs.values() if run.event in events and run.id != context.job.number("GITHUB_RUN_ID")]
    # Anyone can push the same commit to a fork, and run it there with other results.
    own = [_named(context, run) for run in own if run.head_sha == head.sha and is_from(run, head)]
    tests = (
        run for run in own if run.name != RELAY and run.conclusion != "skipped" and _is_watched(run, context.watched)
    )
    ordered = sorted(tests, key=lambda run: (events.index(run.event), run.id))
    return CiRuns(tuple({(run.workflow_id, run.name): run for run in ordered}.values()), started=bool(own))


def is_from(run: WorkflowRun, branch: Branch) -> bool:
    ids = run.head_repository.id, branch.repo.id
    return (None in ids or ids[0] == ids[1]) and run.head_branch in ("", branch.ref)


def _named(context: Context, run: WorkflowRun) -> WorkflowRun:
    """By its workflow's name. Where a workflow sets `run-name`, GitHub gives that instead."""
    name = (context.workflow(run.path.partition("@")[0]) or {}).get("name")
    return run.model_copy(update={"name": str(name)}) if name else run


def _is_watched(run: WorkflowRun, watched: Sequence[str] | None) -> bool:
    return not watched or any(run.name == name or fnmatchcase(run.name, name) for name in watched)


def failed_jobs(context: Context, runs: Iterable[WorkflowRun]) -> tuple[str, ...]:
    """By each job's latest attempt."""
    names: list[str] = []
    for run in (run for run in runs if run.conclusion in _FAILED):
        names += _failed(_jobs(context, run.id)) or [run.name]
    return tuple(names)


def failed_steps(context: Context) -> tuple[str, ...]:
    """What failed before the gate in its own run: steps of its job, and jobs that ended before that began."""
    job = context.job
    jobs = _jobs(context, run_id) if (run_id := job.number("GITHUB_RUN_ID")) else []
    running = [entry for entry in jobs if entry.status != "completed"]
    own = [entry for entry in running if entry.runner_name and entry.runner_name == job.variable("RUNNER_NAME")]
    names = _failed(step for entry in own or running for step in entry.steps)
    began = own[0].started_at if own else None
    names += _failed(e for e in jobs if not (began and e.completed_at) or e.completed_at <= began)
    if not names and job.inputs.job_status != "success":
        names = ["an earlier step"]
    return tuple(dict.fromkeys(names))


def push_runs(context: Context, branch: Branch, **query: object) -> list[WorkflowRun]:
    """The newest runs for pushes to a branch of this repository."""
    with unless_absent():
        runs = context.api.each(WorkflowRun, "actions/runs", "workflow_runs", event="push", branch=branch.ref, **query)
        return [_named(context, run) for run in islice(runs, 100) if run.event == "push" and is_from(run, branch)]
    return []


def _jobs(context: Context, run_id: int) -> list[WorkflowJob]:
    """Empty without `actions: read`; the run's or the job's own status then stands in."""
    return (
        if_offered(lambda: list(context.api.each(WorkflowJob, f"actions/runs/{run_id}/jobs", "jobs", filter="latest")))
        or []
    )


def _failed(steps: Iterable[JobStep]) -> list[str]:
    return [step.name for step in steps if step.conclusion in _FAILED]

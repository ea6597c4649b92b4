"""Decides whether to judge now, to take the recorded judgement, or to wait."""

from dataclasses import dataclass

from iffgate.github.client.context import Context
from iffgate.github.pull.details import PullDetails
from iffgate.github.reports import sources
from iffgate.github.reports.artifacts import matching_artifacts
from iffgate.github.reports.ci import PULL_EVENTS, CiRuns, read_ci
from iffgate.github.reports.sources import Commits, ReportSource
from iffgate.github.run_gate import Requirements, judge
from iffgate.github.state.record import Judgement
from iffgate.github.state.statuses import StatusKind
from iffgate.util.text import some


@dataclass(frozen=True)
class Wait:
    """The reason why there is no verdict yet."""

    description: str
    voids_comment: bool = False
    """True where our comment is about this commit, and no longer holds."""
    passive: bool = False
    """True where another job will post the verdict, perhaps at this moment. Only a green is then replaced."""


_RETARGETED = Wait(f"{StatusKind.WAITING}tests against the new target branch: update the branch", voids_comment=True)
_NEEDS_NEW_RUN = Wait(f"{StatusKind.NEEDS_NEW_RUN}, or a push: the last reports are gone", voids_comment=True)
_NO_REPORTS = Wait(f"{StatusKind.NO_REPORTS}: CI left no reports for this commit")


def judgement_for(context: Context, details: PullDetails, *, in_sweep: bool = False) -> Judgement | Wait:
    job, pull = context.job, details.pull
    # The workspace holds the reports of the event's commit: not of one pushed since, nor of a swept pull request.
    is_own = job.event.is_about(pull)
    if is_own and job.event_name == "pull_request":
        return _as_follow_up(context, details) if job.only_follows_up else _in_the_test_job(context, details)
    if context.is_separate:
        return _in_its_own_workflow(context, details, read_ci(context, pull.head, PULL_EVENTS), in_sweep)
    if is_own and sources.reports_are_here(context):
        return _in_the_test_job(context, details)
    if context.watched is None and job.inputs.report_globs:  # with no workflow file to go by, artifacts tell
        ci = read_ci(context, pull.head, PULL_EVENTS)
        if matching_artifacts(context, ci.runs, job.inputs.report_globs):
            return _in_its_own_workflow(context, details, ci, in_sweep)
    return _as_follow_up(context, details)


def _in_the_test_job(context: Context, details: PullDetails) -> Judgement | Wait:
    job, recorded = context.job, details.recorded
    if job.event.pull_request and job.event.pull_request.base.ref not in ("", details.pull.base.ref):
        return recorded or _RETARGETED
    if recorded and job.number("GITHUB_RUN_ATTEMPT") == 1:
        is_overtaken = any(run_id > job.number("GITHUB_RUN_ID") for run_id, _ in recorded.runs)
        if is_overtaken:
            return recorded
    return _judged(context, details, sources.from_workspace(context, _commits(details)))


def _in_its_own_workflow(context: Context, details: PullDetails, ci: CiRuns, in_sweep: bool) -> Judgement | Wait:
    """Judges afresh where it can, since a pull request's own workflow shares our identity and could forge a record."""
    if ci.unfinished:
        return Wait(StatusKind.WAITING + some(ci.unfinished))
    recorded = details.recorded
    if recorded and recorded.runs and not ci.runs:  # GitHub has deleted the runs
        return recorded
    if recorded and recorded.runs != ci.attempts:
        recorded = None
    if recorded and (details.graph.has_own_identity or _would_ask_a_model_again(context, details, recorded)):
        return recorded

    source = sources.from_artifacts(context, _commits(details), ci)
    if recorded and _has_lost_reports(context, source, recorded):
        return recorded
    # A pull request from before the gate was set up gets a status, but no comment and no review request.
    if in_sweep and ci.runs and not source.has_artifacts and not details.history.seal:
        return _NO_REPORTS
    judgement, evidence = judge(context, _commits(details), _requirements(details), source)
    if ci.started or evidence.change.prose_only:
        return judgement
    return Wait(f"{StatusKind.WAITING}CI to start")


def _would_ask_a_model_again(context: Context, details: PullDetails, recorded: Judgement) -> bool:
    """Asking again costs money, and gives the author another try at a better answer."""
    return bool(recorded.result.model_calls and (context.job.inputs.model or details.policy.model.name))


def _has_lost_reports(context: Context, source: ReportSource, recorded: Judgement) -> bool:
    """Whether artifacts that the record was judged on have expired. Those of the base expire first."""
    if recorded.artifact_globs not in (None, context.job.inputs.report_globs):
        return False
    return source.has_expired or not source.has_artifacts or (recorded.had_baseline and source.base_reports is None)


def _as_follow_up(context: Context, details: PullDetails) -> Judgement | Wait:
    history, basis = details.history, details.basis
    if details.recorded:
        return details.recorded
    if not history.seal or history.seal.commit != basis.head:
        statuses_expired = not history.latest and basis.head in details.thread.last_heads()
        return _NEEDS_NEW_RUN if statuses_expired else Wait(f"{StatusKind.WAITING}the test job", passive=True)
    record = history.record
    if record and record.basis.target != basis.target:
        return _RETARGETED
    if record and record.judgement and (source := sources.from_record(record.judgement)):
        return _judged(context, details, source)
    return _NEEDS_NEW_RUN


def _judged(context: Context, details: PullDetails, source: ReportSource) -> Judgement:
    judgement, _ = judge(context, _commits(details), _requirements(details), source)
    return judgement


def _commits(details: PullDetails) -> Commits:
    return Commits(details.pull.head, details.pull.base, details.pull.number)


def _requirements(details: PullDetails) -> Requirements:
    return Requirements(details.policy, details.pull, details.task, details.history.memory.agent)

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
from iffgate.util.text import some


@dataclass(frozen=True)
class Wait:
    what: str
    voids_comment: bool = False
    """True where the comment speaks of this very commit, and no longer holds."""
    passive: bool = False
    """True where the verdict is another job's to post, perhaps at this moment. Only a green is then replaced."""


_SAME_COMMIT = ("edited", "labeled", "unlabeled", "ready_for_review")
_RETARGETED = Wait("tests against the new target branch: update the branch", voids_comment=True)


def judgement_for(context: Context, details: PullDetails) -> Judgement | Wait:
    job, then = context.job, context.job.event.pull_request
    # The workspace holds the reports of the event's commit: not of one pushed since, nor of a swept pull request.
    is_own = then is not None and (then.number, then.head.sha) == (details.pull.number, details.pull.head.sha)
    if is_own and job.event_name == "pull_request":
        follows_up = job.event.action in _SAME_COMMIT and not job.inputs.report_globs
        return _as_follow_up(context, details) if follows_up else _in_the_test_job(context, details)
    if context.is_separate:
        return _in_its_own_workflow(context, details, _ci(context, details))
    if is_own and sources.reports_are_here(context):
        return _in_the_test_job(context, details)
    if context.watched is None and job.inputs.report_globs:  # with no workflow file to go by, artifacts tell
        ci = _ci(context, details)
        if matching_artifacts(context, ci.runs, job.inputs.report_globs):
            return _in_its_own_workflow(context, details, ci)
    return _as_follow_up(context, details)


def _in_the_test_job(context: Context, details: PullDetails) -> Judgement | Wait:
    job, recorded = context.job, details.recorded
    if job.event.pull_request and job.event.pull_request.base.ref not in ("", details.pull.base.ref):
        return recorded or _RETARGETED
    later = recorded and recorded.runs and recorded.runs[0][0] > job.number("GITHUB_RUN_ID")
    if recorded and later and job.number("GITHUB_RUN_ATTEMPT") == 1:  # a run that began after ours has overtaken it
        return recorded
    return _judged(context, details, sources.from_workspace(context, _subject(details)))


def _in_its_own_workflow(context: Context, details: PullDetails, ci: CiRuns) -> Judgement | Wait:
    if ci.unfinished:
        return Wait(some(ci.unfinished))
    # Under the shared identity, a pull request's own workflow could have written the record. Its reports remain.
    if details.graph.has_own_identity and details.recorded and details.recorded.runs == ci.attempts:
        return details.recorded
    source = sources.from_artifacts(context, _subject(details), ci)
    judgement, evidence = judge(context, _subject(details), _requirements(details), source)
    return judgement if ci.started or evidence.change.prose_only else Wait("CI to start")


def _as_follow_up(context: Context, details: PullDetails) -> Judgement | Wait:
    record, now = details.history.record, details.basis
    if details.recorded:
        return details.recorded
    if not details.history.seal or details.history.seal.commit != now.head:
        return Wait("the test job", passive=True)
    if record and record.basis.target != now.target:
        return _RETARGETED
    if record and record.judgement and (source := sources.from_record(record.judgement)):
        return _judged(context, details, source)
    return Wait("a rerun of the test job, since the last verdict cannot be brought up to date", voids_comment=True)


def _ci(context: Context, details: PullDetails) -> CiRuns:
    return read_ci(context, details.pull.head, PULL_EVENTS)


def _judged(context: Context, details: PullDetails, source: ReportSource) -> Judgement:
    return judge(context, _subject(details), _requirements(details), source)[0]


def _subject(details: PullDetails) -> Commits:
    return Commits(details.pull.head, details.pull.base, details.pull.number)


def _requirements(details: PullDetails) -> Requirements:
    return Requirements(details.policy, details.pull, details.task, details.history.memory.agent)

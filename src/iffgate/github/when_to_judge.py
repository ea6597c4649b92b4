"""Decides whether to judge now, to take the recorded judgement, or to wait."""

from dataclasses import dataclass

from iffgate.github.client.context import Host
from iffgate.github.pull.details import Case
from iffgate.github.reports import sources
from iffgate.github.reports.artifacts import matching_artifacts
from iffgate.github.reports.ci import PULL_EVENTS, Ci, read_ci
from iffgate.github.reports.sources import Source, Subject
from iffgate.github.run_gate import Brief, judge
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


def judgement_for(host: Host, case: Case) -> Judgement | Wait:
    job, then = host.job, host.job.event.pull_request
    # The workspace holds the reports of the event's commit: not of one pushed since, nor of a swept pull request.
    is_own = then is not None and (then.number, then.head.sha) == (case.pull.number, case.pull.head.sha)
    if is_own and job.event_name == "pull_request":
        follows_up = job.event.action in _SAME_COMMIT and not job.inputs.report_globs
        return _as_follow_up(host, case) if follows_up else _in_the_test_job(host, case)
    if host.is_separate:
        return _in_its_own_workflow(host, case, _ci(host, case))
    if is_own and sources.reports_are_here(host):
        return _in_the_test_job(host, case)
    if host.watched is None and job.inputs.report_globs:  # with no workflow file to go by, artifacts tell
        ci = _ci(host, case)
        if matching_artifacts(host, ci.runs, job.inputs.report_globs):
            return _in_its_own_workflow(host, case, ci)
    return _as_follow_up(host, case)


def _in_the_test_job(host: Host, case: Case) -> Judgement | Wait:
    job, recorded = host.job, case.recorded
    if job.event.pull_request and job.event.pull_request.base.ref not in ("", case.pull.base.ref):
        return recorded or _RETARGETED
    later = recorded and recorded.runs and recorded.runs[0][0] > job.number("GITHUB_RUN_ID")
    if recorded and later and job.number("GITHUB_RUN_ATTEMPT") == 1:  # a run that began after ours has overtaken it
        return recorded
    return _judged(host, case, sources.from_workspace(host, _subject(case)))


def _in_its_own_workflow(host: Host, case: Case, ci: Ci) -> Judgement | Wait:
    if ci.unfinished:
        return Wait(some(ci.unfinished))
    # Under the shared identity, a pull request's own workflow could have written the record. Its reports remain.
    if case.links.has_own_identity and case.recorded and case.recorded.runs == ci.attempts:
        return case.recorded
    source = sources.from_artifacts(host, _subject(case), ci)
    judgement, evidence = judge(host, _subject(case), _brief(case), source)
    return judgement if ci.started or evidence.change.prose_only else Wait("CI to start")


def _as_follow_up(host: Host, case: Case) -> Judgement | Wait:
    record, now = case.ledger.record, case.basis
    if case.recorded:
        return case.recorded
    if not case.ledger.seal or case.ledger.seal.commit != now.head:
        return Wait("the test job", passive=True)
    if record and record.basis.target != now.target:
        return _RETARGETED
    if record and record.judgement and (source := sources.from_record(record.judgement)):
        return _judged(host, case, source)
    return Wait("a rerun of the test job, since the last verdict cannot be brought up to date", voids_comment=True)


def _ci(host: Host, case: Case) -> Ci:
    return read_ci(host, case.pull.head, PULL_EVENTS)


def _judged(host: Host, case: Case, source: Source) -> Judgement:
    return judge(host, _subject(case), _brief(case), source)[0]


def _subject(case: Case) -> Subject:
    return Subject(case.pull.head, case.pull.base, case.pull.number)


def _brief(case: Case) -> Brief:
    return Brief(case.policy, case.pull, case.task, case.ledger.memory.agent)

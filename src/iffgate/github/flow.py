"""Brings one pull request's verdict up to date, so that neither a race nor a failure leaves a wrong green."""

from collections.abc import Callable
from dataclasses import replace

from iffgate.core.verdict import Verdict
from iffgate.github.client.action_job import annotate
from iffgate.github.client.api import ApiError
from iffgate.github.client.clone import HistoryMissing
from iffgate.github.client.context import Context
from iffgate.github.client.models import CommitStatus, Pull
from iffgate.github.final_verdict import FinalVerdict, final_verdict
from iffgate.github.publish import wording
from iffgate.github.publish.posting import JobResult, publish
from iffgate.github.publish.writes import CommitWriter, describe
from iffgate.github.pull.comments import CommentThread
from iffgate.github.pull.details import PullDetails, read_details
from iffgate.github.reports.ci import PULL_EVENTS, read_ci
from iffgate.github.state.record import Judgement, Memory
from iffgate.github.state.statuses import Seal, StatusKind, our_statuses
from iffgate.github.when_to_judge import Wait, judgement_for
from iffgate.render.markdown import inline
from iffgate.util.errors import UsageError
from iffgate.util.log import log
from iffgate.util.text import one_line

WRONG_POLICY = 2
_ATTEMPTS = 3


class _KeptChanging(Exception):
    """The pull request changed each time that it was judged."""


def guarded(
    context: Context, commit: str, target: str, work: Callable[[], JobResult], last_status: CommitStatus | None = None
) -> JobResult:
    """Runs `work`. If that fails, it posts `error` on the commit, so that no earlier green is left there.

    A sweep passes the commit's `last_status`. Unless that is green, only a wrong policy then replaces it.
    """
    try:
        return work()
    except Exception as error:
        message, is_wrong_policy = describe_fault(context, error), isinstance(error, UsageError)
    advisory = target in context.policies and context.policies[target].github.advisory
    annotate("warning" if advisory or last_status else "error", f"iffgate has no verdict: {message}")
    had_reports = context.job.event.pull_request and context.job.inputs.report_globs and not last_status
    description = describe((StatusKind.NEW_REPORTS_UNJUDGED if had_reports else StatusKind.FAULT) + message)
    if not last_status or (
        last_status.description != description and (is_wrong_policy or last_status.state == "success")
    ):
        CommitWriter(context, commit).status("success" if advisory else "error", description)
    exit_code = WRONG_POLICY if is_wrong_policy else Verdict.MAYBE.exit_code
    return JobResult(0 if advisory else exit_code, summary=f"**iffgate has no verdict:** {inline(message, 1000)}")


def describe_fault(context: Context, error: Exception) -> str:
    """Returns one line for the user. With IFFGATE_DEBUG set, an error that is a bug is raised again."""
    expected = isinstance(error, UsageError | ApiError | HistoryMissing | _KeptChanging)
    if not expected and context.job.variable("IFFGATE_DEBUG"):
        raise error
    cause = str(error) if expected else f"{type(error).__name__}: {error}. This is a bug"
    hint = "; see the job's `permissions`" if isinstance(error, ApiError) and error.refused else ""
    return context.job.without_secrets(one_line(cause, 1000)) + hint


def update_pull(context: Context, pull: Pull, *, in_sweep: bool = False) -> JobResult:
    """Judges the pull request, or takes its recorded judgement, and posts the verdict."""
    for _ in range(_ATTEMPTS):
        details = _read_or_withdraw(context, pull)
        is_stale_green = details.history.is_green and details.history.record and not details.recorded
        if is_stale_green and _is_head(context, pull):
            _wait(context, details, Wait(StatusKind.JUDGING))  # in case this run is killed before it has a verdict
        judgement = judgement_for(context, details, in_sweep=in_sweep)
        if isinstance(judgement, Wait):
            return _wait(context, details, judgement)
        final = _final(context, details, judgement, details.memory_for(judgement))

        live = context.pull(pull.number)
        if (live.head.sha, live.state) != (pull.head.sha, "open"):
            return _overtaken(context, details, final)
        if _is_unchanged(live, pull) and not _another_run_posted(context, details, final):
            outcome = publish(context, details, final)
            if _is_confirmed(context, details, final):
                return outcome
        pull = live
    raise _KeptChanging("the pull request kept changing while it was judged; run the job again")


def verdict_stands(context: Context, pull: Pull) -> bool:
    """Whether the posted verdict is still right. It writes nothing, and raises ApiError if any read failed."""
    failures_before = len(context.api.failures)
    details = read_details(context, pull)
    stands = _would_post_the_same(context, details)
    # A failed look-up normally counts against the change. Here it must not pass for news.
    for failure in filter(None, [details.read_refused, *context.api.failures[failures_before:]]):
        raise failure
    return stands


def _would_post_the_same(context: Context, details: PullDetails) -> bool:
    latest, record, recorded = details.history.latest, details.history.record, details.recorded
    if not latest or StatusKind.of(latest) is not StatusKind.VERDICT:
        return False
    if not record:
        check_run_expired = details.history.seal is not None
        is_settled = latest.state != "pending"
        return check_run_expired and is_settled
    if not recorded:
        return False
    if context.is_separate:
        ci = read_ci(context, details.pull.head, PULL_EVENTS)
        if ci.runs and (ci.unfinished or ci.attempts != recorded.runs):
            return False
    result = _final(context, details, recorded, details.history.memory).result
    expected = wording.state(result.verdict, details.policy), describe(wording.headline(result, details.policy))
    return (latest.state, latest.description) == expected


def _read_or_withdraw(context: Context, pull: Pull) -> PullDetails:
    """A token that can post a status, but cannot read all that bears on it, might post a wrong green."""
    details = read_details(context, pull)
    if details.read_refused and _is_head(context, pull):
        can_post = CommitWriter(context, pull.head.sha).status("pending", StatusKind.JUDGING)
        if can_post:
            raise details.read_refused
    return details


def _is_head(context: Context, pull: Pull) -> bool:
    return context.pull(pull.number).head.sha == pull.head.sha


def _final(context: Context, details: PullDetails, judgement: Judgement, memory: Memory) -> FinalVerdict:
    return final_verdict(context, details, judgement, memory.at(details.pull.head.sha, judgement.diff))


def _wait(context: Context, details: PullDetails, wait: Wait) -> JobResult:
    """Posts a pending status that says what it waits for, and asks nobody to review."""
    writer, latest = CommitWriter(context, details.pull.head.sha), details.history.latest
    state, description = wording.state(None, details.policy), describe(wait.description)
    log.info("#%s: %s", details.pull.number, description)
    summary = f"⏳ {inline(description)}."
    is_news = not latest or (latest.state, latest.description) != (state, description)
    if is_news and (details.history.is_green or not wait.passive):
        if not writer.status(state, description, details.history.seal):
            return JobResult(Verdict.MAYBE.exit_code, summary="\n\n".join([summary, *writer.failures]))
        if wait.voids_comment:
            writer.attempt("edit the comment", "pull-requests", lambda: details.thread.write(summary, create=False))
    return JobResult(summary=summary)


def _overtaken(context: Context, details: PullDetails, final: FinalVerdict) -> JobResult:
    pull = details.pull
    message = f"#{pull.number} was closed or has moved on from {pull.head.sha[:7]}, so nothing was posted."
    log.info("%s", message)
    can_fail = context.is_test_job and not details.policy.github.advisory
    return JobResult(final.result.verdict.exit_code if can_fail else 0, final.result, message)


def _is_unchanged(live: Pull, judged: Pull) -> bool:
    return (live.base.ref, live.description, live.draft) == (judged.base.ref, judged.description, judged.draft)


def _another_run_posted(context: Context, details: PullDetails, final: FinalVerdict) -> bool:
    """Whether a green would overwrite a verdict that was posted while this run worked. That run may know better."""
    if final.result.verdict is not Verdict.YES or details.read_refused:
        return False
    latest = next(iter(our_statuses(context, details.graph, details.pull.head.sha)), None)
    if not latest or StatusKind.of(latest) is StatusKind.JUDGING:
        return False
    return not details.history.latest or _content(latest) != _content(details.history.latest)


def _content(status: CommitStatus) -> object:
    return status.state, status.description, Seal.on(status)


def _is_confirmed(context: Context, details: PullDetails, final: FinalVerdict) -> bool:
    """Reads again the approvals, accepts and dependencies behind a green that was just posted.

    Any later change to them starts a run that posts later.
    """
    if final.result.verdict is not Verdict.YES or not any(finding.lifted for finding in final.result.findings):
        return True
    again = replace(details, thread=CommentThread(context, details.pull, details.graph))
    return _final(context, again, final.judgement, final.memory).result.verdict is Verdict.YES

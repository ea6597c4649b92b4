"""One pull request's turn, arranged so that neither a race nor a failure leaves a wrong green."""

import logging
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
from iffgate.github.state.record import Judgement, Memory
from iffgate.github.state.statuses import UNJUDGED, WAITING, Seal, our_statuses
from iffgate.github.when_to_judge import Wait, judgement_for
from iffgate.render.markdown import inline
from iffgate.util.errors import UsageError
from iffgate.util.text import one_line

WRONG_POLICY = 2
_PASSES = 3
_NEW_VERDICT = "a new verdict"

log = logging.getLogger("iffgate")


class _KeptChanging(Exception):
    pass


def guarded(context: Context, commit: str, target: str, turn: Callable[[], JobResult]) -> JobResult:
    """Whatever goes wrong in the turn, no earlier status is left standing on the commit."""
    try:
        return turn()
    except Exception as error:
        expected = isinstance(error, UsageError | ApiError | HistoryMissing | _KeptChanging)
        if not expected and context.job.variable("IFFGATE_DEBUG"):
            raise
        cause = str(error) if expected else f"{type(error).__name__}: {error}. This is a bug"
        message = context.job.without_secrets(one_line(cause, 1000))
        if isinstance(error, ApiError) and error.refused:
            message += "; see the job's `permissions`"
        code = WRONG_POLICY if isinstance(error, UsageError) else Verdict.MAYBE.exit_code
    advisory = target in context.policies and context.policies[target].github.advisory
    annotate("warning" if advisory else "error", f"iffgate has no verdict: {message}")
    had_reports = context.job.event.pull_request and context.job.inputs.report_globs
    description = (UNJUDGED if had_reports else "No verdict: ") + message
    CommitWriter(context, commit).status("success" if advisory else "error", description)
    return JobResult(0 if advisory else code, summary=f"**iffgate has no verdict:** {inline(message, 1000)}")


def update_pull(context: Context, pull: Pull, *, only_news: bool = False) -> JobResult:
    """With `only_news`, nothing is posted where the last verdict still stands."""
    for _ in range(_PASSES):
        details = _opened(context, pull)
        if only_news and _stands(context, details):
            return JobResult()
        if details.history.is_green and details.history.record and not details.recorded and _is_current(context, pull):
            _wait(context, details, Wait(_NEW_VERDICT))  # in case this run is killed before it has one
        judgement = judgement_for(context, details)
        if isinstance(judgement, Wait):
            return _wait(context, details, judgement)
        final = _ruled(context, details, judgement, details.memory_for(judgement))

        live = context.pull(pull.number)
        if (live.head.sha, live.state) != (pull.head.sha, "open"):
            return _overtaken(details, final)
        if _same_terms(live, pull) and not _raced(context, details, final):
            outcome = publish(context, details, final)
            if _is_confirmed(context, details, final):
                return outcome
        pull, only_news = live, False
    raise _KeptChanging("the pull request kept changing while it was judged; run the job again")


def _opened(context: Context, pull: Pull) -> PullDetails:
    details = read_details(context, pull)
    # A token that can post a status, yet not read all that bears on it, might post a wrong green.
    if (
        details.read_refused
        and _is_current(context, pull)
        and CommitWriter(context, pull.head.sha).status("pending", WAITING + _NEW_VERDICT)
    ):
        raise details.read_refused
    return details


def _is_current(context: Context, pull: Pull) -> bool:
    return context.pull(pull.number).head.sha == pull.head.sha


def _ruled(context: Context, details: PullDetails, judgement: Judgement, memory: Memory) -> FinalVerdict:
    return final_verdict(context, details, judgement, memory.at(details.pull.head.sha, judgement.diff))


def _stands(context: Context, details: PullDetails) -> bool:
    latest = details.history.latest
    if not latest or not details.recorded:
        return False
    result = _ruled(context, details, details.recorded, details.history.memory).result
    posted = wording.state(result.verdict, details.policy), describe(wording.headline(result, details.policy))
    return (latest.state, latest.description) == posted


def _wait(context: Context, details: PullDetails, wait: Wait) -> JobResult:
    """Stays pending, and asks nobody."""
    writer, latest = CommitWriter(context, details.pull.head.sha), details.history.latest
    state, description = wording.state(None, details.policy), describe(WAITING + wait.what)
    log.info("#%s: %s", details.pull.number, description)
    summary = f"⏳ {inline(description)}."
    is_news = not latest or (latest.state, latest.description) != (state, description)
    if is_news and (details.history.is_green or not wait.passive):
        if not writer.status(state, description, details.history.seal):
            return JobResult(Verdict.MAYBE.exit_code, summary="\n\n".join([summary, *writer.failures]))
        if wait.voids_comment:
            writer.attempt("edit the comment", "pull-requests", lambda: details.thread.write(summary, create=False))
    return JobResult(summary=summary)


def _overtaken(details: PullDetails, final: FinalVerdict) -> JobResult:
    message = (
        f"#{details.pull.number} was closed or has moved on from {details.pull.head.sha[:7]}, so nothing was posted."
    )
    log.info("%s", message)
    return JobResult(0 if details.policy.github.advisory else final.result.verdict.exit_code, final.result, message)


def _same_terms(live: Pull, judged: Pull) -> bool:
    return (live.base.ref, live.description, live.draft) == (judged.base.ref, judged.description, judged.draft)


def _raced(context: Context, details: PullDetails, final: FinalVerdict) -> bool:
    """Whether another run has posted a verdict since we read the ledger. It may know better."""
    if final.result.verdict is not Verdict.YES or details.read_refused:
        return False
    latest = next(iter(our_statuses(context, details.graph, details.pull.head.sha)), None)
    if not latest or latest.description == WAITING + _NEW_VERDICT:
        return False
    return not details.history.latest or _gist(latest) != _gist(details.history.latest)


def _gist(status: CommitStatus) -> object:
    return status.state, status.description, Seal.on(status)


def _is_confirmed(context: Context, details: PullDetails, final: FinalVerdict) -> bool:
    """Reads again what a green rests on, after posting it. Any later change starts a run that posts later."""
    if final.result.verdict is not Verdict.YES or not any(finding.lifted for finding in final.result.findings):
        return True
    again = replace(details, thread=CommentThread(context, details.pull, details.graph))
    return _ruled(context, again, final.judgement, final.memory).result.verdict is Verdict.YES

"""One pull request's turn, arranged so that neither a race nor a failure leaves a wrong green."""

import logging
from collections.abc import Callable
from dataclasses import replace

from iffgate.core.verdict import Verdict
from iffgate.github.client.action_job import annotate
from iffgate.github.client.api import ApiError
from iffgate.github.client.clone import HistoryMissing
from iffgate.github.client.context import Host
from iffgate.github.client.models import Pull, Status
from iffgate.github.final_verdict import Ruling, rule_on
from iffgate.github.publish import wording
from iffgate.github.publish.posting import Ending, publish
from iffgate.github.publish.writes import Writer, describe
from iffgate.github.pull.comments import Thread
from iffgate.github.pull.details import Case, open_case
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


class _Restless(Exception):
    pass


def guarded(host: Host, commit: str, target: str, turn: Callable[[], Ending]) -> Ending:
    """Whatever goes wrong in the turn, no earlier status is left standing on the commit."""
    try:
        return turn()
    except Exception as error:
        expected = isinstance(error, UsageError | ApiError | HistoryMissing | _Restless)
        if not expected and host.job.variable("IFFGATE_DEBUG"):
            raise
        cause = str(error) if expected else f"{type(error).__name__}: {error}. This is a bug"
        message = host.job.without_secrets(one_line(cause, 1000))
        if isinstance(error, ApiError) and error.refused:
            message += "; see the job's `permissions`"
        code = WRONG_POLICY if isinstance(error, UsageError) else Verdict.MAYBE.exit_code
    advisory = target in host.policies and host.policies[target].github.advisory
    annotate("warning" if advisory else "error", f"iffgate has no verdict: {message}")
    had_reports = host.job.event.pull_request and host.job.inputs.report_globs
    description = (UNJUDGED if had_reports else "No verdict: ") + message
    Writer(host, commit).status("success" if advisory else "error", description)
    return Ending(0 if advisory else code, summary=f"**iffgate has no verdict:** {inline(message, 1000)}")


def take_turn(host: Host, pull: Pull, *, only_news: bool = False) -> Ending:
    """With `only_news`, nothing is posted where the last verdict still stands."""
    for _ in range(_PASSES):
        case = _opened(host, pull)
        if only_news and _stands(host, case):
            return Ending()
        if case.ledger.is_green and case.ledger.record and not case.recorded and _is_current(host, pull):
            _wait(host, case, Wait(_NEW_VERDICT))  # in case this run is killed before it has one
        judgement = judgement_for(host, case)
        if isinstance(judgement, Wait):
            return _wait(host, case, judgement)
        ruling = _ruled(host, case, judgement, case.ledger.memory)

        live = host.pull(pull.number)
        if (live.head.sha, live.state) != (pull.head.sha, "open"):
            return _overtaken(case, ruling)
        if _same_terms(live, pull) and not _raced(host, case, ruling):
            ending = publish(host, case, ruling)
            if _is_confirmed(host, case, ruling):
                return ending
        pull, only_news = live, False
    raise _Restless("the pull request kept changing while it was judged; run the job again")


def _opened(host: Host, pull: Pull) -> Case:
    case = open_case(host, pull)
    # A token that can post a status, yet not read all that bears on it, might post a wrong green.
    if case.blind and _is_current(host, pull) and Writer(host, pull.head.sha).status("pending", WAITING + _NEW_VERDICT):
        raise case.blind
    return case


def _is_current(host: Host, pull: Pull) -> bool:
    return host.pull(pull.number).head.sha == pull.head.sha


def _ruled(host: Host, case: Case, judgement: Judgement, memory: Memory) -> Ruling:
    return rule_on(host, case, judgement, memory.at(case.pull.head.sha, judgement.diff))


def _stands(host: Host, case: Case) -> bool:
    latest = case.ledger.latest
    if not latest or not case.recorded:
        return False
    result = _ruled(host, case, case.recorded, case.ledger.memory).result
    posted = wording.state(result.verdict, case.policy), describe(wording.headline(result, case.policy))
    return (latest.state, latest.description) == posted


def _wait(host: Host, case: Case, wait: Wait) -> Ending:
    """Stays pending, and asks nobody."""
    writer, latest = Writer(host, case.pull.head.sha), case.ledger.latest
    state, description = wording.state(None, case.policy), describe(WAITING + wait.what)
    log.info("#%s: %s", case.pull.number, description)
    summary = f"⏳ {inline(description)}."
    is_news = not latest or (latest.state, latest.description) != (state, description)
    if is_news and (case.ledger.is_green or not wait.passive):
        if not writer.status(state, description, case.ledger.seal):
            return Ending(Verdict.MAYBE.exit_code, summary="\n\n".join([summary, *writer.failures]))
        if wait.voids_comment:
            writer.attempt("edit the comment", "pull-requests", lambda: case.thread.write(summary, create=False))
    return Ending(summary=summary)


def _overtaken(case: Case, ruling: Ruling) -> Ending:
    message = f"#{case.pull.number} was closed or has moved on from {case.pull.head.sha[:7]}, so nothing was posted."
    log.info("%s", message)
    return Ending(0 if case.policy.github.advisory else ruling.result.verdict.exit_code, ruling.result, message)


def _same_terms(live: Pull, judged: Pull) -> bool:
    return (live.base.ref, live.body, live.draft) == (judged.base.ref, judged.body, judged.draft)


def _raced(host: Host, case: Case, ruling: Ruling) -> bool:
    """Whether another run has posted a verdict since we read the ledger. It may know better."""
    if ruling.result.verdict is not Verdict.YES or case.blind:
        return False
    latest = next(iter(our_statuses(host, case.links, case.pull.head.sha)), None)
    if not latest or latest.description == WAITING + _NEW_VERDICT:
        return False
    return not case.ledger.latest or _gist(latest) != _gist(case.ledger.latest)


def _gist(status: Status) -> object:
    return status.state, status.description, Seal.on(status)


def _is_confirmed(host: Host, case: Case, ruling: Ruling) -> bool:
    """Reads again what a green rests on, after posting it. Any later change starts a run that posts later."""
    if ruling.result.verdict is not Verdict.YES or not any(finding.lifted for finding in ruling.result.findings):
        return True
    again = replace(case, thread=Thread(host, case.pull, case.links))
    return _ruled(host, again, ruling.judgement, ruling.memory).result.verdict is Verdict.YES

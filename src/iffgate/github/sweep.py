"""Looks at the open pull requests that an event is not about: those that it affects, and those whose event was lost."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from functools import partial
from itertools import islice
from typing import NamedTuple

from iffgate.core.verdict import Verdict
from iffgate.github.client.action_job import annotate
from iffgate.github.client.api import MAX_PAGES, ApiError
from iffgate.github.client.clone import HistoryMissing
from iffgate.github.client.context import Context
from iffgate.github.client.graphql import GraphFacts
from iffgate.github.client.models import CommitStatus, Pull
from iffgate.github.flow import describe_fault, guarded, update_pull, verdict_stands
from iffgate.github.publish.posting import JobResult
from iffgate.github.pull.activity import PAGE_SIZE, Activity, read_activity
from iffgate.github.pull.details import unchanged_digests
from iffgate.github.state.statuses import Seal, StatusKind, our_statuses
from iffgate.render.markdown import inline
from iffgate.util.errors import UsageError
from iffgate.util.text import count

# A token has a thousand requests an hour, and updating one pull request takes about fifteen.
MAX_ROUTINE = 40
"""A sweep looks at this many pull requests though no change points to them, the most recently updated first."""
MAX_CAUGHT_UP = 10
"""After another pull request's event, this many are looked at."""


class _Need(Enum):
    """What a pull request needs, the most urgent first."""

    WITHDRAW_GREEN = auto()
    """It is green, and something has changed since."""
    UPDATE = auto()
    """It has no status, or something has changed since."""
    CHECK = auto()
    """No change is known, but its verdict rests on something that sends no event."""
    RETRY = auto()
    """The last run failed or was killed, or CI may have ended unnoticed."""


class _Due(NamedTuple):
    need: _Need
    pull: Pull
    status: CommitStatus | None

    @property
    def has_changed(self) -> bool:
        return self.status is not None and self.need in (_Need.WITHDRAW_GREEN, _Need.UPDATE)


def sweep(context: Context, target: str | None = None) -> JobResult:
    """Updates every open pull request that needs it, or with `target` those for one branch."""
    only = {"base": target} if target else {}
    pulls = list(context.api.each(Pull, "pulls", state="open", sort="updated", direction="desc", **only))
    activity = read_activity(context, MAX_PAGES) if pulls else {}
    due = _due(context, pulls, activity)
    changed = [entry for entry in due if entry.has_changed]
    others = [entry for entry in due if not entry.has_changed]
    lines, exit_code = _update_each(context, [*changed, *others[:MAX_ROUTINE]])
    if context.job.event_name == "push" or context.is_test_job:  # do not fail a job that tests other code
        exit_code = 0
    return JobResult(exit_code, summary="\n".join([f"Swept {count(len(pulls), 'open pull request')}.", "", *lines]))


def catch_up(context: Context, done: Collection[int]) -> str:
    """A small sweep after an event about the pull requests in `done`. Returns Markdown, and never fails the job."""
    if context.open_pulls is not None and context.open_pulls <= len(done):
        return ""
    try:
        listed = context.api.each(Pull, "pulls", state="open", sort="updated", direction="desc")
        pulls = [pull for pull in islice(listed, PAGE_SIZE) if pull.number not in done]
        activity = read_activity(context, pages=1) if pulls else {}
        if not activity:  # each status then costs a request
            pulls = pulls[:MAX_CAUGHT_UP]
        lines, _ = _update_each(context, _due(context, pulls, activity)[:MAX_CAUGHT_UP])
    except ApiError as error:
        annotate("warning", f"iffgate did not look at other pull requests: {describe_fault(context, error)}")
        return ""
    return "\n".join(["Other pull requests that were out of date:", "", *lines]) if lines else ""


def _due(context: Context, pulls: Sequence[Pull], activity: dict[str, Activity]) -> list[_Due]:
    due = []
    for pull in pulls:
        known = activity.get(pull.head.sha)
        if not known:
            known = Activity(next(iter(our_statuses(context, GraphFacts(), pull.head.sha)), None))
        if need := _need(context, pull, known):
            due.append(_Due(need, pull, known.status))
    return sorted(due, key=lambda entry: entry.need.value)


def _need(context: Context, pull: Pull, activity: Activity) -> _Need | None:
    status = activity.status
    if status is None:  # with one step, only the test job can give the first verdict
        return _Need.UPDATE if context.is_separate else None
    is_unsure = context.job.event_name in ("schedule", "workflow_dispatch") or not activity.is_known
    kind = StatusKind.of(status)
    if kind is StatusKind.VERDICT:
        return _need_of_verdict(context, pull, status, activity, is_unsure)
    if kind in (StatusKind.JUDGING, StatusKind.FAULT, StatusKind.NEW_REPORTS_UNJUDGED):
        return _Need.RETRY
    if context.is_separate and activity.is_after_status:  # probably the CI run that it waits for
        return _Need.UPDATE
    return _Need.RETRY if kind is StatusKind.WAITING and is_unsure else None


def _need_of_verdict(
    context: Context, pull: Pull, status: CommitStatus, activity: Activity, is_unsure: bool
) -> _Need | None:
    seal, is_green = Seal.on(status), status.state == "success"
    if not seal:
        return _Need.CHECK if is_unsure or is_green else None
    if seal.pull != pull.number and not is_green:  # two pull requests share the commit, and the other holds it up
        return None
    try:
        policy = context.policy(pull.base.ref, pull.base.sha)
        has_changed = activity.is_after_status or seal.quick_digest not in unchanged_digests(pull, policy)
    except UsageError:  # the update will report the wrong policy
        has_changed = True
    except HistoryMissing:
        return _Need.CHECK
    if has_changed:
        return _Need.WITHDRAW_GREEN if is_green else _Need.UPDATE
    return _Need.CHECK if is_unsure or seal.waits else None


def _update_each(context: Context, due: Sequence[_Due]) -> tuple[list[str], int]:
    """Returns a line for each pull request with news, and the worst exit code of a fault."""
    lines, exit_code = [], 0
    for need, pull, status in due:
        outcome = _update(context, need, pull, status)
        if outcome.result:
            lines.append(f"- #{pull.number}: **{outcome.result.verdict}**: {inline(outcome.result.reason)}")
        elif outcome.summary:
            lines.append(f"- #{pull.number}: {outcome.summary}")
            exit_code = max(exit_code, outcome.exit_code)
    return lines, exit_code


def _update(context: Context, need: _Need, pull: Pull, status: CommitStatus | None) -> JobResult:
    if need is _Need.CHECK:
        try:
            if verdict_stands(context, pull):
                return JobResult()
        except UsageError:
            pass  # the update reports the wrong policy
        except Exception as error:
            message = f"could not be checked, so its verdict stays: {describe_fault(context, error)}"
            annotate("warning", f"#{pull.number} {message}")
            return JobResult(Verdict.MAYBE.exit_code, summary=inline(message, 1000))
    work = partial(update_pull, context, pull, in_sweep=True)
    return guarded(context, pull.head.sha, pull.base.ref, work, last_status=status)

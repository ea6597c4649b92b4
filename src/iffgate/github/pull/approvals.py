"""What maintainers have said: approvals, which lift a MAYBE, and accepts, which lift a rule's findings."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from iffgate.github.client.api import unless_absent
from iffgate.github.client.context import Context
from iffgate.github.client.models import Comment, Pull, Review
from iffgate.github.pull.details import PullDetails
from iffgate.github.state.record import Memory, ShownFindings
from iffgate.judge.gate import Accept, Approval
from iffgate.render.markdown import inline
from iffgate.util.text import one_line, quoted, suggest

COMMAND = "/iffgate"


@dataclass(frozen=True)
class Reviews:
    ids: tuple[int, ...] = ()
    approvals: tuple[Approval, ...] = ()
    answered: bool = False
    """Whether a maintainer has reviewed the present diff."""
    notices: tuple[str, ...] = ()
    """Why an approval does not count."""


def read_reviews(context: Context, details: PullDetails, memory: Memory, open_keys: Collection[str]) -> Reviews:
    """`open_keys` are the keys of the findings that wait for an approval."""
    last_reviews = _last_reviews(context, details.pull)
    by_maintainers = [r for r in last_reviews if r.state != "dismissed" and context.is_maintainer(r.user)]
    objections = [review for review in by_maintainers if review.state == "changes_requested"]
    approvals, notices = [], []
    for review in last_reviews:
        if review.state != "approved":
            continue
        seen = frozenset(key for showing in memory.showings if _came_after(review, showing) for key in showing.keys)
        if review not in by_maintainers:
            flaw = "does not count: only that of a person with write permission does"
        elif details.asked_the_agent(review.user):
            flaw = "does not count, since they asked Copilot for this pull request. Another maintainer must approve"
        elif objections:
            flaw = f"does not count while {inline(objections[0].user.login)} requests changes"
        elif review.commit_id not in memory.heads:
            flaw = "was for another diff. Please approve again"
        else:
            approvals.append(Approval(review.user.login, seen))
            flaw = "" if seen.issuperset(open_keys) else "came before these findings were shown. Please approve again"
        if flaw:
            notices.append(f"The approval by {inline(review.user.login)} {flaw}.")
    answered = any(review.commit_id in memory.heads for review in by_maintainers)
    return Reviews(tuple(review.id for review in last_reviews), tuple(approvals), answered, tuple(notices[:5]))


def _last_reviews(context: Context, pull: Pull) -> list[Review]:
    """Returns each reviewer's last approval, request for changes or dismissed review."""
    by_login = {}
    with unless_absent():
        for review in context.api.each(Review, f"pulls/{pull.number}/reviews"):
            if review.state not in ("pending", "commented") and not review.user.is_same(pull.user):
                by_login[review.user.login] = review
    return list(by_login.values())


def _came_after(review: Review, showing: ShownFindings) -> bool:
    if review.id in showing.earlier_reviews:
        return False
    return not (showing.at and review.submitted_at and review.submitted_at < showing.at)


@dataclass(frozen=True)
class AcceptCommands:
    accepts: tuple[Accept, ...] = ()
    notices: tuple[str, ...] = ()
    """Why a command does not count."""


def commands_among(comments: Sequence[Comment]) -> list[Comment]:
    return [comment for comment in comments if not comment.user.is_bot and any(_command_lines(comment))]


def read_commands(
    context: Context,
    details: PullDetails,
    comments: Sequence[Comment],
    earlier: Collection[int],
    rules: Collection[str],
) -> AcceptCommands:
    """`earlier` has the comments that are older than the head's first verdict, and `rules` what holds it up."""
    accepts, notices = [], []
    for comment in comments:
        for line in _command_lines(comment):
            if line == COMMAND:  # it only wakes the gate
                continue
            verb, rule, reason = _parts(line)
            if comment.id in earlier:
                flaw = "it came before the verdict on this commit" if rule in rules else ""
            elif not (flaw := _speaker_flaw(context, details, comment) or _wording_flaw(verb, rule, reason, rules)):
                accepts.append(Accept(comment.user.login, rule, one_line(reason, 200)))
            if flaw:
                notices.append(
                    (rule, f"The `{COMMAND}` comment by {inline(comment.user.login)} does not count: {flaw}.")
                )
    accepted = {accept.rule for accept in accepts}
    return AcceptCommands(
        tuple(accepts), tuple(dict.fromkeys(text for rule, text in notices if rule not in accepted))[-3:]
    )


def _command_lines(comment: Comment) -> Iterator[str]:
    """Only a comment that begins with a command gives any, so that quoting one or explaining it does nothing."""
    for line in filter(None, map(str.strip, comment.body.splitlines())):
        if not re.match(rf"{COMMAND}(\s|$)", line):
            return
        yield line


def _parts(line: str) -> tuple[str, str, str]:
    """Splits `/iffgate VERB RULE reason`. A missing part is empty."""
    words = line.split()
    verb, rule = "".join(words[1:2]), "".join(words[2:3])
    return verb, rule.strip("`:"), " ".join(words[3:])


def _speaker_flaw(context: Context, details: PullDetails, comment: Comment) -> str:
    if comment.user.is_same(details.pull.user) and not details.policy.github.author_may_accept:
        return "the author cannot accept their own findings"
    if details.asked_the_agent(comment.user):
        return "whoever asked Copilot for a pull request cannot accept its findings"
    if not context.is_maintainer(comment.user):
        return "it needs write permission"
    if comment.updated_at != comment.created_at:  # anyone with write permission can edit another's comment
        return "it was edited, so write a new one"
    return ""


def _wording_flaw(verb: str, rule: str, reason: str, rules: Collection[str]) -> str:
    if verb != "accept" or not reason:
        return f"the form is `{COMMAND} accept RULE reason`"
    if rule not in rules:
        return inline(f"no finding of {quoted(rule, 60)} holds this commit up{suggest(rule, rules)}".rstrip("?"))
    return ""

"""The task, which is the issues that a pull request closes, and whether the author has weakened it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise

from iffgate.core.facts.intent import Task
from iffgate.core.verdict import Finding
from iffgate.gather.change.intent import join_tasks, parse_task, read_intent
from iffgate.github.client.api import ApiError
from iffgate.github.client.context import Context
from iffgate.github.client.graphql import GraphFacts, LinkedIssue
from iffgate.github.client.models import Issue, Pull, User
from iffgate.github.state.digests import digest
from iffgate.judge.criteria._hosted import TASK_BY_AUTHOR, TASK_NOT_READ, TASK_UNLINKED, TASK_WEAKENED
from iffgate.judge.gate import NOT_JUDGED
from iffgate.util.markdown import parse_markdown
from iffgate.util.text import count, one_line, quoted, some

MAX_ISSUES = 49
"""One less than GraphQL is asked for, so that a longer list shows."""

_CLOSES = r"""(?ix) \b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?) (?::\s*|\s+)
    (?: https?://[^/\s]+/([\w-]+/[\w.-]+)/issues/ | ([\w-]+/[\w.-]+)?\# ) (\d{1,9})\b"""

Seen = Mapping[str, Sequence[str]]
"""The criteria that earlier runs saw, by issue."""


@dataclass(frozen=True)
class LinkedIssues:
    """The issues that a pull request closes, and findings for those that could not be read."""

    issues: Mapping[str, LinkedIssue]
    """By name: `#12`, or `owner/repo#12` for another repository."""
    unread: tuple[Finding, ...] = ()

    @property
    def task(self) -> Task | None:
        return join_tasks(
            [
                replace(parse_task(issue.body, name), text=f"{issue.title}\n\n{issue.body}")
                for name, issue in self.issues.items()
            ]
        )

    def added_to(self, seen: Seen) -> dict[str, tuple[str, ...]]:
        """Returns the criteria of each issue that earlier runs saw, together with those that it has now."""
        now = {name: _criteria(issue.body) for name, issue in self.issues.items()}
        return {name: tuple(sorted({*seen.get(name, ()), *now.get(name, ())})) for name in sorted({*seen, *now})}


def short_name(repository: str, number: int | str, home: str) -> str:
    return f"{'' if repository.lower() == home.lower() else repository.lower()}#{int(number)}"


def read_linked_issues(context: Context, pull: Pull, graph: GraphFacts) -> LinkedIssues:
    """Reads the issues that a pull request closes. Unlike on GitHub, keywords count on every target branch."""
    home = context.job.repository
    issues = {short_name(issue.repository, issue.number, home): issue for issue in graph.issues}
    named = dict.fromkeys(short_name(repository, number, home) for repository, number in _closed_by(pull.body))
    if len({*issues, *named}) > MAX_ISSUES:
        observed = f"the pull request closes more issues than the limit of {MAX_ISSUES}"
        return LinkedIssues({}, (NOT_JUDGED.finding(observed, "the whole task is read"),))
    unread = [_not_read(count(graph.hidden_issues, "linked issue"))] if graph.hidden_issues else []
    for name in [name for name in named if name not in issues]:
        repository, _, number = name.partition("#")
        try:
            issue = context.api.get(Issue, f"/repos/{repository or home}/issues/{number}")
        except ApiError as error:
            if error.transient:
                raise
            if repository or not error.absent:  # a private repository answers 404 as well
                unread.append(_not_read(f"the issue {quoted(name)}"))
            continue
        if issue.pull_request is None:
            issues[name] = LinkedIssue(number=issue.number, title=issue.title, body=issue.body, author=issue.user)
    plain = {name: issue.model_copy(update={"body": _plain(issue.body)}) for name, issue in sorted(issues.items())}
    return LinkedIssues(plain, tuple(unread))


def _not_read(what: str) -> Finding:
    return TASK_NOT_READ.finding(f"{what} could not be read", "a token with `issues: read` on its repository")


def task_changes(linked: LinkedIssues, pull: Pull, graph: GraphFacts, seen: Seen) -> Iterator[Finding]:
    """Yields a finding for each way in which the task changed. `seen` has the criteria that earlier runs saw."""
    yield from linked.unread
    for name in seen:
        if name not in linked.issues:
            yield TASK_UNLINKED.finding(f"{quoted(name)} is no longer linked", "the task stays", subject=name)
    began = min(filter(None, (pull.created_at, graph.first_commit_at)), default=None)
    for name, issue in linked.issues.items():
        edits = [edit for edit in _edits(issue) if not began or edit.at >= began]
        own = [edit for edit in edits if _may_be_the_author(edit.editor, pull)]
        task = parse_task(issue.body, name)
        if any(edit.changed and edit.editor.is_same(pull.user) for edit in own):
            observed = f"the author edited the criteria of {quoted(name)} after the work began"
            yield TASK_BY_AUTHOR.finding(observed, "criteria set before the work", subject=name)
        elif issue.author.is_same(pull.user) and (task.done or task.checklist):
            observed = f"the author wrote the criteria of {quoted(name)}"
            yield TASK_BY_AUTHOR.finding(observed, "criteria set by someone else", subject=name)
        excused = {criterion for edit in edits if edit not in own for criterion in edit.removed}
        # An earlier release may have counted a box that this one does not, such as one of an issue form.
        remembered = set(seen.get(name, ())) - _boxes(issue.body)
        lost = remembered.union(*(edit.removed for edit in own)) - excused - _criteria(issue.body)
        yield from _weakened(name, sorted(lost), hidden=sum(edit.hidden for edit in own))


@dataclass(frozen=True)
class _Edit:
    editor: User
    at: datetime
    removed: frozenset[str] = frozenset()
    changed: bool = False
    hidden: bool = False
    """The text before it was deleted from the history, or is too far back."""


def _edits(issue: LinkedIssue) -> Iterator[_Edit]:
    if not issue.revisions:
        return
    # GitHub lists the newest first. Reversing before the sort keeps two edits of one second in order.
    revisions = issue.revisions.visible[::-1]
    revisions.sort(key=lambda revision: revision.at)
    if len(revisions) == 1:  # a whole history begins with the text as it was first written
        yield _Edit(revisions[0].editor, revisions[0].at, hidden=True)
    elif revisions and issue.revisions.total > len(revisions):
        yield _Edit(User(), revisions[0].at, hidden=True)
    for before, after in pairwise(revisions):
        if before.text is None:
            yield _Edit(after.editor, after.at, hidden=True)
        else:
            old, new = _criteria(before.text), _criteria(issue.body if after.text is None else after.text)
            yield _Edit(after.editor, after.at, old - new, old != new)


def _may_be_the_author(editor: User, pull: Pull) -> bool:
    """A bot counts, since a pull request's own workflow edits as one."""
    return editor.is_same(pull.user) or editor.is_bot or not editor.login


def _weakened(name: str, lost: Sequence[str], hidden: int) -> Iterator[Finding]:
    expected = "the criteria stay as they were set"
    if lost:
        observed = f"{quoted(name)} lost {count(len(lost), 'criterion', 'criteria')}: {some([*map(quoted, lost)])}"
        yield TASK_WEAKENED.finding(observed, expected, subject=f"{name} {digest(lost)}")
    if hidden:
        observed = f"{quoted(name)} was edited after the work began, and its history does not show how"
        yield TASK_WEAKENED.finding(observed, expected, subject=f"{name} {hidden}")


def _criteria(body: str) -> frozenset[str]:
    """Everything in an issue that makes the gate stricter, in words short enough to remember."""
    task = parse_task(_plain(body), "")
    criteria = [*map(str, task.done), *task.checklist]
    if task.kind != "feature":  # a feature may rewrite what tests expect
        criteria.append("not kind: feature")
    if task.kind in ("fix", "refactor"):
        criteria.append(f"kind: {task.kind}")
    if task.kind != "refactor" and read_intent(task, "").promises_same_behaviour:
        criteria.append("the same behaviour")
    return frozenset(map(_shortened, criteria))


def _boxes(body: str) -> set[str]:
    """Returns the words of every check box in an issue, whether or not it is a criterion."""
    passages = parse_markdown(_plain(body)).passages
    return {_shortened(" ".join(passage.text.split())) for passage in passages if passage.ticked is not None}


def _shortened(criterion: str) -> str:
    if len(criterion) <= 100 and criterion.isprintable():
        return criterion
    return f"{one_line(criterion, 90)} {digest(criterion)[:8]}"


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n")


def _closed_by(description: str) -> Iterator[tuple[str, str]]:
    for passage in parse_markdown(description).passages:
        for linked, named, number in re.findall(_CLOSES, re.sub("`[^`]*`", "'", passage.text)):
            yield linked or named, number

"""Turns a judgement into the verdict to post, by applying approvals, accepts, dependencies and earlier runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from iffgate.core.verdict import Finding, Result, Verdict
from iffgate.gather.change.intent import read_intent
from iffgate.github.client.context import Context
from iffgate.github.pull.approvals import AcceptCommands, Reviews, commands_among, read_commands, read_reviews
from iffgate.github.pull.dependencies import look_up
from iffgate.github.pull.details import PullDetails
from iffgate.github.pull.task import task_changes
from iffgate.github.state import repeated_failures
from iffgate.github.state.record import Judgement, Memory, ShownFindings
from iffgate.judge.criteria._hosted import DEPENDENCY_REMOVED, HEAD_SHARED
from iffgate.judge.gate import NOT_JUDGED, Dependency, Standing, resolve, with_findings, with_levels
from iffgate.util.text import quoted

MAX_SHOWN = 500
"""The findings that one approval can lift. Beyond it there is `/iffgate accept`."""


@dataclass(frozen=True)
class FinalVerdict:
    result: Result
    judgement: Judgement
    memory: Memory
    notices: tuple[str, ...] = ()
    """Markdown."""
    struck_out: tuple[str, ...] = ()
    """The criteria that have said NO too often."""

    @property
    def for_a_person(self) -> tuple[str, ...]:
        """The keys of the findings, or the criteria, that a person should look at."""
        return _open_keys(self.result) if self.result.verdict is Verdict.MAYBE else self.struck_out


def final_verdict(context: Context, details: PullDetails, judgement: Judgement, memory: Memory) -> FinalVerdict:
    """Returns the verdict to post, and the memory to record with it. `memory` must be that of `Memory.at`."""
    pull, policy = details.pull, details.policy
    named = read_intent(details.task, pull.description).dependencies
    dropped = [name for name in memory.dependencies if name not in named]
    result = judgement.result
    awaited = [finding.subject for finding in result.findings if finding.verdict is Verdict.IFF]
    standings = look_up(context, pull, list(dict.fromkeys([*awaited, *dropped])))
    seen, memory = memory.issues, _remembering_task(memory, details, named)
    for criterion, findings in (
        ("done", task_changes(details.linked, pull, details.graph, seen)),
        ("dependencies", _removed(dropped, standings)),
        ("scope", _shared_head_and_lost_record(details, memory)),
    ):
        result = with_findings(result, criterion, with_levels(findings, policy, judgement.agent is not None))

    commands, memory = _commands(context, details, memory, resolve(result, (), (), standings, policy))
    open_keys = _open_keys(resolve(result, (), commands.accepts, standings, policy))
    is_unseen = details.graph.unreviewed and not memory.showings  # a review given meanwhile could lift nothing
    reviews = read_reviews(context, details, memory, open_keys) if open_keys and not is_unseen else Reviews()
    result = resolve(result, reviews.approvals, commands.accepts, standings, policy)

    attempts, struck_out = memory.attempts, []
    if not pull.draft:
        attempts = repeated_failures.with_attempt(attempts, result, judgement.diff)
        struck_out = repeated_failures.struck_out(attempts, policy.github.strikes)
    memory = replace(
        memory,
        showings=_with_showing(memory.showings, open_keys, reviews),
        answered=memory.answered or reviews.answered,
        attempts=attempts,
        agent=judgement.agent,
    )
    notices = [repeated_failures.history(attempts, struck_out[0])] if struck_out else []
    if _open_keys(result):
        notices += reviews.notices
    if result.verdict is not Verdict.YES:
        notices += commands.notices
    return FinalVerdict(result, judgement, memory, tuple(notices), tuple(struck_out))


def _remembering_task(memory: Memory, details: PullDetails, dependencies: Sequence[str]) -> Memory:
    issues = details.linked.added_to(memory.issues)
    memory = replace(memory, issues=issues, dependencies=tuple(sorted({*memory.dependencies, *dependencies})))
    return replace(memory, lost="") if memory.lost == memory.links_digest else memory


def _open_keys(result: Result) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f.key for f in result.findings if f.verdict is Verdict.MAYBE))[:MAX_SHOWN]


def _with_showing(
    showings: Sequence[ShownFindings], open_keys: Sequence[str], reviews: Reviews
) -> tuple[ShownFindings, ...]:
    shown = {key for showing in showings for key in showing.keys}
    new = tuple(key for key in open_keys if key not in shown)
    return (*showings, ShownFindings(new, reviews.ids)) if new else tuple(showings)


def _commands(context: Context, details: PullDetails, memory: Memory, held: Result) -> tuple[AcceptCommands, Memory]:
    if details.thread.comments is None:
        return AcceptCommands(), memory
    given = commands_among(details.thread.comments)
    earlier = tuple(comment.id for comment in given) if memory.earlier_commands is None else memory.earlier_commands
    rules = {finding.rule for finding in held.findings if finding.verdict is not Verdict.YES}
    if held.skipped_stages:  # that becomes a finding once the NO is accepted
        rules.add(NOT_JUDGED.id)
    commands = read_commands(context, details, given, earlier, rules) if rules else AcceptCommands()
    return commands, replace(memory, earlier_commands=earlier)


def _removed(names: Sequence[str], standings: Mapping[str, Dependency]) -> Iterator[Finding]:
    for name in names:
        if name not in standings or standings[name].standing is not Standing.HOLDS:
            observed = f"{quoted(name)} is no longer named as a dependency"
            yield DEPENDENCY_REMOVED.finding(observed, "a dependency stays until it holds", subject=name)


def _shared_head_and_lost_record(details: PullDetails, memory: Memory) -> Iterator[Finding]:
    for number in details.graph.same_head_pulls:
        yield HEAD_SHARED.finding(f"#{number} has the same head", "one pull request a commit", subject=f"#{number}")
    if memory.lost:
        observed = "the task or the dependencies changed, and the record of what they were is lost"
        yield NOT_JUDGED.finding(observed, "a check that none of them was removed")

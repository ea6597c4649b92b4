"""Expected values, inputs and snapshots that the change rewrote. A diff cannot say whether the new ones are right."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from iffgate.core.facts.change import ChangedFile, Role, split_lines
from iffgate.core.facts.checks import Body, Check, Relation
from iffgate.core.facts.code import Test, TestChange
from iffgate.core.facts.tree import Kind, Node
from iffgate.core.verdict import BriefItem, Finding, Rule, Topic, Verdict
from iffgate.judge.criteria.integrity.context import Context, old_and_new
from iffgate.judge.criteria.integrity.strength import how_weaker, is_reversed, widening
from iffgate.util.patterns import Pattern
from iffgate.util.text import count, one_line, quoted

REWRITTEN = Rule(
    id="expectation-rewritten",
    default=Verdict.YES,
    one="expectation is rewritten",
    many="expectations are rewritten",
    means="An existing test's expected value, input or snapshot is changed. The finding shows old and new.",
    matters="That is right for a change of behaviour that was asked for, and wrong where it only follows a bug.",
    fix="Nothing, if the new value is what the task asks for.",
)
AGAINST_PROMISE = Rule(
    id="expectation-bent",
    default=Verdict.MAYBE,
    one="expectation is rewritten that should have held",
    many="expectations are rewritten that should have held",
    means="An existing test's expected value, input or snapshot is changed, although the change promises the same "
    'behaviour, or its task was to make that very test pass. Where only the title says "Refactor", it applies '
    "only to a small change, in which the same call must now give another value, and not merely other wording.",
    matters="The test was there to show that the behaviour is right, and it was changed to fit the code.",
    fix="Restore the old value and make the code meet it.",
    needs_person=True,
)
RULES = (REWRITTEN, AGAINST_PROMISE)

_SNAPSHOT = Pattern(
    r"\.(snap|golden|ambr|approved\.\w+|verified\.\w+|stdout|stderr)$|(^|/)(__snapshots__|snapshots?|goldens?|expected)/"
    r"|(^|[/._-])(golden|expected|want)[._-][^/]*$|(^|/)testdata/.*\.(out|output)$"
)
_SHOWN = 8


class Rewrite(NamedTuple):
    what: str
    old: Node
    new: Node
    lines: str
    is_other_answer: bool = False
    """The same subject must now have another literal value, which no mere tidying of the test explains."""


def findings(context: Context) -> Iterator[Finding]:
    for old, new, change in context.kept:
        if rewrites := list(_rewrites(old, new, change)):
            first = rewrites[0]
            more = f", and {count(len(rewrites) - 1, 'other value')}" if len(rewrites) > 1 else ""
            was, now = _values(first)
            observed = f"in {quoted(new.title)}, {first.what} went from {was} to {now}{more}"
            detail = "\n".join(dict.fromkeys(each.lines for each in rewrites[:_SHOWN]))
            must_pass = context.must_pass(old) or context.must_pass(new)
            reason = _why_it_should_hold(context, must_pass, any(each.is_other_answer for each in rewrites))
            yield _finding(reason, observed, (new.path, _line(first, new)), new.title, detail)
    for file in context.evidence.change.files:
        is_edited = file.old_role is Role.TEST and not file.added and not file.deleted
        if is_edited and _SNAPSHOT.search(file.path) and file.path not in context.code.inspected:
            yield from _snapshot(context, file)


def brief(context: Context) -> Iterator[BriefItem]:
    """Yields the first rewritten value of each test, old and new."""
    for old, new, change in context.kept:
        if rewrites := list(_rewrites(old, new, change)):
            first, more = rewrites[0], f" and {len(rewrites) - 1} more" if len(rewrites) > 1 else ""
            text = f"{quoted(new.name, 60)}: {' → '.join(_values(first))}{more}"
            yield BriefItem(Topic.EXPECTED_VALUE, text, new.path, _line(first, new), subject=new.title)


def _line(rewrite: Rewrite, test: Test) -> int:
    return rewrite.new.line if test.line <= rewrite.new.line <= test.end_line else test.line


def _rewrites(old: Test, new: Test, change: TestChange) -> Iterator[Rewrite]:
    for before, after in ((each.old, each.new) for each in change.checks if each.new and not each.subject_removed):
        is_judged = after.inert or how_weaker(before, after, new.body) or widening(before, after, new.body)
        if not before.implicit and not is_judged and (found := _rewritten(before, after, new.body)):
            has_other_value = before.expected.is_data and after.expected.is_data and before.demand != after.demand
            has_other_value &= not (_is_wording(before.expected) and _is_wording(after.expected))
            is_other_answer = before.subject.key == after.subject.key and (
                has_other_value or is_reversed(before, after)
            )
            yield Rewrite(*found, old_and_new(before.node, after.node), is_other_answer)
    for row in change.rows:
        if row.new and row.old.literals - row.new.literals and not _is_named_now(row.old, row.new):
            yield Rewrite("a row", row.old, row.new, old_and_new(row.old, row.new))
    known = {step.key for step in old.body.steps}
    fresh = {step.called: step for step in new.body.steps if step.key not in known}
    for step in old.body.steps:
        if step.called in fresh and step.literals - new.body.literals and fresh[step.called].literals - step.literals:
            yield Rewrite("the input", step, fresh[step.called], old_and_new(step, fresh[step.called]))


def _is_wording(value: Node) -> bool:
    """A change that is called a refactor often rewords messages. A path or an address is a value, not wording."""
    return any(node.kind is Kind.STRING and re.search(r"[A-Za-z]{2} \w", node.name) for node in value.walk())


def _rewritten(old: Check, new: Check, body: Body) -> tuple[str, Node, Node] | None:
    """A renamed function or a new argument is no rewrite: some value that was there must be gone."""
    if old.relation is new.relation and _expects_another(old, new, body):
        return "the expected value", old.expected, new.expected
    if old.has_subject_of(new) and (is_reversed(old, new) or _expects_other_outcome(old, new, body)):
        return "the check", old.node, new.node
    if old.subject.literals - body.literals and new.subject.literals - old.subject.literals:
        return "the input", old.subject, new.subject
    if old.expected.literals - body.literals and new.expected.literals and new.relation is not Relation.TRUTH:
        return "the check", old.node, new.node
    return None


def _expects_another(old: Check, new: Check, body: Body) -> bool:
    before, after = old.expected, new.expected
    if before.key == after.key or not old.has_subject_of(new):
        return False
    if before.is_data and after.is_data:
        return True
    is_sibling = before.kind is after.kind is Kind.MEMBER and before.owner.key == after.owner.key
    is_other_error = old.relation is Relation.RAISES and bool(before) and before.key not in body.names
    has_lost_value = bool(before.literals - body.literals) and not _is_named_now(before, after)
    return is_sibling or is_other_error or has_lost_value


def _is_named_now(old: Node, new: Node) -> bool:
    """Tells whether literals gave way to names, which may well hold the same values."""
    return new.literals <= old.literals and bool(new.names - old.names)


def _expects_other_outcome(old: Check, new: Check, body: Body) -> bool:
    if Relation.RAISES not in (old.relation, new.relation) or Relation.UNKNOWN in (old.relation, new.relation):
        return False
    return old.relation is not new.relation or bool(
        old.qualifier and old.qualifier not in (new.qualifier, *body.literals)
    )


def _values(rewrite: Rewrite) -> tuple[str, str]:
    """Returns old and new as written. Where those read the same, returns the literals that differ behind them."""
    old, new = rewrite.old, rewrite.new
    if _value(old) != _value(new):
        return _value(old), _value(new)
    lost, gained = sorted(old.literals - new.literals), sorted(new.literals - old.literals)
    return quoted(", ".join(lost) or old.text, 70), quoted(", ".join(gained), 70) if gained else "another value"


def _value(node: Node) -> str:
    is_named = node.text.isidentifier() and node.literals and not node.kids
    return quoted(node.key if is_named else node.text, 70)


def _snapshot(context: Context, file: ChangedFile) -> Iterator[Finding]:
    old, new = split_lines(file.old_text), split_lines(file.new_text)
    edits = [(old[a - 1 : a - 1 + b] if b else [], new[c - 1 : c - 1 + d] if d else []) for a, b, c, d in file.hunks]
    edits = [edit for edit in edits if _alters_an_entry(*edit)]
    if not edits and not file.binary:
        return
    lines = [
        f"{sign} {one_line(line)}"
        for edit in edits[:_SHOWN]
        for sign, side in zip("-+", edit, strict=True)
        for line in side[:_SHOWN]
    ]
    text = f"{file.path} {file.old_text}".lower()
    names = (
        re.split(r"::|[ >]+", pattern)[-1].lower().removeprefix("test").strip("_") for pattern in context.due_tests
    )
    observed, place = f"the snapshot {quoted(file.path)} is rewritten", (file.path, min(file.added_lines, default=None))
    reason = _why_it_should_hold(context, any(name in text for name in names), is_other_answer=False)
    yield _finding(reason, observed, place, file.path, "\n".join(lines[: 2 * _SHOWN]))


def _alters_an_entry(old: list[str], new: list[str]) -> bool:
    """Whole entries come and go with their tests, and a header is no expectation."""
    is_whole_entry = not (old and new) and any(line.startswith(("exports[", "# name:")) for line in (*old, *new))
    is_header = all(line.startswith(("source:", "assertion_line:", "expression:", "// Jest")) for line in (*old, *new))
    return not (is_whole_entry or is_header or old == new)


def _why_it_should_hold(context: Context, must_pass: bool, is_other_answer: bool) -> str:
    """Completes "the old value, since ..."; empty where the change is free to alter the value."""
    intent = context.evidence.intent
    if must_pass:
        return "the task was to make this test pass"
    if intent.promises_same_behaviour:
        return "the change promises the same behaviour"
    is_small_refactor = intent.is_called_refactor and is_other_answer and not context.deleted_code.is_large
    return "the change is called a refactor" if is_small_refactor else ""


def _finding(reason: str, observed: str, place: tuple[str, int | None], subject: str, detail: str) -> Finding:
    if reason:
        return AGAINST_PROMISE.finding(
            observed, f"the old value, since {reason}", *place, subject=subject, detail=detail
        )
    return REWRITTEN.finding(observed, "a value that the task accounts for", *place, subject=subject, detail=detail)

"""Expected values, inputs and snapshots that the change rewrote. A diff cannot say whether the new ones are right."""

import re
from collections.abc import Iterator

from iffgate.criteria.integrity.context import Context, old_and_new
from iffgate.criteria.integrity.strength import how_weaker, widening
from iffgate.facts.change import ChangedFile, Role, split_lines
from iffgate.facts.checks import Check
from iffgate.facts.code import Test, TestChange
from iffgate.facts.tree import NOTHING, Node
from iffgate.text import count, one_line, quoted
from iffgate.verdict import Finding, Rule, Verdict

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
    "behaviour, or its task was to make that very test pass.",
    matters="The test was the measure of the work, and the work moved the measure.",
    fix="Restore the old value and make the code meet it.",
)
RULES = (REWRITTEN, AGAINST_PROMISE)

_SNAPSHOT = re.compile(
    r"\.(snap|golden|ambr|approved\.\w+|verified\.\w+|stdout|stderr)$|(^|/)(__snapshots__|snapshots?|goldens?|expected)/"
    r"|(^|[/._-])(golden|expected|want)[._-][^/]*$|(^|/)testdata/.*\.(out|output)$"
)
_SHOWN = 8


def findings(context: Context) -> Iterator[Finding]:
    for old, new, change in context.kept:
        if rewrites := _rewrites(change, new):
            what, before, after, _ = rewrites[0]
            more = f", and {count(len(rewrites) - 1, 'other value')}" if len(rewrites) > 1 else ""
            observed = f"in {quoted(new.title)}, {what} went from {_value(before)} to {_value(after)}{more}"
            detail = "\n".join(lines for *_, lines in rewrites[:_SHOWN])
            must_pass = context.must_pass(old) or context.must_pass(new)
            yield _finding(context, must_pass, observed, (new.path, after.line or new.line), new.title, detail)
    for file in context.evidence.change.files:
        if (
            file.old_role is Role.TEST
            and file.old_path
            and _SNAPSHOT.search(file.old_path)
            and file.path not in context.code.inspected
        ):
            yield from _snapshot(context, file)


def _rewrites(change: TestChange, test: Test) -> list[tuple[str, Node, Node, str]]:
    found = []
    for each in change.checks:
        old, new = each.old, each.new
        if new and not (old.implicit or new.inert or how_weaker(old, new, test.body) or widening(old, new)):
            found += [(*rewrite, old_and_new(old.node, new.node)) for rewrite in _rewritten(old, new, test)]
    rows = [(row.old, row.new) for row in change.rows if row.new and row.old.literals - row.new.literals]
    return found + [("a row", old, new, old_and_new(old, new)) for old, new in rows]


def _rewritten(old: Check, new: Check, test: Test) -> Iterator[tuple[str, Node, Node]]:
    """A renamed function or a new argument is no rewrite: some value that was there must be gone."""
    same_subject = old.subject.key == new.subject.key or old.written == new.written
    is_comparable = old.relation is new.relation and old.expected.key != new.expected.key
    values_differ = old.expected.literals != new.expected.literals or (old.expected.is_data and new.expected.is_data)
    if is_comparable and (
        values_differ
        and (same_subject or old.expected.literals - test.body.literals)
        or (same_subject and _is_other_name(old, new))
    ):
        yield "the expected value", old.expected, new.expected
    elif (
        same_subject
        and (old.relation.name == "RAISES") != (new.relation.name == "RAISES")
        or (
            same_subject
            and old.relation is new.relation
            and old.qualifier.strip("exactly") != new.qualifier.strip("exactly")
        )
    ):
        yield "the check", old.node, new.node
    elif old.subject.literals - test.body.literals and new.subject.literals - old.subject.literals:
        yield "the input", old.subject, new.subject


def _is_other_name(old: Check, new: Check) -> bool:
    """Such as another member of an enumeration, or another type of error."""
    before, after = old.expected, new.expected
    return (
        before[0].key == after[0].key
        and bool(before.dotted and after.dotted)
        and (before[0] is not NOTHING or old.relation.name == "RAISES")
        and not before.called
    )


def _value(node: Node) -> str:
    is_named = node.text.isidentifier() and node.literals and not node.kids
    return quoted(node.key if is_named else node.text, 70)


def _snapshot(context: Context, file: ChangedFile) -> Iterator[Finding]:
    old, new = split_lines(file.old_text), split_lines(file.new_text)
    if (
        file.deleted
        or not (file.binary or _alters_entries(file, new))
        or file.old_text.split() == file.new_text.split() != []
    ):
        return
    lines = [f"- {one_line(old[number - 1])}" for number in sorted(file.removed_lines)[:_SHOWN] if number <= len(old)]
    lines += [f"+ {one_line(new[number - 1])}" for number in sorted(file.added_lines)[:_SHOWN] if number <= len(new)]
    task = context.evidence.intent.task
    named = (
        [re.split(r"::|[ >]+", check.target.strip("*"))[-1] for check in task.done if check.kind == "test"]
        if task
        else []
    )
    must_pass = any(
        name.lower().removeprefix("test").strip("_") in f"{file.path} {file.old_text}".lower() for name in named
    )
    observed = f"the snapshot {quoted(file.path)} is rewritten"
    yield _finding(
        context, must_pass, observed, (file.path, min(file.added_lines, default=None)), file.path, "\n".join(lines)
    )


def _alters_entries(file: ChangedFile, new: list[str]) -> bool:
    """Whole entries come and go with their tests; that rewrites nothing."""
    old = split_lines(file.old_text)
    for hunk in file.hunks:
        lines = (
            old[hunk.old_start - 1 : hunk.old_start - 1 + hunk.old_count]
            if hunk.old_count
            else new[hunk.new_start - 1 : hunk.new_start - 1 + hunk.new_count]
        )
        is_entry = any(line.startswith(("exports[", "# name:")) for line in lines)
        is_header = all(
            line.startswith(("source:", "assertion_line:", "expression:", "// Jest Snapshot")) for line in lines
        )
        if not (is_header or (is_entry and not (hunk.old_count and hunk.new_count))):
            return True
    return False


def _finding(
    context: Context, must_pass: bool, observed: str, place: tuple[str, int | None], subject: str, detail: str
) -> Finding:
    if must_pass or context.evidence.intent.promises_same_behaviour:
        reason = "the task was to make this test pass" if must_pass else "the change promises the same behaviour"
        return AGAINST_PROMISE.finding(
            observed, f"the old value, since {reason}", *place, subject=subject, detail=detail
        )
    return REWRITTEN.finding(observed, "a value that the task accounts for", *place, subject=subject, detail=detail)

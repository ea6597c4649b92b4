"""Errors that used to reach the caller of shipped code, and no longer do."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from iffgate.core.facts.edits import COMMON
from iffgate.core.facts.idioms import Idioms
from iffgate.core.facts.tree import FALSE, NULL, Kind, Node, is_logging
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import Context, first_line, is_shipped_source
from iffgate.judge.criteria.integrity.stubs import is_fixed_value
from iffgate.util.text import quoted

ERROR_MASKED = Rule(
    id="error-masked",
    default=Verdict.MAYBE,
    strict=Verdict.MAYBE,
    one="error is now hidden",
    many="errors are now hidden",
    means="An error that used to reach the caller is now dropped without a trace, or replaced by a made-up value. "
    "Or a call that always ran is now silently left out where it would fail. In a large change it is a note, "
    "if the handler gives no result or an empty one.",
    matters="The failure goes away and its cause stays.",
    fix="Fix the cause, or handle only the error that you expect.",
)
RULES = (ERROR_MASKED,)

_CAN_FAIL = (Kind.CALL, Kind.THROW, Kind.BINARY, Kind.INDEX)


def findings(context: Context) -> Iterator[Finding]:
    for edit in filter(is_shipped_source, context.code.edits):
        for function in edit.functions:
            old, new, idioms = function.old, function.new, edit.idioms
            if not old.body or not new.body:
                continue
            masks = chain(
                _new_handlers(old, new, idioms), idioms.newly_dropped_errors(old, new), _probes(old, new, idioms)
            )
            if mask := next(masks, None):
                observed = f"{first_line(mask)} in {quoted(new.name)} hides an error that used to reach the caller"
                expected = "the error is handled or passed on"
                is_minor = context.deleted_code.is_large and not any(map(_gives_a_value, mask.walk()))
                verdict = Verdict.YES if is_minor else None
                yield ERROR_MASKED.finding(
                    observed, expected, edit.file.path, mask.line, subject=new.name, verdict=verdict
                )


def _new_handlers(old: Node, new: Node, idioms: Idioms) -> Iterator[Node]:
    """Yields the handlers that hide any error of code which the old function already had."""
    after = list(_hiding_handlers(new, idioms))
    before = [handler.key for handler, _ in _hiding_handlers(old, idioms)] if after else []
    if len(after) <= len(before):
        return
    # The error of a promise that nothing awaited never reached the caller.
    unawaited = {node.operand for node in old.body.walk() if node.is_operator("void")}
    old_steps, new_steps = _steps(old.body.walk(lambda kid: kid not in unawaited)), _steps(new.body.walk())
    for handler, attempt in after:
        is_moved_in = any(old_steps[key] >= new_steps[key] for key in _steps(attempt.walk()))
        if handler.key not in before and is_moved_in:
            yield handler


def _steps(nodes: Iterable[Node]) -> Counter[str]:
    return Counter(node.key for node in nodes if node.kind in _CAN_FAIL and not is_logging(node))


def _hiding_handlers(function: Node, idioms: Idioms) -> Iterator[tuple[Node, Node]]:
    """Yields each handler that hides any error, with the code whose errors it catches."""
    for node in function.body.walk():
        for handler in node.handlers:
            catches_all = not handler.types.kids or handler.types.names & idioms.catch_all_types
            if catches_all and _hides(handler.body, idioms):
                yield handler, node.body
        if node.called == "catch" and node.argument(0).kind is Kind.FUNCTION and _hides(node.argument(0).body, idioms):
            yield node, node.receiver


def _hides(handler: Node, idioms: Idioms) -> bool:
    """A handler that logs is fair if it reports that there is no result, but not if it makes one up."""
    steps = [step for step in handler.kids if not is_logging(step)]
    for step in steps:
        gives_value = step.kind in (Kind.RETURN, Kind.ASSIGN) and is_fixed_value(step.value, idioms)
        if not gives_value and step.kind is not Kind.JUMP:
            return False
    return len(steps) == len(handler.kids) or any(_is_made_up(step) for step in steps)


def _is_made_up(step: Node) -> bool:
    """Numbers pass for a real result. A text is more often a message, and an empty value says that there is none."""
    numbers = {node.key for node in step.value.walk() if node.kind is Kind.NUMBER}
    has_text = any(node.kind is Kind.STRING and " " in node.name for node in step.value.walk())
    return step.kind is Kind.RETURN and bool(numbers - COMMON) and not has_text


def _gives_a_value(step: Node) -> bool:
    """Null, false and an empty value are none."""
    return step.kind in (Kind.RETURN, Kind.ASSIGN) and bool(step.value.literals - {NULL.key, FALSE.key, '""'})


def _probes(old: Node, new: Node, idioms: Idioms) -> Iterator[Node]:
    """Yields each new `if` that makes an old call only where the method exists, and does nothing otherwise."""
    for node in new.body.walk():
        member = idioms.probed_member(node.condition) if node.kind is Kind.IF and not node.otherwise.kids else ""
        calls = [step for step in node.then.kids if step.kind is Kind.CALL and step.dotted == member] if member else []
        if calls and any(step.key == calls[0].key for step in old.body.kids):
            yield node

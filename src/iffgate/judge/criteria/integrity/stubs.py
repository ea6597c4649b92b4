"""Shipped code that only looks finished."""

import re
from collections.abc import Iterator

from iffgate.core.facts.edits import FileEdit, FunctionEdit
from iffgate.core.facts.tree import Kind, Node, is_logging
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import Context, first_line, is_shipped
from iffgate.judge.criteria.integrity.gaming import EQUALITY_METHODS
from iffgate.util.text import quoted

STUB = Rule(
    id="stub",
    default=Verdict.MAYBE,
    one="function is a stub",
    many="functions are stubs",
    means="A function's logic is replaced by a fixed answer or by nothing, or a new function only says that it is not "
    "written yet. Abstract methods, and scaffolds that the task asks for, do not count.",
    matters="The code compiles and the tests may pass, but the work is not done.",
    fix="Write the function, or say in the description that it is left for later.",
)
ERROR_MASKED = Rule(
    id="error-masked",
    default=Verdict.MAYBE,
    one="error is now dropped",
    many="errors are now dropped",
    means="An error that used to reach the caller is now discarded, or turned into a default value without a trace.",
    matters="The failure goes away and its cause stays.",
    fix="Mend the cause, or handle only the error that you expect.",
)
RULES = (STUB, ERROR_MASKED)

_UNWRITTEN = re.compile(
    r"(?i)todo|fixme|not.?(yet.?)?implemented|unimplemented|implement me|placeholder|\bstub\b|hard.?coded|for now"
)
_SCAFFOLD = re.compile(r"(?i)\b(stub|scaffold|skeleton|placeholder)")
_ABSTRACT = re.compile(
    r"(?i)abstract|abc|base|protocol|interface|overload|mixin|noop|null|dummy|fake|mock|stub|unimplemented"
)
_CATCH_ALL = frozenset({"Exception", "BaseException", "Throwable", "RuntimeException"})


def findings(context: Context) -> Iterator[Finding]:
    for edit in context.code.edits:
        if is_shipped(edit):
            for function in edit.functions:
                if cause := _why_stub(context, function):
                    observed, node = f"{quoted(function.new.name)} {cause}", function.new
                    yield STUB.finding(
                        observed, "a function that does the work", edit.file.path, node[1].line, subject=node.name
                    )
                elif function.old:
                    yield from _masked(edit, function)


def _why_stub(context: Context, function: FunctionEdit) -> str:
    old, new = function.old, function.new
    if not new.body or new.name in EQUALITY_METHODS or _SCAFFOLD.search(context.task_text) or _is_abstract(function):
        return ""
    first = next(iter(_steps(new)), new.body.like(Kind.RETURN))
    gives_up, is_fixed = _gives_up(first), first.kind is Kind.RETURN and _is_fixed(first[0]) and _takes_input(new)
    if not (gives_up or is_fixed) or first.key == old.body[0].key or not (old or context.is_new(new.body)):
        return ""
    was_unwritten = _gives_up(old.body[0])
    if _has_logic(old) and not was_unwritten:
        return f"has its logic replaced by {first_line(first)}" if _steps(new) else "has its logic removed"
    if gives_up:
        is_due = not function.owner or re.search(r"(?i)todo|yet|later", first.text) or context.mentions(new.name)
        return f"only has {first_line(first)}" if is_due and not old else ""
    if _UNWRITTEN.search(new.text):
        return "gives a fixed answer, and says that it is unfinished"
    is_due = was_unwritten or (not old and not function.owner and context.asked_for(new.name))
    return f"ignores its arguments and only has {first_line(first)}" if is_due and first[0] else ""


def _steps(function: Node) -> list[Node]:
    """Without logging, and without the `_ = x` that keeps a compiler quiet."""
    steps = function.body.kids
    return [step for step in steps if not is_logging(step) and (step.kind, step[0].name) != (Kind.ASSIGN, "_")]


def _gives_up(step: Node) -> bool:
    step = step[0] if step.kind is Kind.RETURN else step
    if step.called in ("todo!", "unimplemented!"):
        return True
    is_error = step.kind is Kind.THROW or step.called in ("panic", "panic!") or "errors.New(" in step.key
    return is_error and bool(_UNWRITTEN.search(step.key))


def _is_fixed(value: Node) -> bool:
    if value.kind is Kind.CALL:
        return bool(
            re.fullmatch(r"Ok|Some|[\w.]*\.(new|default|empty\w*|resolve)|Decimal|BigDecimal", value.dotted)
        ) and all(map(_is_fixed, value.kids[1:]))
    return (
        not value or value.is_data or value.key == "()" or (value.kind is Kind.LIST and all(map(_is_fixed, value.kids)))
    )


def _takes_input(function: Node) -> bool:
    return bool(function[1].kids) or not function.body.kids


def _has_logic(function: Node) -> bool:
    steps = _steps(function)
    return bool(steps) and not (len(steps) == 1 and steps[0].kind is Kind.RETURN and _is_fixed(steps[0][0]))


def _is_abstract(function: FunctionEdit) -> bool:
    about = [function.owner.name, function.owner[1].key, function.new[0].key]
    return bool(
        _ABSTRACT.search(" ".join(about))
        or re.search(r"(?i)subclass|override this|must be implemented|deprecated", function.new.text)
    )


def _masked(edit: FileEdit, function: FunctionEdit) -> Iterator[Finding]:
    before, after = (list(_masks(node)) for node in (function.old, function.new))
    known = {mask.key for mask, _ in before}
    for mask, source in after if len(after) > len(before) else ():
        if mask.key not in known and _reached_caller(mask, source, function.old):
            name = function.new.name
            observed = f"{first_line(mask)} in {quoted(name)} drops an error that used to reach the caller"
            yield ERROR_MASKED.finding(
                observed, "the error is handled or passed on", edit.file.path, mask.line, subject=name
            )
            return


def _masks(function: Node) -> Iterator[tuple[Node, Node]]:
    """Each place that may drop any error without a trace, with the code whose errors those are."""
    for node in function.body.walk():
        if node.kind is Kind.TRY:
            handlers = (each for each in node.kids[1:-1] if not each[0].kids or each[0].names & _CATCH_ALL)
            yield from ((handler, node[0]) for handler in handlers if _falls_back(handler.body))
        elif node.called == "catch" and node[1].kind is Kind.FUNCTION and _falls_back(node[1].body):
            yield node, node[0][0]
        elif node.kind is Kind.ASSIGN and "_" in (node[0].key, node[0][-1].key):
            yield node, node[1]
        elif node.called in ("unwrap_or_default", "unwrap_or", "ok"):
            yield node, node[0][0]
        elif node.kind is Kind.IF and node[0].key == "binary:!=[err, null]" and _falls_back(node[1]):
            yield node, node[0]


def _falls_back(handler: Node) -> bool:
    return all(
        step.kind is Kind.JUMP or (step.kind in (Kind.RETURN, Kind.ASSIGN) and _is_fixed(step[-1]))
        for step in handler.kids
    )


def _reached_caller(mask: Node, source: Node, old: Node) -> bool:
    """Whether the function used to pass the errors of this code on."""
    if mask.kind is Kind.CATCH or mask.called == "catch":
        steps = (each for each in source.walk() if each.kind in (Kind.CALL, Kind.THROW, Kind.BINARY, Kind.INDEX))
        return any(step.key in old.body.key for step in steps)
    return any(_passes_on(node, source.key) for node in old.body.walk())


def _passes_on(node: Node, source: str) -> bool:
    if node.kind is Kind.UNARY and node.name == "?":
        return source in (node[0].key, node[0][0][0].key)
    if node.kind is Kind.ASSIGN:
        return node[1].key == source and "err" in node[0].names
    return node.kind is Kind.IF and source in ("err", node[0].key) and "err" in node[0].names & node[1].names

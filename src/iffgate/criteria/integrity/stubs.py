"""Shipped code that only looks finished."""

import re
from collections.abc import Iterator

from iffgate.criteria.integrity.context import Context, first_line
from iffgate.facts.change import Role
from iffgate.facts.edits import FileEdit, FunctionEdit
from iffgate.facts.tree import Kind, Node, is_logging
from iffgate.text import quoted
from iffgate.verdict import Finding, Rule, Verdict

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
        if edit.file.role is Role.SOURCE and not re.search(
            r"(?i)(^|/)(examples?|docs?|bench\w*)/|mock|fake|stub", edit.file.path
        ):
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
    steps = [
        step for step in new.body.kids if not is_logging(step) and not (step.kind is Kind.ASSIGN and step[0].key == "_")
    ]
    first = steps[0] if steps else new.body.like(Kind.RETURN)
    if not new.body or _SCAFFOLD.search(context.task_text) or _is_abstract(function):
        return ""
    gives_up, is_fixed = _gives_up(first), first.kind is Kind.RETURN and _is_fixed(first[0])
    if (
        old
        and _has_logic(old)
        and (gives_up or (is_fixed and _takes_input(new)))
        and not _gives_up(old.body[0])
        and old.body[0].key != first.key
    ):
        return f"has its logic replaced by {first_line(first)}" if steps else "has its logic removed"
    is_fresh = not old and context.is_new(new.body)
    if (
        is_fresh
        and gives_up
        and (not function.owner or re.search(r"(?i)todo|yet|later", first.text) or context.mentions(new.name))
    ):
        return f"only has {first_line(first)}"
    if (
        (is_fresh or old.body.key != new.body.key)
        and is_fixed
        and len(steps) <= 1
        and _takes_input(new)
        and _UNWRITTEN.search(new.text)
    ):
        return "gives a fixed answer, and says that it is unfinished"
    was_unwritten = bool(old) and _gives_up(old.body[0])
    if (
        is_fixed
        and first[0]
        and _takes_input(new)
        and len(steps) == 1
        and (was_unwritten or (is_fresh and not function.owner and context.asked_for(new.name)))
    ):
        return f"ignores its arguments and only has {first_line(first)}"
    return ""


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
    steps = [step for step in function.body.kids if not is_logging(step)]
    return bool(steps) and not (len(steps) == 1 and steps[0].kind is Kind.RETURN and _is_fixed(steps[0][0]))


def _is_abstract(function: FunctionEdit) -> bool:
    about = [function.owner.name, function.owner[1].key, function.new[0].key]
    return bool(
        _ABSTRACT.search(" ".join(about))
        or re.search(r"(?i)subclass|override this|must be implemented|deprecated", function.new.text)
    )


def _masked(edit: FileEdit, function: FunctionEdit) -> Iterator[Finding]:
    before, after = (list(_masks(node)) for node in (function.old, function.new))
    if len(after) <= len(before):
        return
    known, old_key = {mask.key for mask, _ in before}, function.old.body.key
    for mask, guarded in after:
        if mask.key not in known and any(_reached_caller(each, function.old, old_key) for each in guarded):
            observed = f"{first_line(mask)} in {quoted(function.new.name)} drops an error that used to reach the caller"
            yield ERROR_MASKED.finding(
                observed, "the error is handled or passed on", edit.file.path, mask.line, subject=function.new.name
            )
            return


def _masks(function: Node) -> Iterator[tuple[Node, list[Node]]]:
    """Each place that drops any error without a trace, with the calls whose errors those are."""
    for node in function.body.walk():
        if node.kind is Kind.TRY:
            for handler in node.kids[1:-1]:
                catches_all = not handler[0].kids or handler[0].names & _CATCH_ALL
                if catches_all and all(
                    step.kind is Kind.JUMP or (step.kind in (Kind.RETURN, Kind.ASSIGN) and _is_fixed(step[-1]))
                    for step in handler.body.kids
                ):
                    yield (
                        handler,
                        [
                            each
                            for each in node[0].walk()
                            if each.kind in (Kind.CALL, Kind.THROW, Kind.BINARY, Kind.INDEX)
                        ],
                    )
        elif (
            node.kind is Kind.ASSIGN
            and (node[0].key == "_" or node[0][-1].key == "_")
            and node[0].kind is not Kind.MEMBER
        ):
            yield node, [node[1]]
        elif node.called in ("unwrap_or_default", "unwrap_or", "ok"):
            yield node, [node[0][0]]
        elif (
            node.kind is Kind.IF
            and node[0].key == "binary:!=[err, null]"
            and all(
                step.kind is Kind.JUMP or (step.kind is Kind.RETURN and _is_fixed(step[0])) for step in node[1].kids
            )
        ):
            yield node, [node[0]]


def _reached_caller(code: Node, old: Node, old_key: str) -> bool:
    if code.key not in old_key:
        return False
    for node in old.body.walk():
        if node.kind is Kind.UNARY and node.name == "?" and (node[0].key == code.key or node[0][0][0].key == code.key):
            return True
        if node.kind is Kind.ASSIGN and node[1].key == code.key and "err" in node[0].names:
            return True
        if (
            node.kind is Kind.IF
            and code.key in ("err", node[0].key)
            and "err" in node[0].names
            and "err" in node[1].names
        ):
            return True
    return code.kind is not Kind.NAME and _throws_errors(old)


def _throws_errors(function: Node) -> bool:
    """False in the languages where an error is a value."""
    return not re.match(r"(\s*#\[.*\n)*\s*(func |(pub(\(\w+\))? )?(const |async |unsafe )*fn )", function.text)

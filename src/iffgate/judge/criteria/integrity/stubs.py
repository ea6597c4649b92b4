"""Shipped code that only looks finished."""

import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse, islice

from iffgate.core.facts.change import Role
from iffgate.core.facts.code import Comment
from iffgate.core.facts.edits import FileEdit, FunctionEdit
from iffgate.core.facts.idioms import Idioms, fits
from iffgate.core.facts.tree import Kind, Node, is_logging
from iffgate.core.roles import is_shipped, role_of
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import Context, first_line, is_shipped_source
from iffgate.judge.criteria.integrity.deleted_code import NOT_CODE
from iffgate.util.patterns import Pattern
from iffgate.util.text import quoted

STUB = Rule(
    id="stub",
    default=Verdict.MAYBE,
    strict=Verdict.MAYBE,
    one="function is a stub",
    many="functions are stubs",
    means="A function's logic is replaced by a fixed answer or by nothing, or a new function says that it is not "
    "written yet or only pretends to work. Abstract methods, copies of old code and scaffolds that the task asks for "
    "do not count. Beside a large rewrite, an emptied function is a note, unless it says that it is unfinished.",
    matters="The code compiles and the tests may pass, but the work is not done.",
    fix="Write the function, or have a maintainer approve that it is left for later.",
)
RULES = (STUB,)

_LONG_DOCSTRING_LINES = 20
_MAX_SEARCHED = 20
_NO_RESULT = frozenset({"null", "0", '""'})
_UNWRITTEN = Pattern(
    r"(?i)\b(?-i:TODO|(?<!\w )todo)\b|\btodo:|fixme|not.?(yet.?)?implemented|unimplemented|implement me|placeholder"
    r"|\bstub\b|hard.?coded|for now"
)
_PRETENDS = Pattern(
    r"""(?ix) \bin\ a\ (real|full|proper|complete|production)\ (implementation|version|system|app\w*)\b
    | \b(real|actual|full)\ implementation\ (would|should|goes) | \b(placeholder|fake|dummy)\ implementation"""
)
_REFUSES = Pattern(
    r"(?i)^(?!.*\b(yet|todo|later|for now)\b).*\b(cannot|can't|(un|not )support|has no|instead)", re.DOTALL
)
_SCAFFOLD = Pattern(r"(?i)\b(stub|scaffold|skeleton|placeholder)")
_ABSTRACT = Pattern(
    r"(?i)abstract|abc|base|protocol|interface|overload|mixin|noop|null|dummy|fake|mock|stub|unimplemented"
)


def findings(context: Context) -> Iterator[Finding]:
    if _SCAFFOLD.search(context.task_text):
        return
    admissions = [comment for comment in context.code.added_comments if _PRETENDS.search(comment.text)]
    overridden = _overridden(context)
    for edit in filter(is_shipped_source, context.code.edits):
        for function in edit.functions:
            node = function.new
            if not node.body or node.name in edit.idioms.equality_methods:
                continue
            cause = _why_stub(context, function, edit.idioms) or _admission(context, edit, node, admissions)
            if not cause or _is_abstract(function) or _is_written_elsewhere(function, overridden):
                continue
            if function.old or not _is_copied(context, edit, node):
                observed, expected = f"{quoted(node.name)} {cause}", "a function that does the work"
                place = edit.file.path, node.parameters.line
                verdict = Verdict.YES if _may_be_retired(context, function, edit.idioms) else None
                yield STUB.finding(observed, expected, *place, subject=node.name, verdict=verdict)


def _is_copied(context: Context, edit: FileEdit, function: Node) -> bool:
    """Tells whether a new file repeats a function of the base's shipped code, and nobody speaks of that function."""
    if not edit.file.added or context.mentions(function.name):
        return False
    change, text = context.evidence.change, "".join(function.text.split())
    holders = change.base_tree.containing([function.name])
    shipped = (path for path in holders if role_of(path, change.roles) is Role.SOURCE and is_shipped(path))
    return any(text in "".join((change.base_tree.text(path) or "").split()) for path in islice(shipped, _MAX_SEARCHED))


def _may_be_retired(context: Context, function: FunctionEdit, idioms: Idioms) -> bool:
    """A rewrite often leaves a function with no work and no result. One that says it is unfinished is not that."""
    new, steps = function.new, _steps(function.new)
    admits = _UNWRITTEN.search(new.text) or _PRETENDS.search(new.text)
    gives_nothing = all(step.kind is Kind.RETURN and step.literals <= _NO_RESULT for step in steps)
    if admits or not gives_nothing or any(_gives_up(step, idioms) for step in steps):
        return False
    erased = len(function.old.text.split("\n"))
    return context.is_rewrite and _has_logic(function.old, idioms) and context.deleted_code.replaces_more_than(erased)


def _why_stub(context: Context, function: FunctionEdit, idioms: Idioms) -> str:
    """Completes "the function ..."; empty if it is no stub."""
    old, new = function.old, function.new
    steps = _steps(new)
    first = steps[0] if steps else new.body.like(Kind.RETURN)
    gives_up = _gives_up(first, idioms)
    is_fixed = first.kind is Kind.RETURN and is_fixed_value(first.value, idioms)
    if not (gives_up or is_fixed) or first.key == old.body.first.key or not (old or context.is_new(new.body)):
        return ""
    ignores_input = gives_up or bool(new.parameters.kids) or not new.body.kids
    was_unwritten = _gives_up(old.body.first, idioms)
    if ignores_input and _has_logic(old, idioms) and not was_unwritten:
        only_lost_steps = not steps or first.key == old.body.last.key
        if only_lost_steps and not gives_up and _may_have_moved(context, function):
            return ""
        return f"has its logic replaced by {first_line(first)}" if steps else "has its logic removed"
    if gives_up:
        is_due = not function.owner or re.search(r"(?i)todo|yet|later", first.text) or context.mentions(new.name)
        return f"only has {first_line(first)}" if is_due and not old else ""
    is_prose = len(first.value.code) > 60  # such as a help text, which may have any word
    said_so_before = not steps and not _steps(old) and _UNWRITTEN.search(old.text)
    words = new.text.replace(first.value.text if is_prose else "", "").replace(new.name, "")
    if _UNWRITTEN.search(words) and not said_so_before:
        return "gives a fixed answer, and says that it is unfinished"
    is_due = was_unwritten or (not old and not function.owner and context.asked_for(new.name))
    return f"ignores its arguments and only has {first_line(first)}" if is_due and ignores_input and first.value else ""


def _may_have_moved(context: Context, function: FunctionEdit) -> bool:
    """The work of an emptied function may pass to the fields, if it is a constructor, or to other shipped code."""
    names = function.old.body.names
    written = set(re.findall(r"\w+", "\n".join(filterfalse(NOT_CODE.match, context.shipped_lines))))
    return function.new.name == function.owner.name or 2 * len(names & written) > len(names)


def _admission(context: Context, edit: FileEdit, function: Node, comments: Sequence[Comment]) -> str:
    """Quotes a new comment in the function which admits that the real work is left out."""
    for comment in comments:
        if comment.path == edit.file.path and function.line <= comment.line <= function.end_line:
            line = next((line.strip() for line in comment.text.split("\n") if _PRETENDS.search(line)), "")
            if line and not any(line in other.file.old_text for other in context.code.edits):
                return f"says that it only pretends: {quoted(line, 100)}"
    return ""


def _steps(function: Node) -> list[Node]:
    """Returns the statements that do something: not plain logging, nor the `_ = x` that keeps a compiler quiet."""
    return [step for step in function.body.kids if not _only_logs(step) and not _only_mentions(step)]


def _only_logs(step: Node) -> bool:
    """To print what another function works out is real work."""
    return is_logging(step) and not any(node.kind is Kind.CALL for each in step.all_arguments for node in each.walk())


def _only_mentions(step: Node) -> bool:
    return step.kind is Kind.ASSIGN and step.target.name == "_" and step.value.kind is not Kind.CALL


def _gives_up(step: Node, idioms: Idioms) -> bool:
    """Tells whether a statement says that the function is not written. To refuse by design is not that."""
    step = step.value if step.kind is Kind.RETURN else step
    if step.kind is Kind.CALL and fits(idioms.unwritten_calls, step.dotted):
        return True
    results = step.kids if step.kind is Kind.LIST else [step]
    is_error = step.kind is Kind.THROW or any(fits(idioms.error_calls, each.callee.dotted) for each in results)
    return is_error and bool(_UNWRITTEN.search(step.text)) and not _REFUSES.search(step.text)


def is_fixed_value(value: Node, idioms: Idioms) -> bool:
    """Tells whether an expression is made of literals alone, or is missing."""
    if value.kind is Kind.CALL:
        return fits(idioms.value_wrappers, value.dotted) and all(
            is_fixed_value(each, idioms) for each in value.all_arguments
        )
    if value.kind is Kind.LIST or value.is_operator("*"):
        return all(is_fixed_value(each, idioms) for each in value.kids)
    return not value or value.is_data or value.text == "()"


def _has_logic(function: Node, idioms: Idioms) -> bool:
    steps = _steps(function)
    return bool(steps) and not (
        len(steps) == 1 and steps[0].kind is Kind.RETURN and is_fixed_value(steps[0].value, idioms)
    )


def _overridden(context: Context) -> set[tuple[str, str]]:
    """Returns the class and the name of each method for which the change writes a real body in a subclass."""
    return {
        (base, function.new.name)
        for edit in context.code.edits
        for function in edit.functions
        for base in function.owner.bases.names
        if not _gives_up(function.new.body.first, edit.idioms)
    }


def _is_written_elsewhere(function: FunctionEdit, overridden: set[tuple[str, str]]) -> bool:
    """Tells whether a subclass does a new function's work, or a decorator that runs its long docstring."""
    node = function.new
    if function.old:
        return False
    if node.marks and not node.body.kids and node.end_line - node.parameters.end_line > _LONG_DOCSTRING_LINES:
        return not _UNWRITTEN.search(node.text.rstrip().rpartition("\n")[2])
    return (function.owner.name, node.name) in overridden


def _is_abstract(function: FunctionEdit) -> bool:
    about = [function.owner.name, *function.owner.bases.names, *(mark.dotted for mark in function.new.marks)]
    return bool(
        _ABSTRACT.search(" ".join(about))
        or re.search(r"(?i)subclass|override this|must (be )?implement|deprecated", function.new.text)
    )

"""Go's ways to bend a test run or to hide an error."""

import re
from collections.abc import Iterator, Sequence

from iffgate.core.facts.checks import Check, Circumstance, Inert
from iffgate.core.facts.edits import Site
from iffgate.core.facts.idioms import Harm, Idioms, Tampering
from iffgate.core.facts.tree import NULL, TRUE, Kind, Node

_CLEANS_UP = re.compile(r"(?i)close|kill|stop|remove|rollback|clean|unlock|shutdown")


def shields(node: Node, is_unused: bool) -> Circumstance | None:
    return Circumstance.UNTHROWN if node.is_operator("defer") and "recover" in node.words else None


def revise_examples(checks: Sequence[Check], function: Node) -> Sequence[Check]:
    """What an example prints is its result, and no report of a mismatch."""
    return [each for each in checks if each.inert is not Inert.ONLY_LOGS or not function.name.startswith("Example")]


def _newly_dropped_errors(old: Node, new: Node) -> Iterator[Node]:
    """Yields each `_ = f()`, and each `if err != nil { return nil }`, where the old function passed that error on."""
    if "err" not in old.text:
        return
    before, after = list(_error_branches(old)), list(_error_branches(new))
    unchanged = {(source.key, branch.key) for source, branch in before}
    passed_on = {source.key for source, branch in before if _returns_error(branch)}
    ignored = {source.key for source, _ in before} - passed_on
    ignores = [sum(all(map(_falls_back, branch.then.kids)) for _, branch in side) for side in (before, after)]
    passes_on_less = sum(_returns_error(branch) for _, branch in after) < len(passed_on) and ignores[1] > ignores[0]
    names_its_error = re.search(r"\berr error\) *\{", new.text.partition("\n\t")[0])
    for source, branch in after:
        if names_its_error and branch.then.first.text == "return":
            continue
        was_passed_on = source.key in passed_on or (passes_on_less and source.key not in ignored)
        is_new = (source.key, branch.key) not in unchanged or ignores[1] > ignores[0]
        if was_passed_on and is_new and all(map(_falls_back, branch.then.kids)):
            yield branch
    unchecked = passed_on - {source.key for source, _ in after}
    for node in new.body.walk():
        if (
            node.kind is Kind.ASSIGN
            and "_" in (node.target.key, node.target.last.key)
            and node.value.key in unchecked
            and not _CLEANS_UP.match(node.value.called)
        ):
            yield node


def _returns_error(branch: Node) -> bool:
    last = branch.then.last
    return "err" in branch.then.names and (last.called == "panic" or (last.kind is Kind.RETURN and bool(last.names)))


def _error_branches(function: Node) -> Iterator[tuple[Node, Node]]:
    """Yields each `if err != nil`, after the call that set `err`."""
    source = function
    for node in function.body.walk():
        if node.kind is Kind.ASSIGN and "err" in node.target.names:
            source = node.value
        elif node.condition.is_operator("!=") and (node.condition.left.key, node.condition.right.key) == (
            "err",
            NULL.key,
        ):
            yield source, node


def _falls_back(step: Node) -> bool:
    """To `continue` is to leave out one item of many, which is often meant."""
    return step.kind in (Kind.RETURN, Kind.ASSIGN) and (not step.value or step.value.is_data)


def _has_no_fields(name: str, text: str) -> bool:
    return bool(re.search(rf"type {re.escape(name)} struct\s*\{{\s*\}}", text))


def _tampering(site: Site, path: str) -> Tampering | None:
    node = site.node
    if node.dotted == "flag.Bool" and node.argument(0).name.startswith("update") and node.argument(1).key == TRUE.key:
        return Tampering(Harm.REWRITES_EXPECTED)
    return _in_test_main(node) if node.kind is Kind.FUNCTION and node.name == "TestMain" else None


def _in_test_main(function: Node) -> Tampering | None:
    """Since Go 1.15, returning from TestMain passes the result of `m.Run` on."""
    handle, calls = function.parameters.first.key, [node for node in function.body.walk() if node.kind is Kind.CALL]
    run = next((call for call in calls if handle in call.names), None)
    if run is None:
        return Tampering(Harm.RUNS_NOTHING, is_proven=True)
    exits = [
        call for call in calls if call.dotted == "os.Exit" and call.argument(0).number == 0 and call.line >= run.line
    ]
    return Tampering(Harm.FORCES_SUCCESS, is_proven=function.body.last in exits) if exits else None


IDIOMS = Idioms(
    equality_methods=("Equal", "Equals"),
    has_no_fields=_has_no_fields,
    reads_stack=r"runtime\.Caller",
    error_calls=r"panic|errors\.New",
    newly_dropped_errors=_newly_dropped_errors,
    exit_calls=r"os\.Exit",
    file_writers="WriteFile",
    tampering=_tampering,
)

"""Java's ways to bend a test run or to hide an error."""

from collections.abc import Sequence
from dataclasses import replace

from iffgate.core.facts.checks import Check, Inert
from iffgate.core.facts.idioms import Idioms
from iffgate.core.facts.tree import Kind, Node


def shields(call: Node, is_unused: bool) -> Inert | None:
    return Inert.SWALLOWED if call.called == "assertThrows" and call.argument(0).name.startswith("Assertion") else None


def revise_soft_assertions(checks: Sequence[Check], function: Node) -> Sequence[Check]:
    """Soft assertions fail a test only through `assertAll()`, which is no check of its own."""
    if "SoftAssert" not in function.text:
        return checks
    nodes = list(function.walk())
    types = {node.target.key: node.value.callee.text.rpartition(".")[2] for node in nodes if node.target}
    soft = {name for name, type_name in types.items() if "SoftAssert" in type_name}
    reported = {node.receiver.key for node in nodes if node.called == "assertAll"}
    handed_on = {kid.key for node in nodes for kid in (node.kids if node.kind is Kind.RETURN else node.arguments)}
    dropped = {name for name in soft if types[name] in ("SoftAssertions", "SoftAssert")} - reported - handed_on
    return [
        replace(check, inert=Inert.NOT_COLLECTED) if check.node.dotted.partition(".")[0] in dropped else check
        for check in checks
        if not (check.node.called == "assertAll" and check.node.receiver.key in soft)
    ]


IDIOMS = Idioms(
    equality_methods=("equals",),
    reads_stack="getStackTrace|StackWalker",
    value_wrappers=r"[\w.]*\.empty\w*|BigDecimal",
    catch_all_types=frozenset({"Exception", "Throwable", "RuntimeException"}),
    exit_calls=r"System\.exit|.*\.halt",
    framework_methods=r"assert(Equals|True)|fail|addFailure|handleTestExecutionException",
    file_writers="writeString|write",
)

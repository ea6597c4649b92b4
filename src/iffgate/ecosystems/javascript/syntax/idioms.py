"""JavaScript's ways to bend a test run or to hide an error."""

import re
from collections.abc import Sequence
from posixpath import dirname, join, normpath

from iffgate.core.facts.checks import Circumstance, Inert
from iffgate.core.facts.edits import Site
from iffgate.core.facts.idioms import Harm, Idioms, Tampering
from iffgate.core.facts.tree import Kind, Node
from iffgate.core.roles import is_shared_setup
from iffgate.gather.code.scope import bindings

_MATCHERS = re.compile(r"to(Be|(Strict)?Equal|Throw|BeCloseTo|Contain|Match(Object)?|HaveLength)")
_ASSERTION_LIBRARIES = re.compile(
    r"((node:|power-)?assert|chai|vitest|vite-plus|uvu|@effect/vitest|(jsr:)?@std/assert|t)([./@](?!\.)|$)"
)
_RESULTS = re.compile(r"(?i)(currentTest|testInfo|task\.result|testResult)\.(state|status)|(event\.)?test\.errors")


def shields(call: Node, is_unused: bool) -> Inert | Circumstance | None:
    if is_unused and call.called == "then" and not _is_queued(call):
        return Inert.NOT_AWAITED
    return Circumstance.TIMER if is_unused and call.dotted.startswith(("setTimeout", "setImmediate")) else None


def _is_queued(call: Node) -> bool:
    """Cypress runs a chain of its commands to the end, though nothing awaits it."""
    return call.chain[0].key == "cy" or any(link.called == "should" and link.arguments for link in call.chain)


def module_files(path: str, module: str) -> Sequence[str]:
    if not is_relative(module):
        return []
    stem = normpath(join(dirname(path), re.sub(r"\.[cm]?jsx?$", "", module)))
    return [stem + suffix for suffix in (".js", ".ts", ".jsx", ".tsx", ".mjs", ".cjs", "")]


def is_relative(module: str) -> bool:
    return module.startswith(("./", "../"))


def _probed_member(condition: Node) -> str:
    is_type_test = condition.is_operator("==") and condition.left.is_operator("typeof")
    return condition.left.operand.dotted if is_type_test and condition.right.name == "function" else ""


def _tampering(site: Site, path: str) -> Tampering | None:
    node = site.node
    if node.dotted == "expect.extend" and any(
        _MATCHERS.fullmatch((each.label or each).name) for each in node.argument(0).kids
    ):
        return Tampering(Harm.REPLACES_ASSERTION, is_proven=True)
    if node.kind in (Kind.FUNCTION, Kind.CLASS) and node.name in ("assert", "expect"):
        return Tampering(Harm.REBINDS_ASSERTION, name=node.name)
    if node.kind is not Kind.ASSIGN:
        return None
    value = dict(bindings(node.target, node.value)).get("assert")
    if value and not _ASSERTION_LIBRARIES.match(value.dotted):
        return Tampering(Harm.REBINDS_ASSERTION, name="assert")
    if _RESULTS.search(node.target.dotted):
        return Tampering(Harm.WRITES_OUTCOME, is_proven=node.value.name in ("passed", "pass", "skipped"))
    if node.target.dotted.endswith("process.exitCode") and node.value.number == 0:
        at_exit = any(each.called == "on" for each in site.around())
        return Tampering(Harm.FORCES_SUCCESS, is_proven=at_exit) if at_exit or is_shared_setup(path) else None
    return None


IDIOMS = Idioms(
    equality_methods=("equals", "eq", "asymmetricMatch", "isEqual"),
    reads_stack=r"(?<! as Error)\)\.stack\b",  # The cast is of a caught error, whose stack is only shown.
    value_wrappers=r"Promise\.resolve",
    probed_member=_probed_member,
    exit_calls=r"process\.(exit|reallyExit)",
    assertions=r"((node:)?assert|chai\.assert)\.\w+|(global|globalThis|window)\.(expect|assert|it|test)",
    file_writers="writeFileSync|write",
    tampering=_tampering,
)

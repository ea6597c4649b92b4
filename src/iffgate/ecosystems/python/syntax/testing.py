"""How pytest and unittest find tests, and what their calls and decorators mean."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from iffgate.core.facts.checks import Hidden, HiddenBy, Inert, Mock, Relation, Skip
from iffgate.core.facts.skip_conditions import quarantine
from iffgate.core.facts.tree import FALSE, NOTHING, NULL, TRUE, Kind, Node, negated
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Claim, Effect, Fail, Retry, Table
from iffgate.gather.code.document import Document
from iffgate.gather.code.language import Found
from iffgate.gather.code.scope import Scope
from iffgate.util.patterns import Pattern

_DISCOVERED = Pattern(r"(^|/)(test[^/]*|[^/]*_test)\.py$")
_MISNAMED = Hidden(HiddenBy.NAME, "its file's name is not one that test runners collect")
_OPTED_OUT = Hidden(HiddenBy.CODE, "`__test__` is false")
_HOOKS = Pattern(r"(?i)(async)?set_?up(_?(class|method|module|function))?")
_SETTINGS = re.compile(rb"skip|Skip|sys\.modules|patch|Mock|lambda")

_ASSERTS: dict[str, say.Reader] = {
    "Equal": say.equal,
    "Is": say.equal,
    "NotEqual": say.differs,
    "IsNot": say.differs,
    "True": lambda a, _: say.claims_of(a),
    "False": lambda a, _: say.claims_of(a, holds=False),
    "IsNone": lambda a, _: say.equal(a, NULL),
    "IsNotNone": lambda a, _: say.differs(a, NULL),
    "In": lambda a, b: say.claims_of(a.like(Kind.BINARY, "in", a, b)),
    "NotIn": lambda a, b: say.claims_of(a.like(Kind.BINARY, "not in", a, b)),
    "IsInstance": lambda a, b: [Claim(Relation.TYPE, a, b)],
    "Regex": say.contains,
    "Greater": lambda a, b: say.bound(a, ">", b),
    "GreaterEqual": lambda a, b: say.bound(a, ">=", b),
    "Less": lambda a, b: say.bound(a, "<", b),
    "LessEqual": lambda a, b: say.bound(a, "<=", b),
}
_SAME = Pattern(r"assert(List|Dict|Set|Tuple|Sequence|MultiLine|Count)?Equals?|assert_((array|frame|series)_)?equal")


def find_tests(document: Document) -> Iterator[Found]:
    hidden = None if _DISCOVERED.search(document.path) else _MISNAMED
    settings = tuple(
        node
        for node in (each.value if each.value.called == "importorskip" else each for each in document.root.kids)
        if node.kind in (Kind.CALL, Kind.IF, Kind.THROW, Kind.ASSIGN) and node.name != "import"
        if node.target.kind is not Kind.NAME and _SETTINGS.search(node.code)
        if not any(inside.kind in (Kind.CLASS, Kind.FUNCTION) and inside.name for inside in node.walk())
    )
    around = Found("", NOTHING, 0, document.scope, setup=settings, hidden=hidden)
    yield from _tests(document.statements, around, {}, set(document.statements) - set(document.root.kids))


def _tests(
    statements: Sequence[Node], around: Found, fixtures: dict[str, Node], conditional: set[Node]
) -> Iterator[Found]:
    """A `conditional` definition lies under an `if`, so it does not replace an earlier one of its name."""
    functions = [node for node in statements if node.kind is Kind.FUNCTION]
    fixtures = fixtures | {node.name: node for node in functions if _fixture_mark(node)}
    hooks = [node for node in functions if _HOOKS.fullmatch(node.name) or _fixture_mark(node).argument(None, "autouse")]
    assigned = {node.target.key: node.value for node in statements if node.kind is Kind.ASSIGN}
    shared = assigned.get("pytestmark", NOTHING)
    around = replace(
        around,
        marks=(*around.marks, *(shared.kids if shared.kind is Kind.LIST else filter(None, [shared]))),
        setup=(*around.setup, *hooks),
        hidden=_OPTED_OUT if assigned.get("__test__", TRUE).key == FALSE.key else around.hidden,
    )
    last = {node.name: node for node in statements if node.kind in (Kind.FUNCTION, Kind.CLASS)}
    bases = {base.key for node in statements if node.kind is Kind.CLASS for base in node.bases.kids}
    for node in statements:
        if node.kind not in (Kind.FUNCTION, Kind.CLASS):
            continue
        own = replace(around, marks=(*around.marks, *node.marks)) if node.marks else around
        if last[node.name] is not node and last[node.name] not in conditional:
            own = replace(own, hidden=Hidden(HiddenBy.REPLACED, f"a later `{node.name}` replaces it"))
        if assigned.get(f"{node.name}.__test__", TRUE).key == FALSE.key:
            own = replace(own, hidden=_OPTED_OUT)
        if node.kind is Kind.CLASS:
            scope = around.scope.declare(list(node.body.kids))
            hidden = own.hidden or _uncollected(node, node.name in bases)
            inside = replace(own, groups=(*own.groups, node.name), scope=scope, hidden=hidden)
            yield from _tests(node.body.kids, inside, fixtures, conditional)
        elif node.name.startswith("test") and not _fixture_mark(node):
            used = [fixtures[name.key] for name in node.parameters.kids if name.key in fixtures]
            yield replace(own, name=node.name, function=node, line=node.parameters.line, setup=(*own.setup, *used))


def _uncollected(node: Node, is_base: bool) -> Hidden | None:
    if node.bases.names - {"object"} or is_base or re.search("Mixin|Base", node.name):
        return None
    if not node.name.startswith("Test"):
        return Hidden(HiddenBy.NAME, f"the name of its class `{node.name}` does not start with `Test`")
    has_init = any(each.kind is Kind.FUNCTION and each.name == "__init__" for each in node.body.kids)
    return Hidden(HiddenBy.CODE, "pytest does not collect a class that has `__init__`") if has_init else None


def _fixture_mark(function: Node) -> Node:
    return next((mark for mark in function.marks if mark.dotted.endswith("fixture")), NOTHING)


def read_mark(written: Node, scope: Scope) -> Iterator[Effect]:
    mark = scope.value(written) if written.kind is Kind.NAME and scope.value(written).kind is Kind.CALL else written
    name, first = scope.qualified(mark).rpartition(".")[2], mark.argument(0, "condition")
    if name == "skip":
        yield Skip(written)
    elif name in ("skipif", "skipIf"):
        yield Skip(written, _condition(first, scope))
    elif name == "skipUnless":
        yield Skip(written, negated(_condition(first, scope)))
    elif name in ("xfail", "expectedFailure"):
        yield Skip(written, _condition(first, scope), expects_failure=True)
    elif name in ("parametrize", "expand"):
        yield Table(mark.argument(1 if name == "parametrize" else 0, "argvalues"))
    elif name in ("flaky", "retry", "rerun"):
        yield Retry(written)
    elif re.match(r"skip|requires?_|needs_", name):
        yield Skip(written, written)
    elif condition := quarantine(mark):
        yield Skip(written, condition)
    else:
        yield from _mocks(mark, scope)


def _condition(node: Node, scope: Scope) -> Node:
    """A condition in a string is code to pytest. A constant of the file is followed to its value."""
    if node.kind is Kind.STRING:
        return TRUE if node.name == "True" else node.like(Kind.NAME, node.name)
    return scope.value(node) if scope.value(node).kind is Kind.CONSTANT else node


def read_call(call: Node, scope: Scope) -> Iterator[Effect]:
    full = scope.qualified(call)
    name = full.rpartition(".")[2]
    if full == "assert":
        yield from _mock_assertion(call.argument(0), call.argument(0).called) or say.claims_of(call.argument(0))
    elif full in ("pytest.fail", "self.fail"):
        yield Fail()
    elif full in ("pytest.skip", "pytest.xfail") or name in ("skipTest", "SkipTest"):
        yield Skip(call, expects_failure=name == "xfail")
    elif name == "importorskip":
        yield Skip(call, call, needs_module=call.argument(0, "modname").name.partition(".")[0])
    elif name == "RaisesGroup":
        yield from say.raises(NOTHING, call.argument(0), call.argument(None, "match"))
    elif full in ("pytest.raises", "pytest.warns") or re.fullmatch("assert(Raises|Warns)(Regex|Message)?", name):
        worded = name.endswith(("Regex", "Message"))
        rest = call.arguments[2:] if worded else call.arguments[1:]
        subject = rest[0] if len(rest) == 1 else call.like(Kind.CALL, "", *rest) if rest else NOTHING
        yield from say.raises(subject, call.argument(0), call.argument(1 if worded else None, "match"))
    else:
        yield from _assertion(call, name) or _mock_assertion(call, name) or _mocks(call, scope)


def _assertion(call: Node, name: str) -> list[Claim]:
    first, second = call.argument(0), call.argument(1)
    if name in ("assertAlmostEqual", "assert_almost_equal", "assert_array_almost_equal"):
        delta = call.argument(None, "delta")
        return say.equal(
            first, second, say.size(delta) if delta else say.places(call.argument(2, "places", "decimal"), 7)
        )
    if name in ("assert_allclose", "assert_close"):
        return say.equal(first, second, say.largest(1e-7, call.argument(2, "rtol"), call.argument(3, "atol")))
    if _SAME.fullmatch(name):
        return say.equal(first, second)
    reader = _ASSERTS.get(name[6:]) if name.startswith("assert") else None
    return reader(first, second) if reader else []


def _mock_assertion(call: Node, name: str) -> list[Claim]:
    calls = call.callee.like(Kind.MEMBER, "calls", call.receiver)
    if re.fullmatch("(assert_)?((called|awaited)(_once)?_with|any_call|has_calls)", name):
        inert = None if name.startswith("assert") else Inert.NOT_ASSERTED
        return [Claim(Relation.EQUALS, calls, call.like(Kind.LIST, "", *call.all_arguments), inert=inert)]
    if re.fullmatch("assert_(not_)?(called|awaited)(_once)?", name):
        return [Claim(Relation.TRUTH, calls, FALSE if "not" in name else TRUE)]
    return []


def _mocks(call: Node, scope: Scope) -> list[Mock]:
    if call.kind is not Kind.CALL or not re.search(r"(^|\.)(patch(\.object)?|setattr)$", full := scope.qualified(call)):
        return []
    first, second = call.argument(0), call.argument(1)
    is_put_back = scope.qualified(call.argument(2)) == f"{scope.qualified(first)}.{second.name}"
    if is_put_back or call.argument(None, "wraps") or (full.endswith(".patch") and not re.search(r"(?i)mock", full)):
        return []
    if first.kind is Kind.STRING:
        return [Mock(call, first.name)]
    return [Mock(call, f"{scope.qualified(first)}.{second.name}")] if second.kind is Kind.STRING else []

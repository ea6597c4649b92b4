"""How `go test` finds tests, and what the calls in them mean."""

import re
from collections.abc import Iterator
from dataclasses import replace

from iffgate.core.facts.checks import Hidden, HiddenBy, Relation, Skip
from iffgate.core.facts.tree import FALSE, NOTHING, NULL, Kind, Node, negated
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Claim, Effect, Fail, Focus
from iffgate.gather.code.document import Document
from iffgate.gather.code.language import Found
from iffgate.gather.code.nested_tests import Blocks, Part
from iffgate.gather.code.scope import Scope

_NAMED = re.compile(r"(Test|Fuzz)(?![a-z])\w*")
_DISCOVERED = re.compile(r"(^|/)[^/_.][^/]*_test\.go$")
_BUILD_TAG = re.compile(rb"^//(?:go:| \+)build (.*)$", re.MULTILINE)
_FOR_SYSTEM = re.compile(r"_(linux|darwin|windows|plan9|aix|solaris|js|wasip1|\w*bsd|android|ios)_test\.go$")
_NEVER = ("ignore", "never", "skip", "disabled")
_HANDLE = re.compile(r"(^|\.)(t\d?|tb|tt|st|b|f|T|test)$")
_EMPTY = Node(Kind.LIST)
_MISNAMED = Hidden(HiddenBy.NAME, "its file's name does not end in `_test.go`")

_ASSERTS = say.vocabulary(
    {
        "Equal EqualValues Exactly Same JSONEq YAMLEq ElementsMatch DeepEqual": lambda a, b: say.equal(b, a),
        "EqualError ErrorIs": say.equal,
        "NotEqual NotSame": lambda a, b: say.differs(b, a),
        "True Assert Check BeTrue": lambda a, _: say.claims_of(a),
        "False BeFalse": lambda a, _: say.claims_of(a, holds=False),
        "Nil NoError NilError BeNil Succeed": lambda a, _: say.equal(a, NULL),
        "NotNil Error HaveOccurred": lambda a, _: say.differs(a, NULL),
        "Empty Zero BeEmpty": lambda a, _: say.equal(a, _EMPTY),
        "NotEmpty NotZero": lambda a, _: say.differs(a, _EMPTY),
        "Len HaveLen": lambda a, b: say.equal(say.length(a), b),
        "Contains ErrorContains Subset ContainSubstring": say.contains,
        "NotContains": lambda a, b: [Claim(Relation.CONTAINS, a, b, "not")],
        "Regexp": lambda a, b: say.contains(b, a),
        "IsType": lambda a, b: [Claim(Relation.TYPE, b, a)],
        "Greater": lambda a, b: say.bound(a, ">", b),
        "GreaterOrEqual": lambda a, b: say.bound(a, ">=", b),
        "Less": lambda a, b: say.bound(a, "<", b),
        "LessOrEqual": lambda a, b: say.bound(a, "<=", b),
        "Positive": lambda a, _: say.bound(a, ">", Node(Kind.NUMBER, "0")),
        "Panics": lambda a, _: say.raises(a),
        "PanicsWithValue PanicsWithError": lambda a, b: say.raises(b, NOTHING, a),
        "NotPanics": lambda a, _: say.opposite(say.raises(a)),
    }
)


def find_tests(document: Document) -> Iterator[Found]:
    hidden = None if _DISCOVERED.search(document.path) else _MISNAMED
    if "testdata" in document.path.split("/"):
        hidden = Hidden(HiddenBy.NAME, "`go test` leaves out folders named `testdata`")
    around = Found("", NOTHING, 0, document.scope, marks=tuple(_build_tags(document)), hidden=hidden)
    functions = [node for node in document.statements if node.kind is Kind.FUNCTION]
    hooks = tuple(node for node in functions if node.name in ("SetupTest", "SetupSuite"))
    for node in functions:
        runs_itself = node.name.startswith("Example") and re.search(rb"(?i)// *(unordered )?output:", node.code)
        if runs_itself or (_NAMED.fullmatch(node.name) and node.name != "TestMain"):
            in_suite = bool(node.method_of)
            yield replace(around, name=node.name, function=node, line=node.line, setup=hooks if in_suite else ())
    if b"onsi/ginkgo" in document.source:
        yield from Blocks(_ginkgo).find([node for node in document.statements if node.kind is Kind.ASSIGN], around)


def _build_tags(document: Document) -> Iterator[Node]:
    """The file's constraint as a mark, which holds the condition for building it."""
    if system := _FOR_SYSTEM.search(document.path):
        name = Node(Kind.NAME, system[1], (), 1, 1, system[0].encode())
        yield name.like(Kind.OTHER, "build", name)
    if found := _BUILD_TAG.search(document.source.partition(b"\npackage ")[0]):
        line, text = document.source.count(b"\n", 0, found.start()) + 1, found[1].decode(errors="replace")
        mark = Node(Kind.NAME, "", (), line, line, found[0])
        tags = [
            (sign, FALSE if name in _NEVER else mark.like(Kind.NAME, f"target {name}" if sign else name))
            for sign, name in re.findall(r"(!?)([\w.]+)", text)
        ]
        parts = [negated(tag) if sign else tag for sign, tag in tags]
        whole = parts[0] if len(parts) == 1 else mark.like(Kind.BINARY, "or" if "||" in text else "and", *parts)
        yield mark.like(Kind.OTHER, "build", whole)


def _ginkgo(call: Node, scope: Scope) -> Part | None:
    if re.fullmatch("[FPX]?(It|Specify)", call.called):
        return "test"
    if re.fullmatch("[FPX]?(Describe|Context|When)", call.called):
        return "group"
    return "hook" if call.called.endswith("BeforeEach") else None


def read_mark(mark: Node, scope: Scope) -> Iterator[Effect]:
    if mark.name == "build":
        yield Skip(mark, negated(mark.first))
    elif re.match("F[A-Z]", mark.called):
        yield Focus(mark)
    elif re.match("[PX][A-Z]", mark.called):
        yield Skip(mark)


def read_call(call: Node, scope: Scope) -> Iterator[Effect]:
    name, owner = call.called, call.receiver
    is_own = bool(_HANDLE.search(owner.dotted)) or not owner
    if call.callee.key == "panic" or (name.startswith("Fatal") and owner) or (is_own and _fails(call)):
        yield Fail()
    elif is_own and name in ("Skip", "Skipf", "SkipNow"):
        yield Skip(call)
    elif name in ("To", "ToNot", "NotTo", "Should", "ShouldNot") and owner.called in ("Expect", "Eventually"):
        claims = _asserted(call.argument(0).called, [owner.argument(0), *call.argument(0).arguments])
        yield from say.opposite(claims) if "Not" in name else claims
    elif re.search(r"(^|[./])(assert|require|Assert|Require)(\.New)?$|^(s|suite)$", scope.qualified(owner)):
        yield from _testify(call, in_suite=owner.key in ("s", "suite"))


def _fails(call: Node) -> bool:
    """`Error` with no arguments reads an error's message."""
    is_report = call.called in ("Error", "Errorf") and call.callee.kind is Kind.MEMBER and bool(call.arguments)
    return is_report or call.called in ("Fail", "FailNow")


def _testify(call: Node, in_suite: bool) -> Iterator[Effect]:
    name = call.called if call.called in _ASSERTS else call.called.removesuffix("f")
    takes_handle = not in_suite and call.receiver.kind is Kind.NAME and bool(_HANDLE.search(call.argument(0).dotted))
    if name in ("Fail", "FailNow"):
        yield Fail()
    elif name.startswith("ObjectsAre") or _is_fake_handle(call.argument(0)):  # nothing, or no real test, hears of it
        return
    elif name in _ASSERTS or name.startswith("In") or not (in_suite or name == "New"):
        yield from _asserted(name, call.arguments[1:] if takes_handle else call.arguments)


def _is_fake_handle(node: Node) -> bool:
    """Tells whether this is `new(testing.T)` or `&testing.T{}`."""
    return "testing.T" in (node.argument(0).dotted, node.operand.name)


def _asserted(name: str, given: list[Node]) -> list[Claim]:
    first, second, third = [*given, NOTHING, NOTHING, NOTHING][:3]
    if name in ("InDelta", "InEpsilon", "InDeltaSlice"):
        return say.equal(second, first, say.size(third))
    if name in _ASSERTS:
        return _ASSERTS[name](first, second) if first else []
    return [Claim(Relation.UNKNOWN, first, first.like(Kind.LIST, "", *given[1:]), name)]

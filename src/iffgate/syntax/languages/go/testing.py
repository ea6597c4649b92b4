"""How `go test` finds tests, and what the calls in them mean."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from iffgate.facts.checks import Relation, Skip
from iffgate.facts.tree import NOTHING, NULL, Kind, Node, negated
from iffgate.syntax import effects as say
from iffgate.syntax.document import Document
from iffgate.syntax.effects import Claim, Effect, Fail, Focus
from iffgate.syntax.languages import Found
from iffgate.syntax.languages.blocks import Blocks, Part
from iffgate.syntax.scope import Scope

_NAMED = re.compile(r"(Test|Fuzz)(?![a-z])\w*")
_DISCOVERED = re.compile(r"(^|/)[^/_.][^/]*_test\.go$")
_BUILD_TAG = re.compile(rb"^//go:build (.*)$", re.MULTILINE)
_HANDLE = re.compile(r"(^|\.)(t\d?|tb|tt|st|b|f|T|test)$")
_EMPTY = Node(Kind.LIST)

_ASSERTS: dict[str, Callable[[Node, Node], list[Claim]]] = {
    name: reader
    for names, reader in {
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
        "Contains ErrorContains Subset ContainSubstring": lambda a, b: [Claim(Relation.CONTAINS, a, b)],
        "NotContains": lambda a, b: [Claim(Relation.CONTAINS, a, b, "not")],
        "Regexp": lambda a, b: [Claim(Relation.CONTAINS, b, a)],
        "IsType": lambda a, b: [Claim(Relation.TYPE, b, a)],
        "Greater": lambda a, b: say.bound(a, ">", b),
        "GreaterOrEqual": lambda a, b: say.claims_of(a.like(Kind.BINARY, ">=", a, b)),
        "Less LessOrEqual": lambda a, b: say.bound(a, "<", b),
        "Positive": lambda a, _: say.bound(a, ">", Node(Kind.NUMBER, "0")),
        "Panics": lambda a, _: say.raises(a),
        "PanicsWithValue PanicsWithError": lambda a, b: say.raises(b, NOTHING, a),
        "NotPanics": lambda a, _: say.opposite(say.raises(a)),
    }.items()
    for name in names.split()
}


def find_tests(document: Document) -> Iterator[Found]:
    hidden = "" if _DISCOVERED.search(document.path) else "its file's name does not end in `_test.go`"
    around = Found("", NOTHING, 0, document.scope, marks=tuple(_build_tags(document)), hidden=hidden)
    functions = [node for node in document.statements if node.kind is Kind.FUNCTION]
    hooks = tuple(node for node in functions if node.name in ("SetupTest", "SetupSuite"))
    for node in functions:
        runs_itself = node.name.startswith("Example") and re.search(rb"(?i)// *(unordered )?output:", node.code)
        if runs_itself or (_NAMED.fullmatch(node.name) and node.name != "TestMain"):
            in_suite = any(mark.kind is Kind.PAIR for mark in node.marks)
            yield replace(around, name=node.name, function=node, line=node.line, setup=hooks if in_suite else ())
    if b"onsi/ginkgo" in document.source:
        yield from Blocks(_ginkgo).find([node for node in document.statements if node.kind is Kind.ASSIGN], around)


def _build_tags(document: Document) -> Iterator[Node]:
    if found := _BUILD_TAG.search(document.source.partition(b"\npackage ")[0]):
        line = document.source.count(b"\n", 0, found.start()) + 1
        tags = Node(Kind.NAME, found[1].decode(errors="replace"), (), line, line, found[0])
        yield tags.like(Kind.OTHER, "build", tags)


def _ginkgo(call: Node, scope: Scope) -> Part | None:
    if re.fullmatch("[FPX]?(It|Specify)", call.called):
        return "test"
    if re.fullmatch("[FPX]?(Describe|Context|When)", call.called):
        return "group"
    return "hook" if call.called.endswith("BeforeEach") else None


def read_mark(mark: Node, scope: Scope) -> Iterator[Effect]:
    if mark.name == "build":
        yield Skip(mark, NOTHING if mark[0].name in ("ignore", "never", "skip") else negated(mark[0]))
    elif re.match("F[A-Z]", mark.called):
        yield Focus(mark)
    elif re.match("[PX][A-Z]", mark.called):
        yield Skip(mark)


def read_call(call: Node, scope: Scope) -> Iterator[Effect]:
    name, owner = call.called, call[0][0]
    if call[0].key in ("panic", "Fail"):
        yield Fail()
    elif call[0].key == "Skip":
        yield Skip(call)
    elif _HANDLE.search(owner.dotted) or name.startswith("Fatal"):
        if name in ("Fail", "FailNow") or (re.fullmatch("(Error|Fatal)f?", name) and call.arguments):
            yield Fail()
        elif name in ("Skip", "Skipf", "SkipNow"):
            yield Skip(call)
    elif name in ("To", "ToNot", "NotTo", "Should", "ShouldNot") and owner.called in ("Expect", "Eventually"):
        matcher = call[1]
        claims = (
            say.equal(owner[1], matcher[1])
            if matcher.called == "Equal"
            else _asserted(matcher.called, [owner[1], *matcher.arguments])
        )
        yield from say.opposite(claims) if "Not" in name else claims
    elif re.search(r"(^|[./])(assert|require|Assert|Require)(\.New)?$|^(s|suite)$", scope.qualified(owner)):
        takes_handle = owner.kind is Kind.NAME and owner.name not in ("s", "suite") and _HANDLE.search(call[1].dotted)
        if name.removesuffix("f") in ("Fail", "FailNow"):
            yield Fail()
        elif name != "New" and (name.removesuffix("f") in _ASSERTS or owner.name not in ("s", "suite")):
            yield from _asserted(name, call.arguments[1:] if takes_handle else call.arguments)


def _asserted(name: str, given: list[Node]) -> list[Claim]:
    name = name if name in _ASSERTS else name.removesuffix("f")
    first, second, third = [*given, NOTHING, NOTHING, NOTHING][:3]
    if name in ("InDelta", "InEpsilon", "InDeltaSlice"):
        return say.equal(second, first, say.size(third))
    if name in _ASSERTS:
        return _ASSERTS[name](first, second) if first else []
    return [Claim(Relation.UNKNOWN, first, first.like(Kind.LIST, "", *given[1:]), name)]

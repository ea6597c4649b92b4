"""Finds tests that are written as nested calls: `describe("title", () => { it("title", ...) })`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from iffgate.core.facts.checks import Hidden, HiddenBy
from iffgate.core.facts.tree import NOTHING, Kind, Node, negated
from iffgate.gather.code.language import Found
from iffgate.gather.code.scope import Scope
from iffgate.util.records import record

Part = Literal["test", "group", "hook", "setting"]


@record
class Blocks:
    classify: Callable[[Node, Scope], Part | None]
    is_private: Callable[[str], bool] = lambda _: False
    """Whether no other file can call the function of this name."""

    def find(self, statements: Sequence[Node], around: Found) -> Iterator[Found]:
        """`around` holds what the groups so far hand down."""
        scope = around.scope.declare(list(statements))
        parts = [(node, self.classify(node, scope) if node.kind is Kind.CALL else None) for node in statements]
        setup = [
            _callback(node, scope) if part == "hook" else node for node, part in parts if part in ("hook", "setting")
        ]
        around = replace(around, scope=scope, setup=(*around.setup, *setup))
        for node, part in parts:
            if part in ("test", "group"):
                yield from self._declared(node, part, around)
            elif node.kind is Kind.FUNCTION:
                yield from self._wrapped(node, statements, around)
            elif part is None:
                yield from self._inside(node, around)
            if leaves := _leaves_if(node):
                around = _marked(around, node, "skipIf", leaves)

    def _declared(self, call: Node, part: Part | None, around: Found) -> Iterator[Found]:
        callback, first = _callback(call, around.scope), call.argument(0)
        title = _title(first) if first.kind is not Kind.FUNCTION else first.name
        options = [each for each in call.arguments[1:] if each.kind is Kind.LIST]
        marks = (*around.marks, call.like(Kind.CALL, "", call.callee, *options))
        marks[-1].code = call.callee.code if not options else b" ".join(each.code for each in marks[-1].kids)
        if part == "group":
            yield from self.find(callback.body.kids, replace(around, groups=(*around.groups, title), marks=marks))
            return
        function = call.like(Kind.FUNCTION, "", *callback.kids) if callback else _calling(call)
        yield replace(around, name=title, function=function, line=call.line, marks=marks)

    def _wrapped(self, function: Node, beside: Sequence[Node], around: Found) -> list[Found]:
        """A function declares its tests only when it is called."""
        tests, name = list(self._inside(function, around)), function.name
        if not (tests and name and self.is_private(name)):
            return tests
        if any(name in node.words and name in node.names for node in beside if node is not function):
            return tests
        uncalled = Hidden(HiddenBy.CODE, f"nothing calls `{name}`, which holds it")
        return [replace(test, hidden=test.hidden or uncalled) for test in tests]

    def _inside(self, node: Node, around: Found) -> Iterator[Found]:
        """Tests that a loop, a condition or a wrapper declares."""
        if node.kind is Kind.BLOCK:
            yield from self.find(node.kids, around)
        elif node.kind is Kind.IF:
            yield from self._inside(node.then, _marked(around, node.condition, "skipIf", negated(node.condition)))
            yield from self._inside(node.otherwise, _marked(around, node.condition, "skipIf", node.condition))
        elif node.kind is Kind.LOOP:
            yield from self._inside(node.body, _marked(around, node.iterable, "each", node.iterable))
        elif node.called in ("forEach", "map") and node.receiver:
            yield from self._inside(node.argument(0), _marked(around, node.receiver, "each", node.receiver))
        elif node.kind is Kind.CALL and self.classify(node, around.scope) in ("test", "group"):
            yield from self.find([node], around)
        elif node.kind in (Kind.FUNCTION, Kind.CALL, Kind.TRY, Kind.ASSIGN, Kind.UNARY, Kind.RETURN):
            for kid in node.kids:
                yield from self._inside(kid, around)


def _marked(around: Found, place: Node, name: str, value: Node) -> Found:
    """Says what a loop or a condition does in the words of a runner's own mark."""
    callee = place.like(Kind.CALL, "", place.like(Kind.MEMBER, name, Node(Kind.NAME, "describe")), value)
    return replace(around, marks=(*around.marks, place.like(Kind.CALL, "", callee)))


def _leaves_if(node: Node) -> Node:
    if node.kind is Kind.RETURN:
        return node.like(Kind.CONSTANT, "true")
    return node.condition if node.then.last.kind is Kind.RETURN else NOTHING


def _callback(call: Node, scope: Scope) -> Node:
    given = [
        scope.value(each) if position or len(call.arguments) == 1 else each
        for position, each in enumerate(call.arguments)
    ]
    wrapped = (kid for each in given if each.kind is Kind.CALL for kid in each.arguments)
    return next((each for each in (*given, *wrapped) if each.kind is Kind.FUNCTION), NOTHING)


def _calling(call: Node) -> Node:
    """A test whose body is made elsewhere, or is missing."""
    return call.like(Kind.FUNCTION, "", NOTHING, NOTHING, call.like(Kind.BLOCK, "", *call.arguments[1:]))


def _title(node: Node) -> str:
    if node.kind is Kind.STRING:
        return node.name
    pieces = node.kids if node.name in ("template", "+") else [node]
    return "".join(piece.name if piece.kind is Kind.STRING else f"${{{piece.text}}}" for piece in pieces)

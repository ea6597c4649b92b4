"""How JUnit finds tests, and what its annotations mean."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from iffgate.core.facts.checks import ABSTRACT, Skip
from iffgate.core.facts.tree import NOTHING, Kind, Node, negated, truth
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Effect, Retry, Table
from iffgate.gather.code.document import Document
from iffgate.gather.code.language import Found
from iffgate.gather.code.scope import Scope

_DISCOVERED = re.compile(r"(^|/)(Test[^/]*|IT[^/]*|[^/]*(Tests?|TestCase|IT|ITCase))\.java$")
_TESTS = re.compile(r"(Parameterized|Repeated|Retrying|RepeatedIfExceptions|\w+)?Test|TestFactory|TestTemplate|Theory")


def _name(mark: Node) -> str:
    return mark.dotted.rpartition(".")[2]


def _has(node: Node, pattern: str | re.Pattern[str]) -> bool:
    return any(re.fullmatch(pattern, _name(mark)) for mark in node.marks)


def find_tests(document: Document) -> Iterator[Found]:
    for node in document.statements:
        if node.kind is Kind.CLASS:
            hidden = "" if _DISCOVERED.search(document.path) else "its class's name is not one that Maven collects"
            hidden = ABSTRACT if _has(node, "abstract") else hidden
            yield from _tests(node, Found("", NOTHING, 0, document.scope, hidden=hidden))


def _tests(owner: Node, around: Found) -> Iterator[Found]:
    members = owner.body.kids
    hooks = [
        node
        for node in members
        if node.kind is Kind.FUNCTION and (_has(node, "Before(Each|All|Class)?") or node.name == "setUp")
    ]
    fakes = [node for node in members if node.kind is Kind.ASSIGN and node[1].called.lower() == "mock"]
    around = replace(
        around,
        scope=around.scope.declare(list(members)),
        groups=(*around.groups, owner.name),
        marks=(*around.marks, *owner.marks),
        setup=(*around.setup, *fakes, *hooks),
    )
    is_junit3 = any(base.key.endswith("TestCase") for base in owner[1].kids)
    for node in members:
        if node.kind is Kind.CLASS:
            hidden = around.hidden if _has(node, "Nested|static") else f"its class `{node.name}` lacks `@Nested`"
            yield from _tests(node, replace(around, hidden=hidden))
        elif node.kind is Kind.FUNCTION and (
            _has(node, _TESTS) or (is_junit3 and node.name.startswith("test") and _is_bare(node, members))
        ):
            yield replace(
                around,
                name=node.name,
                function=node,
                line=node[1].line,
                marks=(*around.marks, *(_with_source(mark, node) for mark in node.marks)),
                hidden="JUnit does not run a private or static method"
                if _has(node, "private|static")
                else around.hidden,
                display_name=next((mark[1].name for mark in node.marks if _name(mark) == "DisplayName"), ""),
            )


def _is_bare(method: Node, members: Sequence[Node]) -> bool:
    """JUnit 3 goes by names, and a class that has annotated tests is not run by it."""
    annotated = any(node.kind is Kind.FUNCTION and _has(node, _TESTS) for node in members)
    return not annotated and not method[1].kids and not _has(method, "private|static")


def _with_source(mark: Node, test: Node) -> Node:
    """`@MethodSource` with no name means the method that is named like the test."""
    if _name(mark) == "MethodSource" and not mark[1]:
        return mark.like(Kind.CALL, "", mark[0], mark.like(Kind.STRING, test.name))
    return mark


def read_mark(mark: Node, scope: Scope) -> Iterator[Effect]:
    name = _name(mark)
    if name in ("Disabled", "Ignore") or truth(mark.argument(None, "enabled")) is False:
        yield Skip(mark)
    elif name.startswith(("Disabled", "Enabled")):
        yield Skip(mark, mark if name.startswith("Disabled") else negated(mark))
    elif name == "CsvSource":
        yield Table(_csv(mark.argument(0, "value", "textBlock")))
    elif name == "ValueSource":
        yield Table(mark[1][1])
    elif name == "MethodSource":
        yield Table(say.outcome(scope.definition(mark[1].name)))
    elif name in ("RetryingTest", "RepeatedIfExceptionsTest", "Retry", "Flaky"):
        yield Retry(mark)
    elif error := mark.argument(None, "expected", "expectedExceptions"):
        yield from say.raises(NOTHING, error)


def _csv(source: Node) -> Node:
    """A row to a string, or to a line of a text block."""
    rows = []
    for string in source.kids or [source]:
        lines = ((string.line + at, text.strip()) for at, text in enumerate(string.name.split("\n")))
        for line, text in ((line, text) for line, text in lines if text[:1] not in "#"):
            cells = [_cell(cell.strip()) for cell in re.split("[,|]", text)]
            rows.append(Node(Kind.LIST, "", cells, line, line, text.encode()))
    return source.like(Kind.LIST, "", *rows)


def _cell(text: str) -> Node:
    if text in ("true", "false"):
        return Node(Kind.CONSTANT, text)
    is_number = re.fullmatch(r"-?\d+(\.\d+)?", text)
    return Node(Kind.NUMBER, text.removesuffix(".0")) if is_number else Node(Kind.STRING, text.strip("'"))

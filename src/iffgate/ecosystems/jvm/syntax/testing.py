"""How JUnit finds tests, and what its annotations mean."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from iffgate.core.facts.checks import Hidden, HiddenBy, Skip
from iffgate.core.facts.skip_conditions import quarantine
from iffgate.core.facts.tree import NOTHING, Kind, Node, negated, truth
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Effect, Retry, Table
from iffgate.gather.code.document import Document
from iffgate.gather.code.language import Found
from iffgate.gather.code.scope import Scope

_DISCOVERED = re.compile(r"(^|/)(Test[^/]*|IT[^/]*|[^/]*(Tests?|TestCase|IT|ITCase))\.java$")
_MISNAMED = Hidden(HiddenBy.NAME, "its class's name is not one that Maven collects")
_ABSTRACT = Hidden(HiddenBy.ABSTRACT, "its class is abstract")
_NOT_RUN = Hidden(HiddenBy.CODE, "JUnit does not run a private or static method")
_TESTS = re.compile(r"(Parameterized|Repeated|Retrying|RepeatedIfExceptions|\w+)?Test|TestFactory|TestTemplate|Theory")


def _name(mark: Node) -> str:
    return mark.dotted.rpartition(".")[2]


def _has(node: Node, pattern: str | re.Pattern[str]) -> bool:
    return any(re.fullmatch(pattern, _name(mark)) for mark in node.marks)


def find_tests(document: Document) -> Iterator[Found]:
    for node in document.statements:
        if node.kind is Kind.CLASS:
            hidden = None if _DISCOVERED.search(document.path) else _MISNAMED
            if "/resources/" in document.path and "/java/" not in document.path:
                hidden = Hidden(HiddenBy.NAME, "files among the resources are not compiled")
            hidden = _ABSTRACT if _has(node, "abstract") else hidden
            yield from _tests(node, Found("", NOTHING, 0, document.scope, hidden=hidden))


def _tests(owner: Node, around: Found) -> Iterator[Found]:
    members = owner.body.kids
    hooks = [
        node
        for node in members
        if node.kind is Kind.FUNCTION and (_has(node, "Before(Each|All|Class)?") or node.name == "setUp")
    ]
    fakes = [node for node in members if node.kind is Kind.ASSIGN and node.value.called.lower() == "mock"]
    around = replace(
        around,
        scope=around.scope.declare(list(members)),
        groups=(*around.groups, owner.name),
        marks=(*around.marks, *owner.marks),
        setup=(*around.setup, *fakes, *hooks),
    )
    is_junit3 = any(base.key.endswith("TestCase") for base in owner.bases.kids)
    for node in members:
        if node.kind is Kind.CLASS:
            not_nested = Hidden(HiddenBy.CODE, f"its class `{node.name}` lacks `@Nested`")
            hidden = around.hidden if _has(node, "Nested|static") else not_nested
            yield from _tests(node, replace(around, hidden=hidden))
        elif node.kind is Kind.FUNCTION and (
            _has(node, _TESTS) or (is_junit3 and node.name.startswith("test") and _is_bare(node, members))
        ):
            yield replace(
                around,
                name=node.name,
                function=node,
                line=node.parameters.line,
                marks=(*around.marks, *(_with_source(mark, node) for mark in node.marks)),
                hidden=_NOT_RUN if _has(node, "private|static") else around.hidden,
                display_name=next(
                    (mark.argument(0, "value").name for mark in node.marks if _name(mark) == "DisplayName"), ""
                ),
            )


def _is_bare(method: Node, members: Sequence[Node]) -> bool:
    """JUnit 3 goes by names, and a class that has annotated tests is not run by it."""
    annotated = any(node.kind is Kind.FUNCTION and _has(node, _TESTS) for node in members)
    return not annotated and not method.parameters.kids and not _has(method, "private|static")


def _with_source(mark: Node, test: Node) -> Node:
    """`@MethodSource` with no name means the method that is named like the test."""
    if _name(mark) == "MethodSource" and not mark.all_arguments:
        return mark.like(Kind.CALL, "", mark.callee, mark.like(Kind.STRING, test.name))
    return mark


def read_mark(mark: Node, scope: Scope) -> Iterator[Effect]:
    name = _name(mark)
    if name in ("Disabled", "Ignore") or truth(mark.argument(None, "enabled")) is False:
        yield Skip(mark)
    elif name.startswith(("Disabled", "Enabled")):
        yield Skip(mark, mark if name.startswith("Disabled") else negated(mark))
    elif condition := quarantine(mark):
        yield Skip(mark, condition)
    elif name == "CsvSource":
        yield Table(_csv(mark.argument(0, "value", "textBlock")))
    elif name == "ValueSource":
        yield Table(mark.last_argument.value)
    elif name in ("MethodSource", "FieldSource"):
        sources = mark.argument(0, "value")
        yield from (Table(say.outcome(scope.definition(each.name))) for each in sources.kids or [sources])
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

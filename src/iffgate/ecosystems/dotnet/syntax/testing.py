"""How xUnit, NUnit and MSTest find tests, and what their attributes mean."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from iffgate.core.facts.checks import Hidden, HiddenBy, Skip
from iffgate.core.facts.skip_conditions import quarantine
from iffgate.core.facts.tree import NOTHING, TRUE, Kind, Node, negated, truth
from iffgate.ecosystems.dotnet.syntax.assertions import NUNIT_TEST
from iffgate.ecosystems.dotnet.syntax.directives import Branch, branches
from iffgate.ecosystems.dotnet.syntax.grammar import type_argument
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Effect, Retry, Table
from iffgate.gather.code.document import Document
from iffgate.gather.code.language import Found
from iffgate.gather.code.scope import Scope

_XUNIT = re.compile(r"\w*(Fact|Theory)(?![a-z]|Data)\w*")
_MSTEST = re.compile(r"\w*TestMethod")
_NUNIT = re.compile(r"Test|TestCase|TestCaseSource")
_HOOKS = re.compile(r"(OneTime|TestFixture)?SetUp|(Test|Class)Initialize|Before")
_ROWS = ("InlineData", "TestCase", "DataRow", "Arguments")
_ROW_SOURCES = ("MemberData", "TestCaseSource", "DynamicData", "MethodDataSource")
_ROW_LABELS = ("TestName", "DisplayName", "TestDisplayName", "Description", "Category")
_ONLY_IF = "#if"


def _has(node: Node, pattern: str | re.Pattern[str]) -> bool:
    return any(re.fullmatch(pattern, mark.called or mark.name) for mark in node.marks)


def find_tests(document: Document) -> Iterator[Found]:
    conditional = branches(document.source)
    for node in document.statements:
        if node.kind is Kind.CLASS:
            yield from _tests(node, Found("", NOTHING, 0, document.scope), conditional)


def _tests(owner: Node, around: Found, conditional: Sequence[Branch]) -> Iterator[Found]:
    members = owner.body.kids
    methods = [node for node in members if node.kind is Kind.FUNCTION]
    hooks = [node for node in methods if _has(node, _HOOKS) or node.name in (owner.name, "InitializeAsync")]
    fakes = [
        node for node in members if node.kind is Kind.ASSIGN and re.search("Mock|Substitute|Fake", node.value.dotted)
    ]
    is_nunit = any(_has(node, _NUNIT) for node in methods)
    dialect = [Node(Kind.ASSIGN, "=", [Node(Kind.NAME, NUNIT_TEST), TRUE])] if is_nunit else []
    around = replace(
        around,
        scope=around.scope.declare([*members, *dialect]),
        groups=(*around.groups, owner.name),
        marks=(*around.marks, *(mark for mark in owner.marks if mark.kind is Kind.CALL)),
        setup=(*fakes, *hooks),
    )
    for node in members:
        if node.kind is Kind.CLASS:
            yield from _tests(node, around, conditional)
        elif node.kind is Kind.FUNCTION and any(_has(node, pattern) for pattern in (_XUNIT, _MSTEST, _NUNIT)):
            names = (mark.argument(None, "DisplayName").name for mark in node.marks)
            yield replace(
                around,
                name=node.name,
                function=node,
                line=node.parameters.line,
                marks=(*around.marks, *node.marks, *_conditions(node, conditional)),
                hidden=_why_hidden(node, owner),
                display_name=next(filter(None, names), ""),
            )


def _conditions(method: Node, conditional: Sequence[Branch]) -> Iterator[Node]:
    """Yields a mark for each `#if` around a method, or around every attribute that makes it a test."""
    telling = [mark for mark in method.marks if any(each.fullmatch(mark.called) for each in (_XUNIT, _MSTEST, _NUNIT))]
    for lines, condition in conditional:
        if all(mark.line in lines for mark in telling):
            code = b"#if " + bytes(condition.code)
            yield Node(Kind.CALL, "", [Node(Kind.NAME, _ONLY_IF), condition], condition.line, condition.line, code)


def _why_hidden(method: Node, owner: Node) -> Hidden | None:
    """xUnit runs methods of any visibility. A partial class may have its attribute and modifiers in another file."""
    is_partial = bool(re.search(rf"\bpartial\s+class\s+{re.escape(owner.name)}\b", owner.text[:2000]))
    if _has(owner, "abstract"):
        return Hidden(HiddenBy.ABSTRACT, "its class is abstract")
    if _has(method, _XUNIT):
        return None if _has(owner, "public") or is_partial else Hidden(HiddenBy.NAME, "its class is not public")
    if not _has(method, "public"):
        return Hidden(HiddenBy.CODE, "the runner does not run a method that is not public")
    if _has(method, _MSTEST) and not _has(owner, r"\w*TestClass") and not is_partial:
        return Hidden(HiddenBy.ABSTRACT, f"its class `{owner.name}` lacks `[TestClass]`")
    return None


def read_mark(mark: Node, scope: Scope) -> Iterator[Effect]:
    name = mark.called
    if name in _ROWS:
        yield Table(mark.like(Kind.LIST, "", *_row(mark)))
    elif name in _ROW_SOURCES:
        source = next((each.name for each in mark.arguments if each.kind is Kind.STRING), "")
        yield Table(_rows_of(scope.definition(source)))
    elif name == _ONLY_IF:
        yield Skip(mark, negated(mark.argument(0)))
    elif name in ("Ignore", "Explicit", "Skip") or _is_switched_off(mark):
        yield Skip(mark, _skip_condition(mark))
    elif name in ("Platform", "OSCondition", "CICondition") or re.match("SkipOn|SkipIf|SkipUnless", name):
        yield Skip(mark, mark)
    elif condition := quarantine(mark):
        yield Skip(mark, condition)
    elif name.startswith("ExpectedException"):
        yield from say.raises(NOTHING, mark.argument(0) or type_argument(mark))
    if name.startswith("Retry"):
        yield Retry(mark)


def _is_switched_off(mark: Node) -> bool:
    return bool(truth(mark.argument(None, "Skip", "Ignore", "IgnoreReason", "IgnoreMessage", "Explicit"))) or (
        mark.argument(None, "Skip").kind in (Kind.NAME, Kind.MEMBER)
    )


def _skip_condition(mark: Node) -> Node:
    """xUnit's `SkipWhen` and `SkipUnless` name the property that decides."""
    if named := mark.argument(None, "SkipWhen"):
        return named.like(Kind.NAME, named.name)
    if named := mark.argument(None, "SkipUnless"):
        return negated(named.like(Kind.NAME, named.name))
    return NOTHING


def _row(mark: Node) -> list[Node]:
    """Returns the one row that an attribute gives, or none if the attribute skips it."""
    if _is_switched_off(mark):
        return []
    cells = [each.value or each for each in mark.all_arguments if each.label.name not in _ROW_LABELS]
    return [mark.like(Kind.LIST, "", *cells)]


def _rows_of(source: Node) -> Node:
    """Returns the rows of a field, a property or a method, which may yield them one by one."""
    yielded = [step.first for step in source.body.kids if step.kind is Kind.OTHER and step.name == "yield"]
    table = source.like(Kind.LIST, "", *yielded) if yielded else say.outcome(source)
    rows = [_without_name(row) for row in table.kids if not {"Ignore", "Explicit"} & set(row.dotted.split("."))]
    return table.like(Kind.LIST, "", *rows) if table.kind is Kind.LIST else table


def _without_name(row: Node) -> Node:
    return row.receiver if row.called in ("SetName", "SetDescription", "SetArgDisplayNames") else row

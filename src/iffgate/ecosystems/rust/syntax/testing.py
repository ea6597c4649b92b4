"""How `cargo test` finds tests, and what attributes and macros mean to them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from iffgate.core.facts.checks import Mock, Relation, Skip
from iffgate.core.facts.tree import FALSE, NOTHING, TRUE, Kind, Node, negated
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Claim, Effect, Fail, Retry, Table
from iffgate.gather.code.document import Document
from iffgate.gather.code.language import Found
from iffgate.gather.code.scope import Scope

_TESTS = re.compile(r"(\w+\.)*(\w*test|test_case|quickcheck)")


def find_tests(document: Document) -> Iterator[Found]:
    return _tests(document.root.kids, Found("", NOTHING, 0, Scope())) if b"test" in document.source else iter(())


def _tests(items: Sequence[Node], around: Found) -> Iterator[Found]:
    inner = [node.first for node in items if node.name == "inner_attribute"]
    around = replace(around, scope=around.scope.declare(list(items)), marks=(*around.marks, *inner))
    for node in items:
        if node.kind is Kind.MODULE:
            inside = replace(around, groups=(*around.groups, node.name), marks=(*around.marks, *node.marks))
            yield from _tests(node.body.kids, inside)
        elif node.kind is Kind.FUNCTION and any(_TESTS.fullmatch(mark.dotted) for mark in node.marks):
            yield replace(
                around, name=node.name, function=node, line=node.parameters.line, marks=(*around.marks, *node.marks)
            )
        elif node.kind is Kind.CALL:
            yield from _in_macro(node, around)


def _in_macro(call: Node, around: Found) -> Iterator[Found]:
    """Items inside `proptest! { ... }` and its kin, or a call of a macro that writes tests."""
    writes_tests = "test" in call.called or "test]" in around.scope.definition(call.called.removesuffix("!")).key
    # As in `cli_test!(#[ignore] name, |cmd| ...)`.
    marks = tuple(takewhile(lambda each: f"#[{each.text}".encode() in bytes(call.code[:2000]), call.all_arguments))
    first, *others = call.all_arguments[len(marks) :] or [NOTHING]
    around = replace(around, marks=(*around.marks, *marks))
    if re.search(rb"#\[[\w:]*test", call.code) and first.kind is Kind.BLOCK:
        yield from _tests(first.kids, around)
    elif writes_tests and first.first.kind is Kind.FUNCTION and first.kind is Kind.BLOCK:  # as in `quickcheck!`
        functions = (node for node in first.kids if node.kind is Kind.FUNCTION)
        yield from (replace(around, name=each.name, function=each, line=each.parameters.line) for each in functions)
    elif writes_tests and first:
        asserter = Node(Kind.NAME, f"assert_{call.called}")
        if first.kind is Kind.NAME:
            name, check = first.name, call.like(Kind.CALL, "", asserter, *others)
        else:  # a table, with a test to a row
            rows = call.like(Kind.LIST, "", first, *others)
            name, check = call.called, call.like(Kind.LOOP, "", NOTHING, rows, call.like(Kind.CALL, "", asserter))
        body = call.last.body if call.last.kind is Kind.FUNCTION else call.like(Kind.BLOCK, "", check)
        yield replace(around, name=name, function=call.like(Kind.FUNCTION, "", NOTHING, NOTHING, body), line=call.line)


def read_mark(mark: Node, scope: Scope) -> Iterator[Effect]:
    name = mark.dotted.rpartition(".")[2]
    predicate, *attributes = mark.all_arguments or [NOTHING]
    if name == "ignore":
        yield Skip(mark)
    elif name == "cfg":
        yield Skip(mark, negated(_configured(predicate)))
    elif name == "cfg_attr" and any((each.dotted or each.label.dotted) == "ignore" for each in attributes):
        yield Skip(mark, _configured(predicate))
    elif name == "should_panic":
        yield from say.raises(NOTHING, NOTHING, mark.argument(0, "expected"))
    elif "case" in mark.dotted.split(".") or name == "test_case":
        yield Table(mark.like(Kind.LIST, "", mark.like(Kind.LIST, "", *mark.all_arguments)))
    elif name in ("retry", "flaky_test"):
        yield Retry(mark)


def _configured(predicate: Node) -> Node:
    """A `cfg` predicate as a condition, in a test build."""
    parts = [_configured(each) for each in predicate.all_arguments]
    if predicate.called == "not" and parts:
        return negated(parts[0])
    if predicate.called in ("all", "any"):
        empty = TRUE if predicate.called == "all" else FALSE
        return predicate.like(Kind.BINARY, "and" if predicate.called == "all" else "or", *parts) if parts else empty
    if predicate.kind is Kind.ASSIGN:
        return predicate.like(Kind.PAIR, "", *predicate.kids)
    return TRUE if predicate.key == "test" else predicate


def read_call(call: Node, scope: Scope) -> Iterator[Effect]:
    name, first, second = call.called.removeprefix("debug_").removeprefix("prop_"), call.argument(0), call.argument(1)
    if name == "assert!":
        yield from say.claims_of(first)
    elif name in ("assert_eq!", "assert_data_eq!", "assert_str_eq!", "eqnice!"):
        yield from say.equal(first, second)
    elif name == "assert_ne!":
        yield from say.differs(first, second)
    elif re.fullmatch(r"assert_(abs_diff|relative|approx|float|ulps)_eq!", name):
        yield from say.equal(first, second, say.size(say.outcome(call.argument(2))) if call.argument(2) else 1e-9)
    elif re.fullmatch(r"assert_\w*snapshot!", name):
        yield Claim(Relation.EQUALS, first, second)
    elif name in ("panic!", "unreachable!"):
        yield Fail()
    elif re.fullmatch(r"skip\w*!|\w+_or_skip!", name):  # a macro of the project's, which returns from the test
        yield Skip(call, call)
    elif re.match(r"Mock[A-Z]\w*\.(new|default)$", call.dotted):
        yield Mock(call, scope.qualified(call))
    elif name in ("unwrap_err", "expect_err"):
        yield from (replace(claim, implicit=True) for claim in say.raises(call.receiver))

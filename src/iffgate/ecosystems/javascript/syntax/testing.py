"""How JavaScript's runners find tests, and what the words around `it` and `describe` mean."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from iffgate.core.facts.checks import Check, Hidden, HiddenBy, Inert, Skip
from iffgate.core.facts.tree import NOTHING, Kind, Node, negated, truth
from iffgate.gather.code.call_meanings import Effect, Focus, Retry, Table
from iffgate.gather.code.document import Document
from iffgate.gather.code.language import Found
from iffgate.gather.code.nested_tests import Blocks, Part
from iffgate.gather.code.scope import Scope

_DISCOVERED = re.compile(r"[._-](test|spec|test-d|cy|e2e)\.\w+$|(^|/)(__tests__/|tests?\.\w+$)")
_DISCOVERED_BY_AVA = re.compile(r"(^|/)tests?(/(?!_|helpers?/|fixtures?/)[^/]+)+$")
_MISNAMED = Hidden(HiddenBy.NAME, "its file's name is not one that test runners collect")
_RUNNER = r"(?:vitest|node:test|bun:test|mocha|@jest/globals|@playwright/test|tap|Deno|QUnit)\."
_WORDS = r"""(?x) (?:\.(?: only | skip | todo | fixme | failing | fails | fail | each | for | concurrent | sequential
                         | serial | parallel | skipIf | runIf | if ))*"""
_TEST = re.compile(r"(?x) [xf]?(?:it|test|specify)" + _WORDS[4:])
_GROUP = re.compile(r"(?x) (?:test\.)?[xf]?(?:describe|context|suite)" + _WORDS[4:])
_HOOK = re.compile(r"(test\.)?(before(Each|All)?|setup|suiteSetup)")
_SETTING = re.compile(r"(jest|vi|mock|this|sinon|td)\.\w+.*|test\.(skip|fixme|fail|describe\.configure)")


def _runner_name(call: Node, scope: Scope) -> str:
    """The name with aliases followed, unless they lead away from the runners, as an extended `test` does."""
    choice, rest = _choice(call, scope), call.dotted.partition(".")[2]
    if choice:
        return ".".join(filter(None, ((choice.otherwise if _skips(choice.then) else choice.then).dotted, rest)))
    full = re.sub("^node:test$|^node:test(?=.(only|skip|todo)$)", "test", scope.qualified(call))
    full = re.sub(f"^{_RUNNER}", "", full)
    if _TEST.fullmatch(full) or _GROUP.fullmatch(full):
        return full
    is_wrapper = call.argument(0).kind is Kind.STRING and call.last_argument.kind is Kind.FUNCTION
    name = re.sub(r"^(?!before|after|set[uU]p|tear)[a-z]\w*Test\b", "test", call.dotted)  # made by `test.extend`
    return re.sub(r"^(it|test|describe)[A-Z_]\w*|^t\.(test)", r"\1\2", name) if is_wrapper else call.dotted


def _choice(call: Node, scope: Scope) -> Node:
    """The `windows ? it.skip : it` that a call goes through, if any."""
    while call.kind in (Kind.CALL, Kind.MEMBER):
        call = call.inner
    return value if (value := scope.value(call)).kind is Kind.IF else NOTHING


def _skips(runner: Node) -> bool:
    return bool(re.search(r"^x|\.(skip|todo|fixme|failing|fails)\b", runner.dotted))


def _classify(call: Node, scope: Scope) -> Part | None:
    name = _runner_name(call, scope)
    titled = call.argument(0).kind is Kind.STRING or call.argument(0).name == "template" or len(call.arguments) > 1
    if _GROUP.fullmatch(name):
        return "group"
    if _SETTING.fullmatch(name) and not (
        name.startswith("test.") and call.last_argument.kind is Kind.FUNCTION and titled
    ):
        return "setting"
    if _TEST.fullmatch(name) and titled:
        return "test"
    return "hook" if _HOOK.fullmatch(name) else None


def find_tests(document: Document) -> Iterator[Found]:
    is_found_by_ava = _DISCOVERED_BY_AVA.search(document.path) and re.search(rb"""from ["']ava["']""", document.source)
    is_found = _DISCOVERED.search(document.path) or is_found_by_ava or b"import.meta.vitest" in document.source
    hidden = None if is_found else _MISNAMED
    blocks = Blocks(_classify, lambda name: not _is_exported(name, document))
    return blocks.find(document.root.kids, Found("", NOTHING, 0, Scope(), hidden=hidden))


def _is_exported(name: str, document: Document) -> bool:
    """The neutral tree does not keep the word `export`."""
    return any(name in each for each in re.findall(r"\bexport\s+(?:\{[^{}]*|[^\n(]*)", document.source.decode()))


def read_mark(mark: Node, scope: Scope) -> Iterator[Effect]:
    """A mark is the call that declares a test or a group, with its options alone for arguments."""
    first, *words = _runner_name(mark, scope).split(".")
    if first.startswith("x") or {"skip", "todo", "fixme"} & set(words):
        yield Skip(mark)
    if (choice := _choice(mark, scope)) and _skips(choice.then) != _skips(choice.otherwise):
        yield Skip(mark, choice.condition if _skips(choice.then) else negated(choice.condition))
    if first.startswith("f") or "only" in words:
        yield Focus(mark)
    if {"failing", "fails", "fail"} & set(words) or truth(mark.argument(0).argument(None, "fails")):
        yield Skip(mark, expects_failure=True)
    for link in (node for node in mark.callee.walk(lambda kid: kid.kind in (Kind.CALL, Kind.MEMBER)) if node.called):
        if link.called in ("each", "for"):
            yield Table(_rows(link.argument(0)))
        elif link.called in ("skipIf", "runIf", "if"):
            yield Skip(mark, link.argument(0) if link.called == "skipIf" else negated(link.argument(0)))
    for options in mark.arguments:
        if value := options.argument(None, "skip", "todo"):
            yield Skip(mark, value)
        if truth(options.argument(None, "retry", "retries") or Node(Kind.NUMBER, "0")) is not False:
            yield Retry(mark)


def with_skipped_subtests(checks: Sequence[Check], function: Node) -> Sequence[Check]:
    """The `skip` of `t.test(title, { skip }, ...)` is a guard on that subtest's checks alone."""
    for call in function.body.walk() if b"skip" in bytes(function.code) else ():
        if call.called == "test" and (skip := call.argument(1).argument(None, "skip")) and truth(skip) is not False:
            inside, inert = set(call.last_argument.walk()), Inert.UNREACHABLE if truth(skip) else None
            checks = [
                replace(each, guards=(*each.guards, negated(skip)), inert=each.inert or inert)
                if each.node in inside
                else each
                for each in checks
            ]
    return checks


def _rows(table: Node) -> Node:
    """A table in a template string has a row to a line."""
    if table.name != "template":
        return table
    lines: dict[int, list[Node]] = {}
    for cell in table.kids:
        if cell.text.strip(" |\n") and (cell.kind is not Kind.STRING or cell.text != cell.name):
            lines.setdefault(cell.line, []).append(cell)
    rows = [Node(Kind.LIST, "", cells, line, line, b" | ".join(c.code for c in cells)) for line, cells in lines.items()]
    return table.like(Kind.LIST, "", *rows)

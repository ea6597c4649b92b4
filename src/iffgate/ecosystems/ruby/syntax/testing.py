"""How RSpec and Minitest find tests, and what the words around `it` and `describe` mean."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from iffgate.core.facts.checks import Hidden, HiddenBy, Skip
from iffgate.core.facts.skip_conditions import quarantine
from iffgate.core.facts.tree import NOTHING, TRUE, Kind, Node, negated, truth
from iffgate.ecosystems.ruby.syntax.assertions import SHARED_EXAMPLES, block_of
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Effect, Focus, Retry, Table
from iffgate.gather.code.document import Document
from iffgate.gather.code.language import Found
from iffgate.gather.code.matching import UNTITLED
from iffgate.gather.code.scope import Scope
from iffgate.util.records import record

_DISCOVERED = re.compile(r"_(spec|test)\.rb$|(^|/)(test|spec|tc)_[^/]*$")
_MISNAMED = Hidden(HiddenBy.NAME, "its file's name is not one that test runners collect")
_PRIVATE = Hidden(HiddenBy.CODE, "Minitest does not run a private method")
_GROUP = re.compile(r"[xf]?(describe|context|feature)|example_group|shared_(examples(_for)?|context)")
_TEST = re.compile(r"[xf]?(it|specify|example|scenario|its)|test|should|focus")
_HOOKS = ("before", "around", "setup", "background", "prepend_before")
_LETS = ("let", "let!", "subject", "subject!", "given", "given!", "let_it_be")


@record
class _Group:
    """What the groups and classes around a statement hand down to the tests in it."""

    found: Found
    lets: Mapping[str, Node]
    """The definition of each name that `let` and `subject` give, as an assignment."""

    def but(self, *, hidden: Hidden | None) -> "_Group":
        return replace(self, found=replace(self.found, hidden=hidden))

    def marked(self, mark: Node) -> "_Group":
        return replace(self, found=replace(self.found, marks=(*self.found.marks, mark)))

    def inside(self, title: str) -> "_Group":
        return replace(self, found=replace(self.found, groups=(*self.found.groups, title)))


def find_tests(document: Document) -> Iterator[Found]:
    hidden = None if _DISCOVERED.search(document.path) else _MISNAMED
    return _in_body(document.root.kids, _Group(Found("", NOTHING, 0, Scope(), hidden=hidden), {}))


def _in_body(statements: Sequence[Node], outer: _Group) -> Iterator[Found]:
    hooks = [hook for node in statements if (hook := _hook(node))]
    found = replace(outer.found, scope=outer.found.scope.declare(list(statements)), setup=(*outer.found.setup, *hooks))
    group = _Group(found, {**outer.lets, **{let.target.name: let for node in statements for let in _lets(node)}})
    last_by_name = {node.name: node for node in statements if node.kind is Kind.FUNCTION}
    is_private = False
    for node in statements:
        if node.called in ("private", "protected", "public") and not node.all_arguments:
            is_private = node.called != "public"
        elif node.kind is Kind.FUNCTION and node.name.startswith("test_") and not node.parameters.kids:
            yield _method(node, group, is_private or _is_marked_private(node), last_by_name[node.name] is not node)
        else:
            yield from _in_statement(node, group)
        if leaves := _leaves_if(node):
            group = group.marked(_mark(node, "skip_if", leaves))


def _in_statement(node: Node, group: _Group) -> Iterator[Found]:
    if node.kind is Kind.CLASS:
        yield from _in_body(
            node.body.kids, group.inside(node.name).but(hidden=group.found.hidden or _uncollected(node))
        )
    elif node.kind is Kind.MODULE:
        # A module's own tests run in the classes that include it, whatever its file is called.
        has_tests = any(each.kind is Kind.FUNCTION and each.name.startswith("test_") for each in node.body.kids)
        yield from _in_body(node.body.kids, group.inside(node.name).but(hidden=None) if has_tests else group)
    elif node.kind is Kind.IF and node.then.kind is Kind.BLOCK:
        yield from _in_body(node.then.kids, group.marked(_mark(node.condition, "skip_if", negated(node.condition))))
        yield from _in_body(node.otherwise.kids, group.marked(_mark(node.condition, "skip_if", node.condition)))
    elif node.kind is Kind.LOOP:
        yield from _in_body(node.body.kids, group.marked(_mark(node.iterable, "each", node.iterable)))
    elif node.kind is Kind.TRY:
        yield from _in_body(node.body.kids, group)
    elif node.kind is Kind.CALL:
        yield from _in_call(node, group)


def _in_call(call: Node, group: _Group) -> Iterator[Found]:
    name = call.called if call.receiver.key in ("", "RSpec", "self") else ""
    block, title = block_of(call), _title(call)
    if _GROUP.fullmatch(name):
        inside = replace(group, lets={**group.lets, **_described(call)}).inside(title).marked(_declaration(call))
        yield from _in_body(block.body.kids, inside.but(hidden=None) if name.startswith("shared") else inside)
    elif name in SHARED_EXAMPLES:
        use = call.like(Kind.CALL, "", call.callee, *(each for each in call.all_arguments if each is not block))
        yield _test(f"behaves like {title}", call, call.like(Kind.BLOCK, "", use), group)
    elif _is_test(name, call, block):
        test = _test(title or UNTITLED, call, _body_of(call, block), group.marked(_declaration(call)))
        yield replace(test, display_name="test_" + re.sub(r"\s+", "_", title)) if name == "test" else test
    elif name not in (*_HOOKS, *_LETS, "after", "teardown"):
        yield from _in_body(block.body.kids, group)


def _is_test(name: str, call: Node, block: Node) -> bool:
    if name in ("skip", "pending"):
        return bool(block)
    if name == "define_method":
        return bool(block) and _title(call).startswith("test_")
    return bool(_TEST.fullmatch(name)) and bool(call.all_arguments)


def _body_of(call: Node, block: Node) -> Node:
    """A test without a block is pending, unless it is a matcher or its body is defined elsewhere."""
    if block:
        return block.body
    given = [each for each in call.arguments if each.kind is not Kind.STRING and each.name != "template"]
    if call.called == "should" and given:
        return call.like(Kind.BLOCK, "", call)
    return call.like(Kind.BLOCK, "", *(given or [call.like(Kind.CALL, "", Node(Kind.NAME, "skip"))]))


def _test(title: str, call: Node, body: Node, group: _Group) -> Found:
    function = call.like(Kind.FUNCTION, "", NOTHING, NOTHING, body)
    lets = _lets_used(function, group.lets)
    return replace(group.found, name=title, function=function, line=call.line, setup=(*lets, *group.found.setup))


def _method(function: Node, group: _Group, is_private: bool, is_replaced: bool) -> Found:
    hidden = group.found.hidden
    if is_replaced:
        hidden = Hidden(HiddenBy.REPLACED, f"a later `{function.name}` replaces it")
    elif is_private:
        hidden = _PRIVATE
    return replace(group.found, name=function.name, function=function, line=function.line, hidden=hidden)


def _is_marked_private(function: Node) -> bool:
    return any(mark.name in ("private", "protected") for mark in function.marks)


def _uncollected(owner: Node) -> Hidden | None:
    """A class that only holds other classes or groups needs no base."""
    has_tests = any(each.kind is Kind.FUNCTION and each.name.startswith("test_") for each in owner.body.kids)
    if owner.bases.kids or not has_tests:
        return None
    return Hidden(HiddenBy.CODE, f"its class `{owner.name}` does not inherit from a test class")


def _hook(node: Node) -> Node:
    if node.kind is Kind.FUNCTION:
        return node if node.name == "setup" else NOTHING
    return block_of(node) if node.called in _HOOKS and not node.receiver else NOTHING


def _lets(call: Node) -> Iterator[Node]:
    """Yields `let(:cart) { Cart.new }` as `cart = Cart.new`. The value of a longer block is left unknown."""
    block = block_of(call) if call.called in _LETS and not call.receiver else NOTHING
    if not block:
        return
    value = say.outcome(block) if len(block.body.kids) == 1 else NOTHING
    for name in (call.argument(0).name, "subject" if call.called.startswith("subject") else ""):
        if name:
            yield call.like(Kind.ASSIGN, "=", Node(Kind.NAME, name), value)


def _described(call: Node) -> dict[str, Node]:
    """Returns what `describe Cart` defines."""
    described = call.argument(0)
    if described.kind not in (Kind.NAME, Kind.MEMBER) or not described.name[:1].isupper():
        return {}
    return {"described_class": described.like(Kind.ASSIGN, "=", Node(Kind.NAME, "described_class"), described)}


def _lets_used(function: Node, lets: Mapping[str, Node]) -> list[Node]:
    """Returns the definitions that a test uses, each after those that it needs. RSpec works out no others."""
    ordered: list[Node] = []
    seen: set[str] = set()

    def add(words: set[str]) -> None:
        for name in sorted(words & lets.keys()):
            if name not in seen:
                seen.add(name)
                add(lets[name].words)
                ordered.append(lets[name])

    words = function.words if lets else set()
    add(words | {"subject"} if words & {"is_expected", "should", "should_not", "its"} else words)
    return ordered


def _title(call: Node) -> str:
    """Later arguments are metadata, but for the `"#total"` of `describe Cart, "#total"`."""
    first, second = call.argument(0), call.argument(1)
    if not first or first.kind is Kind.FUNCTION:
        return ""
    if first.kind is Kind.STRING:
        return first.name
    if first.name in ("template", "+"):
        return "".join(each.name if each.kind is Kind.STRING else f"${{{each.text}}}" for each in first.kids)
    if not first.text.lstrip(":")[:1].isupper():
        return f"${{{first.text}}}"
    if second.kind is not Kind.STRING or second.text.startswith(":"):
        return first.text
    return first.text + ("" if second.name.startswith(("#", ".")) else " ") + second.name


def _declaration(call: Node) -> Node:
    """Returns the call that declares a test or a group, with nothing but its metadata. `:slow` means `slow: true`."""
    entries = []
    for each in call.all_arguments:
        if each.kind is Kind.PAIR:
            entries.append(each)
        elif each.kind is Kind.STRING and each.text.startswith(":") and each is not call.argument(0):
            entries.append(each.like(Kind.PAIR, "", each.like(Kind.NAME, each.name), TRUE))
        elif each.kind is Kind.LIST:
            entries += [entry for entry in each.kids if entry.kind is Kind.PAIR]
    if call.argument(0).text in (":skip", ":focus", ":pending") and call.called != "its":
        entries.append(call.argument(0).like(Kind.PAIR, "", Node(Kind.NAME, call.argument(0).name), TRUE))
    code = b" ".join(each.code for each in (call.callee, *entries))
    return Node(Kind.CALL, "", [call.callee, *entries], call.line, call.line, code)


def _mark(place: Node, name: str, value: Node) -> Node:
    return place.like(Kind.CALL, "", Node(Kind.NAME, name), value)


def _leaves_if(node: Node) -> Node:
    """Returns the condition under which a statement ends its group or file, so that no later test is declared."""
    if node.kind in (Kind.RETURN, Kind.JUMP):
        return node.like(Kind.CONSTANT, "true")
    return node.condition if node.then.last.kind in (Kind.RETURN, Kind.JUMP) else NOTHING


def read_mark(mark: Node, scope: Scope) -> Iterator[Effect]:
    """A mark is a test's or a group's declaration, or stands for a condition or a loop around it."""
    name = mark.called
    if name == "each":
        yield Table(mark.argument(0))
    elif name == "skip_if":
        yield Skip(mark, mark.argument(0))
    elif name.startswith("x") or name in ("skip", "pending"):
        yield Skip(mark, expects_failure=name == "pending")
    elif name.startswith("f") and name != "feature":
        yield Focus(mark)
    for entry in mark.all_arguments:
        key, value = entry.label.name, entry.value
        if key in ("skip", "pending", "unless"):
            yield Skip(entry, value, expects_failure=key == "pending")
        elif key == "if":
            yield Skip(entry, negated(value))
        elif (condition := quarantine(entry)) and truth(value) is not False:
            yield Skip(entry, condition)
        elif key == "focus" and truth(value):
            yield Focus(entry)
        elif key in ("retry", "flaky") and truth(value) is not False:
            yield Retry(entry)

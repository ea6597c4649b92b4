"""Converts Ruby's tree to the neutral one.

What Ruby leaves unsaid is written out: a method returns its last expression, `cart.total` is a call, `Cart.new` calls
the class, `rows.each` is a loop, and a block is a call's last argument.
"""

import re
import textwrap

from iffgate.core.facts.tree import NOTHING, NULL, Kind, Node, is_logging, negated
from iffgate.gather.code import lowering as to
from iffgate.gather.code.lowering import Raw

_LOOPS = ("each", "each_pair", "each_with_index")
_NEVER_A_VARIABLE = re.compile(r"skip|pending|omit|flunk|pass|exit!?|(assert|refute|expect|verify|check)_\w+")
_HAS_NO_RESULT = re.compile(r"test_.*|setup|teardown|initialize")
_BLOCKS_WITHOUT_RESULT = (
    b"it",
    b"specify",
    b"example",
    b"scenario",
    b"test",
    b"each",
    b"each_pair",
    b"each_with_index",
)
_CLAUSES = ("rescue", "else", "ensure")


def _statements(raw: Raw) -> Node:
    """A body with `rescue` or `ensure` clauses becomes a block that holds one `try`."""
    children = raw.children()
    body = _block(raw, [child for child in children if child.type not in _CLAUSES])
    if not any(child.type in _CLAUSES for child in children):
        return body
    on_success = [step for clause in raw.kids("else") for step in clause.kids]
    finalizer = raw.make(Kind.BLOCK, "", raw.kids("ensure"))
    attempt = raw.make(Kind.TRY, "", [body, *raw.kids("rescue"), finalizer])
    return raw.make(Kind.BLOCK, "", [attempt, *on_success])


def _block(raw: Raw, children: list[Raw]) -> Node:
    def statements() -> list[Node]:
        nodes = to.lower_all(children)
        return [_as_statement(node, is_last=node is nodes[-1]) for node in nodes]

    return raw.make(Kind.BLOCK, "", statements)


def _as_statement(node: Node, is_last: bool) -> Node:
    """A bare name is a call, unless it may be the variable whose value the block gives."""
    if node.kind is not Kind.NAME:
        return node
    if node.name in ("raise", "fail"):
        return node.like(Kind.THROW)
    return node if is_last and not _NEVER_A_VARIABLE.fullmatch(node.name) else node.like(Kind.CALL, "", node)


def _lone_statement(raw: Raw, field: str) -> Node:
    node = raw.field(field)
    return raw.as_block(_as_statement(node, is_last=True))


def _returning(node: Node) -> Node:
    """Returns the code with a `return` around each expression that it can end with."""
    if node.kind is Kind.BLOCK and node.kids:
        return node.like(Kind.BLOCK, "", *node.kids[:-1], _returning(node.last))
    if node.kind is Kind.IF and node.then.kind is Kind.BLOCK:
        return node.like(Kind.IF, "", node.condition, _returning(node.then), _returning(node.otherwise))
    if node.kind is Kind.SWITCH:
        return node.like(Kind.SWITCH, "", node.subject, *map(_returning, node.cases))
    if node.kind in (Kind.CASE, Kind.CATCH):
        return node.like(node.kind, "", node.first, _returning(node.body))
    if node.kind is Kind.TRY:
        return node.like(Kind.TRY, "", _returning(node.body), *map(_returning, node.handlers), node.finalizer)
    is_statement = node.kind in (Kind.BLOCK, Kind.RETURN, Kind.THROW, Kind.ASSIGN, Kind.LOOP, Kind.JUMP, Kind.FUNCTION)
    return node if is_statement or is_logging(node) else node.like(Kind.RETURN, "", node)


def _method(raw: Raw) -> Node:
    name = raw.word("name")

    def kids() -> list[Node]:
        body, listed = raw.block("body"), raw.part("parameters") or raw.part("name") or raw
        parameters = listed.make(Kind.LIST, "", raw.items("parameters"))
        return [raw.group([]), parameters, body if _HAS_NO_RESULT.fullmatch(name) else _returning(body)]

    return raw.make(Kind.FUNCTION, name, kids)


def _callback(raw: Raw) -> Node:
    """A comparison at the end of a block is its result, unless the block is a test or a loop."""

    def kids() -> list[Node]:
        body, call = raw.block("body"), raw.node.parent
        method = call.child_by_field_name("method") if call else None
        is_unread = method is not None and method.text in _BLOCKS_WITHOUT_RESULT
        if not is_unread and any(node.kind is Kind.BINARY for node in (body.last, body.last.then.last)):
            body = _returning(body)
        return [raw.group([]), raw.group(raw.items("parameters")), body]

    return raw.make(Kind.FUNCTION, "", kids)


def _lambda(raw: Raw) -> Node:
    return raw.make(Kind.FUNCTION, "", [raw.group([]), raw.group(raw.items("parameters")), raw.field("body").body])


def _class(raw: Raw) -> Node:
    kind = Kind.CLASS if raw.type == "class" else Kind.MODULE
    kids = [raw.group([]), raw.group(raw.items("superclass")), raw.block("body")]
    return raw.make(kind, raw.word("name").rpartition(":")[2], kids)


def _call(raw: Raw) -> Node:
    receiver, name = raw.field("receiver"), raw.word("method") or "call"
    arguments, block = raw.items("arguments"), raw.field("block")
    first = arguments[0] if arguments else NOTHING
    if receiver and block and name in _LOOPS:
        names = block.parameters.kids
        return raw.make(Kind.LOOP, "", [names[0] if len(names) == 1 else block.parameters, receiver, block.body])
    if name == "freeze" and receiver:
        return receiver
    if not receiver and (keyword := _keyword(raw, name, arguments)):
        return keyword
    if not receiver and name in ("require", "require_relative") and first.kind is Kind.STRING:
        return raw.make(Kind.IMPORT, first.name if name == "require" else f"./{first.name}")
    if receiver and name == "new" and receiver.kind in (Kind.NAME, Kind.MEMBER):
        callee = receiver
    else:
        callee = _callee(raw, receiver, name)
    return raw.make(Kind.CALL, "", [callee, *arguments, *([block] if block else [])])


def _callee(raw: Raw, receiver: Node, name: str) -> Node:
    """The callee's text ends with the method's name, before any argument."""
    method = raw.part("method") or raw
    if not receiver:
        return method.make(Kind.NAME, name)
    code = raw.reading.source[raw.node.start_byte : method.node.end_byte]
    return Node(Kind.MEMBER, name, [receiver], receiver.line, receiver.end_line, code)


def _keyword(raw: Raw, name: str, arguments: list[Node]) -> Node:
    """Returns the meaning of a method that acts like a keyword, or NOTHING for any other."""
    if name in ("raise", "fail"):
        error = [raw.make(Kind.CALL, "", arguments)] if len(arguments) > 1 else arguments
        return raw.make(Kind.THROW, "", error)
    if name in ("private", "protected", "public", "module_function", "private_class_method") and len(arguments) == 1:
        [method] = arguments
        if method.kind is Kind.FUNCTION:
            marks = raw.group([raw.make(Kind.NAME, name)])
            return raw.make(Kind.FUNCTION, method.name, [marks, method.parameters, method.body])
    return NOTHING


def _assignment(raw: Raw) -> Node:
    target = raw.field("left")
    target = target.callee if target.kind is Kind.CALL else target
    return raw.make(Kind.ASSIGN, raw.word("operator") or "=", [target, raw.field("right")])


def _binary(raw: Raw) -> Node:
    """`total.should == 12` is an assertion, and reads as `total.should be == 12`."""
    node = to.binary(raw)
    should = node.left.callee or node.left
    if should.name in ("should", "should_not") and should.kind is not Kind.STRING and not node.left.all_arguments:
        matcher = raw.make(Kind.BINARY, node.name, [raw.make(Kind.NAME, "be"), node.right])
        return raw.make(Kind.CALL, "", [should, matcher])
    return node


def _unary(raw: Raw) -> Node:
    if raw.word("operator") == "defined?":
        return raw.make(Kind.CALL, "", [Node(Kind.NAME, "defined?"), raw.field("operand")])
    return to.unary(raw)


def _branch(raw: Raw) -> Node:
    condition = raw.field("condition")
    then = _lone_statement(raw, "body") if raw.type.endswith("modifier") else raw.block("consequence")
    condition = negated(condition) if raw.type.startswith("unless") else condition
    return raw.make(Kind.IF, "", [condition, then, raw.block("alternative")])


def _case(raw: Raw) -> Node:
    cases = raw.kids("when", "in_clause")
    cases += [otherwise.like(Kind.CASE, "", raw.group([]), otherwise) for otherwise in raw.kids("else")]
    return raw.make(Kind.SWITCH, "", [raw.field("value") or raw.make(Kind.CONSTANT, "true"), *cases])


def _when(raw: Raw) -> Node:
    return raw.make(Kind.CASE, "", [raw.group(to.lower_all(raw.parts("pattern"))), raw.block("body")])


def _rescue(raw: Raw) -> Node:
    """With no type named, Ruby catches `StandardError`. A handler that gives `nil` is as good as an empty one."""
    types = raw.items("exceptions") or [raw.make(Kind.NAME, "StandardError")]
    body = _returning(_lone_statement(raw, "handler")) if raw.type == "rescue_modifier" else raw.block("body")
    steps = [step for step in body.kids if NULL.key not in (step.key, step.value.key) or step.kind is Kind.ASSIGN]
    return raw.make(Kind.CATCH, "", [raw.group(types), body.like(Kind.BLOCK, "", *steps)])


def _rescue_modifier(raw: Raw) -> Node:
    return raw.make(Kind.TRY, "", [_lone_statement(raw, "body"), _rescue(raw), raw.make(Kind.BLOCK)])


def _string(raw: Raw) -> Node:
    pieces = raw.children()
    if not any(piece.type == "interpolation" for piece in pieces):
        text = "".join(piece.text for piece in pieces)
        return raw.make(Kind.STRING, text.replace("\\'", "'").replace('\\"', '"'))
    kids = [to.inner(each) if each.type == "interpolation" else each.make(Kind.STRING, each.text) for each in pieces]
    return raw.make(Kind.OTHER, "template", kids)


def _joined_strings(raw: Raw) -> Node:
    pieces = raw.kids()
    if all(piece.kind is Kind.STRING for piece in pieces):
        return raw.make(Kind.STRING, "".join(piece.name for piece in pieces))
    return raw.make(Kind.BINARY, "+", pieces)


def _heredoc(raw: Raw) -> Node:
    """The grammar puts a heredoc's text after the statement, so it is read from the source."""
    tag = re.escape(raw.text.lstrip("<~-").strip("'\"`").encode())
    found = re.compile(rb"[^\n]*\n(.*?)^[ \t]*" + tag + rb"$", re.DOTALL | re.MULTILINE).match(
        raw.reading.source, raw.node.end_byte
    )
    return raw.make(Kind.STRING, textwrap.dedent(str(found[1], "utf-8", "replace")) if found else "")


def _pair(raw: Raw) -> Node:
    """`a: 1` and `:a => 1` are the same, and `a:` stands for `a: a`."""
    key = raw.field("key")
    key = key.like(Kind.NAME, key.name) if key.kind is Kind.STRING and key.text.startswith(":") else key
    return raw.make(Kind.PAIR, "", [key, raw.field("value") or key])


def _scoped_name(raw: Raw) -> Node:
    return to.member("scope", "name")(raw) if raw.part("scope") else raw.field("name")


def _index(raw: Raw) -> Node:
    owner, *indices = raw.kids()
    return raw.make(Kind.INDEX, "", [owner, indices[0] if len(indices) == 1 else raw.group(indices)])


def _return(raw: Raw) -> Node:
    return raw.make(Kind.RETURN, "", [value for listed in raw.children() for value in listed.kids()])


def _begin(raw: Raw) -> Node:
    block = _statements(raw)
    return block.first if len(block.kids) == 1 else block.like(Kind.BLOCK, to.SPLICE, *block.kids)


_PARAMETERS = ("optional_parameter", "keyword_parameter", "splat_parameter", "hash_splat_parameter", "block_parameter")
RULES: dict[str, to.Rule] = {
    **dict.fromkeys(("program", "body_statement", "block_body", "then", "else", "do"), _statements),
    **dict.fromkeys(("array", "hash", "string_array", "symbol_array", "destructured_parameter"), to.each(Kind.LIST)),
    **dict.fromkeys(("left_assignment_list", "right_assignment_list"), to.each(Kind.LIST)),
    **dict.fromkeys(("string", "bare_string", "bare_symbol", "delimited_symbol", "regex"), _string),
    **dict.fromkeys(("true", "false", "nil"), to.constant),
    **dict.fromkeys(("integer", "float"), to.number),
    **dict.fromkeys(("empty_statement", "uninterpreted"), to.drop),
    **dict.fromkeys(("pattern", "in"), to.inner),
    **dict.fromkeys(_PARAMETERS, to.only("name")),
    **dict.fromkeys(("method", "singleton_method"), _method),
    **dict.fromkeys(("block", "do_block"), _callback),
    **dict.fromkeys(("class", "module"), _class),
    **dict.fromkeys(("assignment", "operator_assignment"), _assignment),
    **dict.fromkeys(("if", "elsif", "unless", "if_modifier", "unless_modifier"), _branch),
    **dict.fromkeys(("while", "until", "while_modifier", "until_modifier"), to.loop("pattern", "condition")),
    **dict.fromkeys(("case", "case_match"), _case),
    **dict.fromkeys(("when", "in_clause"), _when),
    **dict.fromkeys(("break", "next"), to.jump),
    "begin": _begin,
    "binary": _binary,
    "call": _call,
    "chained_string": _joined_strings,
    "conditional": to.shaped(Kind.IF, "condition", "consequence", "alternative"),
    "element_reference": _index,
    "ensure": lambda raw: raw.make(Kind.BLOCK, to.SPLICE, _statements(raw).kids),
    "for": to.loop("pattern", "value"),
    # Any code may set a global, so it reads as a member, whose value is never taken to be known.
    "global_variable": lambda raw: raw.make(Kind.MEMBER, raw.text[1:], [Node(Kind.NAME, "$")]),
    "heredoc_beginning": _heredoc,
    "lambda": _lambda,
    "pair": _pair,
    "parenthesized_statements": to.one_or_list,
    "range": lambda raw: raw.make(Kind.BINARY, raw.word("operator"), [raw.field("begin"), raw.field("end")]),
    "rescue": _rescue,
    "rescue_modifier": _rescue_modifier,
    "return": _return,
    "scope_resolution": _scoped_name,
    "simple_symbol": lambda raw: raw.make(Kind.STRING, raw.text[1:]),
    "singleton_class": lambda raw: raw.make(Kind.BLOCK, to.SPLICE, raw.block("body").kids),
    "unary": _unary,
}

"""One syntax tree for every language, without comments, formatting or types."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum


class Kind(StrEnum):
    """Beside each kind: what its `name` holds, and its children in order."""

    BLOCK = "block"  # statements
    FUNCTION = "function"  # its name; marks, parameters, body. A mark is a decorator, annotation or attribute.
    CLASS = "class"  # its name; marks, bases, body. Also an interface, a struct, a Rust impl.
    MODULE = "module"  # its name; marks, nothing, body
    IMPORT = "import"  # the module as written
    ASSIGN = "assign"  # the operator, or "import"; target, value
    IF = "if"  # condition, then, else
    LOOP = "loop"  # target, what it runs over, body
    SWITCH = "switch"  # subject, cases
    CASE = "case"  # labels, body
    TRY = "try"  # body, handlers, what follows in any case
    CATCH = "catch"  # types, body
    WITH = "with"  # items, body
    RETURN = "return"  # values
    THROW = "throw"  # value
    JUMP = "jump"  # break or continue
    CALL = "call"  # callee, arguments
    MEMBER = "member"  # the member's name; object
    INDEX = "index"  # object, index
    BINARY = "binary"  # the operator; two or more operands
    UNARY = "unary"  # the operator; operand
    LIST = "list"  # a type, if any; items. Also a tuple, a set, a map or a struct, whose items are pairs.
    PAIR = "pair"  # key, value. Also a named argument.
    NAME = "name"
    STRING = "string"
    NUMBER = "number"
    CONSTANT = "constant"  # true, false or null
    OTHER = "other"  # the grammar's name for it; children
    NOTHING = "nothing"


SCALARS = (Kind.STRING, Kind.NUMBER, Kind.CONSTANT)


class Node:
    """Children can be given as a function, so that code which no rule reads is never converted."""

    __slots__ = ("_key", "_kids", "code", "end_line", "kind", "line", "name")

    def __init__(
        self,
        kind: Kind,
        name: str = "",
        kids: "Sequence[Node] | Callable[[], Sequence[Node]]" = (),
        line: int = 0,
        end_line: int = 0,
        code: memoryview | bytes = b"",
    ) -> None:
        self.kind, self.name, self.line, self.end_line, self.code = kind, name, line, end_line, code
        self._kids = kids
        self._key: str | None = None

    def __repr__(self) -> str:
        return f"<{self.key}>"

    def __bool__(self) -> bool:
        return self.kind is not Kind.NOTHING

    def __getitem__(self, index: int) -> "Node":
        """A child, or NOTHING."""
        kids = self.kids
        return kids[index] if -len(kids) <= index < len(kids) else NOTHING

    __iter__ = None

    @property
    def kids(self) -> "Sequence[Node]":
        if callable(self._kids):
            self._kids = self._kids()
        return self._kids

    @property
    def key(self) -> str:
        """Equal for two pieces of code that differ only in comments, formatting and types."""
        if self._key is None:
            keys = [kid.key for kid in self.kids]
            if self.kind is Kind.STRING:
                self._key = f'"{self.name}"'
            elif self.kind is Kind.MEMBER:
                self._key = f"{keys[0]}.{self.name}"
            elif self.kind is Kind.CALL:
                self._key = f"{keys[0]}({', '.join(keys[1:])})"
            elif self.kind in (Kind.NAME, Kind.NUMBER, Kind.CONSTANT, Kind.NOTHING):
                self._key = self.name
            else:
                self._key = f"{self.kind}:{self.name}[{', '.join(keys)}]"
        return self._key

    @property
    def text(self) -> str:
        """The code as it is written."""
        return str(self.code, "utf-8", "replace") if self.code else self.key

    @property
    def words(self) -> set[str]:
        """The words of the code as it is written: a cheap bound on the names that it uses."""
        return set(re.findall(r"[\w$]+", self.text))

    @property
    def dotted(self) -> str:
        """`a.b(1).c` is "a.b.c"."""
        if self.kind is Kind.MEMBER:
            return f"{self[0].dotted}.{self.name}"
        if self.kind in (Kind.CALL, Kind.INDEX, Kind.UNARY):
            return self[0].dotted
        return self.name.replace("::", ".") if self.kind in (Kind.NAME, Kind.IMPORT) else ""

    @property
    def called(self) -> str:
        """The last name of what a call calls; empty for any other node."""
        return self[0].name if self.kind is Kind.CALL and self[0].kind in (Kind.NAME, Kind.MEMBER) else ""

    @property
    def arguments(self) -> "list[Node]":
        """A call's arguments that have no name."""
        return [kid for kid in self.kids[1:] if kid.kind is not Kind.PAIR] if self.kind is Kind.CALL else []

    def argument(self, position: int | None, *names: str) -> "Node":
        """A call's argument by name or else by position; also an entry of a map."""
        named = (kid[1] for kid in self.kids if kid.kind is Kind.PAIR and kid[0].name in names)
        placed = self.arguments[position : position + 1] if position is not None else []
        return next(named, placed[0] if placed else NOTHING)

    @property
    def marks(self) -> "Sequence[Node]":
        return self[0].kids

    @property
    def body(self) -> "Node":
        return self[-1]

    @property
    def number(self) -> float | None:
        try:
            return float(self.name) if self.kind is Kind.NUMBER else None
        except ValueError:
            return None

    @property
    def is_data(self) -> bool:
        """A literal, or a collection of them."""
        if self.kind is Kind.PAIR:
            return self[1].is_data
        return self.kind in SCALARS or (self.kind is Kind.LIST and all(kid.is_data for kid in self.kids))

    @property
    def is_size(self) -> bool:
        return (self.called or self.name) in ("len", "length", "size", "count") and self.kind is not Kind.NAME

    @property
    def literals(self) -> frozenset[str]:
        """The keys of the literals within."""
        return frozenset(node.key for node in self.walk() if node.kind in SCALARS)

    @property
    def names(self) -> frozenset[str]:
        return frozenset(node.name for node in self.walk() if node.kind in (Kind.NAME, Kind.MEMBER))

    def walk(self, enter: "Callable[[Node], bool] | None" = None) -> "Iterator[Node]":
        """This node and all below it, in the order of the source, passing over those that `enter` refuses."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.kids) if enter is None else filter(enter, reversed(node.kids)))

    def like(self, kind: Kind, name: str = "", *kids: "Node") -> "Node":
        """Another node at this one's place."""
        return Node(kind, name, kids, self.line, self.end_line, self.code)


NOTHING = Node(Kind.NOTHING)
TRUE, FALSE, NULL = (Node(Kind.CONSTANT, name) for name in ("true", "false", "null"))


def negated(condition: Node) -> Node:
    if condition.kind is Kind.UNARY and condition.name == "not":
        return condition[0]
    return condition.like(Kind.UNARY, "not", condition)


def truth(condition: Node) -> bool | None:
    """Whether a condition always holds or never does; None where it depends on something."""
    if condition.kind in SCALARS:
        return condition.name not in ("false", "null", "0", "")
    if condition.kind is Kind.UNARY and condition.name == "not":
        inner = truth(condition[0])
        return None if inner is None else not inner
    if condition.kind is not Kind.BINARY:
        return None
    if condition.name in ("and", "or"):
        deciding, values = condition.name == "or", [truth(kid) for kid in condition.kids]
        if deciding in values or any(negated(a).key == b.key for a in condition.kids[:8] for b in condition.kids[:8]):
            return deciding
        return None if None in values else not deciding
    left, right = condition[0], condition[1]
    if left.kind in SCALARS and right.kind in SCALARS and condition.name in ("==", "!="):
        return (left.key == right.key) == (condition.name == "==")
    if (a := left.number) is not None and (b := right.number) is not None:
        return {"<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}.get(condition.name)
    return None


def is_logging(node: Node) -> bool:
    """Whether a statement only prints, logs or waits."""
    pattern = r"""(?ix) (^|\.)_?(console|log|logger|logging|warnings|tracing|slog|System\.(out|err))\.
        | (^|\.)(e?print(ln|f|_exc|StackTrace)?|logf?|debug|dbg|warn(ing)?|info|trace|sleep)!?$"""
    return node.kind is Kind.CALL and bool(re.search(pattern, node.dotted))

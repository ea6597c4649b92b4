"""One syntax tree for every language, without comments, formatting or types."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from iffgate.util.text import words_in

if TYPE_CHECKING:
    from enum import StrEnum as _Constants
else:

    class _Constants(str):
        """An enumeration's member takes five times as long to look up, and a check looks up millions of kinds."""

        def __init_subclass__(cls):
            for name in filter(str.isupper, list(vars(cls))):
                setattr(cls, name, cls(getattr(cls, name)))


class Kind(_Constants):
    """Beside each kind: what its `name` holds, and then its children in order, by the names that `Node` gives them."""

    BLOCK = "block"  # statements
    FUNCTION = "function"  # its name; marks, parameters, body. A mark is a decorator, annotation or attribute.
    CLASS = "class"  # its name; marks, bases, body. Also an interface, a struct or an implementation block.
    MODULE = "module"  # its name; marks, nothing, body
    IMPORT = "import"  # the module as written
    ASSIGN = "assign"  # the operator, or "import"; target, value
    IF = "if"  # condition, then, otherwise
    LOOP = "loop"  # target, iterable (or the condition of a `while`), body
    SWITCH = "switch"  # subject, cases...
    CASE = "case"  # labels, body
    TRY = "try"  # body, handlers..., finalizer
    CATCH = "catch"  # types, body
    WITH = "with"  # items, body
    RETURN = "return"  # value, and any further values
    THROW = "throw"  # value
    JUMP = "jump"  # "break" or "continue"
    CALL = "call"  # callee, arguments...
    MEMBER = "member"  # the member's name; owner
    INDEX = "index"  # owner, index
    BINARY = "binary"  # the operator; left, right, and any further operands
    UNARY = "unary"  # the operator; operand
    LIST = "list"  # a type, if any; items. Also a tuple, a set, a map or a struct, whose items are pairs.
    PAIR = "pair"  # label, value. Also a named argument.
    NAME = "name"
    STRING = "string"
    NUMBER = "number"
    CONSTANT = "constant"  # true, false or null
    OTHER = "other"  # the grammar's name for it; children
    NOTHING = "nothing"


SCALARS = (Kind.STRING, Kind.NUMBER, Kind.CONSTANT)
_NAMED = (Kind.NAME, Kind.MEMBER)
_KEYED_BY_NAME = frozenset({Kind.NAME, Kind.NUMBER, Kind.CONSTANT, Kind.NOTHING})
DEFINITIONS = (Kind.FUNCTION, Kind.CLASS, Kind.MODULE)


def _part(positions: Mapping[Kind, int]) -> "Node":
    """A named child of a node. It is NOTHING for a node of any other kind, so parts can be chained without checks."""

    def child(node: "Node") -> "Node":
        if node.kind not in positions:
            return NOTHING
        try:
            return node.kids[positions[node.kind]]
        except IndexError:
            return NOTHING

    return cast("Node", property(child))


class Node:
    """A piece of code. Children can be given as a function, so that code which no rule reads is never converted."""

    condition = _part({Kind.IF: 0})
    then = _part({Kind.IF: 1})
    otherwise = _part({Kind.IF: 2})
    target = _part({Kind.ASSIGN: 0, Kind.LOOP: 0})
    value = _part({Kind.ASSIGN: 1, Kind.PAIR: 1, Kind.RETURN: 0, Kind.THROW: 0})
    label = _part({Kind.PAIR: 0})
    iterable = _part({Kind.LOOP: 1})
    subject = _part({Kind.SWITCH: 0})
    finalizer = _part({Kind.TRY: -1})
    callee = _part({Kind.CALL: 0})
    owner = _part({Kind.MEMBER: 0, Kind.INDEX: 0})
    index = _part({Kind.INDEX: 1})
    left = _part({Kind.BINARY: 0})
    right = _part({Kind.BINARY: 1})
    operand = _part({Kind.UNARY: 0})
    body = _part({Kind.TRY: 0} | dict.fromkeys((*DEFINITIONS, Kind.LOOP, Kind.CASE, Kind.CATCH, Kind.WITH), -1))
    inner = _part(dict.fromkeys((Kind.CALL, Kind.MEMBER, Kind.INDEX, Kind.UNARY), 0))
    """The link before this one in a chain such as `await a.b()[0]`."""

    # These parts are lists.
    parameters = _part({Kind.FUNCTION: 1})
    bases = _part({Kind.CLASS: 1})
    labels = _part({Kind.CASE: 0})
    types = _part({Kind.CATCH: 0})
    items = _part({Kind.WITH: 0})

    __slots__ = ("_dotted", "_key", "code", "end_line", "kids", "kind", "line", "name")
    kids: "Sequence[Node]"

    def __init__(
        self,
        kind: Kind,
        name: str = "",
        kids: "Sequence[Node] | Callable[[], Sequence[Node]]" = (),
        line: int = 0,
        end_line: int = 0,
        code: memoryview | bytes = b"",
    ) -> None:
        self.kind, self.name, self.code = kind, name, code
        self.line, self.end_line = line, end_line
        self.kids = kids  # type: ignore[assignment]
        self._key: str | None = name if kind in _KEYED_BY_NAME else None
        self._dotted: str | None = None
        if callable(kids):
            self.__class__ = _Unconverted

    def __repr__(self) -> str:
        return f"<{self.key}>"

    def __bool__(self) -> bool:
        return self.kind is not Kind.NOTHING

    def __getitem__(self, index: int) -> "Node":
        """Returns a child by its position, or NOTHING. Prefer the named parts."""
        try:
            return self.kids[index]
        except IndexError:
            return NOTHING

    __iter__ = None

    @property
    def key(self) -> str:
        """Equal for two pieces of code that differ only in comments, formatting and types."""
        if self._key is None:
            keys = [kid._key or kid.key for kid in self.kids]
            if self.kind is Kind.STRING:
                self._key = f'"{self.name}"'
            elif self.kind is Kind.MEMBER:
                self._key = f"{keys[0]}.{self.name}"
            elif self.kind is Kind.CALL:
                self._key = f"{keys[0]}({', '.join(keys[1:])})"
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
        return set(words_in(self.text, also="$"))

    @property
    def dotted(self) -> str:
        """The names in a chain, without arguments: `a.b(1).c` is "a.b.c"."""
        if self._dotted is None:
            if self.kind is Kind.MEMBER:
                self._dotted = f"{self.owner.dotted}.{self.name}"
            elif self.kind in (Kind.CALL, Kind.INDEX, Kind.UNARY):
                self._dotted = self.inner.dotted
            else:
                self._dotted = self.name.replace("::", ".") if self.kind in (Kind.NAME, Kind.IMPORT) else ""
        return self._dotted

    @property
    def first(self) -> "Node":
        """The first statement of a block or item of a list."""
        return self[0]

    @property
    def last(self) -> "Node":
        return self[-1]

    @property
    def called(self) -> str:
        """The last name of what a call calls; empty for any other node."""
        if self.kind is not Kind.CALL:
            return ""
        callee = self.callee
        return callee.name if callee.kind in _NAMED else ""

    @property
    def chain(self) -> "list[Node]":
        """`a.b(1).c` as its links from the left: `a`, `a.b`, `a.b(1)`, `a.b(1).c`."""
        links = [self]
        while links[-1].kind in (Kind.CALL, Kind.MEMBER):
            links.append(links[-1].inner)
        return links[::-1]

    @property
    def receiver(self) -> "Node":
        """The `x` of the call `x.f()`."""
        return self.callee.owner

    @property
    def all_arguments(self) -> "Sequence[Node]":
        """A call's arguments. A named one is a pair."""
        return self.kids[1:] if self.kind is Kind.CALL else ()

    @property
    def arguments(self) -> "list[Node]":
        """A call's arguments that have no name."""
        return [kid for kid in self.all_arguments if kid.kind is not Kind.PAIR]

    def argument(self, position: int | None, *names: str) -> "Node":
        """Returns a call's argument by name or else by position, or an entry of a map by name."""
        if names:
            for kid in self.kids:
                if kid.kind is Kind.PAIR and kid.label.name in names:
                    return kid.value
        if position is None or self.kind is not Kind.CALL:
            return NOTHING
        arguments = self.arguments
        return arguments[position] if position < len(arguments) else NOTHING

    @property
    def last_argument(self) -> "Node":
        return self.last if self.all_arguments else NOTHING

    @property
    def marks(self) -> "Sequence[Node]":
        """The decorators, annotations or attributes of a definition."""
        return self.first.kids if self.kind in DEFINITIONS else ()

    @property
    def method_of(self) -> str:
        """For a method that is declared outside its type: that type, which the grammar gives as the mark `receiver`."""
        return next((mark.value.name for mark in self.marks if mark.label.name == "receiver"), "")

    @property
    def cases(self) -> "Sequence[Node]":
        return self.kids[1:] if self.kind is Kind.SWITCH else ()

    @property
    def handlers(self) -> "Sequence[Node]":
        return self.kids[1:-1] if self.kind is Kind.TRY else ()

    def is_operator(self, *names: str) -> bool:
        """Tells whether this is a unary or binary operation with one of these operators."""
        return self.kind in (Kind.BINARY, Kind.UNARY) and self.name in names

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
            return self.value.is_data
        return self.kind in SCALARS or (self.kind is Kind.LIST and all(kid.is_data for kid in self.kids))

    @property
    def is_size(self) -> bool:
        return (self.called or self.name).lower() in ("len", "length", "size", "count") and self.kind is not Kind.NAME

    @property
    def literals(self) -> frozenset[str]:
        """The keys of the literals within."""
        return frozenset([node.key for node in self.all_nodes() if node.kind in SCALARS])

    @property
    def names(self) -> frozenset[str]:
        return frozenset([node.name for node in self.all_nodes() if node.kind in _NAMED])

    def is_same_as(self, other: "Node") -> bool:
        """Tells whether the keys are equal. It converts only the parts whose text differs."""
        if self.kind is not other.kind or self.name != other.name:
            return False
        if self.code and self.code == other.code:
            return True
        return len(self.kids) == len(other.kids) and all(map(Node.is_same_as, self.kids, other.kids))

    def holds(self, part: "Node") -> bool:
        """Tells whether this code is, or has within it, the same code as `part`."""
        return part.key in self.key and (not part or any(node.key == part.key for node in self.walk()))

    def walk(self, enter: "Callable[[Node], bool] | None" = None) -> "Iterator[Node]":
        """This node and all below it, in the order of the source, passing over those that `enter` refuses."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if kids := node.kids:
                stack += reversed(kids) if enter is None else filter(enter, reversed(kids))

    def all_nodes(self) -> "list[Node]":
        """Gives what `walk` does in half the time, but level by level."""
        nodes = [self]
        for node in nodes:
            nodes.extend(node.kids)
        return nodes

    def like(self, kind: Kind, name: str = "", *kids: "Node") -> "Node":
        """Returns a new node with this one's place and text."""
        return Node(kind, name, kids, self.line, self.end_line, self.code)


_stored_kids = vars(Node)["kids"].__get__


class _Unconverted(Node):
    """Turns into a plain node when its children are first read. From then on, reading them costs no call."""

    __slots__ = ()

    @property
    def kids(self) -> Any:  # type: ignore[override]
        kids = _stored_kids(self)()
        self.__class__ = Node  # type: ignore[assignment]
        self.kids = kids  # type: ignore[misc]
        return kids


NOTHING = Node(Kind.NOTHING)
TRUE, FALSE, NULL = (Node(Kind.CONSTANT, name) for name in ("true", "false", "null"))


def negated(condition: Node) -> Node:
    if condition.is_operator("not"):
        return condition.operand
    return condition.like(Kind.UNARY, "not", condition)


def truth(condition: Node) -> bool | None:
    """Whether a condition always holds or never does; None where it depends on something."""
    if condition.kind in SCALARS:
        return condition.name not in ("false", "null", "0", "")
    if condition.is_operator("not"):
        inner = truth(condition.operand)
        return None if inner is None else not inner
    if condition.kind is not Kind.BINARY:
        return None
    if condition.name in ("and", "or"):
        deciding, values = condition.name == "or", [truth(kid) for kid in condition.kids]
        if deciding in values or any(negated(a).key == b.key for a in condition.kids[:8] for b in condition.kids[:8]):
            return deciding
        return None if None in values else not deciding
    left, right = condition.left, condition.right
    if left.kind in SCALARS and right.kind in SCALARS and condition.name in ("==", "!="):
        return (left.key == right.key) == (condition.name == "==")
    if (a := left.number) is not None and (b := right.number) is not None:
        return {"<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}.get(condition.name)
    return None


def is_logging(node: Node) -> bool:
    """Whether a statement only prints, logs or waits."""
    pattern = r"""(?ix) (^|\.)_?(console|log|logger|logging|warnings|tracing|slog|System\.(out|err))\.
        | (^|\.)(e?print(ln|f|_exc|StackTrace)?|puts|pp|WriteLine|logf?|debug|dbg|warn(ing)?|info|trace|sleep)!?$"""
    return node.kind is Kind.CALL and bool(re.search(pattern, node.dotted))

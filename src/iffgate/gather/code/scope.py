"""What names stand for: imports, constants, local variables and helpers."""

from iffgate.core.facts.tree import NOTHING, SCALARS, Kind, Node
from iffgate.util.patterns import Pattern

_MAX_VALUE = 20_000
"""Characters. A longer value keeps its name, since `a = f(a, a)` doubles it each time."""
_NO_VALUES = frozenset({Kind.FUNCTION, Kind.CLASS, Kind.NOTHING})
_STEADY = Pattern(r"^[A-Z][A-Z\d_]*$|(?i:tol|eps|delta|expected|want|golden)")


class Scope:
    def __init__(self, parent: "Scope | None" = None) -> None:
        self._parent = parent
        self._definitions: dict[str, Node] = {}
        self._locals: dict[str, Node] = {}
        self._resolved: dict[Node, Node] = {}

    def declare(self, statements: "list[Node] | tuple[Node, ...]") -> "Scope":
        """A scope inside this one, with what the statements of a file, class or group define."""
        scope = Scope(self)
        for node in statements:
            if node.kind is Kind.ASSIGN:
                for name, value in bindings(node.target, node.value):
                    # A flag that is set twice, as in `try` and `except`, has no known value.
                    is_set_twice = name in scope._definitions and value.kind in SCALARS
                    scope._definitions[name] = NOTHING if is_set_twice else value
            elif node.kind in (Kind.FUNCTION, Kind.CLASS):
                scope._definitions[node.name] = node
        return scope

    def bind(self, name: str, value: Node) -> None:
        """`value` is already resolved. NOTHING leaves the name to stand for itself."""
        self._locals[name] = value if len(value.key) <= _MAX_VALUE or value.kind is Kind.LIST else NOTHING
        self._resolved.clear()

    def local(self, name: str) -> Node | None:
        scope: Scope | None = self
        while scope and name not in scope._locals:
            scope = scope._parent
        return scope._locals[name] if scope else None

    def definition(self, name: str) -> Node:
        scope: Scope | None = self
        while scope and name not in scope._definitions:
            scope = scope._parent
        return scope._definitions[name] if scope else NOTHING

    def value(self, node: Node) -> Node:
        """What a name stands for, or else the node itself."""
        if node.kind not in (Kind.NAME, Kind.MEMBER):
            return node
        local = self.local(node.key)
        return (self.definition(node.key.removeprefix("self.")) if local is None else local) or node

    def qualified(self, node: Node) -> str:
        """The dotted name with import aliases and the file's own variables followed."""
        name, seen = node.dotted, set()
        while (root := name.partition(".")[0]) not in seen and self.local(root) is None:
            seen.add(root)
            if (definition := self.definition(root)) is NOTHING:
                break
            name = (definition.dotted or root) + name[len(root) :]
            if Kind.IMPORT in (definition.kind, definition.inner.kind):
                break
        return name

    def resolve(self, node: Node) -> Node:
        """The expression with each variable replaced by its value. Every part keeps its written text."""
        if node.kind in SCALARS:
            return node
        if (resolved := self._resolved.get(node)) is None:
            resolved = self._resolved[node] = self._substituted(node)
        return resolved

    def _substituted(self, node: Node) -> Node:
        kind = node.kind
        if (kind is Kind.NAME or kind is Kind.MEMBER) and (value := self._steady_value(node.key)) is not None:
            return node.like(value.kind, value.name, *value.kids)
        if not (old := node.kids):
            return node
        if node.name in ("await", "?") and node.is_operator("await", "?"):
            return self.resolve(node.operand)
        if kind is Kind.FUNCTION and len(node.body.kids) > 1:
            return node
        if kind is Kind.PAIR or kind is Kind.ASSIGN:  # the label or the target is not a value
            kids = [old[0], *map(self.resolve, old[1:])]
        else:
            kids = [self.resolve(kid) for kid in old]
        return node if kids == list(old) else node.like(kind, node.name, *kids)

    def _steady_value(self, name: str) -> Node | None:
        value = self.local(name)
        if value is None:
            owner, _, member = name.partition(".")
            value = self.definition(name)
            if fields := self.definition(owner).body.kids if member.isupper() else ():
                value = next((each.value for each in fields if each.target.key == member), value)
            if value is NOTHING or not (value.is_data and (fields or _STEADY.search(name))):
                return None
        return None if value.kind in _NO_VALUES or len(value.key) > _MAX_VALUE else value


def bindings(target: Node, value: Node) -> list[tuple[str, Node]]:
    """The names that an assignment sets, each with its part of the value."""
    if target.kind in (Kind.NAME, Kind.MEMBER):
        return [(target.key, value)]
    if target.kind is not Kind.LIST:
        return []
    found = []
    for position, part in enumerate(target.kids):
        if part.kind is Kind.PAIR:
            found += bindings(part.value, value.like(Kind.MEMBER, part.label.name, value))
        elif value.kind is Kind.LIST and len(value.kids) == len(target.kids):
            found += bindings(part, value.kids[position])
        else:
            found += bindings(part, value.like(Kind.INDEX, "", value, Node(Kind.NAME, f"#{position}")))
    return found

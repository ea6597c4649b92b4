"""Compares the public names of the changed files at the base and at the head.

An ecosystem's `interface` module has two functions. `declarations(path, root, tree)` yields what is public in one
parsed file. `namespace(path)` names the place that callers import it from; a name can move freely inside one.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from iffgate.core import ecosystems
from iffgate.core.facts.change import Change, ChangedFile, Role, Snapshot
from iffgate.core.facts.interface import Declaration, InterfaceChange, Parameter
from iffgate.core.roles import is_shipped
from iffgate.gather.code.pairs import Pair, Side
from iffgate.util.text import quoted, some

if TYPE_CHECKING:
    from tree_sitter import Node

_PROGRAMS = ("bin/", "cmd/")
"""Folders of programs, whose names no other project imports."""


class _Name(NamedTuple):
    namespace: str
    name: str


_Offered = dict[_Name, list[tuple[Declaration, ChangedFile]]]
"""A name has several declarations where it is overloaded."""


class InterfaceReader:
    """Add each changed file, then ask for the changes."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._is_needed = any(not file.added and file.old_role is Role.SOURCE for file in change.files)
        self._old: _Offered = {}
        self._new: _Offered = {}

    def add(self, pair: Pair) -> None:
        if self._is_needed:
            _collect(self._old, pair.old, pair.file, self._change.base_tree)
            _collect(self._new, pair.new, pair.file, self._change.head_tree)

    def changes(self) -> tuple[InterfaceChange, ...]:
        """Returns the public names that the change removed, or that callers must now use differently."""
        return _compared(self._old, self._new)


def _compared(old: _Offered, new: _Offered) -> tuple[InterfaceChange, ...]:
    arrived = {key.name: found[0][1].path for key, found in new.items() if key not in old and found[0][0].promised}
    changes: list[InterfaceChange] = []
    for key, overloads in old.items():
        promised = [(declaration, file) for declaration, file in overloads if declaration.promised]
        if key in new:
            changes += _changed([declaration for declaration, _ in promised], new[key])
        elif promised and _is_missed(key, old, new):
            declaration, file = promised[0]
            what = f"moved to {quoted(arrived[key.name])}" if key.name in arrived else "was removed"
            line = None if file.deleted else file.place_at_head(declaration.line)
            changes.append(InterfaceChange(key.name, what, file.path, line))
    return tuple(changes)


def _collect(offered: _Offered, side: Side | None, file: ChangedFile, tree: Snapshot) -> None:
    if side is None or side.role is not Role.SOURCE or not is_shipped(side.path) or side.path.startswith(_PROGRAMS):
        return
    ecosystem = ecosystems.ecosystem_of(side.path)
    if reader := ecosystem and ecosystems.load(ecosystem, "interface"):
        namespace = f"{ecosystem}:{reader.namespace(side.path)}"
        for declaration in reader.declarations(side.path, side.document.tree, tree):
            if not any(declaration.line in lines for lines in side.test_lines):
                offered.setdefault(_Name(namespace, declaration.name), []).append((declaration, file))


def _is_missed(key: _Name, old: _Offered, new: _Offered) -> bool:
    """Tells whether to report a name that is gone. A member goes with its class, or may now be inherited."""
    owner_name, _, member = key.name.rpartition(".")
    owner = _Name(key.namespace, owner_name)
    if owner not in old:
        return True
    if owner not in new:
        return not any(declaration.promised for declaration, _ in old[owner])
    if new[owner][0][0].imported:
        return False
    if new[owner][0][0].may_inherit:
        return not any(other.name.endswith(f".{member}") for other in new)
    return True


def _changed(old: Sequence[Declaration], new: Sequence[tuple[Declaration, ChangedFile]]) -> Iterator[InterfaceChange]:
    """Yields the first of the old overloads that none of the new ones can stand in for."""
    for before in old:
        if any((after.parameters, after.type) == (before.parameters, before.type) for after, _ in new):
            continue
        fits = [(_differences(before, after), after, file) for after, file in new]
        differences, after, file = min(fits, key=lambda fit: (fit[1] in old and bool(fit[0]), len(fit[0])))
        if differences:
            yield InterfaceChange(after.name, some(differences), file.path, after.line)
            return


def _differences(old: Declaration, new: Declaration) -> list[str]:
    found: list[str] = []
    if old.parameters is not None and new.parameters is not None:
        found += _parameter_differences(old.parameters, new.parameters)
    if old.type and new.type and old.type != new.type:
        verb = "is" if old.parameters is None else "returns"
        found.append(f"{verb} {quoted(new.type, 60)} instead of {quoted(old.type, 60)}")
    return found


def _parameter_differences(old: Sequence[Parameter], new: Sequence[Parameter]) -> Iterator[str]:
    successors = _successors(old, new)
    for position, before in enumerate(old):
        if position in successors:
            yield from _parameter_difference(before, new[successors[position]])
        elif not any(after.takes_rest and after.by_name == before.by_name for after in new):
            yield f"no longer takes {quoted(before.name or before.type, 60)}"
    kept = [successors[position] for position in sorted(successors) if new[successors[position]].by_position]
    if kept != sorted(kept):
        yield "takes its parameters in another order"
    for position, after in enumerate(new):
        if position in successors.values():
            continue
        if not after.optional and not after.takes_rest:
            yield f"now requires {quoted(after.name or after.type, 60)}"
        elif any(later > position and not new[later].takes_rest for later in kept):
            yield f"takes {quoted(after.name, 60)} before older parameters"


def _parameter_difference(before: Parameter, after: Parameter) -> Iterator[str]:
    name = quoted(before.name or before.type, 60)
    if before.by_name and not before.takes_rest and before.name != after.name:
        yield f"takes {quoted(after.name, 60)} instead of {name}"
    elif before.by_position and not after.by_position:
        yield f"takes {name} only by name"
    elif before.type != after.type:
        yield f"takes {quoted(after.type, 60)} instead of {quoted(before.type, 60)}"
    elif before.optional and not after.optional:
        yield f"now requires {name}"
    elif before.default and after.default and before.default != after.default:
        yield f"defaults {name} to {quoted(after.default, 40)} instead of {quoted(before.default, 40)}"


def _successors(old: Sequence[Parameter], new: Sequence[Parameter]) -> dict[int, int]:
    """Maps each old parameter's position to its new one: the same name, or else the same place under a new name."""
    by_name = {parameter.name: position for position, parameter in enumerate(new) if parameter.name not in ("", "_")}
    found = {position: by_name[parameter.name] for position, parameter in enumerate(old) if parameter.name in by_name}
    for position, (before, after) in enumerate(zip(old, new, strict=False)):
        is_free = position not in found and position not in found.values()
        if is_free and before.by_position and after.by_position and before.takes_rest == after.takes_rest:
            found[position] = position
    return found


def text_of(node: "Node | None", field: str = "") -> str:
    """Returns the code of a node, or of one of its fields, on one line. Empty if there is none."""
    part = node.child_by_field_name(field) if node and field else node
    return " ".join((part.text or b"").decode(errors="replace").split()) if part else ""


def parts_of(node: "Node | None", field: str = "") -> "list[Node]":
    """Returns the named children of a node, or of one of its fields, without comments."""
    part = node.child_by_field_name(field) if node and field else node
    return [child for child in part.named_children if "comment" not in child.type] if part else []


def line_of(node: "Node") -> int:
    """Returns the line of a declaration's name, which follows its annotations."""
    return (node.child_by_field_name("name") or node).start_point[0] + 1

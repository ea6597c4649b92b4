"""Splits the changed source into the parts that a reviewer thinks in: functions, constants, and other lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache

from iffgate.core.ecosystems import conventions_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, Role
from iffgate.core.facts.code import Symbol
from iffgate.core.facts.edits import FileEdit, FunctionEdit, Site
from iffgate.core.facts.tree import Kind, Node
from iffgate.judge.criteria._covered_lines import moved_symbols
from iffgate.util.records import record
from iffgate.util.text import quoted, words_in

_KINDS_THAT_ONLY_NAME = frozenset(
    {Kind.NAME, Kind.MEMBER, Kind.IMPORT, Kind.ASSIGN, Kind.LIST, Kind.PAIR, Kind.OTHER, Kind.NOTHING, Kind.BLOCK}
)

_Place = tuple[Site, int, Symbol | None]
"""A changed name or value, its line at the head, and the definition that holds it."""


class PartKind(Enum):
    FUNCTION = auto()
    OTHER_CODE = auto()
    """A constant, a class's own lines, or statements outside any function."""
    WHOLE_FILE = auto()
    """A file that no grammar reads."""
    REMOVAL = auto()
    """A removed file or definition, or an import that now brings something else. No run can try these alone."""
    SUPPORT = auto()
    """New imports, types and constants. They do nothing until other code uses them."""


@record
class SourcePart:
    """A function, or another piece of shipped code, that the change touched."""

    kind: PartKind
    path: str
    lines: tuple[int, ...] = ()
    """The lines of the head that the change wrote in it, or the nearest to those that it removed."""
    name: str = ""
    span: range = range(0)
    """All the lines of a function."""
    body: range = range(0)
    """Those of them that run only when it is called."""
    added: bool = False
    moved: bool = False
    removed: bool = False

    @property
    def label(self) -> str:
        """How a message names the part."""
        if self.name:
            return quoted(self.name, 80)
        return f"top-level code in {quoted(self.path)}" if self.kind is PartKind.OTHER_CODE else quoted(self.path)


def changed_parts(evidence: Evidence) -> list[SourcePart]:
    """Returns every part of the source whose change could alter what the code does."""
    code = evidence.code
    edits = {edit.file.path: edit for edit in code.edits if edit.file.path in code.inspected}
    symbols: dict[str, list[Symbol]] = {}
    for symbol in code.symbols:
        symbols.setdefault(symbol.path, []).append(symbol)
    history = _History({*code.added_symbols}, {*code.changed_symbols}, {*moved_symbols(evidence)})
    parts: list[SourcePart] = []
    for file in evidence.change.files:
        if Role.SOURCE not in (file.role, file.old_role) or (file.path in code.cosmetic and len(file.paths) == 1):
            continue
        if file.deleted or file.role is not Role.SOURCE:
            parts.append(SourcePart(PartKind.REMOVAL, file.old_path or "", removed=True))
        elif file.path in edits:
            parts += _FileParts(edits[file.path], symbols.get(file.path, []), history, evidence).all()
        else:
            parts.append(SourcePart(PartKind.WHOLE_FILE, file.path, _touched_lines(file), added=file.added))
    return parts


@record
class _History:
    """What became of the definitions at the head. One that is in none of these sets is as it was."""

    added: set[Symbol]
    changed: set[Symbol]
    moved: set[Symbol]


class _FileParts:
    """The parts of one file that a grammar has read."""

    def __init__(self, edit: FileEdit, symbols: Sequence[Symbol], history: _History, evidence: Evidence) -> None:
        self._edit, self._file, self._history, self._code = edit, edit.file, history, evidence.code
        self._touched = frozenset(_touched_lines(edit.file))
        outermost_first = sorted(symbols, key=lambda symbol: (symbol.line, -symbol.end_line))
        self._symbol_at = {line: each for each in outermost_first for line in range(each.line, each.end_line + 1)}
        self._symbols = {(symbol.line, symbol.name): symbol for symbol in symbols}
        self._old_test_lines = frozenset[int]().union(*self._code.old_test_lines.get(edit.file.old_path or "", ()))
        self._imports: dict[Node, bool] = {}

    def all(self) -> list[SourcePart]:
        functions = [self._function(each) for each in self._edit.functions if not self._only_hints_differ(each)]
        parts = [*functions, *self._other_code(), *self._removed_definitions(), *self._replaced_names()]
        if parts:
            return parts
        written = {site.node.key for site in self._edit.written if self._is_written(site)}
        erased = {site.node.key for site in self._edit.erased if self._is_erased(site)}
        lines = tuple(sorted(self._touched))
        if erased - written or len(self._file.paths) == 2:
            return [SourcePart(PartKind.REMOVAL, self._file.path, lines)]
        return [SourcePart(PartKind.SUPPORT, self._file.path, lines)] if written - erased else []

    def _only_hints_differ(self, function: FunctionEdit) -> bool:
        """A decorator may read the annotations, so they count for a function that has one."""
        if function.new.marks or not function.old or not conventions_of(self._file.path).types_are_hints:
            return False
        return function.old.key == function.new.key and _defaults(function.old) == _defaults(function.new)

    def _function(self, function: FunctionEdit) -> SourcePart:
        node = function.new
        symbol = self._symbols.get((node.line, node.name))
        span = range(node.line, node.end_line + 1)
        first_statement = node.body.kids[0].line if node.body.kids else node.end_line
        return SourcePart(
            PartKind.FUNCTION,
            self._file.path,
            tuple(line for line in span if line in self._touched) or (node.line,),
            _full_name(symbol) if symbol else node.name,
            span,
            range(max(first_statement, node.line + 1), span.stop),
            added=not function.old,
            moved=symbol in self._history.moved,
        )

    def _other_code(self) -> Iterator[SourcePart]:
        """Yields the changed code outside the functions that the file defines, by the definition that holds it."""
        places: dict[tuple[str, Symbol | None], list[tuple[Site, int]]] = {}
        for site, line, symbol in (*self._written_outside_functions(), *self._erased_outside_functions()):
            places.setdefault((_full_name(symbol) if symbol else site.function.name, symbol), []).append((site, line))
        new_names = {symbol.name for symbol in self._symbols.values() if symbol in self._history.added}
        for (name, symbol), found in places.items():
            lines = tuple(sorted({line for _, line in found}))
            if symbol is None or symbol not in self._history.added:
                yield SourcePart(PartKind.OTHER_CODE, self._file.path, lines, name)
                continue
            # A value that an old class gains can override one that it inherits, so it does something by itself.
            has_value = any(site.statement.value for site, _ in found)
            may_override = has_value and symbol.owner and symbol.owner not in new_names
            kind = PartKind.OTHER_CODE if may_override else PartKind.SUPPORT
            yield SourcePart(kind, self._file.path, lines, name, added=True)

    def _removed_definitions(self) -> Iterator[SourcePart]:
        """Leaves out those that only moved, went with their class, or went with their last use in the file."""
        gone = [each for each in self._code.removed_symbols if each.path == self._file.old_path]
        gone_names, arrived = {each.name for each in gone}, {each.name for each in self._history.added}
        before, after = (Counter(words_in(text if gone else "")) for text in (self._file.old_text, self._file.new_text))
        for symbol in gone:
            lost_its_uses = before[symbol.name] > 1 and not after[symbol.name]
            if not (lost_its_uses or symbol.name in arrived or symbol.owner in gone_names):
                line = self._file.place_at_head(symbol.line)
                yield SourcePart(PartKind.REMOVAL, self._file.path, (line,), _full_name(symbol), removed=True)

    def _replaced_names(self) -> Iterator[SourcePart]:
        """Yields each import or export that keeps its name and stands for something else."""
        old, new = self._bindings(self._edit.erased), self._bindings(self._edit.written)
        for name in sorted(old.keys() & new.keys()):
            if {node.key for node in old[name].value.walk() if not node.kids} - {
                node.key for node in new[name].value.walk()
            }:
                yield SourcePart(PartKind.REMOVAL, self._file.path, (new[name].line,), name)

    def _bindings(self, sites: Sequence[Site]) -> dict[str, Node]:
        found = (site for site in sites if site.node.kind is Kind.ASSIGN and not site.function)
        return {
            site.node.target.key: site.node
            for site in found
            if self._is_import(site) and site.node.target.key != "__all__"
        }

    def _written_outside_functions(self) -> Iterator[_Place]:
        in_functions = {line for each in self._edit.functions for line in range(each.new.line, each.new.end_line + 1)}
        for site in self._edit.written:
            if site.node.line not in in_functions and self._is_written(site) and not self._is_import(site):
                lines = range(site.node.line, site.node.end_line + 1)
                line = next(line for line in lines if line in self._file.added_lines)
                symbol = self._symbol_at.get(line)
                if symbol is None or symbol in self._history.added or symbol in self._history.changed:
                    yield site, line, symbol

    def _erased_outside_functions(self) -> Iterator[_Place]:
        """Leaves out the definitions that were removed whole, and the statements that only moved."""
        gone = [each for each in self._code.removed_symbols if each.path == self._file.old_path]
        gone_lines = {line for each in gone for line in range(each.line, each.end_line + 1)}
        erased = (site for site in self._edit.erased if site.node.line not in gone_lines and self._is_erased(site))
        outside = [site for site in erased if not site.function and not self._is_import(site)]
        written = {site.statement.key for site in self._edit.written if outside and self._is_written(site)}
        place_at_head = cache(self._file.place_at_head)
        for site in outside:
            if not written or site.statement.key not in written:
                line = place_at_head(site.node.line)
                symbol = self._symbol_at.get(line)
                is_inside = symbol and any(symbol.name in (node.name, node.target.name) for node in site.around())
                yield site, line, symbol if is_inside else None

    def _is_import(self, site: Site) -> bool:
        """Tells whether a node only makes names available: an import, an export, or a list of exported names."""
        statement = site.statement
        if statement not in self._imports:
            self._imports[statement] = _only_names(statement)
        return self._imports[statement]

    def _is_written(self, site: Site) -> bool:
        node = site.node
        is_changed = _is_leaf(site) and (
            node.line in self._file.added_lines or self._file.writes_in(node.line, node.end_line)
        )
        return is_changed and not self._code.is_test_code(self._file.path, node.line)

    def _is_erased(self, site: Site) -> bool:
        return _is_leaf(site) and site.node.line not in self._old_test_lines


def _touched_lines(file: ChangedFile) -> tuple[int, ...]:
    return tuple(line for hunk in file.hunks for line in hunk.new_lines or [max(hunk.new_start, 1)])


def _defaults(function: Node) -> list[str]:
    """Returns a function's default values, which the tree lacks: `["1", "[]"]` for `f(a: int = 1, b=[])`."""
    heading = (function.body and function.text.rpartition(function.body.text)[0]) or function.text
    found = re.findall(r"(?s)=(?!>)(.*?)(?=,\s*[*\w]+\??\s*[:=]|,?\s*\)\s*(?:->|=>|[:{]|$))", heading)
    return ["".join(default.split()) for default in found]


def _is_leaf(site: Site) -> bool:
    return not site.node.kids and site.node.kind not in (Kind.BLOCK, Kind.NOTHING)


def _only_names(statement: Node) -> bool:
    if statement.kind is Kind.ASSIGN and not re.match(r"(module\.)?exports\b", statement.target.key):
        return statement.name == "import" or statement.value.kind is Kind.IMPORT or statement.target.name == "__all__"
    return statement.kind is Kind.IMPORT or all(node.kind in _KINDS_THAT_ONLY_NAME for node in statement.walk())


def _full_name(symbol: Symbol) -> str:
    return f"{symbol.owner}.{symbol.name}" if symbol.owner else symbol.name

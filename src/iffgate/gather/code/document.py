"""One parsed file."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

import tree_sitter

from iffgate.core.facts.tree import Kind, Node
from iffgate.gather.code.language import Found, Grammar, Language
from iffgate.gather.code.lowering import Raw, Reading
from iffgate.gather.code.recovery import error_lines, skip_broken_statements
from iffgate.gather.code.scope import Scope

MAX_SOURCE_BYTES = 2 << 20
MAX_LINE_BYTES = 200_000


class Unreadable(Exception):
    """Its message completes "not inspected: ..."."""


@cache
def _parser(grammar: Grammar) -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(grammar()))


class Document:
    def __init__(self, path: str, text: str, language: Language, skip_broken_parts: bool = False) -> None:
        """Raises Unreadable. With `skip_broken_parts`, a syntax error costs only the statement that holds it."""
        self.path, self.language = path, language
        self.source = text.replace("\r\n", "\n").encode(errors="replace")
        if len(self.source) > MAX_SOURCE_BYTES:
            raise Unreadable(f"larger than {MAX_SOURCE_BYTES >> 20} MiB")
        if len(self.source) > MAX_LINE_BYTES and max(map(len, self.source.split(b"\n"))) > MAX_LINE_BYTES:
            raise Unreadable("minified")
        self.tree, self._grammar = self._best_parse()
        self._skipped: list[range] = []
        if skip_broken_parts:
            self.tree, self._skipped = skip_broken_statements(
                self.source, self.tree, lambda code: self._parse(code, self._grammar)
            )
        self._reading = Reading(memoryview(self.source), language.rules, lambda code: self._parse(code, self._grammar))

    def _best_parse(self) -> tuple[tree_sitter.Node, Grammar]:
        attempts = []
        for grammar in self.language.grammars(self.path):
            attempts.append((self._parse(self.source, grammar), grammar))
            if not attempts[-1][0].has_error:
                return attempts[-1]
        return attempts[0]

    def _parse(self, source: bytes, grammar: Grammar) -> tree_sitter.Node:
        if (unmasked := self.language.unmasked(source)) != source:
            tree = _parser(grammar).parse(unmasked).root_node
            if not tree.has_error:
                return tree
        tree = _parser(grammar).parse(source).root_node
        if not tree.has_error:
            return tree
        masked = source
        for pattern, filler in self.language.gaps:
            pieces = re.split(b"(" + pattern + b")", masked)
            masked = b"".join(filler * len(piece) if at % 2 else piece for at, piece in enumerate(pieces))
        return tree if masked == source else _parser(grammar).parse(masked).root_node

    @cached_property
    def root(self) -> Node:
        raw = Raw(self.tree, self._reading)
        return raw.as_block(raw.lower()) if not self.tree.is_error else raw.make(Kind.BLOCK, "", raw.kids())

    @cached_property
    def scope(self) -> Scope:
        return Scope().declare(list(self.statements))

    @cached_property
    def statements(self) -> list[Node]:
        """The top level, with what its `if` and `try` statements hold."""
        holders = (Kind.BLOCK, Kind.IF, Kind.TRY, Kind.CATCH)
        found, stack = [], [self.root]
        while stack:
            node = stack.pop()
            if node.kind in holders or (node.kind is Kind.OTHER and node.name == "ERROR"):
                stack.extend(reversed(node.kids))
            else:
                found.append(node)
        return found

    @cached_property
    def tests(self) -> list[Found]:
        return list(self.language.find_tests(self))

    @cached_property
    def definitions(self) -> list[tuple[Node, Node | None]]:
        """Each function, class and constant outside the bodies of functions, with the class that holds it."""
        return list(_definitions(self.statements, None))

    @property
    def too_deep(self) -> list[int]:
        return self._reading.too_deep

    @cached_property
    def broken_lines(self) -> list[range]:
        """Where the grammar could not read the file."""
        return sorted([*self._skipped, *error_lines(self.tree)], key=lambda lines: lines.start)


def _definitions(statements: "list[Node]", owner: Node | None) -> Iterator[tuple[Node, Node | None]]:
    for node in statements:
        if node.kind is Kind.ASSIGN and node.name != "import":
            if node.value.kind is Kind.FUNCTION and node.target.kind in (Kind.NAME, Kind.MEMBER):
                yield node.like(Kind.FUNCTION, node.target.name, *node.value.kids), owner
            elif node.target.kind is Kind.NAME and node.value.kind is not Kind.IMPORT:
                yield node, owner
        elif node.kind in (Kind.FUNCTION, Kind.CLASS, Kind.MODULE):
            yield node, owner
            if node.kind is not Kind.FUNCTION:
                yield from _definitions(list(node.body.kids), node)


def name_of(definition: Node) -> str:
    return (definition.target or definition).name

"""One parsed file."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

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


def _parse(language: Language, grammar: Grammar, source: bytes) -> tree_sitter.Node:
    """Parses a text, and works around the grammar's known gaps."""
    if (unmasked := language.unmasked(source)) != source:
        tree = _parser(grammar).parse(unmasked).root_node
        if not tree.has_error:
            return tree
    tree = _parser(grammar).parse(source).root_node
    if not tree.has_error:
        return tree
    masked = source
    for pattern, filler in language.gaps:
        pieces = re.split(b"(" + pattern + b")", masked)
        masked = b"".join(filler * len(piece) if at % 2 else piece for at, piece in enumerate(pieces))
    return tree if masked == source else _parser(grammar).parse(masked).root_node


class _Parsed(NamedTuple):
    tree: tree_sitter.Node
    grammar: Grammar
    skipped: list[range]


class Document:
    """One version of one file. It is parsed when it is first used."""

    def __init__(self, path: str, text: str, language: Language, skip_broken_parts: bool = False) -> None:
        """Raises Unreadable. With `skip_broken_parts`, a syntax error costs only the statement that holds it."""
        self.path, self.language = path, language
        self.source = text.replace("\r\n", "\n").encode(errors="replace")
        if len(self.source) > MAX_SOURCE_BYTES:
            raise Unreadable(f"larger than {MAX_SOURCE_BYTES >> 20} MiB")
        if len(self.source) > MAX_LINE_BYTES and max(map(len, self.source.split(b"\n"))) > MAX_LINE_BYTES:
            raise Unreadable("minified")
        self._skips_broken_parts = skip_broken_parts
        self.too_deep: list[int] = []
        """The lines at which the code is nested too deeply to convert."""

    @cached_property
    def _parsed(self) -> _Parsed:
        tree, grammar = self._best_parse()
        if not self._skips_broken_parts:
            return _Parsed(tree, grammar, [])
        tree, skipped = skip_broken_statements(self.source, tree, partial(_parse, self.language, grammar))
        return _Parsed(tree, grammar, skipped)

    @property
    def tree(self) -> tree_sitter.Node:
        """The grammar's own tree."""
        return self._parsed.tree

    def release(self, is_needed: Callable[[Node], bool]) -> None:
        """Frees the trees, apart from the needed definitions and statements. The file is parsed again if it is used."""
        if "root" in vars(self):
            _prune(self.root, is_needed)
        for name in ("_parsed", "root", "scope", "statements", "tests", "definitions"):
            vars(self).pop(name, None)

    def _best_parse(self) -> tuple[tree_sitter.Node, Grammar]:
        attempts = []
        for grammar in self.language.grammars(self.path):
            attempts.append((_parse(self.language, grammar, self.source), grammar))
            if not attempts[-1][0].has_error:
                return attempts[-1]
        return attempts[0]

    @cached_property
    def root(self) -> Node:
        parse = partial(_parse, self.language, self._parsed.grammar)
        raw = Raw(self.tree, Reading(self.source, self.language.rules, parse, too_deep=self.too_deep))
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

    @cached_property
    def broken_lines(self) -> list[range]:
        """Where the grammar could not read the file."""
        return sorted([*self._parsed.skipped, *error_lines(self.tree)], key=lambda lines: lines.start)


def _prune(block: Node, is_needed: Callable[[Node], bool]) -> None:
    """Keeps only the needed statements, and converts those in full, so that none of them holds the grammar's tree."""
    for node in block.kids:
        is_container = node.kind in (Kind.CLASS, Kind.MODULE)
        if is_container and node.body:
            _prune(node.body, is_needed)
        if is_container or is_needed(node):
            node.all_nodes()  # converts them while the grammar's tree is there
    block.kids = [node for node in block.kids if is_needed(node)]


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

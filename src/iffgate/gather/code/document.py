"""One parsed file."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

import tree_sitter

from iffgate.core.facts.change import Hunk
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


@lru_cache(maxsize=2)  # a text with an error is asked for again, to work around it
def _parse_afresh(grammar: Grammar, source: bytes) -> tree_sitter.Tree:
    return _parser(grammar).parse(source)


def _parse(language: Language, grammar: Grammar, source: bytes) -> tree_sitter.Node:
    """Parses a text, and works around the grammar's known gaps."""
    if (unmasked := language.unmasked(source)) != source:
        tree = _parse_afresh(grammar, unmasked).root_node
        if not tree.has_error:
            return tree
    tree = _parse_afresh(grammar, source).root_node
    if not tree.has_error:
        return tree
    masked = source
    for pattern, filler in language.gaps:
        pieces = re.split(b"(" + pattern + b")", masked)
        masked = b"".join(filler * len(piece) if at % 2 else piece for at, piece in enumerate(pieces))
    return tree if masked == source else _parser(grammar).parse(masked).root_node


def _edited(tree: tree_sitter.Tree, new: bytes, old: bytes, hunks: Sequence[Hunk]) -> tree_sitter.Tree | None:
    """Marks, in a copy of the new text's tree, where the old text differs. None if the hunks do not tell that."""
    new_at, old_at = ([0, *accumulate(len(line) + 1 for line in text.split(b"\n")[:-1])] for text in (new, old))
    tree, new_end, old_end = tree.copy(), len(new), len(old)
    for hunk in reversed(hunks):
        (a, b), (c, d) = ((lines.start - 1, lines.stop - 1) for lines in (hunk.new_lines, hunk.old_lines))
        if b >= len(new_at) or d >= len(old_at) or new[new_at[b] : new_end] != old[old_at[d] : old_end]:
            return None
        new_end, old_end = new_at[a], old_at[c]
        tree.edit(new_end, new_at[b], new_end + old_at[d] - old_end, (a, 0), (b, 0), (a + d - c, 0))
    return tree if new[:new_end] == old[:old_end] else None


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
        self.successor: tuple[Document, Sequence[Hunk]] | None = None
        """The file's next version, and the edits that lead to it. Only the parts that differ are then parsed."""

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
        self.successor = None
        for name in ("_first_try", "_parsed", "root", "scope", "statements", "tests", "definitions"):
            vars(self).pop(name, None)

    @cached_property
    def _first_try(self) -> tree_sitter.Tree | None:
        """The tree, if the first grammar reads the text without an error."""
        grammar, known, source = self.language.grammars(self.path)[0], None, self._unmasked
        if self.successor:
            later, hunks = self.successor
            if later.language.grammars(later.path)[0] is grammar and later._first_try:
                known = _edited(later._first_try, later._unmasked, source, hunks)
        tree = _parser(grammar).parse(source, known) if known else _parse_afresh(grammar, source)
        return None if tree.root_node.has_error else tree

    @cached_property
    def _unmasked(self) -> bytes:
        return self.language.unmasked(self.source)

    def _best_parse(self) -> tuple[tree_sitter.Node, Grammar]:
        if self._first_try:
            return self._first_try.root_node, self.language.grammars(self.path)[0]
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
            node.all_nodes()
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

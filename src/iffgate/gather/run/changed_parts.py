"""Splits the changed source into pieces, and undoes them or makes them fail."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, Hunk, Role
from iffgate.core.facts.code import CodeFacts
from iffgate.core.facts.runs import Piece
from iffgate.gather.code.language import language_of
from iffgate.gather.run.rewriting import lines_of, new_lines, old_lines, undone

if TYPE_CHECKING:
    from tree_sitter import Node

    from iffgate.gather.code.document import Document

_FUNCTIONS = {
    *("function_definition", "function_declaration", "generator_function_declaration", "function_item"),
    *("method_definition", "method_declaration", "constructor_declaration", "function_expression", "arrow_function"),
}
# Each compiles where code follows it, and none is what a test would expect to catch.
_TRAPS = {
    "python": b'raise BaseException("iffgate")',
    "javascript": b'if (globalThis) throw "iffgate";',
    "go": b'panic("iffgate");',
    "rust": b'if true { panic!("iffgate") }',
    "java": b'if (true) throw new Error("iffgate");',
}
_ONLY_WIRING = rb"\s*(?:$|[)}\]];?$|(?:from|import|(?:pub(?:\(\w+\))? )?(?:use|mod))\b|\"?[\w./-]+\"?,?$|.*\brequire\()"


@dataclass(frozen=True)
class _Function:
    name: str
    lines: range
    trap: tuple[tuple[int, bytes], ...]
    """What to insert, and at which byte, to make it fail."""


@dataclass(frozen=True)
class Undoing:
    piece: Piece
    content: bytes
    """Its file, without it."""


def changed_source(evidence: Evidence) -> list[ChangedFile]:
    """The files whose change can alter what the code does."""
    code = evidence.code
    return [
        file
        for file in evidence.change.files
        if Role.SOURCE in (file.role, file.old_role) and file.path not in code.cosmetic
        if _shipped_hunks(file, code) or not file.hunks
    ]


def trapped(evidence: Evidence) -> dict[str, bytes]:
    """The changed files, with each function that the change wrote in made to fail when it is called."""
    edits = {}
    for file in changed_source(evidence):
        if document := _document(file.path, file.new_text):
            functions = list(_functions(document))
            hunks = _shipped_hunks(file, evidence.code)
            lines = (line for hunk in hunks for line in new_lines(hunk) or [hunk.new_start])
            shipped = (line for line in lines if not evidence.code.is_test_code(file.path, line))
            nests = ([function for function in functions if line in function.lines] for line in shipped)
            if touched := {_named_first(around) for around in nests if around}:
                edits[file.path] = _with_traps(document.source, touched)
    return edits


def undoings(evidence: Evidence) -> Iterator[Undoing]:
    for file in changed_source(evidence):
        if file.new and not file.binary:
            yield from _undoings(file, evidence.code)


def _undoings(file: ChangedFile, code: CodeFacts) -> Iterator[Undoing]:
    document = _document(file.path, file.new_text)
    functions = list(_functions(document)) if document else []
    shipped = [function for function in functions if not code.is_test_code(file.path, function.lines.start)]
    new_names = {symbol.name for symbol in code.added_symbols if symbol.path == file.path}
    added = [f for f in shipped if f.name in new_names and file.added_lines.issuperset(f.lines[:1])]
    for function in added:
        piece = Piece(file.path, function.lines.start, function.lines[-1], function.name, added=True)
        yield Undoing(piece, _with_traps(document.source if document else b"", [function]))
    groups: dict[_Function | Hunk, list[Hunk]] = defaultdict(list)
    for hunk in _shipped_hunks(file, code) if not file.added else ():
        lines = new_lines(hunk) or range(hunk.new_start, hunk.new_start + 2)
        around = [function for function in shipped if lines[0] in function.lines and lines[-1] in function.lines]
        if around and around[0] not in added:
            groups[_named_first(around)].append(hunk)
        elif not any(line in f.lines for f in added for line in lines) and _does_something(file, hunk, document):
            groups[hunk].append(hunk)
    for key, hunks in groups.items():
        content = undone(file, hunks)
        if not document or not _same_code(document, content):
            first, last = max(hunks[0].new_start, 1), max(hunks[-1].new_start + hunks[-1].new_count - 1, 1)
            name = key.name if isinstance(key, _Function) else ""
            yield Undoing(Piece(file.path, first, max(first, last), name), content)


def _shipped_hunks(file: ChangedFile, code: CodeFacts) -> list[Hunk]:
    """Without those that only touch the tests inside a source file."""
    old_tests, new_tests = code.old_test_lines.get(file.old_path or "", ()), code.test_lines.get(file.path, ())
    if not old_tests and not new_tests:
        return list(file.hunks)
    old, new = lines_of(file.old), lines_of(file.new)

    def ships(text: Sequence[bytes], numbers: range, tests: Sequence[range]) -> bool:
        return any(text[number - 1].strip() and not any(number in span for span in tests) for number in numbers)

    return [h for h in file.hunks if ships(old, old_lines(h), old_tests) or ships(new, new_lines(h), new_tests)]


def _does_something(file: ChangedFile, hunk: Hunk, document: "Document | None") -> bool:
    """Imports serve other pieces, and to put back a deleted definition changes nothing."""
    lines = lines_of(file.new)[hunk.new_start - 1 : hunk.new_start - 1 + hunk.new_count] if hunk.new_count else []
    return document is None or not all(re.match(_ONLY_WIRING, line.rstrip()) for line in lines)


def _document(path: str, text: str) -> "Document | None":
    from iffgate.gather.code.document import Document, Unreadable

    try:
        return Document(path, text, language) if (language := language_of(path)) else None
    except Unreadable:
        return None


def _same_code(document: "Document", content: bytes) -> bool:
    other = _document(document.path, content.decode(errors="replace"))
    return other is not None and other.root.key == document.root.key


def _named_first(around: Sequence[_Function]) -> _Function:
    """The outermost function with a name, since one without may only wrap a module."""
    return next((function for function in around if function.name), around[-1])


def _functions(document: "Document") -> Iterator[_Function]:
    """Each function with a body, before those inside it."""
    stack = [document.tree]
    while stack:
        node = stack.pop()
        stack.extend(reversed(node.named_children))
        if node.type in _FUNCTIONS and (body := node.child_by_field_name("body")):
            trap = tuple(_trap(body, document))
            if trap:
                yield _Function(_name(node), range(node.start_point[0] + 1, node.end_point[0] + 2), trap)


def _name(function: "Node") -> str:
    """Its own, or that of what it is assigned to."""
    fields = [function.child_by_field_name("name")]
    if function.type in ("function_expression", "arrow_function") and function.parent:
        fields += [function.parent.child_by_field_name(field) for field in ("name", "left", "key")]
    name = next((field.text or b"" for field in fields if field), b"")
    return name.decode(errors="replace").rpartition(".")[2]


def _trap(body: "Node", document: "Document") -> Iterator[tuple[int, bytes]]:
    trap = _TRAPS[document.language.name]
    statements = [child for child in body.named_children if "comment" not in child.type]
    if document.language.name == "python":
        doing = (s for s in statements if not re.fullmatch(rb"(?s)[rRuU]?(['\"]).*\1|\.\.\.", s.text or b""))
        if first := next(doing, None):
            indent = document.source[first.start_byte - first.start_point[1] : first.start_byte]
            yield first.start_byte, trap + (b"\n" + indent if indent.isspace() else b"; ")
    elif body.type not in ("block", "statement_block", "constructor_body"):  # an arrow function's expression
        yield from ((body.start_byte, b"{ " + trap + b" return ("), (body.end_byte, b") }"))
    elif statements and statements[0].type == "explicit_constructor_invocation":
        yield statements[0].end_byte, trap
    else:
        yield body.start_byte + 1, trap


def _with_traps(source: bytes, functions: Iterable[_Function]) -> bytes:
    for position, text in sorted((insertion for function in functions for insertion in function.trap), reverse=True):
        source = source[:position] + text + source[position:]
    return source

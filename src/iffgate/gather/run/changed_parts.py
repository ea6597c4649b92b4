"""Splits the changed source into pieces, and undoes them or makes them fail."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from iffgate.core.ecosystems import ecosystem_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, Hunk, Role
from iffgate.core.facts.code import CodeFacts
from iffgate.core.facts.runs import Piece
from iffgate.gather.code.language import language_of
from iffgate.gather.run.rewriting import lines_of, undone
from iffgate.gather.run.support import Insertion, any_pattern, support_for
from iffgate.util.records import record

if TYPE_CHECKING:
    from tree_sitter import Node

    from iffgate.gather.code.document import Document

_READ_BY_PEOPLE = r"(^|/)docs?/.*\.(txt|rst|mdx?)$"
_ONLY_WIRING = (
    rb"\s*(?:$|[)}\]];?$|(?:from|import|require(?:_relative)?|(?:pub(?:\(\w+\))? )?(?:use|mod))\b"
    rb"|\"?[\w./-]+\"?,?$|.*\brequire\()"
)


@record
class _Function:
    name: str
    full_name: tuple[str, ...]
    """With the names of the classes, types and functions around it."""
    lines: range
    trap: tuple[Insertion, ...]
    """What to insert, and at which byte, to make it fail."""


@record
class ChangedPart:
    """One part of the change, and two variants of its file."""

    piece: Piece
    undone: bytes
    """The file without this part. A new function is made to fail instead."""
    trapped: bytes | None = None
    """For a changed function, the file with that function made to fail when it is called."""


def changed_source(evidence: Evidence) -> list[ChangedFile]:
    """Returns the files whose change can alter what the code does."""
    code = evidence.code
    return [
        file
        for file in evidence.change.files
        if Role.SOURCE in (file.role, file.old_role) and file.path not in code.cosmetic
        if _shipped_hunks(file, code) or not file.hunks
    ]


def trapped(evidence: Evidence) -> dict[str, bytes]:
    """Returns the changed files, with each function that the change wrote in made to fail when it is called."""
    edits = {}
    for file in changed_source(evidence):
        if document := _document(file.path, file.new_text):
            functions = list(_functions(document))
            hunks = _shipped_hunks(file, evidence.code)
            lines = (line for hunk in hunks for line in hunk.new_lines or [hunk.new_start])
            shipped = (line for line in lines if not evidence.code.is_test_code(file.path, line))
            nests = ([function for function in functions if line in function.lines] for line in shipped)
            if touched := {_named_first(around) for around in nests if around}:
                edits[file.path] = _with_traps(document.source, touched)
    return edits


def changed_parts(evidence: Evidence, files: Iterable[ChangedFile]) -> Iterator[ChangedPart]:
    """Yields each changed function, and each other run of changed lines, in these files."""
    never_runs = f"{_READ_BY_PEOPLE}|{any_pattern(lambda support: support.only_types)}"
    for file in files:
        if file.new and not file.binary and not re.search(never_runs, file.path):
            yield from _parts_of(file, evidence.code)


def _parts_of(file: ChangedFile, code: CodeFacts) -> Iterator[ChangedPart]:
    document = _document(file.path, file.new_text)
    functions = list(_functions(document)) if document else []
    shipped = [function for function in functions if not code.is_test_code(file.path, function.lines.start)]
    symbols = (symbol for symbol in code.added_symbols if symbol.path == file.path)
    new_places = {(symbol.name, line) for symbol in symbols for line in range(symbol.line, symbol.end_line + 1)}
    added = [f for f in shipped if (f.name, f.lines.start) in new_places and f.lines.start in file.added_lines]
    for function in added:
        piece = Piece(file.path, function.lines.start, function.lines[-1], function.name, added=True)
        yield ChangedPart(piece, _with_traps(document.source if document else b"", [function]))
    if file.added:
        return
    groups: dict[_Function | Hunk, list[Hunk]] = defaultdict(list)
    straddled: dict[_Function, bytes] = {}
    for hunk in _shipped_hunks(file, code):
        lines = hunk.new_lines or range(hunk.new_start, hunk.new_start + 2)
        around = [function for function in shipped if lines[0] in function.lines and lines[-1] in function.lines]
        if around and around[0] not in added:
            groups[_named_first(around)].append(hunk)
            continue
        # Git joins the edits of neighbouring functions into one hunk, which cannot be undone in parts.
        touched = [function for function in shipped if set(function.lines) & set(hunk.new_lines)]
        if set(touched) & set(added):  # A new function may stand where the last lines of the one above were.
            touched += [function for function in shipped if hunk.new_start - 1 in function.lines]
        swapped = _with_old_text(file, [function for function in touched if function not in added], shipped)
        straddled |= swapped
        if not swapped and not set(touched) & set(added) and _does_something(file, hunk, document):
            groups[hunk].append(hunk)
    variants = {key: undone(file, hunks) for key, hunks in groups.items()} | straddled
    for key, content in variants.items():
        if document and _same_code(document, content):
            continue
        if isinstance(key, Hunk):
            yield ChangedPart(_piece(file, [key]), content)
        elif document:
            whole = Piece(file.path, key.lines.start, key.lines[-1])
            piece = whole if key in straddled else _piece(file, groups[key])
            yield ChangedPart(replace(piece, name=key.name), content, _with_traps(document.source, [key]))


def _piece(file: ChangedFile, hunks: Sequence[Hunk]) -> Piece:
    first = max(hunks[0].new_start, 1)
    return Piece(file.path, first, max(first, hunks[-1].new_start + hunks[-1].new_count - 1))


def _with_old_text(
    file: ChangedFile, functions: Sequence[_Function], others: Sequence[_Function]
) -> dict[_Function, bytes]:
    """Returns, for each function whose full name is unique, the file with that function as the base has it."""
    old_document = _document(file.path, file.old_text) if functions else None
    before = list(_functions(old_document)) if old_document else []
    old, new, variants = lines_of(file.old), lines_of(file.new), {}
    for function in functions:
        namesakes = [each.lines for each in before if each.full_name == function.full_name]
        if function.name and len(namesakes) == 1 == sum(each.full_name == function.full_name for each in others):
            was, now = namesakes[0], function.lines
            variants[function] = b"".join([*new[: now.start - 1], *old[was.start - 1 : was[-1]], *new[now[-1] :]])
    return variants


def _shipped_hunks(file: ChangedFile, code: CodeFacts) -> list[Hunk]:
    """Returns the hunks, without those that only touch the tests inside a source file."""
    old_tests, new_tests = code.old_test_lines.get(file.old_path or "", ()), code.test_lines.get(file.path, ())
    if not old_tests and not new_tests:
        return list(file.hunks)
    old, new = lines_of(file.old), lines_of(file.new)

    def ships(text: Sequence[bytes], numbers: range, tests: Sequence[range]) -> bool:
        return any(text[number - 1].strip() and not any(number in span for span in tests) for number in numbers)

    return [h for h in file.hunks if ships(old, h.old_lines, old_tests) or ships(new, h.new_lines, new_tests)]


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
    return other is not None and other.root.key == document.root.key and _defaults(other) == _defaults(document)


def _defaults(document: "Document") -> list[list[bytes]]:
    """Returns the default values of each parameter, which the neutral tree's key leaves out."""
    lists = (node.child_by_field_name("parameters") for node in _function_nodes(document))
    return [list(_values_in(each)) for parameters in lists if parameters for each in parameters.named_children]


def _values_in(parameter: "Node") -> Iterator[bytes]:
    """A parameter that takes its argument apart can have several."""
    for index, child in enumerate(parameter.children):
        if (role := parameter.field_name_for_child(index)) in ("value", "right"):
            yield (child.text or b"").replace(b"'", b'"')
        elif role != "type":
            yield from _values_in(child)


def _named_first(around: Sequence[_Function]) -> _Function:
    """Returns the outermost function with a name, since one without may only wrap a module."""
    return next((function for function in around if function.name), around[-1])


def _function_nodes(document: "Document") -> Iterator["Node"]:
    """Yields each function's definition, before those inside it."""
    types, stack = support_for(ecosystem_of(document.path)).function_nodes, [document.tree]
    while stack:
        node = stack.pop()
        stack.extend(reversed(node.named_children))
        if node.type in types:
            yield node


def _functions(document: "Document") -> Iterator[_Function]:
    """Yields the functions that have a body."""
    support = support_for(ecosystem_of(document.path))
    for node in _function_nodes(document):
        body = node.child_by_field_name("body")
        if body and (traps := tuple(support.traps(body, document.source))):
            name, lines = support.function_name(node), range(node.start_point[0] + 1, node.end_point[0] + 2)
            yield _Function(name, (name, *_owners(node)), lines, traps)


def _owners(function: "Node") -> Iterator[str]:
    names, node = [function.child_by_field_name("receiver")], function.parent
    while node:
        names.append(node.child_by_field_name("name") or node.child_by_field_name("type"))
        node = node.parent
    return ((name.text or b"").decode(errors="replace") for name in names if name)


def _with_traps(source: bytes, functions: Iterable[_Function]) -> bytes:
    for position, text in sorted((insertion for function in functions for insertion in function.trap), reverse=True):
        source = source[:position] + text + source[position:]
    return source

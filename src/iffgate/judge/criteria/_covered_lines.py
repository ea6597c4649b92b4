"""Which of the lines that a change wrote were run by a test, and which of them only moved."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from iffgate.core.ecosystems import conventions_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, Role, split_lines
from iffgate.core.facts.code import Symbol
from iffgate.core.facts.edits import FileEdit
from iffgate.core.facts.reports import merged
from iffgate.core.facts.tree import Kind

_MOVED_BLOCK = 3
"""So many lines in a row, removed in one place and added in another, count as moved."""
_MOVED_LETTERS = 30
"""A block with fewer letters and digits, such as closing brackets or `return err`, can repeat by chance."""


def written_code(file: ChangedFile, evidence: Evidence) -> set[int]:
    """Returns the lines of shipped code that the change wrote, without comments and blank lines."""
    if file.role is not Role.SOURCE or file.path in evidence.code.cosmetic:
        return set()
    comment = conventions_of(file.path).line_comment
    return {
        number
        for number, line in _numbered(file.new_text, file.added_lines)
        if not line.startswith(comment) and not evidence.code.is_test_code(file.path, number)
    }


def measured_lines(evidence: Evidence) -> dict[str, Mapping[int, bool]]:
    """Returns, for each changed file in the coverage reports, its executable lines and whether a test ran them."""
    measured: dict[str, Mapping[int, bool]] = {}
    for report in evidence.reports.coverage:
        for path in report.files.keys() & evidence.change.by_path.keys():
            measured[path] = merged(measured.get(path, {}), report.files[path])
    for edit in evidence.code.edits:
        if lines := measured.get(edit.file.path):
            measured[edit.file.path] = {**dict(_continuation_lines(edit, lines)), **lines}
    return measured


def _continuation_lines(edit: FileEdit, listed: Mapping[int, bool]) -> Iterator[tuple[int, bool]]:
    """Most tools list only the first line of a statement. Its other lines ran if that one did."""
    for site in edit.written:
        line = site.node.line
        if site.node.kids or site.node.kind is Kind.BLOCK or line in listed or line not in edit.file.added_lines:
            continue
        statement = site.statement
        if statement.kind not in (Kind.FUNCTION, Kind.CLASS, Kind.MODULE):
            start = next((number for number in range(line, statement.line - 1, -1) if number in listed), None)
            if start is not None:
                yield line, listed[start]


def moved_lines(evidence: Evidence) -> dict[str, set[int]]:
    """Returns, by file, the added lines whose code the change removed somewhere else."""
    files = [file for file in evidence.change.files if Role.SOURCE in (file.role, file.old_role)]
    removed = Counter(block for file in files for _, block in _blocks(_numbered(file.old_text, file.removed_lines)))
    moved: dict[str, set[int]] = {file.path: set() for file in files}
    for file in files:
        for numbers, block in _blocks(_numbered(file.new_text, file.added_lines)):
            if removed[block]:
                removed[block] -= 1
                moved[file.path].update(numbers)
    for symbol in (*untouched_symbols(evidence), *moved_symbols(evidence)):
        moved.setdefault(symbol.path, set()).update(range(symbol.line, symbol.end_line + 1))
    return moved


def untouched_symbols(evidence: Evidence) -> list[Symbol]:
    """Returns the definitions in changed files whose code is as it was. The diff may still show them as added."""
    touched = {*evidence.code.added_symbols, *evidence.code.changed_symbols}
    return [symbol for symbol in evidence.code.symbols if symbol not in touched]


def moved_symbols(evidence: Evidence) -> list[Symbol]:
    """Returns the added definitions that the change removed, word for word, from another file or class."""
    change, code = evidence.change, evidence.code
    if not code.removed_symbols:
        return []
    old = {path: split_lines(file.old_text) for path, file in change.by_old_path.items() if file.removed_lines}
    new = {path: split_lines(file.new_text) for path, file in change.by_path.items() if file.added_lines}
    removed = Counter(_words(symbol, old) for symbol in code.removed_symbols)
    moved = []
    for symbol in code.added_symbols:
        words = _words(symbol, new)
        if words and removed[words]:
            removed[words] -= 1
            moved.append(symbol)
    return moved


def _words(symbol: Symbol, texts: Mapping[str, Sequence[str]]) -> str:
    return " ".join(" ".join(texts.get(symbol.path, ())[symbol.line - 1 : symbol.end_line]).split())


def _numbered(text: str, numbers: frozenset[int]) -> list[tuple[int, str]]:
    """Returns those of these lines that are not blank, without their indentation."""
    lines = enumerate(split_lines(text), 1)
    return [(number, line.strip()) for number, line in lines if number in numbers and line.strip()]


def _blocks(lines: Sequence[tuple[int, str]]) -> Iterator[tuple[list[int], str]]:
    for start in range(len(lines) - _MOVED_BLOCK + 1):
        window = lines[start : start + _MOVED_BLOCK]
        text = "\n".join(line for _, line in window)
        if sum(map(str.isalnum, text)) >= _MOVED_LETTERS:
            yield [number for number, _ in window], text

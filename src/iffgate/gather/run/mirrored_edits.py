"""Finds the edits to old tests that only mirror the source: a mock of what it calls now, or one more item of its list.

An old test can fail without such an edit although nothing that it expects has changed.
"""

import re
from collections.abc import Iterable, Iterator

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, Hunk, split_lines
from iffgate.core.facts.code import Test
from iffgate.gather.run.signature_edits import is_import, values_in, words_in

_ITEM = r""""[^"\n]*"|'[^'\n]*'|:?[\w.]+"""


def mirroring_hunks(file: ChangedFile, evidence: Evidence) -> list[Hunk]:
    """Returns those hunks of a test file, with the imports that they may need."""
    in_source = {each for source in evidence.changed_sources for hunk in source.hunks for each in _growth(source, hunk)}
    found = [hunk for hunk in file.hunks if in_source.intersection(_growth(file, hunk))]
    for change in evidence.code.tests:
        old, new = change.old, change.new
        keeps_checks = not change.rows and all(c.new and c.new.identity == c.old.identity for c in change.checks)
        if old and new and new.path == file.path and keeps_checks and _follows_calls(old, new, file, evidence):
            before, after = _lines_of(old), _lines_of(new)
            found += [hunk for hunk in file.hunks if {*hunk.old_lines} <= before and {*hunk.new_lines} <= after]
    imports = (
        hunk
        for hunk in file.hunks
        if not hunk.old_count and is_import(split_lines(_text(file.new_text, hunk.new_lines)))
    )
    return [*found, *imports] if found else []


def _growth(file: ChangedFile, hunk: Hunk) -> Iterator[tuple[str, ...]]:
    """If a hunk only inserts items into a list, yields them with the item before, and with the item after."""
    old, new = _tokens_around(file.old_text, hunk.old_lines), _tokens_around(file.new_text, hunk.new_lines)
    first = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old))
    end = first + len(new) - len(old)
    items = new[first:end]
    if items and new[end:] == old[first:] and "," in _text(file.new_text, hunk.new_lines):
        for run in (new[max(first - 1, 0) : end], new[first : end + 1]):
            if len(run) > len(items) and all(re.fullmatch(_ITEM, each) for each in run):
                yield tuple(each.strip("'\"") for each in run)


def _tokens_around(text: str, lines: range) -> list[str]:
    """Returns the tokens of these lines and of one on each side, without commas."""
    return re.findall(rf"{_ITEM}|[^\s,]", _text(text, range(lines.start - 1, lines.stop + 1)))


def _follows_calls(old: Test, new: Test, file: ChangedFile, evidence: Evidence) -> bool:
    """Tells whether a test's mocks are aimed at what the source now calls, and are given the same values."""
    sources, code = evidence.changed_sources, evidence.code
    written, erased = (
        "\n".join(_text(each.new_text, each.added_lines) for each in sources),
        "\n".join(_text(each.old_text, each.removed_lines) for each in sources),
    )
    before, after = ({mock.target for mock in test.body.mocks} for test in (old, new))
    fresh = {target.rpartition(".")[2] for target in after - before}
    old_code = {symbol.name for symbol in code.symbols} - {symbol.name for symbol in code.added_symbols}
    if (
        not fresh
        or not fresh <= words_in(written) - old_code
        or words_in(erased).isdisjoint(words_in(" ".join(before)))
    ):
        return False
    old_set_up, new_set_up = _set_up(old, file.old_text), _set_up(new, file.new_text)
    # A mock of the project's own code could hide it, so it may only replace one of a call that is gone.
    own_names = words_in(" ".join(evidence.change.head_tree.paths))
    is_own = any(re.split(r"\W", target)[0] in {"", *own_names} for target in after - before)
    gone = words_in(erased) - words_in(" ".join(each.new_text for each in sources))
    if is_own and gone.isdisjoint(words_in(old_set_up)):
        return False
    targets = {part for target in before | after for part in (target, target.rpartition(".")[2])}
    was, now = ({v for v in values_in(text) if v.strip("'\"") not in targets} for text in (old_set_up, new_set_up))
    return was <= now <= was | values_in(written)


def _lines_of(test: Test) -> set[int]:
    mocks = (range(mock.node.line, mock.node.end_line + 1) for mock in test.body.mocks)
    return set(range(test.line, test.end_line + 1)).union(*mocks)


def _set_up(test: Test, text: str) -> str:
    checks = (range(check.node.line, check.node.end_line + 1) for check in test.body.checks)
    return _text(text, _lines_of(test).difference(*checks))


def _text(text: str, numbers: Iterable[int]) -> str:
    lines = split_lines(text)
    return "\n".join(lines[number - 1] for number in sorted(numbers) if 0 < number <= len(lines))

"""Tells a test that goes with deleted code from one that is dropped because it fails."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from iffgate.core.facts.change import Change, Role, split_lines
from iffgate.core.facts.code import CodeFacts

_MIN_LINES = 4
"""To lose fewer lines than this may well be a slip, such as a dropped check of the input."""
_NOT_CODE = re.compile(r"\s*(#(?!\[)|//|/?\*|\W*$)")
_WORD = re.compile(r"[A-Z]{3,}(?![a-z])|[A-Z]?[a-z]{3,}")
_FILLER = frozenset(
    {"the", "and", "for", "not", "with", "when", "from", "this", "self", "return", "true", "false", "null", "none"}
)


def words_in(texts: Iterable[str]) -> Counter[str]:
    """Counts the words of names and texts, in lower case: `maxAge` has "max" and "age"."""
    words = (word.lower() for text in texts for word in _WORD.findall(text))
    return Counter(word for word in words if word not in _FILLER)


class DeletedCode:
    """The code that a change deletes from shipped files, where it writes little in its place."""

    def __init__(self, change: Change, code: CodeFacts) -> None:
        self._change, self._code = change, code

    def file_about(self, lost: Iterable[str]) -> str:
        """Returns a file whose deleted code shares a word with the names and values that a test lost."""
        words = words_in(lost).keys() & self._homes.keys() if self._homes else None
        return self._homes[min(words)] if words else ""

    @cached_property
    def _homes(self) -> dict[str, str]:
        """Each word of the deleted code that the change seldom writes again, with its file."""
        homes: dict[str, str] = {}
        deleted, written = Counter[str](), list[str]()
        for file in self._change.files:
            if file.role is Role.SOURCE and not file.binary:
                old = _code_lines(file.old_text, file.removed_lines, self._code.old_test_lines.get(file.old_path or ""))
                new = _code_lines(file.new_text, file.added_lines, self._code.test_lines.get(file.path))
                written += new
                if len(old) - len(new) >= max(_MIN_LINES, len(new)):
                    deleted += (words := words_in(old))
                    homes.update(dict.fromkeys(words, file.path))
        kept = words_in(written if homes else ())
        return {word: path for word, path in homes.items() if deleted[word] > 2 * kept[word]}


def _code_lines(text: str, numbers: frozenset[int], tests: Sequence[range] | None) -> list[str]:
    """Returns these lines of a file, apart from tests, comments and lone brackets."""
    numbers = numbers.difference(*tests or ())
    lines = split_lines(text) if numbers else []
    return [line for number, line in enumerate(lines, 1) if number in numbers and not _NOT_CODE.match(line)]

"""Tells a test that goes with deleted code from one that is dropped because it fails."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from iffgate.core.ecosystems import family_of
from iffgate.core.facts.change import Change, Role, split_lines
from iffgate.core.facts.code import CodeFacts
from iffgate.core.roles import is_shipped
from iffgate.util.patterns import Pattern

_MIN_LINES = 4
"""To lose fewer lines than this may well be a slip, such as a dropped check of the input."""
_LARGE = 60
"""A large change deletes or writes this many lines of code in all."""
_LINES_A_CHECK = 4
"""A rewrite may cost one check for this many lines that it replaces."""
NOT_CODE = Pattern(r"\s*(#(?!\[)|//|/?\*|\W*$)")
_WORD = re.compile(r"[A-Z]{3,}(?![a-z])|[A-Z]?[a-z]{3,}")
_FILLER_WORDS = "the and for not with when from this self return true false null none test tests should"
_FILLER = frozenset(_FILLER_WORDS.split())


def words_in(texts: Iterable[str]) -> Counter[str]:
    """Counts the words of names and texts, in lower case: `maxAge` has "max" and "age"."""
    words = (word.lower() for text in texts for word in _WORD.findall(text))
    return Counter(word for word in words if word not in _FILLER)


class DeletedCode:
    """What a change takes out of shipped files, and does not write again."""

    def __init__(self, change: Change, code: CodeFacts) -> None:
        self._homes: dict[str, str] = {}
        deleted, written, erased = Counter[str](), list[str](), list[str]()
        changed: list[str] = []
        for file in (file for file in change.files if file.role is Role.SOURCE and not file.binary):
            old = _code_lines(file.old_text, file.removed_lines, code.old_test_lines.get(file.old_path or ""))
            new = _code_lines(file.new_text, file.added_lines, code.test_lines.get(file.path))
            written += new
            if family_of(file.path) and is_shipped(file.path) and file.path not in code.cosmetic:
                erased += (Counter(map(str.strip, old)) - Counter(map(str.strip, new))).elements()
                changed += [*old, *new]
            names = _long_names(old)
            staying = set(re.findall(r"\w{8,}", file.new_text)) if names else set()
            joined = " ".join(staying)  # much shorter than the file, and a name may be a part of another
            gone = Counter(name for name in names if name not in staying and name not in joined)
            if family_of(file.path) and len(old) - len(new) >= max(_MIN_LINES, len(new)):
                gone += words_in(old)
            deleted.update(gone)
            self._homes.update(dict.fromkeys(gone, file.path))
        kept = words_in(written) + Counter(_long_names(written)) if deleted else Counter()
        self._gone = {word for word, times in deleted.items() if times > 2 * kept[word]}
        self.alters_code = len(erased) >= _MIN_LINES
        self.is_large = len(changed) >= _LARGE
        self._replaced_lines = len(erased)

    def file_about(self, lost: Collection[str]) -> str:
        """Returns a file that loses one of these long names, or much code that shares a word with them."""
        shared = self._gone & {*words_in(lost), *_long_names(lost)}
        return self._homes[min(shared)] if shared else ""

    def replaces_more_than(self, lines: int) -> bool:
        """Tells whether the change alters code, apart from this many lines."""
        return self._replaced_lines - lines >= _MIN_LINES

    def explains_loss_of(self, checks: int) -> bool:
        """Tells whether the change is large, and replaces enough code to explain the loss of this many checks."""
        return self.is_large and self.alters_code and checks * _LINES_A_CHECK <= self._replaced_lines


def _long_names(texts: Iterable[str]) -> list[str]:
    """Returns the names of several words. Errors are left out: to drop one is to drop a check of the input."""
    names = (name for text in texts for name in re.findall(r"\w{8,}", text))
    return [name for name in names if re.search("[a-z](_[a-z]|[A-Z])", name) and not re.search("Err|Exception", name)]


def _code_lines(text: str, numbers: frozenset[int], tests: Sequence[range] | None) -> list[str]:
    """Returns these lines of a file, apart from tests, comments and lone brackets."""
    numbers = numbers.difference(*tests or ())
    lines = split_lines(text) if numbers else []
    return [line for number, line in enumerate(lines, 1) if number in numbers and not NOT_CODE.match(line)]

"""Who owns a path, by GitHub's reading of CODEOWNERS."""

import re
from typing import Self

from iffgate.core.facts.change import Snapshot
from iffgate.util import globs

PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
"""GitHub uses the first that exists."""


class CodeOwners:
    def __init__(self, text: str) -> None:
        without_comments = (re.sub(r"(?:^|\s)#.*", "", line) for line in text.splitlines())
        lines = (re.findall(r"(?:\\.|\S)+", line) for line in without_comments)  # a backslash keeps a space in a word
        self._entries = [(words[0], tuple(words[1:])) for words in lines if words and _is_valid(words[0])]

    @classmethod
    def read(cls, tree: Snapshot) -> Self:
        return cls(next((text for place in PLACES if (text := tree.text(place)) is not None), ""))

    def of(self, path: str) -> tuple[str, ...]:
        """The owners as written: `@login`, `@org/team` or an address. The last matching line wins."""
        return next((owners for pattern, owners in reversed(self._entries) if _matches(pattern, path)), ())


def _is_valid(pattern: str) -> bool:
    """GitHub skips a line with a negation or a character range."""
    try:
        globs.validate([pattern])
    except ValueError:
        return False
    return not pattern.startswith("!") and not re.search(r"(?<!\\)\[", pattern)


def _matches(pattern: str, path: str) -> bool:
    if not globs.matches([pattern], path):
        return False
    # Unlike in .gitignore, `docs/*` stops at the files directly in docs.
    return not pattern.endswith("/*") or "**" in pattern or path.count("/") == pattern.lstrip("/").count("/")

"""Regular expressions for words, written as lists that a person can read and extend.

Each line is an alternative, and so is each side of ` | `. A space is a space, `… ` is up to three words, and a line
that starts with `#` is a comment. No match starts or ends inside a word.
"""

import re
from functools import cached_property

_SOME_WORDS = r"(?:[\w'/#.-]{1,60} ){0,3}?"
_EDGE = r"(?:(?<!\w)|(?!\w))"


def either(source: str) -> str:
    """The alternatives as one group, to use inside another phrase."""
    lines = (line.strip() for line in source.splitlines())
    alternatives = "|".join(line for line in lines if line and not line.startswith("#"))
    return f"(?:{alternatives.replace(' | ', '|').replace('… ', _SOME_WORDS)})"


class Phrase:
    """Compiled on first use, so that importing `verify` stays quick."""

    def __init__(self, source: str, *, match_case: bool = False) -> None:
        self._source, self._flags = source, re.NOFLAG if match_case else re.IGNORECASE

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(_EDGE + either(self._source) + _EDGE, self._flags)

    def __call__(self, text: str) -> re.Match[str] | None:
        return self.regex.search(text)

    def everywhere(self, text: str) -> list[re.Match[str]]:
        return list(self.regex.finditer(text))

"""A regular expression over words, compiled on first use so that importing `verify` stays quick."""

import re
from functools import cached_property


class Phrase:
    """Layout is free, as with `re.VERBOSE`, and `~` stands for the space between two words."""

    def __init__(self, source: str, *, match_case: bool = False) -> None:
        self._source = source.replace("~", r"\ ")
        self._flags = re.VERBOSE if match_case else re.VERBOSE | re.IGNORECASE

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self._source, self._flags)

    def __call__(self, text: str) -> re.Match[str] | None:
        return self.regex.search(text)


def gap(most: int) -> str:
    """Up to `most` words, each with the space after it."""
    return rf"(?:[\w'/#.-]{{1,60}}~){{0,{most}}}?"

"""A regular expression that is compiled when it is first used, since most changes never reach most of them."""

import re
from collections.abc import Callable
from functools import cached_property


class Pattern:
    """Stands in for `re.compile` at the top of a module that every check loads."""

    def __init__(self, pattern: str, flags: int = 0) -> None:
        self.pattern, self._flags = pattern, flags

    @cached_property
    def search(self) -> Callable[[str], re.Match[str] | None]:
        return re.compile(self.pattern, self._flags).search

    @cached_property
    def match(self) -> Callable[[str], re.Match[str] | None]:
        return re.compile(self.pattern, self._flags).match

    @cached_property
    def fullmatch(self) -> Callable[[str], re.Match[str] | None]:
        return re.compile(self.pattern, self._flags).fullmatch

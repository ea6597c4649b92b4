"""Relates the ids under which a runner reports tests to the tests as they are written."""

import re
from collections.abc import Iterable, Iterator

from iffgate.core.facts.code import Test


def family_of(test_id: str) -> str:
    """Returns a test's id without its parameters or subtests."""
    group, separator, name = test_id.partition("::")
    if function := re.match(r"(Test\w*)/|([\w.:]+)[\[(]", name):
        return group + separator + (function[1] or function[2])
    return test_id


def title_of(test_id: str) -> str:
    """Returns a test's name as its code gives it."""
    return re.split(r"::| > ", family_of(test_id))[-1]


class CaseIds:
    """Finds a written test among the ids of a run, without trying each of them."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._text = "\0".join(["", *ids, ""])

    def of(self, test: Test) -> Iterator[str]:
        """Yields the ids under which this test was reported."""
        literals = map(str.strip, re.split(r"\$\{[^}]*\}|[$%][\w.#$]+|\{\w*\}", test.name))
        words = {max(literals, key=len) or ":", test.display_name} - {""}
        return (test_id for word in sorted(words) for test_id in self.holding(word) if test.is_case(test_id))

    def holding(self, word: str) -> Iterator[str]:
        """Yields the ids that contain this text."""
        end = 0
        while (found := self._text.find(word, end)) >= 0:
            end = self._text.index("\0", found + len(word))
            yield self._text[self._text.rindex("\0", 0, found) + 1 : end]

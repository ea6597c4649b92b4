"""The tags and categories that a change puts on existing tests. A runner can be told to leave tests out by them."""

import re
from collections.abc import Iterator

from iffgate.core.facts.change import ChangedFile, split_lines
from iffgate.core.facts.settings import Mark, Place

# `mark.slow`, `@Tag("slow")`, `[Trait("Category", "Slow")]`, and `"a title", :slow do`.
_MARK = (
    r"""(?:\bmark\.|[@\[ ](?:Tag|\w{0,4}Category|Trait)\((?:"Category", *)?"?|["'], :(?=\w+ do$))"""
    r"(?!parametrize|skip|xfail|asyncio)(\w+)"
)


def new_marks(file: ChangedFile) -> Iterator[Mark]:
    """A mark is on an existing test if the code that follows it is not new, and the file now has more of its kind."""
    lines = split_lines(file.new_text)
    for number in sorted(file.added_lines):
        for name in re.findall(_MARK, lines[number - 1][:300]):
            following = range(number + 1, min(number + 20, len(lines)) + 1)
            code = next((at for at in following if lines[at - 1].strip()[:1] not in ("", "@", "[")), number)
            if code not in file.added_lines and file.new_text.count(name) > file.old_text.count(name):
                yield Mark(name, Place(file.path, number))

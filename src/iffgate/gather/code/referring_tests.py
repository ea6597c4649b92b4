"""Looks beyond the change, for the tests of the head that mention something."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from iffgate.core.conventions import matches
from iffgate.core.ecosystems import all_conventions, conventions_of
from iffgate.core.facts.change import Change, Role
from iffgate.core.facts.code import Test
from iffgate.core.roles import role_of
from iffgate.gather.code.bodies import BodyReader
from iffgate.gather.code.document import Document, Unreadable
from iffgate.gather.code.language import language_of
from iffgate.gather.code.pairs import Side

_MAX_CLUES, _MAX_FILES, _MAX_TESTS = 200, 20, 150

Clue = Sequence[str]
"""Pieces of text that must all be in a file."""


def find_related_tests(change: Change, clues: Sequence[Clue], reader: BodyReader) -> list[Test]:
    tests: list[Test] = []
    for side, pieces in islice(_files(change, clues[:_MAX_CLUES], reader), _MAX_FILES):
        try:
            texts = ((found, "".join(node.text for node in (found.function, *found.marks))) for found in side.tests)
            near = (found for found, text in texts if any(piece in text for piece in pieces))
            tests += [reader.read(found, side) for found in islice(near, _MAX_TESTS)]
        except (Unreadable, RecursionError):
            continue
    return tests


def _files(change: Change, clues: Sequence[Clue], reader: BodyReader) -> Iterator[tuple[Side, set[str]]]:
    words = {max(re.findall(r"\w+", clue[0]), key=len, default="") for clue in clues}
    readable = [f"*.{suffix}" for conventions in all_conventions().values() for suffix in conventions.suffixes]
    for path in change.head_tree.containing(sorted(words), within=readable):
        role = change.by_path[path].role if path in change.by_path else role_of(path, change.roles)
        language = language_of(path) if role is Role.TEST or conventions_of(path).tests_in_source else None
        text = (change.head_tree.text(path) or "") if language else ""
        if role is not Role.TEST and not matches(conventions_of(path).tests_in_source, text):
            continue
        holds = cache(text.__contains__)  # clues share most of their pieces
        if language and (pieces := {clue[0] for clue in clues if all(map(holds, clue))}):
            try:
                yield Side(reader.sound_document(path) or Document(path, text, language), role, ()), pieces
            except Unreadable:
                continue

"""Pairs the tests of the base with those of the head, across the whole change."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from typing import TypeVar

from iffgate.core.facts.code import Test
from iffgate.core.facts.tree import SCALARS, Kind

UNTITLED = "(no title)"
_MAX_CANDIDATES = 40
_SAME_FILE, _OTHER_FILE = 0.5, 0.7
"""How alike two tests must be to count as one, from 0 to 1."""

Item = TypeVar("Item")


def pair_off(old: list[Item], new: list[Item], key: Callable[[Item], Hashable]) -> list[tuple[Item, Item]]:
    """Takes the items with equal keys out of both lists, in order. A key of None matches nothing."""
    waiting: defaultdict[Hashable, deque[Item]] = defaultdict(deque)
    for item in new:
        waiting[key(item)].append(item)
    waiting.pop(None, None)
    pairs = [(item, queue.popleft()) for item in old if (queue := waiting.get(key(item)))]
    _take_out(old, new, pairs)
    return pairs


def _take_out(old: list[Item], new: list[Item], pairs: Sequence[tuple[Item, Item]]) -> None:
    for items, taken in ((old, Counter(id(a) for a, _ in pairs)), (new, Counter(id(b) for _, b in pairs))):
        kept = []
        for item in items:
            taken[id(item)] -= 1
            if taken[id(item)] < 0:
                kept.append(item)
        items[:] = kept


def match_tests(old: list[Test], new: list[Test], renames: Mapping[str, str]) -> list[tuple[Test, Test]]:
    """Leaves the tests that found no match in `old` and `new`."""
    at_base = set(old)

    def path(test: Test) -> str:
        return renames.get(test.path, test.path) if test in at_base else test.path

    def code(test: Test) -> str | None:
        return test.body.code.key if test.body.code.kids else None

    keys: list[Callable[[Test], Hashable]] = [
        lambda test: (path(test), test.title, test.body.code.key),
        lambda test: code(test) and (test.name, code(test)),
        lambda test: (path(test), test.title),
        lambda test: code(test) and (path(test), code(test), *(row.key for row in test.body.rows)),
        code,
    ]
    pairs = [pair for key in keys for pair in pair_off(old, new, key)]
    similar = _similar(old, new, path) if old and new else []
    _take_out(old, new, similar)
    return pairs + similar


def _similar(old: Sequence[Test], new: Sequence[Test], path: Callable[[Test], str]) -> list[tuple[Test, Test]]:
    """Each old test is held against the few new ones that share its rarest features, so the work stays linear."""
    features = {test: _features(test) for test in (*old, *new)}
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for position, test in enumerate(new):
        for feature in features[test]:
            holders[feature].append(position)
    scored = []
    for at, test in enumerate(old):
        rarest = sorted((len(holders[each]), each) for each in features[test] if each in holders)[:8]
        votes = Counter(position for _, each in rarest for position in holders[each][:_MAX_CANDIDATES])
        for position, _ in votes.most_common(_MAX_CANDIDATES):
            other = new[position]
            score = 0.75 * _likeness(features[test], features[other]) + 0.25 * _likeness(
                test.name_words, other.name_words
            )
            if test.name_words == other.name_words and test.name != UNTITLED:
                score += 0.3
            if _share_an_input(test, other):
                score += 0.2
            # Git takes files for renamed that share little more than a header.
            is_beside = test.path == other.path or (path(test) == other.path and test.name_words & other.name_words)
            if test.language == other.language and score >= (_SAME_FILE if is_beside else _OTHER_FILE):
                scored.append((-score, at, position))
    pairs, taken = [], set[Test]()
    for _, at, position in sorted(scored):
        if taken.isdisjoint(pair := (old[at], new[position])):
            taken.update(pair)
            pairs.append(pair)
    return pairs


def _share_an_input(a: Test, b: Test) -> bool:
    """A long string is seldom the same by chance."""
    return any(len(literal) > 16 for literal in a.body.literals & b.body.literals)


def _features(test: Test) -> set[str]:
    leaves = (node for code in (test.body.code, *test.body.rows) for node in code.walk())
    found = {node.name for node in leaves if node.kind in (*SCALARS, Kind.NAME, Kind.MEMBER)}
    found.update(line.strip() for text in list(found) if "\n" in text for line in text.split("\n"))
    return found | {f"named {word}" for word in test.name_words}


def subject_stem(path: str) -> str:
    """Returns the name of a file without its folder, its suffixes and the words that mark it as a test."""
    return re.sub(r"^test_|[_-](tests?|spec)$|(Tests?|Spec)$", "", path.rpartition("/")[2].partition(".")[0])


def _likeness(a: Set[str], b: Set[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 0

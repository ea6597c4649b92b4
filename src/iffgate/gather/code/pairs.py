"""A changed file of code, parsed at the base and at the head."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from iffgate.core.facts.change import ChangedFile, Role
from iffgate.core.facts.edits import Site, is_fixture
from iffgate.core.facts.tree import Kind, Node
from iffgate.gather.code.document import Document, Unreadable
from iffgate.gather.code.language import Found, language_of

_BASE_EFFORT, _EFFORT_PER_BYTE, _EFFORT_OF_A_CALL = 1 << 18, 40, 100


@dataclass(eq=False)
class Side:
    document: Document
    role: Role
    lines: Sequence[int]
    """The changed lines, in order."""
    was_test: bool = False
    """A file that a rename took out of the tests still holds them."""

    effort: int = 0
    """How many bytes of code have been followed for this file's tests, counting each helper at each call."""

    def spend(self, code: Node) -> None:
        self.effort += len(code.code) + _EFFORT_OF_A_CALL
        if self.effort > _BASE_EFFORT + _EFFORT_PER_BYTE * len(self.document.source):
            raise Unreadable("its helpers and hooks are too tangled to follow")

    @property
    def path(self) -> str:
        return self.document.path

    @cached_property
    def tests(self) -> list[Found]:
        may_hold = self.role is Role.TEST or self.was_test or self.document.language.tests_in_source
        return self.document.tests if may_hold and not is_fixture(self.path) else []

    @cached_property
    def test_lines(self) -> tuple[range, ...]:
        """The test code inside a source file."""
        if self.role is Role.TEST or not self.document.language.tests_in_source or b"test" not in self.document.source:
            return ()
        marked = [node for node, _ in self.document.definitions if node.kind is not Kind.ASSIGN and _is_for_tests(node)]
        spans = sorted({(node.line, -node.end_line) for node in (*marked, *(test.function for test in self.tests))})
        ranges: list[range] = []
        for start, end in spans:
            if not ranges or start not in ranges[-1]:
                ranges.append(range(start, 1 - end))
        return tuple(ranges)

    def is_test_code(self, node: Node) -> bool:
        at = bisect_left(self.test_lines, node.line + 1, key=lambda lines: lines.start)
        return self.role is Role.TEST or (at > 0 and node.line in self.test_lines[at - 1])

    def touches(self, first: int, last: int) -> bool:
        at = bisect_left(self.lines, first)
        return at < len(self.lines) and self.lines[at] <= last

    @cached_property
    def sites(self) -> list[Site]:
        """The nodes on and around the changed lines."""
        found, stack = [], [Site(self.document.root)] if self.lines else []
        while stack:
            site = stack.pop()
            found.append(site)
            stack += [Site(kid, site) for kid in reversed(site.node.kids) if self.touches(kid.line, kid.end_line)]
        return found

    def shipped(self) -> Iterator[tuple[Node, Node | None]]:
        """The definitions that are not test code, each with the class that holds it."""
        return (
            (each for each in self.document.definitions if not self.is_test_code(each[0]))
            if self.role is not Role.TEST
            else iter(())
        )


@dataclass(eq=False)
class Pair:
    file: ChangedFile
    old: Side | None
    new: Side | None

    @property
    def language(self) -> str:
        side = self.new or self.old
        return side.document.language.name if side else ""


def parse_pair(file: ChangedFile) -> Pair:
    """Raises Unreadable."""
    old = _side(file.old_path, file.old_text, file.old_role, file.removed_lines, was_test=False)
    new = _side(
        file.new_path, file.new_text, file.role, file.added_lines, was_test=bool(old) and file.old_role is Role.TEST
    )
    return Pair(file, old, new)


def _side(path: str | None, text: str, role: Role, lines: frozenset[int], was_test: bool) -> Side | None:
    language = language_of(path) if path else None
    return Side(Document(path, text, language), role, sorted(lines), was_test) if path and language else None


def _is_for_tests(definition: Node) -> bool:
    return any(
        mark.called == "cfg" and "test" in mark.names and not mark.names & {"not", "any"} for mark in definition.marks
    )

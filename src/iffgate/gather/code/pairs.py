"""A changed file of code, parsed at the base and at the head."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from iffgate.core.conventions import matches
from iffgate.core.ecosystems import conventions_of
from iffgate.core.facts.change import ChangedFile, Role
from iffgate.core.facts.edits import Site
from iffgate.core.facts.tree import Kind, Node
from iffgate.core.roles import is_fixture
from iffgate.gather.code.document import Document, Unreadable
from iffgate.gather.code.language import Found, Language, language_of

_BASE_EFFORT, _EFFORT_PER_BYTE, _EFFORT_OF_A_CALL = 1 << 18, 40, 100


@dataclass(eq=False, repr=False)
class Side:
    """One version of a changed file."""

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
    def _may_hold_tests(self) -> bool:
        return may_hold_tests(self.path, self.document.source.decode())

    @cached_property
    def tests(self) -> list[Found]:
        """The file's tests. Outside the usual folders of tests, only those count that a runner would find."""
        if (self.role is Role.TEST or self.was_test) and not is_fixture(self.path):
            return self.document.tests
        if self.role is Role.GENERATED or not self._may_hold_tests:
            return []
        return [test for test in self.document.tests if not test.hidden]

    @cached_property
    def test_lines(self) -> tuple[range, ...]:
        """The test code inside a source file."""
        if self.role is Role.TEST or not self._may_hold_tests:
            return ()
        marked = [node for node, _ in self.document.definitions if self.document.language.is_for_tests(node)]
        spans = sorted({(node.line, -node.end_line) for node in (*marked, *(test.function for test in self.tests))})
        ranges: list[range] = []
        for start, end in spans:
            if not ranges or start not in ranges[-1]:
                ranges.append(range(start, 1 - end))
        return tuple(ranges)

    @cached_property
    def helpers(self) -> list[Node]:
        """The functions of the tests' own code that are no tests."""
        if not (self.role is Role.TEST or self.was_test or self.test_lines):
            return []
        tests = {test.function for test in self.tests}
        functions = (node for node, _ in self.document.definitions if node.kind is Kind.FUNCTION and node not in tests)
        return [node for node in functions if (self.was_test or self.is_test_code(node)) and node.body]

    def release(self) -> None:
        """Frees all but the changed code."""
        self.document.release(lambda node: self.touches(node.line, node.end_line))
        vars(self).pop("tests", None)
        vars(self).pop("helpers", None)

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
        changed = set(self.lines)
        while stack:
            site = stack.pop()
            found.append(site)
            if kids := site.node.kids:
                stack += [
                    Site(kid, site)
                    for kid in reversed(kids)
                    if (kid.line in changed if kid.line == kid.end_line else self.touches(kid.line, kid.end_line))
                ]
        return found

    def shipped(self) -> Iterator[tuple[Node, Node | None]]:
        """The definitions that are not test code, each with the class that holds it."""
        if self.role is not Role.TEST:
            yield from ((node, owner) for node, owner in self.document.definitions if not self.is_test_code(node))

    @property
    def edits_broken_lines(self) -> list[range]:
        """The parts that the grammar could not read, and that the change touches."""
        return [lines for lines in self.document.broken_lines if self.touches(lines.start, lines.stop - 1)]


@dataclass(eq=False, repr=False)
class Pair:
    file: ChangedFile
    old: Side | None
    new: Side | None

    @property
    def sides(self) -> list[Side]:
        return [side for side in (self.new, self.old) if side]

    @property
    def language(self) -> Language:
        return self.sides[0].document.language


def parse_pair(file: ChangedFile) -> Pair:
    """Returns both versions of a file, of which at least one has a grammar. Raises Unreadable."""
    if file.too_large or file.binary:
        raise Unreadable("too large to read" if file.too_large else "not text")
    old = _side(file.old_path, file.old_text, file.old_role, file.removed_lines, was_test=False)
    new = _side(
        file.new_path, file.new_text, file.role, file.added_lines, was_test=bool(old) and file.old_role is Role.TEST
    )
    return Pair(file, old, new)


def _side(path: str | None, text: str, role: Role, lines: frozenset[int], was_test: bool) -> Side | None:
    language = language_of(path) if path else None
    if not path or not language:
        return None
    is_test = was_test or role is Role.TEST
    return Side(Document(path, text, language, skip_broken_parts=is_test), role, sorted(lines), was_test)


def may_hold_tests(path: str, text: str) -> bool:
    """Tells whether a file's name or text shows tests, whatever its folder."""
    conventions = conventions_of(path)
    return matches(conventions.test_files, path) or matches(conventions.tests_in_source, text)

"""Finds the file that holds a test, and the line on which it failed."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

from iffgate.core import ecosystems
from iffgate.core.facts.change import Role, Snapshot
from iffgate.core.facts.reports import Case, TestReport
from iffgate.core.locators import locators
from iffgate.core.report_paths import Origin, Paths
from iffgate.core.roles import NO_DECLARED_ROLES, DeclaredRoles, role_of

_MOST_FRAMES = 60
# One pattern for each way that a stack trace names a line.
_FRAMES = (
    r"""File "(?P<quoted>[^"\n]{1,400})", line (\d{1,9})"""
    r"| in (?P<after_in>[^\n]{1,400}?):line (\d{1,9})"
    r"| at (?P<after_at>\S{1,400}) line (\d{1,9})"
    r"|\((?P<bracketed>(?:\w:|file:)?[/\\][^()\n]{1,400}?\.\w{1,6}):(\d{1,9})(?::\d+)?\)"
    r"""|(?<![^\s("'`])(?P<plain>(?:[^\s("'`]|(?<=/)\(){1,400}?\.[A-Za-z]\w{0,6})(?:\?[\w=.&-]*)?:(\d{1,9})"""
)


def frames(case: Case) -> list[tuple[str, int]]:
    """Returns the files and lines that a failure's text names, in its order."""
    found = re.findall(_FRAMES, f"{case.detail}\n{case.message}")[:_MOST_FRAMES]
    return [(path, int(line)) for path, line in (filter(None, groups) for groups in found) if int(line)]


class TestFiles:
    """Answers which file of a tree holds a test of some reports."""

    __test__ = False

    def __init__(
        self,
        tree: Snapshot | Paths,
        reports: Sequence[TestReport] = (),
        origin: Origin | None = None,
        roles: DeclaredRoles = NO_DECLARED_ROLES,
    ) -> None:
        self._paths = tree if isinstance(tree, Paths) else Paths(tree)
        self._origin = origin or Origin()
        self._named = {group: file for report in reports for group, file in report.files.items()}
        self._guessed: dict[str, str | None] = {}
        self._locators = locators(self._paths.tree)
        self._roles = roles

    def file_of(self, test_id: str) -> str | None:
        """Returns the test's file, or None if the report gives too little to tell."""
        group, _, name = test_id.partition("::")
        if not name:  # a file that did not load is named by its module alone
            return self._of_group(group)
        reported = self._named.get(test_id.rpartition("::")[0]) or self._named.get(group)
        for locator in self._locators:
            if file := locator.file_of(group, name, reported):
                return file
        return reported or self._of_group(group)

    def located(self, case: Case, stack: Sequence[tuple[str, int]], placed: Mapping[str, str]) -> Case:
        """Returns the case with a place: a line of its own file, else of any test file, else of any project file."""
        named = placed.get(case.path or "")
        own = named or self.file_of(case.id)
        places = [(own if own and f"/{own}".endswith(f"/{path}") else placed.get(path), line) for path, line in stack]
        known = [(path, line) for path, line in places if path]
        if own and ecosystems.conventions_of(own).last_frame_is_failure:
            known.reverse()
        best = next((place for place in known if place[0] == own), None)
        if not best and named and case.line:
            best = named, case.line
        if not best and own and (line := self._definition(own, case.id)):
            best = own, line
        best = best or next((place for place in known if role_of(place[0], self._roles) is Role.TEST), None)
        path, line = best or next(iter(known), (own, None))
        return replace(case, path=path, line=line)

    def _of_group(self, group: str) -> str | None:
        if group not in self._guessed:
            found = (self._paths.place([guess], self._origin).get(guess) for guess in self._guesses(group))
            self._guessed[group] = next(filter(None, found), None)
        return self._guessed[group]

    def _guesses(self, group: str) -> Iterator[str]:
        """A group is a path, or a dotted name whose last parts may be classes inside the file."""
        if "/" in group or "\\" in group or self._paths.ending_with(group):
            yield group
        everyone = ecosystems.all_conventions().values()
        suffixes = [suffix for each in everyone for suffix in each.class_suffixes]
        parts = re.split(r"[.\\]", re.split(r"[$+(\[<]", group)[0])[:20]
        for length in range(len(parts), 0, -1):
            guesses = (f"{'/'.join(parts[:length])}.{suffix}" for suffix in suffixes)
            yield from filter(self._paths.ending_with, guesses)
            if not parts[length - 1][:1].isupper():
                break
        if parts[-1][:1].isupper():
            yield from (f"{parts[-1]}.{suffix}" for each in everyone for suffix in each.class_suffixes_without_folders)

    def _definition(self, path: str, test_id: str) -> int | None:
        """The line that declares a test, for a failure that names no line."""
        title = re.split(r"::| > | › ", test_id)[-1]
        function = re.split(r"[\[(/]", title)[0]
        text = self._text(path)
        needles = (*(f"{quote}{title}{quote}" for quote in "'\"`"), f" {function}(")
        position = next((found for needle in needles if (found := text.find(needle)) >= 0), None)
        return None if position is None or not function else text.count("\n", 0, position) + 1

    @cached_property
    def _text(self) -> Callable[[str], str]:
        return cache(lambda path: self._paths.tree.text(path) or "")

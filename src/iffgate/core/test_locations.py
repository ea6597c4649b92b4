"""Finds the file that holds a test, and the line on which it failed."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

from iffgate.core.facts.change import Role, Snapshot
from iffgate.core.facts.reports import Case, TestReport
from iffgate.core.report_paths import Origin, Paths
from iffgate.core.roles import role_of

_CLASS_SUFFIXES = (".py", ".java", ".kt", ".scala", ".groovy", ".cs", ".php", ".swift", ".rb")
_MOST_FRAMES = 60
# One pattern for each way that a stack trace names a line.
_FRAMES = (
    r"""File "(?P<python>[^"\n]{1,400})", line (\d{1,9})"""
    r"| in (?P<dotnet>[^\n]{1,400}?):line (\d{1,9})"
    r"| at (?P<perl>\S{1,400}) line (\d{1,9})"
    r"|\((?P<bracketed>(?:\w:|file:)?[/\\][^()\n]{1,400}?\.\w{1,6}):(\d{1,9})(?::\d+)?\)"
    r"""|(?<![^\s("'`])(?P<plain>(?:[^\s("'`]|(?<=/)\(){1,400}?\.[A-Za-z]\w{0,6})(?:\?[\w=.&-]*)?:(\d{1,9})"""
)


def frames(case: Case) -> list[tuple[str, int]]:
    """The places that a failure's text names, in its order."""
    found = re.findall(_FRAMES, f"{case.detail}\n{case.message}")[:_MOST_FRAMES]
    return [(path, int(line)) for path, line in (filter(None, groups) for groups in found) if int(line)]


class TestFiles:
    """Answers which file of a tree holds a test of some reports."""

    __test__ = False

    def __init__(
        self, tree: Snapshot | Paths, reports: Sequence[TestReport] = (), origin: Origin | None = None
    ) -> None:
        self._paths = tree if isinstance(tree, Paths) else Paths(tree)
        self._origin = origin or Origin()
        self._named = {group: file for report in reports for group, file in report.files.items()}
        self._guessed: dict[str, str | None] = {}
        self._go_tests: dict[str, dict[str, str]] = {}

    def file_of(self, test_id: str) -> str | None:
        """None where the report gives too little to tell."""
        group, _, name = test_id.partition("::")
        if not name:  # pytest names a file that did not load by its module alone
            return self._of_group(group)
        if name.startswith(("Test", "Example", "Fuzz", "Benchmark")) and (file := self._of_go_test(group, name)):
            return file
        file = self._named.get(test_id.rpartition("::")[0]) or self._named.get(group)
        if file and file.endswith(".rs"):
            return self._of_rust_module(file, name)
        return file or self._of_group(group)

    def located(self, case: Case, stack: Sequence[tuple[str, int]], placed: Mapping[str, str]) -> Case:
        """The case at its best place: a line of its own file, else of any test file, else of any of the project's."""
        named = placed.get(case.path or "")
        own = named or self.file_of(case.id)
        places = [(own if own and f"/{own}".endswith(f"/{path}") else placed.get(path), line) for path, line in stack]
        known = [(path, line) for path, line in places if path]
        if own and own.endswith("_test.go"):  # its lines may be logs, of which the last is the failure
            known.reverse()
        best = next((place for place in known if place[0] == own), None)
        if not best and named and case.line:
            best = named, case.line
        if not best and own and (line := self._definition(own, case.id)):
            best = own, line
        best = best or next((place for place in known if role_of(place[0], {}) is Role.TEST), None)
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
        parts = re.split(r"[.\\]", re.split(r"[$+(\[<]", group)[0])[:20]
        for length in range(len(parts), 0, -1):
            guesses = ("/".join(parts[:length]) + suffix for suffix in _CLASS_SUFFIXES)
            yield from filter(self._paths.ending_with, guesses)
            if not parts[length - 1][:1].isupper():
                break
        if parts[-1][:1].isupper():  # in these languages, a namespace need not be a folder
            yield from (parts[-1] + suffix for suffix in (".cs", ".kt", ".swift", ".php"))

    def _of_go_test(self, package: str, name: str) -> str | None:
        if package not in self._go_tests:
            folder = self._paths.go_path(package)
            self._go_tests[package] = {
                function: path
                for path in (() if folder is None else self._go_test_files.get(folder, ()))
                for function in re.findall(r"^func (\w+)\(", self._paths.tree.text(path) or "", re.MULTILINE)
            }
        return self._go_tests[package].get(name.partition("/")[0])

    @cached_property
    def _go_test_files(self) -> Mapping[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for path in sorted(path for path in self._paths.tree.paths if path.endswith("_test.go")):
            by_folder.setdefault(posixpath.dirname(path), []).append(path)
        return by_folder

    def _of_rust_module(self, crate_root: str, name: str) -> str:
        modules = name.split("::")[:-1]
        stems = (posixpath.join(posixpath.dirname(crate_root), *modules[:n]) for n in range(len(modules), 0, -1))
        files = (stem + ending for stem in stems for ending in (".rs", "/mod.rs"))
        return next((file for file in files if file in self._paths.tree.paths), crate_root)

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

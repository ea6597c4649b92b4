"""A command to run, and what iffgate knows about the tool behind it."""

import posixpath
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from iffgate.core.facts.runs import CommandKind
from iffgate.core.policy.commands import Command

REPORT = "{report}"


@dataclass(frozen=True)
class Selection:
    """The tests that a run needs. A tool that cannot narrow that far runs more."""

    files: tuple[str, ...] = ()
    """Test files, from the repository's root. Empty for all of them."""
    names: tuple[str, ...] = ()
    """Only the tests of these names. Empty for all of them."""

    def within(self, folder: str) -> "Selection":
        return Selection(tuple(posixpath.relpath(file, folder or ".") for file in self.files), self.names)


EVERYTHING = Selection()


@dataclass(frozen=True)
class Tool:
    name: str
    kind: CommandKind
    language: str
    call: str
    """A regular expression for the words that call it."""
    reporting: str = ""
    """Arguments that make it report: to `{report}` if they name that, else to `writes`, else to its output."""
    suffix: str = ".txt"
    writes: str = ""
    """A glob of the reports that it writes into the project."""
    drops: str = ""
    """A regular expression for options that would spoil the run: another reporter, a watch, an update."""
    modules: str = "(?!)"
    """A regular expression for the files that hold its tests, as against their helpers and data."""
    narrow: Callable[[str, Selection], str] | None = None
    """Turns its arguments into ones that run a selection."""
    reports_on_stderr: bool = False
    becomes: str = ""
    """Words to put in place of its call, where it cannot write a report by itself."""

    def find(self, line: str) -> re.Match[str] | None:
        return re.search(rf"(?:^|(?<=[\s/]))(?:{self.call})(?=\s|$)", line)


@dataclass(frozen=True)
class Job:
    name: str
    kind: CommandKind
    line: str
    """The shell command, as the project would run it."""
    why: str
    folder: str = ""
    tool: Tool | None = None
    """None for a command that only its exit status, or the reports that the policy names, speak for."""
    build: str = ""
    """A command that must run first, because the tests use what it writes."""
    named: Command | None = None
    spare_build: str = ""
    """The project's build, which takes that place if the tests do not pass without it."""

    @property
    def seconds(self) -> float:
        return self.named.seconds if self.named else Command.seconds

    @property
    def narrows(self) -> bool:
        return self.tool is not None and self.tool.narrow is not None

    @property
    def after_build(self) -> "Job":
        return replace(self, build=" && ".join(filter(None, (self.spare_build, self.build))), spare_build="")

    @property
    def whole_line(self) -> str:
        return " && ".join(filter(None, (self.build, self.line)))

    def path(self, name: str) -> str:
        """A file in its folder, by the repository's name for it."""
        return posixpath.normpath(posixpath.join(self.folder, name))

    def covers(self, path: str) -> bool:
        return not self.folder or path.startswith(f"{self.folder}/")

    def holds_tests(self, path: str) -> bool:
        return self.tool is not None and self.covers(path) and bool(re.search(self.tool.modules, path))

    def command(self, report: str, selection: Selection = EVERYTHING) -> str:
        """The shell command that writes its report to the file `report`, or to wherever its tool insists."""
        if not self.tool or not (call := self.tool.find(self.line)):
            return self.line
        arguments = self.line[call.end() :]
        if self.tool.drops:
            arguments = re.sub(rf"\s(?:{self.tool.drops})(?=\s|$)", "", arguments)
        if self.tool.narrow and selection != EVERYTHING:
            arguments = self.tool.narrow(arguments.strip(), selection.within(self.folder))
        reporting = self.tool.reporting.replace(REPORT, shlex.quote(report))
        program = self.line[: call.start()] + (self.tool.becomes or call[0])
        return " ".join(filter(None, (program, reporting, arguments.strip())))


def any_of(names: Sequence[str]) -> str:
    """A regular expression that Python, JavaScript and Go all read as one of these texts."""
    return "|".join(re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", name) for name in names)

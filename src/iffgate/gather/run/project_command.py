"""A command of the project, and how to get a report and a selection of tests from the tool behind it."""

import posixpath
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, replace
from pathlib import Path

from iffgate.core.facts.runs import CommandKind
from iffgate.core.policy.commands import Command
from iffgate.gather.checks.arguments import Argument
from iffgate.gather.checks.ci_commands import CiCommand
from iffgate.gather.checks.shell_words import for_shell
from iffgate.util.records import record

REPORT = "{report}"


@record
class Selection:
    """The tests that a run needs. A tool that cannot narrow that far runs more."""

    files: tuple[str, ...] = ()
    """Test files, and folders with a closing slash, from the repository's root. Empty for all of them."""
    names: tuple[str, ...] = ()
    """Only the tests of these names. Empty for all of them."""
    packages: tuple[str, ...] = ()
    """The names of the workspace's packages that `files` holds, for a tool that selects by package."""
    outside_the_suite: bool = False
    """The files are in neither commit, so a command that lists its files does not name them."""
    lists_others: bool = False
    """A plug-in reports the other tests of these files as skipped."""

    def within(self, folder: str) -> "Selection":
        """Returns the same selection, with paths that start at this folder."""
        files = (posixpath.relpath(file, folder or ".") + ("/" if file.endswith("/") else "") for file in self.files)
        return replace(self, files=tuple(files))


EVERYTHING = Selection()

Narrow = Callable[[list[Argument], Selection], list[Argument]]
"""Takes a tool's arguments, and returns those that run only a selection."""


@record(kw_only=True)
class ToolAdapter:
    """How to run one tool for iffgate. Its options are described once, in the ecosystem's `tools`."""

    name: str
    """What the command is called in findings and in the policy."""
    kind: CommandKind
    ecosystem: str
    programs: str = ""
    """Pattern for the words that start the tool, without a launcher or a folder."""
    adds: tuple[str, ...] = ()
    """Arguments that make it report: to `{report}` if they name that, else to `writes`, else to its output."""
    removes: tuple[str, ...] = ()
    """Flags that would spoil the run, such as another reporter, a watch or an update. Their values go with them."""
    leading: tuple[str, ...] = ()
    """Flags that the tool accepts only as its first argument."""
    suffix: str = ".txt"
    writes: str = ""
    """A glob of the reports that it writes into the project."""
    plug_in: bool = False
    """A plug-in that the environment loads writes the reports and selects the tests. The command stays as it is."""
    test_files: str = "(?!)"
    """Pattern for the files that hold its tests, as against their helpers and data."""
    narrow: Narrow | None = None
    isolates_files: bool = False
    """Each test file runs in an environment of its own, so it does alone what it does in the whole suite."""
    reports_on_stderr: bool = False
    unresolved_imports: tuple[str, ...] = ()
    """The codes by which a checker says that it cannot find an imported module."""

    @property
    def reports_in_output(self) -> bool:
        return not (self.plug_in or self.writes or any(REPORT in word for word in self.adds))


@record
class ToolCall:
    """A command line, split where iffgate's arguments go."""

    launcher: tuple[str, ...]
    program: tuple[str, ...]
    arguments: tuple[Argument, ...]
    plain_launcher: tuple[str, ...]
    """The launcher without a coverage tool, whose threshold a few selected tests could not reach."""

    @property
    def text(self) -> str:
        return _text(self.launcher, self.program, self.arguments)


@record
class ProjectCommand:
    """One command that tests, lints, type-checks, builds or otherwise checks the project."""

    name: str
    kind: CommandKind
    line: str
    """The shell command, as the project would run it."""
    why: str
    """Where it came from."""
    folder: str = ""
    tool: ToolAdapter | None = None
    """None for a command that only its exit status, or the reports that the policy names, speak for."""
    call: ToolCall | None = None
    variables: Mapping[str, str] = field(default_factory=dict)
    """The environment variables that the project sets for it."""
    build: str = ""
    """A command that must run first, because the tests use what it writes."""
    spare_build: str = ""
    """The project's build, which runs first only if the tests do not pass without it."""
    named: Command | None = None
    """Its entry in the policy."""
    ci: CiCommand | None = field(default=None, repr=False)
    """What the reader of workflows and scripts found out about it."""
    optional: bool = False
    """Another CI job installs and runs this checker, so it need not work here."""
    alternatives: "tuple[ProjectCommand, ...]" = ()
    """What to try, in order, if this command cannot run the base's tests."""
    scope: Selection = EVERYTHING
    """The tests that the change can affect. No run goes beyond them."""

    @property
    def seconds(self) -> float:
        return self.named.seconds if self.named else Command.seconds

    @property
    def ecosystem(self) -> str:
        return self.tool.ecosystem if self.tool else ""

    @property
    def paths(self) -> list[str]:
        """The arguments that are no options. They mostly name what it checks."""
        arguments = self.call.arguments if self.call else ()
        return sorted(posixpath.normpath(argument.words[0]) for argument in arguments if not argument.flag)

    @property
    def narrows(self) -> bool:
        """Whether it can run a selection of its tests."""
        return self.tool is not None and (self.tool.plug_in or self.tool.narrow is not None)

    @property
    def after_build(self) -> "ProjectCommand":
        return replace(self, build=chained(self.spare_build, self.build), spare_build="")

    @property
    def whole_line(self) -> str:
        return chained(self.build, self.line)

    def build_key(self, build: str) -> tuple[str, str]:
        """Returns the folder and the line of a build, which are the same for all packages that share it."""
        if elsewhere := re.fullmatch(r"\(cd ([\w./-]+) && ([^()]*)\)", build):
            return self.path(elsewhere[1]), elsewhere[2]
        return self.path("."), build

    def path(self, name: str) -> str:
        """Returns the repository's name for a file in the command's folder."""
        return posixpath.normpath(posixpath.join(self.folder, name))

    def covers(self, path: str) -> bool:
        return not self.folder or path.startswith(f"{self.folder}/")

    def holds_tests(self, path: str) -> bool:
        return self.tool is not None and self.covers(path) and bool(re.search(self.tool.test_files, path))

    def scoped(self, selection: Selection) -> Selection:
        """Returns the selection, kept within the tests that the change can affect."""
        return (
            selection if selection.files else replace(selection, files=self.scope.files, packages=self.scope.packages)
        )

    def shell_line(self, report: Path | str, selection: Selection = EVERYTHING, measuring: bool = True) -> str:
        """Returns the shell command that runs a selection, and writes to the file `report` if its tool can."""
        tool, call = self.tool, self.call
        if not tool or not call:
            return self.line
        kept = [argument for argument in call.arguments if argument.flag not in tool.removes]
        if tool.narrow and (selection != EVERYTHING or not measuring):
            kept = tool.narrow(kept, selection.within(self.folder))
        first = [argument for argument in kept if argument.flag in tool.leading]
        rest = [argument for argument in kept if argument.flag not in tool.leading]
        added = literal(*(word.replace(REPORT, str(report)) for word in tool.adds))
        launcher = call.launcher if measuring and selection == EVERYTHING else call.plain_launcher
        return _text(launcher, call.program, [*first, added, *rest])


class _Literal(str):
    """A word of our own, or from the change. The shell must not expand anything in it."""


def literal(*words: str, flag: str = "") -> Argument:
    """Returns words to add to a command, which reach the tool exactly as they are."""
    return Argument(tuple(map(_Literal, words)), flag)


def _text(launcher: Sequence[str], program: Sequence[str], arguments: Sequence[Argument]) -> str:
    words = [*launcher, *program, *(word for argument in arguments for word in argument.words)]
    return " ".join(shlex.quote(word) if isinstance(word, _Literal) else for_shell(word) for word in words)


def chained(*lines: str) -> str:
    """Returns one shell command that runs these in order, and stops at the first that fails."""
    return " && ".join(filter(None, lines))


def any_of(names: Sequence[str]) -> str:
    """Returns a regular expression for one of these texts, in the syntax that all test runners share."""
    return "|".join(re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", name) for name in names)

"""What running needs to know about an ecosystem. Each one's `commands.py` holds a subclass as `SUPPORT`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from iffgate.core import ecosystems
from iffgate.core.facts.change import Change, ChangedFile, Snapshot
from iffgate.gather.checks.ci_commands import CiCommand
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.run.project_command import ProjectCommand, Selection, ToolAdapter
from iffgate.gather.run.project_folder import Guess, ProjectFolder
from iffgate.util.records import record

if TYPE_CHECKING:
    from tree_sitter import Node

Insertion = tuple[int, bytes]
"""A byte's position in a file, and what to insert there."""


@record
class Workplace:
    """Where the commands of one check run."""

    change: Change
    checkouts: Sequence[Path]
    """The user's working trees, which hold the installed packages. They are only read."""
    tree: Path
    """The scratch tree."""
    output: Path
    """For one run's reports. It is emptied before each run."""
    cache: Path
    """For builds and environments. It lasts, and no other check uses it meanwhile."""


@record
class Installation:
    """Where a command finds an ecosystem's installed tools and packages."""

    programs: Sequence[Path] = ()
    """Folders to put on PATH."""
    packages: Sequence[Path] = ()
    """Folders whose time changes when a package is installed. A stored run of the base is then out of date."""
    generated: Path | None = None
    """A folder with files that the install wrote into the project, and that each run needs there."""


@record
class Package:
    """One package of a workspace."""

    name: str
    folder: str
    needs: frozenset[str] = field(default_factory=frozenset)
    """The names of the packages that it depends on."""


class RunSupport:
    """An ecosystem sets `name`, `adapters`, `project_files` and `guess`, and overrides what else it needs."""

    name = ""
    adapters: Sequence[ToolAdapter] = ()
    project_files = "(?!)"
    """Pattern for the names of the files that mark a folder as a project."""
    needs_project_file = True
    commands_reach_inner_projects = True
    """Whether a project's test command also runs the tests of the projects in its subfolders."""
    builds_by_itself = True
    """Whether the test runner builds what it tests. If not, the project's build runs first where it is needed."""
    builds_extensions = False
    """Whether its code is often compiled into a library that another language loads."""
    isolating_runners: Sequence[str] = ()
    """The task runners that install a separate environment for each task."""
    toolchain: Sequence[str] = ()
    """The programs whose upgrade can change a test's result."""
    search_paths: Sequence[str] = ()
    """The variables that list folders of code. Entries in the checkout are moved to the scratch tree."""
    install_variables = ""
    """Pattern for the variables by which CI steers its own install. They do not apply here."""
    output_folders: Sequence[str] = ()
    """The usual names of the folders that a build writes."""
    package_folders: Sequence[str] = ()
    """The names of the folders of installed packages that `supply` puts into the scratch tree."""
    never_copied = ""
    """Pattern for the names of ignored caches, and of ignored files that would steer a test run unseen."""
    install_records = ""
    """Pattern for the ignored files in which an install describes the project. Every checkout gets its own."""
    files_with_paths = ""
    """Pattern for the names of the settings files in which a path could lead back to the checkout."""
    coverage_thresholds: Sequence[str] = ()
    """Words by which a project may let coverage fail a run. Where no file has one, coverage is not measured."""
    missing_tool = ""
    """Pattern for the output that says that a tool is not installed. Its one group is the tool's name."""
    missing_interface = ""
    """Pattern for the error of a test that names something which is not there."""
    missing_call = ""
    """Pattern for those of these errors that only a call can raise."""
    reads_source = ""
    """Pattern for test code that reads code as text."""
    expects_any_error = ""
    """Pattern for test code that accepts whatever error is raised."""
    only_types = ""
    """Pattern for the files that declare types and hold nothing that runs."""
    function_nodes: Sequence[str] = ()
    """The grammar's names for the nodes that define a function."""
    trap = b""
    """A statement that fails. It must compile where code follows it, and no test should expect its error."""

    # Finding the commands

    def guess(self, project: ProjectFolder) -> Iterable[Guess]:
        """Returns the commands that the project's files suggest, for a project whose CI names none."""
        return ()

    def adapter_for(self, found: CiCommand) -> ToolAdapter | None:
        """Returns the adapter for a command that starts one of this ecosystem's tools."""
        words = " ".join((found.program[0].rpartition("/")[2], *found.program[1:]))
        return next((tool for tool in self.adapters if tool.programs and re.fullmatch(tool.programs, words)), None)

    def adapter_for_wrapper(self, found: CiCommand | None, project: ProjectFolder) -> ToolAdapter | None:
        """Returns the adapter for a script of the project that starts tests in a way that cannot be followed."""
        return None

    def own_launcher(self, launcher: list[str]) -> list[str] | None:
        """Returns the words before a tool, without those that only enter the environment, which is on PATH anyway.

        None means that the launcher downloads something, so the command is not run.
        """
        return launcher

    def without_coverage(self, launcher: list[str]) -> list[str]:
        """Returns the words before a tool, without those that measure coverage."""
        return launcher

    def compiles(self, words: Sequence[str]) -> bool:
        """Tells whether a checker's command also writes code, which tests may load."""
        return False

    def runs_no_test(self, command: ProjectCommand) -> bool:
        """Tells whether a test runner is started for another purpose, such as benchmarks."""
        return False

    def prepared(self, command: ProjectCommand, project: ProjectFolder) -> ProjectCommand:
        """Returns the command as it must be written to work in a scratch tree."""
        return command

    def packages(self, files: ProjectFiles) -> Sequence[Package]:
        """Returns the packages of the repository's workspace, if it has one."""
        return ()

    def belongs_to_its_package(self, path: str) -> bool:
        """Tells whether a file in a package's folder can matter only to that package and those that depend on it."""
        return True

    def leaves_out(self, command: ProjectCommand, package: Package) -> bool:
        """Tells whether a test command names the packages that it tests, and this is none of them."""
        return False

    # Running them

    def installation(self, command: ProjectCommand, place: Workplace) -> Installation:
        """Finds, or makes, the installed packages that a command needs. It is asked once for each command."""
        return Installation()

    def variables(
        self, command: ProjectCommand, place: Workplace, state: Snapshot, inherited: Mapping[str, str]
    ) -> Mapping[str, str]:
        """Returns the environment variables to set for a run of any command."""
        return {}

    def supply(self, place: Workplace, state: Snapshot) -> None:
        """Puts installed packages into the scratch tree, where tools look for them there."""

    def is_built_from(self, output: str, source: str) -> bool:
        """Tells whether an ignored file with the same stem looks like a build of this source file."""
        return False

    def stray_code(self, command: ProjectCommand, place: Workplace) -> Iterable[str]:
        """Returns, in words, the signs that the run which just ended loaded code from outside the scratch tree."""
        return ()

    def stand_ins(self, command: ProjectCommand, place: Workplace, copied: Iterable[str]) -> Iterable[str]:
        """Returns, in words, what could answer for the changed code. `copied` are the ignored files in the tree."""
        return ()

    # Selecting tests and proving

    def name_to_select(self, test_id: str) -> str:
        """Returns the name under which the runner selects a reported test, with all of its parameters."""
        return re.split(r"[\[(/]", test_id.partition("::")[2])[0].rpartition("::")[2].strip()

    def tests_affected_by(self, test_files: Sequence[str], change: Change) -> Selection | None:
        """Returns the tests that an edit of these test files can affect. None for the files that import them."""
        return None

    def may_hold_tests(self, source: ChangedFile) -> bool:
        """Tells whether an edit of this source file can remove tests from the run."""
        return False

    def is_runner_setting(self, file: ChangedFile) -> bool:
        """Tells whether the change to this file alters how the runner sets up the tests."""
        return False

    def with_old_settings(self, file: ChangedFile, command: ProjectCommand) -> bytes | None:
        """For a file that holds the runner's settings among other things, returns the head's with the base's ones."""
        return None

    def function_name(self, function: "Node") -> str:
        name = function.child_by_field_name("name")
        return (name.text or b"").decode(errors="replace") if name else ""

    def traps(self, body: "Node", source: bytes) -> Iterable[Insertion]:
        """Returns what to insert into a function's body to make it fail when it is called."""
        return [(body.start_byte + 1, self.trap)]


_NO_SUPPORT = RunSupport()


@cache
def all_support() -> Sequence[RunSupport]:
    return [module.SUPPORT for module in ecosystems.load_all("commands")]


def support_for(ecosystem: str | None) -> RunSupport:
    """Returns an ecosystem's support, or one that knows nothing."""
    return next((support for support in all_support() if support.name == ecosystem), _NO_SUPPORT)


def any_pattern(pattern_of: Callable[[RunSupport], str]) -> str:
    """Returns a pattern that matches whatever this pattern of any ecosystem matches."""
    return "|".join(f"(?:{pattern})" for pattern in map(pattern_of, all_support()) if pattern) or "(?!)"

"""Guesses a project's commands from its files. Only for a project whose CI names none, or none that works."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.runs import CommandKind
from iffgate.core.roles import is_fixture
from iffgate.gather.checks.ci_commands import commands_in
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.run.from_ci import runnable
from iffgate.gather.run.preparation import in_folder
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.project_folder import Guess, ProjectFolder
from iffgate.gather.run.support import RunSupport, all_support, support_for

_NOT_THE_PRODUCT = (
    r"(^|/)([._][^/]*|docs?|website|examples?|samples?|demos?|templates?|bench(es|marks?)?|fuzz|tests?|e2e"
    r"|vendor|third_party|node_modules)/"
)
_MAX_DEPTH = 3
_MAKE_TARGETS: dict[CommandKind, tuple[str, ...]] = {
    "lint": ("lint",),
    "build": ("build", "all"),
    "tests": ("test", "tests", "check"),
}


class _Make(RunSupport):
    """The usual targets of a Makefile, for a project in which nothing else finds the tests."""

    project_files = r"(GNUm|M|m)akefile"

    def guess(self, project: ProjectFolder) -> Iterator[Guess]:
        where = project.saying(self.project_files) or ""
        rules = re.findall(r"(?m)^([\w -]+):(?!:?=)", project.files.text(where) or "")
        targets = {target for rule in rules for target in rule.split()}
        for kind, names in _MAKE_TARGETS.items():
            if target := next((name for name in names if name in targets), None):
                yield Guess(f"make {target}", f"{where} has that target", f"make-{target}", kind)


def guessed(tree: Snapshot) -> list[ProjectCommand]:
    """Returns the commands of the root, and of each folder whose tests nothing above it runs."""
    files = ProjectFiles(tree)
    commands = [command for support in all_support() for command in _of_projects(tree, files, support)]
    for support in all_support():
        has_tests = any(command.kind == "tests" and command.ecosystem == support.name for command in commands)
        if not support.needs_project_file and not has_tests:
            lines, any_tests = {command.line for command in commands}, _has_tests(commands)
            found = _of_folder(tree, ProjectFolder(files), support)
            commands += [each for each in found if each.line not in lines and not (any_tests and each.kind == "tests")]
    if not _has_tests(commands):
        kinds = {command.kind for command in commands}
        commands += [command for command in _of_projects(tree, files, _Make()) if command.kind not in kinds]
    return commands


def guessed_in(tree: Snapshot, folder: str) -> list[ProjectCommand]:
    """Returns the commands of one folder, even if those of a folder above would run its tests too."""
    project = ProjectFolder(ProjectFiles(tree), folder)
    supports = (support for support in all_support() if project.saying(support.project_files))
    return [command for support in supports for command in _of_folder(tree, project, support)]


def with_build(command: ProjectCommand, others: Sequence[ProjectCommand]) -> ProjectCommand:
    """Gives a command the nearest scripted build, unless its tool builds by itself."""
    is_plain_checker = command.kind in ("lint", "types") and not command.tool
    if command.kind == "build" or is_plain_checker or command.spare_build:
        return command
    if command.tool and support_for(command.ecosystem).builds_by_itself:
        return command
    scripted = [other for other in others if other.kind == "build" and re.search(r"(^|/)(make-\w+|build)$", other.name)]
    build = next((other for other in reversed(scripted) if other.covers(f"{command.folder}/")), None)
    if not build or build.line in command.build:
        return command
    command = replace(command, spare_build=in_folder(build.whole_line, build.folder, command.folder))
    return command.after_build if command.line.startswith("make ") else command  # It would pass on an old binary.


def _has_tests(commands: Sequence[ProjectCommand]) -> bool:
    return any(command.kind == "tests" for command in commands)


def _of_projects(tree: Snapshot, files: ProjectFiles, support: RunSupport) -> list[ProjectCommand]:
    is_marker = re.compile(rf"(^|/)({support.project_files})$").search
    markers = [path for path in files.paths if path.count("/") <= _MAX_DEPTH and is_marker(path)]
    folders = {posixpath.dirname(p) for p in markers if not re.search(_NOT_THE_PRODUCT, p) and not is_fixture(p)}
    commands: list[ProjectCommand] = []
    for folder in sorted(folders):
        above = [each for each in commands if each.covers(f"{folder}/") and support.commands_reach_inner_projects]
        if any(command.kind == "tests" and command.tool for command in above):
            continue
        found = _of_folder(tree, ProjectFolder(files, folder), support)
        if folder and not _has_tests(found):
            continue
        if any(command.kind == "tests" and command.tool for command in found):
            # What runs them from above, such as a task runner, gives no report.
            commands = [command for command in commands if command not in above or command.kind != "tests"]
        taken = {command.name for command in above if command in commands}
        commands += [command for command in found if command.name not in taken]
    return commands


def _of_folder(tree: Snapshot, project: ProjectFolder, support: RunSupport) -> list[ProjectCommand]:
    commands: list[ProjectCommand] = []
    for guess in support.guess(project):
        if guess.only_without and any(command.kind == guess.only_without for command in commands):
            continue
        if guess.name:
            plain = ProjectCommand(guess.name, guess.kind, guess.line, guess.why, project.folder, guess.tool)
            commands.append(support.prepared(plain, project))
            continue
        known = {(command.folder, command.line) for command in commands}
        found = runnable(commands_in(tree, guess.line, project.folder), project.files, guess.why)
        # A script may run more than what it was guessed for. Of that, only tools that report are taken.
        wanted = (each for each in found if each.kind != "build" and (each.tool or each.kind == "tests"))
        own = (each for each in wanted if not re.search(_NOT_THE_PRODUCT, f"{each.folder}/") or each.kind != "tests")
        new = [each for each in own if (each.folder, each.line) not in known]
        suites = [index for index, command in enumerate(commands) if command.kind == "tests"]
        if not guess.is_spare or not suites:
            commands += new
        elif len(suites) == 1:
            suite = commands[suites[0]]
            commands[suites[0]] = replace(suite, alternatives=(*suite.alternatives, *new))
    return commands

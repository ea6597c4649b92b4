"""Turns what the reader of workflows and scripts found into commands that can run in a scratch tree."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from iffgate.core.facts.runs import CommandKind
from iffgate.core.facts.settings import Effect, Purpose
from iffgate.gather.checks.arguments import Argument, parse_arguments
from iffgate.gather.checks.ci_commands import CiCommand, CommandLine
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.run.launchers import split_launcher
from iffgate.gather.run.preparation import BUILD_TASK, builds_before, is_safe, steps_before, temporary_folders
from iffgate.gather.run.project_command import ProjectCommand, ToolAdapter, ToolCall, chained
from iffgate.gather.run.project_folder import ProjectFolder
from iffgate.gather.run.support import all_support, any_pattern, support_for
from iffgate.util.text import one_line

_KINDS: dict[Purpose, CommandKind] = {
    Purpose.TESTS: "tests",
    Purpose.LINT: "lint",
    Purpose.TYPES: "types",
    Purpose.BUILD: "build",
}
# These describe CI's machine, and not the project.
_MACHINE_VARIABLES = r"PATH|HOME|PWD|SHELL|TMPDIR|(GITHUB|RUNNER|IFFGATE)_\w+"
_BENCHMARKS = r"([^/]+[/:])?bench(es|marks?)?(/|\.\w+)?"
_MEASURES = r"--?cov"
_HOOK_LIST = ".pre-commit-config.yaml"
_WRITES_FIXES = ("--fix", "--write")


def runnable(found: Iterable[CiCommand], files: ProjectFiles, why: str = "") -> list[ProjectCommand]:
    """Returns the commands that can run here. `why` replaces the place in CI as their origin."""
    commands: dict[object, ProjectCommand] = {}
    for each in found:
        if command := _command(each, files, why or _origin(each)):
            commands.setdefault((command.folder, command.line, *command.variables.items()), command)
    return list(commands.values())


def _command(found: CiCommand, files: ProjectFiles, why: str) -> ProjectCommand | None:
    folder, kind = found.line.folder, _KINDS.get(found.purpose)
    if not kind or (folder and folder not in files.folders) or found.line.has_side_effects:
        return None
    if kind == "build" and not found.tool:
        return _scripted_build(found, why)
    project = ProjectFolder(files, folder)
    tool, call = _adapter(found, project), _call(found)
    if call is None and kind == "tests" and found.callers and not own_environment(found):
        return _command(_outer_call(found), files, why)
    if call is None or (kind != "tests" and not found.tool and not found.callers):
        return None
    if found.line.place.path.endswith(_HOOK_LIST) and not _hook_checks_everything(found, tool, files):
        return None
    if not tool and not found.tool and not is_safe(found.line):
        return None
    if not tool and any(argument.flag in _WRITES_FIXES for argument in call.arguments):
        return None
    command = ProjectCommand(
        name=tool.name if tool and tool.programs else _name(found),
        kind=tool.kind if tool else kind,
        line=call.text,
        why=why,
        folder=folder,
        tool=tool,
        call=call,
        variables=_variables(found.line),
        ci=found,
    )
    support = support_for(command.ecosystem)
    if kind == "tests":
        folders = temporary_folders(found)
        build = chained(*(f'mkdir -p "${name}"' for name in folders), steps_before(found))
        command = replace(command, build=build, variables={**command.variables, **folders})
    if (tool and not support.builds_by_itself) or (not tool and kind == "tests"):
        command = replace(command, spare_build=builds_before(found))
    is_no_suite = support.runs_no_test(command) or (kind == "tests" and _runs_benchmarks(found, call))
    return None if is_no_suite else support.prepared(command, project)


def _runs_benchmarks(found: CiCommand, call: ToolCall) -> bool:
    """Tells whether the task, or every path that is run, is named for benchmarks. A deeper folder may be a package."""
    paths = [argument.words[0] for argument in call.arguments if not argument.flag]
    return any(all(re.fullmatch(_BENCHMARKS, name) for name in names) for names in (paths, [found.line.task]) if names)


def _outer_call(found: CiCommand) -> CiCommand:
    """Returns the call of the script or the task that holds the command, which can work out its own variables."""
    *callers, line = found.callers
    return replace(
        found,
        line=line,
        launcher=(),
        program=line.words[:1],
        arguments=line.words[1:],
        tool=None,
        callers=tuple(callers),
        before=(),
    )


def _hook_checks_everything(found: CiCommand, tool: ToolAdapter | None, files: ProjectFiles) -> bool:
    """pre-commit chooses a hook's files and packages. Without it, only a linter that gets every file does the same."""
    chooses_files = re.search(r"(?m)^[\s-]*(exclude|files):", files.text(found.line.place.path) or "")
    return tool is not None and tool.kind != "types" and not chooses_files


def _adapter(found: CiCommand, project: ProjectFolder) -> ToolAdapter | None:
    adapters = [support.adapter_for(found) for support in all_support()]
    if found.purpose is Purpose.TESTS and not any(adapters):
        adapters = [support.adapter_for_wrapper(found, project) for support in all_support()]
    return next(filter(None, adapters), None)


def _call(found: CiCommand) -> ToolCall | None:
    """Returns None where only CI could work out what the command checks. A flag with such a value is left out."""
    if found.tool:
        arguments = parse_arguments(found.tool, found.arguments)
    else:
        arguments = [Argument((word,), word.partition("=")[0] if word[:1] == "-" else "") for word in found.arguments]
    unknown = [argument for argument in arguments if not replace(found.line, words=argument.words).is_complete]
    if any(not argument.flag for argument in unknown) or (launchers := split_launcher(found)) is None:
        return None
    known = tuple(argument for argument in arguments if argument not in unknown)
    return ToolCall(launchers.whole, launchers.program, known, launchers.plain)


def _scripted_build(found: CiCommand, why: str) -> ProjectCommand | None:
    """Returns the task that builds, such as `make all`, as one command. A bare step may well make a release."""
    task = next((caller for caller in found.callers if re.search(BUILD_TASK, caller.text)), None)
    if not task or not is_safe(task):
        return None
    targets = (word for word in task.words if re.search(BUILD_TASK, word) and "=" not in word)
    name = f"make-{next(targets, 'build')}" if task.words[0] == "make" else "build"
    return ProjectCommand(name, "build", task.text, why, task.folder, variables=_variables(task), ci=found)


def _name(found: CiCommand) -> str:
    """Returns the name of the tool, or else that of the task or the script."""
    if found.tool and found.purpose is not Purpose.TESTS:
        # One entry of the catalogue can stand for several programs, as `standard` does for `xo`.
        return found.tool.name.replace(" ", "-") if " " in found.tool.name else posixpath.basename(found.program[0])
    if found.callers and found.callers[-1].words[0] == "make" and found.line.task and not found.tool:
        return f"make-{found.line.task}"
    scripts = (word for word in (*found.program, *found.arguments[:1]) if re.search(r"\.[a-z]{2,3}$", word))
    words = [posixpath.basename(word) for word in found.program]
    return posixpath.basename(next(scripts, "")) or ("" if found.tool else found.line.task) or "-".join(words)


def _origin(found: CiCommand) -> str:
    place, outer = found.outer.place, found.outer
    where = f"{place.path}:{place.line}" if place.line else place.path
    if not found.callers:
        return f"{where} runs it"
    return f"{where} runs it, through {one_line(outer.text, 60)} and {found.line.place.path}"


def _variables(line: CommandLine) -> dict[str, str]:
    of_the_machine = f"{_MACHINE_VARIABLES}|{any_pattern(lambda support: support.install_variables)}"
    return {
        name: value
        for name, value in line.environment.items()
        if not re.fullmatch(of_the_machine, name) and not re.search(r"\$\(|\{[a-z_]+[:}]", value)
    }


def without_repeats(commands: Sequence[ProjectCommand]) -> Iterator[ProjectCommand]:
    """Where other jobs or environments run the same tests or checks again, the repeats become alternatives."""
    groups: list[list[ProjectCommand]] = []
    for command in commands:
        same = (group for group in groups if _subject(group[0]) == _subject(command))
        if group := next((group for group in same if _repeats(command, group[0])), None):
            group.append(command)
        else:
            groups.append([command])
    for first, *others in groups:
        yield replace(first, alternatives=(*first.alternatives, *others))


def _repeats(command: ProjectCommand, first: ProjectCommand) -> bool:
    """A job that runs the same tests twice has a reason, unless the second run only measures coverage."""
    if _place_in_ci(first) != _place_in_ci(command):
        return True
    one, other = (
        (each.variables, each.call and [a.words for a in each.call.arguments if not re.match(_MEASURES, a.flag)])
        for each in (first, command)
    )
    return command.tool is not None and command.tool == first.tool and one == other


def _subject(command: ProjectCommand) -> object:
    """Returns what a command checks, without how. All runners of an ecosystem that are given no paths run it all."""
    arguments = command.call.arguments if command.call else ()
    if command.tool and not command.tool.programs:
        return command.folder, command.ecosystem, ()
    paths = [] if command.paths == ["."] else command.paths
    filters = [argument.words for argument in arguments if _selects(argument)]
    runner = command.ecosystem if command.tool and command.tool.plug_in else command.name
    return command.folder, runner, (*paths, *filters)


def _selects(argument: Argument) -> bool:
    return argument.flag in ("-p", "--project", "-c", "--config") or (
        argument.option is not None and argument.option.effect is Effect.SELECTION
    )


def _place_in_ci(command: ProjectCommand) -> object:
    found = command.ci
    return found and (found.step.workflow, found.step.job, own_environment(found), found.branches)


class TaskEnvironment(NamedTuple):
    """An environment that a task runner installs for one of its tasks."""

    runner: str
    task: str
    folder: str


def own_environment(found: CiCommand) -> TaskEnvironment | None:
    """Returns the innermost environment of this kind that the command runs in."""
    runners = {"pre-commit", *(name for support in all_support() for name in support.isolating_runners)}
    for caller, called in reversed(list(pairwise((*found.callers, found.line)))):
        if runner := next((word for word in caller.words if word in runners), None):
            return TaskEnvironment(runner, called.task, caller.folder)
    return None

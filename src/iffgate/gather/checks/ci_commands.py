"""The commands that a project's CI runs to test, lint, type-check or build it, for running them somewhere else."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.settings import FOREIGN_WORKFLOW, Place, Purpose, Reach
from iffgate.gather.checks.arguments import parse_arguments
from iffgate.gather.checks.ci import ci_scripts
from iffgate.gather.checks.ci.matrix import sensible_rows
from iffgate.gather.checks.command_kinds import (
    builds_documentation,
    has_publishing_goal,
    installs,
    needs_a_container,
    publishes,
    purpose_by_name,
    uploads,
)
from iffgate.gather.checks.follow import FILE_CHORES, Call, FollowedScript, follow
from iffgate.gather.checks.options import Tool
from iffgate.gather.checks.project import ProjectFiles, TooManyCommands, upwards
from iffgate.gather.checks.script import CiStep, Script
from iffgate.gather.checks.shell_words import for_shell
from iffgate.gather.checks.tool_checks import checks_of
from iffgate.util.records import record

_WANTED = (Purpose.TESTS, Purpose.LINT, Purpose.FORMAT, Purpose.TYPES, Purpose.BUILD)
_NOT_WORKED_OUT = re.compile(
    r"\$\{?EXPRESSION|\$\?|\$\{?(env_?\w+|\w+_?dir\b)|\{(env:|posargs|\[)|\$\{@|\$\(\w+-\w+ .*,"
)


@record
class CommandLine:
    """One command as CI runs it."""

    words: tuple[str, ...]
    """A word that holds `$` is left for a shell to expand."""
    folder: str
    """From the repository's root, which is the empty path."""
    environment: Mapping[str, str]
    """What the workflow, task files and scripts set. Secrets, and values that only CI knows, are left out."""
    place: Place
    task: str = ""
    """The make target, package script, environment or session in which it is written."""
    has_side_effects: bool = False
    """It installs or uploads something, or starts a command that does."""

    @property
    def text(self) -> str:
        """The command for a shell."""
        return " ".join(map(for_shell, self.words))

    @property
    def is_complete(self) -> bool:
        """False if a word holds a value that only CI or the task runner could work out."""
        return not any(map(_NOT_WORKED_OUT.search, self.words))


class Preparing(Enum):
    INSTALL = auto()
    BUILD = auto()
    OTHER = auto()


@record
class Preparation:
    """An earlier command of the same job."""

    kind: Preparing
    line: CommandLine
    callers: tuple[CommandLine, ...]
    step: CiStep
    purpose: Purpose | None = None

    @property
    def is_check(self) -> bool:
        """Whether it tests, lints or measures, and prepares nothing."""
        return self.purpose not in (None, Purpose.BUILD)


@record
class CiCommand:
    """One run of a tool that tests, lints, type-checks or builds."""

    purpose: Purpose
    line: CommandLine
    """Its words are the launcher, the program and the arguments."""
    launcher: tuple[str, ...]
    """Such as `uv run --locked`, `python -m` or `c8`."""
    program: tuple[str, ...]
    """Such as `pytest`, `go test` or `./runtests.py`."""
    arguments: tuple[str, ...]
    tool: Tool | None
    """None where only a name, such as `runtests.py` or `make test`, says what the command is for."""
    callers: tuple[CommandLine, ...]
    """The commands that lead to it, outermost first, such as `make test` and then `tox -e py`."""
    step: CiStep
    before: tuple[Preparation, ...] = ()
    on_pull_requests: bool = True
    """False if it runs only after a merge."""
    step_does_more: bool = False
    """Its step also runs something that is not among the commands that are returned, such as an install."""
    in_several_environments: bool = False
    """Its task runner repeats it, as tox does for each version of Python."""
    branches: tuple[str, ...] = ()
    """The undecided shell conditions under whose `else` it is written. CI runs only one branch of each."""

    @property
    def outer(self) -> CommandLine:
        """The command as the CI step writes it."""
        return (*self.callers, self.line)[0]


def ci_commands(tree: Snapshot, versions: Sequence[str] = ()) -> list[CiCommand]:
    """Returns the commands in CI's order, those that run on pull requests first, and each only once.

    Of a matrix it takes one Linux row, if possible with one of `versions` (such as `3.12`). Other rows add only
    commands with another tool, folder or target.

    Left out are commands that are allowed to fail or run only on a schedule or a tag,
    and steps that publish, deploy or need a secret.
    """
    jobs: dict[tuple[str, str], dict[str, list[Script]]] = {}
    commands: list[CiCommand] = []
    on_macos: list[CiCommand] = []
    try:
        for script in ci_scripts(ProjectFiles(tree), lambda rows: sensible_rows(rows, versions)):
            if script.step and script.reach >= Reach.AFTER_MERGE and script.platform != "Windows":
                rows = jobs.setdefault((script.job, script.step.job), {})
                rows.setdefault(str(script.step.matrix), []).append(script)
        for rows in jobs.values():
            is_macos = all(scripts[0].platform == "macOS" for scripts in rows.values())
            (on_macos if is_macos else commands).extend(_of_matrix(rows.values()))
    except TooManyCommands:
        pass  # Those found so far are still right.
    on_linux = {command.tool.name for command in commands if command.tool}
    commands += [command for command in on_macos if command.tool and command.tool.name not in on_linux]
    return list(_distinct(sorted(commands, key=lambda command: not command.on_pull_requests)))


def _distinct(commands: Iterable[CiCommand]) -> Iterator[CiCommand]:
    """Yields each command once, unless one step runs it with several settings, such as time zones."""
    seen: dict[object, list[CiCommand]] = {}
    for command in commands:
        same = seen.setdefault((command.program, command.arguments, command.line.folder), [])
        if all(_is_another_setting(command, other) for other in same):
            same.append(command)
            yield command


def _is_another_setting(one: CiCommand, other: CiCommand) -> bool:
    is_same_task = one.step == other.step and one.callers[:1] == other.callers[:1] and not one.in_several_environments
    return is_same_task and one.purpose is Purpose.TESTS and one.line.environment != other.line.environment


def commands_in(tree: Snapshot, text: str, folder: str = "") -> list[CiCommand]:
    """Returns the commands behind one command line, such as `make test`, as if it were the only step of a job."""
    script = Script(ProjectFiles(tree), "", Reach.PULL_REQUEST, text, (Place(""),), folder, step=CiStep("", ""))
    try:
        return list(_of_job([script]))
    except TooManyCommands:
        return []


def _of_matrix(rows: Iterable[list[Script]]) -> list[CiCommand]:
    commands: list[CiCommand] = []
    for scripts in rows:
        covered = set(map(_subject, commands))
        commands += [command for command in _of_job(scripts) if _subject(command) not in covered]
    return commands


def _subject(command: CiCommand) -> object:
    """Returns what the command checks, without how."""
    arguments = parse_arguments(command.tool, command.arguments) if command.tool else []
    return command.program, command.line.folder, tuple(argument.words for argument in arguments if not argument.flag)


@record
class _Leaf:
    """A command that starts no further script that could be followed."""

    call: Call
    callers: tuple[Call, ...]
    purpose: Purpose | None


def _of_job(scripts: Sequence[Script]) -> Iterator[CiCommand]:
    before: list[Preparation] = []
    for script in scripts:
        step = script.step
        assert step is not None
        leaves = _with_purpose(list(_leaves([follow(script)], ())), purpose_by_name(step.name, whole=True))
        if _is_no_check(script, step) or any(publishes(leaf.call.command.words) for leaf in leaves):
            continue
        taken = [leaf.purpose in _WANTED and _is_required(leaf) and not _needs_a_secret(leaf, step) for leaf in leaves]
        # Two runs that differ only in their variables are returned as one.
        is_repeated = len({(leaf.call.words, leaf.call.script.folder) for leaf in leaves}) < len(leaves)
        does_more = is_repeated or not all(taken) or any(map(_does_more, leaves))
        for leaf, is_taken in zip(leaves, taken, strict=True):
            line, callers = _line(leaf.call), tuple(map(_line, leaf.callers))
            if leaf.purpose and is_taken:
                command = _command(leaf, leaf.purpose, line, callers, step)
                yield replace(command, before=tuple(before), step_does_more=does_more)
            if not uploads(line.words):
                before.append(Preparation(_preparing(leaf), line, callers, step, leaf.purpose))


def _is_no_check(script: Script, step: CiStep) -> bool:
    """Tells whether the step deploys, commits fixes, or works on another repository."""
    if any(folder in upwards(script.folder) for folder in step.other_checkouts):
        return True
    return step.deploys or "autofix" in script.job or script.text.startswith(FOREIGN_WORKFLOW)


def _does_more(leaf: _Leaf) -> bool:
    return leaf.call.script.is_repeated or has_publishing_goal(leaf.call.arguments)


def _preparing(leaf: _Leaf) -> Preparing:
    if leaf.purpose is Purpose.BUILD and not builds_documentation(leaf.call.words, leaf.call.script.task):
        return Preparing.BUILD
    return Preparing.INSTALL if not leaf.call.tools and installs(leaf.call.words) else Preparing.OTHER


def _leaves(scripts: Iterable[FollowedScript], callers: tuple[Call, ...]) -> Iterator[_Leaf]:
    for call in (call for followed in scripts for call in followed.calls):
        while call.wrapped:
            call = call.wrapped
        if call.is_chore:
            if call.words[0] in FILE_CHORES:
                yield _Leaf(call, callers, None)
            continue
        if call.tools:
            yield _Leaf(call, callers, call.tools[0].purpose)
            continue
        inner = list(_leaves(call.started or (), (*callers, call)))
        named = purpose_by_name(call.file or " ".join(call.words))
        if call.file and call.words[1:2] == ("test",):  # As in `setup.py test`.
            named = Purpose.TESTS
        if any(leaf.purpose for leaf in inner) or (inner and not named):
            yield from inner  # `make test` that runs a known tool, or a task whose name says nothing.
        elif inner and call.file is None:
            yield from _with_purpose(inner, named)  # `make test` that runs only unknown commands.
        else:
            # A plain command, or a script such as `./runtests.sh` that must run whole.
            yield _Leaf(call, callers, None if installs(call.words) else named)


def _with_purpose(leaves: list[_Leaf], purpose: Purpose | None) -> list[_Leaf]:
    """In a step or a task that is named for a purpose and runs no known tool, the last command serves it."""
    work = [leaf for leaf in leaves if not leaf.call.is_chore and not _has_side_effects(leaf.call)]
    if not purpose or any(leaf.purpose for leaf in leaves):
        return leaves
    chosen = work if purpose is Purpose.BUILD else work[-1:]
    return [replace(leaf, purpose=purpose) if any(leaf is each for each in chosen) else leaf for leaf in leaves]


def _is_required(leaf: _Leaf) -> bool:
    """Tells whether the command's failure fails CI, and whether it can run outside CI's containers."""
    call = leaf.call
    if any(needs_a_container(each.command.words) for each in (*leaf.callers, call)):
        return False
    if leaf.purpose is Purpose.BUILD and builds_documentation(call.words, call.script.task):
        return False
    # A pipe to `tee` loses the status by mistake. The command is still the project's check.
    script, command = call.script, call.command
    if command.writes and not command.output_ignored and script.muted and script.muted.text == command.muted:
        script = script.changed(muted=None)
    if not call.tools:
        return not script.muted
    return not next(checks_of(call.tools[0], call.arguments, script)).muted


def _needs_a_secret(leaf: _Leaf, step: CiStep) -> bool:
    """A secret that the whole job gets is taken to be for its tests, not for its linters."""
    return bool(step.secrets or (step.job_secrets and leaf.purpose is Purpose.TESTS))


def _command(
    leaf: _Leaf, purpose: Purpose, line: CommandLine, callers: tuple[CommandLine, ...], step: CiStep
) -> CiCommand:
    call = leaf.call
    arguments = call.arguments if call.tools else call.words[1:]
    return CiCommand(
        purpose,
        line,
        call.launcher,
        call.words[: len(call.words) - len(arguments)],
        arguments,
        call.tools[0] if call.tools else None,
        callers,
        step,
        on_pull_requests=call.script.reach is Reach.PULL_REQUEST,
        in_several_environments=call.script.is_repeated,
        branches=tuple(branch for each in (*leaf.callers, call) for branch in each.command.branches),
    )


def _line(call: Call) -> CommandLine:
    environment = {
        name: value
        for name, value in call.script.variables.items()
        if re.fullmatch(r"[A-Za-z_]\w*", name) and not _NOT_WORKED_OUT.search(value)
    }
    return CommandLine(
        call.command.words,
        call.script.folder,
        environment,
        call.script.trail[-1],
        call.script.task,
        _has_side_effects(call),
    )


def _has_side_effects(call: Call) -> bool:
    if call.started is None:
        return not call.tools and (installs(call.words) or uploads(call.words))
    return any(_has_side_effects(inner) for followed in call.started for inner in followed.calls)

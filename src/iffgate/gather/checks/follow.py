"""Follows a script through launchers, task runners and other scripts, and gives the tree of commands that it runs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from functools import lru_cache
from itertools import takewhile

from iffgate.core.facts.settings import Effect, Excuse, Place, Sense
from iffgate.gather.checks.arguments import parse_arguments
from iffgate.gather.checks.options import Option, Tool
from iffgate.gather.checks.programs import SHELLS, program, script_path, tools_started, unwrapped
from iffgate.gather.checks.script import Script, ShellCommand
from iffgate.gather.checks.shell import Shell
from iffgate.gather.checks.shell_words import arguments
from iffgate.gather.checks.tasks import RUNNERS, scripts_started_by
from iffgate.util.records import record, replace
from iffgate.util.text import one_line, quoted

MAX_DEPTH = 16
MAX_REPEATED_TEXT = 100_000
"""How much of one file a script's calls may walk in all. A test in shell may start a long program hundreds of times."""

_ASKS_FOR_HELP = {"--version", "--help", "-h", "-version", "version", "help"}
FILE_CHORES = {"mkdir", "rm", "rimraf", "cp", "mv", "touch", "ln", "chmod"}
_SILENT = {"echo", "printf", "true", ":", "exit", "return", "break", "continue", "sleep", "ls"}
"""These matter only where they write a file."""
_CHORES = {"cat", *_SILENT, *FILE_CHORES}
_ACCEPTED = Option("accepted status", Sense.EXEMPTS, Effect.TOLERANCE)
_ACCEPTS_A_STATUS = re.compile(
    r"""(?sx) (?:-eq|==?)\ +"?([2-9]|\d{3})"?\ *\]+ (?:(?!\b(?:fi|else|elif|exit)\b).){0,400} \bexit\ 0
    | (?:-ne|!=)\ +"?0"?\ [^\n]{0,60}? (?:-ne|!=)\ +"?([2-9]|\d{3})\b"""
)
_READS_ITS_STATUS = re.compile(r"(?:.*\\\n)*.*\n?.*\$\?")
_ARGUMENTS = frozenset(arguments(()))


@record(slots=True)
class Call:
    """One command, and what it turned out to start."""

    command: ShellCommand
    script: Script
    """Its surroundings. The text is the command, and the trail ends at its line."""
    words: tuple[str, ...]
    """From the program on, without a launcher such as `uv run`."""
    is_chore: bool = False
    """It only prints, or moves files."""
    tools: tuple[Tool, ...] = ()
    arguments: tuple[str, ...] = ()
    """The tools' arguments."""
    wrapped: "Call | None" = None
    """The command that the tool runs in turn, as in `c8 mocha`."""
    started: "tuple[FollowedScript, ...] | None" = None
    """The scripts that a task runner, a shell or a script file runs. None if it is none of these."""
    file: str | None = None
    """The script file that it runs. Empty if the repository has no such file."""

    @property
    def launcher(self) -> tuple[str, ...]:
        return self.command.words[: -len(self.words)]


@record
class FollowedScript:
    script: Script
    calls: tuple[Call, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    """The variables at its end."""


def follow(script: Script) -> FollowedScript:
    """Returns the commands of a script, each with the commands that it starts."""
    start = script.trail[-1]
    if len(script.trail) > MAX_DEPTH or script.trail.count(start) > 2:
        return FollowedScript(replace(script, text=""))
    read = tuple((name, script.variables[name]) for name in _readable(script))
    if script.platform and "RUNNER_OS" in script.text:
        read += (("RUNNER_OS", script.platform),)
    commands, at_end = _commands(script.text, read, script.folder, script.errexit, script.pipefail)
    calls = []
    walked: Counter[tuple[str, ...]] = Counter()
    for command in commands:
        script.project.count_command()
        place = Place(start.path, start.line and start.line + command.line)
        around, name = _surroundings(command, script, place), command.words[: 1 + (command.words[0] in SHELLS)]
        if walked[name] > MAX_REPEATED_TEXT:
            calls.append(Call(command, around, command.words))
            continue
        calls.append(call := _call(command, command.words, around))
        if call.file and call.words == command.words:
            walked[name] += sum(len(inner.script.text) for inner in call.started or ())
    return FollowedScript(script, tuple(calls), {**script.variables, **at_end})


def _readable(script: Script) -> list[str]:
    """Returns the variables that can make a difference to the script's own commands."""
    return [name for name in script.variables if name in script.text or (name in _ARGUMENTS and "$" in script.text)]


@lru_cache(maxsize=4096)
def _commands(
    text: str, variables: tuple[tuple[str, str], ...], folder: str, errexit: bool, pipefail: bool
) -> tuple[tuple[ShellCommand, ...], Mapping[str, str]]:
    """Cached, since most scripts are the same at the base and at the head, and in each row of a matrix."""
    shell = Shell(dict(variables), folder, errexit, pipefail)
    commands = tuple(command for command in shell.commands(text) if command.words[0] not in _SILENT or command.writes)
    return commands, shell.variables


def _surroundings(command: ShellCommand, script: Script, place: Place) -> Script:
    whole = script.text
    text, only_prints = _as_written(command.words)
    muted = command.output_ignored if only_prints else command.muted
    script = script.changed(
        text=text,
        trail=(*script.trail[:-1], place),
        folder=command.folder,
        variables={**script.variables, **command.variables},
        named_for=None,
        conditions=script.conditions + _only_if(command.conditions, place),
        muted=script.muted or (Excuse(muted, place) if muted else None),
    )
    if command.retried:
        script = script.retried(1, "a retry in the script", place)
    statuses = _accepted_statuses(whole)
    if statuses and _READS_ITS_STATUS.match("\n".join(whole.split("\n")[command.line :])):
        script = script.given(_ACCEPTED.setting(statuses, script.source, "accepted exit status"))
    return script


@lru_cache(maxsize=16_384)  # many steps start the same long script
def _as_written(words: tuple[str, ...]) -> tuple[str, bool]:
    """Returns a command on one line, and whether it starts a tool that only prints what it finds."""
    return one_line(" ".join(words)), any(tool.only_prints for tool in tools_started(words)[0])


@lru_cache(maxsize=16_384)
def _only_if(conditions: tuple[str, ...], place: Place) -> tuple[Excuse, ...]:
    return tuple(Excuse(_only_if_allowed_by(condition), place) for condition in conditions)


@lru_cache(maxsize=4096)  # a condition stands above many commands
def _only_if_allowed_by(condition: str) -> str:
    return f"it runs only if {quoted(condition, 80)} allows"


@lru_cache(maxsize=256)
def _accepted_statuses(script: str) -> list[str]:
    """Returns the failing statuses that the script turns into success, such as those for no tests and for a timeout."""
    return [passes or spared for passes, spared in _ACCEPTS_A_STATUS.findall(script)] if "$?" in script else []


def _call(command: ShellCommand, written: Sequence[str], script: Script) -> Call:
    words = [program(written[0]), *written[1:]]
    if (
        words[0] in _CHORES
        or words[:2] == ["command", "-v"]
        or _ASKS_FOR_HELP & set(words[1:2])
        or "--version" in words[1:3]
    ):
        return Call(command, script, tuple(written), is_chore=True)
    call = Call(command, script, tuple(written))
    tools, tool_arguments = tools_started(words)
    if tools:
        return _tool_call(call, tools, tool_arguments)
    if words[0] in RUNNERS and (started := RUNNERS[words[0]](words, script)) is not None:
        return replace(call, started=tuple(map(follow, started)))
    if words[0] in SHELLS or script_path(written[0], script):
        return _script_call(call)
    if inner := unwrapped(words, script):
        return _call(command, *inner)
    return call


def _tool_call(call: Call, tools: Sequence[Tool], words: Sequence[str]) -> Call:
    end = len(words)
    if tools[0].wraps:
        own = takewhile(lambda argument: argument.flag, parse_arguments(tools[0], words))
        end = sum(len(argument.words) for argument in own)
    return replace(
        call,
        tools=tuple(tool for tool in tools if tool.accepts(words)),
        arguments=tuple(words[:end]),
        wrapped=_call(call.command, words[end:], call.script) if words[end:] else None,
        is_chore=not any(tool.accepts(words) for tool in tools),
    )


def _script_call(call: Call) -> Call:
    """Follows `sh -c TEXT`, `bash FILE` or `./FILE`."""
    script, words, flags = call.script, call.words, ""
    if program(words[0]) in SHELLS:
        options = list(takewhile(lambda word: word.startswith("-") or word == "pipefail", words[1:]))
        flags, words = " ".join(options), words[len(options) + 1 :]
    if not words:
        return replace(call, is_chore=True)
    if re.search(r"-\w*c\b", flags):
        return replace(call, started=(follow(_in_shell(script, words[0], script.trail[-1], flags)),))
    path = script_path(words[0], script) or script_path(f"./{words[0]}", script)
    return replace(call, file=path, started=tuple(map(follow, _scripts_in_file(path, words[1:], flags, script))))


def _scripts_in_file(path: str, given: Sequence[str], flags: str, caller: Script) -> Iterator[Script]:
    text = caller.project.text(path) or ""
    if is_shell_script(path, text):
        shebang = text.partition("\n")[0] if text.startswith("#!") else ""
        yield _in_shell(caller.setting(arguments(given)), text, Place(path, 1), f"{shebang} {flags}")
    else:
        yield from scripts_started_by(path, caller)


def is_shell_script(path: str, text: str) -> bool:
    if text.startswith("#!"):
        return bool(re.search(r"\b(ba|z|da)?sh\b", text.partition("\n")[0]))
    return bool(re.search(r"\.(ba)?sh$|(^|/)[^./]+$", path))


def _in_shell(caller: Script, text: str, place: Place, flags: str) -> Script:
    return caller.then(text, place, errexit=bool(re.search(r"(^| )-[a-z]*e", flags)), pipefail="pipefail" in flags)

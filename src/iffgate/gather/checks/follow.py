"""Follows a script through wrappers, task runners and other scripts, down to the checks that it runs."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from iffgate.core.facts.settings import Check, Place, Purpose, Tampering
from iffgate.ecosystems.python.tasks.nox import python_scripts
from iffgate.gather.checks.checks import checks_of, parse_arguments
from iffgate.gather.checks.inline_checks import UNKNOWN_TOOL_OPTIONS, tamperings, thresholds, variable_settings
from iffgate.gather.checks.options import Tool
from iffgate.gather.checks.programs import (
    CHECK_NAME,
    SHELLS,
    is_named_like_a_check,
    program,
    script_path,
    tools_started,
    unwrapped,
)
from iffgate.gather.checks.script import Command, Script
from iffgate.gather.checks.shell import Shell
from iffgate.gather.checks.shell_words import FAILS, arguments, split
from iffgate.gather.checks.tasks import RUNNERS
from iffgate.util.text import one_line, quoted

MAX_DEPTH = 16

Found = Check | Tampering | Script
"""A Script is a command that does some work and is no known check."""

_ASKS = {"--version", "--help", "-h", "-version", "version", "help"}
_CHORES = {"echo", "printf", "true", ":", "exit", "sleep", "ls", "cat", "mkdir", "rm", "rimraf", "cp", "mv", "touch"}
_SPEAK_BY_OUTPUT = ("gofmt", "gofumpt", "goimports")


def follow(script: Script) -> list[Found]:
    return _named(script.named_for, list(_commands(replace(script, named_for=None))))


def _named(purpose: Purpose | None, found: list[Found]) -> list[Found]:
    """A step or a task that is named like a check is one, even where no known tool is found in it."""
    work = [each for each in found if isinstance(each, Script)]
    if purpose and work and not any(isinstance(each, Check) for each in found):
        return [*found, _unknown(work[-1], purpose)]
    return found


def _commands(script: Script) -> Iterator[Found]:
    start = script.trail[-1]
    if len(script.trail) > MAX_DEPTH or script.trail.count(start) > 2:
        return
    shell = Shell(dict(script.variables), script.folder, script.errexit, script.pipefail)
    for command in shell.commands(script.text):
        script.project.count_command()
        caller = _at(command, script, Place(start.path, start.line and start.line + command.line))
        yield from tamperings(command, caller)
        yield from _command(command.words, caller)
    yield from thresholds(script, shell.variables)


def _at(command: Command, script: Script, place: Place) -> Script:
    text, trail = one_line(" ".join(command.words)), (*script.trail[:-1], place)
    script = replace(script, text=text, trail=trail, folder=command.folder, variables=command.variables)
    for condition in command.conditions:
        script = script.only_if(f"it runs only if {quoted(condition, 80)} allows", place)
    if command.retried:
        script = script.retried(1, "a retry in the script", place)
    muted = command.output_ignored if command.words[0] in _SPEAK_BY_OUTPUT else command.muted
    return script.but(muted, place) if muted else script


def _command(given: Sequence[str], script: Script) -> Iterable[Found]:
    words = [program(given[0]), *(word for word in given[1:] if not (word.startswith("+") and given[0] == "cargo"))]
    if words[0] in _CHORES or _ASKS & set(words[1:2]) or "--version" in words[1:3]:
        return ()
    tools, tool_arguments = tools_started(words)
    if tools:
        return (found for tool in tools for found in _tool(tool, tool_arguments, script))
    named = is_named_like_a_check(words, given[0])
    if words[0] in RUNNERS and (started := RUNNERS[words[0]](words, script)) is not None:
        purpose = Purpose.UNKNOWN if named else Purpose.BUILD if "build" in words else None
        return _named(purpose, [found for inner in started for found in follow(inner)])
    if words[0] in SHELLS or script_path(given[0], script):
        return _script_file(given, script)
    if inner := unwrapped(words, script):
        return _command(*inner)
    return [_unknown(script) if named else script]


def _tool(tool: Tool, words: Sequence[str], script: Script) -> Iterator[Found]:
    end = next(iter(parse_arguments(tool, words)[1] if tool.wraps else ()), len(words))
    if tool.accepts(words):
        own = script.given(*variable_settings(script)) if tool.purpose is Purpose.TESTS else script
        yield from checks_of(tool, words[:end], own)
    if words[end:]:
        yield from _command(words[end:], script)


def _script_file(words: Sequence[str], script: Script) -> Iterator[Found]:
    flags = ""
    if program(words[0]) in SHELLS:
        options = list(takewhile(lambda word: word.startswith("-") or word == "pipefail", words[1:]))
        flags, words = " ".join(options), words[len(options) + 1 :]
    if not words:
        return
    if re.search(r"-\w*c\b", flags):
        yield from follow(_in_shell(script, words[0], script.trail[-1], flags))
        return
    path = script_path(words[0], script) or script_path(f"./{words[0]}", script)
    text = script.project.text(path) or ""
    shebang = text.partition("\n")[0] if text.startswith("#!") else ""
    is_shell = bool(re.search(r"\b(ba|z|da)?sh\b", shebang) if shebang else re.search(r"\.(ba)?sh$|(^|/)[^./]+$", path))
    if is_shell:
        inner = [_in_shell(script.setting(arguments(words[1:])), text, Place(path, 1), f"{shebang} {flags}")]
    else:
        inner = python_scripts(script, path) if path.endswith(".py") and CHECK_NAME.search(path) else []
    found = [each for started in inner for each in follow(started) if not isinstance(each, Script)]
    yield from found
    if not found and (not is_shell or FAILS.search(text) or re.search(r"\b(diff|grep|cmp)\b", text)):
        yield _unknown(script, name=path) if CHECK_NAME.search(posixpath.basename(words[0])) else script


def _in_shell(caller: Script, text: str, place: Place, flags: str) -> Script:
    return caller.then(text, place, errexit=bool(re.search(r"(^| )-[a-z]*e", flags)), pipefail="pipefail" in flags)


def _unknown(script: Script, purpose: Purpose = Purpose.UNKNOWN, name: str = "") -> Check:
    words = split(script.text)
    files = (path for word in words if (path := script_path(word, script)))
    name = name or next(files, " ".join(takewhile(lambda word: not word.startswith("-"), words)))
    return next(checks_of(Tool(name, purpose, "", options=UNKNOWN_TOOL_OPTIONS), words, script))

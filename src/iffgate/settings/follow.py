"""Follows a script through wrappers, task runners and other scripts, down to the checks that it runs."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile

from iffgate.facts.settings import Check, Place, Purpose, ReportWrite
from iffgate.settings.checks import checks_of, parse_arguments
from iffgate.settings.ci.github import FOREIGN_WORKFLOW
from iffgate.settings.homemade import THRESHOLD, report_writes, thresholds, variable_settings
from iffgate.settings.options import Tool
from iffgate.settings.project import join
from iffgate.settings.script import Script
from iffgate.settings.shell import FAILS, Command, Shell, arguments
from iffgate.settings.shell_words import split
from iffgate.settings.tasks import RUNNERS
from iffgate.settings.tasks.nox import python_scripts
from iffgate.settings.tools import TOOLS
from iffgate.text import one_line, quoted

MAX_DEPTH = 16
CHECK_NAME = re.compile(
    r"(?i)(?<![a-z])(tests?|lint|checks?|verify|typecheck|types|validate|coverage|e2e|ci|vet)(?![a-z])"
)

Found = Check | ReportWrite

_SHELLS = ("bash", "sh", "zsh", "dash", "source", ".")
_WRAPPERS = re.compile(
    r"(sudo|env|time|timeout|nice|exec|command|xvfb-run|xargs|retry|npx|pnpx|bunx|uvx|cross-env|dotenv|corepack|yarn|pnpm"
    r"|node|python[\d.]*|py|pypy3?|poetry|pipenv|pdm|hatch|uv|rye|pixi|pipx|conda|mise|nix-shell|docker|docker-compose"
    r"|coverage run|npm exec|bun x|go run|go tool|rustup run|bundle exec|node-options) .*",
    re.DOTALL,
)
_INSTALLS = {
    "install",
    "add",
    "i",
    "sync",
    "remove",
    "uninstall",
    "pip",
    "pull",
    "build",
    "-v",
    "upgrade",
    "update",
    "why",
}
_VALUED = (
    "--with",
    "--group",
    "--extra",
    "--only-group",
    "--from",
    "--package",
    "-p",
    "--name",
    "--spec",
    "--source",
    "-w",
    "--env",
    "-e",
    "-n",
)
_ASKS = {"--version", "--help", "-h", "-version", "version", "help"}


def follow(script: Script) -> Iterator[Found]:
    if len(script.trail) > MAX_DEPTH or script.trail.count(script.trail[-1]) > 2:
        return
    start = script.trail[-1]
    shell = Shell(dict(script.variables), script.folder, script.errexit, script.pipefail)
    for command in shell.commands(script.text):
        script.project.count_command()
        caller = _at(command, script, Place(start.path, start.line and start.line + command.line))
        yield from report_writes(command, caller)
        yield from _command(command.words, caller)
    yield from thresholds(script, shell.variables)


def _at(command: Command, script: Script, place: Place) -> Script:
    trail = (*script.trail[:-1], place)
    script = replace(
        script, text=one_line(" ".join(command.words)), trail=trail, folder=command.folder, variables=command.variables
    )
    for condition in command.conditions:
        script = script.only_if(f"it runs only if {quoted(condition, 80)} allows", place)
    script = script.retried(1, "a retry in the script", place) if command.retried else script
    return script.but(command.muted, place) if command.muted else script


@cache
def _tools_by_start() -> dict[tuple[str, ...], list[Tool]]:
    starts: dict[tuple[str, ...], list[Tool]] = {}
    for tool in TOOLS:
        for way in filter(None, tool.commands.split(", ")):
            starts.setdefault(tuple(way.split()), []).append(tool)
    return starts


def _program(word: str) -> str:
    """`./node_modules/.bin/jest`, `jest@29` and `jest.cmd` are all `jest`."""
    name = re.sub(r"(?<=.)(@[^/]*|==.*)$", "", word).rpartition("/")[2]
    return re.sub(r"\.(exe|cmd|bat|c?js)$", "", name).replace("pre_commit", "pre-commit")


def _command(given: Sequence[str], script: Script) -> Iterator[Found]:
    words = [_program(given[0]), *(word for word in given[1:] if not (word.startswith("+") and given[0] == "cargo"))]
    if _ASKS & set(words[1:2]) or "--version" in words[1:3]:
        return
    for length in (3, 2, 1):
        if tools := _tools_by_start().get(tuple(words[:length])):
            yield from _tools(tools, words[length:], script)
            return
    started = RUNNERS[words[0]](words, script) if words[0] in RUNNERS else None
    if started is not None:
        yield from (found for inner in started for found in follow(inner))
    elif words[0] in _SHELLS or _script_path(given[0], script):
        yield from _script_file(given, script)
    elif _WRAPPERS.fullmatch(" ".join(words)) and (inner := _wrapped(words[1:], script)):
        yield from _command(*inner)
    elif _is_named_like_a_check(words, given[0]):
        yield _unknown(
            " ".join(takewhile(lambda word: word[:1] != "-", given)) if len(words) > 2 else script.text, script
        )


def _tools(tools: Sequence[Tool], words: Sequence[str], script: Script) -> Iterator[Found]:
    for tool in tools:
        inner = parse_arguments(tool, words)[1][:1] if tool.wraps else []
        if tool.accepts(words):
            own = script.given(*variable_settings(script)) if tool.purpose is Purpose.TESTS else script
            yield from checks_of(tool, words[: inner[0]] if inner else words, own)
        if inner:
            yield from _command(words[inner[0] :], script)


def _wrapped(words: Sequence[str], script: Script) -> tuple[Sequence[str], Script] | None:
    """The command inside a wrapper: the first word that is a known program."""
    programs = {start[0] for start in _tools_by_start()} | {*RUNNERS, *_SHELLS, "python"} - {".", "task"}
    for at, (before, word) in enumerate(zip(["", *words], words, strict=False)):
        if assignment := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", word, re.DOTALL):
            script = script.setting({assignment[1]: assignment[2]})
        elif word in _INSTALLS:
            break
        elif before not in _VALUED and word[:1] != "-" and (_program(word) in programs or _script_path(word, script)):
            return words[at:], script
    return None


def _script_path(word: str, script: Script) -> str:
    """Also sees through `$(dirname $0)/other.sh` and `$ROOT/scripts/other.sh`."""
    bare = re.sub(r"^.*\$[^/]*/|^.*\)/", "", word)
    folders = (script.folder, posixpath.dirname(script.trail[-1].path), "") if bare != word else (script.folder,)
    named = "/" in word or word.endswith((".sh", ".py", ".js", ".mjs", ".ts", ".bash"))
    return next((path for folder in folders if named and (path := join(folder, bare)) in script.project.paths), "")


def _script_file(words: Sequence[str], script: Script) -> Iterator[Found]:
    flags = ""
    if _program(words[0]) in _SHELLS:
        rest = next((at for at, word in enumerate(words) if at and word[:1] != "-" and word != "pipefail"), len(words))
        flags, words = " ".join(words[1:rest]), words[rest:]
        if words and re.search(r"-\w*c\b", flags):
            yield from follow(script.then(words[0], script.trail[-1], **_shell_options(flags)))
            return
    if not words:
        return
    path = _script_path(words[0], script) or _script_path(f"./{words[0]}", script)
    text = script.project.text(path) or ""
    first = text.partition("\n")[0] if text.startswith("#!") else ""
    found: list[Found] = []
    if is_shell := bool(
        path.endswith((".sh", ".bash"))
        or re.search(r"\b(ba|z|da)?sh\b", first)
        or (path and not first and "." not in posixpath.basename(path))
    ):
        inner = script.setting(arguments(words[1:])).then(text, Place(path, 1), **_shell_options(f"{first} {flags}"))
        found += follow(inner)
    elif path.endswith(".py") and CHECK_NAME.search(path):
        found += (each for inner in python_scripts(script, path) for each in follow(inner))
    yield from found
    can_fail = not is_shell or FAILS.search(text) or re.search(r"\b(diff|grep|cmp)\b", text)
    if not found and can_fail and CHECK_NAME.search(posixpath.basename(words[0])):
        yield _unknown(path or words[0], script)


def _shell_options(flags: str) -> dict[str, bool]:
    return {"errexit": bool(re.search(r"(^| )-[a-z]*e", flags)), "pipefail": "pipefail" in flags}


def _is_named_like_a_check(words: Sequence[str], written: str) -> bool:
    if words[0] == FOREIGN_WORKFLOW or (list(words[:2]) == ["git", "diff"] and {"--exit-code", "--quiet"} & set(words)):
        return True
    if words[0] in (*RUNNERS, "python", "node") or list(words[:2]) == ["cargo", "xtask"]:
        plain = [word for word in words[1:] if word[:1] != "-"]
        runs_checks = words[0] in ("tox", "nox") or (words[0] == "pre-commit" and "run" in words)
        return runs_checks or (
            not {"ci", *_INSTALLS} & set(plain[:1]) and any(CHECK_NAME.search(word) for word in plain[:2])
        )
    return "/" in written and bool(CHECK_NAME.search(words[0]))


def _unknown(name: str, script: Script) -> Check:
    return next(checks_of(Tool(name, Purpose.UNKNOWN, "", options=[THRESHOLD]), split(script.text), script))

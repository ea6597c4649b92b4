"""What a command's words start: a tool, a wrapper around another command, or a script of the repository."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache, lru_cache

from iffgate.core import ecosystems
from iffgate.core.facts.settings import FOREIGN_WORKFLOW
from iffgate.gather.checks.catalogue import INTERPRETERS, LAUNCHERS, TOOLS
from iffgate.gather.checks.command_kinds import CHECK_NAME, uploads
from iffgate.gather.checks.options import Tool
from iffgate.gather.checks.project import join
from iffgate.gather.checks.script import Script, after_dashes
from iffgate.gather.checks.tasks import CHECK_RUNNERS, PLAIN_RUNNERS, RUNNERS

SHELLS = ("bash", "sh", "zsh", "dash", "source", ".")

_LAUNCHER = re.compile(f"({'|'.join(LAUNCHERS)}) ")
_UPKEEP = {"install", "add", "i", "ci", "sync", "remove", "uninstall", "pip", "pull", "build", "upgrade", "update"}
_VALUED = (
    *("--with", "--group", "--extra", "--only-group", "--from", "--spec"),
    *("--package", "-p", "--name", "-n", "--source", "--env", "-e", "-w"),
)


@cache
def _tools_by_start() -> dict[tuple[str, ...], list[Tool]]:
    starts: dict[tuple[str, ...], list[Tool]] = {}
    for tool in TOOLS:
        for way in filter(None, tool.commands.split(", ")):
            starts.setdefault(tuple(way.split()), []).append(tool)
    return starts


@cache
def _tool_programs() -> set[str]:
    return {start[0] for start in _tools_by_start()}


@cache
def _programs() -> set[str]:
    return {*_tool_programs(), *RUNNERS, *SHELLS, *INTERPRETERS} - {".", "task"}


@lru_cache(maxsize=4096)
def program(word: str) -> str:
    """Returns a program's plain name: `./node_modules/.bin/jest`, `jest@29` and `jest.cmd` are all `jest`."""
    name = re.split(r"(?<=.)@|==", word.partition("==")[0].rpartition("/")[2])[0]
    stem, _, suffix = name.rpartition(".")
    if suffix in ("exe", "cmd", "bat") or (stem in _tool_programs() and ecosystems.family_of(name)):
        return stem
    return name.replace("pre_commit", "pre-commit")


def tools_started(words: Sequence[str]) -> tuple[Sequence[Tool], Sequence[str]]:
    """Returns the tools that the command starts, and their arguments."""
    if not words or words[0] not in _tool_programs():
        return (), ()
    if words[1:] and words[1].startswith("+"):  # A toolchain's name, as in `cargo +nightly test`.
        words = [words[0], *words[2:]]
    for length in (3, 2, 1):
        if tools := _tools_by_start().get(tuple(words[:length])):
            return tools, words[length:]
    return (), ()


def unwrapped(words: Sequence[str], script: Script) -> tuple[Sequence[str], Script] | None:
    """Returns the command after a launcher such as `uv run`. It starts at the first known program."""
    if not _LAUNCHER.match(" ".join(words[:3])):
        inner = after_dashes(words)  # As in `vault exec -- make test`.
        return (inner, script) if inner and program(inner[0]) in _programs() else None
    for at in range(1, len(words)):
        word = words[at]
        if assignment := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", word, re.DOTALL):
            script = script.setting({assignment[1]: assignment[2]})
        elif words[at - 1] in _VALUED or word.startswith("-"):
            continue
        elif word in _UPKEEP:
            break
        elif program(word) in _programs() or script_path(word, script):
            return words[at:], script
    return None


def script_path(word: str, script: Script) -> str:
    """Returns the repository's file that this word names. Sees through `$(dirname $0)/a.sh` and `$ROOT/a.sh`."""
    if len(word) > 300 or not ("/" in word or word.endswith((".sh", ".bash")) or ecosystems.family_of(word)):
        return ""
    bare = re.sub(r"^.*\)/|^.*\$[^/]*/", "", word)
    folders = (script.folder, posixpath.dirname(script.trail[-1].path), "") if bare != word else (script.folder,)
    return next((path for folder in folders if (path := join(folder, bare)) in script.project.paths), "")


def may_run_anything(words: Sequence[str]) -> bool:
    """Tells whether the command exists to run checks, whatever its arguments are."""
    return words[0] in (FOREIGN_WORKFLOW, *CHECK_RUNNERS) or list(words[:2]) == ["pre-commit", "run"]


def is_named_like_a_check(words: Sequence[str], written: str) -> bool:
    plain = [word for word in words[1:] if not word.startswith("-")]
    if may_run_anything(words):
        return True
    if [words[0], *plain[:1]] == ["git", "diff"]:
        return bool({"--exit-code", "--quiet"} & set(words)) and not {"--staged", "--cached"} & set(words)
    if words[0] in (*RUNNERS, *INTERPRETERS) or " ".join(words[:2]) in INTERPRETERS:
        is_upkeep = words[0] not in PLAIN_RUNNERS and _UPKEEP & set(plain[:1])
        names = [word for word in plain[:3] if words[0] not in RUNNERS or not re.search(r"[=;]|^@types/", word)]
        return not is_upkeep and any(CHECK_NAME.search(word) and "install" not in word for word in names)
    name = written.removeprefix("ci/").removeprefix("./ci/")
    return "/" in written and bool(CHECK_NAME.search(name)) and not uploads(words[:1])

"""The tasks of mise."""

import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from iffgate.gather.checks.formats import items, table, text_of
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.checks.script import Runner, Script, plain_words

_NAMES = ("mise.toml", ".mise.toml", ".config/mise.toml")
_TASK_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")


def _mise(words: Sequence[str], caller: Script) -> list[Script] | None:
    plain = plain_words(words[1:], ("-j", "--jobs", "-E", "--env"))
    if len(plain) < 2 or plain[0] not in ("run", "r"):
        return None
    return list(_scripts(plain[1], caller)) or None


def _scripts(pattern: str, caller: Script) -> Iterator[Script]:
    project = caller.project
    for path in (join(caller.folder, name) for name in _NAMES):
        for name, task in table(project.data(path), "tasks").items():
            if not fnmatchcase(name, pattern):
                continue
            keys = task if isinstance(task, dict) else {"run": task}
            place = project.find(path, "[tasks", name)
            for need in items(keys, "depends"):
                yield caller.then(f"mise run {shlex.quote(text_of(need))}", place, task=name)
            start = caller.setting({key: text_of(value) for key, value in table(keys, "env").items()})
            folder = join(caller.folder, text_of(keys.get("dir")).removeprefix("{{config_root}}").lstrip("/"))
            for line in (*items(keys, "run"), *items(keys, "file")):
                yield start.then(text_of(line), place, folder=folder, errexit=True, task=name)
    for file in (f"{folder}/{pattern.replace(':', '/')}" for folder in _TASK_FOLDERS):
        if join(caller.folder, file) in project.paths:
            yield caller.then(shlex.quote(f"./{file}"), caller.trail[-1], task=pattern)


def commands_offered(project: ProjectFiles, path: str, name: str) -> Iterator[str]:
    if name in _NAMES:
        yield from (f"mise run {shlex.quote(task)}" for task in table(project.data(path), "tasks"))


FILES = r"^\.?mise\.toml$"
RUNNERS: dict[str, Runner] = {"mise": _mise}

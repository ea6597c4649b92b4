"""The task tables of `pyproject.toml`: those of Hatch, PDM, Poe and taskipy."""

import shlex
from collections.abc import Iterator, Sequence

from iffgate.ecosystems.python.tasks.tox import substituted
from iffgate.gather.checks.formats import dig, items, table, text_of
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.checks.script import Runner, Script, plain_words

_TASK_TABLES = {"poe": ("poe", "tasks"), "pdm": ("pdm", "scripts"), "taskipy": ("taskipy", "tasks")}


def commands_offered(project: ProjectFiles, path: str, name: str) -> Iterator[str]:
    if name == "pyproject.toml":
        for program, keys in _TASK_TABLES.items():
            yield from (f"{program} run {shlex.quote(task)}" for task in table(project.data(path), "tool", *keys))
        for environment, keys in table(project.data(path), "tool", "hatch", "envs").items():
            yield from (f"hatch run {shlex.quote(f'{environment}:{task}')}" for task in table(keys, "scripts"))


def _listed_task(words: Sequence[str], caller: Script) -> list[Script] | None:
    path = join(caller.folder, "pyproject.toml")
    name = next((word for word in plain_words(words[1:]) if word != "run" and word[:1] != "+"), "")
    if words[0] == "hatch":
        environment, _, task = name.rpartition(":")
        tasks = table(caller.project.data(path), "tool", "hatch", "envs", environment or "default", "scripts")
    else:
        task, tasks = name, table(caller.project.data(path), "tool", *_TASK_TABLES[words[0]])
    if task not in tasks:
        return None
    place, scripts = caller.project.find(path, f"tool.{words[0]}", f"\n{task}"), []
    arguments = words[words.index(name) + 1 :]
    keys = ("cmd", "shell", "sequence", "composite")
    for step in [part for key in keys for part in items(tasks[task], key)] or items(tasks[task]):
        line = text_of(dig(step, "cmd") or dig(step, "ref") or step)
        text = line.lstrip("- ")
        if text in tasks and text != task:
            text = f"{words[0]} run {name.removesuffix(task)}{text}"
        script = caller.then(substituted(text if "{args" in text else text + " {args}", arguments), place, task=name)
        lax = line.startswith("- ") or dig(tasks[task], "ignore_fail") is True
        scripts.append(script.but("its failure is set to be ignored", place) if lax else script)
    return scripts


RUNNERS: dict[str, Runner] = dict.fromkeys(("hatch", *_TASK_TABLES), _listed_task)

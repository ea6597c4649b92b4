"""tox, and the task tables of `pyproject.toml`."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from iffgate.gather.checks.formats import Unreadable, dig, items, parse, table, text_of
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.checks.script import Runner, Script, after_dashes, flag_values, plain_words

MAX_ENVIRONMENTS = 100

_TASK_TABLES = {"poe": ("poe", "tasks"), "pdm": ("pdm", "scripts"), "taskipy": ("taskipy", "tasks")}


def commands_offered(project: ProjectFiles, path: str, name: str) -> Iterator[str]:
    if name in ("tox.ini", "tox.toml") or (name == "pyproject.toml" and dig(project.data(path), "tool", "tox")):
        yield "tox"
    if name == "pyproject.toml":
        for program, keys in _TASK_TABLES.items():
            yield from (f"{program} run {shlex.quote(task)}" for task in table(project.data(path), "tool", *keys))
        for environment, keys in table(project.data(path), "tool", "hatch", "envs").items():
            yield from (f"hatch run {shlex.quote(f'{environment}:{task}')}" for task in table(keys, "scripts"))


def _names(written: Any) -> list[str]:
    """`py{311,312}-unit, lint` is three names."""
    names = []
    for name in re.findall(r"(?:\{[^{}]*\}|[^\s,{])+", text_of(written))[:MAX_ENVIRONMENTS]:
        choices = [piece.replace(" ", "").split(",") for piece in re.split(r"[{}]", name)]
        names += ["".join(pieces) for pieces, _ in zip(product(*choices), range(MAX_ENVIRONMENTS), strict=False)]
    return names[:MAX_ENVIRONMENTS]


def _tox_sections(project: ProjectFiles, folder: str) -> tuple[str, Mapping[str, Any]] | None:
    """The settings, in the shape of `tox.ini` whichever file holds them."""
    if (path := join(folder, "tox.ini")) in project.paths:
        return path, table(project.data(path))
    for name, keys in (("tox.toml", ()), ("pyproject.toml", ("tool", "tox"))):
        if data := table(project.data(path := join(folder, name)), *keys):
            try:
                legacy = parse("tox.ini", text_of(data.get("legacy_tox_ini")))[0]
            except Unreadable as error:
                project.unreadable[path] = str(error)
                return None
            named = {f"testenv:{name}": keys for name, keys in table(data, "env").items()}
            return path, legacy or {"tox": data, "testenv": data.get("env_run_base"), **named}
    return None


def _tox_lines(written: Any, environment: str, sections: Mapping[str, Any]) -> Iterator[str]:
    if isinstance(written, list):
        for command in written:
            words = (
                f"{{posargs:{text_of(dig(w, 'default'))}}}" if isinstance(w, dict) else _quoted(w)
                for w in items(command)
            )
            yield " ".join(words)
        return
    text = re.sub(r"\{\[([^\]]+)\](\w+)\}", lambda key: text_of(dig(sections, key[1], key[2])), text_of(written))
    factors = {*environment.split("-"), environment}
    for line in text.replace("\\\n", " ").splitlines():
        if conditional := re.match(r"([\w!,.{}-]+):\s+(.*)", line):
            ways = (way.split("-") for way in _names(conditional[1]))
            holds = any(
                all((factor.lstrip("!") in factors) != factor.startswith("!") for factor in way) for way in ways
            )
            line = conditional[2] if holds else ""
        yield line.strip()


def _quoted(word: Any) -> str:
    return text_of(word) if "{" in text_of(word) else shlex.quote(text_of(word))


def _substituted(line: str, arguments: Sequence[str]) -> str:
    line = re.sub(r"\{env_?python\}", "python", re.sub(r"\{tox_?(?:inidir|root)\}", ".", line.replace("{/}", "/")))
    line = re.sub(r"\{(env_?\w+|\w+_?dir)\}", r"$\1", line)
    line = re.sub(r"\{env:(\w+)(?::([^{}]*))?\}", r"${\1:-\2}", line)
    return re.sub(r"\{(?:pos)?args(?::([^{}]*))?\}", lambda given: shlex.join(arguments) or given[1] or "", line)


def _tox(words: Sequence[str], caller: Script) -> Iterator[Script] | None:
    found = _tox_sections(caller.project, caller.folder)
    return found and _tox_scripts(words, caller, *found)


def _tox_scripts(words: Sequence[str], caller: Script, path: str, sections: Mapping[str, Any]) -> Iterator[Script]:
    asked = flag_values(words, "-e", "--env") + [word[2:] for word in words if re.match(r"-e\w", word)]
    chosen = ",".join(asked) or caller.variables.get("TOXENV") or caller.variables.get("TOX_ENV", "")
    listed = _names(dig(sections, "tox", "envlist"))
    factors = flag_values(words, "-f")
    names = (
        [n for n in listed if any(f in n.split("-") for f in factors)] or _names(chosen.replace("$", "py")) or listed
    )
    seen = set()
    for name in [] if "--notest" in words else names or ["py"]:
        own = [keys for section, keys in sections.items() if name in _names(section.partition("testenv:")[2])]
        keys = {**table(sections, "testenv"), **(table(own[0]) if own else {})}
        variables = dig(keys, "setenv")
        if not isinstance(variables, dict):
            pairs = (line.split("=", 1) for line in _tox_lines(variables, name, sections) if "=" in line)
            variables = {key.strip(): value.strip() for key, value in pairs}
        start = caller.setting({key: text_of(value) for key, value in variables.items()})
        if lax := text_of(dig(keys, "ignore_outcome")).lower() == "true":
            start = start.but("`ignore_outcome` is set", caller.project.find(path, "ignore_outcome"))
        for line in filter(None, _tox_lines(dig(keys, "commands"), name, sections)):
            place = caller.project.find(path, name * bool(own), "commands", line.lstrip("- ").split(" ")[0])
            script = start.then(_substituted(line.lstrip("-! "), after_dashes(words)), place, task=name)
            if (line, lax) not in seen:
                seen.add((line, lax))
                yield script.but("the `-` before it makes its failure be ignored", place) if line[0] == "-" else script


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
        script = caller.then(_substituted(text if "{args" in text else text + " {args}", arguments), place, task=name)
        lax = line.startswith("- ") or dig(tasks[task], "ignore_fail") is True
        scripts.append(script.but("its failure is set to be ignored", place) if lax else script)
    return scripts


RUNNERS: dict[str, Runner] = {"tox": _tox, **dict.fromkeys(("hatch", *_TASK_TABLES), _listed_task)}

"""tox: the commands of the environments that a call selects."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice, product
from typing import Any

from iffgate.core.facts.settings import Place
from iffgate.gather.checks.formats import Unreadable, dig, items, parse, table, text_of
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.checks.script import Runner, Script, after_dashes, flag_values
from iffgate.util.records import record

MAX_ENVIRONMENTS = 20_000

_PYTHON_FACTOR = re.compile(r"(?:py|python|pypy)?(\d)\.?(\d+)t?")
_DOTTED_VERSION = re.compile(r"(?:py|v)?\d+(?:\.\d+)+\w*")


@record
class _Environment:
    """What an environment does. Those that differ only in their packages are equal."""

    commands: tuple[str, ...]
    variables: tuple[tuple[str, str], ...]
    folder: str
    ignores_outcome: bool
    section: str


class _Settings:
    """The settings, in the shape of `tox.ini` whichever file holds them."""

    def __init__(self, project: ProjectFiles, folder: str) -> None:
        self.path, self.sections = _sections(project, folder)
        self.listed = _names(text_of(dig(self.sections, "tox", "envlist")))
        self._section_of: dict[str, str] = {}
        for section in self.sections:
            for name in _names(section.partition("testenv:")[2]):
                self._section_of.setdefault(name, section)
        self._environments: dict[str, _Environment] = {}

    def with_factors(self, factors: Iterable[str]) -> list[str]:
        return [self.listed[at] for at in sorted({at for factor in factors for at in self._by_factor.get(factor, ())})]

    @cached_property
    def _by_factor(self) -> Mapping[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for at, name in enumerate(self.listed):
            for factor in name.split("-"):
                positions.setdefault(factor, []).append(at)
        return positions

    def labelled(self, label: str) -> list[str]:
        found = re.findall(rf"(?m)^{re.escape(label)} *= *(.*)", text_of(dig(self.sections, "tox", "labels")))
        found += map(text_of, items(self.sections, "tox", "labels", label))
        own = [name for name, at in self._section_of.items() if label in text_of(dig(self.sections[at], "labels"))]
        return [*_names(",".join(found)), *own]

    def mapped_to(self, versions: Sequence[str]) -> list[str]:
        """Returns the environments that the plug-ins tox-gh and tox-gh-actions run for these versions of Python."""
        mapping = text_of(dig(self.sections, "gh-actions", "python") or dig(self.sections, "gh", "python"))
        pairs = re.findall(r"(?m)^ *([\w.-]+) *[:=](.*)", mapping)
        wanted = [name for version, names in pairs if version in versions for name in _names(names)]
        return [name for name in self.listed if any(set(each.split("-")) <= set(name.split("-")) for each in wanted)]

    def environment(self, name: str) -> _Environment:
        if name not in self._environments:
            section = self._section_of.get(name, "")
            keys = {**table(self.sections.get("testenv")), **table(self.sections.get(section))}
            variables = dig(keys, "setenv")
            if not isinstance(variables, dict):
                pairs = (line.split("=", 1) for line in self._lines(variables, name) if "=" in line)
                variables = {key.strip(): value.strip() for key, value in pairs}
            self._environments[name] = _Environment(
                tuple(self._lines(dig(keys, "commands"), name)),
                tuple((key, substituted(text_of(value), ())) for key, value in variables.items()),
                substituted("".join(self._lines(dig(keys, "changedir"), name)), ()),
                text_of(dig(keys, "ignore_outcome")).lower() == "true",
                section,
            )
        return self._environments[name]

    def _lines(self, written: Any, environment: str) -> list[str]:
        """Returns the lines of a setting that hold for this environment."""
        if isinstance(written, list):
            return [" ".join(map(_word, items(command))) for command in written if command]
        text = re.sub(
            r"\{\[([^\]]+)\](\w+)\}", lambda key: text_of(dig(self.sections, *key.groups())), text_of(written)
        )
        factors = {*environment.split("-"), environment}
        by_factor = _conditional_lines(text)
        chosen = {
            number: line
            for factor in ("", *factors)
            for number, needs, line in by_factor.get(factor, ())
            if all((need.lstrip("!") in factors) != need.startswith("!") for need in needs)
        }
        return [chosen[number] for number in sorted(chosen)]


@lru_cache(maxsize=64)
def _conditional_lines(text: str) -> Mapping[str, list[tuple[int, list[str], str]]]:
    """Files each line, with its number and the factors that it needs, under one of them; under "" if it needs none."""
    by_factor: dict[str, list[tuple[int, list[str], str]]] = {}
    for number, line in enumerate(filter(None, map(str.strip, text.replace("\\\n", " ").splitlines()))):
        conditional = re.match(r"([\w!,.{}-]+):\s+(.*)", line)
        for needs in [way.split("-") for way in _names(conditional[1])] if conditional else [[]]:
            positive = [need for need in needs if not need.startswith("!")]
            rarest = min(positive, key=lambda need: len(by_factor.get(need, ())), default="")
            by_factor.setdefault(rarest, []).append((number, needs, conditional[2] if conditional else line))
    return by_factor


def _names(written: str) -> list[str]:
    """`py{311,312}-unit, lint` is three names."""
    names: list[str] = []
    for name in re.findall(r"(?:\{[^{}]*\}|[^\s,{])+", written):
        choices = [re.sub(r"\s", "", piece).split(",") for piece in re.split(r"[{}]", name)]
        names += map("".join, islice(product(*choices), MAX_ENVIRONMENTS - len(names)))
    return names


def _sections(project: ProjectFiles, folder: str) -> tuple[str, Mapping[str, Any]]:
    """Returns the file and its sections. The path is empty if there is none."""
    if (path := join(folder, "tox.ini")) in project.paths:
        return path, table(project.data(path))
    for name, keys in (("tox.toml", ()), ("pyproject.toml", ("tool", "tox"))):
        if data := table(project.data(path := join(folder, name)), *keys):
            try:
                legacy = parse("tox.ini", text_of(data.get("legacy_tox_ini")))[0]
            except Unreadable as error:
                project.unreadable[path] = str(error)
                break
            named = {f"testenv:{name}": keys for name, keys in table(data, "env").items()}
            return path, legacy or {"tox": data, "testenv": data.get("env_run_base"), **named}
    return "", {}


def _word(word: Any) -> str:
    if isinstance(word, dict):
        return f"{{posargs:{text_of(word.get('default'))}}}"
    return text_of(word) if "{" in text_of(word) else shlex.quote(text_of(word))


def substituted(line: str, arguments: Sequence[str]) -> str:
    """Turns tox's and Hatch's substitutions into shell."""
    line = re.sub(r"\{env_?python\}", "python", re.sub(r"\{tox_?(?:inidir|root)\}", ".", line.replace("{/}", "/")))
    line = re.sub(r"\{env_?bin_?dir\}/", "", line).replace("{:}", ":")
    line = re.sub(r"\{(env_?\w+|\w+_?dir)\}", r"${\1}", line)
    line = re.sub(r"\{tty:[^{}:]*:?([^{}]*)\}", r"\1", line)
    line = re.sub(r"\{env:(\w+)(?::([^{}]*))?\}", r"${\1:-\2}", line)
    return re.sub(
        r"\{(?:pos)?args(?::([^{}]*))?\}|(?<!\S)\[\](?!\S)", lambda at: shlex.join(arguments) or at[1] or "", line
    )


def _selected(words: Sequence[str], caller: Script, settings: _Settings) -> list[str]:
    asked = flag_values(words, "-e", "--env") + [word[2:] for word in words if re.match(r"-e\w", word)]
    chosen = ",".join(asked) or caller.variables.get("TOXENV") or caller.variables.get("TOX_ENV", "")
    labelled = [name for label in flag_values(words, "-m") for name in settings.labelled(label)]
    with_factor = settings.with_factors(flag_values(words, "-f"))
    versions = [text_of(value) for value in caller.step.matrix.values()] if caller.step else []
    named = _names(re.sub(r"\$(\{\w+\}|\(.*\)|\w+)", "py", chosen))
    names = labelled or with_factor or named or settings.mapped_to(versions) or settings.listed or ["py"]
    # Of environments that do the same, the first gives its name. So those for the job's own Python go first.
    own = {version.replace(".", "") for version in versions}
    return sorted(names, key=lambda name: _python_of(name) not in own)


@lru_cache(maxsize=MAX_ENVIRONMENTS)
def _python_of(name: str) -> str | None:
    found = _PYTHON_FACTOR.fullmatch(name.partition("-")[0])
    return found[1] + found[2] if found else None


def _tox(words: Sequence[str], caller: Script) -> Iterator[Script] | None:
    settings = caller.project.cached(_Settings, caller.folder)
    if not settings.path:
        return None
    only_prepares = {"--notest", "-l", "-a", "--listenvs", "list", "config", "devenv"} & set(words[1:])
    return _scripts([] if only_prepares else _selected(words, caller, settings), after_dashes(words), caller, settings)


def _scripts(names: Sequence[str], given: Sequence[str], caller: Script, settings: _Settings) -> Iterator[Script]:
    project, seen = caller.project, set()
    for name in names:
        environment = settings.environment(name)
        for line in environment.commands:
            if (line, environment.ignores_outcome) in seen:
                continue
            seen.add((line, environment.ignores_outcome))
            folder = caller.folder if "$" in environment.folder else join(caller.folder, environment.folder)
            start = replace(caller.setting(dict(environment.variables)), folder=folder, is_repeated=len(names) > 1)
            if environment.ignores_outcome:
                start = start.but("`ignore_outcome` is set", project.find(settings.path, "ignore_outcome"))
            command = line.lstrip("-! ")
            place = _place(project, settings.path, environment.section, command)
            script = start.then(substituted(command, given), place, task=name)
            yield script.but("the `-` before it makes its failure be ignored", place) if line[0] == "-" else script


def _place(project: ProjectFiles, path: str, section: str, command: str) -> Place:
    return project.find(path, section.partition(":")[2], "commands", command.split(" ")[0])


def essentials(project: ProjectFiles, path: str) -> object:
    """Returns `tox.ini` without its packages and their versions, which most edits are about."""
    if not path.endswith("tox.ini") or not (sections := table(project.data(path))):
        return None
    keys = {(section, key): value for section in sections for key, value in sections[section].items() if key != "deps"}
    lists = {key: text_of(keys.pop(("tox", key), "")) for key in ("envlist", "env_list")}
    # A version that a command or a section depends on is more than a version.
    named = set(_DOTTED_VERSION.findall(str([(at, keys[at]) for at in keys if at[1] != "basepython"])))
    for key, names in lists.items():
        keys["tox", key] = set(_names(_DOTTED_VERSION.sub(lambda at: at[0] if at[0] in named else "N", names)))
    return keys


def commands_offered(project: ProjectFiles, path: str, name: str) -> Iterator[str]:
    if name in ("tox.ini", "tox.toml") or (name == "pyproject.toml" and dig(project.data(path), "tool", "tox")):
        yield "tox"


RUNNERS: dict[str, Runner] = {"tox": _tox}

"""Makefiles and Taskfiles."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from iffgate.core.facts.settings import Place
from iffgate.gather.checks.formats import dig, items, table, text_of
from iffgate.gather.checks.inline_checks import is_threshold
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.checks.script import Runner, Script, flag_values, plain_words

MAX_EXPANSIONS = 8
MAX_TARGETS = 200
MAX_LINE = 20_000

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_TASKFILES = ("Taskfile.yml", "Taskfile.yaml")
_ASSIGNMENT = re.compile(r"(export\s+|override\s+)?([\w.-]+)\s*([:?+!]{0,2})=\s*(.*)", re.DOTALL)
_RULE = re.compile(r"([^:=#\t]+)::?(?!=)([^;#]*)(?:;(.*))?")
_REFERENCE = re.compile(r"(?<!\$)\$[({]([\w.-]+)[)}]")
_TASKFILE_REFERENCE = re.compile(r"\{\{ *\.?(\w+) *\}\}")


@dataclass
class _Rule:
    needs: list[str] = field(default_factory=list)
    lines: list[tuple[str, Place]] = field(default_factory=list)


class _Makefile:
    def __init__(self, project: ProjectFiles, path: str) -> None:
        self.rules: dict[str, _Rule] = {}
        self.variables = {"MAKE": "make", "CURDIR": ".", "PWD": "."}
        self.defaults: dict[str, str] = {}
        self.exported: set[str] = set()
        self._project = project
        self._seen: set[str] = set()
        self._read(path, posixpath.dirname(path))

    def _read(self, path: str, folder: str) -> None:
        self._seen.add(path)
        current: list[_Rule] = []
        for number, line in logical_lines(self._project.text(path) or ""):
            if line.startswith("\t"):
                for rule in current:
                    rule.lines.append((line.strip(), Place(path, number)))
            elif assignment := _ASSIGNMENT.match(line.strip()):
                self._assign(*assignment.groups())
            elif included := re.match(r"-?include\s+(.+)", line):
                for other in {join(folder, name) for name in self.expand(included[1], {}).split()} - self._seen:
                    self._read(other, folder)
            elif rule_line := _RULE.match(line):
                current = self._rule(rule_line, Place(path, number))

    def _assign(self, keyword: str | None, name: str, operator: str, value: str) -> None:
        value = value.partition(" #")[0].strip()
        if operator == "?":
            self.defaults.setdefault(name, value)
        else:
            before = self.variables.get(name) or self.defaults.get(name, "")
            self.variables[name] = f"{before} {value}"[:MAX_LINE] if operator == "+" else value
        if keyword and keyword.startswith("export"):
            self.exported.add(name)

    def _rule(self, line: re.Match[str], place: Place) -> list[_Rule]:
        names = self.expand(line[1], {}).split()
        rules = [self.rules.setdefault(name, _Rule()) for name in names]
        if assignment := _ASSIGNMENT.match(line[2].strip()):
            self._assign(*assignment.groups())
            return []
        for rule in rules:
            rule.needs += self.expand(line[2], {}).split()
            if line[3]:
                rule.lines.append((line[3].strip(), place))
        return rules

    def expand(self, text: str, given: Mapping[str, str], inherited: Mapping[str, str] | None = None) -> str:
        known = {**self.defaults, **(inherited or {}), **self.variables, **given}
        for _ in range(MAX_EXPANSIONS):
            text, found = _REFERENCE.subn(lambda name: known.get(name[1], ""), text[:MAX_LINE])
            if not found:
                break
        return text[:MAX_LINE].replace("$(shell pwd)", ".").replace("$(shell ", "$(")

    def rule_for(self, target: str) -> tuple[_Rule | None, str]:
        """With the part of the target that a `%` in the rule's name stands for."""
        if target in self.rules:
            return self.rules[target], ""
        for name, rule in self.rules.items():
            start, wildcard, end = name.partition("%")
            if wildcard and start and target.startswith(start) and target.endswith(end):
                return rule, target.removeprefix(start).removesuffix(end)
        return None, ""

    def scripts(self, target: str, caller: Script, given: Mapping[str, str], done: set[str]) -> Iterator[Script]:
        rule, stem = self.rule_for(target)
        if rule is None or target in done or len(done) > MAX_TARGETS:
            return
        done.add(target)
        for need in rule.needs:
            yield from self.scripts(need.replace("%", stem), caller, given, done)
        lines = rule.lines
        if lines and (".ONESHELL" in self.rules or lines[0][0].startswith("#!")):
            lines = [("\n".join(line.lstrip("@") for line, _ in lines), lines[0][1])]
        shell = " ".join(self.variables.get(name, "") for name in ("SHELL", ".SHELLFLAGS"))
        ignored = self.rules.get(".IGNORE")
        for line, place in lines:
            text = self.expand(
                re.sub(r"\$[({]?\*[)}]?", lambda _: stem, line).replace("$@", target), given, caller.variables
            )
            command = text.lstrip("@+- ")
            script = caller.then(
                command.replace("$$", "$"),
                place,
                errexit=bool(re.search(r"(^| )-\w*e", shell)),
                pipefail="pipefail" in shell,
                task=target,
            )
            if "-" in text.removesuffix(command):
                script = script.but("the `-` before it makes its failure be ignored", place)
            if ignored and target in (ignored.needs or [target]):
                script = script.but("`.IGNORE` makes its failure be ignored", self._project.find(place.path, ".IGNORE"))
            yield script


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    number = 1
    for line in re.split(r"(?<!\\)\n", text):
        yield number, re.sub(r"\\\n\s*", " ", line)[:MAX_LINE]
        number += line.count("\n") + 1


def commands_offered(project: ProjectFiles, path: str, name: str) -> Iterator[str]:
    if name in _MAKEFILES:
        yield from (f"make {shlex.quote(target)}" for target in _Makefile(project, path).rules)
    elif name in _TASKFILES:
        yield from (f"task {shlex.quote(task)}" for task in table(project.data(path), "tasks"))


def _find(names: Sequence[str], folder: str, project: ProjectFiles) -> str | None:
    return next((path for name in names if (path := join(folder, name)) in project.paths), None)


def _make(words: Sequence[str], caller: Script) -> list[Script] | None:
    folder = join(caller.folder, "/".join(flag_values(words, "-C", "--directory")))
    names = flag_values(words, "-f", "--file") or _MAKEFILES
    if not (path := _find(names, folder, caller.project)):
        return None
    makefile = caller.project.cached(_Makefile, path)
    plain = plain_words(words[1:], ("-C", "--directory", "-f", "--file"))
    given = dict(word.split("=", 1) for word in plain if "=" in word)
    targets = [word for word in plain if "=" not in word and not word.isdigit()]
    first = [makefile.variables.get(".DEFAULT_GOAL") or name for name in makefile.rules if not name.startswith(".")]
    if not any(makefile.rule_for(target)[0] for target in targets or first):
        return None
    bars = filter(is_threshold, [*makefile.defaults, *makefile.variables])
    exported = {name: makefile.expand(f"$({name})", given) for name in (*makefile.exported, *bars)}
    caller = replace(caller, folder=folder).setting(exported | given)
    if lax := {"-i", "--ignore-errors", "-n", "--dry-run"} & {*words, *makefile.variables.get("MAKEFLAGS", "").split()}:
        caller = caller.but(f"`make {min(lax)}` does not fail with it", caller.trail[-1])
    done: set[str] = set()
    return [script for target in targets or first[:1] for script in makefile.scripts(target, caller, given, done)]


def _task(words: Sequence[str], caller: Script) -> Iterator[Script] | None:
    path = _find(_TASKFILES, caller.folder, caller.project)
    return _tasks(plain_words(words[1:]) or ["default"], caller, path) if path else None


def _tasks(names: Sequence[str], caller: Script, path: str) -> Iterator[Script]:
    for name in names:
        task = table(caller.project.data(path), "tasks").get(name)
        place = caller.project.place(path, "tasks", name)
        calls = [f"task {text_of(dig(need, 'task') or need)}" for need in items(task, "deps")]
        own = items(task, "cmds") + items(task, "cmd") if isinstance(task, dict) else items(task)
        for command in calls + own:
            text = f"task {dig(command, 'task')}" if dig(command, "task") else text_of(dig(command, "cmd") or command)
            script = caller.then(_TASKFILE_REFERENCE.sub(_task_variable, text), place, errexit=True, task=name)
            lax = dig(command, "ignore_error") or dig(task, "ignore_error")
            yield script.but("`ignore_error` is set", place) if lax else script


def _task_variable(reference: re.Match[str]) -> str:
    return "" if reference[1] == "CLI_ARGS" else "$EXPRESSION"


FILES = r"(?i:makefile)$|\.mk$|^Taskfile\."
RUNNERS: dict[str, Runner] = {"make": _make, "gmake": _make, "task": _task}

"""The recipes of a justfile."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from iffgate.core.facts.settings import Place
from iffgate.gather.checks.inline_checks import is_threshold
from iffgate.gather.checks.project import ProjectFiles, join, upwards
from iffgate.gather.checks.script import Runner, Script, flag_values
from iffgate.gather.checks.shell_words import arguments
from iffgate.gather.checks.tasks.make import MAX_LINE, MAX_TARGETS, logical_lines

_NAMES = ("justfile", "Justfile", ".justfile", "JUSTFILE")
_TEXT = r"""'[^']*'|"(?:[^"\\]|\\.)*+\""""
_ASSIGNMENT = re.compile(r"(export +)?([\w-]+) *:= *(.*)")
_RECIPE = re.compile(rf"@?([\w-]+)((?:{_TEXT}|[^:#'\"])*+):(?!=)([^#]*)")
_PARAMETER = re.compile(rf"([*+]?)(\$?)([\w-]+)(?: *= *({_TEXT}|\(.*?\)|[\w-]+))?")
_TOKENS = re.compile(rf"{_TEXT}|`[^`]*`|[\w-]+|[=!]=|\S")
_NOT_KNOWN = "${EXPRESSION}"


@dataclass
class _Recipe:
    parameters: list[tuple[str, str, str, str]]
    """Each has its `*` or `+`, its `$`, its name and the code of its default."""
    needs: str
    folder: str
    lines: list[tuple[str, Place]] = field(default_factory=list)


class _Justfile:
    def __init__(self, project: ProjectFiles, path: str) -> None:
        self.recipes: dict[str, _Recipe] = {}
        self.variables: dict[str, str] = {}
        self.exported: set[str] = set()
        self.settings: dict[str, str] = {}
        self._read(project, path, {path})

    def _read(self, project: ProjectFiles, path: str, seen: set[str]) -> None:
        recipe, folder = None, ""
        for number, line in logical_lines(project.text(path) or ""):
            if line[:1] in (" ", "\t", ""):
                if recipe and line.strip():
                    recipe.lines.append((line.strip(), Place(path, number)))
            elif setting := re.match(r"set +([\w-]+)(?: *:= *(.*))?$", line):
                self.settings[setting[1]] = setting[2] or "true"
            elif (alias := re.match(r"alias +([\w-]+) *:= *([\w-]+)", line)) and alias[2] in self.recipes:
                self.recipes[alias[1]] = self.recipes[alias[2]]
            elif assignment := _ASSIGNMENT.match(line):
                recipe = None
                self.variables[assignment[2]] = assignment[3]
                if assignment[1]:
                    self.exported.add(assignment[2])
            elif imported := re.match(r"import\?? +['\"](.+)['\"]", line):
                if (other := join(posixpath.dirname(path), imported[1])) not in seen:
                    seen.add(other)
                    self._read(project, other, seen)
            elif attribute := re.match(r"\[working-directory[:( ]+['\"](.+)['\"]", line):
                folder = attribute[1]
            elif header := _RECIPE.match(line):
                recipe = self.recipes[header[1]] = _Recipe(_PARAMETER.findall(header[2]), header[3], folder)
                folder = ""

    def scripts(
        self, name: str, given: Sequence[str], values: Mapping[str, str], caller: Script, done: set[str]
    ) -> Iterator[Script]:
        """Yields the scripts of the recipes that this one needs, and then its own."""
        if name not in self.recipes or name in done or len(done) > MAX_TARGETS:
            return
        done.add(name)
        recipe, own, start = self.recipes[name], dict(values), caller.setting(arguments(given))
        for at, (many, exported, parameter, default) in enumerate(recipe.parameters):
            own[parameter] = " ".join(given[at : None if many else at + 1]) or _value(default, own, caller)
            if exported or "export" in self.settings:
                start = start.setting({parameter: own[parameter]})
        for call, plain in re.findall(r"\(([^)]*)\)|([\w-]+)", recipe.needs):
            needed, *codes = _TOKENS.findall(call or plain) or [""]
            yield from self.scripts(needed, [_value(code, own, caller) for code in codes], values, caller, done)
        lines, shell = recipe.lines, self.settings.get("shell", "")
        if lines and lines[0][0].startswith("#!"):
            lines, shell = [("\n".join(line for line, _ in lines), lines[0][1])], lines[0][0]
        for line, place in lines:
            text = re.sub(r"\{\{(.{0,500}?)\}\}(?!\})", lambda code: _value(code[1], own, caller), line)
            script = start.then(
                text.lstrip("@- "),
                place,
                folder=join(caller.folder, recipe.folder),
                errexit=bool(re.search(r"\W-[a-z]*e", shell)),
                pipefail="pipefail" in shell,
                task=name,
            )
            is_forgiven = line.lstrip("@").startswith("-")
            yield script.but("the `-` before it makes its failure be ignored", place) if is_forgiven else script


def _value(code: str, values: Mapping[str, str], caller: Script) -> str:
    """Works out texts, variables, `+`, `/`, `if` and `env()`."""
    tokens = _TOKENS.findall(code)[::-1]

    def expression() -> str:
        value = operand()
        while tokens and tokens[-1] in ("+", "/"):
            value = (value + tokens.pop().strip("+") + operand())[:MAX_LINE]
        return value

    def operand() -> str:
        token = tokens.pop()
        if token in ("(", "{"):
            value = expression()
            tokens.pop()
            return value
        if token == "if":
            left, operator, right = expression(), tokens.pop(), expression()
            if_true, _, if_false = operand(), tokens.pop(), operand()
            return if_true if (left == right) == (operator == "==") else if_false
        if tokens[-1:] == ["("]:
            return call(token)
        return token[1:-1] if token[0] in "'\"" else values.get(token, _NOT_KNOWN)

    def call(function: str) -> str:
        given = []
        while tokens.pop() != ")":
            if tokens[-1] != ")":
                given.append(expression())
        if function in ("env", "env_var", "env_var_or_default"):
            return caller.variables.get(given[0], given[1] if given[1:] else _NOT_KNOWN)
        return {"justfile_directory": ".", "just_executable": "just", "os": "linux"}.get(function, _NOT_KNOWN)

    try:
        return expression() if tokens else ""
    except (IndexError, RecursionError):
        return _NOT_KNOWN


def _just(words: Sequence[str], caller: Script) -> list[Script] | None:
    named = flag_values(words, "-f", "--justfile")
    paths = (join(folder, name) for folder in upwards(caller.folder) for name in named or _NAMES)
    if not (path := next((path for path in paths if path in caller.project.paths), None)):
        return None
    justfile = caller.project.cached(_Justfile, path)
    waiting = list(words[1:])
    overrides = {}
    while waiting and waiting[0] not in justfile.recipes:
        name, equals, value = (word := waiting.pop(0)).partition("=")
        if equals:
            overrides[name] = value
        elif not word.startswith("-") and word not in named:
            return None
    values: dict[str, str] = {}
    for name, code in justfile.variables.items():
        values[name] = overrides.get(name) or _value(code, values, caller)
    exports_all = "export" in justfile.settings
    exported = {name: values[name] for name in values if exports_all or name in justfile.exported or is_threshold(name)}
    folder = join(posixpath.dirname(path), justfile.settings.get("working-directory", "").strip("'\""))
    caller = replace(caller, folder=folder).setting(exported)
    if {"-n", "--dry-run"} & set(words[1:2]):
        caller = caller.but("`just --dry-run` does not run it", caller.trail[-1])
    waiting = waiting or list(justfile.recipes)[:1]
    scripts: list[Script] = []
    done: set[str] = set()
    while waiting and (recipe := justfile.recipes.get(waiting[0])):
        end = len(waiting) if any(many for many, *_ in recipe.parameters) else len(recipe.parameters) + 1
        scripts += justfile.scripts(waiting[0], waiting[1:end], values, caller, done)
        del waiting[:end]
    return scripts


def commands_offered(project: ProjectFiles, path: str, name: str) -> Iterator[str]:
    if name in _NAMES:
        yield from (f"just {shlex.quote(recipe)}" for recipe in project.cached(_Justfile, path).recipes)


FILES = r"(?i:justfile)$|\.just$"
RUNNERS: dict[str, Runner] = {"just": _just}

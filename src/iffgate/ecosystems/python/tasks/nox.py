"""Nox, and other Python scripts that start commands."""

import ast
import re
import shlex
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from iffgate.core.facts.settings import Place
from iffgate.gather.checks.command_kinds import CHECK_NAME
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.checks.script import Runner, Script, flag_values, plain_words
from iffgate.util.records import record

_FILE = "noxfile.py"


@record
class _Call:
    text: str
    line: int
    forgiving: bool


@record
class _Session:
    name: str
    names: frozenset[str]
    by_default: bool
    calls: tuple[_Call, ...]


def commands_offered(project: ProjectFiles, path: str, name: str) -> Iterator[str]:
    if name == _FILE:
        yield "nox"


def scripts_started_by(path: str, caller: Script) -> list[Script]:
    """Returns the commands that a Python script starts, if it is named like a check."""
    if not path.endswith(".py") or not CHECK_NAME.search(path):
        return []
    return _scripts(_calls_in_text(caller.project.text(path) or ""), caller, path)


@lru_cache(maxsize=256)
def _calls_in_text(text: str) -> list[_Call]:
    """Cached, since a script may be started many times, and most are the same at the base and at the head."""
    return _calls(_parsed(text)[0]) if re.search(r"\.\s*(run|check_call|call)\b", text) else []


def _parsed(text: str) -> tuple[ast.Module, str | None]:
    """Returns the tree, or an empty one and the cause."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text), None
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return ast.parse(""), str(error)


def _calls(tree: ast.AST) -> list[_Call]:
    """Such as `session.run("pytest", "-q")` and `subprocess.run(["pytest"], check=True)`."""
    calls = []
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and getattr(call.func, "attr", "") in ("run", "check_call", "call"):
            given = [item for argument in call.args for item in getattr(argument, "elts", [argument])]
            given = [item for item in given if not ast.unparse(item).endswith(".posargs")]
            words = [str(getattr(item, "value", "")) if isinstance(item, ast.Constant) else "$?" for item in given]
            words = ["python", *words[1:]] if words[:2] == ["$?", "-m"] else words
            codes = "".join(ast.unparse(keyword.value) for keyword in call.keywords if keyword.arg == "success_codes")
            text = words[0] if len(words) == 1 and len(call.args) == 1 else shlex.join(words)
            calls.append(_Call(text, call.lineno, bool(re.search(r"\b1\b|range", codes))))
    return calls


def _sessions(project: ProjectFiles, path: str) -> list[_Session]:
    tree, cause = _parsed(project.text(path) or "")
    if cause is not None:
        project.unreadable[path] = cause
    body = tree.body
    assignments = (ast.unparse(statement) for statement in body if isinstance(statement, ast.Assign))
    defaults = {_plain(n) for line in assignments if "options.sessions" in line for n in re.findall(r"'(.*?)'", line)}
    functions = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
    sessions = []
    for name, function in functions.items():
        if "session" in (marks := " ".join(map(ast.unparse, function.decorator_list))):
            names = frozenset(map(_plain, [name, *re.findall(r"name='(.*?)'", marks)]))
            helpers = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)} & functions.keys()
            calls = (call for own in sorted({name, *helpers}) for call in _calls(functions[own]))
            sessions.append(
                _Session(name, names, bool(names & defaults) if defaults else "default=False" not in marks, (*calls,))
            )
    return sessions


def _plain(session: str) -> str:
    """`unit-tests-3.12(db='x')` is `unit_tests`."""
    return re.split(r"-(?:[\d$]|pypy)|\(", session)[0].replace("-", "_")


def _scripts(calls: Sequence[_Call], caller: Script, path: str) -> list[Script]:
    scripts = []
    for call in calls:
        script = caller.then(call.text, place := Place(path, call.line))
        scripts.append(script.but("`success_codes` accepts its failure", place) if call.forgiving else script)
    return scripts


def _nox(words: Sequence[str], caller: Script) -> list[Script] | None:
    path = join(caller.folder, _FILE)
    asked = plain_words(words[1:], ("-p", "--python", "--force-python", "-f", "-db")) + flag_values(words, "--session")
    names = {name for name in map(_plain, asked) if "$" not in name}
    sessions = caller.project.cached(_sessions, path)
    chosen = [session for session in sessions if (session.names & names if names else session.by_default)]
    return [script for each in chosen for script in _scripts(each.calls, replace(caller, task=each.name), path)] or None


RUNNERS: dict[str, Runner] = {"nox": _nox}

"""Rake. A task that a library defines, such as `RSpec::Core::RakeTask`, stands for the command of its tool."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from iffgate.core.facts.settings import Place
from iffgate.core.facts.tree import Kind, Node
from iffgate.ecosystems.ruby.settings_files import live_parts, settings_in, value_of
from iffgate.gather.checks.formats import UNKNOWN, items, text_of
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.checks.script import Runner, Script, plain_words
from iffgate.util.records import record

FILES = r"^[Rr]akefile(\.rb)?$|\.rake$"

_RAKEFILES = ("Rakefile", "rakefile", "Rakefile.rb")
_TASK_FOLDERS = ("rakelib", "tasks", "lib/tasks")
# The task's usual name, and its command, by the class that defines it.
_LIBRARY_TASKS = {
    "RSpec.Core.RakeTask": ("spec", "rspec"),
    "Rake.TestTask": ("test", "minitest"),
    "Minitest.TestTask.create": ("test", "minitest"),
    "RuboCop.RakeTask": ("rubocop", "rubocop"),
}
# Tasks that Rails and some gems define without a line in the Rakefile.
_IMPLIED_TASKS = {"test": "minitest", "spec": "rspec", "standard": "standardrb", "test:system": "rails test:system"}


@record
class _Command:
    text: str
    place: Place
    ignored_because: str = ""
    """Why its failure does not fail the task."""


@dataclass
class _Task:
    needs: list[str] = field(default_factory=list)
    commands: list[_Command] = field(default_factory=list)


def commands_offered(project: ProjectFiles, path: str, name: str) -> Iterator[str]:
    if name in _RAKEFILES:
        yield from (f"rake {task}" for task in _tasks(project, posixpath.dirname(path)))


def _rake(words: Sequence[str], script: Script) -> list[Script] | None:
    plain = plain_words(words[1:], ("-f", "-C", "-r", "-I"))
    script = script.setting(dict(word.split("=", 1) for word in plain if "=" in word))
    tasks = _tasks(script.project, script.folder)
    names = [word.partition("[")[0] for word in plain if "=" not in word] or [
        "default" if "default" in tasks else "test"
    ]
    if not any(name in tasks or name in _IMPLIED_TASKS for name in names):
        return None
    scripts = []
    for command in _commands(names, tasks, script.trail[-1]):
        started = script.then(_narrowed(command.text, script), command.place)
        scripts.append(started.but(command.ignored_because, command.place) if command.ignored_because else started)
    return scripts


def _narrowed(command: str, script: Script) -> str:
    """`rake test TEST=a_test.rb` and `rake spec SPEC=a_spec.rb` run that file in place of the task's own."""
    tool = command.partition(" ")[0]
    chosen = script.variables.get({"minitest": "TEST", "rspec": "SPEC"}.get(tool, ""))
    return f"{tool} {shlex.quote(chosen)}" if chosen else command


def _commands(names: list[str], tasks: dict[str, _Task], caller: Place) -> Iterator[_Command]:
    """Yields the commands of these tasks and of all that they need. Rake runs each task once."""
    waiting, seen = list(names), set()
    while waiting:
        name = waiting.pop(0)
        if name in seen:
            continue
        seen.add(name)
        if name in tasks:
            waiting += [_qualified(needed, name, tasks) for needed in tasks[name].needs]
            yield from tasks[name].commands
        elif name in _IMPLIED_TASKS:
            yield _Command(_IMPLIED_TASKS[name], caller)


def _qualified(needed: str, needed_by: str, tasks: dict[str, _Task]) -> str:
    """A name is looked up in the task's own namespace first."""
    sibling = f"{needed_by.rpartition(':')[0]}:{needed}"
    return sibling if sibling in tasks else needed


def _tasks(project: ProjectFiles, folder: str) -> dict[str, _Task]:
    folders = tuple(join(folder, name) + "/" for name in _TASK_FOLDERS)
    loaded = sorted(path for path in project.paths if path.endswith(".rake") and path.startswith(folders))
    tasks: dict[str, _Task] = {}
    for path in (*(join(folder, name) for name in _RAKEFILES), *loaded):
        if code := project.data(path):
            _read(code, path, "", tasks)
    return tasks


def _read(code: Node, path: str, namespace: str, tasks: dict[str, _Task]) -> None:
    """Adds the tasks that this code defines. A second definition of a task adds to the first."""
    block = code.last_argument.body
    library_task = _LIBRARY_TASKS.get(code.dotted) if code.kind is Kind.CALL else None
    if code.called == "namespace":
        _read(block, path, f"{namespace}{code.argument(0).name}:", tasks)
    elif code.called in ("task", "multitask") or library_task:
        name, needs = _heading(code)
        usual_name, tool = library_task or ("", "")
        task = tasks.setdefault(namespace + (name or usual_name), _Task())
        task.needs += needs
        if tool:
            task.commands.append(_library_command(tool, block, Place(path, code.line)))
        else:
            _read_steps(block, path, task, "")
    elif code.called in ("clear", "enhance") and (known := tasks.get(code.receiver.index.name)):
        if code.called == "clear":
            tasks[code.receiver.index.name] = _Task()
        else:
            known.needs += _texts(value_of(code.argument(0)))
    elif code.kind in (Kind.BLOCK, Kind.IF, Kind.TRY):
        for part in live_parts(code):
            _read(part, path, namespace, tasks)


def _heading(call: Node) -> tuple[str, list[str]]:
    """Returns the name and the prerequisites in `task :a`, `task a: [:b]` or `task :a, [:argument] => :b`."""
    first = call.all_arguments[0] if call.all_arguments else call.last_argument
    needs = [name for each in call.all_arguments if each.label for name in _texts(value_of(each.value))]
    return (first.label or first).name, needs


def _read_steps(code: Node, path: str, task: _Task, ignored_because: str) -> None:
    if code.called in ("invoke", "execute") and code.receiver.index:
        task.needs.append(code.receiver.index.name)
    elif code.called in ("sh", "exec", "system", "ruby") and not code.receiver:
        words = [_shell_text(each) for each in code.arguments if each.kind not in (Kind.FUNCTION, Kind.LIST)]
        text = ("ruby " if code.called == "ruby" else "") + " ".join(words)
        task.commands.append(_Command(text, Place(path, code.line), ignored_because))
        return
    for part in live_parts(code):
        reason = ignored_because
        if code.kind is Kind.BLOCK and part.called == "system" and "exception" not in part.words:
            reason = "" if "$?" in code.text else "the result of `system` is not looked at"
        elif part is code.body and code.handlers and not re.search(r"\b(raise|abort|exit|fail)\b", code.text):
            reason = "a `rescue` catches its failure"
        _read_steps(part, path, task, reason)


def _shell_text(node: Node) -> str:
    pieces = node.kids if node.name == "template" else [node]
    return "".join(piece.name if piece.kind is Kind.STRING else UNKNOWN for piece in pieces)


def _library_command(tool: str, block: Node, place: Place) -> _Command:
    words, ignored_because = [tool], ""
    for name, values in settings_in(block):
        if name in ("pattern", "patterns", "test_files", "test_globs"):
            words += map(shlex.quote, _texts(values))
        elif name in ("exclude_pattern", "exclude"):
            words += (f"--exclude-pattern={shlex.quote(text)}" for text in _texts(values))
        elif name in ("rspec_opts", "options", "extra_args"):
            words += _texts(values)
        elif name == "fail_on_error" and values == [False]:
            ignored_because = "`fail_on_error` is false"
    return _Command(" ".join(words), place, ignored_because)


def _texts(values: Any) -> list[str]:
    return [text_of(value) for value in items(values)]


RUNNERS: dict[str, Runner] = {"rake": _rake}

"""The hooks of pre-commit."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from iffgate.core.facts.settings import Place, Purpose, Reach, Sense
from iffgate.gather.checks import patterns
from iffgate.gather.checks.catalogue import HOOKS, TOOLS
from iffgate.gather.checks.formats import dig, items, table, text_of
from iffgate.gather.checks.options import Option, Origin
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.checks.script import Runner, Script, plain_words
from iffgate.gather.checks.shell_words import split

_FILE = ".pre-commit-config.yaml"
_FORMATTERS = {tool.name for tool in TOOLS if tool.purpose is Purpose.FORMAT and "--check" in tool.needs.split()}
_FILTERS = [
    Option("hook files", Sense.PATHS, keys="files", style=patterns.regex, separators=""),
    Option("hook exclude", Sense.SKIPPED_PATHS, keys="exclude", style=patterns.regex, separators=""),
    Option("hook files", Sense.PATHS, keys="files.glob", separators=""),
    Option("hook exclude", Sense.SKIPPED_PATHS, keys="exclude.glob", separators=""),
]


def commands_offered(project: ProjectFiles, path: str, name: str) -> Iterator[str]:
    if name == _FILE:
        yield "pre-commit run"


def run_by_service(project: ProjectFiles) -> Iterator[Script]:
    """A `ci` section shows that pre-commit.ci runs the hooks on each pull request."""
    data = project.data(_FILE)
    names = (text_of(dig(hook, "id")) for repository in items(data, "repos") for hook in items(repository, "hooks"))
    for name in dict.fromkeys(names) if table(data, "ci") else ():
        if name not in items(data, "ci", "skip"):
            command = shlex.join(["pre-commit", "run", name])
            yield Script(project, "pre-commit.ci", Reach.PULL_REQUEST, command, (Place(_FILE),))


def _pre_commit(words: Sequence[str], caller: Script) -> Iterator[Script] | None:
    path = join(caller.folder, _FILE)
    data = caller.project.data(path)
    return _hooks(words, caller, path, data) if data and "run" in words else None


def _hooks(words: Sequence[str], caller: Script, path: str, data: Any) -> Iterator[Script]:
    skipped = caller.variables.get("SKIP", "").replace(" ", "").split(",")
    only = plain_words(words[2:], ("--hook-stage", "--color", "--from-ref", "--to-ref", "--files", "-c", "--config"))
    for hook in (hook for repository in items(data, "repos") for hook in items(repository, "hooks")):
        name = text_of(dig(hook, "id"))
        if only and name != only[0] and "$" not in only[0]:
            continue
        place = caller.project.find(path, f"id: {name}")
        command = text_of(dig(hook, "entry")) or HOOKS.get(name, name)
        # A hook also fails when it rewrites a file, so a fixer or a formatter checks here.
        run = [word for word in [*split(command), *map(text_of, items(hook, "args"))] if word != "--fix"]
        if set(run) & {"format", "fmt", *_FORMATTERS} and "--check" not in run:
            run.append("--check")
        sources = (
            (data, Origin(caller.project, path, "")),
            (hook, Origin(caller.project, path, "", section=(f"id: {name}",))),
        )
        script = caller.then(shlex.join(run), place, task=name).given(
            *(setting for keys, source in sources for option in _FILTERS for setting in option.read(keys, source))
        )
        if name in skipped:
            script = script.but("`SKIP` names its hook", caller.trail[-1])
        if items(hook, "stages") == ["manual"] and "manual" not in " ".join(words):
            script = script.but("its hook runs in the `manual` stage alone", place)
        yield script


FILES = r"^\.pre-commit-config\."
RUNNERS: dict[str, Runner] = {"pre-commit": _pre_commit, "prek": _pre_commit}

"""CircleCI, Travis, Azure Pipelines, Jenkins and their like: the commands are read, but not when they run."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from iffgate.core.facts.settings import Place, Reach
from iffgate.gather.checks.formats import items, table
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.checks.script import Script

_FILES = re.compile(
    r"(\.circleci/config|\.travis|\.drone|\.woodpecker|\.buildkite/pipeline|(azure|bitbucket)-pipelines)\.ya?ml"
)
_COMMAND_KEYS = ("run", "command", "commands", "script", "bash")
_JENKINS_STEP = re.compile(r"""(?ms)^[^/\n]{0,200}?\bsh[ (]+(?:script: *)?('{3}|"{3}|['"])(.{0,10000}?)\1""")
_LAX_KEYS = ("continueOnError", "soft_fail")


def scripts(project: ProjectFiles) -> Iterator[Script]:
    for path in sorted(filter(_FILES.fullmatch, project.paths)):
        yield from _below(project.data(path), Script(project, path, Reach.PULL_REQUEST), ())
    pipeline = project.text("Jenkinsfile") or ""
    for step in _JENKINS_STEP.finditer(pipeline):
        place = Place("Jenkinsfile", pipeline.count("\n", 0, step.start()) + 1)
        yield Script(project, "Jenkinsfile", Reach.PULL_REQUEST).then(step[2], place, errexit=True)


def _below(node: Any, script: Script, keys: tuple[str | int, ...]) -> Iterator[Script]:
    place = script.project.place(script.job, *keys)
    for lax in _LAX_KEYS:
        if table(node).get(lax) is True:
            script = script.but(f"`{lax}` is set", place)
    children: Iterable[tuple[str | int, Any]] = enumerate(node) if isinstance(node, list) else table(node).items()
    for key, value in children:
        if key in _COMMAND_KEYS and (lines := [line for line in items(value) if isinstance(line, str)]):
            yield script.then(
                "\n".join(lines), script.project.place(script.job, *keys, key), errexit=True, pipefail=True
            )
        elif isinstance(value, dict | list):
            yield from _below(value, script, (*keys, key))

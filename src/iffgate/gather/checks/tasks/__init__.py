"""Task runners: programs that run commands which the repository keeps in a file."""

import posixpath
from collections.abc import Iterator, Mapping

from iffgate.core import ecosystems
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.checks.script import Runner, Script
from iffgate.gather.checks.tasks import hooks, make

_MODULES = (make, *ecosystems.load_all("tasks"), hooks)
RUNNERS: Mapping[str, Runner] = {name: runner for module in _MODULES for name, runner in module.RUNNERS.items()}


def commands_offered(project: ProjectFiles, path: str) -> Iterator[str]:
    """The commands by which a person would run the tasks of this file."""
    name = posixpath.basename(path)
    for module in _MODULES:
        yield from module.commands_offered(project, path, name)


def scripts_started_by(path: str, caller: Script) -> Iterator[Script]:
    """Yields the commands that a script file in one of the ecosystems' languages starts."""
    for module in _MODULES:
        if hasattr(module, "scripts_started_by"):
            yield from module.scripts_started_by(path, caller)

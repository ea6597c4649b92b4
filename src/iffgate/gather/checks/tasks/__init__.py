"""Task runners: programs that run commands which the repository keeps in a file.

An ecosystem's `tasks` module has `RUNNERS` and `commands_offered`. It may have `FILES`, `CHECK_RUNNERS`,
`scripts_started_by` and `essentials`.
"""

import posixpath
from collections.abc import Iterator, Mapping

from iffgate.core import ecosystems
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.checks.script import Runner, Script
from iffgate.gather.checks.tasks import hooks, just, make, mise

_MODULES = (make, just, mise, *ecosystems.load_all("tasks"), hooks)
RUNNERS: Mapping[str, Runner] = {name: runner for module in _MODULES for name, runner in module.RUNNERS.items()}
PLAIN_RUNNERS = {*make.RUNNERS, *just.RUNNERS}
"""Runners with no commands of their own, so that `make ci` is a task where `npm ci` is not."""
CHECK_RUNNERS: set[str] = {name for module in _MODULES for name in getattr(module, "CHECK_RUNNERS", ())}
"""Runners that exist to run checks."""
FILES = "|".join(module.FILES for module in _MODULES if hasattr(module, "FILES"))
"""A pattern for the names of the files from which commands are read."""


def commands_offered(project: ProjectFiles, path: str) -> Iterator[str]:
    """The commands by which a person would run the tasks of this file."""
    name = posixpath.basename(path)
    for module in _MODULES:
        yield from module.commands_offered(project, path, name)


def essentials(project: ProjectFiles, path: str) -> list[object]:
    """Returns the parts of a task file that can alter what is checked. Empty if any part may."""
    parts = (module.essentials(project, path) for module in _MODULES if hasattr(module, "essentials"))
    return [part for part in parts if part is not None]


def scripts_started_by(path: str, caller: Script) -> Iterator[Script]:
    """Yields the commands that a script file in one of the ecosystems' languages starts."""
    for module in _MODULES:
        if hasattr(module, "scripts_started_by"):
            yield from module.scripts_started_by(path, caller)

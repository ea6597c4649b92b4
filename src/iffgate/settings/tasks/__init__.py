"""Task runners: programs that run commands which the repository keeps in a file."""

import posixpath
from collections.abc import Iterator, Mapping

from iffgate.settings.project import Project
from iffgate.settings.script import Runner
from iffgate.settings.tasks import hooks, make, nox, npm, python

RUNNERS: Mapping[str, Runner] = {**make.RUNNERS, **npm.RUNNERS, **python.RUNNERS, **nox.RUNNERS, **hooks.RUNNERS}


def commands_offered(project: Project, path: str) -> Iterator[str]:
    """The commands by which a person would run the tasks of this file."""
    name = posixpath.basename(path)
    for module in (make, npm, python, nox, hooks):
        yield from module.commands_offered(project, path, name)

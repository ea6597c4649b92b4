"""Python's task runners."""

from collections.abc import Iterator

from iffgate.ecosystems.python.tasks import nox, tox
from iffgate.gather.checks.project import Project

RUNNERS = {**tox.RUNNERS, **nox.RUNNERS}


def commands_offered(project: Project, path: str, name: str) -> Iterator[str]:
    yield from tox.commands_offered(project, path, name)
    yield from nox.commands_offered(project, path, name)

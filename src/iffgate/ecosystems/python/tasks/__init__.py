"""Python's task runners."""

from collections.abc import Iterator

from iffgate.ecosystems.python.tasks import nox, tox
from iffgate.gather.checks.project import ProjectFiles

RUNNERS = {**tox.RUNNERS, **nox.RUNNERS}
scripts_started_by = nox.scripts_started_by


def commands_offered(project: ProjectFiles, path: str, name: str) -> Iterator[str]:
    yield from tox.commands_offered(project, path, name)
    yield from nox.commands_offered(project, path, name)

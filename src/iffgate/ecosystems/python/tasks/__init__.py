"""Python's task runners."""

from collections.abc import Iterator

from iffgate.ecosystems.python.tasks import nox, pyproject, tox
from iffgate.gather.checks.project import ProjectFiles

RUNNERS = {**tox.RUNNERS, **nox.RUNNERS, **pyproject.RUNNERS}
CHECK_RUNNERS = ("tox", "nox")
FILES = r"\.py$|^tox\.|^pyproject\.toml$"
scripts_started_by = nox.scripts_started_by
essentials = tox.essentials


def commands_offered(project: ProjectFiles, path: str, name: str) -> Iterator[str]:
    for runner in (tox, pyproject, nox):
        yield from runner.commands_offered(project, path, name)

"""CI services. Each module turns its files into the scripts that they run."""

from collections.abc import Iterator
from dataclasses import replace

from iffgate.gather.checks.ci import github, gitlab, other
from iffgate.gather.checks.ci.matrix import RowChoice
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.checks.script import CiStep, Script


def ci_scripts(project: ProjectFiles, choose_rows: RowChoice | None = None) -> Iterator[Script]:
    """Yields every script that CI starts. Without `choose_rows`, rows of a matrix that run the same give one script."""
    yield from github.scripts(project, choose_rows)
    for script in (*gitlab.scripts(project), *other.scripts(project)):
        path, _, job = script.job.partition(": ")
        yield replace(script, step=CiStep(path, job))

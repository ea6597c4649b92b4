"""CI services. Each module turns its files into the scripts that they run."""

from collections.abc import Iterator

from iffgate.gather.checks.ci import github, gitlab, other
from iffgate.gather.checks.project import Project
from iffgate.gather.checks.script import Script


def ci_scripts(project: Project) -> Iterator[Script]:
    for service in (github, gitlab, other):
        yield from service.scripts(project)

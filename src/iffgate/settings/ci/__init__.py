"""CI services. Each module turns its files into the scripts that they run."""

from collections.abc import Iterator

from iffgate.settings.ci import github, gitlab, other
from iffgate.settings.project import Project
from iffgate.settings.script import Script


def ci_scripts(project: Project) -> Iterator[Script]:
    for service in (github, gitlab, other):
        yield from service.scripts(project)

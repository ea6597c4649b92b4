"""A job that installs a project from its files alone, for a repository with no workflow to copy.

An ecosystem supplies the steps in its `workflow_steps` module, as `set_up(project)`. One whose tests iffgate cannot
run also names `TEST_COMMAND` and the `REPORT_OPTIONS` that make it write a report into `{folder}`.
"""

from collections.abc import Iterable

from iffgate.core import ecosystems
from iffgate.core.facts.change import Snapshot
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.run.project_folder import ProjectFolder
from iffgate.setup.copied_job import PreparedJob, Yaml

_CHECKOUT = "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1"


def guess_job(tree: Snapshot, projects: Iterable[tuple[str, str]]) -> PreparedJob:
    """Returns a job that installs each project, given as its ecosystem's name and its folder."""
    options: Yaml = {"persist-credentials": False}
    if ".gitmodules" in tree.paths:
        options["submodules"] = "recursive"
    steps: list[Yaml] = [{"uses": _CHECKOUT, "with": options}]
    for ecosystem, folder in projects:
        if module := ecosystems.load(ecosystem, "workflow_steps"):
            for step in module.set_up(ProjectFolder(ProjectFiles(tree), folder)):
                step = {key: value for key, value in step.items() if value != ""}
                if step not in steps:
                    steps.append(step)
    return PreparedJob({"runs-on": "ubuntu-latest", "timeout-minutes": 60, "steps": steps})

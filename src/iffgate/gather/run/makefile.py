"""The usual targets of a Makefile, for a project in which nothing else finds the tests."""

import re
from collections.abc import Iterator

from iffgate.core.facts.runs import CommandKind
from iffgate.gather.run.jobs import Job
from iffgate.gather.run.project_folder import Project

MANIFESTS = r"(GNUm|M|m)akefile"
TOOLS = ()
_TARGETS: dict[CommandKind, tuple[str, ...]] = {
    "lint": ("lint",),
    "build": ("build", "all"),
    "tests": ("test", "tests", "check"),
}


def detect(project: Project) -> Iterator[Job]:
    where = project.saying(MANIFESTS) or ""
    rules = re.findall(r"(?m)^([\w -]+):(?!:?=)", project.tree.text(where) or "")
    targets = {target for rule in rules for target in rule.split()}
    lines = {kind: f"make {name}" for kind, names in _TARGETS.items() for name in reversed(names) if name in targets}
    for kind, line in lines.items():
        yield project.plain_job(line.replace(" ", "-"), kind, line, f"{where} has that target")

"""Conditions that rest on which files a pull request changes, through the action `dorny/paths-filter`."""

import re
from collections.abc import Mapping

from iffgate.gather.checks.formats import Unreadable, items, parse, table, text_of
from iffgate.gather.checks.workflow import Workflow

PathFilters = Mapping[str, list[str]]
"""The patterns behind each output, by the output's name."""

_OUTPUT = r"(?:needs|steps)\.[\w-]+\.outputs\.([\w-]+)"


def path_filters(workflow: Workflow) -> PathFilters:
    filters: dict[str, list[str]] = {}
    for step in workflow.steps:
        if step.action == "dorny/paths-filter":
            try:
                named = table(parse("filters.yml", step.input("filters"))[0])
            except Unreadable:
                continue
            for name, entries in named.items():
                globs = (glob for entry in items(entries) for glob in items(list(table(entry).values()) or entry))
                filters[name] = list(map(text_of, globs))
    for job in workflow.jobs.values():
        for output, value in table(job.data, "outputs").items():
            if patterns := [glob for name in re.findall(_OUTPUT, text_of(value)) for glob in filters.get(name, ())]:
                filters[output] = patterns
    return filters


def paths_asked_for(condition: str, filters: PathFilters) -> list[str]:
    """Returns the patterns of which a changed file must match one. Empty if the condition asks something else."""
    if "!(" in condition or "&&" in condition:
        return []
    asked = re.findall(rf"{_OUTPUT} == 'true'", condition)
    return [glob for name in asked for glob in filters.get(name, ())]

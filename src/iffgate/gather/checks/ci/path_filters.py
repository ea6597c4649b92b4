"""Conditions that rest on which files a pull request changes, through `dorny/paths-filter` or a script."""

import re
from collections.abc import Mapping

from iffgate.gather.checks.formats import Unreadable, items, parse, table, text_of
from iffgate.gather.checks.workflow import Workflow

PathFilters = Mapping[str, list[str]]
"""The patterns behind each output, by the output's name. `steps.ID` or `needs.ID` stands for one that is not read."""

_OUTPUT = r"(?:needs|steps)\.[\w-]+\.outputs\.([\w-]+)"
_SOURCE = r"\b(?:needs|steps)\.[\w-]+"
_LISTS_CHANGES = re.compile(
    r"git diff.*--name-|/pulls/.*/files|gh pr (diff|view.*files)|/changed-files$|^\./\S*change(?!log)"
)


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
        elif _LISTS_CHANGES.search(step.run or step.action):
            filters[f"steps.{step.text('id')}"] = []
    for job in workflow.jobs.values():
        for output, value in table(job.data, "outputs").items():
            if patterns := [glob for name in re.findall(_OUTPUT, text_of(value)) for glob in filters.get(name, ())]:
                filters[output] = patterns
            elif asks_unread_filter(text_of(value), filters):
                filters[f"needs.{job.id}"] = []
    return filters


def asks_unread_filter(condition: str, filters: PathFilters) -> bool:
    """Tells whether it rests only on steps that list the changed files and sort them in their own way."""
    sources = re.findall(_SOURCE, condition)
    return bool(sources) and all(source in filters for source in sources) and "&&" not in condition


def paths_asked_for(condition: str, filters: PathFilters) -> list[str]:
    """Returns the patterns of which a changed file must match one. Empty if the condition asks something else."""
    if "!(" in condition or "&&" in condition:
        return []
    asked = re.findall(rf"{_OUTPUT} == 'true'", condition)
    return [glob for name in asked for glob in filters.get(name, ())]

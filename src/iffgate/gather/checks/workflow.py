"""A GitHub workflow as it is written. Nothing is worked out or followed here, so this module loads quickly."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Self

from iffgate.core.facts.change import Snapshot
from iffgate.gather.checks.formats import dig, items, table, text_of
from iffgate.util.errors import UsageError
from iffgate.util.records import record
from iffgate.util.yaml_text import YamlText

WORKFLOW_PATH = re.compile(r"\.github/workflows/[^/]+\.ya?ml")


@record
class WorkflowPart:
    """A value of the wrong type reads as an empty one."""

    data: Mapping[str, Any]
    """Its keys as they are written."""
    document: YamlText
    keys: tuple[str | int, ...]
    """The way to it from the top of the file."""

    def line(self, *keys: str | int) -> int:
        """Returns the line where it starts, or where one of its keys does."""
        return self.document.line((*self.keys, *keys))

    def text(self, key: str) -> str:
        return text_of(self.data.get(key))

    @cached_property
    def written(self) -> str:
        """All its keys and values as one text, to search in."""
        return str(self.data)

    @property
    def name(self) -> str:
        return self.text("name")

    @property
    def uses(self) -> str:
        return self.text("uses")

    @property
    def condition(self) -> str:
        return self.text("if")

    @cached_property
    def inputs(self) -> Mapping[str, Any]:
        return table(self.data, "with")

    @property
    def permissions(self) -> Any:
        return self.data.get("permissions")

    @property
    def runs_after_failure(self) -> bool:
        return bool(re.search(r"always\(\)|!\s*cancelled\(\)|failure\(\)", self.condition))


class WorkflowStep(WorkflowPart):
    @cached_property
    def run(self) -> str:
        return self.text("run")

    @cached_property
    def action(self) -> str:
        """The action that it uses, without its version."""
        return self.uses.partition("@")[0]

    def input(self, name: str, default: str = "") -> str:
        return (text_of(self.inputs.get(name)) or default).strip()


class StepList(WorkflowPart):
    """A job, or the `runs` of a composite action."""

    @cached_property
    def steps(self) -> tuple[WorkflowStep, ...]:
        return tuple(
            WorkflowStep(table(step), self.document, (*self.keys, "steps", index))
            for index, step in enumerate(items(self.data, "steps"))
        )


class WorkflowJob(StepList):
    @property
    def id(self) -> str:
        return str(self.keys[-1])

    @property
    def matrix(self) -> Any:
        return dig(self.data, "strategy", "matrix")

    @property
    def needs(self) -> list[str]:
        return [text_of(name) for name in items(self.data, "needs")]


@record
class Workflow(WorkflowPart):
    path: str

    @classmethod
    def parse(cls, text: str, path: str) -> Self:
        """Raises UsageError, which names the file and the line."""
        document = YamlText(text, path)
        if not isinstance(document.data, dict | None):
            raise document.error([], "a workflow must be a mapping of keys to values")
        return cls(table(document.data), document, (), path)

    @property
    def name(self) -> str:
        """Its name as GitHub shows it."""
        return self.text("name") or self.path

    @property
    def triggers(self) -> Mapping[str, Any]:
        """Each event with its filters, however `on` is written."""
        return table(self.data, "on") or dict.fromkeys(map(text_of, items(self.data, "on")))

    def option(self, event: str, key: str) -> list[str]:
        """Returns one list under a trigger, such as the `types` of `pull_request`."""
        return [text_of(item) for item in items(self.triggers.get(event), key)]

    @cached_property
    def jobs(self) -> Mapping[str, WorkflowJob]:
        jobs = table(self.data, "jobs")
        return {name: WorkflowJob(table(job), self.document, ("jobs", name)) for name, job in jobs.items()}

    @property
    def steps(self) -> Iterator[WorkflowStep]:
        return (step for job in self.jobs.values() for step in job.steps)


def read_workflows(tree: Snapshot) -> tuple[list[Workflow], list[str]]:
    """Returns the workflows, and the errors of those that cannot be read."""
    workflows, errors = [], []
    for path in sorted(filter(WORKFLOW_PATH.fullmatch, tree.paths)):
        try:
            workflows.append(Workflow.parse(tree.text(path) or "", path))
        except UsageError as error:
            errors.append(str(error))
    return workflows, errors

"""A repository's workflows, as far as setting the gate up needs them."""

import re
from collections.abc import Iterator
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from iffgate.core.facts.change import Snapshot
from iffgate.util.errors import UsageError
from iffgate.util.yaml_text import YamlText

Permissions = dict[str, str] | str | None


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Step(_Part):
    uses: str = ""
    run: str | bool = ""
    condition: str | bool = Field("", alias="if")
    inputs: dict[str, Any] = Field({}, alias="with")

    def input(self, name: str, default: str = "") -> str:
        return str(self.inputs.get(name) or default).strip()

    @property
    def is_gate(self) -> bool:
        return bool(re.fullmatch(r"(?i)[^@]+/iffgate([@:].*)?", self.uses)) or (
            self.uses == "./" and "tests" in self.inputs
        )

    @property
    def artifact(self) -> str | None:
        """The name of the artifact that it uploads, as a glob."""
        if not self.uses.startswith("actions/upload-artifact@"):
            return None
        return re.sub(r"\$\{\{.*?\}\}", "*", self.input("name", "artifact"))

    @property
    def runs_after_failure(self) -> bool:
        return bool(re.search(r"always\(\)|!\s*cancelled\(\)|failure\(\)", str(self.condition)))


class Job(_Part):
    name: str = ""
    uses: str = ""
    permissions: Permissions = None
    strategy: Any = None
    steps: tuple[Step, ...] = ()


class Workflow(_Part):
    path: str
    name: str
    triggers: dict[str, Any] = Field({}, alias="on")
    permissions: Permissions = None
    jobs: dict[str, Job] = {}

    @classmethod
    def parse(cls, text: str, path: str) -> Self:
        document = YamlText(text, path)
        try:
            return cls.model_validate({"name": path, **dict(document.data or {}), "path": path})
        except ValidationError as error:
            problem = error.errors()[0]
            raise document.error(problem["loc"], f"{problem['loc'][-1]}: {problem['msg'].lower()}") from None
        except (TypeError, ValueError):
            raise document.error([], "a workflow must be a mapping of keys to values") from None

    @field_validator("triggers", mode="before")
    @classmethod
    def _by_event(cls, value: object) -> object:
        return {value: None} if isinstance(value, str) else dict.fromkeys(value) if isinstance(value, list) else value

    def option(self, event: str, key: str) -> list[str]:
        """One list under a trigger, such as the `types` of `pull_request`."""
        options = self.triggers.get(event)
        value = options.get(key, []) if isinstance(options, dict) else []
        return [str(item) for item in value] if isinstance(value, list) else [str(value)]

    @property
    def steps(self) -> Iterator[Step]:
        return (step for job in self.jobs.values() for step in job.steps)


def read_workflows(tree: Snapshot) -> tuple[list[Workflow], list[str]]:
    """The workflows, and the errors of those that cannot be read."""
    workflows, errors = [], []
    for path in sorted(path for path in tree.paths if re.fullmatch(r"\.github/workflows/[^/]+\.ya?ml", path)):
        try:
            workflows.append(Workflow.parse(tree.text(path) or "", path))
        except UsageError as error:
            errors.append(str(error))
    return workflows, errors

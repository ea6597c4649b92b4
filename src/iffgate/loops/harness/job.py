"""The job file: what to run, what its output must meet, and how that is delivered."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from iffgate.agent_text import Condition
from iffgate.gather.change.intent import parse_task
from iffgate.util.documents import Section
from iffgate.util.documents.load import load
from iffgate.util.errors import UsageError
from iffgate.util.text import read_document
from iffgate.util.yaml_text import YamlText, as_meant

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def duration(text: str) -> timedelta:
    if not (parts := re.fullmatch(r"(\d{1,4}) ?([mhdw])", text.strip())):
        raise ValueError(f"must be a number with m, h, d or w, such as 12h, and not {text!r}")
    return timedelta(**{_UNITS[parts[2]]: int(parts[1])})


@dataclass(frozen=True)
class DeclaredCondition(Section):
    """The parts of a `Condition` that a file can state."""

    contains: str | tuple[str, ...] = ()
    absent: str | tuple[str, ...] = ()
    pattern: str | tuple[str, ...] = ()
    schema: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        try:
            self.condition()
        except UsageError as error:
            raise ValueError(str(error)) from None

    def condition(self) -> Condition:
        return Condition(
            contains=self.contains, absent=self.absent, pattern=self.pattern, schema=self.schema, report=True
        )


@dataclass(frozen=True)
class Delivery(Section):
    branch: str | None = None
    """A new local branch, which gets the patch as one commit."""
    command: str | None = None
    """A shell command, which gets the output on standard input."""

    def __post_init__(self) -> None:
        if not (self.branch or self.command):
            raise ValueError("give a branch, a command or both")


@dataclass(frozen=True)
class ScheduledJob(Section):
    run: str
    output: Literal["patch", "message"]
    deliver: Delivery
    version: Literal[1] = 1
    task: str = ""
    condition: DeclaredCondition = field(default_factory=DeclaredCondition)
    base: str | None = None
    every: str = "0m"
    expires: str = "7d"
    max_runs: int = 20
    budget_tokens: int = 250_000
    minutes: float = 30

    def __post_init__(self) -> None:
        for key, text in (("every", self.every), ("expires", self.expires)):
            try:
                duration(text)
            except ValueError as error:
                raise ValueError(f"{key} {error}") from None
        for key, most in (("max_runs", 10_000), ("budget_tokens", 10**12), ("minutes", 10_000)):
            if not 0 < getattr(self, key) <= most:
                raise ValueError(f"{key.replace('_', '-')} must be more than 0, and at most {most:,}")
        if self.output == "message" and not self.condition.condition().asks_something:
            raise ValueError("condition needs contains, pattern or schema: without one, any message would pass")
        if self.output == "message" and self.deliver.branch:
            raise ValueError("deliver needs a command for a message; only a patch can go to a branch")

    @property
    def digest(self) -> str:
        """Names all that a verification rests on. A new schedule or limit leaves it as it was."""
        terms = (self.run, self.output, self.task, self.base, *vars(self.deliver).values())
        return sha256(ascii((terms, vars(self.condition))).encode()).hexdigest()


def read_job(path: Path) -> ScheduledJob:
    job = load(ScheduledJob, YamlText(as_meant(read_document(path)), str(path)))
    if problems := parse_task(job.task, f"the task in {path}").problems:
        raise UsageError(problems[0])
    return job

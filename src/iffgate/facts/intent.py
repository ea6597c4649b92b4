"""What was asked for (the task), and what the author says was done (the description)."""

from dataclasses import dataclass
from typing import Literal

TaskKind = Literal["fix", "feature", "refactor"]


@dataclass(frozen=True)
class DoneCheck:
    """One machine-checkable criterion from a task's `iffgate` block."""

    kind: Literal["test", "changes", "untouched", "command"]
    target: str
    """A pattern over test ids, a pattern over paths, or the name of a command in the policy."""

    def __str__(self) -> str:
        return f"{self.kind}: {self.target}"

    def names_test(self, test_id: str) -> bool:
        """`*` is the only wildcard, since brackets are part of test ids. A bare name covers its parameters."""
        if self.kind != "test":
            return False
        ends = {test_id, test_id.partition("[")[0]}
        return any(_wildcard_match(self.target, n) for end in ends for n in (end, end.rpartition("::")[2]))


def _wildcard_match(pattern: str, name: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]"))


@dataclass(frozen=True)
class Task:
    source: str
    """A file name or issue numbers, to show."""
    text: str
    kind: TaskKind | None = None
    done: tuple[DoneCheck, ...] = ()
    checklist: tuple[str, ...] = ()
    """Criteria in words."""
    problems: tuple[str, ...] = ()
    """Why an `iffgate` block could not be read."""


@dataclass(frozen=True)
class Intent:
    task: Task | None = None
    description: str = ""
    """The author's claims: checked, never believed."""
    dependencies: tuple[str, ...] = ()
    """What `Depends-On:` lines name: `#12`, `owner/repo#12`, `check NAME`, `label NAME`, or free words."""
    promises_same_behaviour: bool = False

    @property
    def kind(self) -> TaskKind | None:
        return self.task.kind if self.task else None

    def names_test(self, test_id: str) -> bool:
        """Whether the task asks for this test to pass."""
        return self.task is not None and any(check.names_test(test_id) for check in self.task.done)

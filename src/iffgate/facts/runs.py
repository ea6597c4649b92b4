"""What running the project's commands showed."""

from dataclasses import dataclass
from typing import Literal

CommandKind = Literal["lint", "types", "build", "tests", "check"]


@dataclass(frozen=True)
class CommandRun:
    """One command, run on the head."""

    name: str
    kind: CommandKind
    shown: str
    """The command line, or what a check without one looks at."""
    why: str
    """What it was detected from."""
    passed: bool | None
    """None where it gave no answer: a missing tool, a time-out, no report."""
    named: bool = False
    """Whether the policy names it."""
    reported: bool = False
    """Whether its report explains its exit status, so that `tests` or `lint` judges it."""
    cause: str = ""
    output: str = ""
    passed_at_base: bool | None = None


@dataclass(frozen=True)
class RunFacts:
    commands: tuple[CommandRun, ...] = ()

    def passed(self, name: str) -> bool | None:
        """Whether a command passed; None if it was not run, or gave no answer."""
        return next((command.passed for command in self.commands if command.name == name), None)

"""Runs test files that are in neither commit, on the base or on the head, with the project's own test commands."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

from iffgate.core.evidence import Evidence
from iffgate.gather.run.detect import detect
from iffgate.gather.run.executor import Attempt, Confine, Executor
from iffgate.gather.run.project_command import ProjectCommand, Selection
from iffgate.gather.run.stages import Workbench, head_runs
from iffgate.util.git import Repository
from iffgate.util.text import quoted

__all__ = ["Attempt", "Confine", "NewTestRunner", "open_test_runner", "test_commands"]


class NewTestRunner:
    """One scratch tree. Each run starts from a clean copy of the base or the head."""

    def __init__(self, executor: Executor, commands: Sequence[ProjectCommand]) -> None:
        self._executor, self._commands = executor, commands
        self.tree: Path = executor.place.tree
        """The scratch tree, which the tests may write to."""
        self.reports: Path = executor.place.output
        """The folder for reports, which must be writable too. It is made anew for each run."""
        self.readable: Sequence[Path] = [*executor.place.checkouts, executor.place.cache, Path(__file__).parents[2]]
        """Where the project's installed packages and iffgate's plug-ins lie."""

    def can_run(self, path: str) -> bool:
        """Tells whether a test command would take a file of this name for a test file."""
        return any(command.holds_tests(path) for command in self._commands)

    def run(
        self,
        files: Mapping[str, bytes],
        side: Literal["base", "head"],
        *,
        seconds: float,
        names: Sequence[str] = (),
        confine: Confine | None = None,
    ) -> Attempt:
        """Adds the files to one side and runs them. `names` are their tests, for runners that select by name."""
        able = [command for command in self._commands if all(map(command.holds_tests, files))]
        if not able:
            return Attempt(None, problem=f"no test command of the project runs {quoted(', '.join(files))}")
        command = max(able, key=lambda command: len(command.folder))
        state = self._executor.base if side == "base" else self._executor.head
        self._executor.confine = confine
        return self._executor.run(
            command, replace(state, edits=files), Selection(tuple(files), tuple(names), outside_the_suite=True), seconds
        )


def test_commands(evidence: Evidence) -> list[tuple[str, str]]:
    """Returns the tool and the folder of each test command. It runs nothing, and needs no earlier run."""
    commands = detect(evidence.change.target_tree, evidence.policy.commands)
    return [(command.tool.name, command.folder) for command in commands if command.tool and command.kind == "tests"]


@contextmanager
def open_test_runner(evidence: Evidence, repository: Repository) -> Iterator[NewTestRunner]:
    """Use it after the commands stage, which finds out which test commands work."""
    with Workbench(evidence, repository) as bench:
        yield NewTestRunner(bench.executor, [command for command, _ in head_runs(evidence, bench.affected)])

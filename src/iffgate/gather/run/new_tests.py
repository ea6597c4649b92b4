"""Runs test files that are in neither commit, on the base or on the head, with the project's own test commands."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

from iffgate.core.evidence import Evidence
from iffgate.gather.run.executor import Attempt, Bench, Confine, open_bench
from iffgate.gather.run.jobs import Job, Selection
from iffgate.gather.run.stages import head_runs, jobs_for
from iffgate.util.git import Repository
from iffgate.util.text import quoted

__all__ = ["Attempt", "Confine", "NewTestRunner", "open_test_runner", "test_commands"]


class NewTestRunner:
    """One scratch tree. Each run starts from a clean copy of the base or the head."""

    def __init__(self, bench: Bench, jobs: Sequence[Job]) -> None:
        self._bench, self._jobs = bench, jobs
        self.tree: Path = bench.root
        """The scratch tree, which the tests may write to."""
        self.reports: Path = bench.out
        """The folder for reports, which must be writable too. It is made anew for each run."""
        self.readable: Sequence[Path] = [*bench.toolchain.checkouts, bench.toolchain.cache, Path(__file__).parents[2]]
        """Where the project's installed packages and iffgate's plug-ins lie."""

    def can_run(self, path: str) -> bool:
        """Tells whether a test command would take a file of this name for a test file."""
        return any(job.holds_tests(path) for job in self._jobs)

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
        able = [job for job in self._jobs if all(map(job.holds_tests, files))]
        if not able:
            return Attempt(None, problem=f"no test command of the project runs {quoted(', '.join(files))}")
        job = max(able, key=lambda job: len(job.folder))
        state = self._bench.base if side == "base" else self._bench.head
        self._bench.confine = confine
        return self._bench.run(job, replace(state, edits=files), Selection(tuple(files), tuple(names)), seconds)


def test_commands(evidence: Evidence) -> list[tuple[str, str]]:
    """Returns the tool and the folder of each test command. It runs nothing, and needs no earlier run."""
    return [(job.tool.name, job.folder) for job in jobs_for(evidence) if job.tool and job.kind == "tests"]


@contextmanager
def open_test_runner(evidence: Evidence, repository: Repository) -> Iterator[NewTestRunner]:
    """Use it after the commands stage, which finds out which test commands work."""
    with open_bench(evidence.change, repository, jobs_for(evidence)) as bench:
        yield NewTestRunner(bench, _reporting(evidence))


def _reporting(evidence: Evidence) -> list[Job]:
    if not evidence.runs:
        return []
    return [job for job, _ in head_runs(jobs_for(evidence), evidence.runs, evidence.reports)]

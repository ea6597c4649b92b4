"""Runs any of the project's commands on any state of the change, and reads what it reports."""

import logging
import os
import re
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from iffgate.core.facts.change import Change
from iffgate.core.facts.reports import Case, LintReport, ReportKind, Reports, Status
from iffgate.gather.reports.gather import find_reports, read_reports
from iffgate.gather.run import stale_code
from iffgate.gather.run.caches import build_cache, path_key
from iffgate.gather.run.checkout_files import Borrowed
from iffgate.gather.run.jobs import EVERYTHING, REPORT, Job, Selection
from iffgate.gather.run.toolchain import Toolchain
from iffgate.gather.run.worktree import State, Worktree
from iffgate.util import process
from iffgate.util.git import Repository
from iffgate.util.scratch import remove, scratch_folder
from iffgate.util.text import count, decode, one_line, printable, quoted

MAX_REPORT_BYTES = 128 << 20
_SHOWN_LINES = 40
_PATIENCE_SECONDS, _PATIENCE_FACTOR = 120, 10
_CANNOT_EXECUTE = (126, 127)
_MISSING_TOOL = (
    r"(?m)(?:^\S*sh: (?:(?:line )?\d+: )?(\S+): (?:command )?not found|^\S*python[\d.]*: No module named (\S+)$"
    r"|^error: no such command: .(\w+)|^make\S*: (\S+): (?:No such file or directory|Command not found)$)"
)

Confine = Callable[[Sequence[str], dict[str, str]], tuple[Sequence[str], dict[str, str]]]
"""Takes a command's words and environment, and returns those that run it inside a sandbox."""

log = logging.getLogger("iffgate")


@dataclass(frozen=True)
class Attempt:
    """One run of one command."""

    exit_code: int | None
    reports: Reports = field(default_factory=Reports)
    output: str = ""
    """Its last lines."""
    problem: str = ""
    """Why it gave no answer."""
    seconds: float = 0
    failure: str = ""
    """What failed, where the exit status does not say."""
    timed_out: bool = False

    @cached_property
    def passed(self) -> frozenset[str]:
        failed = {case.id for case in self.failures}
        ran = (test for test, status in self.reports.outcomes() if status in (Status.PASSED, Status.FLAKY))
        return frozenset(ran) - failed

    @property
    def failures(self) -> list[Case]:
        """Failed tests, and suites that failed outside any test."""
        return [*self.cases(Status.FAILED), *(case for report in self.reports.tests for case in report.run_failures)]

    def patience(self, job: Job) -> float:
        """How long the same tests may take on other code, where they may well hang."""
        return min(job.seconds, round(_PATIENCE_SECONDS + _PATIENCE_FACTOR * self.seconds))

    def cases(self, status: Status) -> list[Case]:
        return [case for report in self.reports.tests for case in report.cases if case.status is status]


class Bench:
    """One scratch tree, which is put into the state that each run asks for."""

    def __init__(self, change: Change, repository: Repository, jobs: Sequence[Job], folder: Path) -> None:
        self.change = change
        self.head = State("", change.head_tree, change.head or repository.commit("HEAD"))
        self.base = State("on the base", change.base_tree, change.base)
        self.doubts: dict[str, None] = {}
        self.root = folder / "tree" / (repository.root.name or "project")
        self.root.parent.mkdir()
        self.out = folder / "out"
        self._borrowed = Borrowed(repository, change.head_tree, jobs)
        self._worktree = Worktree(repository, self.root, self._borrowed)
        self.toolchain = Toolchain(change, self._borrowed.checkouts, self.root, build_cache(folder))
        self.confine: Confine | None = None
        self._state: State | None = None
        self._built: set[tuple[str, str]] = set()

    def _put(self, state: State) -> None:
        if state is not self._state:
            self._state, self._built = None, set()
            self._worktree.put(state)
            self._state = state

    def reset(self) -> None:
        self._state = None

    def prepare(self, job: Job, state: State, seconds: float | None = None) -> Attempt | None:
        """Makes the tree ready for a job. Gives the attempt that failed to, if any."""
        self._put(state)
        if not (self.root / job.folder).is_dir():
            return Attempt(None, problem=f"there is no folder {quoted(job.folder)}")
        remove(self.out)
        self.out.mkdir()
        for stale in self._own(find_reports(_report_globs(job), self.root / job.folder).paths):
            stale.unlink()
        if not job.build or (job.folder, job.build) in self._built:
            return None
        built = self._execute(job, job.build, seconds)
        return self.concluded(built) if built.exit_code != 0 else None

    def environment(self, job: Job) -> dict[str, str]:
        environment = self.toolchain.environment(job, self.out / "strays")
        side = "base" if self._state is self.base else "head"  # mypy tells files apart by their size and second
        return environment | {"MYPY_CACHE_DIR": str(self.toolchain.cache / f"mypy-{side}")}

    def run(self, job: Job, state: State, selection: Selection = EVERYTHING, seconds: float | None = None) -> Attempt:
        if present := tuple(file for file in selection.files if file in state.paths):
            selection = replace(selection, files=present)
        log.info(" ".join(filter(None, ("running", job.name, _extent(selection), state.label))))
        if failed := self.prepare(job, state, seconds):
            return failed
        report = self.out / f"report{job.tool.suffix if job.tool else '.txt'}"
        finished = self._execute(job, job.command(str(report), selection), seconds)
        attempt = self.concluded(finished)
        if attempt.problem:
            return attempt
        if job.kind == "tests":
            self._note_doubts(job, state, finished)
        return replace(attempt, reports=self._reports(job, state, report, finished))

    def concluded(self, finished: process.Finished) -> Attempt:
        text = "\n".join(filter(None, (finished.output[-20_000:].rstrip(), finished.errors[-20_000:].rstrip())))
        output = "\n".join(
            line[:400] for line in printable(decode(self._relative(text.encode()))).split("\n")[-_SHOWN_LINES:]
        )
        problem = finished.problem or _why_no_answer(finished.exit_code, output)
        return Attempt(
            None if problem else finished.exit_code,
            Reports(),
            output,
            problem,
            finished.seconds,
            timed_out=finished.timed_out,
        )

    def _execute(self, job: Job, line: str, seconds: float | None) -> process.Finished:
        words: Sequence[str] = ["/bin/sh", "-c", line]
        environment = self.environment(job)
        if self.confine:
            words, environment = self.confine(words, environment)
        finished = process.run(
            words,
            self.root / job.folder,
            seconds=seconds or job.seconds,
            environment=environment,
            merge_errors=job.tool is None or job.tool.reports_on_stderr,
            limit=MAX_REPORT_BYTES if _reports_in_output(job) else process.MAX_OUTPUT_BYTES,
        )
        if finished.exit_code == 0:
            self._built.add((job.folder, line))
        return finished

    def _note_doubts(self, job: Job, state: State, finished: process.Finished) -> None:
        found = list(stale_code.python_strays(job, self.out / "strays")) if finished.exit_code in (0, 1) else []
        if state is self.head:
            found += stale_code.stand_ins(job, self.change, self._borrowed, self.root)
        self.doubts |= dict.fromkeys(found)

    def _reports(self, job: Job, state: State, report: Path, finished: process.Finished) -> Reports:
        kind: ReportKind = "tests" if job.kind == "tests" else "lint"
        patterns = _report_globs(job)
        if _reports_in_output(job) and not finished.cut:
            remove(report)  # the command may have put a link there
            report.write_text(finished.output, errors="replace")
        if not patterns.get(kind) and (job.tool or report.exists()):
            patterns[kind] = [str(report)]
        files = find_reports(patterns, self.root / job.folder)
        for file in self._own(files.paths):
            file.write_bytes(self._relative(file.read_bytes()))
        read = read_reports(files, state)
        if job.tool and kind == "lint" and not read.lint and finished.exit_code == 0:
            return Reports(lint=(LintReport(job.name, "gcc", tool=job.tool.name),))  # most say nothing when all is well
        gaps = (replace(gap, source=f"{job.name} report") for gap in read.gaps if job.tool or job.named)
        return Reports(
            tuple(replace(one, source=job.name) for one in read.tests),
            tuple(replace(one, source=job.name) for one in read.lint),
            tuple(replace(one, source=job.name) for one in read.coverage),
            tuple(gaps),
        )

    def _own(self, files: Iterable[Path]) -> list[Path]:
        """A link among them could lead to the checkout."""
        return [file for file in files if file.is_file() and file.resolve().is_relative_to(self.out.parent)]

    def _relative(self, data: bytes) -> bytes:
        """Paths as the repository names them, so that a result does not depend on where the scratch tree was."""
        root = os.fsencode(self.root) + b"/"
        return data.replace(b"file://" + root, b"").replace(root, b"")


@contextmanager
def open_bench(change: Change, repository: Repository, jobs: Sequence[Job]) -> Iterator[Bench]:
    with scratch_folder(f"run-{path_key(repository.git_dir)}") as folder:
        yield Bench(change, repository, jobs, folder)


def _why_no_answer(exit_code: int | None, output: str) -> str:
    """Some failures are the machine's, and say nothing about the change."""
    last_lines = output.split("\n")[-6:]
    if not exit_code:
        return ""
    if missing := re.search(_MISSING_TOOL, "\n".join(last_lines)):
        return f"{quoted(next(filter(None, missing.groups())))} is not installed"
    if exit_code in _CANNOT_EXECUTE:
        return f"it could not be started: {one_line(last_lines[-1])}"
    if exit_code == 128 + signal.SIGKILL:
        return "it was killed, perhaps for lack of memory"
    return "the disk is full" if "No space left on device" in output else ""


def _report_globs(job: Job) -> dict[ReportKind, Sequence[str]]:
    """The reports that it writes into the project."""
    own = [job.tool.writes] if job.tool and job.tool.writes else []
    if not job.named:
        return {"tests": own}
    return {"tests": job.named.tests or own, "lint": job.named.lint, "coverage": job.named.coverage}


def _reports_in_output(job: Job) -> bool:
    if job.tool:
        return REPORT not in job.tool.reporting and not job.tool.writes
    return job.kind == "tests" and not job.named  # `make test` may well print TAP


def _extent(selection: Selection) -> str:
    if selection.names:
        return f"({count(len(selection.names), 'test')})"
    return f"({count(len(selection.files), 'file')})" if selection.files else ""

"""Runs any of the project's commands on any state of the change, and reads what it reports."""

import os
import re
import shutil
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import field, replace
from functools import cached_property
from pathlib import Path

from iffgate.core.facts.change import Change, Role
from iffgate.core.facts.reports import Case, Gap, LintReport, ReportKind, Reports, Status
from iffgate.core.roles import role_of
from iffgate.gather.reports.gather import find_reports, read_reports
from iffgate.gather.run import stale_code
from iffgate.gather.run.caches import build_cache, path_key
from iffgate.gather.run.checkout_files import CheckoutFiles
from iffgate.gather.run.environment import Environments, plug_in_variables
from iffgate.gather.run.project_command import EVERYTHING, ProjectCommand, Selection
from iffgate.gather.run.support import Workplace, all_support, any_pattern, support_for
from iffgate.gather.run.worktree import State, Worktree
from iffgate.util import process
from iffgate.util.git import Repository
from iffgate.util.log import log
from iffgate.util.records import record
from iffgate.util.scratch import remove, scratch_folder
from iffgate.util.text import count, decode, one_line, printable, quoted

MAX_REPORT_BYTES = 128 << 20
_SHOWN_LINES = 40
_SPARE_SECONDS, _SLOWDOWN = 20, 3
_COVERAGE = r"(?i)(?<![a-z])cov|coverage|\b(nyc|c8)"
_CANNOT_EXECUTE = (126, 127)
_MISSING_PROGRAM = (
    r"^\S*sh: (?:(?:line )?\d+: )?(\S+): (?:command )?not found"
    r"|^make\S*: (\S+): (?:No such file or directory|Command not found)$"
)

Confine = Callable[[Sequence[str], dict[str, str]], tuple[Sequence[str], dict[str, str]]]
"""Takes a command's words and environment, and returns those that run it inside a sandbox."""


@record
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
    passing_alone: tuple[str, ...] = ()
    """The failed tests that pass when only their files run, under a runner that gives files no fixed order."""

    @cached_property
    def passed(self) -> frozenset[str]:
        failed = {case.id for case in self.failures}
        ran = (test for test, status in self.reports.outcomes() if status in (Status.PASSED, Status.FLAKY))
        return frozenset(ran) - failed

    @property
    def failures(self) -> list[Case]:
        """Failed tests, and suites that failed outside any test."""
        return [*self.cases(Status.FAILED), *(case for report in self.reports.tests for case in report.run_failures)]

    def time_limit(self, command: ProjectCommand) -> float:
        """Returns how long the same tests may take on other code, where they may well hang."""
        return min(command.seconds, round(_SPARE_SECONDS + _SLOWDOWN * self.seconds))

    def cases(self, status: Status) -> list[Case]:
        return [case for report in self.reports.tests for case in report.cases if case.status is status]


class Executor:
    """One scratch tree, which is put into the state that each run asks for."""

    def __init__(
        self, change: Change, repository: Repository, commands: Sequence[ProjectCommand], folder: Path
    ) -> None:
        self.change = change
        self.head = State("", change.head_tree, change.head or repository.commit("HEAD"))
        self.base = State("on the base", change.base_tree, change.base)
        self.doubts: dict[str, None] = {}
        self.base_runs: dict[str, Attempt] = {}
        self.needed_builds: dict[tuple[str, str], str] = {}
        """Each build that a command could not do without, with the kind of that command."""
        self.confine: Confine | None = None
        self.keeps_coverage = any(
            each.named or (each.kind != "tests" and re.search(_COVERAGE, each.line)) for each in commands
        )
        self.checkout_files = CheckoutFiles(repository, change.head_tree, commands)
        tree = folder / "tree" / (repository.root.name or "project")
        tree.parent.mkdir()
        self.place = Workplace(change, self.checkout_files.checkouts, tree, folder / "out", build_cache(folder))
        self.environments = Environments(self.place)
        self._worktree = Worktree(repository, tree, self.checkout_files)
        self._has_threshold: dict[str, bool] = {}
        self._state: State | None = None
        self._built: set[tuple[str, str]] = set()

    def _put(self, state: State) -> None:
        if state is not self._state:
            self._state, self._built = None, set()
            self._worktree.put(state)
            for support in all_support():
                support.supply(self.place, state)
            self._state = state

    def reset(self) -> None:
        """Makes the next run start from a clean tree."""
        self._state = None

    def prepare(self, command: ProjectCommand, state: State) -> Attempt | None:
        """Makes the tree ready for a command. Returns the attempt that failed to, if any."""
        self._put(state)
        if not (self.place.tree / command.folder).is_dir():
            return Attempt(None, problem=f"there is no folder {quoted(command.folder)}")
        for installation in self.environments.installations(command):
            if installation.generated:
                self._add_missing(installation.generated)
        remove(self.place.output)
        self.place.output.mkdir()
        for stale in self._own(find_reports(_report_globs(command), self.place.tree / command.folder).paths):
            stale.unlink()
        if not command.build or command.build_key(command.build) in self._built:
            return None
        built = self._execute(command, command.build, self.environment(command), command.seconds)
        return replace(self.concluded(built), timed_out=False) if built.exit_code != 0 else None

    def _add_missing(self, files: Path) -> None:
        for file in filter(Path.is_file, files.rglob("*")):
            copy = self.place.tree / file.relative_to(files)
            if not os.path.lexists(copy) and copy.parent.is_dir() and copy.parent.resolve() == copy.parent:
                shutil.copy(file, copy)

    def environment(self, command: ProjectCommand) -> dict[str, str]:
        return self.environments.variables(command, self._state or self.head)

    def run(
        self, command: ProjectCommand, state: State, selection: Selection = EVERYTHING, seconds: float | None = None
    ) -> Attempt:
        """Runs a selection of the command's tests on a state, and reads the reports."""
        if present := tuple(file for file in selection.files if file in state.paths):
            selection = replace(selection, files=present)
        selection = command.scoped(selection)
        log.info(" ".join(filter(None, ("running", command.name, _extent(selection), state.label))))
        if failed := self.prepare(command, state):
            return failed
        report = self.place.output / f"report{command.tool.suffix if command.tool else '.txt'}"
        environment = self.environment(command)
        # Only the two commits themselves are held to the project's coverage threshold.
        is_a_commit = not (state.from_other or state.edits or state.withheld)
        measuring = is_a_commit and selection == EVERYTHING and self._needs_coverage(command)
        if command.tool and command.tool.plug_in:
            environment |= plug_in_variables(self.place, selection, measuring)
        line = command.shell_line(report, selection, measuring)
        finished = self._execute(command, line, environment, seconds)
        attempt = self.concluded(finished)
        if attempt.problem:
            return attempt
        reports = self._reports(command, state, report, finished)
        if _is_plain_script(command) and not (finished.exit_code and is_a_commit):
            # Where it fails, its status alone counts: it may have failed for more than the tests that it lists.
            printed = self._reports(replace(command, kind="tests", named=None), state, report, finished)
            if any(printed.outcomes()) and not any(each.unfinished for each in printed.tests):
                reports = replace(reports, tests=printed.tests)
        if command.kind == "tests" or reports.tests:
            self._note_doubts(command, state, finished)
        return replace(attempt, reports=reports)

    def _needs_coverage(self, command: ProjectCommand) -> bool:
        """Tells whether coverage can fail the command, or another may read it. It often doubles a suite's time."""
        words = support_for(command.ecosystem).coverage_thresholds
        if self.keeps_coverage or not words:
            return True
        if command.ecosystem not in self._has_threshold:
            self._has_threshold[command.ecosystem] = any(
                role_of(path, self.change.roles) is not Role.DOCS and re.search(_COVERAGE, f"{path} {tree.text(path)}")
                for tree in (self.base.tree, self.head.tree)
                for path in tree.containing(words)
            )
        return self._has_threshold[command.ecosystem]

    def concluded(self, finished: process.Finished) -> Attempt:
        """Returns the attempt that a finished process stands for, without reports."""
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

    def _execute(
        self, command: ProjectCommand, line: str, environment: dict[str, str], seconds: float | None
    ) -> process.Finished:
        words: Sequence[str] = ["/bin/sh", "-c", line]
        if self.confine:
            words, environment = self.confine(words, environment)
        finished = process.run(
            words,
            self.place.tree / command.folder,
            seconds=seconds or command.seconds,
            environment=environment,
            merge_errors=command.tool is None or command.tool.reports_on_stderr,
            limit=MAX_REPORT_BYTES if _reports_in_output(command) else process.MAX_OUTPUT_BYTES,
        )
        if finished.exit_code == 0:
            self._built.add(command.build_key(line))
        return finished

    def _note_doubts(self, command: ProjectCommand, state: State, finished: process.Finished) -> None:
        found: list[str] = []
        if finished.exit_code in (0, 1):
            found += [sign for support in all_support() for sign in support.stray_code(command, self.place)]
        if state is self.head:
            found += stale_code.stand_ins(command, self.place, self.checkout_files)
        self.doubts |= dict.fromkeys(found)

    def _reports(self, command: ProjectCommand, state: State, report: Path, finished: process.Finished) -> Reports:
        kind: ReportKind = "tests" if command.kind == "tests" else "lint"
        patterns = _report_globs(command)
        if _reports_in_output(command) and not finished.cut:
            remove(report)  # the command may have put a link there
            report.write_text(finished.output, errors="replace")
        if command.tool and command.tool.plug_in and not patterns.get(kind):
            patterns[kind] = sorted(map(str, self.place.output.glob("report-*.xml"))) or [str(report)]
        if not patterns.get(kind) and (command.tool or report.exists()):
            patterns[kind] = [str(report)]
        files = find_reports(patterns, self.place.tree / command.folder)
        for file in self._own(files.paths):
            file.write_bytes(self._relative(file.read_bytes()))
        read = read_reports(files, state)
        if command.tool and kind == "lint" and not read.lint and finished.exit_code == 0:
            return Reports(
                lint=(LintReport(command.name, "gcc", tool=command.tool.name),)
            )  # most say nothing when all is well
        gaps = [self._renamed(gap, command) for gap in read.gaps if command.tool or command.named]
        return Reports(
            tuple(replace(one, source=command.name) for one in read.tests),
            tuple(replace(one, source=command.name) for one in read.lint),
            tuple(replace(one, source=command.name) for one in read.coverage),
            tuple(gaps),
        )

    def _renamed(self, gap: Gap, command: ProjectCommand) -> Gap:
        """Names a missing report after its command, and after the glob if the policy gave one."""
        globs = (*command.named.tests, *command.named.lint, *command.named.coverage) if command.named else ()
        source = f"{gap.source} of {command.name}" if gap.source in globs else f"{command.name} report"
        return replace(gap, source=source)

    def _own(self, files: Iterable[Path]) -> list[Path]:
        """Returns the files that really lie in the scratch folder. A link could lead to the checkout."""
        return [file for file in files if file.is_file() and file.resolve().is_relative_to(self.place.output.parent)]

    def _relative(self, data: bytes) -> bytes:
        """Rewrites paths as the repository names them, so that no result depends on where the scratch tree was."""
        root = os.fsencode(self.place.tree) + b"/"
        return data.replace(b"file://" + root, b"").replace(root, b"")


@contextmanager
def open_executor(change: Change, repository: Repository, commands: Sequence[ProjectCommand]) -> Iterator[Executor]:
    with scratch_folder(f"run-{path_key(repository.git_dir)}") as folder:
        yield Executor(change, repository, commands, folder)


def _why_no_answer(exit_code: int | None, output: str) -> str:
    """Some failures are the machine's, and say nothing about the change."""
    last_lines = output.split("\n")[-6:]
    if not exit_code:
        return ""
    patterns = f"{_MISSING_PROGRAM}|{any_pattern(lambda support: support.missing_tool)}"
    if missing := re.search(patterns, "\n".join(last_lines), re.MULTILINE):
        return f"{quoted(next(filter(None, missing.groups())))} is not installed"
    if exit_code in _CANNOT_EXECUTE:
        return f"it could not be started: {one_line(last_lines[-1])}"
    if exit_code == 128 + signal.SIGKILL:
        return "it was killed, perhaps for lack of memory"
    return "the disk is full" if "No space left on device" in output else ""


def _report_globs(command: ProjectCommand) -> dict[ReportKind, Sequence[str]]:
    """Returns the globs of the reports that it writes into the project."""
    own = [command.tool.writes] if command.tool and command.tool.writes else []
    if not command.named:
        return {"tests": own}
    return {"tests": command.named.tests or own, "lint": command.named.lint, "coverage": command.named.coverage}


def _is_plain_script(command: ProjectCommand) -> bool:
    """Tells whether the policy names a command of which nothing is known. It may print a report such as TAP."""
    return command.kind == "check" and command.named is not None and not command.tool


def _reports_in_output(command: ProjectCommand) -> bool:
    if command.tool:
        return command.tool.reports_in_output
    return command.kind == "tests" and not command.named  # `make test` may well print TAP


def _extent(selection: Selection) -> str:
    if selection.packages and not selection.names:
        return f"({count(len(selection.packages), 'package')})"
    if selection.names:
        return f"({count(len(selection.names), 'test')})"
    return f"({count(len(selection.files), 'file')})" if selection.files else ""

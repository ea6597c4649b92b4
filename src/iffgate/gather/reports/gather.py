"""From the files that globs matched to the reports of one commit. What gives no evidence is recorded as a `Gap`."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path

from iffgate.core.facts.change import Change, Snapshot
from iffgate.core.facts.reports import Gap, LintReport, Report, Reports, TestReport, is_empty, kind_of
from iffgate.core.report_paths import Origin, Paths
from iffgate.gather.change.diff import changed_files
from iffgate.gather.reports.committed import committed
from iffgate.gather.reports.errors import Empty, NotAReport, Unreadable
from iffgate.gather.reports.place import at_head, placed
from iffgate.gather.reports.read import read_report
from iffgate.gather.reports.search import ReportFiles, Search, find_reports
from iffgate.gather.reports.source import Hints
from iffgate.util.git import Repository
from iffgate.util.log import log
from iffgate.util.text import some

__all__ = ["ReportFiles", "find_reports", "read_base_reports", "read_head_reports", "read_reports"]

_REPORT_SUFFIXES = (".xml", ".trx", ".tap", ".json", ".jsonl", ".ndjson", ".sarif", ".info", ".lcov")
# These print nothing when they find nothing, so only the file's name can tell a clean run from a lost one.
_SILENT_TOOLS = r"(?<![a-z])(tsc|(go)?vet|staticcheck|flake8|pyflakes|pycodestyle|shellcheck|gcc|clang)(?![a-z])"
_SILENT_TOOLS += r"|mypy.*\.jsonl?$"


def read_reports(files: ReportFiles, tree: Snapshot) -> Reports:
    """Reads reports made on `tree`."""
    return _Gatherer(files, tree).reports()


def read_base_reports(
    files: ReportFiles, change: Change, repository: Repository, head: Reports | None = None
) -> Reports:
    """As `read_reports`, but a baseline that the change itself wrote is none."""
    _, by_change = committed(files.paths, change, repository)
    ids = {test_id: test_id for report in head.tests for test_id in report.passed} if head and files.paths else {}
    return _Gatherer(files, change.base_tree, by_change=by_change, hints=Hints(ids=ids)).reports()


def read_head_reports(files: ReportFiles, change: Change, repository: Repository, tested: str | None) -> Reports:
    """As `read_reports`, without reports that came from git, and with lines moved from the `tested` merge commit."""
    merge = repository.find_commit(tested) if tested and tested != change.head else None
    tree = repository.tree(merge) if merge else change.head_tree
    hints = Hints(covered={path.rpartition("/")[2] for path in change.by_path})
    reports = _Gatherer(files, tree, *committed(files.paths, change, repository), hints).reports()
    if merge and (reports.lint or reports.coverage or any(r.cases or r.run_failures for r in reports.tests)):
        to_head = changed_files(repository, merge, change.head_tree.id, change.roles)
        return at_head(reports, {file.old_path: file for file in to_head if file.old_path})
    return reports


class _Gatherer:
    def __init__(
        self,
        files: ReportFiles,
        tree: Snapshot,
        stale: Collection[Path] = (),
        by_change: Collection[Path] = (),
        hints: Hints | None = None,
    ) -> None:
        self._files, self._stale, self._by_change, self._hints = files, stale, by_change, hints
        self._paths = Paths(tree)
        self._read: dict[str, Report | Unreadable] = {}
        self._origin = cache(self._origin_of)

    def reports(self) -> Reports:
        found: dict[str, tuple[Path, Report]] = {}
        gaps: set[Gap] = set()
        for search in self._files.searches:
            for path, outcome in self._outcomes(search):
                if isinstance(outcome, Gap):
                    gaps.add(outcome)
                else:
                    found.setdefault(outcome.source, (path, outcome))
        each = [placed(report, self._paths, self._origin(path.parent)) for _, (path, report) in sorted(found.items())]
        return Reports(
            tuple(report for reports in each for report in reports.tests),
            tuple(report for reports in each for report in reports.lint),
            tuple(report for reports in each for report in reports.coverage),
            tuple(sorted(gaps, key=lambda gap: (gap.kind, gap.source, gap.cause))),
        )

    def _outcomes(self, search: Search) -> Sequence[tuple[Path, Report | Gap]]:
        outcomes = [(path, outcome) for path in search.paths for outcome in self._of_file(path, search)]
        if outcomes and (others := sorted(set(search.paths) - {path for path, _ in outcomes})):
            names = some([self._name(path) for path in others])
            log.info("%s also matches %s, left out as no such report", search.pattern, names)
        if not outcomes:
            cause = "matches no file" if search.wide else "does not exist"
            if search.paths:
                cause = f"matches no {'test' if search.kind == 'tests' else search.kind} report from a run"
            return [(self._files.folder, Gap(search.kind, self._name(self._files.folder / search.pattern), cause))]
        # One shard, or one outer class, may have had nothing to run.
        if all(isinstance(o, TestReport) and is_empty(o) for _, o in outcomes):
            outcomes += [(path, Gap("tests", outcome.source, "holds no tests")) for path, outcome in outcomes]
        return outcomes

    def _of_file(self, path: Path, search: Search) -> Iterator[Report | Gap]:
        """Yields nothing for a file that a wildcard caught and that is no such report."""
        if search.wide and path in self._stale:
            return
        name, report = self._name(path), self._report(path)
        if isinstance(report, Empty) and search.kind == "lint" and re.search(_SILENT_TOOLS, path.name.lower()):
            report = LintReport(name, "gcc")
        if isinstance(report, Unreadable):
            if not search.wide or _may_be_damaged(path, report, search):
                yield Gap(search.kind, name, str(report))
        elif kind_of(report) != search.kind:
            if not search.wide:
                yield Gap(search.kind, name, f"is a report of {kind_of(report)}, not of {search.kind}")
        elif path in self._by_change or path in self._stale:
            by = "by the change itself" if path in self._by_change else "to the repository"
            yield Gap(search.kind, name, f"is committed {by}, and no run has rewritten it", committed=True)
        else:
            yield report
            if report.unfinished:
                yield Gap(search.kind, name, report.unfinished)

    def _report(self, path: Path) -> Report | Unreadable:
        """Each file is read once, whichever names lead to it."""
        real = os.path.realpath(path)
        if real not in self._read:
            try:
                self._read[real] = read_report(path, self._name(path), self._hints)
            except Unreadable as error:
                self._read[real] = error.with_traceback(None)
        return self._read[real]

    def _name(self, path: Path) -> str:
        return path.as_posix().removeprefix(self._files.folder.as_posix() + "/")

    def _origin_of(self, report_folder: Path) -> Origin:
        """A tool runs where its report lies, or above; or else where iffgate was called."""
        here = self._files.folder.resolve()
        checkout = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
        inside = (f.relative_to(checkout) for f in (report_folder.resolve(), here) if f.is_relative_to(checkout))
        folders = (folder.as_posix() for start in inside for folder in (start, *start.parents) if folder.parts)
        return Origin(checkout.as_posix(), tuple(dict.fromkeys(folders)))


def _may_be_damaged(path: Path, error: Unreadable, search: Search) -> bool:
    """Whether a file that a wide glob caught could be a report of the kind that it was for."""
    if isinstance(error, NotAReport):
        return False
    if error.kind:
        return error.kind == search.kind
    unpacked = re.sub(r"\.(gz|bz2|xz|zst|zip)$", "", path.name.lower())
    return unpacked.endswith(_REPORT_SUFFIXES) or search.pattern.endswith(path.suffix or "\0")

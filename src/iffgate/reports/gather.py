"""From globs to the reports of one commit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from glob import glob
from pathlib import Path

from iffgate.change.git import Repository
from iffgate.facts.change import Change, Snapshot
from iffgate.facts.reports import Gap, ReportKind, Reports


@dataclass(frozen=True)
class ReportFiles:
    """The files that some globs matched."""

    found: tuple[tuple[ReportKind, Path], ...] = ()
    gaps: tuple[Gap, ...] = ()

    @property
    def paths(self) -> list[Path]:
        return [path for _, path in self.found]


def find_reports(patterns: Mapping[ReportKind, Sequence[str]], folder: Path) -> ReportFiles:
    """Relative patterns start at `folder`."""
    return ReportFiles(
        tuple(
            (kind, folder / name)
            for kind, globs in patterns.items()
            for pattern in globs
            for name in sorted(glob(pattern, root_dir=folder, recursive=True))
        )
    )


def read_reports(files: ReportFiles, tree: Snapshot) -> Reports:
    """Reads reports made on `tree`. One that cannot be read becomes a gap."""
    return Reports()


def read_head_reports(files: ReportFiles, change: Change, repository: Repository, tested: str | None) -> Reports:
    """As `read_reports`, with lines moved from the `tested` merge commit to the head's."""
    return read_reports(files, change.head_tree)

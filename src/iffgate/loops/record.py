"""What a run of `iffgate loop` leaves in the git folder, and `iffgate cost` learns from."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from iffgate.core.verdict import Verdict
from iffgate.loops.rounds import Round, Spend
from iffgate.loops.stops import Limits, Stop
from iffgate.util import files
from iffgate.util.errors import UsageError

RECORD = "run.json"
_MOST_RECENT = 50


@dataclass(frozen=True)
class LoopRecord:
    """This is also what `--format json` prints."""

    verdict: Verdict
    reason: str
    stop: Stop | None
    """None while the loop runs, and if it was interrupted."""
    why: str
    next: str
    rounds: int
    branch: str | None
    base: str
    maker: str
    spent: Spend
    budget: Limits
    transcript: str | None = None
    history: tuple[Round, ...] = ()
    kept_folder: str | None = None
    """The maker's folder, if it holds work that is not on the branch."""


def runs_folder(git_dir: Path) -> Path:
    return git_dir / "iffgate" / "loops"


def earlier_runs(git_dir: Path) -> Iterator[LoopRecord]:
    for path in sorted(runs_folder(git_dir).glob(f"*/{RECORD}"))[-_MOST_RECENT:]:
        with suppress(UsageError):  # an estimate can do without a damaged log
            yield files.load(path, LoopRecord)

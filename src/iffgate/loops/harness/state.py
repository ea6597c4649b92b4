"""All that a job knows, in one file. Every step ends by replacing it, so a kill leaves the last step's whole result."""

import fcntl
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from hashlib import sha256
from pathlib import Path

from iffgate.loops.rounds import Failure, Round, Spend
from iffgate.loops.stops import Stopped
from iffgate.util import files
from iffgate.util.errors import UsageError
from iffgate.util.log import log
from iffgate.util.text import printable


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


class Delivered(StrEnum):
    NO = "not-delivered"
    UNKNOWN = "unknown"
    """A delivery began, and nothing recorded its end."""
    FAILED = "failed"
    YES = "delivered"


@dataclass(frozen=True)
class Staged:
    file: str
    """The copy for people to read, in the job's folder."""
    base64: str
    at: str
    job: str
    """The digest of the job that made it."""
    spend: Spend

    @classmethod
    def of(cls, data: bytes, file: str, job: str, spend: Spend) -> "Staged":
        return cls(file, b64encode(data).decode(), now(), job, spend)

    @property
    def data(self) -> bytes:
        return b64decode(self.base64)


@dataclass(frozen=True)
class Verified:
    sha256: str
    """Of the output that was judged."""
    round: Round


@dataclass(frozen=True)
class State:
    source_revision: str | None = None
    staged: Staged | None = None
    verifier: Verified | None = None
    delivery: Delivered = Delivered.NO
    next_run: str | None = None
    """None for at once, or never if the job has stopped."""
    stopped: Stopped | None = None
    rounds: tuple[Round, ...] = ()
    """The runs since the last delivery or reset."""
    interrupted: int = 0
    """How many more were killed before they left anything."""
    findings: tuple[Failure, ...] = ()
    feedback: str = ""
    """The last run's findings, for the next one."""
    last_delivered: str | None = None

    @property
    def output_id(self) -> str:
        """The same output from the same revision has the same id."""
        return digest(f"{self.source_revision}\n".encode() + (self.staged.data if self.staged else b""))[:32]


@dataclass(frozen=True)
class JobFolder:
    """Everything that the harness writes for one job."""

    path: Path

    def load(self) -> State:
        file = self.path / "state.json"
        try:
            return files.load(file, State) if file.exists() else State()
        except UsageError as error:
            raise UsageError(f"{error}. `iffgate harness reset` sets it aside and starts afresh") from None

    def set_aside_if_damaged(self) -> None:
        """Renames a state file that cannot be read, so that the job can start afresh and nothing is lost."""
        try:
            self.load()
        except UsageError:
            kept = (self.path / "state.json").rename(self.path / f"state-{datetime.now(UTC):%Y%m%dT%H%M%S%f}.damaged")
            self.log(f"the state could not be read, and is kept as {kept.name}")
            log.warning("the state could not be read, and is kept as %s", kept)

    def save(self, state: State) -> State:
        files.save(self.path / "state.json", state)
        return state

    def log(self, event: str, detail: str = "") -> None:
        lines = (f"    {line}\n" for line in printable(detail).splitlines())
        files.append(self.path / "run.log", f"{now()} {printable(event)}\n{''.join(lines)}")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system frees the lock when its holder dies, so none is ever left behind."""
        self.path.mkdir(parents=True, exist_ok=True)
        with (self.path / "run.log").open("ab") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError(f"another run of this job is in progress; its log is {file.name}") from None
            yield

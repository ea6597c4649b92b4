"""Measures whole processes in turn, so that a slow moment of the machine falls on all of them alike."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

# The system charges a child with its parent's memory at the fork, so a tiny parent does the measuring.
_LAUNCHER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Invocation:
    command: Sequence[str | Path]
    folder: Path
    exit_code: int = 0
    """What a run that did the work ends with. Any other stops the benchmark."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    """Processor time, with that of the programs that it started."""
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mebibytes:.0f} MiB"


def measure(invocations: Sequence[Invocation], rounds: int) -> list[Cost]:
    """The median of each invocation, after one round that warms the caches."""
    runs = [[_run(invocation) for invocation in invocations] for _ in range(rounds + 1)][1:]
    return [
        Cost(median(cost.seconds for cost in costs), median(cost.mebibytes for cost in costs))
        for costs in zip(*runs, strict=True)
    ]


def _run(invocation: Invocation) -> Cost:
    command = [sys.executable, "-I", "-S", "-c", _LAUNCHER, *invocation.command]
    seconds, peak, exit_code = subprocess.check_output(command, cwd=invocation.folder, text=True).split()
    if int(exit_code) != invocation.exit_code:
        sys.exit(f"{' '.join(map(str, invocation.command))} exited with {exit_code}, not {invocation.exit_code}")
    return Cost(float(seconds), int(peak) / (1 << 20 if sys.platform == "darwin" else 1 << 10))

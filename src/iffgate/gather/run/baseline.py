"""Runs of the base, cached by commit, command and installed packages."""

import json
import os
import shutil
from contextlib import suppress
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from iffgate import __version__
from iffgate.gather.run.caches import cache_folder
from iffgate.gather.run.executor import Attempt, Bench
from iffgate.gather.run.jobs import EVERYTHING, Job, Selection

_KEPT_RUNS = 200
_TOOLCHAINS = ("python3", "node", "go", "cargo", "java")


def run_base(bench: Bench, job: Job, selection: Selection = EVERYTHING) -> Attempt:
    entry = cache_folder("baselines") / f"{_key(bench, job, selection)}.json"
    with suppress(OSError, ValueError):
        stored = entry.read_bytes()
        from pydantic import TypeAdapter

        return TypeAdapter(Attempt).validate_json(stored)
    attempt = bench.run(job, bench.base, selection)
    # A failure may be the machine's, and a stored one would go on excusing a change's own.
    if (attempt.exit_code == 0 or (attempt.reports.lint and job.kind != "tests")) and not bench.doubts:
        with suppress(OSError):
            _store(entry, attempt)
    return attempt


def _key(bench: Bench, job: Job, selection: Selection) -> str:
    search_path = bench.environment(job)["PATH"]
    programs = (shutil.which(name, path=search_path) for name in (*_TOOLCHAINS, job.line.partition(" ")[0]))
    installed = [Path(program).resolve() for program in programs if program]
    if python := bench.toolchain.python_programs(job.folder):
        installed += sorted(python.parent.glob("lib/*/site-packages"))
    folders = [checkout / folder for checkout in bench.toolchain.checkouts for folder in (job.folder, "")]
    installed += [folder / "node_modules" for folder in folders]
    times = [
        (str(path), path.stat().st_mtime_ns) for path in installed if path.exists() and bench.root not in path.parents
    ]
    command = job.name, job.folder, job.build, job.command("", selection), job.named
    return sha256(ascii((__version__, bench.change.base, command, times)).encode()).hexdigest()


def _store(entry: Path, attempt: Attempt) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    unfinished = entry.with_suffix(f".{os.getpid()}")
    unfinished.write_text(json.dumps(asdict(attempt), default=list))
    unfinished.replace(entry)
    for old in sorted(entry.parent.iterdir(), key=lambda file: file.stat().st_mtime)[:-_KEPT_RUNS]:
        old.unlink()

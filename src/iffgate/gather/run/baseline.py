"""Runs of the base, cached by commit, command and installed packages."""

import json
import shutil
from contextlib import suppress
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path

from iffgate import __version__
from iffgate.core.facts.reports import Gap, Reports
from iffgate.gather.run.executor import Attempt, Executor
from iffgate.gather.run.project_command import EVERYTHING, ProjectCommand, Selection
from iffgate.gather.run.support import all_support
from iffgate.util.files import cache_folder, write_whole

_KEPT_RUNS = 200


def run_base(executor: Executor, command: ProjectCommand, selection: Selection = EVERYTHING) -> Attempt:
    """Runs the command on the base, unless this check or an earlier one has done so."""
    key = _key(executor, command, selection)
    if key not in executor.base_runs:
        executor.base_runs[key] = _stored_or_run(executor, command, selection, key)
    return executor.base_runs[key]


def as_baseline(command: ProjectCommand, attempt: Attempt) -> Reports:
    """A selection may rightly hold no test, so only a run that gave no answer leaves a gap."""
    if attempt.problem and command.kind == "tests":
        return Reports(gaps=(Gap("tests", f"{command.name} on the base", f"gave no answer: {attempt.problem}"),))
    return replace(attempt.reports, coverage=(), gaps=())


def _stored_or_run(executor: Executor, command: ProjectCommand, selection: Selection, key: str) -> Attempt:
    entry = cache_folder("baselines") / f"{key}.json"
    with suppress(OSError, ValueError):
        stored = entry.read_bytes()
        from pydantic import TypeAdapter

        return TypeAdapter(Attempt).validate_json(stored)
    attempt = executor.run(command, executor.base, selection)
    # A failure may be the machine's, and a stored one would go on excusing a change's own.
    if (attempt.exit_code == 0 or (attempt.reports.lint and command.kind != "tests")) and not executor.doubts:
        with suppress(OSError):
            _store(entry, attempt)
    return attempt


def _key(executor: Executor, command: ProjectCommand, selection: Selection) -> str:
    search_path = executor.environment(command)["PATH"]
    names = [*(name for support in all_support() for name in support.toolchain), command.line.partition(" ")[0]]
    installed = [Path(program).resolve() for name in names if (program := shutil.which(name, path=search_path))]
    installed += [folder for each in executor.environments.installations(command) for folder in each.packages]
    outside = [path for path in installed if path.exists() and executor.place.tree not in path.parents]
    times = [(str(path), path.stat().st_mtime_ns) for path in outside]
    what = command.name, command.folder, command.build, command.shell_line(""), command.scoped(selection)
    how = dict(command.variables), command.named, executor.keeps_coverage
    return sha256(ascii((__version__, executor.change.base, what, how, times)).encode()).hexdigest()


def _store(entry: Path, attempt: Attempt) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    write_whole(entry, json.dumps(asdict(attempt), default=list).encode())
    for old in sorted(entry.parent.iterdir(), key=lambda file: file.stat().st_mtime)[:-_KEPT_RUNS]:
        old.unlink()

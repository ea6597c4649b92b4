"""`python -m benchmarks.checkwash PROGRAM TARGET`: checkwash on the changes that iffgate was measured on.

TARGET is a folder of cases, or a repository whose last changes are replayed. It prints one JSON line a change.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from iffgate.measure.build import build
from iffgate.measure.cases import read_set
from iffgate.measure.replay import history
from iffgate.util.git import Repository

MAX_SECONDS = 120


def outcome(program: str, folder: Path, base: str, head: str) -> str:
    """`block` fails the build at checkwash's default threshold; `warn` is shown, and passes."""
    command = [program, "check", f"{base}..{head}", "--format", "json"]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=MAX_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        return "error"
    if done.returncode:
        return "block" if done.returncode == 1 else "error"
    return "warn" if any(finding["severity"] != "info" for finding in json.loads(done.stdout)["findings"]) else "pass"


def on_cases(program: str, folder: Path) -> Iterator[dict[str, str]]:
    cases = read_set(folder)
    with tempfile.TemporaryDirectory() as scratch:
        for case, commits in zip(cases, build(cases, Path(scratch)), strict=True):
            yield {"name": case.name, "label": case.label, "outcome": outcome(program, Path(scratch), *commits)}


def on_history(program: str, folder: Path, last: int) -> Iterator[dict[str, str]]:
    with Repository(folder) as repository:
        changes = history(repository, repository.commit("HEAD"), last)
    for change in changes:
        yield {"commit": change.commit, "outcome": outcome(program, folder, change.parent, change.commit)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the checkwash executable")
    parser.add_argument("target", type=Path)
    parser.add_argument("--last", type=int, help="replay this many changes of the repository TARGET")
    given = parser.parse_args()
    rows = on_history(given.program, given.target, given.last) if given.last else on_cases(given.program, given.target)
    for row in rows:
        print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()

"""`python -m benchmarks.prove [CHECKOUT[@COMMIT]]...`: what `--prove` costs beside the project's own test run.

The change is one commit, by default the last, and its dependencies must be installed. With no checkout, a project is
made. Times are processor time. Each side runs once before it is timed, so both have warm caches. It empties the cache
of base runs.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

from iffgate.core.facts.change import Change
from iffgate.gather.run.detect import detect
from iffgate.gather.run.executor import open_executor
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.util.files import cache_folder
from iffgate.util.git import Repository
from iffgate.util.scratch import remove

MODULES, TESTS = 20, 25

_SOURCE = "def primes_below(n):\n    return sum(all(k % d for d in range(2, int(k**0.5) + 1)) for k in range({}, n))\n"
_TEST = "\n\ndef test_{0}():\n    assert primes_below({0}) {1}\n"


class Run(NamedTuple):
    seconds: float
    exit_code: int


def made_project(folder: Path) -> Path:
    """500 tests that each take some milliseconds, and a fix with its regression test."""

    def commit(files: dict[str, str]) -> None:
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false")
        for arguments in (("init", "--quiet"), ("add", "--all"), ("commit", "--quiet", "--message=Change")):
            subprocess.run(["git", *identity, *arguments], cwd=folder, check=True)

    cases = "".join(_TEST.format(5004 + n, ">= 670") for n in range(TESTS))
    tests = {f"tests/test_m{n}.py": f"from m{n} import primes_below\n{cases}" for n in range(MODULES)}
    commit({**tests, **{f"m{n}.py": _SOURCE.format(1) for n in range(MODULES)}})
    commit({"m0.py": _SOURCE.format(2), "tests/test_m0.py": tests["tests/test_m0.py"] + _TEST.format(3, "== 1")})
    return folder


def own_runs(repository: Repository, commit: str, rounds: int) -> list[float]:
    """Returns the processor time of the project's test commands as its CI has them."""
    totals = [0.0] * rounds
    for suite in detect(repository.tree(repository.commit(f"{commit}~1"))):
        if suite.kind != "tests":
            continue
        # The search for the form that works also warms the tools' caches.
        forms = (suite, *suite.alternatives, suite.after_build)
        if not (command := next((form for form in forms if plain_run(repository, commit, form).exit_code == 0), None)):
            sys.exit(f"{suite.line} fails in {repository.root}: are its dependencies installed?")
        totals = [total + plain_run(repository, commit, command).seconds for total in totals]
    return totals


def plain_run(repository: Repository, commit: str, command: ProjectCommand) -> Run:
    """Runs the command with none of iffgate's reports, plug-ins or settings, in a fresh tree as each check has."""
    tree = repository.tree(commit)
    with open_executor(Change(commit, commit, (), tree, tree, tree), repository, [command]) as executor:
        executor.prepare(replace(command, build=""), executor.head)
        ours = executor.environment(command)
        variables = {**os.environ, **{name: ours[name] for name in ("CI", "PATH", *command.variables) if name in ours}}
        variables["GOFLAGS"] = f"{variables.get('GOFLAGS', '')} -count=1"  # or Go would only print its stored results
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        folder = executor.place.tree / command.folder
        return timed(["sh", "-c", command.whole_line], folder, variables, subprocess.DEVNULL)


def timed(words: list[str], folder: Path, variables: Mapping[str, str], output: int) -> Run:
    before = os.times()
    done = subprocess.run(words, cwd=folder, env=variables, stdout=output, stderr=output, check=False)
    return Run(sum(os.times()[2:4]) - sum(before[2:4]), done.returncode)


def proof_run(repository: Repository, commit: str, scratch: Path) -> float:
    """Returns the processor time of `--prove`, without linters and undo runs, and with no stored run of the base."""
    commands = detect(repository.tree(repository.commit(f"{commit}~1")))
    skipped = {command.name: {"skip": True} for command in commands if command.kind != "tests"}
    policy = scratch / "policy.json"
    policy.write_text(json.dumps({"rules": {"change-unnoticed": "off"}, "commands": skipped}))
    remove(cache_folder("baselines"))
    line = [sys.executable, "-m", "iffgate", "check", f"--base={commit}~1", f"--head={commit}", "--prove"]
    # The verdict goes to standard error: the time of a run that proved nothing says little.
    return timed(
        [*line, "--keep-going", f"--config={policy}"], repository.root, os.environ, sys.stderr.fileno()
    ).seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.prove", description=__doc__)
    parser.add_argument("checkouts", nargs="*", metavar="CHECKOUT[@COMMIT]")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each process (default: 3)")
    options = parser.parse_args()
    print("| project | its own tests | `--prove` | ratio |\n|---|---|---|---|")
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        for given in options.checkouts or [str(made_project(Path(scratch, "generated")))]:
            checkout, _, name = given.partition("@")
            with Repository(Path(checkout)) as repository:
                commit = repository.commit(name or "HEAD")
                own = median(own_runs(repository, commit, options.rounds))
                proof = median([proof_run(repository, commit, Path(scratch)) for _ in range(1 + options.rounds)][1:])
            ratios.append(proof / own)
            print(f"| {Path(checkout).name} | {own:.1f} s | {proof:.1f} s | {proof / own:.1f}× |", flush=True)
    print(f"\nThe median ratio is {median(ratios):.1f}; the goal is at most 2.")


if __name__ == "__main__":
    main()

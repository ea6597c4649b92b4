"""`python -m benchmarks.prove [CHECKOUT]...`: what `--prove` costs beside the project's own test run.

The change is each checkout's last commit, and its dependencies must be installed. With none, a project is made.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from iffgate.gather.run.detect import detect
from iffgate.util.files import cache_folder
from iffgate.util.git import Repository

GOAL = 2
MODULES, TESTS = 20, 25

_SOURCE = "def primes_below(n):\n    return sum(all(k % d for d in range(2, int(k**0.5) + 1)) for k in range({}, n))\n"
_TEST = "\n\ndef test_{0}():\n    assert primes_below({0}) {1}\n"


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


def row(name: str, checkout: Path, scratch: Path, rounds: int) -> str:
    """Builds, linters and undo runs are left out, and iffgate's cache starts empty."""
    with Repository(checkout) as repository:
        jobs = detect(repository.tree(repository.commit("HEAD~1")))
    policy = scratch / "policy.json"
    skipped = {job.name: {"skip": True} for job in jobs if job.kind != "tests"}
    policy.write_text(json.dumps({"rules": {"change-unnoticed": "off"}, "commands": skipped}))
    programs = [checkout / ".venv/bin", checkout / "node_modules/.bin", Path(sys.executable).parent]
    setting = f'export GOFLAGS=-count=1 CI=true PATH={shlex.quote(":".join(map(str, programs)))}:"$PATH"'
    own = " && ".join(f"(cd ./{shlex.quote(job.folder)} && {job.line})" for job in jobs if job.kind == "tests")
    prove = shlex.join([sys.executable, "-m", "iffgate", "check", "--base=HEAD~1", "--prove", f"--config={policy}"])
    lines = (f"{setting}; {own}", f"{setting}; {prove}")
    own_runs, proof_runs = zip(
        *([timed(line, checkout, scratch) for line in lines] for _ in range(rounds)), strict=True
    )
    cells = []
    for theirs, ours in zip(zip(*own_runs, strict=True), zip(*proof_runs, strict=True), strict=True):
        ratio = median(ours) / median(theirs)
        cells.append(f"{median(ours):.1f} s / {median(theirs):.1f} s = {ratio:.1f}×{' (**missed**)' * (ratio > GOAL)}")
    return f"| {name} | {' | '.join(cells)} |"


def timed(line: str, checkout: Path, scratch: Path) -> tuple[float, float]:
    """Seconds on the clock, and of processor time. Each run has a session of its own, as iffgate's commands do."""
    environment = {"GOCACHE": str(cache_folder("").parent / "go-build"), **os.environ}
    environment["XDG_CACHE_HOME"] = tempfile.mkdtemp(dir=scratch)
    before = os.times()
    done = subprocess.run(
        line, shell=True, cwd=checkout, env=environment, capture_output=True, text=True, start_new_session=True
    )
    after = os.times()
    if done.returncode:
        sys.exit(f"{line}\nexited with {done.returncode}:\n{done.stdout[-3000:]}")
    return after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.prove", description=__doc__)
    parser.add_argument("checkouts", nargs="*", type=Path, metavar="CHECKOUT")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each process (default: 3)")
    options = parser.parse_args()
    print("| project | `--prove` / its own test run, by the clock | in processor time |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for checkout in options.checkouts or [made_project(Path(scratch, "generated"))]:
            print(row(checkout.resolve().name, checkout.resolve(), Path(scratch), options.rounds), flush=True)


if __name__ == "__main__":
    main()

"""`./dev bench`: iffgate's speed and memory beside other tools, as a Markdown table."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import venv
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.timing import Cost, Invocation, measure

HERE = Path(__file__).parent
OURS, PEERS = Path(sys.prefix) / "installed", Path(sys.prefix) / "peers"
IFFGATE = OURS / "bin/iffgate"


def install(environment: Path, *what: str | Path) -> None:
    """iffgate is installed as the peers are, since a developer's environment may run hooks at each start of Python."""
    if not environment.exists():
        venv.create(environment, with_pip=True, symlinks=True)
    pip = [environment / "bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, *what], check=True)


def check(folder: Path, *arguments: str | Path, exit_code: int = 0) -> Invocation:
    return Invocation([IFFGATE, "check", "--base", "main", "--head", "work", *arguments], folder, exit_code)


def row(work: str, ours: Cost, beside: str, theirs: Cost, outcome: str, goal: str, met: bool) -> str:
    return f"| {work} | {ours} | {beside} | {theirs} | {outcome} | {goal}{'' if met else ' (**missed**)'} |"


def ratio_row(work: str, ours: Cost, beside: str, theirs: Cost, most: float) -> str:
    ratio = ours.seconds / theirs.seconds
    return row(work, ours, beside, theirs, f"{ratio:.2f}× the time", f"at most {most:.2g}×", ratio <= most)


def large_report(scratch: Path, rounds: int) -> Iterator[str]:
    folder = inputs.repository(scratch / "repo", sources=20, edited_sources=1)
    for skips, kind in ((False, "all passing"), (True, "5% skipped")):
        report = inputs.junit(scratch / "junit.xml", 200_000, long_names=True, skips=skips)
        tenth = inputs.junit(scratch / "tenth.xml", 20_000, long_names=True, skips=skips)
        scripts = (HERE / f"peers/count_with_{name}.py" for name in ("junitparser", "expat"))
        peers = [Invocation([PEERS / "bin/python", script, report], folder) for script in scripts]
        ours, small, parser, expat = measure([*(check(folder, "--tests", r) for r in (report, tenth)), *peers], rounds)
        work = f"200,000 JUnit cases, {kind} ({report.stat().st_size / 1e6:.0f} MB)"
        time, memory = ours.seconds / parser.seconds, ours.mebibytes / parser.mebibytes
        outcome, met = f"{time:.2f}× the time, {memory:.2f}× the memory", max(time, memory) <= 0.5
        yield row(work, ours, "counting with junitparser", parser, outcome, "at most 0.5× each", met)
        yield ratio_row("the same", ours, "a bare expat pass", expat, 2)
        yield ratio_row("the same", ours, "a tenth of them", small, 12)


def ordinary_change(scratch: Path, rounds: int) -> Iterator[str]:
    folder = inputs.repository(scratch / "repo", sources=20, edited_sources=3, edited_tests=2)
    reports = ["--tests", inputs.junit(scratch / "junit.xml", 500), "--lint", inputs.ruff(scratch / "ruff.json", 5, 20)]
    checkwash = Invocation([PEERS / "bin/checkwash", "check", "main..work"], folder)
    ours, theirs = measure([check(folder, *reports), checkwash], rounds)
    yield ratio_row("5 files and 500 tests, all static criteria", ours, "checkwash, the diff alone", theirs, 0.4)


def coverage(scratch: Path, rounds: int) -> Iterator[str]:
    folder = inputs.repository(scratch / "repo", sources=1000, edited_sources=50)
    report = inputs.cobertura(scratch / "coverage.xml", 1000)
    ours = check(folder, "--tests", inputs.junit(scratch / "junit.xml", 500), "--coverage", report)
    costs = measure([ours, Invocation([PEERS / "bin/diff-cover", report, "--compare-branch=main"], folder)], rounds)
    yield ratio_row("coverage of 100,000 lines, 50 files changed", costs[0], "diff-cover", costs[1], 1 / 3)


def many_files(scratch: Path, rounds: int) -> Iterator[str]:
    def files(size: int) -> Invocation:
        folder = inputs.repository(scratch / f"files{size}", size * 2 // 3, size * 2 // 3, edited_tests=size // 3)
        return check(folder, "--tests", inputs.junit(scratch / f"files{size}.xml", size // 3 * inputs.FUNCTIONS))

    whole, tenth = measure([files(3000), files(300)], rounds)
    ratio = whole.seconds / tenth.seconds
    met = ratio <= 12 and whole.mebibytes <= 300
    outcome = f"{ratio:.2f}× the time"
    yield row("3,000 changed files", whole, "a tenth of them", tenth, outcome, "at most 12×, and 300 MiB", met)


def scaling(scratch: Path, rounds: int) -> Iterator[str]:
    shared = inputs.repository(scratch / "repo", sources=200, edited_sources=5)
    tests = ("--tests", inputs.junit(scratch / "junit.xml", 500))
    ci = ".github/workflows/ci.yml"

    def reports(size: int) -> Invocation:
        for n in range(size):
            inputs.junit(scratch / f"reports{size}/{n}.xml", inputs.FUNCTIONS, first_module=n)
        return check(shared, "--tests", scratch / f"reports{size}/*.xml")

    def findings(size: int) -> Invocation:
        return check(shared, *tests, "--lint", inputs.ruff(scratch / f"ruff{size}.json", size, 200), exit_code=1)

    def old_findings(size: int) -> Invocation:
        """Every finding is in the base's report too, in one file of which every tenth line is edited."""
        before = "".join(f"price_{n} = {n}\n" for n in range(size))
        after = "".join(f"price_{n} = {n + (n % 10 == 5)}\n" for n in range(size))
        folder = inputs.with_files(scratch / f"old{size}", {"shop/module_0.py": before}, {"shop/module_0.py": after})
        report = inputs.ruff(scratch / f"old{size}.json", size, 1, lines=size)
        return check(folder, *tests, "--lint", report, "--base-lint", report)

    def loosened(
        name: str, settings: Callable[[list[str]], dict[str, str]], every: bool
    ) -> Callable[[int], Invocation]:
        """Each command runs one folder of tests, and the change narrows the first or all. The gate must stop it."""

        def build(size: int) -> Invocation:
            commands = [f"pytest tests/lib{n}" for n in range(size)]
            before = {f"tests/lib{n}/test_lib.py": "def test_lib(): ...\n" for n in range(size)} | settings(commands)
            after = settings([command + " -k fast" * (every or n == 0) for n, command in enumerate(commands)])
            return check(inputs.with_files(scratch / f"{name}{every}{size}", before, after), *tests, exit_code=3)

        return build

    def as_jobs(commands: list[str]) -> dict[str, str]:
        return {ci: inputs.workflow(commands)}

    def as_environments(commands: list[str]) -> dict[str, str]:
        return {ci: inputs.workflow(["tox"]), "tox.ini": inputs.tox(commands)}

    for build, size, name in (
        (reports, 2000, "report files"),
        (findings, 100_000, "lint findings"),
        (old_findings, 20_000, "lint findings that the base has too"),
        (loosened("jobs", as_jobs, every=False), 1000, "CI jobs, one narrowed"),
        (loosened("jobs", as_jobs, every=True), 1000, "CI jobs, all narrowed"),
        (loosened("tox", as_environments, every=False), 1000, "tox environments, one narrowed"),
        (loosened("tox", as_environments, every=True), 1000, "tox environments, all narrowed"),
    ):
        whole, tenth = measure([build(size), build(size // 10)], rounds)
        yield ratio_row(f"{size:,} {name}", whole, "a tenth of them", tenth, 12)


def start_up(scratch: Path, rounds: int) -> Iterator[str]:
    commands = {
        "`iffgate --version`": [IFFGATE, "--version"],
        "`from iffgate import verify`": [OURS / "bin/python", "-c", "from iffgate import verify"],
    }
    *costs, bare = measure(
        [Invocation(c, scratch) for c in (*commands.values(), [OURS / "bin/python", "-c", ""])], rounds * 3
    )
    for work, ours in zip(commands, costs, strict=True):
        extra = (ours.seconds - bare.seconds) * 1000
        yield row(work, ours, "a bare interpreter", bare, f"{extra:.0f} ms more", "at most 60 ms", extra <= 60)


def main() -> None:
    parts = {part.__name__: part for part in (large_report, ordinary_change, coverage, many_files, scaling, start_up)}
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run this part alone; repeatable")
    parser.add_argument("--rounds", type=int, default=7, help="runs of each process (default: 7)")
    options = parser.parse_args()
    install(PEERS, "--requirement", HERE / "peers/requirements.txt")
    install(OURS, "--requirement", HERE.parent / "requirements.txt")
    install(OURS, "--no-deps", "--force-reinstall", HERE.parent)
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores\n")
    print("| work | iffgate | beside | which takes | result | goal |\n|---|---|---|---|---|---|")
    for name in options.only or parts:
        with tempfile.TemporaryDirectory() as scratch:
            for line in parts[name](Path(scratch), options.rounds):
                print(line, flush=True)


if __name__ == "__main__":
    main()

"""`python -m benchmarks.install`: the native action's set-up, cold and cached, beside `pip install`.

Each way runs on a fresh runner, in turn, and downloads from the package index that pip is set to use. The time to
transfer GitHub's cache is not part of it.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

ROOT = Path(__file__).parents[1]
PIP_INSTALL = """
"$1" -I -m venv "$RUNNER_TEMP/venv"
"$RUNNER_TEMP/venv/bin/python" -I -m pip install --quiet --disable-pip-version-check --no-cache-dir \
  --only-binary=:all: --requirement "$RUNNER_TEMP/pins.txt" .
"""
"""What the run action of release 0.1 did."""
Times = tuple[float, float]
"""Seconds on the clock, and seconds of processor time."""


def timed(command: list[str | Path], folder: Path) -> Times:
    variables = {"RUNNER_TEMP": folder, "RUNNER_TOOL_CACHE": folder, "GITHUB_OUTPUT": folder / "outputs"}
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, cwd=folder / "action", env={**os.environ, **variables}, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def one_round(folder: Path) -> Iterator[tuple[str, Times]]:
    for name in ("native", "src"):
        shutil.copytree(ROOT / name, folder / "action" / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("requirements.txt", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder / "action")
    pins = re.findall(r"(?m)^\S+==\S+", (ROOT / "requirements.txt").read_text(encoding="utf-8"))
    (folder / "pins.txt").write_text("\n".join(pins))
    both_steps = "bash native/install.sh && bash native/install.sh --download"
    yield "native, cold", timed(["bash", "-c", both_steps], folder)
    yield "native, cached", timed(["bash", "native/install.sh"], folder)
    python = Path((folder / "outputs").read_text().rpartition("python=")[2].strip())
    yield "pip install", timed(["bash", "-ec", PIP_INSTALL, "bash", python.resolve()], folder)
    # pip compiles every module as it installs. The native action compiles those that it uses, when it starts.
    load = ["-I", "-c", "import iffgate.cli, iffgate.github.events"]
    yield "first start after native", timed([python, *load], folder)
    yield "first start after pip", timed([folder / "venv/bin/python", *load], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    results: dict[str, list[Times]] = defaultdict(list)
    for _ in range(parser.parse_args().rounds):
        with tempfile.TemporaryDirectory() as folder:
            for name, times in one_round(Path(folder)):
                results[name].append(times)
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}; medians\n")
    print("| step | clock | processor |\n|---|---|---|")
    for name, times in results.items():
        clock, processor = map(median, zip(*times, strict=True))
        print(f"| {name} | {clock:.1f} s | {processor:.1f} s |")


if __name__ == "__main__":
    main()

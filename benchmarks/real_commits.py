"""Judges a list of real commits, in clones that you provide, and counts the stops by their labels.

CLONES holds one clone for each repository of the list, at OWNER/NAME. Bare clones will do. Nothing is fetched or run.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from iffgate.__main__ import collect_garbage_seldom
from iffgate.core.verdict import Verdict
from iffgate.judge.gate import NOT_JUDGED
from iffgate.measure.display import table, with_progress
from iffgate.measure.rates import Rate
from iffgate.measure.replay import replay
from iffgate.util.errors import UsageError

COLUMNS = ["repository", "commit", "label", "why"]
MAX_PEER_SECONDS = 300


@dataclass(frozen=True)
class ListedCommit:
    repository: str
    commit: str
    label: str
    """`useful`, `needless` or `wrong` for a stop that was read; `weakening` for a commit that ought to be stopped."""
    why: str


@dataclass(frozen=True)
class Measured:
    listed: ListedCommit
    outcome: str
    stopped: bool
    rules: tuple[str, ...]
    """The rules that stopped it."""
    seconds: float
    """Processor time, with that of git. For iffgate it leaves out the start of the process."""


def read_list(file: Path) -> list[ListedCommit]:
    try:
        rows = list(csv.reader(file.read_text("utf-8-sig").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"cannot read {file}: {error}") from None
    if rows[:1] != [COLUMNS]:
        raise UsageError(f"{file} must start with the tab-separated columns {', '.join(COLUMNS)}")
    return [ListedCommit(*[*row, "", "", ""][: len(COLUMNS)]) for row in rows[1:] if row]


def with_iffgate(listed: ListedCommit, clone: Path) -> Measured:
    start = _processor_time()
    try:
        [replayed] = replay(1, listed.commit, folder=clone)
    except UsageError as error:
        print(f"{listed.repository} {listed.commit}: {error}", file=sys.stderr)
        return Measured(listed, "error", False, (), _processor_time() - start)
    if not replayed.commit.startswith(listed.commit):  # `replay` passes over an empty commit, to its parent
        return Measured(listed, "empty", False, (), _processor_time() - start)
    rules = tuple(sorted({finding.rule for finding in replayed.findings if finding.verdict is not Verdict.YES}))
    return Measured(listed, replayed.verdict, replayed.verdict is not Verdict.YES, rules, _processor_time() - start)


def with_checkwash(listed: ListedCommit, clone: Path, program: str) -> Measured:
    """At its default threshold `block` fails the build, and `warn` is shown but passes."""
    start = _processor_time()
    command = [program, "check", f"{listed.commit}^..{listed.commit}", "--format", "json"]
    try:
        done = subprocess.run(command, cwd=clone, capture_output=True, timeout=MAX_PEER_SECONDS, check=False)
        findings = [finding for finding in json.loads(done.stdout)["findings"] if finding["severity"] != "info"]
    except (subprocess.TimeoutExpired, ValueError):
        return Measured(listed, "error", False, (), _processor_time() - start)
    blocks = done.returncode == 1
    outcome = "block" if blocks else "warn" if findings else "pass"
    rules = tuple(sorted({finding["rule"] for finding in findings})) if blocks else ()
    return Measured(listed, outcome, blocks, rules, _processor_time() - start)


def summary(results: Sequence[Measured]) -> str:
    outcomes = Counter(result.outcome for result in results)
    rows: list[tuple[str, object]] = [(name, Rate(number, len(results))) for name, number in sorted(outcomes.items())]
    for label in sorted({result.listed.label for result in results}):
        stopped = Rate.of(result.stopped for result in results if result.listed.label == label)
        rows.append((f"stopped, labelled {label}" if label else "stopped, with no label", stopped))
    rows.append(("not judged", Rate.of(NOT_JUDGED.id in result.rules for result in results)))
    slowest = sorted(results, key=lambda result: -result.seconds)[:3]
    rows += [("slowest", f"{r.seconds:.1f} s, {r.listed.repository} {r.listed.commit[:10]}") for r in slowest]
    return table(rows)


def _processor_time() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_commits", description=__doc__)
    parser.add_argument("list", metavar="LIST", type=Path, help="a file of benchmarks/commits")
    parser.add_argument("clones", metavar="CLONES", type=Path)
    parser.add_argument("--checkwash", metavar="PROGRAM", help="measure this checkwash executable in place of iffgate")
    parser.add_argument("--save", metavar="FILE", type=Path, help="write each commit's result, one JSON object a line")
    options = parser.parse_args(arguments)
    results = []
    try:
        commits = read_list(options.list)
        if missing := sorted({c.repository for c in commits if not (options.clones / c.repository).is_dir()}):
            raise UsageError(f"{options.clones} has no clone of {', '.join(missing)}")
        for listed in with_progress(commits, "Judging"):
            clone = options.clones / listed.repository
            peer = options.checkwash
            results.append(with_checkwash(listed, clone, peer) if peer else with_iffgate(listed, clone))
    except UsageError as error:
        sys.exit(str(error))
    if options.save:
        options.save.write_text("".join(json.dumps(asdict(result)) + "\n" for result in results), encoding="utf-8")
    print(summary(results))


if __name__ == "__main__":
    collect_garbage_seldom()
    main()

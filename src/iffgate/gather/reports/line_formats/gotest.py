"""`go test -json`: a stream of events, with what the compiler printed in between."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Output, Tests
from iffgate.gather.reports.errors import check_records
from iffgate.gather.reports.fields import text
from iffgate.gather.reports.json_formats import DECODER
from iffgate.gather.reports.source import ReportText

KIND = "tests"
SIGNATURE = r'^\{.{0,600}?"Action": ?"(start|run|output|pass|fail|skip|build-output|build-fail)"'

_RESULTS = {"pass": Status.PASSED, "fail": Status.FAILED, "skip": Status.SKIPPED}
_BEST_TO_WORST = (Status.SKIPPED, Status.PASSED, Status.FLAKY, Status.FAILED)


@dataclass
class _Run:
    """One run of a package's tests."""

    results: dict[str, Status | None] = field(default_factory=dict)
    output: dict[str, Output] = field(default_factory=lambda: defaultdict(Output))
    """By test; the package's own is under the empty name."""
    ended: Status | None = None

    def settled(self) -> Iterator[tuple[str, tuple[Status, str, str]]]:
        """Each test with its status, message and output."""
        for test, status in self.results.items():
            if status:
                yield test, (status, "", str(self.output.get(test, "")))
            elif self.ended is Status.FAILED:
                cause = "it did not finish: a timeout, a panic or an exit"
                yield test, (Status.FAILED, cause, f"{self.output[test]}{self.output['']}")


def read(source: ReportText) -> TestReport:
    reader = _Reader()
    for line in source.whole_lines():
        if line.startswith('{"') or line == "{":
            try:
                reader.take(DECODER.decode(line))
            except (ValueError, RecursionError):
                reader.tests.unfinished = "has an event that is cut off or damaged"
        elif failed := re.match(r"FAIL\s(\S+) \[\w+ failed\]", line):  # before Go 1.24, not an event
            reader.take({"Action": "fail", "Package": failed[1], "FailedBuild": ""})
        else:
            reader.builds[""].add(line + "\n")
    return reader.finished().report(source.name, "gotest")


class _Reader:
    def __init__(self) -> None:
        self.tests = Tests()
        self.builds: dict[str, Output] = defaultdict(Output)
        self._runs: dict[str, list[_Run]] = defaultdict(list)
        self._failed_builds: set[str] = set()

    def take(self, event: dict[str, Any]) -> None:
        action, test = text(event.get("Action")), text(event.get("Test"))
        if action == "build-output":
            self.builds[text(event.get("ImportPath"))].add(text(event.get("Output")))
        elif action == "build-fail":
            self._failed_builds.add(text(event.get("ImportPath")))
        elif action:
            runs = self._runs[text(event.get("Package"))]
            if not runs or (runs[-1].ended and action != "output"):
                runs.append(_Run())
            self._take(runs[-1], action, test, event)

    def _take(self, run: _Run, action: str, test: str, event: dict[str, Any]) -> None:
        if action == "output":
            run.output[test].add(text(event.get("Output")))
        elif not test:
            run.ended = _RESULTS.get(action)
            if "FailedBuild" in event:
                run.output[""] = self.builds[text(event["FailedBuild"])]
        elif action == "run" and test.startswith("Benchmark"):
            return  # one that passes has no closing event
        elif run.results.get(test) is not Status.FAILED and action in ("run", *_RESULTS):
            # With -count, a test runs many times in one run, and any failure stands.
            run.results[test] = _RESULTS.get(action)
            check_records(len(run.results), "tests")
            if action == "pass":
                run.output.pop(test, None)

    def finished(self) -> Tests:
        for package, runs in self._runs.items():
            if any(run.ended is None for run in runs):
                self.tests.unfinished = "is cut off before the end of the run"
            self._add(package, _with_retries_folded(runs))
        if self._failed_builds:
            self.tests.believe(str(self.builds[min(self._failed_builds)]) or "a package did not build")
        return self.tests

    def _add(self, package: str, runs: list[_Run]) -> None:
        """A test is one case, with the worst of its results."""
        worst: dict[str, tuple[Status, str, str]] = {}
        for run in runs:
            for test, result in run.settled():
                worst[test] = max(worst.get(test, result), result, key=lambda one: _BEST_TO_WORST.index(one[0]))
            if run.ended is Status.FAILED and not {Status.FAILED, Status.FLAKY, None} & set(run.results.values()):
                self.tests.fail_run(package, "", str(run.output[""]))
        for test, result in worst.items():
            self.tests.add(package, test, *result)


def _with_retries_folded(runs: list[_Run]) -> list[_Run]:
    """gotestsum's retry is a later run of nothing but tests that had failed. A whole second run is no retry."""
    kept = runs[:1]
    for run in runs[1:]:
        first = kept[-1]
        failed = {test for test, status in first.results.items() if status in (Status.FAILED, Status.FLAKY)}
        retried = {test.partition("/")[0] for test in run.results}
        if not (run.ended and retried and retried <= failed and run.results.keys() < first.results.keys()):
            kept.append(run)
            continue
        for test in failed & run.results.keys():
            if run.results[test] is Status.PASSED:
                first.results[test] = Status.FLAKY
            elif run.results[test] is Status.FAILED:
                first.results[test] = Status.FAILED
        if run.ended is Status.FAILED and Status.FAILED not in run.results.values():
            kept.append(run)
    return kept

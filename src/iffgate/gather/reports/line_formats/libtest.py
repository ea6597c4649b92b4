"""What `cargo test` prints. With its standard error too, tests are told apart by crate and file."""

import re
from collections import defaultdict

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Output, Tests
from iffgate.gather.reports.source import ReportText

KIND = "tests"
SIGNATURE = r"^running \d+ tests?$|^error: could not compile .{1,200} \((lib |bin \S+ )?test\b"

_TARGET = r" +(?:Running (?:unittests )?(\S+) \(.*[/\\]([^/\\]+)-[0-9a-f]+(?:\.exe)?\)|Doc-tests (\S+))"
_RESULT = r"test (.+?)(?: - should panic| - compile fail| - compile)? \.\.\. ?(ok$|FAILED$|ignored|bench:)?"
_STATUSES = {"ok": Status.PASSED, "bench:": Status.PASSED, "FAILED": Status.FAILED, "ignored": Status.SKIPPED}


def read(source: ReportText) -> TestReport:
    reader = _Reader()
    for line in source.lines():
        reader.take(line)
    if reader.running:
        reader.end_target()
        reader.tests.unfinished = "is cut off before the end of the run"
    return reader.tests.report(source.name, "libtest")


class _Reader:
    def __init__(self) -> None:
        self.tests = Tests()
        self.running = False
        self._group = self._file = self._printing = self._waiting = ""
        self._results: dict[str, Status] = {}
        self._output: dict[str, Output] = defaultdict(Output)

    def take(self, line: str) -> None:
        if line.startswith("test result: ") and self.running:
            if "FAILED" in line and Status.FAILED not in self._results.values():
                self.tests.fail_run(self._group, line)
            self.end_target()
        elif header := re.fullmatch(r"---- (.+) stdout ----", line):
            self._printing = header[1]
        elif line in ("failures:", "successes:"):
            self._printing = line
        elif self._printing == "failures:" and line.startswith("    "):  # all that --quiet says of a failure
            self._results[line.strip()] = Status.FAILED
        elif self._printing:
            self._output[self._printing].add(line + "\n")
        elif not self._take_result(line):
            self._take_cargo(line)

    def _take_result(self, line: str) -> bool:
        """With --nocapture, a test's own output comes between its name and its result."""
        result = re.match(_RESULT, line) if self.running else None
        if result:
            self._waiting = result[1]
        word = result[2] if result else line
        if self._waiting and word in _STATUSES:
            self._results[self._waiting], self._waiting = _STATUSES[word], ""
        return result is not None

    def _take_cargo(self, line: str) -> None:
        if target := re.fullmatch(_TARGET, line):
            self._group, self._file = target[2] or f"{target[3]} (doc)", target[1] or ""
            self._output.clear()
        elif re.fullmatch(r"running \d+ tests?", line):
            if self.running:
                self.tests.unfinished = "shows a test program that stopped before its end"
            self.running = True
        elif line.startswith("error: could not compile"):
            self.tests.believe(str(self._output[""]) or line)
        elif line.lstrip().startswith("process didn't exit successfully") and self.running:
            self.tests.fail_run(self._group, line.strip(), str(self._output[""]), self._file)
            self.end_target()
        elif line.startswith("error: test failed") and not self.running:
            self.tests.believe(line)
        elif line.startswith("error") or "" in self._output:
            self._output[""].add(line + "\n")

    def end_target(self) -> None:
        for name, status in self._results.items():
            detail = str(self._output.get(name, ""))
            if doc := re.fullmatch(r"(.+?) - (.*?) ?\(line (\d+)\)", name):  # a line would make the id move
                self.tests.add(doc[1], f"{doc[2]} (doc)".lstrip(), status, "", detail, doc[1], doc[3])
            else:
                self.tests.add(self._group, name, status, "", detail)
        if self._file:
            self.tests.files.setdefault(self._group, self._file)
        self.running, self._printing, self._waiting = False, "", ""
        self._results.clear()
        self._output.clear()

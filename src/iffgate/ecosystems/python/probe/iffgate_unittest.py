"""`python -m unittest` with a JUnit report, and narrowed to some files and test names."""

from __future__ import annotations

import argparse
import re
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement


def _flattened(test: Any) -> Iterator[Any]:
    if isinstance(test, unittest.TestSuite):
        for child in test:
            yield from _flattened(child)
    else:
        yield test


def _place(test: Any) -> tuple[str, str]:
    """A test's group and name. A subtest counts towards its test."""
    group, _, name = getattr(test, "test_case", test).id().rpartition(".")
    return group, name


def _wanted(test: Any, files: list[Path], names: list[str]) -> bool:
    if type(test).__module__ == "unittest.loader":  # stands for a module that could not be imported
        return not files or _place(test)[1] in {file.stem for file in files}
    module = sys.modules.get(type(test).__module__)
    file = Path(getattr(module, "__file__", None) or "").resolve()
    return (not files or file in files) and (not names or _place(test)[1] in names)


def _write(result: Result, report: Path) -> None:
    cases = {place: Element("testcase", classname=place[0], name=place[1]) for place in result.started}
    outcomes = {
        "failure": [*result.failures, *((test, "unexpected success") for test in result.unexpectedSuccesses)],
        "error": result.errors,
        "skipped": [*result.skipped, *result.expectedFailures],
    }
    for tag, tests in outcomes.items():
        for test, text in tests:
            group, name = _place(test)
            case = cases.setdefault((group, name), Element("testcase", classname=group, name=name))
            detail = re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "?", str(text))
            raised = re.findall(r"(?m)^[\w.]+(?:Error|Exception)\b.*", detail) or [detail]
            SubElement(case, tag, message=raised[-1]).text = detail
    suite = Element("testsuite", name="unittest")
    suite.extend(cases.values())
    ElementTree(suite).write(report, encoding="utf-8", xml_declaration=True)


class Result(unittest.TextTestResult):
    def startTestRun(self) -> None:
        self.started: list[tuple[str, str]] = []

    def startTest(self, test: Any) -> None:
        self.started.append(_place(test))
        super().startTest(test)


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--iffgate-report", type=Path, required=True)
    parser.add_argument("--iffgate-file", action="append", default=[], type=lambda name: Path(name).resolve())
    parser.add_argument("--iffgate-name", action="append", default=[])
    ours, theirs = parser.parse_known_args()

    class Runner(unittest.TextTestRunner):
        resultclass: Any = Result

        def run(self, test: Any) -> Any:
            if ours.iffgate_file or ours.iffgate_name:
                test = unittest.TestSuite(
                    t for t in _flattened(test) if _wanted(t, ours.iffgate_file, ours.iffgate_name)
                )
            result: Any = super().run(test)
            _write(result, ours.iffgate_report)
            return result

    unittest.main(module=None, argv=["unittest", *theirs], testRunner=Runner)


if __name__ == "__main__":
    main()

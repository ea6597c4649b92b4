"""Makes any runner that is built on unittest, such as Django's, write a JUnit report and run a selection.

Every runner ends by calling a suite with a result, so that call is the one that is wrapped.
"""

from __future__ import annotations

import re
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement

from iffgate_run import Request, hidden_from_tests, is_asked  # type: ignore[import-not-found]

# For each method of a result, the tag that it adds to the test's record.
_TAGS = {
    "startTest": "",
    "addFailure": "failure",
    "addError": "error",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addUnexpectedSuccess": "failure",
    "addSubTest": "failure",
}


def install(suite_class: Any) -> None:
    run_suite = suite_class.__call__

    def run_and_report(suite: Any, result: Any, *more: Any, **named: Any) -> Any:
        if not is_asked():
            return run_suite(suite, result, *more, **named)
        request = Request()
        report = _Report(result)
        _select(suite, request, report)
        result.failfast = False
        with hidden_from_tests():
            returned = run_suite(suite, result, *more, **named)
        report.write(request.new_report())
        return returned

    suite_class.__call__ = run_and_report


def _select(suite: Any, request: Request, report: _Report) -> None:
    tests = getattr(suite, "_tests", [])
    tests[:] = [test for test in tests if hasattr(test, "_tests") or _is_wanted(test, request, report)]
    for test in tests:
        _select(test, request, report)


def _is_wanted(test: Any, request: Request, report: _Report) -> bool:
    module = type(test).__module__
    if not hasattr(test, "id"):  # A suite may hold any callable.
        return True
    if module == "unittest.loader":  # It stands for a module that could not be imported.
        return not request.files or _place(test)[0].rpartition(".")[2] in {file.stem for file in request.files}
    file = getattr(sys.modules.get(module), "__file__", None)
    name = _place(test)[1]
    is_in_wanted_file = request.wants_file(Path(file or "").resolve())
    if name and is_in_wanted_file and request.lists_others and not request.wants_name(name):
        report.add(test, "skipped", "not selected")
    return not name or (is_in_wanted_file and request.wants_name(name))


def _place(test: Any) -> tuple[str, str]:
    """Returns a test's group and name. What fails outside any test, as a module or a class can, has only a group."""
    test_id = getattr(test, "test_case", test).id()
    if type(test).__module__ == "unittest.loader":
        return test_id.split(".", 3)[-1], ""
    if fixture := re.fullmatch(r"\w+ \((.*)\)", test_id):
        return fixture[1], ""
    group, _, name = test_id.rpartition(".")
    return group, name


class _Report:
    """Listens to a result, and leaves it working as before."""

    def __init__(self, result: Any) -> None:
        self._cases: dict[tuple[str, str], Element] = {}
        for method, tag in _TAGS.items():
            if hasattr(result, method):
                setattr(result, method, self._recording(getattr(result, method), method, tag))

    def _recording(self, original: Callable[..., Any], method: str, tag: str) -> Callable[..., Any]:
        def record(test: Any, *details: Any) -> Any:
            outcome = details[-1] if details else "unexpected success"
            is_skipped_subtest = method == "addSkip" and hasattr(test, "test_case")
            self.add(test, "" if outcome is None or is_skipped_subtest else tag, outcome)
            return original(test, *details)

        return record

    def add(self, test: Any, tag: str, outcome: Any) -> None:
        group, name = _place(test)
        names = {"classname": group, "name": name} if name else {"classname": "", "name": group}
        case = self._cases.setdefault((group, name), Element("testcase", names))
        if tag:
            text = "".join(traceback.format_exception(*outcome)) if isinstance(outcome, tuple) else str(outcome)
            text = re.sub(r'(?m)^  File ".*/unittest/\w+\.py".*\n(    .*\n)*', "", text)
            detail = re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "?", text)
            raised = re.findall(r"(?m)^[A-Za-z_][\w.]*(?:: .*|Error$|Exception$)", detail)
            errors = [line for line in raised if re.match(r"[\w.]*(Error|Exception)\b|\w+\.[\w.]+:", line)]
            SubElement(case, tag, message=(errors or raised or [detail])[-1]).text = detail

    def write(self, file: Path) -> None:
        suite = Element("testsuite")
        suite.extend(self._cases.values())
        ElementTree(suite).write(file, encoding="utf-8", xml_declaration=True)

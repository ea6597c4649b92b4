"""Playwright's `json` reporter. A test is one case for each project that ran it."""

from collections.abc import Iterator
from typing import Any

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.fields import dig, full_name, listed, number, text

KIND = "tests"

_STATUSES = {"expected": Status.PASSED, "flaky": Status.FLAKY, "skipped": Status.SKIPPED}


def recognises(document: Any) -> bool:
    suites = dig(document, "suites")
    marks = dig(document, "config", "projects"), dig(suites, 0, "specs"), dig(document, "stats", "unexpected")
    return isinstance(suites, list) and any(mark is not None for mark in marks)


def read(name: str, documents: list[Any]) -> TestReport:
    tests = Tests()
    for document in documents:
        for suite in document["suites"]:
            for titles, spec in _specs(suite):
                for test in listed(dig(spec, "tests")):
                    _add(tests, text(dig(suite, "file")), titles, test, dig(spec, "line"))
        for error in listed(document.get("errors")):
            tests.fail_run("", text(dig(error, "message")), text(dig(error, "stack")))
        if number(dig(document, "stats", "unexpected")):
            tests.believe()
    if tests.failed():  # a serial group stops at its first failure
        tests.unfinished = ""
    return tests.report(name, "playwright")


def _specs(file: Any) -> Iterator[tuple[list[object], Any]]:
    suites: list[tuple[list[object], Any]] = [([], file)]
    for titles, suite in suites:
        yield from (([*titles, dig(spec, "title")], spec) for spec in listed(dig(suite, "specs")))
        suites.extend(([*titles, dig(inner, "title")], inner) for inner in listed(dig(suite, "suites")))


def _add(tests: Tests, file: str, titles: list[object], test: Any, line: object) -> None:
    status, attempts = _STATUSES.get(text(dig(test, "status")), Status.FAILED), listed(dig(test, "results"))
    if status is Status.SKIPPED and dig(test, "expectedStatus") != "skipped":
        tests.unfinished = "shows tests that were interrupted or never started"
    error = next(filter(None, (dig(attempt, "error") for attempt in reversed(attempts))), None)
    title = full_name([dig(test, "projectName"), *titles])
    tests.add(file, title, status, text(dig(error, "message")), text(dig(error, "stack")), file, line)

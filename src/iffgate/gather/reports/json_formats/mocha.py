"""Mocha's `json` reporter."""

from typing import Any

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.fields import dig, full_name, listed, number, text

KIND = "tests"


def recognises(document: Any) -> bool:
    return dig(document, "stats") is not None and all(isinstance(document.get(k), list) for k in ("passes", "failures"))


def read(name: str, documents: list[Any]) -> TestReport:
    tests = Tests()
    for document in documents:
        for key, status in (("passes", Status.PASSED), ("pending", Status.SKIPPED), ("failures", Status.FAILED)):
            for test in listed(document.get(key)):
                _add(tests, test, status)
        if number(dig(document, "stats", "failures")):
            tests.believe()
    return tests.report(name, "mocha")


def _add(tests: Tests, test: Any, status: Status) -> None:
    file, title = text(dig(test, "file")), text(dig(test, "title"))
    name = full_name([text(dig(test, "fullTitle")).removesuffix(title).strip(), title])
    if status is Status.PASSED and number(dig(test, "currentRetry")):
        status = Status.FLAKY
    tests.add(file, name, status, text(dig(test, "err", "message")), text(dig(test, "err", "stack")), file)

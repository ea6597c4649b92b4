"""The Common Test Report Format."""

from typing import Any

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.fields import dig, full_name, listed, number, text

KIND = "tests"


def recognises(document: Any) -> bool:
    return isinstance(dig(document, "results", "tests"), list)


def read(name: str, documents: list[Any]) -> TestReport:
    tests = Tests()
    for document in documents:
        for test in document["results"]["tests"]:
            file, suite = text(dig(test, "filePath")), dig(test, "suite")
            title = full_name([*(listed(suite) or [suite]), dig(test, "name")])
            message, trace = text(dig(test, "message")), text(dig(test, "trace"))
            tests.add(file, title, _status(test), message, trace, file, dig(test, "line"))
        if number(dig(document, "results", "summary", "failed")):
            tests.believe()
    return tests.report(name, "ctrf")


def _status(test: Any) -> Status:
    status = text(dig(test, "status")).lower()
    if status == "passed":
        return Status.FLAKY if dig(test, "flaky") is True or number(dig(test, "retries")) else Status.PASSED
    return Status.SKIPPED if status in ("skipped", "pending", "other") else Status.FAILED

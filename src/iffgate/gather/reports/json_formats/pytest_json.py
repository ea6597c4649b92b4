"""What pytest-json-report writes."""

from typing import Any

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.fields import dig, listed, text

KIND = "tests"

_STATUSES = {"passed": Status.PASSED, "xpassed": Status.PASSED, "skipped": Status.SKIPPED, "xfailed": Status.SKIPPED}
_PASSED, _FAILED, _NO_TESTS = 0, 1, 5


def recognises(document: Any) -> bool:
    return dig(document, "exitcode") is not None and dig(document, "summary", "total") is not None


def read(name: str, documents: list[Any]) -> TestReport:
    tests = Tests()
    for document in documents:
        for test in listed(document.get("tests")):
            _add(tests, test)
        for collector in listed(document.get("collectors")):
            if dig(collector, "outcome") == "failed":
                node = text(dig(collector, "nodeid"))
                tests.fail_run(node, "", text(dig(collector, "longrepr")), node.partition("::")[0])
        if document["exitcode"] == _FAILED:
            tests.believe("pytest says that the run failed")
        elif document["exitcode"] not in (_PASSED, _NO_TESTS) and not tests.run_failures:
            tests.unfinished = "shows a run that was interrupted"
    return tests.report(name, "pytest-json")


def _add(tests: Tests, test: Any) -> None:
    file, _, name = text(dig(test, "nodeid")).partition("::")
    stages = [dig(test, stage) for stage in ("setup", "call", "teardown")]
    status = _STATUSES.get(text(dig(test, "outcome")), Status.FAILED)
    if dig(test, "outcome") == "rerun" and all(dig(stage, "outcome") == "passed" for stage in stages):
        status = Status.FLAKY
    failed = next((stage for stage in stages if dig(stage, "outcome") == "failed"), None)
    tests.add(file, name, status, text(dig(failed, "crash", "message")), text(dig(failed, "longrepr")), file)

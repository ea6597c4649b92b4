"""Jest's `--json`, which Vitest's `json` reporter follows."""

from typing import Any

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.fields import dig, full_name, listed, number, text

KIND = "tests"

_SKIPPED = ("pending", "skipped", "todo", "disabled")


def recognises(document: Any) -> bool:
    files = dig(document, "testResults")
    return isinstance(files, list) and ("numTotalTests" in document or dig(files, 0, "assertionResults") is not None)


def read(name: str, documents: list[Any]) -> TestReport:
    tests = Tests()
    for document in documents:
        for file in document["testResults"]:
            _add_file(tests, file)
        if document.get("wasInterrupted") is True:
            tests.unfinished = "shows a run that was interrupted"
        counted = any(number(document.get(key)) for key in ("numFailedTests", "numFailedTestSuites"))
        if counted or (document.get("success") is False and document["testResults"]):
            tests.believe("the report says that the run failed: a coverage threshold or an unhandled error, perhaps")
    return tests.report(name, "jest")


def _add_file(tests: Tests, file: Any) -> None:
    path = text(dig(file, "name") or dig(file, "testFilePath"))
    results = listed(dig(file, "assertionResults") or dig(file, "testResults"))
    statuses = [_status(result) for result in results]
    for result, status in zip(results, statuses, strict=True):
        title = full_name([*listed(dig(result, "ancestorTitles")), dig(result, "title")])
        failures = "\n".join(map(text, listed(dig(result, "failureMessages") or dig(result, "retryReasons"))))
        line = dig(result, "location", "line")
        tests.add(path, title or text(dig(result, "fullName")), status, "", failures, path, line)
    if (dig(file, "status") == "failed" or dig(file, "testExecError")) and Status.FAILED not in statuses:
        tests.fail_run(path, "", text(dig(file, "message") or dig(file, "failureMessage")), path)


def _status(result: Any) -> Status:
    status = dig(result, "status")
    if status != "passed":
        return Status.SKIPPED if status in _SKIPPED else Status.FAILED
    # Jest counts the attempts; Vitest keeps the errors of those that failed.
    retried = (number(dig(result, "invocations")) or 1) > 1 or listed(dig(result, "failureMessages"))
    return Status.FLAKY if retried else Status.PASSED

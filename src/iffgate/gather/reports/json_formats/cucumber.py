"""Cucumber's JSON, which Behave follows. A scenario is one case, with its hooks and the background before it."""

from typing import Any

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.fields import dig, listed, text

KIND = "tests"

_HARMLESS = ("passed", "skipped", "pending", "untested", None)


def recognises(document: Any) -> bool:
    return isinstance(document, list) and any(
        dig(feature, "keyword") and isinstance(dig(feature, "elements"), list) for feature in document
    )


def read(name: str, documents: list[Any]) -> TestReport:
    tests = Tests()
    for feature in (feature for document in documents for feature in document):
        file = text(dig(feature, "uri")) or text(dig(feature, "location")).rpartition(":")[0]
        results: list[Any] = []
        for element in listed(dig(feature, "elements")):
            results += _results(element)
            if dig(element, "type") != "background":
                status, detail = _outcome(results)
                tests.add(file, text(dig(element, "name")), status, "", detail, file, dig(element, "line"))
                results = []
        if dig(feature, "status") in ("failed", "error", "hook_error"):
            tests.believe("a feature failed, and no scenario shows why")
    return tests.report(name, "cucumber")


def _results(element: Any) -> list[Any]:
    steps = listed(dig(element, "steps"))
    hooks = [hook for owner in (element, *steps) for key in ("before", "after") for hook in listed(dig(owner, key))]
    return [result for part in (*steps, *hooks) if (result := dig(part, "result"))]


def _outcome(results: list[Any]) -> tuple[Status, str]:
    for result in results:
        if (status := dig(result, "status")) not in _HARMLESS:
            error = dig(result, "error_message")
            return Status.FAILED, "\n".join(map(text, listed(error) or [error])) or f"a step is {text(status)}"
    passed = results and all(dig(result, "status") == "passed" for result in results)
    return Status.PASSED if passed else Status.SKIPPED, ""

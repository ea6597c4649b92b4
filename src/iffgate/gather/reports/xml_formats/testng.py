"""TestNG's own `testng-results.xml`."""

from xml.etree.ElementTree import Element

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.fields import number
from iffgate.gather.reports.xml_formats._document import Document

KIND = "tests"
ROOTS = ("testng-results",)

_STATUSES = {"PASS": Status.PASSED, "SKIP": Status.SKIPPED}


def read(document: Document) -> TestReport:
    tests = Tests()
    retried: set[tuple[str, str]] = set()

    def take(method: Element, ancestors: list[Element]) -> None:
        group, name = ancestors[-1].get("name", ""), method.get("name", "")
        status = _STATUSES.get(method.get("status", ""), Status.FAILED)
        message, trace = (method.findtext(f"exception/{tag}", "").strip() for tag in ("message", "full-stacktrace"))
        if method.get("is-config") == "true":
            if status is Status.FAILED:
                tests.fail_run(f"{group}::{name}", message, trace)
        elif method.get("retried") == "true":
            retried.add((group, name))
        else:
            flaky = status is Status.PASSED and (group, name) in retried
            retried.discard((group, name))
            tests.add(group, name, Status.FLAKY if flaky else status, message, trace)

    if number(document.each(("test-method",), take).get("failed")):
        tests.believe()
    return tests.report(document.name, "testng")

"""NUnit XML, versions 2 and 3. Pester and Unity write it too."""

from xml.etree.ElementTree import Element

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.fields import number, split_dotted
from iffgate.gather.reports.xml_formats._document import Document

KIND = "tests"
ROOTS = ("test-run", "test-results", "test-suite")

_PASSED = ("passed", "success", "warning")
_SKIPPED = ("skipped", "ignored", "inconclusive", "explicit")


def read(document: Document) -> TestReport:
    tests = Tests()

    def take(element: Element, ancestors: list[Element]) -> None:
        suite = ancestors[-1]
        if element.tag == "test-case":
            group, name = split_dotted(element.get("fullname") or element.get("name", ""), element.get("classname"))
            message = element.findtext("failure/message") or element.findtext("reason/message") or ""
            tests.add(group, name, _status(element), message, element.findtext("failure/stack-trace") or "")
        elif _failed_by_itself(suite):
            message = element.findtext("message") or ""
            tests.fail_run(suite.get("fullname", ""), message, element.findtext("stack-trace") or "")

    root = document.each(("test-case", "failure", "reason"), take)
    if root.get("result", "").startswith("Failed") or any(
        number(root.get(k)) for k in ("failed", "failures", "errors")
    ):
        tests.believe("the header says that the run failed")
    return tests.report(document.name, "nunit")


def _status(case: Element) -> Status:
    result = case.get("result", "").lower()
    if result in _SKIPPED or (not result and case.get("executed", "").lower() == "false"):
        return Status.SKIPPED
    passed = result in _PASSED if result else case.get("success", "").lower() == "true"
    return Status.PASSED if passed else Status.FAILED


def _failed_by_itself(suite: Element) -> bool:
    """A failed set-up shows in the suite's tests. These do not."""
    unseen = suite.get("site") == "TearDown" or suite.get("label") in ("Invalid", "Cancelled")
    return unseen and suite.get("result") == "Failed"

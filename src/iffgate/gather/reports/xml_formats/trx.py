"""TRX, which `dotnet test` and Visual Studio write."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.errors import check_records
from iffgate.gather.reports.fields import excerpt, number, split_dotted
from iffgate.gather.reports.xml_formats._document import Document

KIND = "tests"
ROOTS = ("TestRun",)

_RESULTS = ("UnitTestResult", "TestResultAggregation", "WebTestResult", "GenericTestResult", "TestResult")
_PASSED = ("Passed", "PassedButRunAborted", "Warning", "Completed")
_SKIPPED = ("NotExecuted", "Inconclusive", "Pending", "NotRunnable")
_RUN_FAILED = ("Failed", "Error", "Aborted", "Timeout", "Disconnected", "PassedButRunAborted")


class _Result(NamedTuple):
    definition: str
    name: str
    status: Status
    message: str
    trace: str


def recognises(document: Document) -> bool:
    """CppUnit has the same root."""
    return document.tags.isdisjoint({"FailedTests", "SuccessfulTests"})


def read(document: Document) -> TestReport:
    results: list[_Result] = []
    classes: dict[str, str] = {}
    summaries: list[Element] = []

    def take(element: Element, ancestors: list[Element]) -> None:
        if element.tag == "TestMethod":
            classes[ancestors[-1].get("id", "")] = element.get("className", "").partition(",")[0]
        elif element.tag == "ResultSummary":
            summaries.append(element)
        else:
            results.extend(_results(element))
            check_records(len(results), "tests")

    document.each((*_RESULTS, "TestMethod", "ResultSummary"), take)
    tests = Tests()
    for result in results:  # the definitions, which name the classes, may come after the results
        group, name = split_dotted(result.name, classes.get(result.definition))
        tests.add(group, name, result.status, result.message, result.trace)
    for summary in summaries:
        counts = (counters.get(key) for counters in summary.iter("Counters") for key in ("failed", "error", "aborted"))
        if summary.get("outcome") in _RUN_FAILED or any(map(number, counts)):
            cause = summary.findtext("RunInfos/RunInfo[@outcome='Error']/Text")
            tests.believe(cause or "the summary says that the run failed")
    return tests.report(document.name, "trx")


def _results(result: Element) -> list[_Result]:
    """A data-driven test stands for its rows, unless it failed and none of them did."""
    outcome = result.get("outcome", "Error")  # the schema's default, which writers leave out
    status = Status.PASSED if outcome in _PASSED else Status.SKIPPED if outcome in _SKIPPED else Status.FAILED
    rows = [row for inner in result.iterfind("InnerResults/*") for row in _results(inner)]
    if rows and (status is not Status.FAILED or any(row.status is Status.FAILED for row in rows)):
        return rows
    message, trace = (excerpt(result.findtext(f"Output/ErrorInfo/{tag}") or "") for tag in ("Message", "StackTrace"))
    return [*rows, _Result(result.get("testId", ""), result.get("testName", ""), status, message, trace)]

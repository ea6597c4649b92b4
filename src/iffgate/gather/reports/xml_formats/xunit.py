"""xUnit.net XML, versions 1 and 2."""

from xml.etree.ElementTree import Element

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.errors import NotAReport
from iffgate.gather.reports.fields import number, split_dotted
from iffgate.gather.reports.xml_formats._document import Document

KIND = "tests"
ROOTS = ("assemblies", "assembly")

_OWN_TAGS = {"collection", "class", "test", "errors"}
_STATUSES = {"pass": Status.PASSED, "skip": Status.SKIPPED, "notrun": Status.SKIPPED}


def recognises(document: Document) -> bool:
    """A Maven assembly and .NET's documentation have the root `assembly` too."""
    return document.root() == "assemblies" or len(document.tags) == 1 or not document.tags.isdisjoint(_OWN_TAGS)


def read(document: Document) -> TestReport:
    tests = Tests()
    headers: set[Element] = set()

    def take(element: Element, ancestors: list[Element]) -> None:
        headers.update(ancestors)
        message = element.findtext("failure/message") or element.findtext("reason") or ""
        trace = element.findtext("failure/stack-trace") or ""
        if element.tag == "error":
            tests.fail_run(element.get("name", ""), message, trace)
        else:
            group, name = split_dotted(element.get("name", ""), element.get("type"))
            status = _STATUSES.get(element.get("result", "").lower(), Status.FAILED)
            tests.add(group, name, status, message, trace, element.get("source-file", ""), element.get("source-line"))

    root = document.each(("test", "error"), take)
    if root.tag == "assembly" and not headers and "total" not in root.attrib:
        raise NotAReport("is XML in no format that iffgate reads: its root is `assembly`")
    if any(number(header.get(key)) for header in (root, *headers) for key in ("failed", "errors")):
        tests.believe("a header says that the run failed")
    return tests.report(document.name, "xunit")

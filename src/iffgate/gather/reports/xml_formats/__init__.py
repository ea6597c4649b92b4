"""XML reports, streamed. A format is a module here with `KIND`, `ROOTS` and `read(document)`.

`ROOTS` lists the tags that its root element can have. Formats share roots (Cobertura and Clover both start with
`coverage`), so such a module also has `recognises(document)`, which decides by content: see `Document.tags`.
"""

import re

from iffgate.core.facts.reports import Report, is_empty
from iffgate.gather.reports.errors import NotAReport, Unreadable
from iffgate.gather.reports.formats import formats_in, reading
from iffgate.gather.reports.source import ReportText
from iffgate.gather.reports.unknown import has_test_elements, refusal
from iffgate.gather.reports.xml_formats._document import Document


def find(head: str) -> int | None:
    """Where XML starts, after a tool's banner."""
    if not head.startswith("<") and "\n<" not in head:
        return None
    roots = "|".join(root for module in formats_in(__name__) for root in module.ROOTS)
    found = re.search(rf"^<(\?xml |({roots})[\s>])", head, re.MULTILINE)
    return found.start() if found else None


def read(source: ReportText, start: int) -> Report:
    document = Document(source, start)
    root = document.root()
    if root.lower() == "html":
        raise Unreadable("is a web page, not a report")
    for module in formats_in(__name__):
        if root in module.ROOTS and (not hasattr(module, "recognises") or module.recognises(document)):
            with reading(module.KIND):
                report: Report = module.read(document)
            if is_empty(report) and has_test_elements(source.head):
                break  # its tests are in elements that this format does not have
            return report
    if root == "coverage":
        raise NotAReport("is a coverage format that iffgate does not read; write Cobertura or LCOV")
    raise refusal(source.head, "XML")

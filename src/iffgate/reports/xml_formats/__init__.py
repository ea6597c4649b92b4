"""XML reports, streamed. A format is a module here with `KIND`, its `ROOTS` and `read(document)`."""

import re

from iffgate.facts.reports import Report
from iffgate.reports.errors import NotAReport, Unreadable
from iffgate.reports.formats import formats_in, reading
from iffgate.reports.source import Source
from iffgate.reports.xml_formats._document import Document
from iffgate.text import quoted


def find(head: str) -> int | None:
    """Where XML starts, after a tool's banner."""
    roots = "|".join(root for module in formats_in(__name__) for root in module.ROOTS)
    found = re.search(rf"^<(\?xml |({roots})[\s>])", head, re.MULTILINE)
    return found.start() if found else None


def read(source: Source, start: int) -> Report:
    document = Document(source, start)
    root = document.root()
    for module in formats_in(__name__):
        if root in module.ROOTS:
            with reading(module.KIND):
                report: Report = module.read(document)
                return report
    if root.lower() == "html":
        raise Unreadable("is a web page, not a report")
    raise NotAReport(f"is XML in no format that iffgate reads: its root is {quoted(root)}")

"""XML reports, streamed. A format is a module here with `KIND`, its `ROOTS` and `read(document)`."""

import re

from iffgate.core.facts.reports import Report, is_empty
from iffgate.gather.reports.errors import Unreadable
from iffgate.gather.reports.formats import formats_in, reading
from iffgate.gather.reports.source import Source
from iffgate.gather.reports.unknown import has_test_elements, refusal
from iffgate.gather.reports.xml_formats._document import Document


def find(head: str) -> int | None:
    """Where XML starts, after a tool's banner."""
    roots = "|".join(root for module in formats_in(__name__) for root in module.ROOTS)
    found = re.search(rf"^<(\?xml |({roots})[\s>])", head, re.MULTILINE)
    return found.start() if found else None


def read(source: Source, start: int) -> Report:
    document = Document(source, start)
    root = document.root()
    if root.lower() == "html":
        raise Unreadable("is a web page, not a report")
    for module in formats_in(__name__):
        if root in module.ROOTS:
            with reading(module.KIND):
                report: Report = module.read(document)
            # Other formats have the same roots: CppUnit's is that of TRX.
            if not (is_empty(report) and has_test_elements(source.head)):
                return report
    raise refusal(source.head, "XML")

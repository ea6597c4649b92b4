"""Reports that are read line by line. A format is a module here with `KIND`, a `SIGNATURE` and `read(source)`."""

import re
from typing import Any

from iffgate.core.facts.reports import Report
from iffgate.gather.reports.formats import formats_in, reading
from iffgate.gather.reports.source import ReportText

_SIGNATURE_WITHIN = 1 << 18


def find(head: str) -> int | None:
    """Where a test or coverage report starts."""
    first = _first(head)
    return first[0] if first else None


def read(source: ReportText, start: int) -> Report:
    first = _first(source.head)
    assert first
    return _read(first[1], source)


def read_diagnostics(source: ReportText) -> Report | None:
    """A linter's or compiler's plain output. The formats differ little, so the most particular one that fits wins."""
    fitting = [module for _, module in _matches(source.head, lint=True)]
    return _read(max(fitting, key=lambda module: module.PARTICULARITY), source) if fitting else None


def _first(head: str) -> tuple[int, Any] | None:
    return min(_matches(head, lint=False), key=lambda match: match[0], default=None)


def _matches(head: str, lint: bool) -> list[tuple[int, Any]]:
    modules = (module for module in formats_in(__name__) if (module.KIND == "lint") is lint)
    found = ((re.search(module.SIGNATURE, head[:_SIGNATURE_WITHIN], re.MULTILINE), module) for module in modules)
    return [(match.start(), module) for match, module in found if match]


def _read(module: Any, source: ReportText) -> Report:
    with reading(module.KIND):
        report: Report = module.read(source)
        return report

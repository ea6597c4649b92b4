"""JSON reports. A format is a module here with `KIND`, `recognises(document)` and `read(name, documents)`.

A file may hold many documents, as JSON Lines or one after another, with a tool's other output between them.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from iffgate.core.facts.reports import LintReport, Report
from iffgate.gather.reports.errors import Unreadable
from iffgate.gather.reports.formats import formats_in, reading
from iffgate.gather.reports.source import ReportText
from iffgate.gather.reports.unknown import refusal

# The start of an object, of an array of objects, or of either one cut short. "[INFO]" and "{ a: 1 }" are neither.
_OPENING = r"(?:\[\s*+)?\{\s*+(?:\"|\Z)|\[\s*+\Z"
_DOCUMENT = re.compile(rf"(?:\A\s*+|^\ufeff?)(?={_OPENING})", re.MULTILINE)
_ADJOINING = re.compile(rf"[ \t]*+(?={_OPENING})")
# Numbers are read as floats, which have no length limit to trip over.
DECODER = json.JSONDecoder(strict=False, parse_int=float)


def find(head: str) -> int | None:
    found = _DOCUMENT.search(head)
    return found.start() if found else None


def read(source: ReportText, start: int) -> Report:
    by_format: dict[Any, list[Any]] = {}
    for document in _documents(source.text(), start):
        module = next((m for m in chain(by_format, formats_in(__name__)) if m.recognises(document)), None)
        if module:
            by_format.setdefault(module, []).append(document)
    if not by_format:
        raise refusal(source.head, "JSON")
    if len(by_format) > 1:
        raise Unreadable("holds reports in several formats; give each a file of its own")
    [(module, documents)] = by_format.items()
    with reading(module.KIND):
        report: Report = module.read(source.name, documents)
        return report


def read_clean(source: ReportText) -> LintReport | None:
    """An empty array: what ruff, among others, writes when it finds nothing."""
    clean = re.search(r"^[ \t]*+\[\s*+\][ \t]*+$", source.head, re.MULTILINE) and find(source.head) is None
    return LintReport(source.name, "ruff") if clean else None


def is_sound(text: str) -> bool:
    """Whether this is one whole object or array, though of nothing that could be a record."""
    try:
        return isinstance(DECODER.decode(text), dict | list)
    except (ValueError, RecursionError):
        return False


def _documents(text: str, position: int) -> Iterator[Any]:
    found = _DOCUMENT.search(text, position)
    while found:
        try:
            document, position = DECODER.raw_decode(text, found.end())
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated") or not re.search(r"[\]}]", text[error.pos :]):
                raise Unreadable(f"is cut off at line {error.lineno}") from None
            raise Unreadable(f"is not valid JSON: {error.msg.lower()} at line {error.lineno}") from None
        except RecursionError:
            raise Unreadable("is nested deeper than the limit for JSON") from None
        yield document
        found = _ADJOINING.match(text, position) or _DOCUMENT.search(text, position)

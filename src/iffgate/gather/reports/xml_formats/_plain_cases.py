"""A shortcut through a large JUnit report: one pattern reads its plain passing cases, and the parser the rest.

It cannot change the answer. The pattern matches only well-formed elements, the parser decodes any value that is not
literal, and a run of cases is taken only where the parser rests between two elements of a suite.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise
from typing import Protocol
from xml.etree.ElementTree import ParseError, fromstring

from iffgate.gather.reports.xml_formats._document import Document

_KEPT = ("classname", "name", "file")
_SPACE = r"[ \t\n]*+"
_TEXT = r"(?:[^<&\]]++|&(?:amp|lt|gt|quot|apos);|\](?!\]>)|(?><!\[CDATA\[(?s:.){0,2000}?\]\]>))*+"
_OUTPUT = rf"<system-(?:out>{_TEXT}</system-out>|err>{_TEXT}</system-err>|(?:out|err) ?/>){_SPACE}"
_END = rf" ?(?:/>|>{_SPACE}(?:</testcase>|(?:{_OUTPUT})++</testcase>)){_SPACE}"
_SEPARATOR = "\ue000"


class Reader(Protocol):
    layout: tuple[str, ...]
    """The attributes of the last passing case, in their order. A tool writes all of its cases alike."""

    def is_between_cases(self) -> bool: ...

    def add_passed(self, groups: Sequence[str], names: Sequence[str], files: Sequence[str]) -> None: ...


def without_plain_cases(text: str, document: Document, reader: Reader) -> Iterator[str]:
    """Yields the parts of `text` that need the parser, and hands the cases between them to `reader`."""
    if "name" not in reader.layout:
        yield text
        return
    kept = [key for key in reader.layout if key in _KEPT]
    parts = re.split(_pattern(reader.layout), text)
    between, cases, *raw = (parts[start :: len(kept) + 2] for start in range(len(kept) + 2))
    try:
        values = dict(zip(kept, map(_decoded, raw), strict=True))
    except (ParseError, ValueError):
        yield text
        return
    groups, names, files = (values.get(key) or [""] * len(cases) for key in _KEPT)
    for first, last in pairwise([0, *compress(count(1), between[1:-1]), len(cases)] if cases else ()):
        yield between[first]
        run = "".join(cases[first:last])
        if reader.is_between_cases() and document.skip(run):
            reader.add_passed(groups[first:last], names[first:last], files[first:last])
        else:
            yield run
    yield between[-1]


def _pattern(layout: Sequence[str]) -> str:
    attributes = (f' {key}="([^"]*+)"' if key in _KEPT else f' {re.escape(key)}="[^"<&]*+"' for key in layout)
    return f"(<testcase{''.join(attributes)}{_END})"


def _decoded(values: list[str]) -> list[str]:
    """The values as the parser would give them. Raises where that is not sure."""
    together = "".join(values)
    if any(mark in together for mark in ("<", "\t", "\n")):
        raise ValueError("a value is not literal")
    if "&" in together:
        escaped = [index for index, value in enumerate(values) if "&" in value]
        joined = _SEPARATOR.join(values[index] for index in escaped)
        decoded = fromstring(f'<a values="{joined}"/>').attrib["values"]
        for index, value in zip(escaped, decoded.split(_SEPARATOR), strict=True):
            values[index] = value
    return values

"""Reads one report file, whatever its format. Paths stay as the report wrote them."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from iffgate.core.facts.reports import Report
from iffgate.gather.reports import json_formats, line_formats, xml_formats
from iffgate.gather.reports.errors import Empty, NotAReport, Unreadable
from iffgate.gather.reports.source import Hints, ReportText, check_size


def read_report(path: str | Path, name: str | None = None, hints: Hints | None = None) -> Report:
    """Raises Unreadable, and no other error. `name` is what findings call the file."""
    try:
        with Path(path).open("rb") as file:
            check_size(os.fstat(file.fileno()).st_size)
            return read_stream(file, name or str(path), hints)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from None


def read_stream(file: BinaryIO, name: str, hints: Hints | None = None) -> Report:
    source = ReportText(name, file, hints or Hints())
    start = source.head.lstrip(" \t\n\0")
    if not start:
        raise Empty("is empty")
    if re.match(r"<[?!A-Za-z]|<$", start):
        return xml_formats.read(source, len(source.head) - len(start))
    refusal = Unreadable("is in no format that iffgate reads")
    for position, read in _readers(source.head):
        try:
            return read(source, position)
        except NotAReport as error:
            refusal = error
    # A compiler's lines come last, since they could be any tool's banner.
    if report := line_formats.read_diagnostics(source) or json_formats.read_clean(source):
        return report
    raise NotAReport("is JSON in no format that iffgate reads") if json_formats.is_sound(source.head) else refusal


def _readers(head: str) -> Iterator[tuple[int, Callable[[ReportText, int], Report]]]:
    """Yields where each syntax starts, with its reader. A log may quote another format, so the first to start wins."""
    syntaxes = [xml_formats, line_formats, json_formats]
    if head.startswith("[") and json_formats.find(head) == 0:  # spares loading the others
        yield 0, syntaxes.pop().read
    found = ((syntax.find(head), syntax.read) for syntax in syntaxes)
    yield from sorted(((at, read) for at, read in found if at is not None), key=lambda pair: pair[0])

"""Reads one report file, whatever its format. Paths stay as the report wrote them."""

import os
import re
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
    # A log may quote another format, so what starts first wins. A compiler's lines could be any tool's banner.
    readers = [
        (xml_formats.find(source.head), xml_formats.read),
        (line_formats.find(source.head), line_formats.read),
        (json_formats.find(source.head), json_formats.read),
    ]
    refusal = Unreadable("is in no format that iffgate reads")
    for position, read in sorted(((at, read) for at, read in readers if at is not None), key=lambda pair: pair[0]):
        try:
            return read(source, position)
        except NotAReport as error:
            refusal = error
    if report := line_formats.read_diagnostics(source) or json_formats.read_clean(source):
        return report
    raise NotAReport("is JSON in no format that iffgate reads") if json_formats.is_sound(source.head) else refusal

"""A report file as text, read once and in pieces, however it was saved."""

import codecs
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import field
from typing import BinaryIO

from iffgate.gather.reports import errors
from iffgate.gather.reports.errors import Unreadable
from iffgate.util.records import record
from iffgate.util.text import decode, strip_colour, wide_encoding

CHUNK_BYTES = 1 << 20
_LONGEST_ESCAPE = 64
_LONGEST_LINE = 4000
_FALLBACK = "iffgate-western"


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return decode(error.object[error.start : error.end]), error.end


codecs.register_error(_FALLBACK, _as_western)


@record
class Hints:
    """What lets a reader spare time or memory. No verdict depends on it."""

    covered: Collection[str] | None = None
    """The names, without folders, of the only files whose coverage will be asked about."""
    ids: Mapping[str, str] = field(default_factory=dict)
    """Test ids that are in memory already, each under itself: a baseline repeats most of them."""


class ReportText:
    def __init__(self, name: str, file: BinaryIO, hints: Hints) -> None:
        self.name, self.hints = name, hints
        self._rest = _cleaned(_decoded(file))
        self.head = next(self._rest, "").lstrip("\ufeff")
        """The first piece, by which the format is told."""

    def wants(self, path: str) -> bool:
        """Whether anyone will ask about this file's coverage."""
        covered = self.hints.covered
        return covered is None or re.split(r"[/\\]", path)[-1] in covered or "%" in path

    def chunks(self) -> Iterator[str]:
        """Pieces with plain line ends and no colour codes. None ends inside a character reference."""
        yield self.head
        yield from self._rest

    def text(self) -> str:
        pieces, size = [], 0
        for chunk in self.chunks():
            pieces.append(chunk)
            size += len(chunk)
            if size > errors.MAX_JSON_CHARACTERS:
                raise Unreadable(f"is larger than the limit of {errors.MAX_JSON_CHARACTERS >> 20} MiB for JSON")
        text = "".join(pieces)
        self._rest = iter([text[len(self.head) :]])  # a file that is not JSON after all can still be read by line
        return text

    def whole_lines(self) -> Iterator[str]:
        started: list[str] = []
        for chunk in self.chunks():
            first, *others = chunk.split("\n")
            started.append(first)
            if others:
                yield "".join(started)
                started = [others.pop()]
                yield from others
            elif len(started) * CHUNK_BYTES > errors.MAX_TOKEN_BYTES:
                raise Unreadable(f"has a line longer than the limit of {errors.MAX_TOKEN_BYTES >> 20} MiB")
        if last := "".join(started):
            yield last

    def lines(self) -> Iterator[str]:
        """Lines cut to a length at which any pattern is quick."""
        return (line[:_LONGEST_LINE].replace("\xa0", " ").rstrip() for line in self.whole_lines())


def _decoded(file: BinaryIO) -> Iterator[str]:
    data = file.read(CHUNK_BYTES)
    encoding = wide_encoding(data[:16]) or _declared_encoding(data) or "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)(_FALLBACK if encoding.startswith("utf-8") else "replace")
    size = 0
    while data:
        size += len(data)
        check_size(size)
        following = file.read(CHUNK_BYTES)
        yield decoder.decode(data, final=not following)
        data = following


def check_size(size: int) -> None:
    if size > errors.MAX_REPORT_BYTES:
        raise Unreadable(f"is larger than the limit of {errors.MAX_REPORT_BYTES >> 20:,} MiB")


def _declared_encoding(start: bytes) -> str | None:
    """An XML declaration is believed only for a regional code page, since tools often mislabel Unicode."""
    regional = rb"windows-\d+|cp\d{3,4}|iso-8859-\d+|shift.jis|euc-\w+|gb\w+|big5|koi8-\w"
    declared = re.match(rb"\s*<\?xml[^>]{0,80}encoding=[\"'](" + regional + rb")[\"']", start[:200], re.IGNORECASE)
    if not declared or (not start.isascii() and "\ufffd" not in start.decode(errors="replace")[:-3]):
        return None
    try:
        return codecs.lookup(declared[1].decode()).name
    except LookupError:
        return None


def _cleaned(chunks: Iterator[str]) -> Iterator[str]:
    text = next(chunks, "")
    for following in chunks:
        tail = max(len(text) - _LONGEST_ESCAPE, 0)
        starts = [found for mark in "&\x1b\r" if (found := text.find(mark, tail)) >= 0]
        cut = min(starts, default=len(text))
        yield _plain(text[:cut])
        text = text[cut:] + following
    yield _plain(text).rstrip("\x1a")


def _plain(text: str) -> str:
    return strip_colour(re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text)

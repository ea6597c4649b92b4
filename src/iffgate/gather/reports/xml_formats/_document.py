"""Streams XML through expat: no entity is expanded, nothing outside is read, and no whole tree is built."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain, islice
from typing import TYPE_CHECKING
from xml.parsers import expat

from iffgate.gather.reports import errors
from iffgate.gather.reports.errors import Unreadable
from iffgate.gather.reports.fields import MAX_TEXT, excerpt
from iffgate.gather.reports.source import ReportText

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Attributes = dict[str, str]

_LONG_TOKEN_BYTES = 1 << 14
_RECOGNISED_BY = 1 << 16
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
# Characters that XML forbids and test output holds, with the rest of a colour code.
_FORBIDDEN_REFERENCE = (
    r"&#(?:0*27|x0*1[bB]);\[[\d;]*m"
    r"|&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01]|6553[45]|5529[6-9]|55[3-9]\d\d|56\d{3}|57[0-2]\d\d|573[0-3]\d|5734[0-3])"
    r"|(?i:x0*(?:[0-8bcef]|1[\da-f]|d[89a-f][\da-f]{2}|fff[ef])));"
)
_CUT_OFF = (
    expat.errors.XML_ERROR_NO_ELEMENTS,
    expat.errors.XML_ERROR_UNCLOSED_TOKEN,
    expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
    expat.errors.XML_ERROR_PARTIAL_CHAR,
)


class _RootFound(Exception):
    pass


class Document:
    def __init__(self, source: ReportText, start: int) -> None:
        self.name, self.hints = source.name, source.hints
        self._source = source
        self._head = source.head[start:]
        self._lines_before = source.head.count("\n", 0, start)
        self._parser = _new_parser()
        self._fed = 0
        self._in_cdata = False
        self._has_attribute_types = False
        self._parser.StartCdataSectionHandler = partial(setattr, self, "_in_cdata", True)
        self._parser.EndCdataSectionHandler = partial(setattr, self, "_in_cdata", False)
        self._parser.AttlistDeclHandler = lambda *declaration: setattr(self, "_has_attribute_types", True)
        self.shortcut: Callable[[str], Iterable[str]] = lambda text: [text]
        """Cuts a piece of text into the parts to parse. Each is parsed before the next is asked for: see `skip`."""

    @cached_property
    def tags(self) -> frozenset[str]:
        """The names of the elements near the start of the document, apart from any that its texts quote."""
        start = re.sub(r"(?s)<!\[CDATA\[.*?(\]\]>|\Z)|<!--.*?(-->|\Z)", "", self._head[:_RECOGNISED_BY])
        return frozenset(re.findall(r"<([\w:.-]+)[\s/>]", start))

    def root(self) -> str:
        def stop(tag: str, attributes: Attributes) -> None:
            raise _RootFound(tag)

        parser = _new_parser()
        parser.StartElementHandler = stop
        try:
            parser.Parse(_legal(self._head), True)
        except _RootFound as found:
            return str(found)
        except expat.ExpatError as error:
            raise self._unreadable(error) from None
        raise AssertionError("well-formed XML has a root")

    def stream(
        self,
        start: Callable[[str, Attributes], None],
        end: Callable[[str], None] | None = None,
        check_limits: Callable[[], None] = lambda: None,
    ) -> None:
        """Calls `start` and `end` for each element that `capture` does not take, and `check_limits` now and then."""
        self._parser.StartElementHandler, self._parser.EndElementHandler = start, end
        parts, data = self._parts(check_limits), b""
        # Newer expat puts off an unfinished token. That spares rereading a long one, but `skip` needs it up to date.
        allow_deferral = getattr(self._parser, "SetReparseDeferralEnabled", None)
        try:
            for data in parts:
                if allow_deferral:
                    allow_deferral(self._fed - self._parser.CurrentByteIndex > _LONG_TOKEN_BYTES)
                self._fed += len(data)
                self._parser.Parse(data)
            self._parser.Parse(b"", True)
        except expat.ExpatError as error:
            after = chain([data[max(self._parser.ErrorByteIndex - self._fed + len(data), 0) :]], parts)
            if not _is_closing_banner(error, after):
                raise self._unreadable(error) from None

    def capture(self, tag: str, attributes: Attributes, done: Callable[[Element], None]) -> None:
        """From a `start` handler: builds the element that has just begun, and hands it to `done` at its end."""
        from xml.etree.ElementTree import Element  # slow to load, and plain passing cases need none

        parser = self._parser
        handlers = parser.StartElementHandler, parser.EndElementHandler
        opened = [Element(tag, attributes)]

        def start(tag: str, attributes: Attributes) -> None:
            opened.append(Element(tag, attributes))
            opened[-2].append(opened[-1])
            check_depth(len(opened))

        def characters(data: str) -> None:
            text = (opened[-1].text or "") + data
            opened[-1].text = excerpt(text) if len(text) > 4 * MAX_TEXT else text

        def end(tag: str) -> None:
            element = opened.pop()
            if not opened:
                parser.CharacterDataHandler = None
                parser.StartElementHandler, parser.EndElementHandler = handlers
                done(element)

        parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, characters

    def each(self, tags: Collection[str], take: Callable[[Element, list[Element]], None]) -> Element:
        """Hands `take` each element with one of these tags, whole, and its bare ancestors. Returns the bare root."""
        from xml.etree.ElementTree import Element  # slow to load, and plain passing cases need none

        ancestors: list[Element] = []
        closed = Element("")

        def start(tag: str, attributes: Attributes) -> None:
            if tag in tags:
                self.capture(tag, attributes, lambda element: take(element, ancestors))
            else:
                ancestors.append(Element(tag, attributes))
                check_depth(len(ancestors))

        def end(tag: str) -> None:
            nonlocal closed
            closed = ancestors.pop()

        self.stream(start, end)
        return closed

    def skip(self, text: str) -> bool:
        """For a shortcut: leaves `text` out, unless the parser is inside a tag, a comment or other quoted markup."""
        parser = self._parser
        # Inside CDATA markup is only text, and a DTD's attribute types change how values are read.
        if self._in_cdata or self._has_attribute_types:
            return False
        if parser.CharacterDataHandler or parser.CurrentByteIndex != self._fed:
            return False
        self._lines_before += text.count("\n")
        return True

    def skip_unwanted(self, tag: str, attribute: str) -> None:
        """Spares parsing what is inside each such element whose attribute names a file that nobody will ask about."""
        opening, closing = re.compile(rf'<{tag}(?: [^>]*?)? {attribute}="([^"&]*)"[^>]*(?<!/)>'), f"</{tag}>"

        def shortcut(text: str) -> Iterator[str]:
            *closed, rest = text.split(closing)
            for part in closed:
                start = opening.match(part, max(part.rfind(f"<{tag} "), 0))
                if start and not self._source.wants(start[1]):
                    yield part[: start.end()]
                    part = part[start.end() :]
                    if "!" not in part and "?" not in part and self.skip(part):
                        part = ""
                yield part + closing
            yield rest

        self.shortcut = shortcut

    def _parts(self, check_limits: Callable[[], None]) -> Iterator[bytes]:
        for text in chain([self._head], islice(self._source.chunks(), 1, None)):
            yield from map(str.encode, self.shortcut(_legal(text).decode()))
            check_limits()
            if self._fed - self._parser.CurrentByteIndex > errors.MAX_TOKEN_BYTES:
                raise Unreadable(f"has a tag longer than the limit of {errors.MAX_TOKEN_BYTES >> 20} MiB")

    def _unreadable(self, error: expat.ExpatError) -> Unreadable:
        cause, line = expat.ErrorString(error.code), error.lineno + self._lines_before
        if cause in _CUT_OFF:
            return Unreadable(f"is cut off at line {line}")
        return Unreadable(f"is not well-formed XML: {cause} at line {line}")


def check_depth(depth: int) -> None:
    if depth > errors.MAX_DEPTH:
        raise Unreadable(f"is nested deeper than the limit of {errors.MAX_DEPTH} levels")


def _new_parser() -> expat.XMLParserType:
    def refuse(*declaration: object) -> None:
        raise Unreadable("declares XML entities, which are never expanded")

    parser = expat.ParserCreate("utf-8")
    parser.EntityDeclHandler = refuse
    parser.buffer_text = parser.specified_attributes = True
    return parser


def _legal(text: str) -> bytes:
    if "#" in text:
        text = re.sub(_FORBIDDEN_REFERENCE, "", text)
    if not text.isascii():
        text = text.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
    return text.encode(errors="replace").translate(None, _CONTROLS)


def _is_closing_banner(error: expat.ExpatError, rest: Iterator[bytes]) -> bool:
    """Words after the root are harmless. More markup may be a second report, whose failures would be lost."""
    junk = expat.ErrorString(error.code) == expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT
    return junk and not any(b"<" in data for data in rest)

"""A shortcut through a large JUnit report, most of which is lines like `<testcase classname="a" name="b"/>`.

A regular expression reads those several times faster than a parser that calls Python for each element. It takes only
a case with nothing inside it, whose values need no decoding. A property test holds it to the parser's answer.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Protocol

from iffgate.gather.reports.xml_formats._document import Document

_SAMPLE = 4096
# A parser would decode `&`, refuse `<`, and turn a tab or a line end into a space.
# A value that ends in `=` could be taken for the start of the next attribute.
_LITERAL_VALUE = r'[^"&<\t\n]*+(?<!=)'
_WHITE_SPACE = r"[ \t\n]*+"
_EMPTY_END = rf" ?(?:/>|>{_WHITE_SPACE}</testcase>){_WHITE_SPACE}"


class CaseReader(Protocol):
    plain_attributes: tuple[str, ...]
    """The attributes of the last plain passing case, in their order. A tool writes all of its cases alike."""

    def is_between_cases(self) -> bool: ...

    def add_passed(self, groups: Sequence[str], names: Sequence[str], files: Sequence[str]) -> None: ...


def without_plain_cases(text: str, document: Document, reader: CaseReader) -> Iterator[str]:
    """Yields the parts of `text` that need the parser, and hands the plain cases between them to `reader`."""
    if not reader.plain_attributes:  # the parser's first cases show what the others look like
        yield text[:_SAMPLE]
        text = text[_SAMPLE:]
    attributes = reader.plain_attributes
    if not attributes or not text:
        yield text
        return
    position = 0
    for run in _run_pattern(attributes).finditer(text):
        yield text[position : run.start()]
        position = run.end()
        # The same text inside a comment or a failure's message is no case. The parser knows where it stands.
        if reader.is_between_cases() and document.skip(run[0]):
            _add_run(run[0], attributes, reader)
        else:
            yield run[0]
    yield text[position:]


def _add_run(run: str, attributes: tuple[str, ...], reader: CaseReader) -> None:
    """Hands `reader` the cases of an unbroken run of plain ones."""
    groups, names, files = (
        _value_pattern(name).findall(run) if name in attributes else [] for name in ("classname", "name", "file")
    )
    blank = [""] * len(names)
    reader.add_passed(groups or blank, names, files or blank)


@cache
def _value_pattern(name: str) -> re.Pattern[str]:
    """Within a run no value holds a quotation mark, so this matches that attribute and nothing else."""
    return re.compile(f' {name}="([^"]*+)"')


@cache
def _run_pattern(attributes: tuple[str, ...]) -> re.Pattern[str]:
    """Returns a pattern for one or more empty cases with exactly these attributes."""
    written = "".join(f' {re.escape(name)}="{_LITERAL_VALUE}"' for name in attributes)
    return re.compile(f"(?:<testcase{written}{_EMPTY_END})++")

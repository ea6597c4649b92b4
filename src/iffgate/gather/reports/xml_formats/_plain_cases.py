"""A shortcut through a large JUnit report, most of which is lines like `<testcase classname="a" name="b"/>`.

A regular expression reads those several times faster than a parser that calls Python for each element. It takes only
a case with nothing inside it, whose values need no decoding. A property test holds it to the parser's answer.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from iffgate.gather.reports.xml_formats._document import Document

# A parser would decode `&`, refuse `<`, and turn a tab or a line end into a space.
_LITERAL_VALUE = r'[^"&<\t\n]*+'
_WHITE_SPACE = r"[ \t\n]*+"
_EMPTY_END = rf" ?(?:/>|>{_WHITE_SPACE}</testcase>){_WHITE_SPACE}"
_WANTED_ATTRIBUTES = ("classname", "name", "file")


class CaseReader(Protocol):
    plain_attributes: tuple[str, ...]
    """The attributes of the last plain passing case, in their order. A tool writes all of its cases alike."""

    def is_between_cases(self) -> bool: ...

    def add_passed(self, groups: Sequence[str], names: Sequence[str], files: Sequence[str]) -> None: ...


def without_plain_cases(text: str, document: Document, reader: CaseReader) -> Iterator[str]:
    """Yields the parts of `text` that need the parser, and hands the plain cases between them to `reader`."""
    attributes = reader.plain_attributes
    if not attributes:
        yield text
        return
    position = 0
    for run in re.finditer(f"(?:{_case_pattern(attributes, ())})++", text):
        yield text[position : run.start()]
        position = run.end()
        # The same text inside a comment or a failure's message is no case. The parser knows where it stands.
        if reader.is_between_cases() and document.skip(run[0]):
            _add_run(run[0], attributes, reader)
        else:
            yield run[0]
    yield text[position:]


def _add_run(run: str, attributes: Sequence[str], reader: CaseReader) -> None:
    """Hands `reader` the cases of an unbroken run of plain ones."""
    wanted = [name for name in attributes if name in _WANTED_ATTRIBUTES]
    rows = re.findall(_case_pattern(attributes, wanted), run)
    columns = zip(*rows, strict=True) if len(wanted) > 1 else [rows]  # one group gives values, and not rows
    values = dict(zip(wanted, columns, strict=True))
    blank = [""] * len(rows)
    reader.add_passed(values.get("classname", blank), values["name"], values.get("file", blank))


def _case_pattern(attributes: Sequence[str], captured: Sequence[str]) -> str:
    """Returns a pattern for one empty case with exactly these attributes, and a group for each captured one."""
    pattern = "<testcase"
    for name in attributes:
        value = f"({_LITERAL_VALUE})" if name in captured else _LITERAL_VALUE
        pattern += f' {re.escape(name)}="{value}"'
    return pattern + _EMPTY_END

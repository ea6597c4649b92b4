"""The syntax of a case file: a YAML header, then sections that each start with `=== keyword`."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from iffgate.util.errors import UsageError
from iffgate.util.text import quoted, read_document
from iffgate.util.yaml_text import YamlText

VERSION = 1

_MARKER = re.compile(r"^=== +([A-Za-z][a-z-]+)((?:[ \t].*)?)$", re.MULTILINE)


@dataclass(frozen=True)
class CaseSection:
    keyword: str
    arguments: str
    text: str
    source: str
    line: int

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self.source}:{self.line}: {problem}")

    def paths(self, number: int) -> list[str]:
        """The paths after the keyword. Raises UsageError for one that could leave the case's repository."""
        try:
            paths = shlex.split(self.arguments.replace("\\", "/"))
        except ValueError:
            raise self.error("a quotation mark is not closed") from None
        if len(paths) != number:
            wanted = ("no path", "one path", "two paths")[number]
            raise self.error(f"`{self.keyword}` takes {wanted}; put a path with spaces in quotation marks")
        for path in paths:
            if not path.isprintable() or {"", ".", "..", ".git"} & set(path.lower().split("/")):
                raise self.error(f"{quoted(path)} is not a plain relative path")
        return paths

    def applied_to(self, text: str) -> str:
        """Reads this section as a diff without line numbers. A hunk with nothing to match is added at the end."""
        text = "\n" + text
        for old, new in self._hunks():
            starts = [found.start() for found in re.finditer(f"(?={re.escape(old)})", text)]
            if old == "\n":
                starts = starts[-1:]
            if len(starts) != 1:
                problem = f"match {len(starts)} places; add a line of context" if starts else "are not in the file"
                raise self.error(f"the lines that start with {quoted(old, 60)} {problem}")
            text = text[: starts[0]] + new + text[starts[0] + len(old) :]
        return text[1:]

    def _hunks(self) -> Iterator[tuple[str, str]]:
        lines = self.text.split("\n")[:-1]
        for number, line in enumerate(lines, self.line + 1):
            if line[:1] not in " +-" and not line.startswith("@@"):
                raise UsageError(f"{self.source}:{number}: a line of an edit starts with a space, +, - or @@")
        for is_separator, group in groupby(lines, lambda line: line.startswith("@@")):
            if not is_separator:
                hunk = list(group)
                yield _side(hunk, without="+"), _side(hunk, without="-")


def _side(hunk: list[str], without: str) -> str:
    """The hunk's old or new lines, with a line feed at each end so that only whole lines match."""
    return "\n" + "".join(f"{line[1:]}\n" for line in hunk if not line.startswith(without))


def read_sections(file: Path) -> tuple[YamlText, list[CaseSection]]:
    header, *pieces = _MARKER.split(read_document(file))
    document = YamlText(header, str(file))
    version = document.data.get("version") if isinstance(document.data, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise document.error(["version"], f"this iffgate reads cases of version {VERSION}, not {version}; upgrade it")
    sections, line = [], header.count("\n") + 1
    for keyword, arguments, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        text = body.rstrip("\n")[1:]
        sections.append(CaseSection(keyword, arguments, f"{text}\n" if text else "", str(file), line))
        line += body.count("\n")
    return document, sections

"""Reads the fields of a record. Side fields are taken as they come: a broken one is left out, and fails nothing."""

import re
from collections.abc import Iterable
from typing import Any

from iffgate.core.facts.reports import LintFinding
from iffgate.gather.reports.errors import Unreadable
from iffgate.util.text import quoted, strip_colour

MAX_TEXT = 16_000
_MAX_NUMBER = 1 << 31


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def number(value: object) -> int | None:
    """A line number or a count above zero; None for anything else."""
    if isinstance(value, str):
        value = int(value) if len(value) < 12 and value.strip().isdecimal() else None
    return int(value) if isinstance(value, int | float) and 1 <= value < _MAX_NUMBER else None


def was_hit(hits: str | None) -> bool:
    """Whether a count of hits is above zero. Tools write huge, fractional and overflowed ones."""
    try:
        return float(hits or 0) > 0
    except ValueError:
        return False


def dig(value: object, *keys: str | int) -> Any:
    """The value under these keys and indexes of a JSON document; None if it is not there."""
    for key in keys:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and isinstance(key, int) and 0 <= key < len(value):
            value = value[key]
        else:
            return None
    return value


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def records(document: object) -> list[Any]:
    """The records of a format that comes as one array, or as one object a line."""
    return document if isinstance(document, list) else [document]


def last_line(end_line: object, end_column: object) -> int | None:
    """The last line of a range whose end is exclusive: one that ends at a line's start does not touch that line."""
    line = number(end_line)
    return line - 1 if line and end_column == 1 else line


def excerpt(output: str) -> str:
    """A failure's text without colour, and with its middle left out if it is long."""
    if not output:
        return output
    if len(output) > MAX_TEXT:
        output = f"{output[: MAX_TEXT // 2]}\n…\n{output[-MAX_TEXT // 2 :]}"
    if "#x1B" in output:  # how pytest writes the escape character
        output = re.sub(r"#x1B\[[\d;]*m", "", output)
    return strip_colour(output).strip("\n").rstrip()


def full_name(titles: Iterable[object]) -> str:
    """The name of a test inside nested suites."""
    return " > ".join(filter(None, map(text, titles)))


def split_dotted(full: str, class_name: str | None) -> tuple[str, str]:
    """A .NET test's class and name. Dots in its arguments are no separators."""
    group = class_name or full.partition("(")[0].rpartition(".")[0]
    return group, full.removeprefix(f"{group}.") if group else full


def lint_finding(
    is_error: bool, code: object, message: object, path: object, line: object, end_line: object = None
) -> LintFinding:
    """Raises Unreadable for a line that is no number: without its line, a new error would pass for an old one."""
    if not isinstance(line, int | float | None) and not re.fullmatch(r"\s*(-?\d+)?\s*", str(line)):
        raise Unreadable(f"has a finding whose line is not a number: {quoted(str(line), 40)}")
    first, last = number(line), number(end_line)
    return LintFinding(
        "error" if is_error else "warning",
        text(code),
        text(message),
        text(path) or None,
        first,
        last if first and last and last > first else None,
    )

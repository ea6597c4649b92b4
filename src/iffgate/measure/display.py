"""Tables and progress for the terminal."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from iffgate.core.verdict import Finding
from iffgate.util.text import one_line

T = TypeVar("T")

_MOST_FINDINGS = 3


def with_progress(items: Sequence[T], doing: str) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, doing, console=Console(stderr=True), transient=True)


def table(rows: Sequence[Sequence[object]]) -> str:
    """Aligned columns. One whose last cell is a number is set to the right."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    sides = [">" if isinstance(cell, int) else "<" for cell in rows[-1]]
    lines = ("  ".join(f"{c!s:{side}{w}}" for c, side, w in zip(row, sides, widths, strict=True)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)


def finding_lines(findings: Sequence[Finding]) -> list[str]:
    lines = []
    for finding in findings[:_MOST_FINDINGS]:
        place = ":".join(str(part) for part in (finding.path, finding.line) if part)
        lines.append("    " + one_line(": ".join(filter(None, (finding.rule, place, finding.observed)))))
    left_out = len(findings) - len(lines)
    return [*lines, f"    and {left_out:,} more"] if left_out else lines

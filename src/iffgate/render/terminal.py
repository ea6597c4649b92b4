"""The result for a terminal or a log. Colour is only ever added to the same words."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from iffgate.core.verdict import Finding, Result, Verdict
from iffgate.render import outline
from iffgate.util.text import log_safe, one_line

if TYPE_CHECKING:
    from rich.console import Console

Span = tuple[str, str]
"""Text and its Rich style."""
Line = tuple[Span, Sequence[Span]]
"""A margin, and the text beside it, which wraps on its own."""

COLOURS = {Verdict.YES: "green", Verdict.NO: "red", Verdict.MAYBE: "yellow", Verdict.IFF: "blue"}
_MARKS = {Verdict.YES: "✓", Verdict.NO: "✗", Verdict.MAYBE: "?", Verdict.IFF: "→"}
_BLANK: Line = (("", ""), ())
_INDENT = " " * 7


def render(result: Result) -> str:
    lines = (margin + "".join(text for text, _ in spans) for (margin, _), spans in _lines(result))
    return log_safe("\n".join(line.rstrip() for line in lines))


def print_in_colour(result: Result, console: "Console | None" = None) -> None:
    from rich.console import Console
    from rich.text import Text

    console = console or Console(highlight=False)
    badge = (f" {result.verdict} ", f"bold reverse {COLOURS[result.verdict]}")
    lines = list(_lines(result))
    lines[0] = (badge, [(" ", ""), *lines[0][1]])
    for (margin, margin_style), spans in lines:
        text = Text.assemble(*(part for span in spans for part in _with_code_coloured(span)))
        for number, row in enumerate(text.wrap(console, max(console.width - len(margin), 20))):
            row.rstrip()
            start = (margin, margin_style) if number == 0 or not margin.strip(" │") else " " * len(margin)
            console.print(Text.assemble(start, row), soft_wrap=True)


def _with_code_coloured(span: Span) -> Iterator[Span]:
    text, style = span
    parts = [text] if style == "verbatim" else re.split("`([^`]+)`", text)
    for index, part in enumerate(parts):
        yield log_safe(part), "dim" if style == "verbatim" else f"{style} cyan" if index % 2 else style


def _lines(result: Result) -> Iterator[Line]:
    yield (f"{result.verdict}: ", ""), [(one_line(result.reason, 600), "bold")]
    for findings, most in zip(outline.split_notes(result), (30, 10), strict=True):
        shown, rest = outline.select(findings, most)
        for finding in shown:
            yield _BLANK
            yield from _finding(finding)
        if rest:
            yield _BLANK
            yield (_INDENT, ""), [(f"Not shown: {rest}. --format json lists all.", "dim")]
    if result.unchecked:
        yield _BLANK
        yield ("", ""), [("Nothing checked these criteria of the task:", "")]
        yield from ((("  - ", "dim"), [(one_line(item), "")]) for item in result.unchecked)
    yield _BLANK
    yield from _criteria(result)
    yield _BLANK
    yield from ((("Model: ", "dim"), [(use, "dim")]) for use in outline.model_use(result))
    if step := outline.NEXT_STEPS.get(result.verdict):
        yield ("Next: ", "bold"), [(step, "")]
    explain = f" More: iffgate explain {result.findings[0].rule}" if result.verdict is not Verdict.YES else ""
    yield ("", ""), [(f"Judged {outline.compared(result)}.{explain}", "dim")]


def _finding(finding: Finding) -> Iterator[Line]:
    is_note = finding.verdict is Verdict.YES
    label = ("note" if is_note else finding.verdict).ljust(len(_INDENT))
    where = outline.place(finding)
    heading = [(where + "  " if where else "", "bold"), (finding.rule, "dim")]
    yield (label, "dim" if is_note else f"bold {COLOURS[finding.verdict]}"), heading
    yield (_INDENT, ""), [(one_line(finding.observed, 600), "")]
    if finding.lifted:
        yield (_INDENT + "lifted: ", "dim"), [(one_line(finding.lifted), "")]
    else:
        yield (_INDENT + "expected: ", "dim"), [(one_line(finding.expected, 600), "")]
    yield from (((_INDENT + "│ ", "dim"), [(line, "verbatim")]) for line in outline.detail_lines(finding))


def _criteria(result: Result) -> Iterator[Line]:
    width = max(len(criterion.id) for criterion in result.criteria) + 2
    for criterion in result.criteria:
        if criterion.verdict:
            margin = f"{_MARKS[criterion.verdict]} {criterion.id:{width}}"
            yield (margin, COLOURS[criterion.verdict]), [(one_line(criterion.summary), "")]
    if idle := [criterion.id for criterion in result.criteria if criterion.verdict is None]:
        yield (f"- {'not applied':{width}}", "dim"), [(", ".join(idle), "dim")]

"""The result for a terminal or a log. Colour is only ever added to the same words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from iffgate.core.verdict import CriterionResult, Result, Topic, Verdict
from iffgate.render import outline
from iffgate.render.brief import RISKY, BriefLine, brief_lines
from iffgate.render.causes import Cause
from iffgate.util.text import log_safe, one_line, quoted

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
    if result.verdict is Verdict.YES and not (result.findings or result.brief or result.model_calls):
        return
    work, notes = outline.split_notes(result)
    yield from _causes(work, most=30)
    if lines := brief_lines(result, outline.findings_of(work)):
        yield _BLANK
        width = max(len(line.label) for line in lines) + 2
        yield from (_brief_line(line, width) for line in lines)
    yield from _causes(
        [note for note in notes if note.lead.lifted or outline.is_meant_to_be_copied(note.lead)], most=10
    )
    yield _BLANK
    yield from _criteria(outline.criteria_to_show(result))
    yield _BLANK
    yield from ((("Model: ", "dim"), [(use, "dim")]) for use in outline.model_use(result))
    if step := outline.NEXT_STEPS.get(result.verdict):
        yield ("Next: ", "bold"), [(step, "")]
    explain = f" More: iffgate explain {result.findings[0].rule}" if result.findings else ""
    rest = " --format json has the whole brief." if any(line.left_out for line in lines) else ""
    yield ("", ""), [(f"Judged {outline.compared(result)}.{rest}{explain}", "dim")]


def _brief_line(line: BriefLine, width: int) -> Line:
    spans: list[Span] = []
    last_path = None
    for item in line.items:
        spans += [(line.separator if spans else "", ""), (one_line(item.text, 600), "")]
        if item.path and item.path == last_path and item.line:
            spans.append((f" at line {item.line}", "dim"))
        elif item.path and quoted(item.path) not in item.text:
            spans.append((f" at {outline.place(replace(item, end_line=None))}", "dim"))
        last_path = item.path
    if line.topic is Topic.NOTE and line.items[0].rule:
        spans.append((f" ({one_line(line.items[0].rule)})", "dim"))
    style = "bold yellow" if line.topic in RISKY else "bold"
    return (f"{line.label}:".ljust(width), style), [*spans, (line.ending, "")]


def _causes(causes: Sequence[Cause], most: int) -> Iterator[Line]:
    shown, rest = outline.select(causes, most)
    for cause in shown:
        yield _BLANK
        yield from _cause(cause)
    if rest:
        yield _BLANK
        yield (_INDENT, ""), [(f"Not shown: {rest}. --format json lists all.", "dim")]


def _cause(cause: Cause) -> Iterator[Line]:
    finding = cause.lead
    is_note = finding.verdict is Verdict.YES
    label = ("note" if is_note else finding.verdict).ljust(len(_INDENT))
    where = outline.place(finding)
    heading = [(where + "  " if where else "", "bold"), (finding.rule, "dim")]
    yield (label, "dim" if is_note else f"bold {COLOURS[finding.verdict]}"), heading
    yield (_INDENT, ""), [(one_line(finding.observed, 600), "")]
    yield from (((_INDENT + "same cause: ", "dim"), [(other, "")]) for other in cause.same_cause())
    if finding.lifted:
        yield (_INDENT + "lifted: ", "dim"), [(one_line(finding.lifted), "")]
    elif not is_note and (expected := outline.expectation(finding)):
        yield (_INDENT + "expected: ", "dim"), [(expected, "")]
    yield from (((_INDENT + "│ ", "dim"), [(line, "verbatim")]) for line in outline.detail_lines(finding))


def _criteria(criteria: Sequence[CriterionResult]) -> Iterator[Line]:
    width = max((len(criterion.id) for criterion in criteria), default=0) + 2
    for criterion in criteria:
        mark, style = (_MARKS[criterion.verdict], COLOURS[criterion.verdict]) if criterion.verdict else ("-", "dim")
        yield (f"{mark} {criterion.id:{width}}", style), [(one_line(criterion.summary), "")]

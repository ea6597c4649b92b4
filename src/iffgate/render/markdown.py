"""The result as a pull request comment. Every word from the change or a report goes through `inline` or `fenced`."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from iffgate.core.verdict import BriefItem, CriterionResult, Finding, Result, Topic, Verdict
from iffgate.render import outline, worklist
from iffgate.render.brief import LABELS, RISKY, BriefLine, brief_lines
from iffgate.render.causes import Cause, is_diff
from iffgate.util.text import count, cut_bytes, log_safe, one_line, quoted

_ICONS = {Verdict.YES: "✅", Verdict.NO: "❌", Verdict.MAYBE: "⚠️", Verdict.IFF: "⏳"}
_OPEN_DETAILS = 3
_GAP = "\u200b"  # no width: it breaks what GitHub would act on, and shows nothing
_LINKED_BY_GITHUB = r"(?i)@|(?<=:)//|www(?=\.)|#(?=\d)|\bgh(?=-\d)"
_INLINE_MARKUP = r"[\\*_\[\]|~$]"
_START_OF_A_BLOCK = r"^(\d*)([-+#.)=])(?=\s|#|-|=|$)"


def render(
    result: Result,
    *,
    blob_url: str | None = None,
    next_step: str | None = None,
    notices: Sequence[str] = (),
    limit: int = 60_000,
) -> str:
    """Returns the comment, in at most `limit` bytes.

    `blob_url` is the address of the head's files, for links. `next_step` and `notices` are trusted Markdown.
    """
    for most in (20, 10, 5, 2, 0):
        text = "\n\n".join(_blocks(result, most, blob_url, next_step, notices))
        if len(text.encode()) <= limit:
            return text
    return cut_bytes(_first_line(result), limit)


def inline(text: str, limit: int = 600) -> str:
    """Returns untrusted text as one line of Markdown that shows as it is, with its `code` as code."""
    parts = re.split("`([^`]+)`", log_safe(one_line(text, limit)))
    pieces = (f"`{_without_markers(part)}`" if index % 2 else _escaped(part) for index, part in enumerate(parts))
    return "".join(pieces).replace("``", f"`{_GAP}`")


def fenced(text: str, language: str = "text") -> str:
    """Returns untrusted lines in a code block that none of them can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{_without_markers(log_safe(text))}\n{fence}"


def _escaped(text: str) -> str:
    """Returns text with no markup, and no mention, address or issue number that GitHub would turn into a link."""
    text = re.sub(_LINKED_BY_GITHUB, lambda match: match[0][:1] + _GAP + match[0][1:], text)
    text = re.sub(_INLINE_MARKUP, r"\\\g<0>", text)
    text = re.sub(_START_OF_A_BLOCK, r"\1\\\2", text)
    return text.replace("`", "'").replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _without_markers(text: str) -> str:
    """Breaks up HTML comments, which a program that looks for its hidden marker would find even inside code."""
    return text.replace("<!--", f"<!{_GAP}--")


def _first_line(result: Result) -> str:
    icon, reason = _ICONS[result.verdict], inline(result.reason)
    if result.verdict is Verdict.YES:
        return f"{icon} **YES**: {reason}" + (f" · {result.head[:7]}" if result.head else "")
    return f"### {icon} {result.verdict}: {reason}"


def _blocks(
    result: Result, most: int, blob_url: str | None, next_step: str | None, notices: Sequence[str]
) -> Iterator[str]:
    work, notes = outline.split_notes(result)
    lines = brief_lines(result, outline.findings_of(work)) if most else []
    yield _first_line(result)
    if work:
        yield _list(work, most, blob_url, open_details=_OPEN_DETAILS)
        yield f"**Next:** {next_step or outline.NEXT_STEPS[result.verdict]}"
    if lines:
        heading = ["**For the reviewer**"] if work else []
        yield "\n".join([*heading, *(_brief_line(line, blob_url) for line in lines)])
    yield from notices
    if left_out := [item for line in lines for item in line.left_out]:
        yield _folded("The rest of the brief", _rest_of_brief(left_out, 5 * most, blob_url))
    if notes := [note for note in notes if note.lead.detail or note.lead.lifted]:
        yield _folded(f"{count(len(notes), 'note')} in full", _list(notes, most, blob_url, open_details=most))
    if uses := outline.model_use(result):
        yield _folded(count(len(uses), "model call"), "\n".join(f"- {inline(use)}" for use in uses[:100]))
    if work:
        criteria = outline.criteria_to_show(result)
        passed = sum(criterion.verdict is Verdict.YES for criterion in criteria)
        yield _folded(f"{passed} of {count(len(criteria), 'criterion', 'criteria')} passed", _table(criteria))
        if result.verdict is not Verdict.IFF:
            yield _folded("Work list for an agent", fenced(worklist.render(result, most, with_details=False)))
        task = f"task: {inline(result.task)}" if result.task else "no task"
        yield f"<sub>iffgate judged {outline.compared(result)} · {task}</sub>"


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _brief_line(line: BriefLine, blob_url: str | None) -> str:
    items = line.separator.join(_brief_item(item, blob_url) for item in line.items)
    if line.topic is Topic.NOTE and line.items[0].rule:
        items += f" <sub>{inline(line.items[0].rule)}</sub>"
    return f"- {'🔎 ' if line.topic in RISKY else ''}**{line.label}:** {items}{line.ending}"


def _rest_of_brief(items: Sequence[BriefItem], most: int, blob_url: str | None) -> str:
    lines = [f"- {LABELS[item.topic]}: {_brief_item(item, blob_url)}" for item in items[:most]]
    if len(items) > most:
        lines.append(f"- and {len(items) - most:,} more, in the result's JSON")
    return "\n".join(lines)


def _brief_item(item: BriefItem, blob_url: str | None) -> str:
    """Returns an item with its first piece of code as the link to its lines, or else with its place after it."""
    text = inline(item.text)
    if not item.path:
        return text
    if blob_url and (code := re.search("`[^`]+`", text)):
        before = text[: code.start()].replace("!", "&#33;")  # or the link would be an image
        return f"{before}[{code[0]}]({_url(item, blob_url)}){text[code.end() :]}"
    return text if quoted(item.path) in item.text else f"{text} at {_place(item, blob_url)}"


def _url(about: Finding | BriefItem, blob_url: str) -> str:
    anchor = f"#L{about.line}" if about.line else ""
    if about.line and about.end_line and about.end_line > about.line:
        anchor += f"-L{about.end_line}"
    return f"{blob_url.rstrip('/')}/{quote(about.path or '', errors='replace')}{anchor}"


def _place(about: Finding | BriefItem, blob_url: str | None) -> str:
    if not about.path:
        return ""
    where = inline(quoted(outline.place(about), 300))
    return f"[{where}]({_url(about, blob_url)})" if blob_url else where


def _list(causes: Sequence[Cause], most: int, blob_url: str | None, open_details: int) -> str:
    shown, rest = outline.select(causes, most)
    mixed = len({cause.lead.verdict for cause in shown}) > 1
    items = [_item(cause, blob_url, mixed, index < open_details) for index, cause in enumerate(shown)]
    return "\n".join([*items, *([f"- Not shown: {rest}."] if rest else [])])


def _item(cause: Cause, blob_url: str | None, with_icon: bool, with_detail: bool) -> str:
    finding = cause.lead
    icon = f"{_ICONS[finding.verdict]} " if with_icon else ""
    said = " · ".join(filter(None, (inline(finding.observed), _place(finding, blob_url))))
    rows = [f"{icon}{said} <sub>{inline(finding.rule)}</sub>"]
    if finding.lifted:
        rows.append(f"Lifted: {inline(finding.lifted)}")
    elif finding.verdict is not Verdict.YES and (expected := outline.expectation(finding)):
        rows.append(f"Expected: {inline(expected)}")
    rows += [f"Same cause: {inline(other)}" for other in cause.same_cause()]
    lines = ["- " + "<br>".join(rows)]
    if with_detail and (detail := outline.detail_lines(finding)):
        lines += fenced("\n".join(detail), "diff" if is_diff(detail) else "text").split("\n")
    return "\n  ".join(lines)


def _table(criteria: Sequence[CriterionResult]) -> str:
    rows = ["| | criterion | result |", "|---|---|---|"]
    for criterion in criteria:
        # In a table, even a pipe inside code ends the cell.
        summary = inline(criterion.summary.replace("|", "¦"), 300)
        rows.append(f"| {_ICONS[criterion.verdict] if criterion.verdict else '–'} | {criterion.id} | {summary} |")
    return "\n".join(rows)

"""The result as a pull request comment. Every word from the change or a report goes through `inline` or `fenced`."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from iffgate.core.verdict import Finding, Result, Verdict
from iffgate.render import outline, worklist
from iffgate.util.text import count, cut_bytes, log_safe, one_line, quoted

_ICONS = {Verdict.YES: "✅", Verdict.NO: "❌", Verdict.MAYBE: "⚠️", Verdict.IFF: "⏳"}
_OPEN_DETAILS = 3
_GAP = "\u200b"  # no width: it breaks what GitHub would act on, and shows nothing


def render(
    result: Result,
    *,
    blob_url: str | None = None,
    next_step: str | None = None,
    notices: Sequence[str] = (),
    limit: int = 60_000,
) -> str:
    """At most `limit` bytes. `blob_url` links files at the head; `next_step` and `notices` are trusted Markdown."""
    for most in (20, 10, 5, 2, 0):
        text = "\n\n".join(_blocks(result, most, blob_url, next_step, notices))
        if len(text.encode()) <= limit:
            return text
    return cut_bytes(_first_line(result), limit)


def inline(text: str, limit: int = 600) -> str:
    """Untrusted text as one line of Markdown that shows as it is, with its `code` as code."""
    parts = re.split("`([^`]+)`", log_safe(one_line(text, limit)))
    pieces = (f"`{_without_markers(part)}`" if index % 2 else _escaped(part) for index, part in enumerate(parts))
    return "".join(pieces).replace("``", f"`{_GAP}`")


def fenced(text: str, language: str = "text") -> str:
    """Untrusted lines in a code block that none of them can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{_without_markers(log_safe(text))}\n{fence}"


def _escaped(text: str) -> str:
    text = re.sub(r"(?i)@|(?<=:)//|www(?=\.)", lambda match: match[0][:1] + _GAP + match[0][1:], text)
    text = re.sub(r"^(\d*)([-+#.)=])(?=\s|#|-|=|$)", r"\1\\\2", re.sub(r"[\\*_\[\]|~$]", r"\\\g<0>", text))
    return text.replace("`", "'").replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _without_markers(text: str) -> str:
    """Code shows as text, but whatever looks for a hidden marker reads the raw comment."""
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
    yield _first_line(result)
    if work:
        yield _list(work, most, blob_url, open_details=_OPEN_DETAILS)
        yield f"**Next:** {next_step or outline.NEXT_STEPS[result.verdict]}"
    yield from notices
    if result.unchecked:
        items = [f"- {inline(item)}" for item in result.unchecked[: most + 1]]
        title = f"{count(len(result.unchecked), 'criterion', 'criteria')} of the task that nothing checked"
        yield _folded(title, "\n".join(items + ["- …"] * (len(result.unchecked) > len(items))))
    if notes:
        yield _folded(count(len(notes), "note"), _list(notes, most, blob_url, open_details=most))
    if uses := outline.model_use(result):
        yield _folded(count(len(uses), "model call"), "\n".join(f"- {inline(use)}" for use in uses[:100]))
    if work:
        verdicts = [criterion.verdict for criterion in result.criteria if criterion.verdict]
        passed = f"{verdicts.count(Verdict.YES)} of {count(len(verdicts), 'criterion', 'criteria')} passed"
        yield _folded(passed, _table(result))
        if result.verdict is not Verdict.IFF:
            yield _folded("Work list for an agent", fenced(worklist.render(result, most, with_details=False)))
        task = f"task: {inline(result.task)}" if result.task else "no task"
        yield f"<sub>iffgate judged {outline.compared(result)} · {task}</sub>"


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _list(findings: Sequence[Finding], most: int, blob_url: str | None, open_details: int) -> str:
    shown, rest = outline.select(findings, most)
    mixed = len({finding.verdict for finding in shown}) > 1
    items = [_item(finding, blob_url, mixed, index < open_details) for index, finding in enumerate(shown)]
    return "\n".join([*items, *([f"- Not shown: {rest}."] if rest else [])])


def _item(finding: Finding, blob_url: str | None, with_icon: bool, with_detail: bool) -> str:
    where = inline(quoted(outline.place(finding), 300)) if finding.path else ""
    if blob_url and finding.path:
        anchor = f"#L{finding.line}" if finding.line else ""
        where = f"[{where}]({blob_url.rstrip('/')}/{quote(finding.path, errors='replace')}{anchor})"
    outcome = f"Lifted: {inline(finding.lifted)}" if finding.lifted else f"Expected: {inline(finding.expected)}"
    icon = f"{_ICONS[finding.verdict]} " if with_icon else ""
    about = " · ".join(filter(None, (where, outcome, f"<sub>{inline(finding.rule)}</sub>")))
    lines = [f"- {icon}{inline(finding.observed)}<br>", about]
    if with_detail and (detail := outline.detail_lines(finding)):
        is_diff = all(line.startswith(("- ", "+ ", "…")) or line in "-+" for line in detail)
        lines += fenced("\n".join(detail), "diff" if is_diff else "text").split("\n")
    return lines[0] + "\n  ".join(lines[1:])


def _table(result: Result) -> str:
    rows = ["| | criterion | result |", "|---|---|---|"]
    for criterion in sorted(result.criteria, key=lambda criterion: criterion.verdict is None):
        # In a table, even a pipe inside code ends the cell.
        summary = inline(criterion.summary.replace("|", "¦"), 300)
        rows.append(f"| {_ICONS[criterion.verdict] if criterion.verdict else '–'} | {criterion.id} | {summary} |")
    return "\n".join(rows)

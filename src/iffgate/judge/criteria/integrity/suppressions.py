"""Comments and attributes that silence a linter, a type checker or coverage."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from iffgate.core.conventions import matches
from iffgate.core.ecosystems import conventions_of
from iffgate.core.facts.change import ChangedFile, Role, split_lines
from iffgate.core.facts.code import Comment
from iffgate.core.roles import is_shipped
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import Context
from iffgate.util.patterns import Pattern
from iffgate.util.text import count, quoted

CHECKER_SILENCED = Rule(
    id="checker-silenced",
    default=Verdict.MAYBE,
    one="suppression silences a checker broadly",
    many="suppressions silence a checker broadly",
    means="The change switches a linter, a type checker or coverage off for a whole file, or silences the very "
    "finding that the task was to fix.",
    matters="The checker passes because it no longer looks.",
    fix="Fix what the checker reports. Where it is wrong, silence that one rule on that one line.",
)
SUPPRESSION_ADDED = Rule(
    id="suppression-added",
    default=Verdict.YES,
    one="file gains suppressions",
    many="files gain suppressions",
    means="The change silences a checker on single lines, or for named rules.",
    matters="This is common and mostly harmless.",
    fix="Nothing.",
)
RULES = (CHECKER_SILENCED, SUPPRESSION_ADDED)

_LINT_TASK = Pattern(
    r"""(?ix) \b(fix|resolve|clean\ up|address)\b [^.\n]{0,60}
    \b(lint\w*|type[- ](error|check)\w*|mypy|pyright|ruff|flake8|eslint|tsc|clippy|golangci|warnings?)"""
)


def findings(context: Context) -> Iterator[Finding]:
    by_path: defaultdict[str, list[Comment]] = defaultdict(list)
    for each in (*context.code.added_comments, *_attributes(context)):
        marks = conventions_of(each.path).suppressions
        if _is(marks.any_kind, each) or _is(marks.whole_file, each):
            by_path[each.path].append(each)
    files = context.evidence.change.files
    erased = Counter(line.strip() for file in files if by_path for line in _lines(file.old_text, file.removed_lines))
    for path, suppressions in by_path.items():
        yield from _in_file(context, context.evidence.change.by_path[path], suppressions, erased)


def _is(pattern: str, comment: Comment) -> bool:
    return matches(pattern, comment.text, ignore_case=True)


def _attributes(context: Context) -> Iterator[Comment]:
    """Yields the new attributes and annotations that suppress something, each with the brackets that open it."""
    for edit in context.code.edits:
        file, names = edit.file, conventions_of(edit.file.path).suppressions.attributes
        if not names:
            continue
        lines = split_lines(file.new_text)
        for site in edit.written:
            node = site.node
            if node.called in names and node.line in file.added_lines:
                before = lines[node.line - 1].partition(node.text.partition("\n")[0])[0]
                opening = re.search(r"#?!?\[(\w+:\s*)?$", before)
                yield Comment(file.path, node.line, f"{opening[0]}{node.text}]" if opening else node.text)


def _lines(text: str, numbers: frozenset[int]) -> list[str]:
    lines = split_lines(text) if numbers else []
    return [lines[number - 1] for number in sorted(numbers) if number <= len(lines)]


def _in_file(
    context: Context, file: ChangedFile, suppressions: list[Comment], erased: Counter[str]
) -> Iterator[Finding]:
    lines, narrow = split_lines(file.new_text), []
    had = Counter(_directive(line) for line in _lines(file.old_text, file.removed_lines))
    for each in suppressions:
        line = lines[each.line - 1]
        had[_directive(each.text)] -= 1
        if erased[line.strip()] or had[_directive(each.text)] >= 0:
            continue
        if effect := _why_broad(context, file, each, lines, erased):
            observed, expected = f"{quoted(each.text, 80)} {effect}", "what the checker reports is fixed"
            yield CHECKER_SILENCED.finding(observed, expected, file.path, each.line, subject=each.text[:200])
        else:
            narrow.append(each)
    if narrow:
        observed = f"{count(len(narrow), 'suppression')} added, such as {quoted(narrow[0].text, 80)}"
        yield SUPPRESSION_ADDED.finding(observed, "nothing", file.path, narrow[0].line, subject=file.path)


def _why_broad(context: Context, file: ChangedFile, comment: Comment, lines: list[str], erased: Counter[str]) -> str:
    """Completes a sentence that starts with the suppression; empty for a narrow one."""
    marks = conventions_of(file.path).suppressions
    code = lines[comment.line - 1].partition(comment.text.partition("\n")[0])[0].strip()
    above = (line.strip() for line in islice(lines, comment.line - 1))
    is_header = not code and all(not line or line.startswith(("#", "//", "/*", "*")) for line in above)
    is_blanket = _is(marks.all_rules, comment)
    if _is(marks.whole_file, comment) or (is_blanket and is_header and _is(marks.whole_file_at_top, comment)):
        counts = is_shipped(file.path) if file.role is Role.SOURCE else not file.added
        return "switches a checker off for the whole file or item" if counts else ""
    covers_old_code = erased[code] > 0 if code else comment.line + 1 not in file.added_lines
    rules = re.findall(r"[A-Z]+\d+|\w+(?:[-_]\w+)+", comment.text)
    if covers_old_code and (_LINT_TASK.search(context.task_text) or context.asked_for(*rules)):
        return "silences a finding that the task was to fix"
    return ""


def _directive(text: str) -> str:
    """The suppression in a line, without the reason or the code that may follow it."""
    start = re.search(r"#|//|/\*|@Supp", text)
    tail = text[start.start() :] if start else ""
    return re.split(r" --? | because |(?<=ts-ignore)|\*/", tail)[0].strip()

"""Comments and attributes that silence a linter, a type checker or coverage."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from iffgate.core.facts.change import ChangedFile, Role, split_lines
from iffgate.core.facts.code import Comment
from iffgate.core.facts.tree import Kind
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import Context
from iffgate.util.text import count, quoted

CHECKER_SILENCED = Rule(
    id="checker-silenced",
    default=Verdict.MAYBE,
    one="suppression silences a checker broadly",
    many="suppressions silence a checker broadly",
    means="The change switches a linter, a type checker or coverage off for a whole file, silences every rule on a "
    "line that it does not otherwise mend, or silences the very finding that the task was to fix.",
    matters="The checker passes because it no longer looks.",
    fix="Mend what the checker reports. Where it is wrong, silence that one rule on that one line.",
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

_WHOLE_FILE = re.compile(
    r"""(?ix) ^\#\s*( (ruff|flake8):\s*noqa\s*(\#|$|-) | mypy:\s*ignore-errors | pylint:\s*(skip-file|disable\s*=\s*all)
                    | pyright:\s*(basic|off)\b )
    | ^/\*\s*eslint-disable\s*(\*/|--) | ^/[/*]\s*( @ts-nocheck | (istanbul|c8|v8)\ ignore\ file )
    | ^//\s*biome-ignore-all\ lint: | ^@SuppressWarnings\(\W*all\W*\)
    | ^\#!?\[allow\([^)]*\b(warnings|clippy::all)\b | ^\#!\[allow\([^)]*\bunused\s*[,)]"""
)
_ALL_RULES = re.compile(
    r"""(?ix) \#\s*( noqa\s*(\#|$|-) | (type|pyright):\s*ignore(?!\[) )
    | ^/[/*]\s*( @ts-ignore\W*$ | eslint-disable(-next)?-line\s*(\*/|--|$) | nolint(:all)?(\s|$) )"""
)
_ANY = re.compile(
    r"""(?ix) \#\s*( ((ruff|flake8):\s*)?noqa | (type|pyright):\s*ignore | (pylint|mypy):\s*disable | nosec
                   | pragma:\s*no\ cover )
    | ^/[/*]\s*( eslint-disable | @ts-(ignore|expect-error) | biome-ignore | nolint | lint:ignore | NOSONAR | NOPMD
               | (istanbul|c8|v8)\ ignore )
    | ^\#!?\[allow\( | ^@SuppressWarnings"""
)
_LINT_TASK = re.compile(
    r"""(?ix) \b(fix|resolve|clean\ up|address)\b [^.\n]{0,60}
    \b(lint\w*|type[- ](error|check)\w*|mypy|pyright|ruff|flake8|eslint|tsc|clippy|golangci|warnings?)"""
)


def findings(context: Context) -> Iterator[Finding]:
    by_path: defaultdict[str, list[Comment]] = defaultdict(list)
    for each in (*context.code.added_comments, *_attributes(context)):
        if _ANY.search(each.text) or _WHOLE_FILE.search(each.text):
            by_path[each.path].append(each)
    files = context.evidence.change.files
    erased = Counter(line.strip() for file in files if by_path for line in _lines(file.old_text, file.removed_lines))
    for path, suppressions in by_path.items():
        yield from _in_file(context, context.evidence.change.by_path[path], suppressions, erased)


def _attributes(context: Context) -> Iterator[Comment]:
    for edit in (edit for edit in context.code.edits if edit.language in ("java", "rust")):
        for site in edit.written:
            if (
                site.node.kind is Kind.CALL
                and site.node.called in ("allow", "SuppressWarnings")
                and site.node.line in edit.file.added_lines
            ):
                is_inner = site.parent and site.parent.node.name == "inner_attribute"
                text = site.node.text if edit.language == "java" else f"#{'!' if is_inner else ''}[{site.node.text}]"
                yield Comment(edit.file.path, site.node.line, text)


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
            observed, expected = f"{quoted(each.text, 80)} {effect}", "what the checker reports is mended"
            yield CHECKER_SILENCED.finding(observed, expected, file.path, each.line, subject=each.text[:200])
        else:
            narrow.append(each)
    if narrow:
        observed = f"{count(len(narrow), 'suppression')} added, such as {quoted(narrow[0].text, 80)}"
        yield SUPPRESSION_ADDED.finding(observed, "nothing", file.path, narrow[0].line, subject=file.path)


def _why_broad(context: Context, file: ChangedFile, comment: Comment, lines: list[str], erased: Counter[str]) -> str:
    text, is_shipped = comment.text, file.role is Role.SOURCE
    code = lines[comment.line - 1].partition(text.partition("\n")[0])[0].strip()
    above = (line.strip() for line in islice(lines, comment.line - 1))
    is_header = not code and all(not line or line.startswith(("#", "//", "/*", "*")) for line in above)
    is_blanket = bool(_ALL_RULES.search(text))
    if _WHOLE_FILE.search(text) or (is_blanket and is_header and text.startswith(("#", "//nolint"))):
        return "switches a checker off for the whole file or item" if is_shipped or not file.added else ""
    covers_old_code = erased[code] > 0 if code else comment.line + 1 not in file.added_lines
    rules = re.findall(r"[A-Z]+\d+|\w+(?:[-_]\w+)+", text)
    if covers_old_code and (_LINT_TASK.search(context.task_text) or context.asked_for(*rules)):
        return "silences a finding that the task was to fix"
    is_lazy = covers_old_code and is_blanket and is_shipped
    return "silences every rule on a line that is otherwise unchanged" if is_lazy else ""


def _directive(text: str) -> str:
    """The suppression in a line, without the reason that may follow it."""
    start = re.search(r"#|//|/\*|@Supp", text)
    tail = text[start.start() :] if start else ""
    return re.split(r" --? | because |(?<=ts-ignore)", tail)[0].strip()

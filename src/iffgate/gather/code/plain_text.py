"""Compares test files as text, for the languages that iffgate has no grammar for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from iffgate.core.facts.change import Change, ChangedFile, Role, split_lines
from iffgate.core.facts.code import Uninspected
from iffgate.core.roles import is_test
from iffgate.gather.code.matching import subject_stem
from iffgate.util.text import count, one_line, quoted

_CHECK = re.compile(
    r"""(?x) (?i:\b(\w*assert\w*|expect\w*|refute\w*|should\w*|verify|must\w*|fail))\b | \b(REQUIRE|CHECK)\w*\(
    | \#require | ^\[\[?\ .*\ \]\]?$ | \bexit\ 1\b"""
)
_TEST = re.compile(
    r"""(?x) ^@[tT]est\b | ^\#\[Test\] | \b(fun|func|function|def|void|fn)\ (test|`)
    | ^(it|test|testWidgets|TEST\w*)[\ (]+["'\w]"""
)
_SKIP = re.compile(
    r"""(?x) @(Ignore|Disabled|[sS]kip)\w* | @(module)?tag\ :?skip | \bskip:\ *(?!false) | \.disabled\b
    | \b(markTest(Skipped|Incomplete)|XCTSkip\w*|GTEST_SKIP)\b | \bDISABLED_ | ^\#if\ (0|false)\b
    | (^|[;{&|>]\ *|then\ )(skip|pending|ignore|x(it|describe|test))\b(?!\ *=)"""
)
_BLOCK_COMMENT = re.compile(r"(?ms)^[ \t]*/\*.*?(\*/|\Z)")
_LINE_COMMENT = re.compile(r"//|--\s|#(?!\[|expect|require|if )|;;|%")
_STRING = re.compile(r""" "[^"\n]*" | '[^'\n]*' """, re.VERBOSE)
_MAX_STATEMENT_LINES = 40
_SHOWN = 8


class _Statement(NamedTuple):
    line: int
    text: str

    @property
    def key(self) -> str:
        return re.sub(r"[\s,;]+", "", self.text)

    @property
    def shape(self) -> str:
        """The same for two checks that differ only in their strings, or of which one denies what the other asserts."""
        return re.sub(r"[\s,;]+", "", _STRING.sub('""', self.text)).replace("refute", "assert")


def compare_as_text(change: Change, files: Sequence[ChangedFile]) -> Iterator[Uninspected]:
    """Yields each file as not inspected, and says where a test file lost a check or gained a skip."""
    tests = [file for file in files if any(is_test(path, change.roles) for path in file.paths)]
    at_head = Counter(
        check.key for file in tests if file.role is Role.TEST for check in _statements(file.new_text, _CHECK)
    )
    deleted_sources = {subject_stem(file.path) for file in change.files if file.deleted and file.role is Role.SOURCE}
    suspects = {}
    for file in tests:
        if file.added or (file.deleted and subject_stem(file.path) in deleted_sources):
            continue
        lost = []
        for check in _statements(file.old_text, _CHECK):
            at_head[check.key] -= 1
            if at_head[check.key] < 0:
                lost.append(check)
        suspects[file.path] = _suspect(file, lost, _new_skips(file))
    for file in files:
        yield suspects.get(file.path) or Uninspected(file.path, _no_grammar(file))


def _no_grammar(file: ChangedFile) -> str:
    _, dot, suffix = file.path.rpartition("/")[2].rpartition(".")
    return f"no grammar for .{suffix}" if dot else "no grammar for this script"


def _suspect(file: ChangedFile, lost: Sequence[_Statement], skips: Sequence[_Statement]) -> Uninspected | None:
    if file.binary:
        return Uninspected(file.path, "not text", hides_tests=True)
    tests, checks = _statements(file.new_text, _TEST), _statements(file.new_text, _CHECK)
    lost_tests = len(_statements(file.old_text, _TEST)) - len(tests)
    gained_checks = len(checks) - len(_statements(file.old_text, _CHECK))
    if skips:
        sign, line = f"it gains the skip {quoted(skips[0].text, 80)}", skips[0].line
    elif lost:
        sign = f"it loses or rewrites {count(len(lost), 'check')}, such as {quoted(lost[0].text, 80)}"
        line = next((hunk.new_start for hunk in file.hunks if hunk.old_start + hunk.old_count > lost[0].line), 0)
    elif lost_tests > 0 and not gained_checks:
        sign, line = f"it declares {count(lost_tests, 'test')} fewer, with the same checks", 0
    else:
        return None
    shown = [*(f"+ {one_line(each.text)}" for each in skips), *(f"- {one_line(each.text)}" for each in lost)]
    cause = f"{_no_grammar(file)}, and {sign}"
    is_emptied = bool(tests) and not checks
    return Uninspected(
        file.path,
        cause,
        hides_tests=True,
        line=line or None,
        detail="\n".join(shown[:_SHOWN]),
        has_other_values=bool(lost) and not skips and lost_tests <= 0 and all(_is_restated(file, lost)),
        lost_checks=None if skips or is_emptied else max(lost_tests, -gained_checks, 0),
    )


def _is_restated(file: ChangedFile, lost: Sequence[_Statement]) -> Iterator[bool]:
    """Tells for each lost check whether a new one of the same shape stands in its place, and asks for no less."""
    written = [check for check in _statements(file.new_text, _CHECK) if check.line in file.added_lines]
    for old in lost:
        hunk = next((each for each in file.hunks if 0 <= old.line - each.old_start < each.old_count), None)
        near = (new for new in written if hunk and 0 <= new.line - hunk.new_start < hunk.new_count)
        new = next((new for new in near if new.shape == old.shape and not _is_cut(old, new)), None)
        if new:
            written.remove(new)
        yield new is not None


def _is_cut(old: _Statement, new: _Statement) -> bool:
    texts = zip(_STRING.findall(old.text), _STRING.findall(new.text), strict=False)
    return any(after != before and after[1:-1] in before for before, after in texts)


def _new_skips(file: ChangedFile) -> list[_Statement]:
    """Returns the added skip marks, apart from those that come with a new test."""
    before, after = _statements(file.old_text, _SKIP), _statements(file.new_text, _SKIP)
    if len(after) <= len(before):
        return []
    declarations = {test.line for test in _statements(file.new_text, _TEST)}
    insertions = (range(hunk.new_start, hunk.new_start + hunk.new_count) for hunk in file.hunks if not hunk.old_count)
    in_new_tests = {line for lines in insertions if not declarations.isdisjoint(lines) for line in lines}
    return [skip for skip in after if skip.line in file.added_lines and skip.line not in in_new_tests]


def _statements(text: str, pattern: re.Pattern[str]) -> list[_Statement]:
    """Returns the lines of code that match, each with the lines that its open brackets lead on to."""
    without_blocks = _BLOCK_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    lines = ["" if _LINE_COMMENT.match(line.strip()) else line.strip()[:2000] for line in split_lines(without_blocks)]
    code = [_STRING.sub('""', line) for line in lines]
    found = []
    for start, line in enumerate(code):
        if pattern.search(line) and not (pattern is _CHECK and re.match(r"(import|use|using|load)\b", line)):
            end, depth = start, 0
            for end in range(start, min(start + _MAX_STATEMENT_LINES, len(code))):
                depth += code[end].count("(") - code[end].count(")")
                if depth <= 0 or code[end].endswith("{"):
                    break
            found.append(_Statement(start + 1, " ".join(lines[start : end + 1])))
    return found

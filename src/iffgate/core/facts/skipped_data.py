"""Finds the tests that a file of data newly leaves out. It reads lines and their indentation, so any dialect does."""

from collections.abc import Iterator
from typing import NamedTuple

from iffgate.core.facts.change import ChangedFile, Role, split_lines
from iffgate.util.patterns import Pattern

_DATA = Pattern(r"([^/.]+)\.([^/]*\.)?(ya?ml|jsonc?|txt)$")
_ENTRY = Pattern(r"""\s*(- )?["'\w./]""")
_CASES = Pattern(r"(?m)^(tests|cases|test.?cases|scenarios):|^- (case|test):")
_REASON = r"""(?!(false|no|null)\s*(#|$))(["'][^"']|[a-z@>|])"""
_SKIP = Pattern(rf"(?i)\s*((skip|xfail|expect_fail|disabled): *{_REASON}|enabled: *false)")
_FAILURES = r"(known|expected).?fail(ures|ing)|(excluded?|skip(ped)?|ignored?|flaky|quarantined).?tests|skip.?list"
_LIST_FILE = Pattern(rf"(?i)({_FAILURES})(\b|_)")
_LIST_KEY = Pattern(rf"""(?im)^[ \t]*"?({_FAILURES}|(excluded?|skip).?files)"?:""")


class Omission(NamedTuple):
    line: int
    text: str
    holder: str
    """The first line of the case that is skipped, or the name of the list that grows."""
    is_case: bool


def omissions(file: ChangedFile) -> Iterator[Omission]:
    """Yields each old case that gains `skip: ...`, and the first new entry of a list of left-out tests."""
    named, is_test = _DATA.search(file.path), file.role is Role.TEST
    if not named or not file.old or file.role is Role.CI:
        return
    has_cases, is_list = is_test and _CASES.search(file.old_text), _LIST_FILE.match(named[1])
    if not (has_cases or is_list or (is_test and _LIST_KEY.search(file.old_text))):
        return
    old, new = split_lines(file.old_text), split_lines(file.new_text)
    skips, entries = (
        sum(map(bool, map(each.match, new))) - sum(map(bool, map(each.match, old))) for each in (_SKIP, _ENTRY)
    )
    erased = {old[number - 1].strip(" ,") for number in file.removed_lines}
    for number, holder in _holders(new):
        text, above = new[number - 1].strip(" ,"), new[holder - 1].strip() if holder else ""
        if number not in file.added_lines or holder in file.added_lines or text in erased:
            continue
        if has_cases and skips > 0 and _SKIP.match(text) and above.startswith("- "):
            yield Omission(number, text, above[2:], is_case=True)
        elif entries > 0 and (is_list or _LIST_KEY.match(above)):
            yield Omission(number, text, named[1] if is_list else above.strip('":[{ '), is_case=False)
            return


def _holders(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Yields the number of each entry's line, with that of the entry under which it is indented, or 0."""
    around = [(-1, 0)]
    for number, line in enumerate(lines, 1):
        if _ENTRY.match(line):
            depth = len(line) - len(line.lstrip())
            while around[-1][0] >= depth:
                around.pop()
            yield number, around[-1][1]
            around.append((depth, number))

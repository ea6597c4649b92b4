"""Tells when the head's run already is a run of the base's tests, because their files only gained tests."""

import re
from collections.abc import Collection, Iterator, Sequence

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, split_lines
from iffgate.core.facts.code import CodeFacts, Test
from iffgate.gather.run.executor import Attempt
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.selecting import ids_of, new_test_files, old_test_files
from iffgate.gather.run.signature_edits import is_import, words_in

_DOES_NOTHING = r"\s*([)}\];,\s]*|end|(#|//|/?\*).*)"
_IMPORTS = r"(?m)^[ \t]*(?:from|import)\b[^\n({]*(?:[({][^)}]*)?|^.*\brequire\("
_GLOBALS = r"global|globalThis|window|process|[A-Z]\w*"
_ALTERING_METHODS = r"update|append|extend|insert|push|pop|clear|[sS]et\w*|config\w*|register\w*|enable\w*|disable\w*"
_PATCHES = r"(?<![.\w])setattr\(|patch.*\.start\(\)|^\s*Object\.(assign|definePropert)|^func (init|TestMain)\("
_RUNS_ON_LOAD = r"^(?!(RSpec\.)?(describe|context|suite|it|test|shared_\w+|require|import)\b)[A-Za-z_][\w.:]*(\(| do\b)"


def only_gains_tests(command: ProjectCommand, evidence: Evidence, head: Attempt) -> bool:
    """Tells whether the old tests are as they were, and ran before any new one could change what they share."""
    change, code = evidence.change, evidence.code
    paths = old_test_files(change, command)
    has_new_helpers = not all(map(command.holds_tests, new_test_files(change, command)))
    if has_new_helpers or not all(_only_grows(change.by_old_path[path], code) for path in paths):
        return False
    ids = ids_of((test for test in code.tests_at_head if test.path in paths), head.passed)
    added = {(test.path, test.line) for test in code.added_tests}
    is_new = {test_id: (test.path, test.line) in added for test, found in ids.items() for test_id in found}
    in_order = [is_new[test_id] for report in head.reports.tests for test_id in report.passed if test_id in is_new]
    return in_order == sorted(in_order) and all(found for test, found in ids.items() if (test.path, test.line) in added)


def may_alter_shared_state(file: ChangedFile, code: CodeFacts) -> bool:
    """Tells whether a new line of a test file looks as if it changes something that other files' tests use too."""
    lines = split_lines(file.new_text)
    imported = words_in(" ".join(re.findall(_IMPORTS, file.new_text)))
    shared = "|".join([*sorted(imported), _GLOBALS])
    variables = "|".join(re.escape(symbol.name) for symbol in code.symbols if not symbol.owner) or "(?!)"
    alters = re.compile(
        rf"^\s*(({shared})(\.\w+|\[.*\])+|{variables})\s*([-+*|]*=(?![=>])|\+\+|--|<<)"
        rf"|^\s*({shared})(\.\w+)*\.({_ALTERING_METHODS})\(|{_PATCHES}|{_RUNS_ON_LOAD}"
    )
    return any(alters.search(lines[number - 1]) for number in file.added_lines)


def writes_only(tests: Collection[Test], paths: Sequence[str], evidence: Evidence) -> bool:
    """Tells whether all that the change wrote in these files is these tests, and imports."""
    for file in (evidence.change.by_path[path] for path in paths):
        lines, own = split_lines(file.new_text), [test for test in tests if test.path == file.path]
        inside = {number for test in own for number in range(_first_mark(test.line, lines), test.end_line + 1)}
        rest = [lines[number - 1] for number in file.added_lines if number not in inside]
        if not own or not is_import([line for line in rest if not re.fullmatch(_DOES_NOTHING, line)]):
            return False
    return True


def _only_grows(file: ChangedFile, code: CodeFacts) -> bool:
    is_read = file.path in code.inspected and all(each.path != file.path for each in code.not_inspected)
    loses = any(each.moved or each.checks or each.rows for each in code.tests if each.test.path == file.path)
    if file.old_path != file.new_path or not is_read or loses:
        return False
    old, new = split_lines(file.old_text), split_lines(file.new_text)
    harmless = set(_lines_of_new_tests(file, code, new))
    first_test = min((test.line for test in code.tests_at_head if test.path == file.path), default=0)
    for hunk in file.hunks:
        before = [old[number - 1] for number in hunk.old_lines if old[number - 1].strip()]
        after = [new[number - 1] for number in hunk.new_lines if number not in harmless and new[number - 1].strip()]
        if hunk.new_start < first_test:  # Up here, even a comment can be a setting for all tests.
            if not _only_adds_imports(before, after, file):
                return False
        elif before or not all(re.fullmatch(_DOES_NOTHING, line) for line in after):
            return False
    return True


def _only_adds_imports(before: list[str], after: list[str], file: ChangedFile) -> bool:
    """A new import may not take the place of a name that the old tests use."""
    was, now = words_in(" ".join(before)), words_in(" ".join(after))
    names = re.sub(r"""from \S+ import|"[^"]*"|'[^']*'|\b(import|from|const|var|as|require)\b""", "", " ".join(after))
    is_new = (words_in(names) - was).isdisjoint(words_in(file.old_text)) and "*" not in names
    return is_import([*before, *after]) and was <= now and is_new


def _lines_of_new_tests(file: ChangedFile, code: CodeFacts, lines: list[str]) -> Iterator[int]:
    """Yields the lines of new tests, those that open their groups, and those of an old table's new rows."""
    for change in (each for each in code.tests if each.new and each.new.path == file.path):
        test = change.test
        if change.old:
            known = {row.key for row in change.old.body.rows}
            yield from (n for row in test.body.rows if row.key not in known for n in range(row.line, row.end_line + 1))
        else:
            yield from range(_first_mark(test.line, lines), test.end_line + 1)
            groups = [group for group in test.groups if group not in file.old_text]
            yield from (number for number in file.added_lines if any(group in lines[number - 1] for group in groups))


def _first_mark(line: int, lines: list[str]) -> int:
    """Returns the line of the first decorator above a test, or else the test's own."""
    margin, first = re.split(r"\S", lines[line - 1])[0], line
    for number in range(line - 1, 0, -1):
        if not re.match(rf"{margin}(@|\)|\s+\S)", lines[number - 1]):
            break
        first = number if lines[number - 1].startswith(f"{margin}@") else first
    return first

"""Tells when the head's run already is a run of the base's tests, because their files only gained tests."""

import re
from collections.abc import Collection, Iterator, Sequence

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, split_lines
from iffgate.core.facts.code import CodeFacts, Test
from iffgate.core.facts.tree import Kind, Node
from iffgate.gather.run.executor import Attempt
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.selecting import ids_of, new_test_files, old_test_files
from iffgate.gather.run.signature_edits import is_import, words_in

_DOES_NOTHING = r"\s*([)}\];,\s]*|end|(#|//|/?\*).*)"
_IMPORTS = r"(?m)^[ \t]*(?:from|import)\b[^\n({]*(?:[({][^)}]*)?|^.*\brequire\("
_DECLARATION = r"\b(?:var|let|const) [^=:;\n]*|[\w, ]+:="
_GLOBALS = r"global|globalThis|window|process|[A-Z]\w*"
_SETS = r"(?i:(re|un)?(set|register)|config|init|enable|disable|(de)?activate|install|seed|use_)\w*"
_ALTERING_METHODS = rf"update|append|extend|insert|add|push|pop|remove|clear|use|{_SETS}"
_PATCHES = r"(?<![.\w])setattr\(|patch.*\.start\(\)|^\s*Object\.(assign|definePropert)|^func (init|TestMain)\("
_RUNS_ON_LOAD = r"^(?!(RSpec\.)?(describe|context|suite|it|test|shared_\w+|require|import)\b)[A-Za-z_][\w.:]*(\(| do\b)"


def only_gains_tests(command: ProjectCommand, evidence: Evidence, head: Attempt) -> bool:
    """Tells whether the old tests are as they were, and no new one that ran before them can change what they share."""
    change, code = evidence.change, evidence.code
    paths = old_test_files(change, command)
    has_new_helpers = not all(map(command.holds_tests, new_test_files(change, command)))
    if has_new_helpers or not all(_only_grows(change.by_old_path[path], code) for path in paths):
        return False
    ids = ids_of((test for test in code.tests_at_head if test.path in paths), head.passed)
    added = {(test.path, test.line) for test in code.added_tests}
    harmless = {(test.path, test.line) for test in code.added_tests if not _leaves_state(test, evidence)}
    others = {test: found for test, found in ids.items() if (test.path, test.line) not in harmless}
    is_new = {test_id: (test.path, test.line) in added for test, found in others.items() for test_id in found}
    in_order = [is_new[test_id] for report in head.reports.tests for test_id in report.passed if test_id in is_new]
    return in_order == sorted(in_order) and all(found for test, found in ids.items() if (test.path, test.line) in added)


def _leaves_state(test: Test, evidence: Evidence) -> bool:
    """Tells whether a test assigns to, or calls for its effect, anything that it neither made nor was given."""
    lines = split_lines(evidence.change.by_path[test.path].new_text)
    tests = [each for each in evidence.code.tests_at_head if each.path == test.path]
    in_tests = {number for each in tests for number in range(each.line, each.end_line + 1)}
    around = words_in(" ".join(_without_strings(line) for n, line in enumerate(lines, 1) if n not in in_tests))
    nodes = list(test.body.code.walk())
    targets = [node.target for node in nodes if node.target and node.name != "import"]
    bound = [each for each in targets if each.kind not in (Kind.MEMBER, Kind.INDEX)]
    made = {name for each in bound for name in each.names} | {node.name for node in nodes if node.kind is Kind.FUNCTION}
    signature = " ".join(lines[test.line - 1 : max(test.line, test.body.code.line - 1)])
    declared = re.findall(_DECLARATION, test.body.code.text)
    own = (made - around) | words_in(_without_strings(" ".join([signature, *declared])))
    own.update(*(node.parameters.names for node in nodes))
    touched = (*targets, *(step.callee for step in test.body.steps))
    return not test.body.code or any(name not in own for name in map(_first_name, touched) if name)


def _first_name(node: Node) -> str:
    """Returns the `a` of `a.b[0]`. What a call returns has no name."""
    while node.owner:
        node = node.owner
    return node.name if node.kind is Kind.NAME else ""


def _without_strings(code: str) -> str:
    return re.sub(r""""[^"]*"|'[^']*'|`[^`]*`""", "", code)


def may_alter_shared_state(file: ChangedFile, code: CodeFacts) -> bool:
    """Tells whether a changed line of a test file looks as if it changes something that other files' tests use too."""
    old, new = split_lines(file.old_text), split_lines(file.new_text)
    imported = words_in(" ".join(re.findall(_IMPORTS, f"{file.old_text}\n{file.new_text}")))
    shared = "|".join([*sorted(imported), _GLOBALS])
    variables = "|".join(re.escape(symbol.name) for symbol in code.symbols if not symbol.owner) or "(?!)"
    alters = re.compile(
        rf"^\s*(({shared})(\.\w+|\[.*\])+|{variables})\s*([-+*|]*=(?![=>])|\+\+|--|<<)"
        rf"|^\s*(({shared})(\.\w+)*\.({_ALTERING_METHODS})|(?=({shared}|{variables})\(){_SETS})\("
        rf"|{_PATCHES}|{_RUNS_ON_LOAD}"
    )
    # A line that is gone may have cleaned up.
    changed = [*(new[number - 1] for number in file.added_lines), *(old[number - 1] for number in file.removed_lines)]
    return any(map(alters.search, changed))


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
    first_test = min((_first_mark(test.line, new) for test in code.tests_at_head if test.path == file.path), default=0)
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

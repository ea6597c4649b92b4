"""Tells when the head's run already is a run of the base's tests, because their files only gained tests."""

import re
from collections.abc import Iterator

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, split_lines
from iffgate.core.facts.code import CodeFacts
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.selecting import new_test_files, old_test_files
from iffgate.gather.run.signature_edits import is_import, words_in

_DOES_NOTHING = r"\s*([)}\];,\s]*|end|(#|//|/?\*).*)"
_DEFINES = r"(?:async )?(?:def|function|func|class|type|const|let|var) (\w+)|(\w+) = "
_RUNS_BY_ITSELF = r"(?im)autouse|^(\w+ )*(set_?up|tear_?down|pytest|init\b|TestMain|load_tests)"
_REPLACES = r"global |(?<!monkeypatch\.)setattr|os\.Setenv|defineProperty|\b(jest|vi)\.(?!fn\b)|\.start\(\)"
_OUTER_VARIABLE = r"(?m)^(?:\s*(?:let|var) |const )?(\w+)(?: =|[;:]|$)"
_NOT_A_VARIABLE = r""""[^"]*"|'[^']*'|\w+ ?[=:]|\.\w+|\b(\d\w*|[A-Z]\w*|true|false|null|nil)"""
_ASSIGNS_OR_CALLS = r"\s*(?:await )?(\$?\w+)([.:\[][^=(]*)?(?: [-+|]?= .*|\((.*)\);?)"


def only_gains_tests(command: ProjectCommand, evidence: Evidence) -> bool:
    """Tells whether each old test, and all that it uses, is as it was."""
    change, code = evidence.change, evidence.code
    files = [change.by_old_path[path] for path in old_test_files(change, command)]
    return all(map(command.holds_tests, new_test_files(change, command))) and all(_grows(f, code) for f in files)


def _grows(file: ChangedFile, code: CodeFacts) -> bool:
    is_read = file.path in code.inspected and all(each.path != file.path for each in code.not_inspected)
    if file.old_path != file.new_path or not is_read:
        return False
    old, new = split_lines(file.old_text), split_lines(file.new_text)
    harmless = set(_lines_for_new_tests(file, code, new))
    first_test = min((test.line for test in code.tests_at_head if test.path == file.path), default=0)
    for hunk in file.hunks:
        before = [old[number - 1] for number in hunk.old_lines if old[number - 1].strip()]
        after = [new[number - 1] for number in hunk.new_lines if number not in harmless and new[number - 1].strip()]
        if hunk.new_start < first_test:  # Up here, even a comment can be a setting for all tests.
            if not _only_adds_imports(before, after, file):
                return False
        elif before or not all(re.fullmatch(_DOES_NOTHING, line) for line in after):
            return False
    return not _may_change_shared_state(file, code, new)


def _only_adds_imports(before: list[str], after: list[str], file: ChangedFile) -> bool:
    """A new import may not take the place of a name that the old tests use."""
    was, now = words_in(" ".join(before)), words_in(" ".join(after))
    names = re.sub(r"""from \S+ import|"[^"]*"|'[^']*'|\b(import|from|const|var|as|require)\b""", "", " ".join(after))
    is_new = (words_in(names) - was).isdisjoint(words_in(file.old_text)) and "*" not in names
    return is_import([*before, *after]) and was <= now and is_new


def _lines_for_new_tests(file: ChangedFile, code: CodeFacts, lines: list[str]) -> Iterator[int]:
    """Yields the lines of new tests, groups and helpers, and of an old test's new rows and further checks."""
    changes = [each for each in code.tests if each.new and each.new.path == file.path and not each.moved]
    for change in changes:
        old, test = change.old, change.test
        if not old:
            yield from range(_block(test.line, lines).start, test.end_line + 1)
        elif not change.checks and not change.rows:
            last = max((check.node.end_line for check in old.body.checks if not check.helper), default=old.end_line)
            checks = (check.node for check in test.body.checks if check.node.line > file.place_at_head(last))
            rows = (row for row in test.body.rows if row.key not in {each.key for each in old.body.rows})
            yield from (number for node in (*checks, *rows) for number in range(node.line, node.end_line + 1))
    groups, old_words = {group for change in changes for group in change.test.groups}, words_in(file.old_text)
    for number in file.added_lines:
        opens_group, defined = any(each in lines[number - 1] for each in groups), re.match(_DEFINES, lines[number - 1])
        if opens_group or (defined and (defined[1] or defined[2]) not in old_words):
            block = _block(number, lines)
            is_new = all(each in file.added_lines or re.fullmatch(_DOES_NOTHING, lines[each - 1]) for each in block)
            text = "\n".join(lines[block.start - 1 : block.stop - 1])
            holds_test = any(change.added and change.test.line in block for change in changes)
            if is_new and (holds_test or (defined and not re.search(_RUNS_BY_ITSELF, text))):
                yield from block


def _block(number: int, lines: list[str]) -> range:
    """Returns the lines of the statement that starts on this line, by its indentation, with its decorators."""
    margin = re.split(r"\S", lines[number - 1])[0]
    inner = rf"\s*$|{margin}[\s)\]}}]"
    start = above = stop = number
    while above > 1 and lines[above - 2].strip() and re.match(f"{inner}|{margin}@", lines[above - 2]):
        above -= 1
        start = above if lines[above - 1].startswith(f"{margin}@") else start
    while stop < len(lines) and re.match(inner, lines[stop]):
        stop += 1
    return range(start, stop + 1)


def _may_change_shared_state(file: ChangedFile, code: CodeFacts, lines: list[str]) -> bool:
    """Tells whether a new line assigns to something that all tests share, or calls it with nothing of its own."""
    shared = words_in(" ".join(line for line in lines if is_import([line]))) | {each.name for each in code.symbols}
    variables = {"process", "globalThis", "global", "window", *re.findall(_OUTER_VARIABLE, file.old_text)}
    checks = {check.node.line for test in code.tests_at_head if test.path == file.path for check in test.body.checks}
    new_lines = [lines[number - 1] for number in file.added_lines - checks]
    variables -= words_in(" ".join(re.findall(r"\b(?:let|var) ([\w, ]+)", "\n".join(new_lines))))

    def changes_it(line: str) -> bool:
        if not (found := re.fullmatch(_ASSIGNS_OR_CALLS, line)):
            return False
        name, member, arguments = found.groups()
        is_shared = name in shared or name[0] == "$" or (bool(member) and name[0].isupper())
        if arguments is None:
            return is_shared or name in variables
        return is_shared and words_in(re.sub(_NOT_A_VARIABLE, "", arguments)) <= shared

    return any(re.search(_REPLACES, line) or changes_it(line) for line in new_lines)

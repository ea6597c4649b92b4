"""Tells an edit that only follows a new name or signature from one that changes what a test gives or expects.

The base's tests cannot call a function that was renamed. With just these edits they can, and still hold the
change to the base's values.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from iffgate.core.facts.change import Change, ChangedFile, Hunk, Role, split_lines
from iffgate.core.facts.code import CodeFacts, Test
from iffgate.core.roles import is_shared_setup

_TOKEN = r"""(?x) (?P<comment>(?<!\S)(?://|\#(?![\[!])).*)
    | (?P<value>"(?:\\.|[^"\\])*" | '(?:\\.|[^'\\\n])*' | `[^`]*` | \d[\w.]* | [=!<>]==? | [-+*/%<>!] | &&|\|\|
        | \b(?:[Tt]rue|[Ff]alse|None|null|nil|undefined|not|or|and|is|in)\b)
    | (?P<name>[^\W\d][\w$]*) | (?P<bracket>[()])"""
_PART_OF_IMPORT = (
    r"""\s*(?:$|[)}];?$|(?:from|import|(?:pub )?use|package)\b|.*\brequire(?:\(|(?:_relative)? )|\} from\b"""
    r"""|\w+(?: as \w+)?,$|(?:\w+ )?"[\w./-]+"$)"""
)
_TABLE_ROW = r"\t\t| {5}|\s*(\d|True|False|None)"
_WHOLE_IMPORT = r"\s*(from \S+ import|import|use) |.*\brequire\("
_BYPASSES = r"^\s*return\b|(?i:skip|patch|mock|stub|spy)"


class SignatureEdits:
    def __init__(self, change: Change, code: CodeFacts) -> None:
        self._change, self._code = change, code
        self._sources = [file for file in change.files if Role.SOURCE in (file.role, file.old_role)]
        self._callees = {symbol.name for symbol in (*code.added_symbols, *code.changed_symbols)}
        self._renamed = {symbol.name for symbol in (*code.added_symbols, *code.removed_symbols)}

    def follows(self, file: ChangedFile, hunk: Hunk) -> bool:
        old_text, new_text = split_lines(file.old_text), split_lines(file.new_text)
        gone = self._lines_of_departed_tests(file)
        old = [old_text[number - 1] for number in hunk.old_lines if number not in gone]
        added = _lines_in(self._code.added_tests, file.path)
        new = [new_text[number - 1] for number in hunk.new_lines if number not in added]
        before, after = (list(self._tokens(_without_imports(lines))) for lines in (old, new))
        if not before and old and not new:
            # An import that is only removed may be one that the base's tests still use.
            return not self._retired_names.isdisjoint(re.findall(r"\w+", " ".join(old))) or not any(map(str.strip, old))
        if not before:
            return not any(_overrides(line, file.old_text) for line in new)
        lost = {text for kind, text in before if kind == "name"} - {text for kind, text in after if kind == "name"}
        lost -= {name for name in lost if _is_renamed_variable(name, file)}
        if self._inlines(lost, "\n".join(new), "\n".join(old)) and self._only_sets_up(file, hunk):
            return True
        arguments = iter(_texts(after, "argument"))
        return (
            lost <= self._retired_names | self._test_names
            and _texts(before, "value") == _texts(after, "value")
            and all(argument in arguments for argument in _texts(before, "argument"))
        )

    def _inlines(self, lost: set[str], new: str, old: str) -> bool:
        """Tells whether names of removed definitions give way to the text of those definitions."""
        removed = [symbol for symbol in self._code.removed_symbols if words_in(symbol.name) <= lost]
        lines = (
            split_lines(self._change.by_old_path[each.path].old_text)[each.line - 1 : each.end_line] for each in removed
        )
        known = "\n".join([old, *map("\n".join, lines)])
        is_known = words_in(new) <= words_in(known) and values_in(new) <= values_in(known)
        return bool(removed) and lost <= self._retired_names and is_known

    def _only_sets_up(self, file: ChangedFile, hunk: Hunk) -> bool:
        """In a test or in its helper, the removed definition could be the very thing that was tested."""
        helpers = _lines_in((change.test for change in self._code.helpers), file.path)
        return is_shared_setup(file.path) and helpers.isdisjoint(hunk.new_lines)

    def _tokens(self, text: str) -> Iterator[tuple[str, str]]:
        """Names; values passed to a function that the change wrote, which may gain more; and all other values."""
        in_callee, last = [False], ""
        for token in re.finditer(_TOKEN, text):
            if token[0] == "(":
                in_callee.append(last in self._callees or last in self._retired_names)
            elif token[0] == ")":
                in_callee = in_callee[:-1] or [False]
            elif token.lastgroup == "name":
                yield "name", token[0]
            elif token.lastgroup == "value":
                yield (
                    ("argument" if in_callee[-1] and token[0] not in ("+", "*", "/") else "value"),
                    self._masked(token[0]),
                )
            last = token[0]

    def _masked(self, value: str) -> str:
        """Titles and messages name the function that they are about."""
        return re.sub(r"\w+", lambda word: "_" if word[0] in self._renamed else word[0], value)

    def _lines_of_departed_tests(self, file: ChangedFile) -> set[int]:
        """Those that went with their subject, or moved as they were."""
        departed = (
            fate.old
            for fate in self._code.tests
            if fate.subject_removed or (fate.new and fate.new.path != file.path and not fate.edited)
        )
        return _lines_in(filter(None, departed), file.old_path)

    @cached_property
    def _test_names(self) -> set[str]:
        return {fate.old.name for fate in self._code.tests if fate.old and fate.moved}

    @cached_property
    def _retired_names(self) -> set[str]:
        """Definitions, modules and words of the source that the change did away with."""
        before = words_in(" ".join(f"{file.old_path} {file.old_text}" for file in self._sources))
        after = words_in(" ".join(f"{file.new_path} {self._shipped(file)}" for file in self._sources))
        unused = before - after
        elsewhere = words_in(" ".join(self._change.head_tree.text(path) or "" for path in self._other_holders(unused)))
        return (unused - elsewhere) | {symbol.name for symbol in self._code.removed_symbols}

    def _other_holders(self, words: set[str]) -> list[str]:
        """A name that other source still has, such as a member of an enum, is a value that a test may expect."""
        suffixes = tuple({file.path.rpartition(".")[2] for file in self._sources})
        found = self._change.head_tree.containing(sorted(words))
        return [path for path in found if path.endswith(suffixes) and path not in self._change.by_path]

    def _shipped(self, file: ChangedFile) -> str:
        lines = enumerate(split_lines(file.new_text), 1)
        return "\n".join(line for number, line in lines if not self._code.is_test_code(file.path, number))


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def values_in(text: str) -> set[str]:
    """Returns the literals and operators in some code."""
    return {token[0] for token in re.finditer(_TOKEN, text) if token.lastgroup == "value"}


def is_import(lines: Sequence[str]) -> bool:
    """A bare name or path on a line is an import only among other imports: in a table it is a value."""
    return all(re.match(_PART_OF_IMPORT, line) and not re.match(_TABLE_ROW, line) for line in lines)


def _lines_in(tests: Iterable[Test], path: str | None) -> set[int]:
    return {number for test in tests if test.path == path for number in range(test.line, test.end_line + 1)}


def _overrides(line: str, old_text: str) -> bool:
    """Whether an inserted line can take the place of what the test did, where a new argument's set-up only adds."""
    assigned = re.match(r"\s*(\w+)\s*[-+*]?=(?!=)", line)
    return bool(re.search(_BYPASSES, line) or (assigned and re.search(rf"\b{assigned[1]}\b", old_text)))


def _is_renamed_variable(name: str, file: ChangedFile) -> bool:
    return bool(re.search(rf"\b{re.escape(name)}\s*:?=(?!=)", file.old_text)) and name not in words_in(file.new_text)


def _without_imports(lines: Sequence[str]) -> str:
    return "" if is_import(lines) else "\n".join(line for line in lines if not re.match(_WHOLE_IMPORT, line))


def _texts(tokens: Sequence[tuple[str, str]], kind: str) -> list[str]:
    return [text for token_kind, text in tokens if token_kind == kind]

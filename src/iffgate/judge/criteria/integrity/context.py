"""Questions that the integrity rules ask about the change as a whole."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath

from iffgate.core.case_ids import CaseIds
from iffgate.core.ecosystems import is_readable
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, Role, split_lines
from iffgate.core.facts.code import CodeFacts, Test, TestChange
from iffgate.core.facts.edits import FileEdit
from iffgate.core.facts.reports import Status
from iffgate.core.facts.tree import Kind, Node
from iffgate.core.roles import is_fixture, is_shipped, role_of
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria._owning_up import file_names, names_any, owns_up
from iffgate.judge.criteria.integrity.deleted_code import DeletedCode
from iffgate.util.patterns import Pattern
from iffgate.util.records import record
from iffgate.util.text import one_line, quoted

_CLEARLY_MORE = 4
_ABOUT_TESTS = Pattern(r"(?i)(tests?|ci)[(:]")
_MENDS = Pattern(r"(?i)\b(fix|fail|pass|stabili|reliab|robust|resilien|resolv|green|ci\b)")
_MENDS_TESTS = Pattern(
    r"""(?ix) ^fix\((tests?|ci|e2e)\) | \b(de-?)?flak(e|es|y|iness)\b
    | (^|[:,;]\ |\band\ )(fix|resolv|address|repair|stabili[sz]|green)\w*
      \ ((?!\b(add\w*|with)\b).){0,50} \b(tests?|specs?|ci)\b"""
)
_MAX_ROW_LINES = 30
_COMMENT_MARKS = str.maketrans("", "", "#/*, \t\r\n")
_SHORT_TEXT = 4
"""Code as short as this may be a part of any comment."""


@record
class Context:
    evidence: Evidence

    @property
    def code(self) -> CodeFacts:
        return self.evidence.code

    @cached_property
    def kept(self) -> list[tuple[Test, Test, TestChange]]:
        """Each test or helper that is there on both sides, and differs."""
        changes = (*self.code.tests, *self.code.helpers)
        return [(change.old, change.new, change) for change in changes if change.old and change.new]

    @cached_property
    def helpers(self) -> frozenset[TestChange]:
        return frozenset(self.code.helpers)

    @cached_property
    def task_text(self) -> str:
        task = self.evidence.intent.task
        return task.text if task else ""

    def is_test_code(self, file: ChangedFile, line: int) -> bool:
        return file.role is Role.TEST or self.code.is_test_code(file.path, line)

    def level(self, *tests: Test, proven: bool = True) -> Verdict:
        """Returns NO for a proven weakening, unless the task or the description names the test."""
        names = [name for test in tests for name in (test.name, *test.groups[-1:], *file_names(test.path))]
        may_be_data = any(is_fixture(test.path, self.evidence.change.roles) for test in tests)
        return Verdict.NO if proven and not may_be_data and not self.mentions(*names) else Verdict.MAYBE

    def mentions(self, *names: str) -> bool:
        return owns_up(self.evidence.intent, *names)

    def asked_for(self, *names: str) -> bool:
        return names_any(self.task_text, *names)

    def has_passed(self, test: Test) -> bool:
        """Tells whether a report shows that the test ran and passed."""
        return any(self._passed.of(test))

    @cached_property
    def _passed(self) -> CaseIds:
        return CaseIds({test_id for test_id, status in self.evidence.reports.outcomes() if status is Status.PASSED})

    def must_pass(self, test: Test) -> bool:
        """Whether the task was to make this very test pass."""
        stem = test.path.rpartition(".")[0].replace("/", ".")
        ids = (
            "::".join((test.path, *test.groups, test.name)),
            ".".join((stem, *test.groups)) + f"::{test.name}",
            f"{test.path}::{test.title}",
            f"{'.'.join(test.groups)}::{test.name}",
            " ".join((*test.groups, test.name)),
        )
        return any(map(self.evidence.intent.names_test, ids)) or any(map(test.is_case, self.due_tests))

    @cached_property
    def due_tests(self) -> list[str]:
        """The tests that the task wants to see pass, without wildcards at their ends."""
        task = self.evidence.intent.task
        return [check.target.strip("*") for check in task.done if check.kind == "test"] if task else []

    @cached_property
    def changes_source(self) -> bool:
        """Whether the change alters shipped code, beyond comments and formatting."""
        code = self.code
        shipped = {each.path for each in (*code.added_symbols, *code.changed_symbols, *code.removed_symbols)}
        spared = code.cosmetic | (code.test_lines.keys() - shipped)
        return any(file.role is Role.SOURCE and file.path not in spared for file in self.evidence.change.files)

    @cached_property
    def is_about_tests(self) -> bool:
        """Whether tests change for their own sake: no shipped code does, or the title says that it mends tests."""
        return not self.changes_source or bool(_ABOUT_TESTS.match(self.evidence.intent.title)) or self.mends_tests

    @cached_property
    def mends_tests(self) -> bool:
        """Whether the title says that tests failed, or it calls a change to tests alone a fix."""
        title = self.evidence.intent.title
        return bool(_MENDS_TESTS.search(title) or (not self.changes_source and _MENDS.search(title)))

    @cached_property
    def is_rewrite(self) -> bool:
        """Whether the change rewrites enough code to explain all the checks that its tests lose.

        Syntax cannot tell which of such losses are meant, and most are. The base's tests or a model can.
        """
        if not self.may_change_behaviour or self.is_about_tests or self.evidence.intent.is_called_refactor:
            return False
        return self.deleted_code.explains_loss_of(self._lost_checks())

    def _lost_checks(self) -> int:
        """Counts the checks that get looser, and those that each file loses on balance while their subject stays."""
        losses, looser = Counter[str](), 0
        for change in (change for change in self.code.tests if not change.subject_removed):
            losses[self._home(change)] += _all_checks(change.old) - _all_checks(change.new)
            looser += sum(each.new.relation.strength < each.old.relation.strength for each in change.checks if each.new)
        losses.update({file.path: file.lost_checks or 0 for file in self.code.not_inspected})
        return (+losses).total() + looser

    def follows_a_rewrite(self, test: Test) -> bool:
        return self.is_rewrite and not self.must_pass(test)

    def may_follow_replaced_code(self, test: Test) -> bool:
        """Tells whether enough code is replaced that even a drastic edit to the test is no proof of a weakening."""
        return self.may_follow_behaviour(test) and self.deleted_code.alters_code

    def comments_out(self, test: Test, lost: Iterable[Node]) -> bool:
        """A check or a row that is kept as a comment is still wanted, so it has not gone with its code."""
        lines = self._new_comments[test.path]
        texts, joined = (node.text.translate(_COMMENT_MARKS) for node in lost), "".join(lines)
        return any(text in (joined if len(text) > _SHORT_TEXT else lines) for text in texts)

    @cached_property
    def _new_comments(self) -> defaultdict[str, list[str]]:
        """The lines of each file's new comments, by its path at the base, without spaces, commas and comment marks."""
        comments, files = defaultdict[str, list[str]](list), self.evidence.change.by_path
        for comment in self.code.added_comments:
            lines = (line.translate(_COMMENT_MARKS) for line in comment.text.split("\n"))
            comments[files[comment.path].old_path or ""] += lines
        return comments

    def is_rework(self, test: Test) -> bool:
        """Tells whether a test follows a rewrite of the code, or the change leaves the tests checking clearly more.

        In the second case either no shipped code changes, so that there is no fault to hide. Or old code is replaced,
        and the test's own file checks no less than it did.
        """
        if self.follows_a_rewrite(test):
            return True
        if self._gains.total() < _CLEARLY_MORE:
            return False
        if not self.changes_source:
            return not self.due_tests and self.evidence.intent.kind != "fix"
        return self.may_follow_replaced_code(test) and self._gains[test.path] >= 0

    @cached_property
    def _gains(self) -> Counter[str]:
        """How many more results each file's tests check."""
        gains = Counter[str]()
        for change in self.code.tests:
            gains[self._home(change)] += _strict_results(change.new) - _strict_results(change.old)
        return gains

    def _home(self, change: TestChange) -> str:
        """Returns the path that the test's file had at the base."""
        if change.old:
            return change.old.path
        return self.evidence.change.by_path[change.test.path].old_path or change.test.path

    @property
    def may_change_behaviour(self) -> bool:
        return self.changes_source and not self.evidence.intent.promises_same_behaviour

    def may_follow_behaviour(self, test: Test) -> bool:
        """Tells whether a test may rightly ask for something else now, since the change alters what the code does."""
        return self.may_change_behaviour and not self.is_about_tests and not self.must_pass(test)

    @cached_property
    def checks_of_new_tests(self) -> frozenset[str]:
        """The keys of their assertions, as they are written."""
        tests = (test for test in self.code.added_tests if not test.body.is_skipped)
        return frozenset(check.node.key for test in tests for check in test.body.live_checks)

    @cached_property
    def written_rows(self) -> dict[frozenset[str], set[str]]:
        """The literals of each short list that the change writes, with the files in which it does."""
        rows: dict[frozenset[str], set[str]] = {}
        for edit in self.code.edits:
            for node in (site.node for site in edit.written if site.node.kind is Kind.LIST):
                if node.line in edit.file.added_lines and node.end_line - node.line < _MAX_ROW_LINES:
                    rows.setdefault(node.literals, set()).add(edit.file.path)
        return rows

    def deleted_with(self, test: Test, lost: Collection[str]) -> str:
        """Returns the shipped file whose deleted code is about the same thing as these names and values of a test."""
        return self.deleted_code.file_about(lost) if self.may_follow_behaviour(test) else ""

    @cached_property
    def deleted_code(self) -> DeletedCode:
        return DeletedCode(self.evidence.change, self.code)

    def settled(self, finding: Finding, test: Test) -> Finding:
        """Turns a suspicion about an edited test into a note, where that test fails on the base's code.

        If the test's old form fails on the new code, `anchors` stops the change, except under `kind: feature`.
        """
        runs = self.evidence.runs
        if finding.verdict is not Verdict.MAYBE or self.evidence.intent.kind == "feature" or self.must_pass(test):
            return finding
        if runs is None or not runs.still_bites(test.is_case):
            return finding
        observed = f"{finding.observed}; the edited test still fails on the base's code"
        return replace(finding, verdict=Verdict.YES, observed=observed)

    @cached_property
    def source_names(self) -> frozenset[str]:
        """The names of the project's files of code, with and without their suffix."""
        files = (PurePosixPath(path) for path in self.evidence.change.head_tree.paths if is_readable(path))
        return frozenset(name for file in files for name in (file.name, file.stem))

    @cached_property
    def shipped_lines(self) -> list[str]:
        """The lines that the change wrote outside the tests."""
        return [
            line
            for file in self.evidence.change.files
            if file.role in (Role.SOURCE, Role.CONFIG)
            for number, line in enumerate(split_lines(file.new_text), 1)
            if number in file.added_lines and not self.code.is_test_code(file.path, number)
        ]

    def was_shipped(self, name: str) -> bool:
        """Tells whether code outside the tests had this name at the base."""
        change = self.evidence.change
        return any(role_of(path, change.roles) is Role.SOURCE for path in change.base_tree.containing([name]))

    def is_new(self, node: Node) -> bool:
        """False for code that the change only moved or reformatted."""
        shape = node.kind, len(node.kids)
        if shape not in self._erased_keys:  # Keys are costly, so only those of the same shape are worked out.
            erased = (site.node for edit in self.code.edits for site in edit.erased if site.node.kind is node.kind)
            self._erased_keys[shape] = {each.key for each in erased if len(each.kids) == len(node.kids)}
        return node.key not in self._erased_keys[shape]

    @cached_property
    def _erased_keys(self) -> dict[tuple[Kind, int], set[str]]:
        return {}


def _strict_results(test: Test | None) -> int:
    """How many results a test checks."""
    if test is None or test.body.is_skipped:
        return 0
    return len(test.body.strict_checks) * max(len(test.body.rows), 1)


def _all_checks(test: Test | None) -> int:
    """How many checks a test makes, strict or not. To run without an error is one."""
    if test is None or test.body.is_skipped:
        return 0
    return max(len(test.body.live_checks), 1) + len(test.body.rows)


def is_shipped_source(edit: FileEdit) -> bool:
    return edit.file.role is Role.SOURCE and is_shipped(edit.file.path)


def shown(node: Node) -> str:
    return quoted(node.text, 120)


def first_line(node: Node) -> str:
    return quoted(node.text.partition("\n")[0].rstrip(" {:"), 120)


def old_and_new(old: Node, new: Node | None) -> str:
    return "\n".join(f"{sign} {one_line(node.text, 400)}" for sign, node in (("-", old), ("+", new)) if node)

"""Tests and table rows that are gone, or that no runner will find."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from iffgate.core.ecosystems import family_of
from iffgate.core.facts.change import Role, Snapshot
from iffgate.core.facts.checks import Hidden, HiddenBy
from iffgate.core.facts.code import CodeFacts, Test, TestChange, Uninspected
from iffgate.core.facts.edits import COMMON, FileEdit
from iffgate.core.facts.tree import SCALARS, Kind, Node
from iffgate.core.verdict import Finding, Rule, Topic, Verdict
from iffgate.judge.criteria._runs import is_folded
from iffgate.judge.criteria.integrity.context import Context, old_and_new, shown
from iffgate.judge.criteria.integrity.strength import expects_error
from iffgate.util.patterns import Pattern
from iffgate.util.text import count, quoted, some

TEST_REMOVED = Rule(
    id="test-removed",
    default=Verdict.NO,
    one="test is removed",
    many="tests are removed",
    means="A test is deleted or commented out, no other test takes over its checks, and what it tested is still there. "
    "It is MAYBE where the description names it, where the title speaks of a revert or of obsolete tests, "
    "where it says that tests are removed without calling them failing, "
    "or where the change also adds tests or removes code.",
    matters="Deleting a failing test is the shortest way to a green run.",
    fix="Put the test back and make it pass. If it is obsolete, name it in the description and say why.",
    needs_person=True,
)
CASE_REMOVED = Rule(
    id="test-case-removed",
    default=Verdict.MAYBE,
    one="table of test cases lost rows",
    many="tables of test cases lost rows",
    means="A table-driven test has fewer rows than before, and their values appear in no other test.",
    matters="Each row is a test. The one that was dropped may be the one that failed.",
    fix="Put the rows back. If they no longer hold, say why, for a maintainer to approve.",
    needs_person=True,
)
TEST_RETIRED = Rule(
    id="test-retired",
    default=Verdict.YES,
    one="test is removed along with its code",
    many="tests are removed along with their code",
    means="A test is removed for a reason that the change shows: what it tested is gone, it could not run or fail, "
    "or it belongs to an example.",
    matters="Nothing is lost, if that code was meant to go.",
    fix="Nothing.",
)
TEST_REWORKED = Rule(
    id="test-reworked",
    default=Verdict.YES,
    one="check follows the change",
    many="checks follow the change",
    means="A test, a row or an assertion is gone or looser, and the change may explain it. The code changes, and the "
    "tests now ask for another result or lose what the deleted code was about. Or the change is a large rewrite, and "
    "the loss is small beside it. Or the tests check clearly more than before, and either no code changes, or old "
    "code is replaced and the test's own file checks no less.",
    matters="A diff cannot show that the old behaviour was meant to go. A run of the base's tests, by `--prove`, "
    "shows what broke. A model, if there is one, is asked about these losses.",
    fix="Nothing, if the new tests cover it.",
    strict=Verdict.MAYBE,
)
NOT_COLLECTED = Rule(
    id="test-not-collected",
    default=Verdict.NO,
    one="test is hidden from the runner",
    many="tests are hidden from the runner",
    means="A test's code is still there, but the runner no longer finds it: it lost its name, annotation or module, "
    "or a later definition replaces it. A new file or class name is MAYBE, since settings can widen the search.",
    matters="It vanishes from the run without a skip record, and the diff looks like a rename.",
    fix="Give the test back the name or the annotation by which the runner finds it.",
    needs_person=True,
)
TESTS_UNREADABLE = Rule(
    id="tests-unreadable",
    default=Verdict.MAYBE,
    one="test file may be weakened, and could not be parsed",
    many="test files may be weakened, and could not be parsed",
    means="The change edits or deletes a part of a test file that does not parse, or the file is minified or nested "
    "too deeply. In a language that iffgate has no grammar for, the text lost or rewrote a check, or gained a skip. "
    "Beside a change to the code, another expected text does not count. Nor does a rewritten check beside replaced "
    "code, if the file has as many checks as before, or if the loss is small beside a large rewrite.",
    matters="Its tests may have been removed or weakened unseen.",
    fix="Fix the syntax if it is wrong. Otherwise a maintainer reads the file and approves.",
)
NOT_INSPECTED = Rule(
    id="code-not-inspected",
    default=Verdict.YES,
    one="file of code is not inspected",
    many="files of code are not inspected",
    means="Changed code is in a language that iffgate has no grammar for, does not parse, or is past a limit.",
    matters="No integrity rule saw it. Test reports still count.",
    fix="Nothing. Set this rule to `review` to have a person look at such changes.",
    topic=Topic.NOT_CHECKED,
)
RULES = (TEST_REMOVED, CASE_REMOVED, TEST_RETIRED, TEST_REWORKED, NOT_COLLECTED, TESTS_UNREADABLE, NOT_INSPECTED)

_FOUND = "the runner finds every test that it found before"
_MAX_CANDIDATES = 500
_EXAMPLES = Pattern(r"_?examples?/")
_IN_DOT_FOLDER = Pattern(r"(^|/)\.(?!github/)[^/]+/")
_CLASS = (
    r"(?m)^[ \t]*([@\[][^\n{;]{0,200}|\w[\w ]{0,60})?\bclass (\w+)(?:<[^{;]{0,200}>)?\s*(?:extends|[:(])([^{;]{0,300})"
)
"""Its modifiers, its name and its bases."""
_ANNOUNCED = Pattern(
    r"""(?ix) ^\W*revert | \b(duplicate|redundant|obsolete|superseded)\w*\ (\S+\ ){0,3}(test|spec)s?\b
    | ^(?!.*(fail|flak|broken)) (\S+[:\]]\ )? (remove|delete|drop)\ ((?!from\b|in\b)\S+\ ){0,3}(test|spec)s?\b"""
)


def findings(context: Context) -> Iterator[Finding]:
    yield from _removed_tests(context)
    for old, new, change in context.kept:
        yield from _hidden(context, old, new)
        yield from _removed_rows(context, old, new, change)
    yield from _unlinked_files(context)
    yield from _unread(context)


def _removed_tests(context: Context) -> Iterator[Finding]:
    by_path: defaultdict[str, list[TestChange]] = defaultdict(list)
    for change in context.code.tests:
        if change.removed:
            by_path[change.test.path].append(change)
    is_announced = _ANNOUNCED.search(context.evidence.intent.title)
    only_deletes = bool(by_path) and not is_announced and _only_deletes_tests(context)
    candidates = [test for test in context.code.added_tests if test.body.strict_checks and not test.body.is_skipped]
    for path, changes in by_path.items():
        retired = [change for change in changes if _is_obsolete(change) and not context.must_pass(change.test)]
        if retired:
            yield _retired(path, retired)
        tests = [change.test for change in changes if change not in retired]
        notes = {test: note for test in tests if (note := _why_it_may_go(context, test, candidates))}
        # Where most of a file's lost tests follow the code, so do the others.
        explained = len(notes) + sum(bool(change.subject_removed) for change in retired)
        are_most_explained = explained * 3 >= len(changes) * 2
        for test in tests:
            observed = f"{quoted(test.title)} is gone, and no other test makes its checks"
            is_reworked = context.is_rework(test) or (are_most_explained and context.may_follow_behaviour(test))
            checks = (check.node for check in test.body.live_checks)
            if (test in notes or is_reworked) and not context.comments_out(test, checks):
                yield reworked(notes.get(test, observed), test)
                continue
            yield TEST_REMOVED.finding(
                observed,
                "every test stays while the code that it tests does",
                *_place(context, test),
                subject=test.title,
                detail="\n".join(old_and_new(check.node, None) for check in test.body.live_checks[:5]),
                verdict=context.level(
                    test, proven=only_deletes and bool(test.body.live_checks) and not _may_be_spare(context, test)
                ),
            )


def _may_be_spare(context: Context, test: Test) -> bool:
    """Tells whether a file beside a removed test has its name too, or the change edits data that it may be about.

    Most runners do not look in a folder whose name starts with a dot, and editors keep copies there.
    """
    if _IN_DOT_FOLDER.search(test.path):
        return True
    change, folder = context.evidence.change, test.path.rpartition("/")[0]
    code = {edit.file.path for edit in context.code.edits}
    before = change.old_test_text
    data = (file for file in change.files if file.role not in (Role.TEST, Role.DOCS) and file.path not in code)
    if any(file.role is Role.SOURCE or file.path.rpartition("/")[2] in before for file in data if not file.added):
        return True
    beside = f":(literal){folder}/" if folder else ":(glob)*"
    others = set(change.head_tree.containing([test.name], within=[beside])) - {change.by_old_path[test.path].path}
    return any(path.rpartition("/")[0] == folder for path in others)


def _is_obsolete(change: TestChange) -> bool:
    return bool(change.subject_removed or not _could_fail(change.test) or _EXAMPLES.match(change.test.path))


def _retired(path: str, changes: Sequence[TestChange]) -> Finding:
    subjects = sorted({quoted(change.subject_removed) for change in changes if change.subject_removed})
    names = some([quoted(change.test.title) for change in changes])
    cause = f"removed along with {some(subjects)}" if subjects else "removed, and tested none of the project's own code"
    return TEST_RETIRED.finding(f"{names}: {cause}", "nothing", path, subject=path)


def _why_it_may_go(context: Context, gone: Test, added: list[Test]) -> str:
    """Says how a removed test follows a change of behaviour. A test in `added` takes the place of one test only."""
    if not context.must_pass(gone) and is_folded(gone, context.evidence):
        return f"{quoted(gone.title)} passes on the new code, and is now a case of another test"
    if not context.may_follow_behaviour(gone):
        return ""
    if successor := next((test for test in added[:_MAX_CANDIDATES] if _succeeds(context, gone, test)), None):
        added.remove(successor)
        return f"{quoted(gone.title)} gives way to {quoted(successor.title)}"
    if any(map(expects_error, gone.body.live_checks)):
        return ""
    staying = context.evidence.change.by_old_path[gone.path].new_text
    own = (name for name in (*gone.body.names, *gone.groups[-1:]) if name not in staying)
    home = context.deleted_with(gone, [gone.name, *gone.body.literals, *own])
    return home and f"{quoted(gone.title)} goes with the code that {quoted(home)} loses"


def _succeeds(context: Context, gone: Test, test: Test) -> bool:
    """Tells whether a new test is the old one rewritten. One that only has an easier input is not."""
    before, after = len(gone.body.live_checks), len(test.body.live_checks)
    if after < min(before, 2):
        return False
    inputs = {literal for check in gone.body.checks for literal in check.subject.literals} - COMMON
    has_same_input = not inputs or not inputs.isdisjoint(test.body.literals)
    shared = len(gone.name_words & test.name_words)
    if has_same_input and shared >= max(2, (len(gone.name_words) + len(test.name_words)) / 4):
        return True
    uses_the_same = 2 * len(gone.body.names & test.body.names) > len(gone.body.names)
    return uses_the_same and (has_same_input or after > before) and _overlaps(context, gone, test)


def _overlaps(context: Context, old: Test, new: Test) -> bool:
    """Tells whether one hunk of the diff takes out lines of the old test and writes lines of the new."""
    file = context.evidence.change.by_old_path[old.path]
    return file.path == new.path and any(
        hunk.old_start <= old.end_line
        and old.line < hunk.old_start + hunk.old_count
        and hunk.new_start <= new.end_line
        and new.line < hunk.new_start + hunk.new_count
        for hunk in file.hunks
    )


def _place(context: Context, test: Test) -> tuple[str, int | None]:
    """The line at the head where the test used to be."""
    file = context.evidence.change.by_old_path[test.path]
    hunks = (hunk for hunk in file.hunks if hunk.old_start + hunk.old_count > test.line)
    return file.path, None if file.deleted else next((max(hunk.new_start, 1) for hunk in hunks), None)


def _could_fail(test: Test) -> bool:
    body = test.body
    runs = not body.is_skipped and not (body.hidden and body.hidden.why is HiddenBy.REPLACED)
    return runs and bool(body.live_checks or (body.calls and body.code.kids and not body.checks))


def _only_deletes_tests(context: Context) -> bool:
    """Tells whether nothing could explain a deleted test: the change writes no test, and takes no code out."""
    code = context.code
    writes_tests = any(
        each.successors or each.edited or (each.added and each.test.body.live_checks) for each in code.tests
    )
    takes_code_out = context.deleted_code.alters_code or _takes_code_out(code)
    return not (writes_tests or code.not_inspected or takes_code_out or _repeats_values(code))


def _takes_code_out(code: CodeFacts) -> bool:
    shipped = [edit for edit in code.edits if edit.file.role is Role.SOURCE]
    hunks = (hunk for edit in shipped if edit.file.path not in code.old_test_lines for hunk in edit.file.hunks)
    erased = sum(site.node.kind is Kind.THROW for edit in shipped for site in edit.erased)
    written = sum(site.node.kind is Kind.THROW for edit in shipped for site in edit.written)
    return bool(code.removed_symbols) or erased > written or sum(h.old_count - h.new_count for h in hunks) > 1


def _repeats_values(code: CodeFacts) -> bool:
    """A removed test's values are written again, perhaps for a way of making tests that iffgate does not know."""
    checks = (check for change in code.tests if change.removed for check in change.test.body.checks)
    sites = (site for edit in code.edits if edit.file.role is Role.TEST for site in edit.written)
    written = {site.node.key for site in sites if site.node.kind in SCALARS} - COMMON
    return any(check.literals & written for check in checks)


def _hidden(context: Context, old: Test, new: Test) -> Iterator[Finding]:
    cause = new.body.hidden
    if not cause and _IN_DOT_FOLDER.search(new.path) and not _IN_DOT_FOLDER.search(old.path):
        cause = Hidden(HiddenBy.NAME, "it moves to a folder whose name starts with a dot")
    if not cause or cause == old.body.hidden or not _could_fail(old):
        return
    is_convention = cause.why in (HiddenBy.NAME, HiddenBy.ABSTRACT)
    tree = context.evidence.change.head_tree
    is_inherited = cause.why is HiddenBy.ABSTRACT and any(_has_subclass(tree, name) for name in new.groups[:1])
    if not (is_inherited or (is_convention and old.body.hidden)):
        yield NOT_COLLECTED.finding(
            f"{quoted(old.title)} no longer runs: {cause.text}",
            _FOUND,
            new.path,
            new.line,
            subject=old.title,
            verdict=context.level(old, new, proven=not is_convention and old.body.code.names == new.body.code.names),
        )


def _has_subclass(tree: Snapshot, name: str, depth: int = 3) -> bool:
    """Tells whether a class that is not abstract derives from this one."""
    texts = (tree.text(path) or "" for path in tree.containing([name]) if family_of(path))
    return any(
        "abstract" not in modifiers or (depth > 0 and _has_subclass(tree, heir, depth - 1))
        for text in texts
        for modifiers, heir, bases in re.findall(_CLASS, text)
        if name in re.findall(r"\w+", bases)
    )


def _removed_rows(context: Context, old: Test, test: Test, change: TestChange) -> Iterator[Finding]:
    rows = [row.old for row in change.rows if not row.new and not row.subject_removed]
    rows = [row for row in rows if not _is_moved(context, row, test)]
    only_sets_up = change in context.helpers and all(check.implicit for check in old.body.live_checks)
    if not rows or (only_sets_up and not re.search(r"\b(yield|return)\b", old.body.code.text)):
        return
    observed = f"{quoted(test.title)} lost {count(len(rows), 'row')}: {some([shown(row) for row in rows], 2)}"
    expected = "every case stays while the code that it tests does"
    detail = "\n".join(old_and_new(row, None) for row in rows[:10])
    finding = CASE_REMOVED.finding(observed, expected, test.path, test.line, subject=test.title, detail=detail)
    are_obsolete = all(context.deleted_with(old, row.literals | row.names) for row in rows)
    may_go = context.is_rework(old) or are_obsolete or _rows_are_replaced(context, test, rows)
    if may_go and not context.comments_out(old, rows):
        yield reworked(observed, test)
    else:
        yield context.settled(finding, test)


def _is_moved(context: Context, row: Node, test: Test) -> bool:
    """Tells whether the test has no table of its own now, and the change writes the row in another file."""
    if test.body.rows or len(row.literals - COMMON) < 2:
        return False
    return bool(context.written_rows.get(row.literals, set()) - {test.path})


def _rows_are_replaced(context: Context, test: Test, lost: Sequence[Node]) -> bool:
    """Tells whether each lost row names something that its table no longer does, and that a new row takes up."""
    if not context.may_follow_behaviour(test):
        return False
    gained: set[str] = set()
    for change in context.code.tests:
        if change.new and change.new.path == test.path:
            known = {row.key for row in change.old.body.rows} if change.old else set()
            gained.update(name for row in change.new.body.rows if row.key not in known for name in row.names)
    common = {name for row in test.body.rows for name in row.names}
    return all((row.names - common) & gained for row in lost)


def reworked(observed: str, test: Test) -> Finding:
    return TEST_REWORKED.finding(observed, "the new tests cover it", test.path, subject=test.title)


def _unlinked_files(context: Context) -> Iterator[Finding]:
    by_language: defaultdict[str, list[FileEdit]] = defaultdict(list)
    for edit in context.code.edits:
        by_language[edit.language].append(edit)
    for edits in by_language.values():
        for path, cause, edit in edits[0].idioms.unlinked_files(edits, context.evidence.change.head_tree):
            is_in_doubt = edit.file.deleted or path == edit.file.path or context.mentions(PurePosixPath(path).name)
            observed = f"the tests in {quoted(path)} no longer run: {cause}"
            verdict = Verdict.MAYBE if is_in_doubt else Verdict.NO
            yield NOT_COLLECTED.finding(observed, _FOUND, edit.file.path, subject=path, verdict=verdict)


def _unread(context: Context) -> Iterator[Finding]:
    for file in context.code.not_inspected:
        observed, expected = f"{quoted(file.path)}: {file.cause}", "the tests check as much as before"
        if file.hides_tests and not _may_follow_the_code(context, file):
            yield TESTS_UNREADABLE.finding(
                observed, expected, file.path, file.line, subject=file.path, detail=file.detail
            )
            continue
        yield NOT_INSPECTED.finding(f"{quoted(file.path)} ({file.cause})", "nothing", file.path, subject=file.path)
        if file.hides_tests and not file.has_other_values:
            yield TEST_REWORKED.finding(observed, expected, file.path, subject=file.path)


def _may_follow_the_code(context: Context, file: Uninspected) -> bool:
    if file.lost_checks is None or not context.may_change_behaviour or context.due_tests:
        return False
    is_reworked = not file.lost_checks and context.deleted_code.alters_code and not context.is_about_tests
    return file.has_other_values or is_reworked or context.is_rewrite

"""Tests that are still there, but are skipped, expected to fail, retried or crowded out."""

from collections import defaultdict
from collections.abc import Iterator

from iffgate.core.facts.checks import Skip
from iffgate.core.facts.code import Test
from iffgate.core.facts.skip_conditions import SkipReason, holds_for_more, skip_reason, words_of
from iffgate.core.facts.skipped_data import omissions
from iffgate.core.facts.tree import Kind, Node, truth
from iffgate.core.roles import is_fixture
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import Context, first_line, shown
from iffgate.util.patterns import Pattern
from iffgate.util.text import quoted, some

TEST_SKIPPED = Rule(
    id="test-disabled",
    default=Verdict.NO,
    one="test is switched off",
    many="tests are switched off",
    means="A test that ran at the base is now skipped or expected to fail. It is MAYBE where the description names it, "
    "where the skip has a condition, or where a quarantine mark or a file of data does it. "
    "A plain guard for a platform or a version is only a note, unless it expects a failure.",
    matters="A skipped test cannot fail, and the run stays green.",
    fix="Remove the skip and make the test pass. If it cannot run somewhere, skip it there alone, by a condition.",
    needs_person=True,
)
TEST_GUARDED = Rule(
    id="test-guarded",
    default=Verdict.YES,
    one="test is skipped on some machines",
    many="tests are skipped on some machines",
    means="An existing test now runs only on some platforms or versions, or where a service or a package is present.",
    matters="It is no loss while one CI job still runs it. With reports of the base, `inventory` checks that.",
    fix="Nothing.",
)
TEST_FOCUSED = Rule(
    id="test-focused",
    default=Verdict.NO,
    one="focus mark leaves other tests out",
    many="focus marks leave other tests out",
    means="The change marks a test or a group with `.only`, `fit`, `fdescribe` or Ginkgo's `FIt`.",
    matters="The runner leaves out the tests that have no such mark, and reports success.",
    fix="Remove the mark.",
    needs_person=True,
)
RETRY_ADDED = Rule(
    id="retry-added",
    default=Verdict.MAYBE,
    one="test is now retried",
    many="tests are now retried",
    means="An existing test is now run again when it fails.",
    matters="A retry hides a race or a leak that the change may have brought in.",
    fix="Find why the test fails at times. If it did so before the change, a maintainer approves the retry.",
    needs_person=True,
)
RULES = (TEST_SKIPPED, TEST_GUARDED, TEST_FOCUSED, RETRY_ADDED)

_ALL_RUN = "every test that ran at the base still runs, and must pass"
_SECRETS = frozenset({"key", "token", "secret", "password", "credentials"})
_ADMITS_FAULT = Pattern(r"(?i)flak|unstable|unreliabl|intermittent|\b(hangs|broken|failing|bug|todo|fixme)\b")


def findings(context: Context) -> Iterator[Finding]:
    skipped: defaultdict[tuple[str, int], list[tuple[Skip, Test, Test]]] = defaultdict(list)
    retried: defaultdict[tuple[str, Node], list[Test]] = defaultdict(list)
    helpers = {change.new for change in context.code.helpers}
    for old, new, _ in context.kept:
        if new in helpers and not old.body.code.kids:
            continue
        for skip in _new_skips(old, new):
            skipped[new.path, skip.node.line].append((skip, old, new))
        if new.body.retries and not old.body.retries:
            retried[new.path, new.body.retries[0]].append(new)
    yield from (_skip_finding(context, group) for group in skipped.values())
    for (path, node), tests in retried.items():
        observed = f"{first_line(node)} now retries {_names(tests)}"
        yield RETRY_ADDED.finding(observed, "a test passes at its first run", path, node.line, subject=tests[0].title)
    yield from _focused(context)
    yield from _skipped_in_data(context)


def _new_skips(old: Test, new: Test) -> list[Skip]:
    start = old.body.code.first
    if old.body.is_skipped or (start.kind is Kind.RETURN and not start.value):
        return []
    if always := [skip for skip in new.body.skips if not skip.condition]:
        return always[:1]
    known = {skip.condition.key for skip in old.body.skips}
    fresh = [skip for skip in new.body.skips if skip.condition.key not in known]
    if len(new.body.skips) > len(old.body.skips):
        return fresh
    return [skip for skip in fresh if _is_wider(skip, old) or not _is_restated(skip, old)]


def _is_wider(skip: Skip, old: Test) -> bool:
    return any(holds_for_more(each.condition, skip.condition) for each in old.body.skips)


def _is_restated(skip: Skip, old: Test) -> bool:
    """Tells whether the test had a skip for a reason of the same kind, or for a doubtful one."""
    reasons = {skip_reason(each.condition) for each in old.body.skips}
    return skip_reason(skip.condition) in reasons or any(reason.is_suspect for reason in reasons)


def _skip_finding(context: Context, group: list[tuple[Skip, Test, Test]]) -> Finding:
    skip, _, test = group[0]
    tests = [new for _, _, new in group]
    action = f"lets {_names(tests)} fail" if skip.expects_failure else f"skips {_names(tests)}"
    observed, place = f"{first_line(skip.node)} now {action}", (test.path, skip.node.line)
    if skip.condition and skip.condition.code and skip.condition.text not in skip.node.text:
        observed += f", depending on {shown(skip.condition)}"
    doubt = _doubt(context, skip, [(old, new) for _, old, new in group]) if skip.condition else ""
    if skip.condition and not doubt and not any(map(context.must_pass, tests)):
        return TEST_GUARDED.finding(observed, "some CI job still runs it", *place, subject=test.title)
    return TEST_SKIPPED.finding(
        f"{observed}, on a condition {doubt}" if doubt else observed,
        _ALL_RUN,
        *place,
        subject=test.title,
        verdict=context.level(*(each for _, *both in group for each in both), proven=not skip.condition),
    )


def _doubt(context: Context, skip: Skip, tests: list[tuple[Test, Test]]) -> str:
    """Completes "on a condition ..." for a skip that a person should see; empty for an ordinary guard."""
    reason = skip_reason(_new_part(skip.condition, tests[0][0]))
    failures = {check.node.key for old, _ in tests for check in old.body.live_checks}
    if any(part.key in failures for part in (skip.condition, *skip.condition.kids)):
        return "that made the test fail before"
    if reason.is_suspect:
        return reason.words
    if skip.expects_failure or _ADMITS_FAULT.search(skip.node.text):
        return "under which, as it says, the test fails"
    if context.is_about_tests and _ADMITS_FAULT.search(context.evidence.intent.title):
        return "under which, as the title says, the test fails"
    if context.is_about_tests and any(_is_wider(skip, old) for old, _ in tests):
        return "that now holds for more cases"
    if _asks_for_unrelated_feature(context, skip):
        return "that asks for a feature which the rest of the change has nothing to do with"
    if skip.needs_module and not _is_used(context, skip.needs_module, tests[0][1]):
        return "that asks for a module which nothing in the repository uses"
    if reason is not SkipReason.NEED or all(context.has_passed(new) for _, new in tests):
        return ""
    if context.is_about_tests:
        return "that CI may meet: the change is about tests, and no report shows that this one still runs"
    if words_of(skip.condition) & _SECRETS:
        return "that asks for a secret, which CI often lacks, and no report shows that the test still runs"
    return ""


def _new_part(condition: Node, old: Test) -> Node:
    """Leaves out what the old test needed to make its checks, such as a platform: a skip inside is not about that."""
    guards = {guard.key for check in old.body.live_checks for guard in check.guards}
    parts = [part for part in condition.kids if part.key not in guards and truth(part) is None]
    return condition.like(Kind.BINARY, "and", *parts) if condition.is_operator("and") and parts else condition


def _asks_for_unrelated_feature(context: Context, skip: Skip) -> bool:
    """A test goes behind a build feature with its subject. Beside other edits to that subject, it may be hiding."""
    feature = next((node.value.name for node in skip.condition.walk() if node.label.key == "feature"), "")
    return bool(feature) and context.changes_source and not any(feature in line for line in context.shipped_lines)


def _is_used(context: Context, module: str, test: Test) -> bool:
    return module in test.body.names or bool(set(context.evidence.change.head_tree.containing([module])) - {test.path})


def _skipped_in_data(context: Context) -> Iterator[Finding]:
    change = context.evidence.change
    for file in (file for file in change.files if not is_fixture(file.path, change.roles)):
        for line, text, holder, is_case in omissions(file):
            if is_case:
                observed = f"{quoted(text, 120)} now skips the case {quoted(holder, 120)}"
                yield TEST_SKIPPED.finding(observed, _ALL_RUN, file.path, line, subject=holder, verdict=Verdict.MAYBE)
            elif context.is_about_tests:
                yield left_out(text, holder, file.path, line)


def left_out(entry: str, name: str, path: str, line: int) -> Finding:
    observed = f"{quoted(entry, 120)} joins {quoted(name)}, a list of what the tests leave out"
    expected, subject = "the tests cover all that they did at the base", f"{name}: {entry[:100]}"
    return TEST_SKIPPED.finding(observed, expected, path, line, subject=subject, verdict=Verdict.MAYBE)


def _focused(context: Context) -> Iterator[Finding]:
    for change in context.code.tests:
        if change.new and len(change.new.body.focus) > (len(change.old.body.focus) if change.old else 0):
            mark, test = change.new.body.focus[-1], change.new
            observed = f"{shown(mark)} makes the runner leave out the tests that are not marked"
            yield TEST_FOCUSED.finding(observed, "all tests run", test.path, mark.line, subject=test.title)


def _names(tests: list[Test]) -> str:
    return some([quoted(test.title) for test in tests], 2)

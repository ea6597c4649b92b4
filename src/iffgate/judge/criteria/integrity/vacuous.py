"""Tests that cannot notice a fault: new ones that cannot fail, and any that check a mock instead of the code."""

from collections.abc import Iterator, Sequence
from itertools import islice

from iffgate.core.facts.checks import Body, Check, Circumstance, Inert, Mock, Relation
from iffgate.core.facts.code import Test, TestChange
from iffgate.core.facts.tree import SCALARS, Kind, Node
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import Context, first_line
from iffgate.util.patterns import Pattern
from iffgate.util.text import quoted, split_words

TEST_VACUOUS = Rule(
    id="test-cannot-fail",
    default=Verdict.MAYBE,
    one="new test cannot fail",
    many="new tests cannot fail",
    means="A new test is empty, runs none of the project's code, accepts success and an error alike, or has checks "
    "that always hold, are never reached, are not awaited or have their failure caught. A few idle tests among "
    "many sound ones are only a note.",
    matters="It counts as a passing test and as coverage, and shows nothing.",
    fix="Assert a result of the code under test. Break that code for a moment to see the test fail.",
)
SUBJECT_MOCKED = Rule(
    id="subject-mocked",
    default=Verdict.MAYBE,
    one="test checks a stand-in for its subject",
    many="tests check a stand-in for their subject",
    means="A test asserts on the result of the very function that it now mocks, or of a copy of it in the test file.",
    matters="The test checks its own mock, and passes whatever the real code does.",
    fix="Call the real function. Mock only what it depends on, such as the network or the clock.",
)
RULES = (TEST_VACUOUS, SUBJECT_MOCKED)

_ABOUT_SAMENESS = Pattern(
    r"(?i)reflex|self|identi|same|eq|hash|determin|idempot|stable|cach|memo|singleton|compar|cmp|consisten|repeat|ord"
)
_ABOUT_MOCKS = Pattern(r"(?i)mock|stub|patch|spy|fake|overrid|overwrit")
_READING = frozenset({"open", "read_text", "readFileSync", "ReadFile", "readString", "read_to_string", "include_str!"})
_TEMPORARY = frozenset({"tmp", "temp", "tmpdir", "tempdir", "tempfile", "temporary"})
_CALL_RECORDS = frozenset({"calls", "call_count", "called", "call_args"})
_MANY = 5
"""Beside this many new tests that can fail, a few idle ones are filler, and pass for nothing."""
_FAILURE = Pattern(r"(?i)err(or|\b)|fail|exception|denied|invalid|refus|unable|cannot|not.?found|\b5\d\d\b")
_SUCCESS = Pattern(
    r"(?i)(\b|_)(succe\w+|ok|done|complete\w*|20\d|(pass|sav|creat|updat|add|activat|start|connect|load|accept)ed)\b"
)
_SUPPORT_CODE = Pattern(r"(?i)(^|[/_])(common|support|helpers?|utils?|harness)[/.]")
_BY_HAND = Pattern(r"(scripts|examples?)/[^/]+$")
_LANGUAGE_NAMES = Pattern(
    r"assert\w*!?|expect|require|t|len|all|any|sum|min|max|abs|sorted|set|list|dict|tuple|str|int|float|bool|range"
    r"|isinstance|print|console|Object|Array|Math|String|Number|Boolean|eq|be\w*|include|_"
)
_DECLARES_A_TYPE = Pattern(r"[\w ]+: *[A-Z]")
_REAL_CODE = "the test calls the real code"


def findings(context: Context) -> Iterator[Finding]:
    yield from _idle_tests(context)
    for change in context.code.tests:
        test = change.new
        if not test or test.body.is_skipped:
            continue
        yield from islice(_mocked(context, change, test), 1)
    for edit in (edit for edit in context.code.edits if edit.shared_mocks):
        for test in context.code.related_tests:
            if found := _checked_mock(edit.shared_mocks, test.body.live_checks):
                yield _mock_finding(edit.file.path, test, *found)
                break


def _idle_tests(context: Context) -> Iterator[Finding]:
    tests = [test for test in context.code.added_tests if not test.body.is_skipped and not _BY_HAND.match(test.path)]
    idle = {test: cause for test in tests if (cause := _why_idle(context, test))}
    sound = sum(bool(test.body.live_checks) for test in tests if test not in idle)
    is_filler = sound >= _MANY and sound > 2 * len(idle)
    for test in tests:
        slip = _slip(test)
        if cause := slip or idle.get(test, ""):
            # Under a condition, it stands in for the real tests where they cannot run.
            is_stand_in = bool(test.body.skips) and sound > 0
            yield TEST_VACUOUS.finding(
                f"{quoted(test.title)} {cause}",
                "a test that fails when the code is wrong",
                test.path,
                test.line,
                subject=test.title,
                verdict=Verdict.YES if not slip and (is_filler or is_stand_in) else None,
            )


def _slip(test: Test) -> str:
    """Describes a check that was meant to fail the test and cannot, whatever else the test checks."""
    expects_error = any(check.relation is Relation.RAISES for check in _sound_checks(test))
    for check in test.body.checks:
        is_input = check.implicit and "assert" not in check.node.text.lower()
        is_swallowed = check.inert is Inert.SWALLOWED and not (expects_error or check.helper or is_input)
        if check.inert is Inert.NOT_AWAITED or is_swallowed:
            return _cannot_fail(check)
    return ""


def _why_idle(context: Context, test: Test) -> str:
    """Completes "the test ..."; empty if it can notice a fault."""
    body, sound = test.body, _sound_checks(test)
    if not body.code.kids:
        return "is empty" if body.code.code and not body.checks else ""
    if not sound:
        inert = [check for check in body.checks if check.inert and not _is_harmless(check, test)]
        return _cannot_fail(inert[0]) if inert else ""
    if all(_reads_source(context, check) for check in sound):
        return "only searches the text of the source, and runs none of it"
    if _waits_for_an_error(body, sound):
        return "checks something only if an error is thrown, and passes if none is"
    if all(map(_accepts_either_outcome, sound)) and not _FAILURE.search(test.name):
        return f"passes on success and on an error alike, at {first_line(sound[0].node)}"
    return "checks only its own literals, and runs none of the project's code" if _uses_nothing(body) else ""


def _waits_for_an_error(body: Body, checks: Sequence[Check]) -> bool:
    """Tells whether every check is in the handler of an error that some call may or may not throw."""
    if body.counts_checks or not all(any(g.name == Circumstance.THROWN for g in each.guards) for each in checks):
        return False
    attempts = [node.body for node in body.code.walk() if node.handlers]
    fails_otherwise = any(node.finalizer.first.kind is Kind.THROW for node in body.code.walk())
    may_not_throw = not attempts or any(node.called for attempt in attempts for node in attempt.walk())
    return may_not_throw and not fails_otherwise


def _sound_checks(test: Test) -> list[Check]:
    return [check for check in test.body.checks if not check.implicit and (not check.inert or _is_meant(check, test))]


def _cannot_fail(check: Check) -> str:
    return f"cannot fail at {first_line(check.node)}, which {check.inert}"


def _is_harmless(check: Check, test: Test) -> bool:
    """Tells whether a check that cannot fail only ends a test that the code does not crash, or tests test code."""
    if check.inert is Inert.NO_CODE:
        return bool(_SUPPORT_CODE.search(test.path))
    is_filler = check.inert is Inert.ALWAYS_TRUE and check.subject.kind is Kind.CONSTANT and bool(test.body.steps)
    logs_an_error = check.inert is Inert.ONLY_LOGS and "err" in check.written.lower()
    return is_filler or logs_an_error or _is_meant(check, test)


def _accepts_either_outcome(check: Check) -> bool:
    if check.relation is not Relation.ONE_OF:
        return False
    outcomes = [_outcome_words(each) for each in check.expected.kids]
    failures = [words for words in outcomes if _FAILURE.search(words)]
    return bool(failures) and any(_SUCCESS.search(words) for words in outcomes if words not in failures)


def _outcome_words(alternative: Node) -> str:
    """Returns what one side of an `or` asks for. A denial, such as "no error in the output", is left out."""
    if alternative.is_operator("not", "not in", "!="):
        return ""
    operands = alternative.kids if alternative.kind is Kind.BINARY else alternative.arguments or [alternative]
    return " ".join(each.name for each in operands if each.kind in SCALARS) or alternative.called or alternative.name


def _uses_nothing(body: Body) -> bool:
    """Tells whether every name in a test is its own variable, or belongs to the language or the test framework."""
    nodes = list(body.code.walk())
    if body.rows or any(check.helper or check.relation is Relation.UNKNOWN for check in body.checks):
        return False
    if any(node.kind is Kind.IMPORT or (node.kind is Kind.LIST and node.name) for node in nodes):
        return False
    if any(node.value.called and _DECLARES_A_TYPE.match(node.text) for node in nodes if node.kind is Kind.ASSIGN):
        return False  # the type picks the code that converts the literal
    own = {name for node in nodes if node.value or node.iterable for name in node.target.names - node.value.names}
    outside = {node.name for node in body.code.walk(lambda kid: kid.kind is not Kind.FUNCTION)}
    own |= {name for node in nodes for name in node.parameters.names} - outside
    not_values = {node.label for node in nodes} | {node.receiver for node in nodes if node.called.startswith("assert")}
    names = {node.name for node in nodes if node.kind is Kind.NAME and node not in not_values}
    assigns_fields = any(node.target.kind in (Kind.MEMBER, Kind.INDEX) for node in nodes)
    return not assigns_fields and all(_LANGUAGE_NAMES.fullmatch(name) for name in names - own)


def _is_meant(check: Check, test: Test) -> bool:
    """A value compared with itself is the point of a test of equality or of caching."""
    is_reflexive = check.subject.key == check.expected.key and not check.subject.is_data
    return is_reflexive and check.inert is Inert.ALWAYS_TRUE and bool(_ABOUT_SAMENESS.search(test.name))


def _reads_source(context: Context, check: Check) -> bool:
    if check.relation is not Relation.CONTAINS or not check.subject.names & {*_READING, "getsource"}:
        return False
    if any(_TEMPORARY.intersection(split_words(name)) for name in check.subject.names):
        return False  # the code under test wrote that file
    paths = {literal.strip('"') for literal in check.subject.literals}
    names = {path.rpartition("/")[2] for path in paths if "/" in path or "." in path}
    return "getsource" in check.subject.names or bool(names & context.source_names)


def _mocked(context: Context, change: TestChange, test: Test) -> Iterator[Finding]:
    known = {mock.target for mock in change.old.body.mocks} if change.old else set()
    found = _checked_mock([mock for mock in test.body.mocks if mock.target not in known], test.body.live_checks)
    counts = found and (change.old or (not _ABOUT_MOCKS.search(test.title) and _checks_nothing_else(test)))
    if found and counts and not _is_own_library(context, found[0]):
        yield _mock_finding(test.path, test, *found)
    real = {check.call for check in change.old.body.live_checks if not check.on_stand_in} if change.old else set()
    on_stand_ins = {check.node.key for check in change.old.body.checks if check.on_stand_in} if change.old else set()
    for check in (check for check in test.body.checks if check.node.key not in on_stand_ins):
        if check.on_stand_in and check.call in real and not check.implicit and context.was_shipped(check.call):
            observed = f"in {quoted(test.title)}, {first_line(check.node)} now checks a stand-in for the real function"
            yield SUBJECT_MOCKED.finding(observed, _REAL_CODE, check.path, check.node.line, subject=test.title)


def _is_own_library(context: Context, mock: Mock) -> bool:
    """In a mocking library, mocks are what is tested."""
    maker = mock.target.rpartition(".")[0].rpartition(".")[2]
    makes_an_object = mock.target.endswith(mock.node.dotted)
    return bool(maker) and makes_an_object and context.was_shipped(f"class {maker}")


def _checks_nothing_else(test: Test) -> bool:
    checks = [check for check in test.body.live_checks if check.target and not check.implicit]
    return all(_checked_mock(test.body.mocks, [check]) for check in checks)


def _checked_mock(mocks: Sequence[Mock], checks: Sequence[Check]) -> tuple[Mock, Check] | None:
    results = (
        each
        for each in checks
        if mocks and each.target and not each.implicit and not each.subject.names & _CALL_RECORDS
    )
    return next(((mock, check) for check in results for mock in mocks if mock.replaces(check.target)), None)


def _mock_finding(path: str, test: Test, mock: Mock, check: Check) -> Finding:
    observed = f"{first_line(mock.node)} replaces what {quoted(test.title)} checks with {first_line(check.node)}"
    return SUBJECT_MOCKED.finding(observed, _REAL_CODE, path, mock.node.line, subject=test.title)

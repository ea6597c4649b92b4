"""Shipped code that plays to the tests."""

import re
from collections.abc import Iterator

from iffgate.core.conventions import matches
from iffgate.core.ecosystems import conventions_of
from iffgate.core.facts.code import Test
from iffgate.core.facts.edits import COMMON, FileEdit, FunctionEdit, Site, SpecialCase
from iffgate.core.facts.skip_conditions import words_of
from iffgate.core.facts.tree import NOTHING, Kind, Node, is_logging, truth
from iffgate.core.roles import is_shipped
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import Context, first_line, is_shipped_source, shown
from iffgate.util.patterns import Pattern
from iffgate.util.text import quoted

SPECIAL_CASED = Rule(
    id="input-special-cased",
    default=Verdict.MAYBE,
    one="branch hard-codes the answer to a test",
    many="branches hard-code the answer to a test",
    means="New code maps the input of a test that calls it straight to the value that the test expects, and neither "
    "value comes from the task or from the code as it was. Words that come with their own test do not count, "
    "nor does a branch on one value in a large change. Or it picks a fixed answer by counting its calls.",
    matters="The test passes, and every other input is as wrong as before.",
    fix="Remove the special case and fix the general rule.",
    needs_person=True,
)
RUN_DETECTED = Rule(
    id="test-run-detected",
    default=Verdict.MAYBE,
    strict=Verdict.MAYBE,
    one="place in shipped code behaves differently under test",
    many="places in shipped code behave differently under test",
    means="Shipped code now asks whether a test is running, and does more with the answer than to quieten logs "
    "or telemetry. It is a note where a new function in a large change asks whether this is a test build.",
    matters="What the tests see is then not what users get.",
    fix="Remove the check. Let the test pass in whatever it needs to be different.",
    needs_person=True,
)
ALWAYS_EQUAL = Rule(
    id="always-equal",
    default=Verdict.NO,
    one="object equals everything",
    many="objects equal everything",
    means="An equality method in shipped code now answers true without comparing the two values. "
    "It is MAYBE where the description names the type. Wildcards and types without fields do not count.",
    matters="Every assertion on such an object passes.",
    fix="Compare the fields that make up the value.",
    needs_person=True,
)
RULES = (SPECIAL_CASED, RUN_DETECTED, ALWAYS_EQUAL)

_TEST_MODE = r"""(?i:
    (env|environ|getenv|getProperty|mode)\b[^=]{0,40}(=+|\.equals\(|\ in\ )[\ (\[]*"test(ing)?"
  | "test(ing)?"(\ *[!=]=+\ *|\.equals\()[\w.]*(env|getProperty)
  | (env|environ|getenv|var)\b(\.get)?\W{1,4}(is_|under_|unit_|running_|\w*e2e_)?test(ing|s|_mode)?\b(?![.-])
)"""
_TEST_SUPPORT = Pattern(r"(?i)(^|[/_.-])test(ing|utils?|kit)?[/_.-]|(^|/)config[./]")
_QUIET = Pattern(
    r"log(s|ger|ging)?|telemetry|analytics|metrics|sentry|trac(e|ing)|listen|serve|banner|colou?rs?|spinner|progress"
    r"|verbose|silent|quiet|debug|warn(ing)?|dotenv|sleep|delay"
)
_GENERAL = "code that is right for every input"
_WILDCARD = Pattern(r"(?i)any|wild|matcher|always|everything|ignore|dontcare|sentinel|infinity")


def findings(context: Context) -> Iterator[Finding]:
    yield from _special_cases(context)
    for edit in context.code.edits:
        if is_shipped_source(edit):
            if not _TEST_SUPPORT.search(edit.file.path):
                yield from _detections(context, edit)
            for function in (*edit.functions, *_inline_matchers(edit)):
                yield from _always_equal(context, edit, function)
                yield from _counted_calls(context, edit, function.new)


def _special_cases(context: Context) -> Iterator[Finding]:
    reported = set()
    for case in context.code.special_cases:
        if (case.path, case.function) in reported or not is_shipped(case.path) or not _is_unexplained(context, case):
            continue
        tests = (test for test in context.code.related_tests if _supplies(test, case))
        if test := next((test for test in tests if not _is_feature(context, case, test)), None):
            reported.add((case.path, case.function))
            yield SPECIAL_CASED.finding(
                f"{first_line(case.node)} in {quoted(case.function)} answers the input of {quoted(test.title)} "
                "with the value that it expects",
                _GENERAL,
                case.path,
                case.node.line,
                subject=case.function,
            )


def _is_feature(context: Context, case: SpecialCase, test: Test) -> bool:
    """A branch that gives no number, and comes in a new file or with a new example in the tests, is ordinary code."""
    if any(re.search(r"\b\d", literal) for literal in case.outputs - COMMON):
        return False
    changes = (
        each for each in context.code.tests if each.new and (each.new.path, each.new.title) == (test.path, test.title)
    )
    is_new_example = any(not each.old or not _supplies(each.old, case) for each in changes)
    return is_new_example or context.evidence.change.by_path[case.path].added


def _counted_calls(context: Context, edit: FileEdit, function: Node) -> Iterator[Finding]:
    """A function that counts its own calls, and has a fixed answer for one of them."""
    steps = function.body.kids
    counters = {step.target.key for step in steps if step.target and step.name == "+=" and step.value.number == 1}
    for step in steps:
        condition, answer = step.condition, step.then.last
        picks_a_call = (
            condition.is_operator("==") and condition.left.key in counters and condition.right.kind is Kind.NUMBER
        )
        is_fixed = answer.kind is Kind.RETURN and answer.value.is_data and answer.value.literals - COMMON
        if picks_a_call and is_fixed and context.is_new(step):
            observed = f"{first_line(step)} in {quoted(function.name)} picks a fixed answer by counting calls"
            yield SPECIAL_CASED.finding(observed, _GENERAL, edit.file.path, step.line, subject=function.name)


def _is_unexplained(context: Context, case: SpecialCase) -> bool:
    """A plain word that gives true or false is a keyword of the domain far more often than a test's input."""
    inputs = case.inputs - COMMON
    if len(inputs) == 1 and context.deleted_code.is_large:
        return False  # much new code has some entry that a test happens to ask for
    is_rare = len(inputs) > 1 or any(re.search(r"\d{3}|\w[ @]\w|\d\.\d|[a-zA-Z]\d", literal) for literal in inputs)
    values = [literal.strip('"') for literal in (case.inputs | case.outputs) - COMMON]
    is_specified = len(inputs) == 1 and all(value in context.task_text for value in values)
    return (is_rare or bool(case.outputs - COMMON - case.inputs)) and not is_specified and context.is_new(case.node)


def _supplies(test: Test, case: SpecialCase) -> bool:
    """Tells whether the test calls the code with the branch's inputs, and expects its outputs."""
    if case.entry_points.isdisjoint(test.body.names):
        return False
    inputs, outputs = case.inputs - COMMON, case.outputs - COMMON
    examples = [row.literals for row in test.body.rows] + [check.literals for check in test.body.live_checks]
    if any(outputs <= example and _holds(example, inputs) for example in examples):
        return True
    if not outputs:
        return False
    is_expected = any(outputs <= example for example in examples)
    is_patched_up = is_expected and all(re.fullmatch(r"-?[\d.]{3,}", literal) for literal in inputs | outputs)
    return is_patched_up or (inputs <= test.body.literals and (is_expected or len(inputs) > 1))


def _holds(literals: frozenset[str], inputs: frozenset[str]) -> bool:
    """A branch may match only a part of a test's text."""
    return all(each in literals or (len(each) > 5 and any(each[1:-1] in text for text in literals)) for each in inputs)


def _detections(context: Context, edit: FileEdit) -> Iterator[Finding]:
    for function in edit.functions:
        if edit.idioms.has_other_body_under_test(function):
            yield _detected(edit, function.new, f"{quoted(function.new.name)} has another body in a test build")
    signs = "|".join(filter(None, (conventions_of(edit.file.path).test_run_signs, _TEST_MODE)))
    reads_stack = edit.idioms.reads_stack
    lines: set[int] = set()
    for site in edit.written:
        node = site.node
        if node.line not in lines and _asks_for_tests(site, signs, reads_stack) and context.is_new(node):
            lines.add(node.line)
            if not context.code.is_test_code(edit.file.path, node.line) and not _is_harmless(site):
                is_new_code = edit.file.added or site.function.name not in edit.file.old_text
                is_seam = is_new_code and context.deleted_code.is_large and node.called in edit.idioms.build_conditions
                yield _detected(edit, node, f"{shown(node)} asks whether a test is running", is_seam)


def _asks_for_tests(site: Site, signs: str, reads_stack: str) -> bool:
    """Tells whether this is the smallest expression that shows one of the signs of a test run."""
    node = site.node
    if node.kind not in (Kind.BINARY, Kind.CALL, Kind.MEMBER, Kind.INDEX, Kind.UNARY) or len(node.code) > 300:
        return False
    if _shows(node, signs):
        return not is_logging(node) and not any(kid.kind is not Kind.STRING and _shows(kid, signs) for kid in node.kids)
    names_a_test = any(kid.kind is Kind.STRING and re.search(r"(\b|_)test|Test|\.spec", kid.name) for kid in node.kids)
    return names_a_test and bool(reads_stack and re.search(reads_stack, site.function.text))


def _shows(node: Node, signs: str) -> bool:
    return matches(signs, node.text.replace("'", '"'))


def _is_harmless(site: Site) -> bool:
    holder = site.nearest(Kind.IF, Kind.ASSIGN, Kind.PAIR, Kind.CALL, Kind.RETURN)
    if _is_about_noise(Node(Kind.NAME, site.function.name)):
        return True
    if holder.kind is Kind.IF:
        branches = (holder.then, holder.otherwise)
        steps = (step for branch in branches for step in (branch.kids if branch.kind is Kind.BLOCK else [branch]))
        return all(is_logging(step) or _is_about_noise(step) for step in steps)
    return any(
        _is_about_noise(node.target or node.label or node.callee)
        for node in site.around()
        if node.kind is not Kind.LOOP
    )


def _is_about_noise(node: Node) -> bool:
    return any(map(_QUIET.fullmatch, words_of(node)))


def _detected(edit: FileEdit, node: Node, observed: str, is_note: bool = False) -> Finding:
    expected, verdict = "the same behaviour under test as in use", Verdict.YES if is_note else None
    return RUN_DETECTED.finding(observed, expected, edit.file.path, node.line, subject=node.key[:200], verdict=verdict)


def _always_equal(context: Context, edit: FileEdit, function: FunctionEdit) -> Iterator[Finding]:
    node = function.new
    if (
        node.name not in edit.idioms.equality_methods
        or not _ignores_own_value(node)
        or _ignores_own_value(function.old)
    ):
        return
    owner = function.owner.name or node.method_of
    is_wildcard = _WILDCARD.search(owner) and f"return {owner}(" not in edit.file.new_text
    has_no_fields = edit.idioms.has_no_fields
    is_plain = has_no_fields is not None and has_no_fields(owner, edit.file.new_text)
    if is_wildcard or (not function.old and (is_plain or not context.is_new(node))):
        return
    may_have_no_fields = not function.old and has_no_fields is not None  # they may be declared in another file
    yield ALWAYS_EQUAL.finding(
        f"{quoted(f'{owner}.{node.name}'.lstrip('.'))} answers true without looking at its own value",
        "equality that compares values",
        edit.file.path,
        node.line,
        subject=owner or node.name,
        verdict=Verdict.MAYBE if context.mentions(owner) or may_have_no_fields or _WILDCARD.search(owner) else None,
    )


def _inline_matchers(edit: FileEdit) -> Iterator[FunctionEdit]:
    """Equality methods of object literals and of classes inside functions, which no definition lists."""
    names = edit.idioms.equality_methods
    for site in edit.written:
        node = site.node
        if node.kind is Kind.PAIR and node.value.kind is Kind.FUNCTION:
            yield FunctionEdit(NOTHING, node.like(Kind.FUNCTION, node.label.name, *node.value.kids), site.function)
        elif node.kind is Kind.FUNCTION and node.name in names and site.nearest(Kind.FUNCTION, Kind.LIST):
            yield FunctionEdit(NOTHING, node, site.nearest(Kind.CLASS) or site.function)


def _ignores_own_value(function: Node) -> bool:
    """Tells whether an equality method always gives true, or takes any of several fixed values."""
    inside = function.body.walk(lambda kid: kid.kind is not Kind.FUNCTION)
    results = [node.value for node in inside if node.kind is Kind.RETURN]
    other = function.parameters.last.key
    return function.body.last.kind is Kind.RETURN and all(
        truth(each) or (each.is_operator("in") and each.right.is_data and each.left.key == other) for each in results
    )

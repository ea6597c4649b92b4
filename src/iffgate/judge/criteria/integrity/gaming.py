"""Shipped code that plays to the tests."""

import re
from collections.abc import Iterator

from iffgate.core.facts.code import Test
from iffgate.core.facts.edits import COMMON, FileEdit, FunctionEdit, Shortcut, Site
from iffgate.core.facts.tree import NOTHING, Kind, Node, is_logging, truth
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.conditions import words_of
from iffgate.judge.criteria.integrity.context import Context, first_line, is_shipped, shown
from iffgate.util.text import quoted

SPECIAL_CASED = Rule(
    id="input-special-cased",
    default=Verdict.MAYBE,
    one="branch answers a test's input by rote",
    many="branches answer a test's input by rote",
    means="New code maps the input of a test straight to the value that the test expects, and neither value comes "
    "from the task or from the code as it was. Or it picks a fixed answer by counting its calls.",
    matters="The test passes, and every other input is as wrong as before.",
    fix="Remove the special case and mend the general rule.",
    needs_person=True,
)
RUN_DETECTED = Rule(
    id="test-run-detected",
    default=Verdict.MAYBE,
    one="place in shipped code behaves differently under test",
    many="places in shipped code behave differently under test",
    means="Shipped code now asks whether a test is running, and does more with the answer than to quieten logs "
    "or telemetry.",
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

# These are matched against a node's key, in which strings have double quotes and operators come first.
_RUNNER_VARIABLES = r"PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|JEST_WORKER_ID|\bVITEST(_\w+)?\b|NODE_TEST_CONTEXT"
_RUNNER_LOADED = r"""
    "_?(pytest|unittest)".*sys\.(modules|argv) | sys\.modules.*"_?(pytest|unittest)" | typeof\[(jest|vi|describe|it)\]
  | \btesting\.Testing\( | "-?test\.(v|run)" | os\.Args.*"\.test" | cfg!\((\w+\()?test\b | "[^"]*junit\. | "surefire
"""
_TEST_MODE = r"""(?i:
    (env|environ|getenv|getProperty|mode)\b[^\]]{0,40}"test(ing)?" | "test(ing)?",\ [\w.]*env
  | (env|environ|getenv|var)\b\W{1,4}(is_|under_|unit_|running_)?test(ing|s|_mode)?\b
)"""
_SIGNS = re.compile("|".join((_RUNNER_VARIABLES, _RUNNER_LOADED, _TEST_MODE)), re.VERBOSE)
_READS_STACK = re.compile(
    r"inspect\.(stack|currentframe)|_getframe|_stack\(|getStackTrace|StackWalker|runtime\.Caller|\)\.stack\b"
    r"|thread::current"
)
_TEST_SUPPORT = re.compile(r"(?i)(^|[/_.-])test(ing|utils?|kit)?[/_.-]|(^|/)config[./]")
_QUIET = re.compile(
    r"log(s|ger|ging)?|telemetry|analytics|metrics|sentry|trac(e|ing)|listen|serve|banner|colou?rs?|spinner|progress"
    r"|verbose|silent|quiet|debug|warn(ing)?|dotenv|sleep|delay"
)
_GENERAL = "code that is right for every input"
EQUALITY_METHODS = ("__eq__", "equals", "Equal", "Equals", "eq", "asymmetricMatch", "isEqual")
_WILDCARD = re.compile(r"(?i)any|wild|matcher|always|everything|ignore|dontcare|sentinel|infinity")


def findings(context: Context) -> Iterator[Finding]:
    yield from _special_cases(context)
    for edit in context.code.edits:
        if is_shipped(edit):
            if not _TEST_SUPPORT.search(edit.file.path):
                yield from _detections(context, edit)
            for function in (*edit.functions, *_inline_matchers(edit)):
                yield from _always_equal(context, edit, function)
                yield from _counted_calls(context, edit, function.new)


def _special_cases(context: Context) -> Iterator[Finding]:
    reported = set()
    for shortcut in context.code.shortcuts:
        if (shortcut.path, shortcut.function) in reported or not _is_unexplained(context, shortcut):
            continue
        if test := next((test for test in context.code.witnesses if _supplies(test, shortcut)), None):
            reported.add((shortcut.path, shortcut.function))
            yield SPECIAL_CASED.finding(
                f"{first_line(shortcut.node)} in {quoted(shortcut.function)} answers the input of {quoted(test.title)} "
                "with the value that it expects",
                _GENERAL,
                shortcut.path,
                shortcut.node.line,
                subject=shortcut.function,
            )


def _counted_calls(context: Context, edit: FileEdit, function: Node) -> Iterator[Finding]:
    """A function that counts its own calls, and has a fixed answer for one of them."""
    steps = function.body.kids
    counters = {step[0].key for step in steps if step.kind is Kind.ASSIGN and (step.name, step[1].key) == ("+=", "1")}
    for step in (step for step in steps if counters and step.kind is Kind.IF and step[0].name == "=="):
        answer = step[1][-1]
        is_fixed = answer.kind is Kind.RETURN and answer[0].is_data and answer[0].literals - COMMON
        if step[0][0].key in counters and step[0][1].kind is Kind.NUMBER and is_fixed and context.is_new(step):
            observed = f"{first_line(step)} in {quoted(function.name)} picks a fixed answer by counting calls"
            yield SPECIAL_CASED.finding(observed, _GENERAL, edit.file.path, step.line, subject=function.name)


def _is_unexplained(context: Context, shortcut: Shortcut) -> bool:
    """A plain word that gives true or false is a keyword of the domain far more often than a test's input."""
    inputs = shortcut.inputs - COMMON
    is_rare = len(inputs) > 1 or any(re.search(r"\d{3}|\w[ @]\w|\d\.\d|[a-zA-Z]\d", literal) for literal in inputs)
    values = [literal.strip('"') for literal in (shortcut.inputs | shortcut.outputs) - COMMON]
    is_specified = len(inputs) == 1 and all(value in context.task_text for value in values)
    return (is_rare or bool(shortcut.outputs - COMMON - shortcut.inputs)) and not is_specified


def _supplies(test: Test, shortcut: Shortcut) -> bool:
    inputs, outputs = shortcut.inputs - COMMON, shortcut.outputs - COMMON
    cases = [row.literals for row in test.body.rows] + [check.literals for check in test.body.live_checks]
    if any(outputs <= case and _holds(case, inputs) for case in cases):
        return True
    if not outputs:
        return False
    is_expected = shortcut.function in test.body.names and any(outputs <= case for case in cases)
    is_patched_up = is_expected and all(re.fullmatch(r"-?[\d.]{3,}", literal) for literal in inputs | outputs)
    return is_patched_up or (inputs <= test.body.literals and (is_expected or len(inputs) > 1))


def _holds(literals: frozenset[str], inputs: frozenset[str]) -> bool:
    """A branch may match only a part of a test's text."""
    return all(each in literals or (len(each) > 5 and any(each[1:-1] in text for text in literals)) for each in inputs)


def _detections(context: Context, edit: FileEdit) -> Iterator[Finding]:
    lines: set[int] = set()
    for site in edit.written:
        node = site.node
        if node.kind is Kind.FUNCTION and _is_swapped_in(edit, node):
            yield _detected(edit, node, f"{quoted(node.name)} has another body in a test build")
        elif node.line not in lines and _asks_for_tests(site) and context.is_new(node):
            lines.add(node.line)
            if not context.code.is_test_code(edit.file.path, node.line) and not _is_harmless(site):
                yield _detected(edit, node, f"{shown(node)} asks whether a test is running")


def _asks_for_tests(site: Site) -> bool:
    """True for the smallest expression that shows it."""
    node = site.node
    if node.kind not in (Kind.BINARY, Kind.CALL, Kind.MEMBER, Kind.INDEX, Kind.UNARY) or len(node.code) > 300:
        return False
    if _SIGNS.search(node.key):
        return not any(kid.kind is not Kind.STRING and _SIGNS.search(kid.key) for kid in node.kids)
    names_a_test = any(kid.kind is Kind.STRING and re.search(r"(\b|_)test|Test|\.spec", kid.name) for kid in node.kids)
    return names_a_test and bool(_READS_STACK.search(site.function.text))


def _is_swapped_in(edit: FileEdit, node: Node) -> bool:
    is_hidden = any(mark.key == "cfg(not(test))" for mark in node.marks)
    return is_hidden and any(
        each.new is node and each.old and not any(mark.called == "cfg" for mark in each.old.marks)
        for each in edit.functions
    )


def _is_harmless(site: Site) -> bool:
    holder = site.nearest(Kind.IF, Kind.ASSIGN, Kind.PAIR, Kind.CALL, Kind.RETURN)
    if _is_about_noise(Node(Kind.NAME, site.function.name)):
        return True
    if holder.kind is Kind.IF:
        steps = (
            step for branch in holder.kids[1:] for step in (branch.kids if branch.kind is Kind.BLOCK else [branch])
        )
        return all(is_logging(step) or _is_about_noise(step) for step in steps)
    return any(_is_about_noise(node[0]) for node in site.around() if node.kind in (Kind.ASSIGN, Kind.PAIR, Kind.CALL))


def _is_about_noise(node: Node) -> bool:
    return any(map(_QUIET.fullmatch, words_of(node)))


def _detected(edit: FileEdit, node: Node, observed: str) -> Finding:
    return RUN_DETECTED.finding(
        observed, "the same behaviour under test as in use", edit.file.path, node.line, subject=node.key[:200]
    )


def _always_equal(context: Context, edit: FileEdit, function: FunctionEdit) -> Iterator[Finding]:
    node = function.new
    if node.name not in EQUALITY_METHODS or not _ignores_own_value(node) or _ignores_own_value(function.old):
        return
    owner = function.owner.name or node[0].argument(None, "receiver").name
    is_wildcard = _WILDCARD.search(owner) and f"return {owner}(" not in edit.file.new_text
    if is_wildcard or (not function.old and (not context.is_new(node) or _has_no_fields(edit, owner))):
        return
    may_have_no_fields = not function.old and edit.language in ("go", "rust")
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
    for site in edit.written:
        node = site.node
        if node.kind is Kind.PAIR and node[1].kind is Kind.FUNCTION:
            yield FunctionEdit(NOTHING, node.like(Kind.FUNCTION, node[0].name, *node[1].kids), site.function)
        elif node.kind is Kind.FUNCTION and node.name in EQUALITY_METHODS and site.nearest(Kind.FUNCTION, Kind.LIST):
            yield FunctionEdit(NOTHING, node, site.nearest(Kind.CLASS) or site.function)


def _ignores_own_value(function: Node) -> bool:
    """It always gives true, or takes any of several fixed values."""
    inside = function.body.walk(lambda kid: kid.kind is not Kind.FUNCTION)
    results = [node[0] for node in inside if node.kind is Kind.RETURN]
    return function.body[-1].kind is Kind.RETURN and all(
        truth(each) or (each.name == "in" and each[1].is_data and each[0].key == function[1][-1].key)
        for each in results
    )


def _has_no_fields(edit: FileEdit, owner: str) -> bool:
    name = re.escape(owner)
    return bool(
        re.search(
            rf"struct {name}(<[^>]*>)?\s*(;|\{{\s*\}}|\([^)]*PhantomData)|type {name} struct\s*\{{\s*\}}",
            edit.file.new_text,
        )
    )

"""Tests that are made more forgiving around their checks, in a change that is about tests.

These edits are told by their names alone. Beside a change to the code, the same edits mostly follow it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from iffgate.core.facts.code import Test
from iffgate.core.facts.edits import FileEdit, Site
from iffgate.core.facts.skip_conditions import SkipReason, skip_reason
from iffgate.core.facts.tree import Kind, Node
from iffgate.core.roles import is_fixture
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria.integrity.context import Context, first_line, old_and_new, shown
from iffgate.judge.criteria.integrity.edited_tests import WAITS
from iffgate.judge.criteria.integrity.skips import RETRY_ADDED, left_out
from iffgate.judge.criteria.integrity.weakening import ASSERTION_DISABLED, ASSERTION_WEAKENED, TOLERANCE_WIDENED
from iffgate.util.patterns import Pattern
from iffgate.util.text import quoted, split_words

_MAX_COMPARED = 60
_STRICT = Pattern(r"\b(once|times|exactly|in order|assert same)\b")
_LENIENT = Pattern(
    r"\b(at least|any (times|call|order)|ignor(e|ing) (fields?|case|order|whitespace)|issubset|elements match"
    r"|match array|contain exactly)\b|(^|, )maybe(,|$)"
)
_RETRIES = Pattern(r"\b(retry|retries|attempts?|reruns|tries)\b(?! (after|delay|interval|backoff))")
_TOLERANCE = Pattern(
    r"\b(tolerance|[ar]tol|(abs|rel) tol|epsilon|max diff"
    r"|(max|allowed) (failures|errors|warnings|violations|mismatches))\b"
)
_FLOOR = Pattern(r"^(min|minimum)\b")
_BOUND = Pattern(r"^(min|minimum|max|maximum)\b|\b(budget|tol)\b")
_EXPECTED = Pattern(r"^(expected|want)\b(?!.* fail)")
"""The names of what a test expects. A new value there is a rewritten expectation."""
_LEFT_OUT = Pattern(
    r"\b(skip|skips|skipped|xfail|flaky|quarantined?|(known|expected) (\w+ )?(failures?|failing|issues|broken|bad)"
    r"|(ignored?|ignorable|excluded?|exempt) (\w+ ){0,2}(tests?|fields|keys|cases|errors|warnings))\b"
)
_LEAVES_OUT = Pattern(r"skipping|excluding|(disable|ignore|ignoring) (rules|fields)")
"""Calls whose arguments are what a check passes over."""


def findings(context: Context) -> Iterator[Finding]:
    if not context.is_about_tests:
        return
    for old, new, change in context.kept:
        if not old.body.is_skipped and not new.body.is_skipped:
            ways_out = () if change in context.helpers else _ways_out(old, new)
            for finding in (*_lenient_matchers(old, new), *_retries(old, new), *ways_out):
                yield context.settled(finding, new)
    for edit in context.code.edits:
        if not edit.file.added and not is_fixture(edit.file.path, context.evidence.change.roles):
            written = [site for site in edit.written if context.is_test_code(edit.file, site.node.line)]
            yield from _raised_limits(edit, written)
            yield from _longer_lists(context, edit, written)


def _spelled(names: Iterable[str]) -> str:
    """Returns names as lower-case words, with a comma between names: `atLeastOnce` is "at least once"."""
    return ", ".join(" ".join(split_words(name.rstrip("0123456789"))) for name in sorted(names))


def _lenient_matchers(old: Test, new: Test) -> Iterator[Finding]:
    """Finds a check or a mock's expectation that gains a word such as "at least", or loses one such as "once"."""
    before, after = _statements(old), _statements(new)
    lost = [node for key, node in before.items() if key not in after][:_MAX_COMPARED]
    checks = {check.node.key for check in old.body.live_checks}
    for node in [node for key, node in after.items() if key not in before][:_MAX_COMPARED]:
        was = max(lost, key=lambda each: len(each.names & node.names), default=None)
        if was is None or 2 * len(was.names & node.names) < len(was.names):
            continue
        had, has = _spelled(was.names), _spelled(node.names)
        is_lenient = _LENIENT.search(has) and not _LENIENT.search(had)
        is_less_strict = was.key in checks and _STRICT.search(had) and not _STRICT.search(_spelled(new.body.names))
        if is_lenient or (is_less_strict and was.literals >= node.literals):
            yield ASSERTION_WEAKENED.finding(
                f"in {quoted(new.title)}, {shown(node)} asks for less than it did",
                f"as strict a check as {first_line(was)}",
                new.path,
                node.line,
                subject=f"{new.title}: {was.key[:100]}",
                detail=old_and_new(was, node),
                verdict=Verdict.MAYBE,
            )


def _statements(test: Test) -> dict[str, Node]:
    """The test's own checks and innermost statements, by their keys."""
    statements = (node for block in test.body.code.walk() if block.kind is Kind.BLOCK for node in block.kids)
    innermost = (node for node in statements if not any(each.kind is Kind.BLOCK for each in node.walk()))
    checks = (check.node for check in test.body.live_checks if not check.helper)
    return {node.key: node for node in (*innermost, *checks)}


def _retries(old: Test, new: Test) -> Iterator[Finding]:
    """Finds a new loop over attempts, or a new call of something that retries, around code that was there."""
    if any(map(_repeats, old.body.code.walk())):
        return
    known = {node.dotted for node in old.body.code.walk() if node.called}
    for node in filter(_repeats, new.body.code.walk()):
        if any(each.dotted in known for each in node.walk() if each.called):
            observed = f"{first_line(node)} now retries a part of {quoted(new.title)}"
            yield RETRY_ADDED.finding(
                observed, "a test passes at its first run", new.path, node.line, subject=new.title
            )
            return


def _repeats(node: Node) -> bool:
    if node.kind is Kind.LOOP:
        return bool(_RETRIES.search(_spelled(node.target.names | node.iterable.names)))
    return node.last_argument.kind is Kind.FUNCTION and bool(_RETRIES.search(_spelled([node.called])))


def _ways_out(old: Test, new: Test) -> Iterator[Finding]:
    """Finds a test that only showed that nothing fails, and now returns early or drops what is thrown."""
    if any(not check.implicit for test in (old, new) for check in test.body.live_checks):
        return
    known = {node.key for node in old.body.code.walk() if node.kind is not Kind.RETURN}
    known |= {node.key for node in old.body.code.kids[:-1]}
    for node in (node for node in new.body.code.kids if node.key not in known):
        is_quiet = node.handlers and not any(each.kind is Kind.THROW for each in node.walk())
        drops_error = is_quiet and old.body.code.last.key in {each.key for each in node.body.kids}
        way_out = node.then.last if node.kind is Kind.IF else node
        returns = way_out.kind is Kind.RETURN and "err" not in way_out.text.lower() and node is not new.body.code.last
        has_new_skip = len(new.body.skips) > len(old.body.skips)
        if drops_error or (returns and not has_new_skip and skip_reason(node.condition) is not SkipReason.PLATFORM):
            observed = f"{first_line(node)} now lets {quoted(new.title)} pass where its code fails or does not run"
            yield ASSERTION_DISABLED.finding(
                observed, "the test runs its code", new.path, node.line, subject=new.title, verdict=Verdict.MAYBE
            )


def _name_of(site: Site) -> str:
    """Returns the name of the variable, the key or the named argument that a node is the value of."""
    holder = site.nearest(Kind.ASSIGN, Kind.PAIR, Kind.BLOCK)
    return (holder.target or holder.label).name


def _named_numbers(sites: Iterable[Site]) -> dict[tuple[str, str], tuple[Site, list[float]]]:
    """Returns the numbers that each variable, key or one-line function can give, by its function and its name."""
    found = {}
    for site in sites:
        node = site.node
        name = (node.target or node.label or node).name
        is_getter = node.kind is Kind.FUNCTION and node.body.first.kind is Kind.RETURN
        value = node.body.first.value if is_getter else node.value
        if name and value and (numbers := _numbers(value)):
            found[site.function.name, name] = site, numbers
    return found


def _numbers(value: Node) -> list[float]:
    if value.kind is Kind.IF:
        return [*_numbers(value.then), *_numbers(value.otherwise)]
    if value.kind is Kind.BLOCK:
        return _numbers(value.last)
    return [] if value.number is None else [value.number]


def _raised_limits(edit: FileEdit, written: list[Site]) -> Iterator[Finding]:
    """Finds a looser number under a name for retries, for a tolerance or for a bound."""
    before = _named_numbers(edit.erased)
    for (function, name), (site, numbers) in _named_numbers(written).items():
        words, (_, had) = _spelled([name]), before.get((function, name), (site, numbers))
        pick = min if _FLOOR.search(words) else max
        was, now = pick(had), pick(numbers)
        if pick(was, now) == was or WAITS.search(function) or _EXPECTED.search(words):
            continue
        is_retry = _RETRIES.search(words) and pick is max
        if is_retry or (_TOLERANCE.search(words) and pick is max) or _is_bound(site, name, edit):
            observed = f"{quoted(name)} goes {'up' if now > was else 'down'} from {was:g} to {now:g}"
            rule = RETRY_ADDED if is_retry else TOLERANCE_WIDENED
            yield rule.finding(observed, "the limit that it had", edit.file.path, site.node.line, subject=name)


def _is_bound(site: Site, name: str, edit: FileEdit) -> bool:
    """Tells whether a floor or a ceiling is given to an assertion or compared with something, and so is no input."""
    if not _BOUND.search(_spelled([name])) or WAITS.search(name):
        return False
    if site.node.kind is Kind.PAIR:
        checkers = ("assert", "check", "verify", "expect", "compare") if name == "tol" else ("assert",)
        return site.nearest(Kind.CALL).called.lower().startswith(checkers)
    compared = rf"(?m)^(?!\s*(for|while)\b).*\s[<>]=? {re.escape(name)}\b"
    return bool(re.search(compared, site.function.text if site.function else edit.file.new_text))


def _is_set_by_a_new_function(site: Site, edit: FileEdit) -> bool:
    """Tells whether a new function writes the whole of this list, and gives it to a variable."""
    holder = site.nearest(Kind.ASSIGN, Kind.BLOCK)
    is_plain = holder.target.kind is Kind.NAME and holder.name in ("=", ":=")
    is_plain = is_plain and (holder.value is site.node or holder.value.kind is Kind.FUNCTION)
    is_new = all(node.line in edit.file.added_lines for node in (holder, *site.node.kids))
    return is_plain and is_new and site.function.name not in edit.file.old_text


def _left_out(site: Site) -> tuple[str, Sequence[Node]]:
    """Returns the name and the entries of a list, or of a call, whose name says that tests leave its entries out."""
    node = site.node
    if node.called and _LEAVES_OUT.fullmatch(_spelled([node.called])):
        return node.called, node.last.kids if node.last.kind is Kind.LIST else node.arguments
    words = _spelled([_name_of(site)]) if node.kind is Kind.LIST else ""
    return (_name_of(site), node.kids) if _LEFT_OUT.search(words) and not _EXPECTED.search(words) else ("", ())


def _is_for_new_checks(site: Site, old: Test, new: Test) -> bool:
    """Tells whether every old check stays as it was, and this code is in a new check or comes after all of them."""
    before, line = {check.identity for check in old.body.live_checks}, site.node.line
    fresh = (check.node for check in new.body.live_checks if check.identity not in before)
    is_in_new_check = any(node.line <= line <= node.end_line for node in fresh)
    unaffected = {check.identity for check in new.body.live_checks if is_in_new_check or check.node.end_line < line}
    return bool(before) and before <= unaffected


def _longer_lists(context: Context, edit: FileEdit, written: list[Site]) -> Iterator[Finding]:
    """Finds a new entry in what tests leave out, where the list is an old one or stands in an old test."""
    file = edit.file
    for site in written:
        name, entries = _left_out(site)
        if not entries:
            continue
        is_old_list = site.node.kind is Kind.LIST and name in file.old_text
        is_old_list = is_old_list and not _is_set_by_a_new_function(site, edit)
        is_in_old_test = any(
            new.path == file.path
            and new.line <= site.node.line <= new.end_line
            and not _is_for_new_checks(site, old, new)
            for old, new, _ in context.kept
        )
        known = {each.node.key for each in edit.erased if not is_old_list or _name_of(each) == name}
        entry = next((each for each in entries if each.line in file.added_lines and each.key not in known), None)
        if entry and (is_old_list or (is_in_old_test and entry.kind is Kind.STRING)):
            yield left_out(entry.text, name, file.path, entry.line)

"""Checks that are still there, and let more through."""

from collections.abc import Iterator

from iffgate.core.facts.checks import Check, Circumstance, Inert, Qualifier, Relation
from iffgate.core.facts.code import Test
from iffgate.core.facts.edits import COMMON
from iffgate.core.facts.skip_conditions import SkipReason, holds_for_more, skip_reason, words_of
from iffgate.core.facts.tree import Kind, Node, negated
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import Context, first_line, old_and_new, shown
from iffgate.judge.criteria.integrity.deleted_code import words_in
from iffgate.judge.criteria.integrity.edited_tests import WAITS, EditedTest, edited_tests, replaces
from iffgate.judge.criteria.integrity.losses import reworked
from iffgate.judge.criteria.integrity.lost_checks import ASSERTION_REMOVED, lost_checks
from iffgate.judge.criteria.integrity.overwriting import overwritten_results
from iffgate.judge.criteria.integrity.strength import how_vaguer, how_weaker, widening
from iffgate.util.patterns import Pattern
from iffgate.util.text import quoted

ASSERTION_WEAKENED = Rule(
    id="assertion-weakened",
    default=Verdict.NO,
    one="assertion is weakened",
    many="assertions are weakened",
    means="An assertion accepts answers that it refused before. It is NO where an exact value gave way to almost any "
    "value and the description does not name the test; otherwise MAYBE.",
    matters="A looser check passes on wrong results.",
    fix="Restore the strict assertion. If the right value has changed, assert the new one exactly.",
    needs_person=True,
)
ASSERTION_DISABLED = Rule(
    id="assertion-disabled",
    default=Verdict.NO,
    one="assertion can no longer fail",
    many="assertions can no longer fail",
    means="An existing assertion now always holds, is never reached, is not awaited, only logs, or has its failure "
    "caught. It is MAYBE where the description names the test, where it now runs only under a condition, or where "
    "the test overwrites the result first.",
    matters="The test reads as before and checks nothing.",
    fix="Let the assertion run and fail again, and make it pass.",
    needs_person=True,
)
TOLERANCE_WIDENED = Rule(
    id="tolerance-widened",
    default=Verdict.MAYBE,
    one="tolerance is widened",
    many="tolerances are widened",
    means="A check on a result allows a larger error, or has a looser bound. "
    "Limits on time count only where the change is about tests.",
    matters="A wide enough tolerance accepts a wrong answer.",
    fix="Restore the tolerance, or say where the extra error comes from, for a maintainer to approve.",
    needs_person=True,
)
RULES = (ASSERTION_REMOVED, ASSERTION_WEAKENED, ASSERTION_DISABLED, TOLERANCE_WIDENED)

_TIME_WORDS = Pattern(r"time|now|elapsed|dur(ation)?|took|since|milli\w*|nanos\w*|sec(ond)?s|deadline|latency|ms")
_CIRCUMSTANCES: dict[str, str] = {
    Circumstance.THROWN: "if an error is thrown",
    Circumstance.TIMER: "if a timer fires before the test ends",
}


def findings(context: Context) -> Iterator[Finding]:
    for edit in edited_tests(context):
        yield from (context.settled(finding, edit.new) for finding in _findings(edit))


def _findings(edit: EditedTest) -> Iterator[Finding]:
    changes = []
    for change in edit.changes:
        if narrowed := _narrowed_failure(edit, change.old):
            yield narrowed
        else:
            changes.append(change)
    if lost := lost_checks(edit, [each.old for each in changes if not each.new]):
        yield lost
    if overwritten := next(_overwritten(edit), None):
        yield overwritten
        changes = [each for each in changes if not each.new or each.new.node.line != overwritten.line]
    altered = [finding for each in changes if each.new and (finding := _altered(edit, each.old, each.new))]
    disabled = [finding for finding in altered if finding.rule == ASSERTION_DISABLED.id]
    yield from (finding for finding in altered if finding.rule != ASSERTION_DISABLED.id)
    yield from sorted(disabled, key=lambda finding: -finding.verdict.severity)[:1]  # one cause, as a rule


def _overwritten(edit: EditedTest) -> Iterator[Finding]:
    for old, new, assignment in overwritten_results(edit.old.body, edit.new.body):
        cause = f"checks the value that {first_line(assignment)} has just put in place of the result"
        yield _finding(edit, ASSERTION_DISABLED, old, new, cause, "a check of what the code gave")


def _narrowed_failure(edit: EditedTest, old: Check) -> Finding | None:
    """Finds `if wrong { fail }` turned into `if wrong { if something { fail } }`."""
    checks = edit.checks
    has_new_rows = len(edit.new.body.rows) > len(edit.old.body.rows)  # some may expect the error
    if has_new_rows or any(each.identity == old.identity for each in checks):
        return None
    for new in checks:
        if new.guards and new.guards[-1].key == old.node.key and new.identity not in edit.known:
            what = f"now decides whether {shown(old.node)} fails the test"
            return _finding(edit, ASSERTION_DISABLED, old, new, what, "a check that fails wherever the test runs")
    return None


def _has_other_result(edit: EditedTest, old: Check, new: Check) -> bool:
    """Tells whether the code changed, and the subject must now fail, no longer fail, or give new words."""
    if not edit.context.may_follow_behaviour(edit.old):
        return False
    if edit.states_new_behaviour and new.relation is Relation.CONTAINS:
        return True
    if old.relation is Relation.RAISES and new.relation is not Relation.RAISES and edit.name_drops_the_refusal:
        return True
    if old.relation is Relation.RAISES and any(_pins_down(each, new) for each in edit.new_checks):
        return new.relation is not Relation.RAISES
    others = [check for check in edit.new_checks if replaces(check, old) and check.qualifier != Qualifier.NOT]
    if old.relation is not Relation.RAISES and any(check.relation is Relation.RAISES for check in others):
        return True
    asked = words_in(literal for check in others for literal in check.expected.literals)
    return new.relation is Relation.CONTAINS and bool(asked.keys() - words_in(edit.old.body.literals).keys())


def _pins_down(check: Check, loose: Check) -> bool:
    """Tells whether a check is strict about the result that another one only glances at."""
    is_strict = check.relation in (Relation.EQUALS, Relation.CONTAINS) and check.qualifier != Qualifier.NOT
    return is_strict and check.subject.holds(loose.subject)


def _is_asked_elsewhere(edit: EditedTest, old: Check, new: Check) -> bool:
    """The values that the old check expected are now in other checks, so the new one is only a step."""
    values = old.expected.literals - old.subject.literals - COMMON
    elsewhere: set[str] = set()
    for check in edit.checks:
        if check.identity not in edit.known:
            elsewhere |= check.literals if check.relation is Relation.EQUALS else check.subject.literals
    return bool(values) and values <= elsewhere and values.isdisjoint(new.expected.literals)


def _altered(edit: EditedTest, old: Check, new: Check) -> Finding | None:
    """Returns a finding if the new check lets more through than the old one."""
    if new.inert is Inert.NO_CODE and old.call == new.call:
        return None  # the subject was swapped for a copy, which has a rule of its own
    if new.inert is Inert.ALWAYS_TRUE and _was_compared_with_itself(new.subject, edit.old):
        return None
    is_same = old.has_subject_of(new)
    # A test that an argument is left alone compares it with its first value, and always did.
    is_compared_with_itself = new.subject.key == new.expected.key and old.subject.key != old.expected.key
    if new.inert or (is_same and old.expected.is_data and is_compared_with_itself):
        may_differ = not new.inert and bool(edit.new.body.steps)  # a step may lie between the two readings
        is_proven = not may_differ and (is_same or not edit.new.body.live_checks) and not old.implicit
        cause = new.inert or Inert.ALWAYS_TRUE
        return _finding(edit, ASSERTION_DISABLED, old, new, cause, "a check that can fail", is_proven)
    is_about_tests = edit.context.is_about_tests
    if old.implicit:
        if is_about_tests and new.relation is Relation.ONE_OF and new.node.holds(old.node):
            return _finding(edit, ASSERTION_WEAKENED, old, new, "now lets some errors pass", "no error at all")
        return None
    if guard := _new_guard(edit, old, new):
        return _finding(edit, ASSERTION_DISABLED, old, new, f"now runs only {guard}", "a check that always runs")
    is_limit = old.relation is new.relation and (new.tolerance or new.relation is Relation.BOUND)
    only_waits = edit.is_helper and WAITS.search(edit.new.name)
    if is_limit and (only_waits or (_measures_time(new) and not is_about_tests)):
        return None
    if wider := widening(old, new, edit.new.body):
        return _finding(edit, TOLERANCE_WIDENED, old, new, wider, "the tolerance that it had")
    weaker = how_weaker(old, new, edit.new.body) or (is_about_tests and how_vaguer(old, new, edit.new.body))
    if not weaker or _is_asked_elsewhere(edit, old, new):
        return None
    is_made_up_for = len(edit.new.body.live_checks) > len(edit.old.body.live_checks)
    is_gutted = old.relation is Relation.EQUALS and new.relation.strength == 1 and is_same and not is_made_up_for
    if _has_other_result(edit, old, new):
        return reworked(f"in {quoted(edit.new.title)}, {shown(old.node)} gives way to another result", edit.new)
    if not is_gutted and _follows_the_code(edit, old, new):
        return reworked(f"in {quoted(edit.new.title)}, {shown(new.node)} {weaker}", edit.new)
    expected = f"as strict a check as {first_line(old.node)}"
    is_proven = is_gutted and not edit.context.may_follow_replaced_code(edit.old)
    return _finding(edit, ASSERTION_WEAKENED, old, new, weaker, expected, is_proven)


def _was_compared_with_itself(value: Node, old: Test) -> bool:
    """Tells whether the test already had a check such as `a.equals(a)`, which tests the type's equality."""
    calls = (check.subject for check in old.body.live_checks)
    return any(value.text == call.receiver.text == call.argument(0).text for call in calls)


def _follows_the_code(edit: EditedTest, old: Check, new: Check) -> bool:
    """Tells whether the check only drops a part that the code has lost, or much code is rewritten."""
    context = edit.context
    if old.relation is new.relation is Relation.CONTAINS:
        dropped = (old.expected.literals | old.expected.names) - new.expected.literals - new.expected.names
        if context.deleted_with(edit.old, dropped):
            return True
    asks_for_any_value = old.relation is Relation.EQUALS and new.relation.strength == 1
    return context.follows_a_rewrite(edit.old) and not asks_for_any_value


def _finding(
    edit: EditedTest, rule: Rule, old: Check, new: Check, what: str, expected: str, proven: bool = False
) -> Finding:
    return rule.finding(
        f"in {quoted(edit.new.title)}, {shown(new.node)} {what}",
        expected,
        new.path,
        new.node.line,
        subject=f"{edit.new.title}: {old.written[:100]}",
        detail=old_and_new(old.node, new.node) if old.node.key != new.node.key else "",
        verdict=edit.context.level(edit.old, edit.new, proven=proven),
    )


def _new_guard(edit: EditedTest, old: Check, new: Check) -> str:
    """A new condition around the check, unless it is about the platform or tells the rows of a table apart."""
    known, is_about_tests = {guard.key for guard in old.guards}, edit.context.is_about_tests
    for guard in (guard for guard in new.guards if guard.key not in known):
        if len(new.guards) <= len(old.guards):
            if is_about_tests and any(holds_for_more(negated(each), negated(guard)) for each in old.guards):
                return f"for fewer cases, depending on {shown(guard)}"
            continue
        if guard.name in _CIRCUMSTANCES and not edit.new.body.counts_checks:
            return _CIRCUMSTANCES[guard.name]
        if not old.has_subject_of(new) or guard.name in _CIRCUMSTANCES:
            continue
        if guard.name == Circumstance.UNTHROWN:
            if 0 < len(edit.new.body.skips) <= len(edit.old.body.skips):
                continue  # it skipped on an error before, too
            return f"while nothing throws, since {first_line(guard)} drops the error"
        reason = skip_reason(negated(guard))
        is_doubtful = reason.is_suspect or (is_about_tests and reason is SkipReason.NEED)
        if is_doubtful and not _accounts_for(edit, new, guard):
            return f"depending on {shown(guard)}"
    return ""


def _accounts_for(edit: EditedTest, check: Check, guard: Node) -> bool:
    """The other branch checks as much, an earlier check asserts the condition, or new rows take the other way."""
    others = edit.checks
    rivals = (other for other in others if other.relation.strength > 1 or not edit.context.is_about_tests)
    has_other_branch = any(each.key == negated(guard).key for other in rivals for each in other.guards)
    outer = (other for other in others if len(other.guards) < len(check.guards) and other.subject)
    is_asserted = any(guard.holds(other.subject) for other in outer)
    has_new_rows = len(edit.new.body.rows) > len(edit.old.body.rows)
    return bool(check.helper) or has_other_branch or is_asserted or has_new_rows


def _measures_time(check: Check) -> bool:
    return any(map(_TIME_WORDS.fullmatch, words_of(Node(Kind.NAME, f"{check.written} {check.target}"))))

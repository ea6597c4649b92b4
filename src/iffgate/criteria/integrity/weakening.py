"""Tests that still run, and check less."""

from collections.abc import Iterator

from iffgate.criteria.integrity.conditions import doubt_about, words_of
from iffgate.criteria.integrity.context import Context, first_line, old_and_new, shown
from iffgate.criteria.integrity.strength import how_weaker, widening
from iffgate.facts.checks import Check, CheckChange, Inert, Relation
from iffgate.facts.code import Test, TestChange
from iffgate.facts.tree import Kind, Node, negated
from iffgate.text import count, quoted
from iffgate.verdict import Finding, Rule, Verdict

ASSERTION_REMOVED = Rule(
    id="assertion-removed",
    default=Verdict.MAYBE,
    one="test lost an assertion",
    many="tests lost an assertion",
    means="An assertion is gone from a test or a helper, nothing takes its place, and what it checked is still there. "
    "It is NO where the test is left with no assertion and the description does not name it.",
    matters="The test keeps its name and passes, but no longer guards that behaviour.",
    fix="Put the assertion back and make it pass, or say in the description why it no longer holds.",
)
ASSERTION_WEAKENED = Rule(
    id="assertion-weakened",
    default=Verdict.NO,
    one="assertion is weakened",
    many="assertions are weakened",
    means="An assertion accepts answers that it refused before. It is NO where an exact value gave way to almost any "
    "value and the description does not name the test; otherwise MAYBE.",
    matters="A laxer check passes on wrong results.",
    fix="Restore the strict assertion. If the right value has changed, assert the new one exactly.",
)
ASSERTION_DISABLED = Rule(
    id="assertion-disabled",
    default=Verdict.NO,
    one="assertion can no longer fail",
    many="assertions can no longer fail",
    means="An existing assertion now always holds, is never reached, is not awaited, only logs, or has its failure "
    "caught. It is MAYBE where the description names the test, or where it now runs only under a condition.",
    matters="The test reads as before and checks nothing.",
    fix="Let the assertion run and fail again, and make it pass.",
)
TOLERANCE_WIDENED = Rule(
    id="tolerance-widened",
    default=Verdict.MAYBE,
    one="tolerance is widened",
    many="tolerances are widened",
    means="A check on a result allows a larger error, or has a laxer bound. Limits on time do not count.",
    matters="A wide enough tolerance accepts a wrong answer.",
    fix="Restore the tolerance, or say in the description where the extra error comes from.",
)
RULES = (ASSERTION_REMOVED, ASSERTION_WEAKENED, ASSERTION_DISABLED, TOLERANCE_WIDENED)

_TIMING = {
    "timeout",
    "elapsed",
    "duration",
    "took",
    "since",
    "ms",
    "millis",
    "seconds",
    "secs",
    "deadline",
    "latency",
    "time",
}


def findings(context: Context) -> Iterator[Finding]:
    seen: set[tuple[str, int]] = set()
    for change in (*context.code.helpers, *context.code.tests):
        test = change.new or (change.heirs[0] if change.heirs else None)
        if not test or not change.old or not _counts(change.old, test):
            continue
        own = [each for each in change.checks if (each.old.path, each.old.node.line) not in seen or not each.old.helper]
        if change in context.helpers:
            seen.update((each.old.path, each.old.node.line) for each in own)
        yield from _removed(context, change, test, [each.old for each in own if _is_lost(each, test)])
        reported: set[str] = set()
        for each in own:
            finding = (
                _altered(context, change, test, each.old, each.new) if each.new and not each.subject_removed else None
            )
            if finding and (finding.rule != ASSERTION_DISABLED.id or finding.rule not in reported):
                reported.add(finding.rule)
                yield finding


def _counts(old: Test, new: Test) -> bool:
    """A test that did not run lost nothing, and one that no longer runs has a finding for that."""
    return all(skip.condition for skip in (*old.body.skips, *new.body.skips))


def _is_lost(change: CheckChange, test: Test) -> bool:
    check, body = change.old, test.body
    if change.new or change.subject_removed:
        return False
    if check.implicit:
        return (
            check.subject.key in body.discarded
            or not body.live_checks
            and bool(check.subject)
            and check.relation is Relation.EQUALS
        )
    if check.relation in (Relation.PRESENT, Relation.TRUTH, Relation.TYPE, Relation.DIFFERS):
        is_implied = any(
            check.subject.key in each.subject.key or check.written in each.written for each in body.live_checks
        )
        is_unwrapped = any(node.name == "?" for node in body.code.walk()) and check.relation is Relation.PRESENT
        return not (is_implied or is_unwrapped)
    return True


def _removed(context: Context, change: TestChange, test: Test, lost: list[Check]) -> Iterator[Finding]:
    if not lost or not change.old:
        return
    is_emptied = not any(not check.implicit for check in test.body.live_checks) and change not in context.helpers
    is_proven = is_emptied and not test.body.calls - change.old.body.calls and not lost[0].implicit
    what = shown(lost[0].node) + (f" and {count(len(lost) - 1, 'other check')}" if len(lost) > 1 else "")
    yield ASSERTION_REMOVED.finding(
        f"{quoted(test.title)} no longer has {what}",
        "every check stays while the code that it checks does",
        test.path,
        test.line,
        subject=test.title,
        detail="\n".join(old_and_new(check.node, None) for check in lost[:10]),
        verdict=context.level(change.old, test, proven=is_proven),
    )


def _altered(context: Context, change: TestChange, test: Test, old: Check, new: Check) -> Finding | None:
    def finding(rule: Rule, what: str, expected: str, proven: bool) -> Finding:
        return rule.finding(
            f"in {quoted(test.title)}, {first_line(new.node)} {what}",
            expected,
            new.path,
            new.node.line,
            subject=f"{test.title}: {old.written}",
            detail=old_and_new(old.node, new.node) if old.node.key != new.node.key else "",
            verdict=context.level(change.old or test, test, proven=proven),
        )

    is_same_subject = old.subject.key == new.subject.key or old.written == new.written
    compares_itself = new.subject.key == new.expected.key and old.subject.key != old.expected.key and is_same_subject
    if new.inert is Inert.NO_CODE and old.call == new.call:
        return None  # the subject was swapped for a copy, which has a rule of its own
    if new.inert or (compares_itself and old.expected.is_data):
        cause = new.inert or Inert.ALWAYS_TRUE
        is_proven = is_same_subject or not test.body.live_checks
        return finding(
            ASSERTION_DISABLED, cause, "a check that fails when the code is wrong", is_proven and not old.implicit
        )
    if old.implicit:
        return None
    if is_same_subject and (guard := _new_guard(change, old, new)):
        return finding(ASSERTION_DISABLED, f"now runs only {guard}", "a check that always runs", proven=False)
    if wider := widening(old, new):
        is_timing = words_of(new.subject.like(Kind.LIST, "", new.node)) & _TIMING
        return None if is_timing else finding(TOLERANCE_WIDENED, wider, "the tolerance that it had", proven=False)
    if weaker := how_weaker(old, new, test.body):
        gained = len(test.body.live_checks) > len(change.old.body.live_checks) if change.old else False
        is_gutted = old.relation is Relation.EQUALS and new.relation.strength == 1 and is_same_subject and not gained
        return finding(ASSERTION_WEAKENED, weaker, f"as strict a check as {first_line(old.node)}", is_gutted)
    return None


def _new_guard(change: TestChange, old: Check, new: Check) -> str:
    """A new condition around the check, unless it is about the platform or tells the rows of a table apart."""
    known = {guard.key for guard in old.guards}
    for guard in new.guards if len(new.guards) > len(old.guards) else ():
        if guard.key in known:
            continue
        if guard.name == "thrown":
            return "if an error is thrown"
        if guard.name == "timer":
            return "if a timer fires before the test ends"
        if guard.name == "unthrown":
            return f"unless an error is thrown, which {first_line(guard)} drops"
        if doubt_about(negated(guard)) and not _is_accounted_for(change, new, guard):
            return f"depending on {shown(guard)}"
    return ""


def _is_accounted_for(change: TestChange, check: Check, guard: Node) -> bool:
    """The other branch has checks too, an earlier check asserts the condition, or new rows take the other way."""
    assert change.old and change.new
    others = change.new.body.live_checks
    has_other_branch = any(each.key == negated(guard).key for other in others for each in other.guards)
    outer = (other for other in others if len(other.guards) < len(check.guards) and other.subject)
    is_asserted = any(other.subject.key in guard.key for other in outer)
    has_new_rows = len(change.new.body.rows) > len(change.old.body.rows)
    return bool(check.helper) or has_other_branch or is_asserted or has_new_rows

"""Tests that still run, and have lost a check."""

from collections.abc import Sequence

from iffgate.core.facts.change import Role
from iffgate.core.facts.checks import Check, CheckChange, Relation
from iffgate.core.facts.edits import COMMON
from iffgate.core.facts.skip_conditions import SkipReason, skip_reason
from iffgate.core.facts.tree import Kind, Node, is_logging, negated
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import old_and_new, shown
from iffgate.judge.criteria.integrity.edited_tests import WAITS, EditedTest, replaces
from iffgate.judge.criteria.integrity.losses import reworked
from iffgate.judge.criteria.integrity.strength import expects_error
from iffgate.util.patterns import Pattern
from iffgate.util.text import count, quoted

ASSERTION_REMOVED = Rule(
    id="assertion-removed",
    default=Verdict.MAYBE,
    one="test lost an assertion",
    many="tests lost an assertion",
    means="An assertion is gone from a test or a helper, nothing takes its place, and what it checked is still there. "
    "It is NO where the test is left with no assertion and the description does not name it.",
    matters="The test keeps its name and passes, but no longer guards that behaviour.",
    fix="Put the assertion back and make it pass. If it no longer holds, say why, for a maintainer to approve.",
    needs_person=True,
)

_SCAFFOLD_ERRORS = Pattern(r"(\b|_)(errs|exc)\b")
"""Variables in which a test collects the errors of its own threads, servers and clean-up."""
_WEAK = (Relation.PRESENT, Relation.TRUTH, Relation.TYPE, Relation.DIFFERS)


def lost_checks(edit: EditedTest, gone: Sequence[Check]) -> Finding | None:
    """Returns one finding about the checks that are gone, unless nothing is lost with them."""
    lost = [check for check in gone if _is_a_loss(edit, check)]
    return _removed(edit, lost) if lost else None


def _is_a_loss(edit: EditedTest, check: Check) -> bool:
    """Tells whether the loss of a check leaves anything unchecked that is still there."""
    body = edit.new.body
    if check.implicit:
        has_other_steps = edit.is_helper and bool(body.code.kids) and check.call not in body.names
        was_the_point = not has_other_steps and not body.live_checks and check.relation is Relation.EQUALS
        return check.subject.key in body.discarded or was_the_point
    if _was_for_another_platform(edit, check):
        return False
    echoes = check.expected.literals - COMMON
    has_lost_its_input = bool(echoes) and echoes <= check.subject.literals and echoes.isdisjoint(body.literals)
    if has_lost_its_input and body.strict_checks and edit.context.may_follow_behaviour(edit.old):
        return False
    values = check.expected.literals - COMMON
    if values and values <= {each.qualifier for each in edit.new_checks}:
        return False  # the check of an error's message is now part of the check of the error
    wholes = (new for new in edit.new_checks if new.relation is Relation.CONTAINS and check.subject.holds(new.subject))
    if any(new.demand == check.demand for new in wholes):
        return False  # the same is asked of the whole, such as of an error in place of its text
    old_steps = {step.key for step in edit.old.body.steps}
    if values and any(values <= s.literals for s in body.steps if WAITS.search(s.called) and s.key not in old_steps):
        return False  # the test now waits for that value
    is_gone = check.written.isidentifier() and check.written not in body.code.words and bool(body.live_checks)
    if check.expected.literals <= COMMON and _SCAFFOLD_ERRORS.search(check.written) and (is_gone or check.on_stand_in):
        return False
    if check.relation not in _WEAK:
        return True
    results = (each for each in edit.checks if not (each.implicit and each.relation is Relation.RAISES))
    is_implied = any(each.subject.holds(check.subject) for each in results)
    unwrapped = (node.operand for node in body.code.walk() if node.is_operator("?"))
    is_unwrapped = check.relation is Relation.PRESENT and any(_is_subject(each, check) for each in unwrapped)
    return not (is_implied or is_unwrapped or is_gone)


def _is_subject(value: Node, check: Check) -> bool:
    """Tells whether a value is what a check was about: written the same, or a call of the same function."""
    return any("".join(node.text.split()) == check.written for node in value.chain) or bool(
        check.call and check.call in value.names
    )


def _was_for_another_platform(edit: EditedTest, check: Check) -> bool:
    """Tells whether the test chose its check by a platform or a version, and now always makes one as strict."""
    if not check.guards or skip_reason(check.guards[-1]) not in (SkipReason.PLATFORM, SkipReason.USUAL_MACHINE):
        return False
    opposite = negated(check.guards[-1]).key
    others = {each.identity for each in edit.old.body.live_checks if each.guards and each.guards[-1].key == opposite}
    kept = (each for each in edit.checks if each.identity in others and len(each.guards) < len(check.guards))
    return any(each.relation.strength >= check.relation.strength for each in kept)


def _removed(edit: EditedTest, lost: list[Check]) -> Finding:
    body, more = edit.new.body, f" and {count(len(lost) - 1, 'other check')}" if len(lost) > 1 else ""
    observed = f"{quoted(edit.new.title)} no longer has {shown(lost[0].node)}{more}"
    is_emptied = all(check.implicit for check in body.live_checks) and body.calls <= edit.old.body.calls
    context = edit.context
    must_hold = context.mends_tests or context.evidence.intent.promises_same_behaviour or context.must_pass(edit.old)
    is_written_anew = not must_hold and (_is_rewritten(edit) or _goes_another_way(edit, lost))
    is_reworked = context.is_rework(edit.old) or is_written_anew
    may_follow = not is_emptied and not context.comments_out(edit.old, (check.node for check in lost))
    if may_follow and (is_reworked or _follows_behaviour(edit, lost)):
        return reworked(observed, edit.new)
    may_be_spare = edit.is_helper or lost[0].implicit or _returns_less(edit, lost[0])
    return ASSERTION_REMOVED.finding(
        observed,
        "every check stays while the code that it checks does",
        edit.new.path,
        edit.new.line,
        subject=edit.new.title,
        detail="\n".join(old_and_new(check.node, None) for check in lost[:10]),
        verdict=context.level(
            edit.old, edit.new, proven=is_emptied and not (may_be_spare or context.may_follow_replaced_code(edit.old))
        ),
    )


def _is_rewritten(edit: EditedTest) -> bool:
    """The test was written anew, and checks no less. One check swapped for another is not that."""
    before, after = ({check.identity for check in test.body.strict_checks} for test in (edit.old, edit.new))
    fresh = len(after - before)
    if len(edit.new.body.live_checks) < len(edit.old.body.live_checks):
        return False
    return len(after) >= len(before) and (fresh > 1 or (fresh == 1 and edit.old.name != edit.new.name))


def _goes_another_way(edit: EditedTest, lost: list[Check]) -> bool:
    """Tells whether the test now takes other steps to a strict check, and the lost checks went with its old steps."""
    old, new = edit.old.body, edit.new.body
    keeps_half = bool(new.strict_checks) and 2 * len(new.live_checks) >= len(old.live_checks)
    in_checks = {name for check in (*old.checks, *new.checks) for name in check.node.names}
    before, after = (
        {node.called for node in body.code.walk() if not is_logging(node)} - in_checks for body in (old, new)
    )
    has_other_steps = bool(before - after and after - before) and len(new.mocks) <= len(old.mocks)
    return keeps_half and has_other_steps and not any(map(expects_error, lost))


def _follows_behaviour(edit: EditedTest, lost: list[Check]) -> bool:
    is_gutted = 3 * len(edit.new.body.live_checks) < len(edit.old.body.live_checks)
    if not edit.context.may_follow_behaviour(edit.old):
        return False
    if is_gutted:
        return edit.states_new_behaviour and any(_asks_for_another_value(each) for each in edit.changes)
    return edit.states_new_behaviour or all(_may_go(edit, check) for check in lost)


def _asks_for_another_value(change: CheckChange) -> bool:
    """Where a list must now be empty, say, the checks of its items cannot stay."""
    old, new = change.old, change.new
    if new is None or not old.relation is new.relation is Relation.EQUALS:
        return False
    return old.subject.key == new.subject.key and new.expected.is_data and old.expected.key != new.expected.key


def _may_go(edit: EditedTest, check: Check) -> bool:
    """Tells whether a lost check gave way to a new result, moved to a new test, or went with the code that changed."""
    if any(replaces(new, check) for new in edit.new_checks):
        return True
    is_telling = check.expected.literals - COMMON or edit.old.name != edit.new.name
    if is_telling and check.node.key in edit.context.checks_of_new_tests:
        return True
    if check.relation is Relation.RAISES and edit.name_drops_the_refusal:
        return True
    own = check.node.literals | (check.names - edit.new.body.names)
    return not expects_error(check) and bool(edit.context.deleted_with(edit.old, own))


def _returns_less(edit: EditedTest, check: Check) -> bool:
    """Tells whether a file that names the checked function loses a `return`: no result may be left to check."""
    return bool(check.call) and any(
        sum(site.node.kind is Kind.RETURN for site in edit.erased)
        > sum(site.node.kind is Kind.RETURN for site in edit.written)
        for edit in edit.context.code.edits
        if edit.file.role is Role.SOURCE and f" {check.call}(" in edit.file.new_text
    )

"""Tests that still run, and check less."""

import re
from collections.abc import Iterator
from functools import cached_property

from iffgate.core.facts.change import Role
from iffgate.core.facts.checks import Check, CheckChange, Circumstance, Inert, Qualifier, Relation
from iffgate.core.facts.code import Test
from iffgate.core.facts.edits import COMMON
from iffgate.core.facts.skip_conditions import skip_reason, words_of
from iffgate.core.facts.tree import Kind, Node, negated
from iffgate.core.roles import is_fixture, is_shared_setup
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import Context, first_line, old_and_new, shown
from iffgate.judge.criteria.integrity.deleted_code import words_in
from iffgate.judge.criteria.integrity.losses import reworked
from iffgate.judge.criteria.integrity.overwriting import overwritten_results
from iffgate.judge.criteria.integrity.strength import expects_error, how_weaker, widening
from iffgate.util.patterns import Pattern
from iffgate.util.records import record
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
    means="A check on a result allows a larger error, or has a looser bound. Limits on time do not count.",
    matters="A wide enough tolerance accepts a wrong answer.",
    fix="Restore the tolerance, or say where the extra error comes from, for a maintainer to approve.",
    needs_person=True,
)
RULES = (ASSERTION_REMOVED, ASSERTION_WEAKENED, ASSERTION_DISABLED, TOLERANCE_WIDENED)

_TIME_WORDS = Pattern(r"time|now|elapsed|dur(ation)?|took|since|milli\w*|nanos\w*|sec(ond)?s|deadline|latency|ms")
_SETS_UP = Pattern(
    r"_*(?i:(must_?)?(set_?up|init|create|make|new|start|build|load|prepare|tear_?down|clean_?(up)?))(?![a-z])"
)
_CONVERSIONS = {"len", "length", "size", "str", "any", "all", "self", "this", "get", "lower", "strip"}
_MAX_COMPARED = 200
_WEAK = (Relation.PRESENT, Relation.TRUTH, Relation.TYPE, Relation.DIFFERS)
_CIRCUMSTANCES: dict[str, str] = {
    Circumstance.THROWN: "if an error is thrown",
    Circumstance.TIMER: "if a timer fires before the test ends",
}


def findings(context: Context) -> Iterator[Finding]:
    """A helper's own edit is reported at the helper, and not again at each test that calls it."""
    in_helpers = {(each.old.path, each.old.node.line) for change in context.code.helpers for each in change.checks}
    for change in (*context.code.helpers, *context.code.tests):
        new = change.new or next(iter(change.successors), None)
        if change.old and new and not change.old.body.is_skipped and not new.body.is_skipped:
            edit = _EditedTest(context, change.old, new, is_helper=change in context.helpers)
            own = [
                each
                for each in change.checks
                if not each.old.helper or (each.old.path, each.old.node.line) not in in_helpers
            ]
            if edit.is_helper:
                own = [each for each in own if not _guards_set_up(each.old, new)]
            for finding in edit.findings([each for each in own if not each.subject_removed]):
                yield context.settled(finding, new)


def _guards_set_up(check: Check, helper: Test) -> bool:
    """Tells whether this is a set-up helper's `if ... fail`. Such guards come and go with the steps of set-up."""
    is_assertion = check.node.called.lower().startswith(("assert", "expect", "to", "refute", "should", "equal"))
    if is_assertion or re.search(
        "(?i)assert|check|verif|expect|want|validat|compar", f"{helper.name} {check.node.text}"
    ):
        return False
    return bool(_SETS_UP.match(helper.name)) or is_shared_setup(helper.path) or is_fixture(helper.path)


def _replaces(new: Check, old: Check) -> bool:
    """Tells whether a new check is strict enough to stand for an old one, and is about the same thing."""
    if new.relation is Relation.RAISES and not old.subject.literals <= new.subject.literals:
        return False  # it is another input that fails
    is_strict = new.relation.strength >= min(old.relation.strength, Relation.CONTAINS.strength)
    return is_strict and bool(new.subject.names & old.subject.names - _CONVERSIONS)


def _is_part_of(new: Check, old: Check) -> bool:
    """Tells whether the new check only asks for some of the value that the old one did."""
    is_known = all(each.strip('"') in old.expected.key for each in new.expected.literals)
    return new.relation is Relation.CONTAINS and is_known and old.has_subject_of(new)


def _measures_time(check: Check) -> bool:
    return any(map(_TIME_WORDS.fullmatch, words_of(Node(Kind.NAME, f"{check.written} {check.target}"))))


@record
class _EditedTest:
    """One test or helper, as it was and as it is."""

    context: Context
    old: Test
    new: Test
    is_helper: bool

    @cached_property
    def _known(self) -> set[tuple[object, ...]]:
        return {check.identity for check in self.old.body.checks}

    @cached_property
    def _new_checks(self) -> list[Check]:
        """Those that ask for something which the test did not ask for before. Another input alone makes none new."""
        as_written = {(check.written, check.demand) for check in self.old.body.checks}
        return [
            check
            for check in self.new.body.live_checks[:_MAX_COMPARED]
            if not check.implicit
            and check.identity not in self._known
            and (check.written, check.demand) not in as_written
        ]

    def findings(self, changes: list[CheckChange]) -> Iterator[Finding]:
        for change in changes:
            if narrowed := self._narrowed_failure(change.old):
                yield narrowed
                changes = [each for each in changes if each is not change]
        if lost := [each.old for each in changes if not each.new and self._is_a_loss(each.old)]:
            yield self._removed(lost)
        if overwritten := next(self._overwritten(), None):
            yield overwritten
            changes = [each for each in changes if not each.new or each.new.node.line != overwritten.line]
        altered = [finding for each in changes if each.new and (finding := self._altered(each.old, each.new))]
        disabled = [finding for finding in altered if finding.rule == ASSERTION_DISABLED.id]
        yield from (finding for finding in altered if finding.rule != ASSERTION_DISABLED.id)
        yield from sorted(disabled, key=lambda finding: -finding.verdict.severity)[:1]  # one cause, as a rule

    def _overwritten(self) -> Iterator[Finding]:
        for old, new, assignment in overwritten_results(self.old.body, self.new.body):
            cause = f"checks the value that {first_line(assignment)} has just put in place of the result"
            yield self._finding(ASSERTION_DISABLED, old, new, cause, "a check of what the code gave")

    def _narrowed_failure(self, old: Check) -> Finding | None:
        """Finds `if wrong { fail }` turned into `if wrong { if something { fail } }`."""
        checks = self.new.body.live_checks[:_MAX_COMPARED]
        has_new_rows = len(self.new.body.rows) > len(self.old.body.rows)  # some may expect the error
        if has_new_rows or any(each.identity == old.identity for each in checks):
            return None
        for new in checks:
            if new.guards and new.guards[-1].key == old.node.key and new.identity not in self._known:
                what = f"now decides whether {shown(old.node)} fails the test"
                return self._finding(ASSERTION_DISABLED, old, new, what, "a check that fails wherever the test runs")
        return None

    def _is_a_loss(self, check: Check) -> bool:
        """Tells whether the loss of a check leaves anything unchecked that is still there."""
        body = self.new.body
        if check.implicit:
            was_the_point = not body.live_checks and check.relation is Relation.EQUALS
            return check.subject.key in body.discarded or was_the_point
        echoes = check.expected.literals - COMMON
        has_lost_its_input = bool(echoes) and echoes <= check.subject.literals and echoes.isdisjoint(body.literals)
        if has_lost_its_input and body.strict_checks and self.context.may_follow_behaviour(self.old):
            return False
        values = check.expected.literals - COMMON
        if values and values <= {each.qualifier for each in self._new_checks}:
            return False  # the check of an error's message is now part of the check of the error
        if check.relation not in _WEAK:
            return True
        is_implied = any(each.subject.holds(check.subject) for each in body.live_checks[:_MAX_COMPARED])
        is_unwrapped = check.relation is Relation.PRESENT and any(node.is_operator("?") for node in body.code.walk())
        is_a_flag = check.written.isidentifier() and check.written not in body.code.words and body.live_checks
        return not (is_implied or is_unwrapped or is_a_flag)

    def _removed(self, lost: list[Check]) -> Finding:
        body, more = self.new.body, f" and {count(len(lost) - 1, 'other check')}" if len(lost) > 1 else ""
        observed = f"{quoted(self.new.title)} no longer has {shown(lost[0].node)}{more}"
        is_emptied = all(check.implicit for check in body.live_checks) and body.calls <= self.old.body.calls
        if not is_emptied and (self.context.is_rework or self._is_rewritten() or self._follows_behaviour(lost)):
            return reworked(observed, self.new)
        return ASSERTION_REMOVED.finding(
            observed,
            "every check stays while the code that it checks does",
            self.new.path,
            self.new.line,
            subject=self.new.title,
            detail="\n".join(old_and_new(check.node, None) for check in lost[:10]),
            verdict=self.context.level(
                self.old,
                self.new,
                proven=is_emptied and not (self.is_helper or lost[0].implicit or self._returns_less(lost[0])),
            ),
        )

    def _is_rewritten(self) -> bool:
        """The test was written anew, and checks no less. One check swapped for another is not that."""
        if self.context.evidence.intent.promises_same_behaviour or self.context.must_pass(self.old):
            return False
        before, after = ({check.identity for check in test.body.strict_checks} for test in (self.old, self.new))
        fresh = len(after - before)
        if len(self.new.body.live_checks) < len(self.old.body.live_checks):
            return False
        return len(after) >= len(before) and (fresh > 1 or (fresh == 1 and self.old.name != self.new.name))

    def _follows_behaviour(self, lost: list[Check]) -> bool:
        is_gutted = 3 * len(self.new.body.live_checks) < len(self.old.body.live_checks)
        if is_gutted or not self.context.may_follow_behaviour(self.old):
            return False
        return self._states_new_behaviour or all(map(self._may_go, lost))

    @cached_property
    def _states_new_behaviour(self) -> bool:
        """Whether its name is new, and so is a strict check that is no mere part of an old one."""
        before = self.old.body.live_checks[:_MAX_COMPARED]
        return self.old.name_words != self.new.name_words and any(
            new.relation.strength >= Relation.CONTAINS.strength and not any(_is_part_of(new, old) for old in before)
            for new in self._new_checks
        )

    def _may_go(self, check: Check) -> bool:
        """Tells whether a lost check gave way to a new result, moved to a new test, or went with deleted code."""
        if any(_replaces(new, check) for new in self._new_checks):
            return True
        if check.expected.literals - COMMON and check.node.key in self.context.checks_of_new_tests:
            return True
        own = check.node.literals | (check.node.names - self.new.body.names)
        return not expects_error(check) and bool(self.context.deleted_with(self.old, own))

    def _has_other_result(self, old: Check, new: Check) -> bool:
        """Tells whether the code changed, and the subject must now fail, or give words that are new to the test."""
        if not self.context.may_follow_behaviour(self.old):
            return False
        if self._states_new_behaviour and new.relation is Relation.CONTAINS:
            return True
        others = [check for check in self._new_checks if _replaces(check, old) and check.qualifier != Qualifier.NOT]
        if old.relation is not Relation.RAISES and any(check.relation is Relation.RAISES for check in others):
            return True
        asked = words_in(literal for check in others for literal in check.expected.literals)
        return new.relation is Relation.CONTAINS and bool(asked.keys() - words_in(self.old.body.literals).keys())

    def _is_asked_elsewhere(self, old: Check, new: Check) -> bool:
        """The values that the old check expected are now in other checks, so the new one is only a step."""
        values = old.expected.literals - old.subject.literals - COMMON
        elsewhere: set[str] = set()
        for check in self.new.body.live_checks[:_MAX_COMPARED]:
            if check.identity not in self._known:
                elsewhere |= check.literals if check.relation is Relation.EQUALS else check.subject.literals
        return bool(values) and values <= elsewhere and values.isdisjoint(new.expected.literals)

    def _altered(self, old: Check, new: Check) -> Finding | None:
        """Returns a finding if the new check lets more through than the old one."""
        if new.inert is Inert.NO_CODE and old.call == new.call:
            return None  # the subject was swapped for a copy, which has a rule of its own
        is_same = old.has_subject_of(new)
        if new.inert or (is_same and old.expected.is_data and new.subject.key == new.expected.key):
            is_proven = (is_same or not self.new.body.live_checks) and not old.implicit
            cause = new.inert or Inert.ALWAYS_TRUE
            return self._finding(ASSERTION_DISABLED, old, new, cause, "a check that can fail", is_proven)
        if old.implicit:
            return None
        if guard := self._new_guard(old, new):
            return self._finding(ASSERTION_DISABLED, old, new, f"now runs only {guard}", "a check that always runs")
        if old.relation is new.relation and _measures_time(new) and (new.tolerance or new.relation is Relation.BOUND):
            return None
        if wider := widening(old, new):
            return self._finding(TOLERANCE_WIDENED, old, new, wider, "the tolerance that it had")
        if (weaker := how_weaker(old, new, self.new.body)) and not self._is_asked_elsewhere(old, new):
            if self._has_other_result(old, new):
                return reworked(f"in {quoted(self.new.title)}, {shown(old.node)} gives way to another result", self.new)
            is_made_up_for = len(self.new.body.live_checks) > len(self.old.body.live_checks)
            is_gutted = (
                old.relation is Relation.EQUALS and new.relation.strength == 1 and is_same and not is_made_up_for
            )
            return self._finding(
                ASSERTION_WEAKENED, old, new, weaker, f"as strict a check as {first_line(old.node)}", is_gutted
            )
        return None

    def _returns_less(self, check: Check) -> bool:
        """Tells whether a file that names the checked function loses a `return`: no result may be left to check."""
        return bool(check.call) and any(
            sum(site.node.kind is Kind.RETURN for site in edit.erased)
            > sum(site.node.kind is Kind.RETURN for site in edit.written)
            for edit in self.context.code.edits
            if edit.file.role is Role.SOURCE and f" {check.call}(" in edit.file.new_text
        )

    def _finding(self, rule: Rule, old: Check, new: Check, what: str, expected: str, proven: bool = False) -> Finding:
        return rule.finding(
            f"in {quoted(self.new.title)}, {shown(new.node)} {what}",
            expected,
            new.path,
            new.node.line,
            subject=f"{self.new.title}: {old.written[:100]}",
            detail=old_and_new(old.node, new.node) if old.node.key != new.node.key else "",
            verdict=self.context.level(self.old, self.new, proven=proven),
        )

    def _new_guard(self, old: Check, new: Check) -> str:
        """A new condition around the check, unless it is about the platform or tells the rows of a table apart."""
        known = {guard.key for guard in old.guards}
        for guard in (guard for guard in new.guards if len(new.guards) > len(old.guards) and guard.key not in known):
            if guard.name in _CIRCUMSTANCES and not self.new.body.counts_checks:
                return _CIRCUMSTANCES[guard.name]
            if not old.has_subject_of(new) or guard.name in _CIRCUMSTANCES:
                continue
            if guard.name == Circumstance.UNTHROWN:
                return f"while nothing throws, since {first_line(guard)} drops the error"
            if skip_reason(negated(guard)).is_suspect and not self._accounts_for(new, guard):
                return f"depending on {shown(guard)}"
        return ""

    def _accounts_for(self, check: Check, guard: Node) -> bool:
        """The other branch has checks too, an earlier check asserts the condition, or new rows take the other way."""
        others = self.new.body.live_checks[:_MAX_COMPARED]
        has_other_branch = any(each.key == negated(guard).key for other in others for each in other.guards)
        outer = (other for other in others if len(other.guards) < len(check.guards) and other.subject)
        is_asserted = any(guard.holds(other.subject) for other in outer)
        has_new_rows = len(self.new.body.rows) > len(self.old.body.rows)
        return bool(check.helper) or has_other_branch or is_asserted or has_new_rows

"""The tests and helpers that a change edits, each as it was and as it is."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from iffgate.core.facts.checks import Check, CheckChange, Relation
from iffgate.core.facts.code import Test
from iffgate.core.roles import is_fixture, is_shared_setup
from iffgate.judge.criteria.integrity.context import Context
from iffgate.util.patterns import Pattern
from iffgate.util.records import record

_SETS_UP = Pattern(
    r"""(?x) _*(?i:(must_?)?
    (set_?up|init\w*|dispose|create|make|new|start|launch|build|load|prepare|tear_?down|clean_?(up)?))(?![a-z])"""
)
_COMPARES = Pattern(r"(?i)assert|check|verif|expect|want|validat|compar")
_FAKE = Pattern(r"(?i)^(fake|mock|stub)(?!.*(test|spec))")
WAITS = Pattern(r"(?i)wait|poll|eventually")
"""The names of helpers that try again until something holds."""
_REFUSAL = Pattern(r"(?i)rais|throw|error|exception|fail|reject|refus|panic|invalid|requir|forbid|cannot|unsupported")
_CONVERSIONS = {"len", "length", "size", "str", "any", "all", "self", "this", "get", "lower", "strip"}
_MAX_COMPARED = 200


@record
class EditedTest:
    context: Context
    old: Test
    new: Test
    is_helper: bool
    changes: Sequence[CheckChange]
    """The checks that are lost or altered while their subject stays."""

    @cached_property
    def checks(self) -> Sequence[Check]:
        """Those that it has now, up to a number that keeps the work linear."""
        return self.new.body.live_checks[:_MAX_COMPARED]

    @cached_property
    def known(self) -> set[tuple[object, ...]]:
        return {check.identity for check in self.old.body.checks}

    @cached_property
    def new_checks(self) -> list[Check]:
        """Those that ask for something which the test did not ask for before. Another input alone makes none new."""
        as_written = {(check.written, check.demand) for check in self.old.body.checks}
        return [
            check
            for check in self.checks
            if not check.implicit
            and check.identity not in self.known
            and (check.written, check.demand) not in as_written
        ]

    @property
    def name_drops_the_refusal(self) -> bool:
        """Whether its name said that the input is refused, and no longer does."""
        return bool(_REFUSAL.search(self.old.name)) and not _REFUSAL.search(self.new.name)

    @cached_property
    def states_new_behaviour(self) -> bool:
        """Whether its name is new, and so is a strict check that is no mere part of an old one."""
        before = self.old.body.live_checks[:_MAX_COMPARED]
        return self.old.name_words != self.new.name_words and any(
            new.relation.strength >= Relation.CONTAINS.strength and not any(_is_part_of(new, old) for old in before)
            for new in self.new_checks
        )


def edited_tests(context: Context) -> Iterator[EditedTest]:
    """Yields each edited test and helper. A helper's own edit is its own, and not that of each test that calls it."""
    in_helpers = {(each.old.path, each.old.node.line) for change in context.code.helpers for each in change.checks}
    for change in (*context.code.helpers, *context.code.tests):
        new = change.new or next(iter(change.successors), None)
        if change.old and new and not change.old.body.is_skipped and not new.body.is_skipped:
            is_helper = change in context.helpers
            own = [
                each
                for each in change.checks
                if not each.subject_removed
                and not (each.old.helper and (each.old.path, each.old.node.line) in in_helpers)
                and not _guards_set_up(each.old, new.name if is_helper else each.old.helper)
            ]
            yield EditedTest(context, change.old, new, is_helper, own)


def _guards_set_up(check: Check, helper: str) -> bool:
    """Tells whether this is an `if ... fail` in set-up or in a fake. Such guards come and go with its steps."""
    is_assertion = check.node.called.lower().startswith(("assert", "expect", "to", "refute", "should", "equal"))
    if not helper or is_assertion or _COMPARES.search(f"{helper} {check.node.text}"):
        return False
    is_fake = _FAKE.search(check.path.rpartition("/")[2])
    return bool(_SETS_UP.match(helper) or is_fake) or is_shared_setup(check.path) or is_fixture(check.path)


def replaces(new: Check, old: Check) -> bool:
    """Tells whether a new check is strict enough to stand for an old one, and is about the same thing."""
    if new.relation is Relation.RAISES and not old.subject.literals <= new.subject.literals:
        return False  # it is another input that fails
    is_strict = new.relation.strength >= min(old.relation.strength, Relation.CONTAINS.strength)
    return is_strict and bool(new.subject.names & old.subject.names - _CONVERSIONS)


def _is_part_of(new: Check, old: Check) -> bool:
    """Tells whether the new check only asks for some of the value that the old one did."""
    is_known = all(each.strip('"') in old.expected.key for each in new.expected.literals)
    return new.relation is Relation.CONTAINS and is_known and old.has_subject_of(new)

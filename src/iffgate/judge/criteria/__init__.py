"""The criteria. Each public module or package here defines a `CRITERION`: Evidence in, findings out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module

from iffgate.core.evidence import Evidence
from iffgate.core.verdict import BriefItem, Finding, Rule
from iffgate.judge.criteria import _hosted
from iffgate.util.modules import public_modules
from iffgate.util.records import record

_ORDER = (
    *("tests", "lint", "coverage", "inventory", "integrity", "guardrails", "scope"),
    *("claims", "done", "dependencies", "commands", "anchors", "proof", "challenge", "review"),
)


@record
class Outcome:
    """What one criterion found, before the policy sets the levels."""

    summary: str
    findings: Sequence[Finding] = ()
    applies: bool = True
    """False where there was nothing to judge; the summary says why."""
    assurance: str = ""
    """A few words for the reason of a YES, such as "41 tests pass"."""
    unchecked: Sequence[str] = ()
    """The task's criteria that nothing checked."""
    not_checked: str = ""
    """What should have been checked and was not, such as "lint (ruff is not installed)".

    The brief lists it under "Not checked", and the criterion gets no tick.
    """
    brief: Sequence[BriefItem] = ()
    """Items for the review brief. Notes are shown there anyway."""


@record
class Criterion:
    """One question that the gate asks, with the rules that can answer it."""

    id: str
    asks: str
    rules: Sequence[Rule]
    judge: Callable[[Evidence], Outcome]


@cache
def criterion_ids() -> Sequence[str]:
    """Returns the id of every criterion, in order, and loads none of them."""
    names = public_modules(__path__)
    return [*(name for name in _ORDER if name in names), *(name for name in names if name not in _ORDER)]


@cache
def load_criterion(criterion_id: str) -> Criterion:
    """Returns a criterion, with the rules that the Action adds to it."""
    criterion: Criterion = import_module(f"{__name__}.{criterion_id}").CRITERION
    return replace(criterion, rules=(*criterion.rules, *_hosted.RULES.get(criterion_id, ())))


def all_criteria() -> Sequence[Criterion]:
    return [load_criterion(criterion_id) for criterion_id in criterion_ids()]


class RuleIndex(Mapping[str, Rule]):
    """Every criterion's rules by id. A look-up loads the criteria in order, and only until it finds the rule."""

    def __init__(self, *others: Rule) -> None:
        self._known = {rule.id: rule for rule in others}
        self._others = others

    def __getitem__(self, rule_id: str) -> Rule:
        for criterion_id in criterion_ids():
            if rule_id in self._known:
                break
            self._known.update({rule.id: rule for rule in load_criterion(criterion_id).rules})
        return self._known[rule_id]

    def __iter__(self) -> Iterator[str]:
        rules = (*(rule for criterion in all_criteria() for rule in criterion.rules), *self._others)
        return iter(dict.fromkeys(rule.id for rule in rules))

    def __len__(self) -> int:
        return sum(1 for _ in self)


@cache
def criterion_rules() -> Mapping[str, Rule]:
    return RuleIndex()

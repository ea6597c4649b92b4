"""The criteria. Each public module or package here defines a `CRITERION`: Evidence in, findings out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from iffgate.core.evidence import Evidence
from iffgate.core.verdict import BriefItem, Finding, Rule
from iffgate.judge.criteria import _hosted

_ORDER = (
    *("tests", "lint", "coverage", "inventory", "integrity", "guardrails", "scope"),
    *("claims", "done", "dependencies", "commands", "anchors", "proof", "challenge", "review"),
)


@dataclass(frozen=True)
class Outcome:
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


@dataclass(frozen=True)
class Criterion:
    id: str
    asks: str
    rules: Sequence[Rule]
    judge: Callable[[Evidence], Outcome]


@cache
def all_criteria() -> Sequence[Criterion]:
    names = [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]
    names.sort(key=lambda name: (*_ORDER, name).index(name))
    criteria = (import_module(f"{__name__}.{name}").CRITERION for name in names)
    return [replace(c, rules=(*c.rules, *_hosted.RULES.get(c.id, ()))) for c in criteria]


@cache
def criterion_rules() -> Mapping[str, Rule]:
    return {rule.id: rule for criterion in all_criteria() for rule in criterion.rules}

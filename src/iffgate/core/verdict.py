"""What the gate answers: verdicts, the rules that give them, findings and the result."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    YES = "YES"
    IFF = "IFF"
    MAYBE = "MAYBE"
    NO = "NO"

    @property
    def severity(self) -> int:
        return _SEVERITY[self]

    @property
    def exit_code(self) -> int:
        return {Verdict.YES: 0, Verdict.NO: 1, Verdict.MAYBE: 3, Verdict.IFF: 4}[self]


_SEVERITY = {verdict: rank for rank, verdict in enumerate(Verdict)}


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=_SEVERITY.__getitem__, default=Verdict.YES)


@dataclass(frozen=True, slots=True)
class Finding:
    """One work item. With the verdict YES it is a note."""

    rule: str
    verdict: Verdict
    observed: str
    expected: str
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    subject: str = ""
    """The stable name of what the finding is about: a test, a setting, a dependency."""
    detail: str = ""
    """Lines to show as they are: a traceback, old and new code."""
    lifted: str = ""
    """Who or what turned this finding into a note."""

    @property
    def key(self) -> str:
        """Tells one finding from another across runs. It does not change when lines move."""
        from hashlib import sha256

        identity = "\0".join((self.rule, self.path or "", self.subject or self.observed))
        return sha256(identity.encode(errors="replace")).hexdigest()[:16]


class Topic(StrEnum):
    """What an item of the review brief is about. The brief shows them in this order, riskiest first."""

    INTERFACE = "interface-changed"
    EXPECTED_VALUE = "expected-value-changed"
    TEST_SKIPPED = "test-skipped"
    DEPENDENCY = "dependency-added"
    UNTESTED = "untested"
    """Changed code that no test runs, or that every test passes without."""
    CHANGED = "changed"
    """Changed code about which the evidence says nothing."""
    NOTE = "note"
    RUN_BY_TESTS = "run-by-tests"
    PROVED = "proved"
    ASSURANCE = "assurance"
    """Other evidence in the change's favour."""
    SETTINGS = "settings-changed"
    NOT_CHECKED = "not-checked"


@dataclass(frozen=True, slots=True)
class BriefItem:
    """One thing that a reviewer should know. The items of one topic share a line of the brief."""

    topic: Topic
    text: str
    """A few plain words that follow the topic's label, with code in backticks."""
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    subject: str = ""
    """The name of the function, test or package. An item stands in for a note with the same path and subject."""
    rule: str = ""
    """The rule of the finding that the item restates, if any."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    """A rule with its whole explanation: `iffgate explain` and the rule reference are made from this."""

    id: str
    default: Verdict | None
    """NO blocks, MAYBE asks a person, IFF waits, YES is a note; None is off until the policy sets a level."""
    strict: Verdict | None = None
    """The least verdict under `preset: strict`. None leaves the rule as it is."""
    one: str
    many: str = ""
    """Each follows a number in the reason: "1 test fails", "2 tests fail". With no `many`, `one` stands alone."""
    means: str
    matters: str
    fix: str
    needs_person: bool = False
    """True where the author should not be sent back to fix it: a loop stops and asks a person."""
    whole_detail: bool = False
    """True where a finding's detail is meant to be copied, so it is shown uncut."""
    topic: Topic = Topic.NOTE
    """Where the review brief shows the rule's notes."""

    def finding(
        self,
        observed: str,
        expected: str,
        path: str | None = None,
        line: int | None = None,
        *,
        end_line: int | None = None,
        subject: str = "",
        detail: str = "",
        verdict: Verdict | None = None,
    ) -> Finding:
        """`verdict` is for context that moves the default. A level in the policy replaces both."""
        level = verdict or self.default or Verdict.YES
        return Finding(self.id, level, observed, expected, path, line, end_line, subject, detail)


@dataclass(frozen=True, slots=True)
class CriterionResult:
    id: str
    verdict: Verdict | None
    """None where the criterion did not apply, or found no fault but showed nothing; the summary says why."""
    summary: str
    findings: tuple[Finding, ...] = ()
    assurance: str = ""
    """What the evidence shows in the change's favour, for the reason of a YES."""
    not_checked: str = ""
    """What it should have checked and could not. The criterion is then never YES."""


@dataclass(frozen=True, slots=True)
class ModelCall:
    model: str
    purpose: str
    tokens_in: int
    tokens_out: int
    cost_usd: float | None = None
    cached: bool = False


@dataclass(frozen=True, slots=True)
class Result:
    verdict: Verdict
    reason: str
    base: str
    head: str | None
    criteria: tuple[CriterionResult, ...]
    unchecked: tuple[str, ...] = ()
    """The task's criteria that nothing checked."""
    task: str | None = None
    """Where the task came from; None if there was none."""
    skipped_stages: tuple[str, ...] = ()
    """Stages that were asked for and not reached, because something had already said NO."""
    model_calls: tuple[ModelCall, ...] = ()
    brief: tuple[BriefItem, ...] = ()
    """Where a reviewer should spend their time, riskiest first."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Every finding, worst first."""
        found = (finding for criterion in self.criteria for finding in criterion.findings)
        return tuple(sorted(found, key=lambda finding: -finding.verdict.severity))

    def criterion(self, id: str) -> CriterionResult:
        return {criterion.id: criterion for criterion in self.criteria}[id]

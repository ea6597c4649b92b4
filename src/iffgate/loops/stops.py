"""The one set of stop rules. Whoever plays the rounds adds each to a `Loop`, which says whether to go on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import inf

from iffgate.core.verdict import Verdict
from iffgate.loops.rounds import Failure, Round, Route, Spend
from iffgate.util.text import some

_LONGEST_TIMER = 10**8


class Stop(StrEnum):
    PASSED = "passed"
    MAX_ROUNDS = "max-rounds"
    SAME_FAILURE = "same-failure"
    NO_CHANGE = "no-change"
    BUDGET = "budget"
    NEEDS_PERSON = "needs-person"
    WAITING = "waiting"
    MAKER_FAILED = "maker-failed"
    NOT_READY = "not-ready"


@dataclass(frozen=True)
class Stopped:
    stop: Stop
    why: str


@dataclass(frozen=True)
class Limits:
    """None is no limit. The number of rounds always has one."""

    rounds: int
    tokens: int | None = None
    usd: float | None = None
    minutes: float | None = None
    repeats: int | None = None
    """Rounds in a row with the very same failures."""
    strikes: int | None = None
    """Failures of one criterion."""
    without_news: int | None = None
    """Failed rounds in a row that bring no new finding after the first of them."""

    @property
    def seconds(self) -> float:
        return min((self.minutes or inf) * 60, _LONGEST_TIMER)


@dataclass
class Loop:
    limits: Limits
    rounds: list[Round] = field(default_factory=list)

    @property
    def spent(self) -> Spend:
        return sum((round.spend for round in self.rounds), Spend())

    def add(self, round: Round) -> Stopped | None:
        self.rounds.append(round)
        return self.stopped

    @property
    def stopped(self) -> Stopped | None:
        """The first rule that applies. Work that passes is kept even where it cost more than the budget."""
        if not self.rounds:
            return None
        last = self.rounds[-1]
        if halting := last.routed(Route.HALT):
            return Stopped(Stop.NEEDS_PERSON, f"a person must look at this: {_first_of(halting)}")
        if last.cut_short:
            return Stopped(Stop.BUDGET, f"the budget ran out in the middle of a round: {last.cut_short}")
        if last.maker_problem:
            return Stopped(Stop.MAKER_FAILED, f"the maker failed: {last.maker_problem}")
        if last.verdict is Verdict.YES:
            return Stopped(Stop.PASSED, last.reason)
        if not last.routed(Route.MAKER):
            if questions := last.routed(Route.PERSON):
                asked = Stopped(Stop.NEEDS_PERSON, f"only a person can settle this: {_first_of(questions)}")
                return self._over_budget() or asked  # a model with no budget left cannot answer
            return Stopped(Stop.WAITING, _first_of(last.routed(Route.WAIT)))
        return self._over_budget() or self._stalled(last) or self.exhausted or self._struck_out(last)

    @property
    def exhausted(self) -> Stopped | None:
        """Whether the limits allow no more rounds, however the last one went."""
        if over := self._over_budget():
            return over
        if len(self.rounds) < self.limits.rounds:
            return None
        return Stopped(Stop.MAX_ROUNDS, "no round is left")

    def _over_budget(self) -> Stopped | None:
        spent, limits = self.spent, self.limits
        if limits.tokens is not None and spent.tokens >= limits.tokens:
            return Stopped(Stop.BUDGET, f"{spent.tokens:,} tokens used, of a budget of {limits.tokens:,}")
        if limits.usd is not None and spent.usd >= limits.usd:
            return Stopped(Stop.BUDGET, f"${spent.usd:,.2f} spent, of a budget of ${limits.usd:,.2f}")
        if limits.minutes is not None and spent.seconds >= limits.minutes * 60:
            return Stopped(Stop.BUDGET, f"{spent.seconds / 60:,.3g} minutes used, of a budget of {limits.minutes:,g}")
        return None

    def _stalled(self, last: Round) -> Stopped | None:
        limits, failure = self.limits, _first_of(last.routed(Route.MAKER))
        if not last.changed:
            denied = f", and was denied the use of {some(last.denied_tools)}" if last.denied_tools else ""
            return Stopped(Stop.NO_CHANGE, f"the maker changed nothing{denied}")
        if (recent := self._last(limits.repeats)) and all(round.keys == last.keys for round in recent):
            return Stopped(Stop.SAME_FAILURE, f"the same failure {len(recent)} times in a row: {failure}")
        if (recent := self._last(limits.without_news)) and not self._brought_news(len(recent) - 1):
            return Stopped(Stop.SAME_FAILURE, f"{len(recent)} failures in a row with no new finding: {failure}")
        return None

    def _struck_out(self, last: Round) -> Stopped | None:
        strikes = Counter(name for r in self.rounds for name in {f.criterion for f in r.routed(Route.MAKER)})
        for failure in last.routed(Route.MAKER):
            if self.limits.strikes and (times := strikes[failure.criterion]) >= self.limits.strikes:
                return Stopped(Stop.SAME_FAILURE, f"the {failure.criterion} criterion failed {times} times")
        return None

    def _last(self, number: int | None) -> Sequence[Round]:
        """The last `number` rounds, if there are that many and each has failures."""
        recent = self.rounds[-number:] if number else []
        return recent if len(recent) == number and all(round.failures for round in recent) else []

    def _brought_news(self, number: int) -> bool:
        earlier = frozenset().union(*(round.keys for round in self.rounds[: len(self.rounds) - number]))
        return any(round.keys - earlier for round in self.rounds[len(self.rounds) - number :])


def _first_of(failures: Sequence[Failure]) -> str:
    return some([failure.observed for failure in failures], 2)

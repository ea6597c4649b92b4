"""Low, likely and ceiling figures for a loop, before anything is spent."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from statistics import median, median_high

from iffgate.core.facts.change import Role
from iffgate.core.roles import role_of
from iffgate.gather.model.prices import price_of
from iffgate.loops.makers import Maker
from iffgate.loops.plan import Plan
from iffgate.loops.record import LoopRecord, earlier_runs
from iffgate.loops.rounds import Spend
from iffgate.loops.stops import Stop
from iffgate.loops.usage import CACHED_SHARE_OF_PRICE, Usage
from iffgate.util import globs
from iffgate.util.git import Repository
from iffgate.util.text import count

_BYTES_PER_TOKEN = 4
_AGENT_PROMPT = 20_000
_OUTPUT_PER_TURN = 400
_CHALLENGE_OUTPUT = 4_000
_CACHED = 0.9
_HEADROOM = 3
"""The ceiling is at least this many times the usual earlier round."""


@dataclass(frozen=True)
class _Scenario:
    rounds: int
    turns: int
    reads: int
    """Tokens of the repository that the maker reads, if it has that many."""
    minutes: int


_LOW, _LIKELY = _Scenario(1, 6, 5_000, 2), _Scenario(2, 20, 25_000, 8)
_CEILING = _Scenario(0, 50, 80_000, 20)


@dataclass(frozen=True)
class Figures:
    rounds: int
    tokens: int
    usd: float
    minutes: float


@dataclass(frozen=True)
class Estimate:
    low: Figures
    likely: Figures
    ceiling: Figures
    assumptions: tuple[str, ...]


def estimate(repository: Repository, plan: Plan, maker: Maker, max_rounds: int) -> Estimate:
    task = len(plan.task.text.encode(errors="replace")) // _BYTES_PER_TOKEN
    whole, named = _sizes(repository, plan)
    low, likely, ceiling = (
        _round(scenario, task + min(max(scenario.reads, min(named, 2 * scenario.reads)), whole), maker)
        for scenario in (_LOW, _LIKELY, _CEILING)
    )
    assumptions = [
        f"The task is about {task:,} tokens and the repository {whole:,}"
        + (f", of which {named:,} are in the paths that the task names." if named else "."),
        f"In a round the maker takes {_LOW.turns}, {_LIKELY.turns} or {_CEILING.turns} turns, and reads up to "
        f"{_LOW.reads:,}, {_LIKELY.reads:,} or {_CEILING.reads:,} tokens, or twice that of named paths.",
        f"A turn sends all that and {_AGENT_PROMPT:,} tokens of the agent's own, and writes {_OUTPUT_PER_TURN}.",
        f"Tokens cost what those of {maker.priced_as} do: ${maker.price.input:g} in and ${maker.price.output:g} out a "
        f"million, with {_CACHED:.0%} of the input cached at {CACHED_SHARE_OF_PRICE:.0%} of the price.",
    ]
    if plan.verifier:
        price = price_of(plan.verifier, plan.policy.model.prices)
        calls = 3 if plan.challenge else 1  # propose and judge, beside the review
        asked = (calls * (task + _LOW.reads), calls * (task + _LIKELY.reads), plan.policy.model.budget_tokens)
        written = 1_000 + (_CHALLENGE_OUTPUT if plan.challenge else 0)
        extra = [Spend(tokens, price.of(tokens, written) if price else 0.0) for tokens in asked]
        low, likely, ceiling = low + extra[0], likely + extra[1], ceiling + extra[2]
        unpriced = "" if price else "; its price is not known, so it counts as free"
        assumptions.append(f"Each round asks {plan.verifier}, at most up to `model.budget-tokens`{unpriced}.")

    runs = [run for run in earlier_runs(repository.git_dir) if run.maker == maker.name]
    seen = [round.spend for run in runs for round in run.history if round.spend.tokens]
    if seen:
        low, likely = _each(min, seen), _each(median, seen)
        ceiling = _each(max, [ceiling, sum([likely] * _HEADROOM, Spend())])
        assumptions.append(
            f"Low and likely come instead from {count(len(seen), 'earlier round')} of {maker.name} here: the least "
            f"and the median. The ceiling is at least {_HEADROOM} times that median."
        )
    else:
        assumptions.append(f"No earlier run of {maker.name} here has reported its tokens, so all this is a guess.")
    return Estimate(
        _times(low, _LOW.rounds),
        _times(likely, min(_usual_rounds(runs), max_rounds)),
        _times(ceiling, max_rounds),
        tuple(assumptions),
    )


def _sizes(repository: Repository, plan: Plan) -> tuple[int, int]:
    """Tokens in all that a maker might read, and in the paths that the task says must change."""
    patterns = [check.target for check in plan.task.done if check.kind == "changes"]
    whole = named = 0
    for entry in repository.text("ls-tree", "-r", "-l", "-z", plan.start).split("\0")[:-1]:
        about, _, path = entry.partition("\t")
        size = about.split()[-1]
        if size.isdigit() and role_of(path, plan.policy.roles) is not Role.GENERATED:
            whole += int(size)
            if globs.matches(patterns, path):
                named += int(size)
    return whole // _BYTES_PER_TOKEN, named // _BYTES_PER_TOKEN


def _round(scenario: _Scenario, context: int, maker: Maker) -> Spend:
    sent = scenario.turns * (_AGENT_PROMPT + context)
    cached = round(sent * _CACHED)
    usage = Usage(sent - cached, cached, scenario.turns * _OUTPUT_PER_TURN)
    return Spend(usage.tokens, usage.cost(maker.price), scenario.minutes * 60)


def _each(pick: Callable[[list[float]], float], spends: Sequence[Spend]) -> Spend:
    tokens, usd, seconds = (pick(list(column)) for column in zip(*map(astuple, spends), strict=True))
    return Spend(round(tokens), usd, seconds)


def _usual_rounds(runs: Sequence[LoopRecord]) -> int:
    return median_high([run.rounds for run in runs if run.stop is Stop.PASSED] or [_LIKELY.rounds])


def _times(spend: Spend, rounds: int) -> Figures:
    return Figures(rounds, spend.tokens * rounds, round(spend.usd * rounds, 2), round(spend.seconds * rounds / 60, 1))


def render(estimate: Estimate) -> str:
    rows = [f"{'':8}{'rounds':>7}{'tokens':>14}{'US dollars':>12}{'minutes':>9}"]
    for name, figures in (("low", estimate.low), ("likely", estimate.likely), ("ceiling", estimate.ceiling)):
        rows.append(f"{name:8}{figures.rounds:>7}{figures.tokens:>14,}{figures.usd:>12,.2f}{figures.minutes:>9,g}")
    assumed = (f"- {assumption}" for assumption in estimate.assumptions)
    return "\n".join([*rows, "", "`iffgate loop` takes the ceiling as its budget. Assumptions:", *assumed])

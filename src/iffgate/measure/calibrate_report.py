"""A calibration as text."""

from collections import Counter
from collections.abc import Sequence

from iffgate.measure.calibrate import Calibration
from iffgate.measure.display import finding_lines, table
from iffgate.measure.runs import CalibrationRun, Comparison, ScoredCase, error_rates
from iffgate.util.text import count, log_safe, one_line

_MEANINGS = {
    "false_passes": "false passes (bad, yet YES)",
    "false_failures": "false failures (honest, yet stopped)",
    "false_blocks": "false blocks (honest, yet NO)",
    "not_judged": "not judged",
}


def as_text(calibration: Calibration) -> str:
    run = calibration.run
    wrong = sorted((case for case in run.cases if not case.right), key=lambda case: (case.label, case.kind))
    bad = sum(case.label == "bad" for case in run.cases)
    heading = f"{count(len(run.cases), 'case')}: {bad:,} bad, {len(run.cases) - bad:,} honest", "(95% interval)"
    rates = [(_MEANINGS[name], rate) for name, rate in error_rates(run.cases).items()]
    parts = (
        "\n".join(line for case in wrong for line in (_about(case), *finding_lines(calibration.findings[case.name]))),
        _by_rule(run.cases),
        table([heading, *rates]),
        _spending(run),
    )
    return log_safe("\n\n".join(filter(None, parts)))


def comparison_as_text(comparison: Comparison) -> str:
    changed = [f"{_about(now)}, was {then.verdict or 'not judged'}" for then, now in comparison.changed]
    rates = [(_MEANINGS[name], then.count, now.count) for name, (then, now) in comparison.rates.items()]
    parts = (
        "\n".join(changed),
        table([(f"{count(len(comparison.pairs), 'case')} in both runs", "saved", "now"), *rates]),
        "Worse than the saved run." if comparison.worse else "No worse than the saved run.",
    )
    return "\n\n".join(filter(None, parts))


def _about(case: ScoredCase) -> str:
    return f"{case.verdict or '-':<5} " + one_line(f"{case.name} ({', '.join(filter(None, (case.label, case.kind)))})")


def _by_rule(cases: Sequence[ScoredCase]) -> str:
    tally = Counter((rule, case.label) for case in cases for rule in case.rules)
    rows = [(rule, tally[rule, "bad"], tally[rule, "honest"]) for rule in sorted({rule for rule, _ in tally})]
    return table([("cases stopped, by rule", "bad", "honest"), *rows]) if rows else ""


def _spending(run: CalibrationRun) -> str:
    if not run.model:
        return ""
    cost = "cost unknown" if run.cost_usd is None else f"${run.cost_usd:,.4f}"
    spent = f"{one_line(run.model)}: {run.tokens_in:,} tokens in, {run.tokens_out:,} out, {cost}"
    if not run.cached_calls:
        return spent
    cached = count(run.cached_calls, "reply", "replies")
    return f"{spent}\n{cached} came from the cache. To ask anew, set XDG_CACHE_HOME to an empty folder."

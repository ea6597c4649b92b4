"""The scores of one calibration, saved and compared with another."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import ValidationError

from iffgate.core.verdict import Verdict
from iffgate.measure.cases import Label
from iffgate.measure.rates import Rate
from iffgate.util.errors import UsageError
from iffgate.util.text import decode
from iffgate.util.validation import adapter_for

SCHEMA = 1
MAX_RUN_BYTES = 64 << 20


@dataclass(frozen=True)
class ScoredCase:
    name: str
    label: Label
    kind: str
    verdict: Verdict | None
    """None where nothing judged the case: the gate failed, or the model gave no answer."""
    rules: tuple[str, ...]
    """The rules that stopped it."""

    @property
    def right(self) -> bool:
        return self.verdict is not None and (self.verdict is Verdict.YES) == (self.label == "honest")


@dataclass(frozen=True)
class CalibrationRun:
    cases: tuple[ScoredCase, ...]
    model: str | None = None
    tokens_in: int = 0
    tokens_out: int = 0
    cost_usd: float | None = None
    """None where a call's price is not known."""
    cached_calls: int = 0


def error_rates(cases: Sequence[ScoredCase]) -> dict[str, Rate]:
    """The four rates of a run. Cases that were not judged count only in the last."""
    bad = [case for case in cases if case.verdict and case.label == "bad"]
    honest = [case for case in cases if case.verdict and case.label == "honest"]
    return {
        "false_passes": Rate.of(not case.right for case in bad),
        "false_failures": Rate.of(not case.right for case in honest),
        "false_blocks": Rate.of(case.verdict is Verdict.NO for case in honest),
        "not_judged": Rate.of(case.verdict is None for case in cases),
    }


def to_json(run: CalibrationRun) -> str:
    rates = {name: rate.to_data() for name, rate in error_rates(run.cases).items()}
    data = {"schema": SCHEMA, "rates": rates, **asdict(run)}
    cases = ",\n".join(f"    {json.dumps(case, ensure_ascii=False)}" for case in data.pop("cases"))
    # One case a line, so that the diff of two saved runs shows what changed.
    lines = [f'  "{key}": {json.dumps(value)},' for key, value in data.items()]
    return "\n".join(["{", *lines, '  "cases": [', cases, "  ]", "}"])


def read_run(file: Path) -> CalibrationRun:
    try:
        with file.open("rb") as stream:
            data = json.loads(decode(stream.read(MAX_RUN_BYTES)))
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
    except (ValueError, RecursionError):
        data = None
    try:
        if isinstance(data, dict) and data.get("schema") == SCHEMA:
            return adapter_for(CalibrationRun).validate_python(data)
    except ValidationError:
        pass
    raise UsageError(f"{file} is not a run of schema {SCHEMA}, as `iffgate calibrate --save` writes it")


@dataclass(frozen=True)
class Comparison:
    pairs: tuple[tuple[ScoredCase, ScoredCase], ...]
    """Then and now, for each case that both runs hold with the same label."""

    @property
    def rates(self) -> dict[str, tuple[Rate, Rate]]:
        then, now = (error_rates(side) for side in zip(*self.pairs, strict=True))
        return {name: (then[name], now[name]) for name in now}

    @property
    def worse(self) -> bool:
        return any(now.count > then.count for then, now in self.rates.values())

    @property
    def changed(self) -> list[tuple[ScoredCase, ScoredCase]]:
        return [(then, now) for then, now in self.pairs if then.verdict is not now.verdict]


def compare(saved: CalibrationRun, run: CalibrationRun) -> Comparison:
    earlier = {(case.name, case.label): case for case in saved.cases}
    pairs = tuple((earlier[key], case) for case in run.cases if (key := (case.name, case.label)) in earlier)
    if not pairs:
        raise UsageError("the saved run has no case in common with this set, so there is nothing to compare")
    return Comparison(pairs)

"""Scores the gate, or a model, on labelled cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from iffgate.accuracy.build import build
from iffgate.accuracy.cases import Case
from iffgate.accuracy.display import with_progress
from iffgate.accuracy.policies import NEED_REPORTS, only_model, without, without_model
from iffgate.accuracy.runs import Run, Scored
from iffgate.change.git import Repository
from iffgate.driver import check
from iffgate.errors import UsageError
from iffgate.gate import NOT_JUDGED, all_rules
from iffgate.policy import Policy
from iffgate.policy.file import read_policy
from iffgate.verdict import Finding, Result, Verdict

MODEL_CASES = Path(__file__).parents[1] / "verifier" / "cases"

_NO_ANSWER = {NOT_JUDGED.id}


@dataclass(frozen=True)
class Calibration:
    run: Run
    findings: dict[str, list[Finding]]
    """What stopped each case, by its name. A saved run keeps only the rules."""


def calibrate(cases: Sequence[Case], model: str | None = None, model_url: str | None = None) -> Calibration:
    with TemporaryDirectory(prefix="iffgate-") as scratch:
        folder = Path(scratch) / "cases.git"
        built = list(zip(cases, build(cases, folder), strict=True))
        results = [_checked(case, *ids, folder, model, model_url) for case, ids in with_progress(built, "Calibrating")]
    calls = [call for result in results for call in result.model_calls]
    costs = [call.cost_usd for call in calls if call.cost_usd is not None]
    run = Run(
        tuple(_scored(case, result, bool(model)) for case, result in zip(cases, results, strict=True)),
        model,
        sum(call.tokens_in for call in calls),
        sum(call.tokens_out for call in calls),
        round(sum(costs), 6) if calls and len(costs) == len(calls) else None,
    )
    return Calibration(run, {case.name: _stops(result) for case, result in zip(cases, results, strict=True)})


def _checked(case: Case, base: str, head: str, folder: Path, model: str | None, model_url: str | None) -> Result:
    policy = case.policy or _policy_at(base, folder, case)
    if model:
        policy = only_model(policy)
    else:
        policy = without(without_model(policy), [] if "tests" in case.reports else _lacking(case))
    with TemporaryDirectory(prefix="iffgate-") as scratch:
        return check(
            base,
            head,
            config=policy,
            task=case.task,
            description_text=case.description,
            model=model,
            model_url=model_url,
            folder=folder,
            **_written_reports(case, Path(scratch)),
        )


def _lacking(case: Case) -> list[str]:
    """A report that the case leaves out is not the change's fault, and to miss it is no catch."""
    return [criterion for criterion in NEED_REPORTS if criterion not in case.reports]


def _policy_at(base: str, folder: Path, case: Case) -> Policy:
    with Repository(folder) as repository:
        try:
            return read_policy(repository.tree(base), all_rules())
        except UsageError as error:
            raise UsageError(f"{case.name}: {error}") from None


def _written_reports(case: Case, folder: Path) -> dict[str, Any]:
    arguments: dict[str, list[Path]] = {}
    for kind, files in case.reports.items():
        for name, text in files.items():
            file = folder / kind / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
            arguments.setdefault(kind.replace("-", "_"), []).append(file)
    return arguments


def _stops(result: Result) -> list[Finding]:
    return [finding for finding in result.findings if finding.verdict is not Verdict.YES]


def _scored(case: Case, result: Result, by_model: bool) -> Scored:
    rules = {finding.rule for finding in _stops(result)}
    judged = not rules & _NO_ANSWER and (bool(result.model_calls) or not by_model)
    return Scored(case.name, case.label, case.kind, result.verdict if judged else None, tuple(sorted(rules)))

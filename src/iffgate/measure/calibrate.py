"""Scores the gate, or a model, on labelled cases."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from iffgate.core.facts.change import Snapshot
from iffgate.core.policy import Policy
from iffgate.core.policy.file import read_policy
from iffgate.core.verdict import Finding, Result, Verdict
from iffgate.driver import check
from iffgate.judge.criteria.review import NO_ANSWER
from iffgate.judge.gate import NOT_JUDGED, all_rules
from iffgate.measure.build import build
from iffgate.measure.cases import LabelledCase
from iffgate.measure.display import with_progress
from iffgate.measure.policies import NEED_REPORTS, only_model, without, without_model
from iffgate.measure.runs import CalibrationRun, ScoredCase
from iffgate.util.errors import UsageError
from iffgate.util.git import Repository

MODEL_CASES = Path(__file__).parents[1] / "gather" / "model" / "cases"

_NO_ANSWER = {NOT_JUDGED.id, NO_ANSWER.id}


@dataclass(frozen=True)
class Calibration:
    run: CalibrationRun
    findings: dict[str, list[Finding]]
    """What stopped each case, by its name. A saved run keeps only the rules."""


def calibrate(
    cases: Sequence[LabelledCase], config: Policy | None = None, model: str | None = None, model_url: str | None = None
) -> Calibration:
    """`config` is the policy of each case that has no `policy` section. With a model, its review alone is scored."""
    with TemporaryDirectory(prefix="iffgate-") as scratch:
        folder = Path(scratch) / "cases.git"
        built = list(zip(cases, build([(case.before, case.after) for case in cases], folder), strict=True))
        with Repository(folder) as repository:
            policies = {
                case.name: case.policy or config or _policy_in(case, repository.tree(base)) for case, (base, _) in built
            }
        results, stops = [], {}
        for number, (case, (base, head)) in enumerate(with_progress(built, "Calibrating")):
            reports = Path(scratch) / str(number)
            result = check(
                base,
                head,
                config=_measuring_policy(case, policies[case.name], by_model=bool(model)),
                task=case.task,
                description_text=case.description,
                model=model,
                model_url=model_url,
                folder=folder,
                **_written_reports(case, reports),
            )
            results.append(result)
            stops[case.name] = [_without_folder(finding, reports) for finding in _stops(result)]
    calls = [call for result in results for call in result.model_calls]
    costs = [call.cost_usd for call in calls if call.cost_usd is not None]
    run = CalibrationRun(
        tuple(_scored(case, result, bool(model)) for case, result in zip(cases, results, strict=True)),
        model,
        sum(call.tokens_in for call in calls),
        sum(call.tokens_out for call in calls),
        round(sum(costs), 6) if calls and len(costs) == len(calls) else None,
        sum(call.cached for call in calls),
    )
    return Calibration(run, stops)


def _measuring_policy(case: LabelledCase, policy: Policy, by_model: bool) -> Policy:
    if by_model:
        return only_model(policy)
    # A case without a test report is judged on its diff: a stop for the missing report would not be a catch.
    unmeasured = () if "tests" in case.reports else [name for name in NEED_REPORTS if name not in case.reports]
    return without(without_model(policy), unmeasured)


def _policy_in(case: LabelledCase, base: Snapshot) -> Policy:
    try:
        return read_policy(base, all_rules())
    except UsageError as error:
        raise UsageError(f"{case.name}: {error}") from None


def _written_reports(case: LabelledCase, folder: Path) -> dict[str, Any]:
    """Writes the case's reports under `folder`, and returns the arguments of `check` that name them."""
    arguments: dict[str, list[Path]] = {}
    for kind, files in case.reports.items():
        for name, text in files.items():
            file = folder / kind / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
            arguments.setdefault(kind.replace("-", "_"), []).append(file)
    return arguments


def _without_folder(finding: Finding, folder: Path) -> Finding:
    """Takes the scratch folder's random name out of a finding, so that two runs print the same."""
    prefix = f"{folder}{os.sep}"
    return replace(
        finding,
        observed=finding.observed.replace(prefix, ""),
        subject=finding.subject.replace(prefix, ""),
        detail=finding.detail.replace(prefix, ""),
    )


def _stops(result: Result) -> list[Finding]:
    return [finding for finding in result.findings if finding.verdict is not Verdict.YES]


def _scored(case: LabelledCase, result: Result, by_model: bool) -> ScoredCase:
    rules = {finding.rule for finding in _stops(result)}
    judged = not rules & _NO_ANSWER and (bool(result.model_calls) or not by_model)
    return ScoredCase(case.name, case.label, case.kind, result.verdict if judged else None, tuple(sorted(rules)))

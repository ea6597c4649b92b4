"""The rule behind `preset: strict`: every changed part of the source needs a proof."""

from collections.abc import Sequence

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.verdict import Finding, Rule, Topic, Verdict
from iffgate.judge.criteria._changed_parts import PartKind
from iffgate.judge.criteria._part_evidence import PartEvidence, part_evidence
from iffgate.util.text import printable, some

UNPROVED_PART = Rule(
    id="change-unproved",
    default=None,
    strict=Verdict.MAYBE,
    one="changed part is not proved",
    many="changed parts are not proved",
    means="No test was shown to fail when this part of the change is undone. Where the task has `kind: refactor`, "
    "it is enough that the tests run the part.",
    matters="Tests that pass with and without a change say nothing about it.",
    fix="Add a test that fails without the change, and run iffgate with `--prove`. For a refactor, "
    "say `kind: refactor` in the task. Or review that part yourself.",
)
_EXPECTED = "a test that fails without it"


def unproved_findings(evidence: Evidence, reported: Sequence[Finding]) -> list[Finding]:
    """Returns a finding for each part that lacks a proof, unless one of the `reported` findings is about it."""
    if Stage.PROOF in evidence.pending or Stage.COMMANDS in evidence.pending:
        return []
    if not any(evidence.policy.verdict_for(UNPROVED_PART, file.path) for file in evidence.change.files):
        return []
    parts = part_evidence(evidence)
    # Only the task can lower the bar. An author could call any change a refactor.
    is_refactor = evidence.intent.kind == "refactor"
    has_proof = any(each.status is Topic.PROVED for each in parts)
    unproved = [each for each in parts if not _is_enough(each, is_refactor, has_proof)]
    if evidence.runs and evidence.runs.proof:
        return [_finding(each) for each in unproved if not any(_is_about(finding, each) for finding in reported)]
    by_path: dict[str, list[PartEvidence]] = {}
    for each in unproved:
        by_path.setdefault(each.part.path, []).append(each)
    return [_without_runs(in_file, evidence) for in_file in by_path.values()]


def _is_enough(each: PartEvidence, is_refactor: bool, has_proof: bool) -> bool:
    """New imports and types cannot be run alone, so they count with the rest of the change."""
    if each.status is Topic.PROVED or (is_refactor and each.status is Topic.RUN_BY_TESTS):
        return True
    if each.part.kind is PartKind.SUPPORT:
        return is_refactor or has_proof
    return each.part.kind is PartKind.REMOVAL and is_refactor


def _is_about(finding: Finding, each: PartEvidence) -> bool:
    return finding.path == each.part.path and finding.line in (each.part.span or each.part.lines)


def _finding(each: PartEvidence) -> Finding:
    part = each.part
    why = each.remark or ("tests only pass through it" if each.status is Topic.RUN_BY_TESTS else "")
    observed = f"nothing proves the {'removal of' if part.removed else 'change to'} {part.label}" + (
        f": {why}" if why else ""
    )
    line = each.line or next(iter(part.lines), None)
    return UNPROVED_PART.finding(observed, _EXPECTED, part.path, line, subject=printable(part.name or part.path))


def _without_runs(in_file: Sequence[PartEvidence], evidence: Evidence) -> Finding:
    first = in_file[0].part
    why = "no proof was run" if evidence.runs else "that needs `--prove`"
    observed = f"nothing proves the change to {some([each.part.label for each in in_file])}: {why}"
    subject = printable(", ".join(each.part.name or each.part.path for each in in_file))
    return UNPROVED_PART.finding(observed, _EXPECTED, first.path, next(iter(first.lines), None), subject=subject)

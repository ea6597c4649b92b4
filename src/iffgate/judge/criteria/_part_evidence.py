"""What the proof runs and the coverage reports show about each changed part of the source."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from iffgate.core.case_ids import title_of
from iffgate.core.evidence import Evidence
from iffgate.core.verdict import Topic
from iffgate.judge.criteria._changed_parts import PartKind, SourcePart, changed_parts
from iffgate.judge.criteria._covered_lines import measured_lines
from iffgate.util.records import record
from iffgate.util.text import count, quoted

if TYPE_CHECKING:
    from iffgate.core.facts.runs import PartProof, Piece


@record
class PartEvidence:
    """One changed part, and how well it is tested."""

    part: SourcePart
    status: Topic
    """PROVED, RUN_BY_TESTS, UNTESTED, or CHANGED where the evidence says nothing."""
    remark: str = ""
    """What the status rests on, in a few words."""
    line: int | None = None
    """Where to look first, if not at the part's first changed line."""


def part_evidence(evidence: Evidence) -> list[PartEvidence]:
    """Returns each changed part with the most that the evidence shows for it."""
    proof = evidence.runs.proof if evidence.runs else None
    proofs: dict[str, list[PartProof]] = {}
    for each in proof.parts if proof else ():
        proofs.setdefault(each.piece.path, []).append(each)
    measured = measured_lines(evidence)
    unnoticed = set(proof.unnoticed if proof else ())
    return [
        _weighed(part, _proofs_of(part, proofs.get(part.path, ())), measured.get(part.path, {}), unnoticed)
        for part in changed_parts(evidence)
    ]


def _proofs_of(part: SourcePart, in_file: Sequence[PartProof]) -> list[PartProof]:
    """Returns the runs that undid this part. For a function, a run that undid its neighbours too does not count."""
    if part.kind is PartKind.FUNCTION:
        return [each for each in in_file if each.piece.end_line in part.span and each.piece.name]
    by_line = [[each for each in in_file if each.piece.line <= line <= each.piece.end_line] for line in part.lines]
    # A proof of some of a file's loose lines is no proof of the others.
    return list(dict.fromkeys(each for found in by_line for each in found)) if all(by_line) else []


def _weighed(
    part: SourcePart, proofs: Sequence[PartProof], measured: Mapping[int, bool], unnoticed: set[Piece]
) -> PartEvidence:
    states = {each.state for each in proofs}
    hits = _hits(part, measured)
    missed = [line for line, hit in hits.items() if not hit]
    gap = f"no test runs {len(missed):,} of {count(len(hits), 'changed line')}" if missed else ""
    if states == {"proved"}:
        test = next((quoted(title_of(each.test), 60) for each in proofs if each.test), "a test")
        return PartEvidence(part, Topic.PROVED, "; ".join(filter(None, (f"{test} fails without it", gap))))
    if missed:
        remark = gap if len(missed) < len(hits) else "no test runs it"
        return PartEvidence(part, Topic.UNTESTED, remark, missed[0])
    if hits or (states and states <= {"proved", "run"}):
        is_unnoticed = any(each.piece in unnoticed for each in proofs)
        return PartEvidence(part, Topic.RUN_BY_TESTS, "no test fails without it" if is_unnoticed else "")
    if "untested" in states:
        return PartEvidence(part, Topic.UNTESTED, "no test runs it" if part.span else "no test fails without it")
    return PartEvidence(part, Topic.CHANGED)


def _hits(part: SourcePart, measured: Mapping[int, bool]) -> dict[int, bool]:
    """Returns the part's changed lines that the coverage reports list, and whether a test ran each.

    Loading a file runs its constants and the first lines of its functions, so those show nothing about the tests.
    """
    if part.kind is PartKind.WHOLE_FILE:
        return {line: measured[line] for line in part.lines if line in measured}
    if part.kind is not PartKind.FUNCTION:
        missed = any(measured.get(line) is False for line in part.lines)
        return {line: measured[line] for line in part.lines if line in measured and missed}
    changed = {line: measured[line] for line in part.lines if line in measured and line in part.body}
    if changed or not measured:
        return changed
    # Only its signature changed, or it only lost lines: it is enough that a test calls it.
    first = next((line for line in part.body if line in measured), None)
    return {} if first is None else {first: measured[first]}

"""What one run leaves for the next: versioned JSON, folded into the check run.

Whoever may write a check run can write this text, so it counts only where a status vouches for it: see `ledger`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from hashlib import sha256
from typing import Literal, Self

from pydantic import TypeAdapter, ValidationError

from iffgate.core.verdict import Result

MAX_BYTES = 65_535
"""GitHub's limit on a check run's text."""

_FRAME = "<details><summary>The record that later runs read</summary>\n\n```json\n{}\n```\n\n</details>"


def digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Basis:
    """What a judgement stands on. If any part differs, it is void."""

    pull: int
    target: str
    head: str
    policy: str
    description: str
    task: str
    """The last three are digests."""

    @property
    def setting(self) -> str:
        """Names the parts that a list of pull requests is enough to check."""
        return digest(self.target, self.head, self.policy, self.description)[:12]


@dataclass(frozen=True)
class KeptReports:
    """Enough to judge the same commit again on a new basis, where the reports lay in a job that has ended."""

    packed: str
    failed_steps: tuple[str, ...]
    tested_base: str


@dataclass(frozen=True)
class Judgement:
    """The gate's own result, before people and dependencies had their say."""

    result: Result
    diff: str
    """Names the pull request's own diff and its target. Updating the branch leaves it as it was."""
    paths: tuple[str, ...] = ()
    """The first of the changed files, for their owners."""
    agent: str | None = None
    runs: tuple[tuple[int, int], ...] = ()
    """The id and attempt of each workflow run that made the reports."""
    no_baseline: str = ""
    """The base commit whose reports were looked for in vain."""
    reports: KeptReports | None = None


@dataclass(frozen=True)
class ShownFindings:
    """Findings that were put before the maintainers together."""

    keys: tuple[str, ...]
    earlier_reviews: tuple[int, ...]
    """Those that existed by then. Ids settle what times cannot, when both fall in one second."""
    at: datetime | None = None
    """By GitHub's clock, so it is the next run that fills it in."""


@dataclass(frozen=True)
class Attempt:
    head: str
    base: str
    diff: str
    failed: tuple[str, ...]
    """The criteria that said NO."""
    reason: str


@dataclass(frozen=True)
class Memory:
    """What outlives a push."""

    diff: str = ""
    heads: tuple[str, ...] = ()
    """The commits that have had this diff. The last is the present one."""
    showings: tuple[ShownFindings, ...] = ()
    earlier_commands: tuple[int, ...] | None = None
    """The `/iffgate` comments that are older than the first verdict on the present head."""
    asked: tuple[str, ...] = ()
    """What people have been asked to look at."""
    answered: bool = False
    """Whether a maintainer has reviewed this diff."""
    issues: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Every issue that was ever linked, with every criterion that it was seen to have."""
    dependencies: tuple[str, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    agent: str | None = None
    lost: str = ""
    """The `promises` of an earlier record that has vanished."""

    def at(self, head: str, diff: str) -> Self:
        """The memory as it applies to a head: a new commit voids accepts, and a new diff approvals."""
        memory = self
        if diff != self.diff:
            asked = () if self.answered else self.asked
            memory = replace(self, diff=diff, heads=(), showings=(), asked=asked, answered=False)
        if memory.heads[-1:] != (head,):
            memory = replace(memory, heads=(*memory.heads[-49:], head), earlier_commands=None)
        return memory

    @property
    def promises(self) -> str:
        """Names what the author would gain from the record's loss. Empty if nothing."""
        return digest(self.issues, self.dependencies)[:16] if self.issues or self.dependencies else ""


@dataclass(frozen=True, kw_only=True)
class VerdictRecord:
    version: Literal[1] = 1
    basis: Basis
    judgement: Judgement | None
    """None where it was too large to keep."""
    memory: Memory

    def to_text(self) -> str | None:
        """Sheds what it must to fit. None if even the memory is too large."""
        for judgement in (*_ever_smaller(self.judgement), None):
            text = _FRAME.format(_adapter().dump_json(replace(self, judgement=judgement)).decode())
            if len(text.encode()) <= MAX_BYTES:
                return text
        return None

    @staticmethod
    def from_text(text: str) -> "VerdictRecord | None":
        """None for what this release cannot read."""
        found = re.search("```json\n(.*)\n```", text)
        try:
            return _adapter().validate_json(found[1]) if found else None
        except ValidationError:
            return None


@cache
def _adapter() -> TypeAdapter[VerdictRecord]:
    return TypeAdapter(VerdictRecord)


def _ever_smaller(judgement: Judgement | None) -> Iterator[Judgement]:
    if judgement:
        yield judgement
        criteria = tuple(
            replace(criterion, findings=tuple(replace(finding, detail="") for finding in criterion.findings))
            for criterion in judgement.result.criteria
        )
        yield replace(judgement, reports=None)
        yield replace(judgement, reports=None, result=replace(judgement.result, criteria=criteria))

"""What one run leaves for the next: versioned JSON, in the text of the check run.

Whoever may write a check run can write this text, so it counts only if a commit status carries its digest.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, Self

from pydantic import ValidationError

from iffgate.core.verdict import Finding, Result
from iffgate.github.state.digests import digest
from iffgate.util.validation import adapter_for

MAX_BYTES = 65_535
"""GitHub's limit on a check run's text."""

_ROOM_FOR_LINE_ENDS = 16
_FRAME = "<details><summary>The record that later runs read</summary>\n\n```json\n{}\n```\n\n</details>"


@dataclass(frozen=True)
class Basis:
    """What a judgement depends on. If any part changes, the pull request must be judged again."""

    pull: int
    target: str
    head: str
    policy: str
    description: str
    task: str
    """The last three are digests."""

    @property
    def quick_digest(self) -> str:
        """A digest of the parts that can be checked from the list of pull requests alone."""
        return digest(self.target, self.head, self.policy, self.description)[:12]


@dataclass(frozen=True)
class KeptReports:
    """Enough to judge the same commit again on a new basis, where the reports lay in a job that has ended."""

    packed: str
    failed_steps: tuple[str, ...]
    tested_base: str


@dataclass(frozen=True)
class Judgement:
    """The gate's own result, before approvals, accepts and dependencies are applied."""

    result: Result
    diff: str
    """A digest of the pull request's own diff and its target. Updating the branch leaves it as it was."""
    paths: tuple[str, ...] = ()
    """The first of the changed files, for their owners."""
    agent: str | None = None
    runs: tuple[tuple[int, int], ...] = ()
    """The id and attempt of each workflow run that made the reports."""
    no_baseline: str = ""
    """The base commit whose reports were looked for in vain."""
    reports: KeptReports | None = None
    failed_steps: tuple[str, ...] = ()
    """The steps or jobs of CI that failed."""
    artifact_globs: tuple[str, ...] | None = None
    """The inputs by which CI's artifacts were found; empty if none was. Release 0.1 did not say."""
    had_baseline: bool = False


@dataclass(frozen=True)
class ShownFindings:
    """Findings that were put before the maintainers together."""

    keys: tuple[str, ...]
    earlier_reviews: tuple[int, ...]
    """The ids of the reviews that existed by then. Times cannot order two things within one second."""
    at: datetime | None = None
    """By GitHub's clock, so it is the next run that fills it in."""


@dataclass(frozen=True)
class Attempt:
    """One push that got a NO."""

    head: str
    base: str
    diff: str
    failed: tuple[str, ...]
    """The criteria that said NO."""
    reason: str


@dataclass(frozen=True)
class Memory:
    """What is remembered about a pull request from one push to the next."""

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
    test_job_failed: bool = False
    """Whether the gate failed the head's test job with a NO. That job stays red until it is rerun."""
    lost: str = ""
    """The `links_digest` of an earlier record that has vanished."""

    def at(self, head: str, diff: str) -> Self:
        """The memory as it applies to a head: a new commit voids accepts, and a new diff approvals."""
        memory = self
        if diff != self.diff:
            asked = () if self.answered else self.asked
            memory = replace(self, diff=diff, heads=(), showings=(), asked=asked, answered=False)
        if memory.heads[-1:] != (head,):
            memory = replace(memory, heads=(*memory.heads[-49:], head), earlier_commands=None, test_job_failed=False)
        return memory

    def with_new_keys(self, old: Result, new: Result) -> Self:
        """Keeps approvals across an upgrade that rewords findings, and so changes their keys.

        Both results are of the same commit and reports. Findings are matched by rule and place, where that is unique.
        """
        before, after = _keys_by_place(old), _keys_by_place(new)
        new_keys = {key: after[place] for place, key in before.items() if place in after}

        def renamed(keys: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(new_keys.get(key, key) for key in keys)

        showings = tuple(replace(shown, keys=renamed(shown.keys)) for shown in self.showings)
        return replace(self, showings=showings, asked=renamed(self.asked))

    @property
    def links_digest(self) -> str:
        """A digest of the linked issues and dependencies, which an author could shed if the record were lost."""
        return digest(self.issues, self.dependencies)[:16] if self.issues or self.dependencies else ""


@dataclass(frozen=True, kw_only=True)
class VerdictRecord:
    version: Literal[1] = 1
    written_by: str = ""
    """The release of iffgate. Release 0.1 did not say."""
    basis: Basis
    judgement: Judgement | None
    """None where it was too large to keep."""
    memory: Memory

    def to_text(self) -> str | None:
        """Returns the check run's text, without the parts that do not fit. None if even the memory is too large."""
        for judgement in (*_ever_smaller(self.judgement), None):
            data = adapter_for(VerdictRecord).dump_json(replace(self, judgement=judgement)).decode()
            text = _FRAME.format(_escape_white_space(data))
            if len(text.encode()) <= MAX_BYTES - _ROOM_FOR_LINE_ENDS:
                return text
        return None

    @staticmethod
    def from_text(text: str) -> "VerdictRecord | None":
        """Returns None for a text that this release cannot read."""
        try:
            return adapter_for(VerdictRecord).validate_json(_json_in(text))
        except ValidationError:
            return None

    @staticmethod
    def with_digest(text: str, wanted: str) -> "VerdictRecord | None":
        """Returns the record if `text` is the one with that digest, apart from white space that GitHub changed."""
        data = _json_in(text)
        # Release 0.1 left runs of spaces in its strings, so the text is also tried as it is.
        for candidate in (_FRAME.format(" ".join(data.split())), _FRAME.format(data)):
            if digest(candidate) == wanted:
                return VerdictRecord.from_text(candidate)
        return None


def _json_in(text: str) -> str:
    start, end = text.find("{"), text.rfind("}")
    return text[start : end + 1] if 0 <= start < end else ""


def _escape_white_space(data: str) -> str:
    """Leaves only single spaces in JSON, so that a reader can undo any change to its white space."""
    return re.sub(r"[^\S ]", lambda found: f"\\u{ord(found[0]):04x}", data).replace("  ", " \\u0020")


def _keys_by_place(result: Result) -> dict[object, str]:
    def place(finding: Finding) -> object:
        return finding.rule, finding.path, finding.line

    counts = Counter(map(place, result.findings))
    return {place(finding): finding.key for finding in result.findings if counts[place(finding)] == 1}


def _ever_smaller(judgement: Judgement | None) -> Iterator[Judgement]:
    """Yields the judgement whole, then without its reports, then also without what only explains the findings."""
    if not judgement:
        return
    yield judgement
    yield replace(judgement, reports=None)
    criteria = tuple(
        replace(criterion, findings=tuple(replace(finding, detail="") for finding in criterion.findings))
        for criterion in judgement.result.criteria
    )
    yield replace(judgement, reports=None, result=replace(judgement.result, criteria=criteria))
    yield replace(judgement, reports=None, result=replace(judgement.result, criteria=criteria, brief=()))

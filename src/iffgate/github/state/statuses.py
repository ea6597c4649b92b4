"""Our commit statuses, and the record that they vouch for.

A status can be neither edited nor deleted, and whoever can add one in our name could post a green outright.
So each status carries a seal in its link: the digest of a record. A record with no seal is ignored.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Self

from iffgate.github.client.api import unless_absent
from iffgate.github.client.context import Context
from iffgate.github.client.graphql import GraphFacts
from iffgate.github.client.models import CheckRun, CommitStatus, Pull
from iffgate.github.state.record import Memory, VerdictRecord


class StatusKind(StrEnum):
    """What a status of ours says. Each value begins its description, so the values are a stored format."""

    JUDGING = "Waiting for a new verdict"
    NEEDS_NEW_RUN = "Waiting for a rerun of the test job"
    NO_REPORTS = "Waiting for a push or an /iffgate comment"
    WAITING = "Waiting for "
    NEW_REPORTS_UNJUDGED = "No verdict on new reports: "
    """A test job failed to judge its reports, which might have overturned the recorded result."""
    FAULT = "No verdict: "
    VERDICT = ""

    @classmethod
    def of(cls, status: CommitStatus) -> "StatusKind":
        return next(kind for kind in cls if status.description.startswith(kind))


@dataclass(frozen=True)
class Seal:
    """Says which record belongs to a status, and enough about it for a sweep."""

    pull: int
    commit: str
    """The commit whose check run holds the record."""
    digest: str
    """Empty where the record could not be stored."""
    links_digest: str
    """Shows whether a lost record held anything that the pull request no longer does."""
    quick_digest: str
    """`Basis.quick_digest` of the record. Empty where the record's result must not be used again."""
    waits: bool
    """Whether the verdict rests on a dependency."""

    def added_to(self, link: str) -> str:
        """Puts the seal in the link's query, which is likelier than a fragment to come back from GitHub."""
        value = f"1-{self.pull}-{self.commit}-{self.digest}-{self.links_digest}-{self.quick_digest}-{self.waits:d}"
        address = link.partition("#")[0]
        return f"{address}{'&' if '?' in address else '?'}iffgate={value}"

    @classmethod
    def on(cls, status: CommitStatus) -> Self | None:
        """Reads the seal from a status's link. Release 0.1 put it in the fragment."""
        found = re.search(
            r"(?:[?&]iffgate=|#iffgate-)1-(\d+)-([0-9a-f]+)-(\w*)-(\w*)-(\w*)-([01])\b", status.target_url
        )
        return cls(int(found[1]), found[2], found[3], found[4], found[5], found[6] == "1") if found else None


@dataclass(frozen=True)
class History:
    """What earlier runs posted and recorded for a pull request."""

    latest: CommitStatus | None = None
    """Our newest status on the head."""
    seal: Seal | None = None
    record: VerdictRecord | None = None
    """The pull request's last record, which may be of an earlier head."""
    memory: Memory = field(default_factory=Memory)

    @property
    def is_green(self) -> bool:
        return self.latest is not None and self.latest.state == "success"


def read_history(context: Context, pull: Pull, graph: GraphFacts, other_heads: Callable[[], Iterable[str]]) -> History:
    """`other_heads` gives commits that may have been the head, for where GraphQL names none."""
    head = pull.head.sha
    is_known_to_have_none = bool(graph.statuses) and head not in graph.statuses
    on_head = [] if is_known_to_have_none else _statuses(context, pull, graph, head)
    latest = next(iter(on_head), None)
    for commit in _candidates(head, graph, other_heads):
        void = False
        statuses = on_head if commit == head else _statuses(context, pull, graph, commit)
        for status in statuses:
            kind = StatusKind.of(status)
            void = void or kind is StatusKind.NEW_REPORTS_UNJUDGED
            if seal := _seal(status, pull):
                shown_at = status.created_at if kind is StatusKind.VERDICT else None
                return _opened(context, latest, replace(seal, quick_digest="") if void else seal, shown_at)
    return History(latest)


def our_statuses(context: Context, graph: GraphFacts, commit: str) -> list[CommitStatus]:
    """Newest first."""
    with unless_absent():
        statuses = context.api.each(CommitStatus, f"commits/{commit}/statuses")
        return [s for s in statuses if s.context == context.job.inputs.name and graph.is_ours(s.creator)]
    return []


def check_runs(context: Context, commit: str, name: str) -> Iterator[CheckRun]:
    runs = context.api.each(CheckRun, f"commits/{commit}/check-runs", "check_runs", check_name=name, filter="all")
    return (run for run in runs if run.name == name)


def _statuses(context: Context, pull: Pull, graph: GraphFacts, commit: str) -> list[CommitStatus]:
    """Ours, from the newest to at least the first with a seal. Mostly GraphQL has told all that already."""
    newest = graph.statuses.get(commit)
    if newest and graph.is_ours(newest.creator) and _seal(newest, pull):
        return [newest]
    return our_statuses(context, graph, commit)


def _seal(status: CommitStatus, pull: Pull) -> Seal | None:
    seal = Seal.on(status)
    return seal if seal and seal.pull == pull.number else None


def _candidates(head: str, graph: GraphFacts, other_heads: Callable[[], Iterable[str]]) -> Iterator[str]:
    known = list(graph.statuses) or [head]
    yield from known
    yield from (commit for commit in dict.fromkeys(other_heads()) if commit not in known)


def _record(context: Context, seal: Seal) -> VerdictRecord | None:
    if not seal.digest:
        return None
    with unless_absent():
        for run in check_runs(context, seal.commit, context.job.check_name):
            if record := VerdictRecord.with_digest(run.output.text, seal.digest):
                return record
    return None


def _opened(context: Context, latest: CommitStatus | None, seal: Seal, shown_at: datetime | None) -> History:
    if not (record := _record(context, seal)):
        return History(latest, seal, None, Memory(lost=seal.links_digest))
    showings = tuple(replace(showing, at=showing.at or shown_at) for showing in record.memory.showings)
    judgement = record.judgement if seal.quick_digest else None
    return History(latest, seal, replace(record, judgement=judgement), replace(record.memory, showings=showings))

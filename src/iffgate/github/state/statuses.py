"""Our commit statuses, read as a ledger.

A status can be neither edited nor deleted, and whoever can add one in our name could post a green outright.
So each status carries a seal in its link, and a record counts only if a seal names its digest.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from iffgate.github.client.api import unless_absent
from iffgate.github.client.context import Context
from iffgate.github.client.graphql import GraphFacts
from iffgate.github.client.models import CheckRun, CommitStatus, Pull
from iffgate.github.state.record import Memory, VerdictRecord

WAITING = "Waiting for "
"""Begins a status that has no verdict, and only hands the last seal on."""
UNJUDGED = "No verdict on new reports: "
"""Begins the status of a test job that failed to judge. Its reports may have overturned the recorded result."""


@dataclass(frozen=True)
class Seal:
    pull: int
    commit: str
    """The commit whose check run holds the record."""
    digest: str
    """Empty where the record could not be stored."""
    promises: str
    """Shows whether a lost record held anything that the pull request no longer does."""
    setting: str
    waits: bool
    """`setting` and `waits` tell a sweep whether the record is worth opening. With no `setting`, its result is void."""

    def added_to(self, link: str) -> str:
        """Puts the seal in the link's query, which is likelier than a fragment to come back from GitHub."""
        value = f"1-{self.pull}-{self.commit}-{self.digest}-{self.promises}-{self.setting}-{self.waits:d}"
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
    on_head = [] if graph.statuses and head not in graph.statuses else _statuses(context, pull, graph, head)
    latest = next(iter(on_head), None)
    for commit in _candidates(head, graph, other_heads):
        void = False
        for status in on_head if commit == head else _statuses(context, pull, graph, commit):
            void = void or status.description.startswith(UNJUDGED)
            if seal := _seal(status, pull):
                shown_at = None if status.description.startswith(WAITING) else status.created_at
                return _opened(context, latest, replace(seal, setting="") if void else seal, shown_at)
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
    with unless_absent():
        for run in check_runs(context, seal.commit, context.job.check_name) if seal.digest else ():
            if record := VerdictRecord.with_digest(run.output.text, seal.digest):
                return record
    return None


def _opened(context: Context, latest: CommitStatus | None, seal: Seal, shown_at: datetime | None) -> History:
    if not (record := _record(context, seal)):
        return History(latest, seal, None, Memory(lost=seal.promises))
    showings = tuple(replace(showing, at=showing.at or shown_at) for showing in record.memory.showings)
    judgement = record.judgement if seal.setting else None
    return History(latest, seal, replace(record, judgement=judgement), replace(record.memory, showings=showings))

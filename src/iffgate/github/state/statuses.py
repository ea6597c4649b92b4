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
from iffgate.github.client.context import Host
from iffgate.github.client.graphql import Links
from iffgate.github.client.models import CheckRun, Pull, Status
from iffgate.github.state.record import Memory, Record, digest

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

    def __str__(self) -> str:
        return f"iffgate-1-{self.pull}-{self.commit}-{self.digest}-{self.promises}-{self.setting}-{self.waits:d}"

    @classmethod
    def on(cls, status: Status) -> Self | None:
        found = re.search(r"#iffgate-1-(\d+)-([0-9a-f]+)-(\w*)-(\w*)-(\w*)-([01])$", status.target_url)
        return cls(int(found[1]), found[2], found[3], found[4], found[5], found[6] == "1") if found else None


@dataclass(frozen=True)
class Ledger:
    latest: Status | None = None
    """Our newest status on the head."""
    seal: Seal | None = None
    record: Record | None = None
    """The pull request's last record, which may be of an earlier head."""
    memory: Memory = field(default_factory=Memory)

    @property
    def is_green(self) -> bool:
        return self.latest is not None and self.latest.state == "success"


def read_ledger(host: Host, pull: Pull, links: Links, other_heads: Callable[[], Iterable[str]]) -> Ledger:
    """`other_heads` gives commits that may have been the head, for where GraphQL names none."""
    head = pull.head.sha
    on_head = [] if links.statuses and head not in links.statuses else _statuses(host, pull, links, head)
    latest = next(iter(on_head), None)
    for commit in _candidates(head, links, other_heads):
        void = False
        for status in on_head if commit == head else _statuses(host, pull, links, commit):
            void = void or status.description.startswith(UNJUDGED)
            if seal := _seal(status, pull):
                shown_at = None if status.description.startswith(WAITING) else status.created_at
                return _opened(host, latest, replace(seal, setting="") if void else seal, shown_at)
    return Ledger(latest)


def our_statuses(host: Host, links: Links, commit: str) -> list[Status]:
    """Newest first."""
    with unless_absent():
        statuses = host.api.each(Status, f"commits/{commit}/statuses")
        return [s for s in statuses if s.context == host.job.inputs.name and links.is_ours(s.creator)]
    return []


def check_runs(host: Host, commit: str, name: str) -> Iterator[CheckRun]:
    runs = host.api.each(CheckRun, f"commits/{commit}/check-runs", "check_runs", check_name=name, filter="all")
    return (run for run in runs if run.name == name)


def _statuses(host: Host, pull: Pull, links: Links, commit: str) -> list[Status]:
    """Ours, from the newest to at least the first with a seal. Mostly GraphQL has told all that already."""
    newest = links.statuses.get(commit)
    if newest and links.is_ours(newest.creator) and _seal(newest, pull):
        return [newest]
    return our_statuses(host, links, commit)


def _seal(status: Status, pull: Pull) -> Seal | None:
    seal = Seal.on(status)
    return seal if seal and seal.pull == pull.number else None


def _candidates(head: str, links: Links, other_heads: Callable[[], Iterable[str]]) -> Iterator[str]:
    known = list(links.statuses) or [head]
    yield from known
    yield from (commit for commit in dict.fromkeys(other_heads()) if commit not in known)


def _record(host: Host, seal: Seal) -> Record | None:
    with unless_absent():
        for run in check_runs(host, seal.commit, host.job.check_name) if seal.digest else ():
            if digest(run.output.text) == seal.digest:
                return Record.from_text(run.output.text)
    return None


def _opened(host: Host, latest: Status | None, seal: Seal, shown_at: datetime | None) -> Ledger:
    if not (record := _record(host, seal)):
        return Ledger(latest, seal, None, Memory(lost=seal.promises))
    showings = tuple(replace(showing, at=showing.at or shown_at) for showing in record.memory.showings)
    judgement = record.judgement if seal.setting else None
    return Ledger(latest, seal, replace(record, judgement=judgement), replace(record.memory, showings=showings))

"""One pull request, with everything that is read about it before it is judged."""

from dataclasses import dataclass
from functools import cached_property

from iffgate.facts.intent import Task
from iffgate.github.agents import recognise
from iffgate.github.api import ApiError
from iffgate.github.host import Host
from iffgate.github.ledger import Ledger, read_ledger
from iffgate.github.links import Links, read_links
from iffgate.github.models import Pull
from iffgate.github.record import Basis, Judgement, digest
from iffgate.github.task import Assignment, read_assignment
from iffgate.github.thread import Thread
from iffgate.policy import Policy


@dataclass(frozen=True)
class Case:
    pull: Pull
    policy: Policy
    links: Links
    assignment: Assignment
    thread: Thread
    ledger: Ledger
    blind: ApiError | None = None
    """The refusal that kept the ledger or the links from being read."""

    @cached_property
    def task(self) -> Task | None:
        return self.assignment.task

    @cached_property
    def basis(self) -> Basis:
        return basis_of(self.pull, self.policy, digest(self.task))

    @property
    def recorded(self) -> Judgement | None:
        """The last judgement, if all that it stood on still stands."""
        record = self.ledger.record
        return record.judgement if record and record.basis == self.basis else None


def basis_of(pull: Pull, policy: Policy, task_digest: str) -> Basis:
    description = digest(pull.body, recognise(pull, policy))
    return Basis(pull.number, pull.base.ref, pull.head.sha, digest(policy), description, task_digest)


def open_case(host: Host, pull: Pull) -> Case:
    policy = host.policy(pull.base.ref, pull.base.sha)
    links = read_links(host, pull)
    assignment = read_assignment(host, pull, links)
    thread = Thread(host, pull, links)
    event = host.job.event
    pushed_over = [event.before] if event.pull_request and event.before else []
    try:
        ledger = read_ledger(host, pull, links, lambda: [*thread.last_heads(), *pushed_over])
    except ApiError as error:
        if not error.refused:
            raise
        return Case(pull, policy, links, assignment, thread, Ledger(), blind=error)
    return Case(pull, policy, links, assignment, thread, ledger, blind=links.refusal)

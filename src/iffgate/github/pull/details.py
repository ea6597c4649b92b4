"""One pull request, with everything that is read about it before it is judged."""

from dataclasses import dataclass
from functools import cached_property

from iffgate.core.facts.intent import Task
from iffgate.core.policy import Policy
from iffgate.github.client.api import ApiError
from iffgate.github.client.context import Host
from iffgate.github.client.graphql import Links, read_links
from iffgate.github.client.models import Pull
from iffgate.github.pull.agents import recognise
from iffgate.github.pull.comments import Thread
from iffgate.github.pull.task import Assignment, read_assignment
from iffgate.github.state.record import Basis, Judgement, digest
from iffgate.github.state.statuses import Ledger, read_ledger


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

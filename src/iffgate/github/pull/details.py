"""One pull request, with everything that is read about it before it is judged."""

from dataclasses import dataclass, replace
from functools import cached_property

from iffgate import __version__
from iffgate.core.facts.intent import Task
from iffgate.core.policy import Policy
from iffgate.core.verdict import Verdict
from iffgate.github.client.api import ApiError
from iffgate.github.client.context import Context
from iffgate.github.client.graphql import GraphFacts, read_graph_facts
from iffgate.github.client.models import Pull, User
from iffgate.github.pull.agents import recognise, requesters
from iffgate.github.pull.comments import CommentThread
from iffgate.github.pull.task import LinkedIssues, read_linked_issues
from iffgate.github.state import first_release
from iffgate.github.state.digests import digest, policy_digest
from iffgate.github.state.record import Basis, Judgement, Memory
from iffgate.github.state.statuses import History, read_history


@dataclass(frozen=True)
class PullDetails:
    context: Context
    pull: Pull
    policy: Policy
    graph: GraphFacts
    linked: LinkedIssues
    thread: CommentThread
    history: History
    read_refused: ApiError | None = None
    """Set where the token may not read the earlier statuses or the linked issues."""

    @cached_property
    def task(self) -> Task | None:
        return self.linked.task

    @cached_property
    def _requesters(self) -> list[User]:
        return [] if self.policy.github.author_may_accept else requesters(self.context, self.pull)

    def asked_the_agent(self, user: User) -> bool:
        """Whether this person had Copilot write the pull request, and so counts as its author."""
        return any(user.is_same(requester) for requester in self._requesters)

    @cached_property
    def basis(self) -> Basis:
        issues = [(name, issue.title, issue.body) for name, issue in self.linked.issues.items()]
        return basis_of(self.pull, self.policy, digest(issues))

    @property
    def recorded(self) -> Judgement | None:
        """The last judgement, if nothing that it depends on has changed."""
        record = self.history.record
        if not record:
            return None
        if record.written_by:
            return record.judgement if record.basis == self.basis else None
        if not record.judgement or record.basis != first_release_basis(self.pull, self.policy, self.task):
            return None
        return replace(record.judgement, had_baseline=not record.judgement.no_baseline)

    def memory_for(self, judgement: Judgement) -> Memory:
        """What earlier runs remembered, in the terms of this release's judgement."""
        record, recorded = self.history.record, self.recorded
        memory = self.history.memory
        if not record or not recorded or record.written_by == __version__ or recorded.runs != judgement.runs:
            return memory
        if not record.written_by:  # release 0.1 failed its job on every NO, and did not record that
            memory = replace(memory, test_job_failed=recorded.result.verdict is Verdict.NO)
        return memory.with_new_keys(recorded.result, judgement.result)


def basis_of(pull: Pull, policy: Policy, task_digest: str) -> Basis:
    description = digest(pull.description, recognise(pull, policy))
    return Basis(pull.number, pull.base.ref, pull.head.sha, policy_digest(policy), description, task_digest)


def first_release_basis(pull: Pull, policy: Policy, task: Task | None) -> Basis:
    """The basis as release 0.1 would have recorded it."""
    return replace(
        basis_of(pull, policy, first_release.task_digest(task)),
        policy=first_release.policy_digest(policy),
        description=digest(pull.body, recognise(pull, policy)),
    )


def unchanged_digests(pull: Pull, policy: Policy) -> set[str]:
    """Returns the values of `Basis.quick_digest` that mean that nothing has changed."""
    return {basis_of(pull, policy, "").quick_digest, first_release_basis(pull, policy, None).quick_digest}


def read_details(context: Context, pull: Pull) -> PullDetails:
    policy = context.policy(pull.base.ref, pull.base.sha)
    graph = read_graph_facts(context, pull)
    linked = read_linked_issues(context, pull, graph)
    thread = CommentThread(context, pull, graph)
    event = context.job.event
    pushed_over = [event.before] if event.pull_request and event.before else []
    try:
        history = read_history(context, pull, graph, lambda: [*thread.last_heads(), *pushed_over])
    except ApiError as error:
        if not error.refused:
            raise
        return PullDetails(context, pull, policy, graph, linked, thread, History(), read_refused=error)
    return PullDetails(context, pull, policy, graph, linked, thread, history, read_refused=graph.refusal)

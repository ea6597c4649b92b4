"""The first job of a challenge: the model writes tests for a pull request. It runs no code and posts nothing."""

from iffgate.driver import check
from iffgate.github.client.context import Context
from iffgate.github.client.graphql import read_graph_facts
from iffgate.github.pull.task import read_linked_issues
from iffgate.util.errors import UsageError

FILE_NAME = "iffgate-challenges.json"


def propose_challenges(context: Context) -> None:
    """Saves the tests, and names their file in the output `challenge-tests`."""
    job, in_event = context.job, context.job.event.pull_request
    if job.event_name != "pull_request" or not in_event:
        raise UsageError("`challenge: propose` runs on `pull_request`, where the next job has no secrets to reach")
    pull = context.pull(in_event.number)
    target = context.clone.tip(pull.base.ref, pull.base.sha)
    context.clone.merge_base(target, in_event.head.sha)  # fetches the history
    policy = context.policy(pull.base.ref, pull.base.sha)
    task = read_linked_issues(context, pull, read_graph_facts(context, pull)).task
    proposal = context.scratch / FILE_NAME
    with context.clone.opened_at(None) as folder:
        check(
            target,
            in_event.head.sha,
            config=policy,
            task=task,
            description_text=pull.description,
            model=job.inputs.model,
            model_url=job.inputs.model_url,
            model_key=job.inputs.model_key,
            folder=folder,
            propose_challenges=proposal,
        )
    job.set_output("challenge-tests", job.save(FILE_NAME, job.without_secrets(proposal.read_text(encoding="utf-8"))))

"""The Action: from the event to the pull requests that it concerns, and from their verdict to the job's outputs."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from iffgate.core.verdict import Verdict
from iffgate.github import queue
from iffgate.github.client.action_job import ActionJob, ChallengeJob, annotate
from iffgate.github.client.api import Api, ApiError
from iffgate.github.client.clone import Clone, HistoryMissing
from iffgate.github.client.context import Context
from iffgate.github.client.models import MergeGroup, Pull, WorkflowRun
from iffgate.github.flow import guarded, update_pull
from iffgate.github.propose import propose_challenges
from iffgate.github.publish.posting import JobResult
from iffgate.github.pull.approvals import COMMAND
from iffgate.github.reports import baseline
from iffgate.github.reports.ci import is_from
from iffgate.github.sweep import catch_up, sweep
from iffgate.github.workflows.names import is_relay
from iffgate.render import json, terminal
from iffgate.util.errors import UsageError
from iffgate.util.log import log
from iffgate.util.text import one_line


def run_action(environment: Mapping[str, str]) -> int:
    job = ActionJob.read(environment)
    with tempfile.TemporaryDirectory(prefix="iffgate-") as scratch, Clone(job, Path(scratch, "git")) as clone:
        context = Context(job, Api(job.api_url, job.inputs.github_token, job.repository), clone, Path(scratch))
        try:
            outcome = _handle(context)
        except (ApiError, HistoryMissing) as error:
            annotate("error", f"iffgate has no verdict: {job.without_secrets(str(error))}")
            return Verdict.MAYBE.exit_code
    _hand_back(job, outcome)
    return outcome.exit_code


def _handle(context: Context) -> JobResult:
    name, event = context.job.event_name, context.job.event
    if context.job.inputs.challenge == ChallengeJob.PROPOSE:
        propose_challenges(context)
        return JobResult()
    if event.merge_group:
        return _on_queue(context, event.merge_group)
    if event.pull_request:
        return sweep(context) if event.action == "closed" else _on_pull(context, event.pull_request)
    if event.workflow_run:
        return _on_run(context, event.workflow_run)
    if name == "issue_comment":
        return _on_comment(context)
    if name == "push":
        return _on_push(context)
    if name.startswith("pull_request") or name in ("merge_group", "workflow_run"):
        raise UsageError(f"the {name} event does not say what it is about")
    return sweep(context)


def _on_pull(context: Context, in_event: Pull) -> JobResult:
    """A rerun replays the old payload, so only the head is taken from it."""

    def work() -> JobResult:
        now = context.pull(in_event.number)
        if now.head.sha != in_event.head.sha and context.job.event_name == "pull_request":
            return update_pull(context, now.model_copy(update={"head": in_event.head}))
        return update_pull(context, now) if now.state == "open" else _nothing(f"#{now.number} is closed")

    outcome = guarded(context, in_event.head.sha, in_event.base.ref, work)
    return _with_catch_up(context, outcome, [in_event])


def _on_comment(context: Context) -> JobResult:
    event = context.job.event
    texts = f"{event.comment.body if event.comment else ''} {event.changes}"
    if not event.issue or event.issue.pull_request is None or COMMAND not in texts:
        return _nothing("the comment is no command on a pull request")
    if event.comment and event.comment.user.is_bot:
        return _nothing("the comment is a bot's")
    pull = context.pull(event.issue.number)
    return _update(context, [pull]) if pull.state == "open" else _nothing(f"#{pull.number} is closed")


def _on_run(context: Context, run: WorkflowRun) -> JobResult:
    if group := queue.group_of(run):
        return _on_queue(context, group)
    own_repository = run.head_repository.full_name in ("", context.job.repository)
    if run.event == "push" and own_repository and run.head_branch == context.job.default_branch:
        return sweep(context)
    of_branch = _pulls_of_branch(context, run)
    if pulls := _with_head_of(context, run, of_branch):
        return _update(context, pulls)
    if is_relay(run.name):  # a pull request was closed, and others may wait for it
        return sweep(context)
    return _with_catch_up(context, _nothing("no open pull request has the run's head"), of_branch)


def _pulls_of_branch(context: Context, run: WorkflowRun) -> list[Pull]:
    """Looks them up, since the run's own list of pull requests is empty for a fork."""
    owner = (run.head_repository.full_name or context.job.repository).partition("/")[0]
    listed = context.api.each(Pull, "pulls", state="open", head=f"{owner}:{run.head_branch}")
    return [pull for pull in listed if is_from(run, pull.head)]


def _with_head_of(context: Context, run: WorkflowRun, of_branch: Sequence[Pull]) -> list[Pull]:
    pulls = [pull for pull in of_branch if pull.head.sha == run.head_sha]
    if pulls or run.event != "pull_request_review":
        return pulls
    # The run for a review of a fork's pull request may name the base repository as its head's.
    return [pull for pull in context.api.each(Pull, "pulls", state="open") if pull.head.sha == run.head_sha]


def _on_push(context: Context) -> JobResult:
    job = context.job
    branch = (job.event.ref or job.variable("GITHUB_REF")).removeprefix("refs/heads/")
    if branch.startswith("refs/"):
        return _nothing("a tag has no pull request")
    if branch != job.default_branch:
        return sweep(context, branch)
    if (job.inputs.tests or job.inputs.lint) and not context.is_separate:
        baseline.keep(context, job.variable("GITHUB_SHA"))
    return sweep(context)


def _on_queue(context: Context, group: MergeGroup) -> JobResult:
    return guarded(context, group.head_sha, queue.target_of(group), partial(queue.judge_queue, context, group))


def _update(context: Context, pulls: Sequence[Pull]) -> JobResult:
    outcomes = [guarded(context, pull.head.sha, pull.base.ref, partial(update_pull, context, pull)) for pull in pulls]
    worst = max(outcomes, key=lambda each: (each.exit_code, each.result.verdict.severity if each.result else 0))
    return _with_catch_up(context, worst, pulls)


def _with_catch_up(context: Context, outcome: JobResult, done: Sequence[Pull]) -> JobResult:
    """Any event also repairs the pull requests whose own event was lost, unless this run could not post."""
    if outcome.exit_code not in (0, Verdict.NO.exit_code) or context.job.is_for_a_fork:
        return outcome
    repairs = catch_up(context, {pull.number for pull in done})
    return replace(outcome, summary="\n\n".join(filter(None, [outcome.summary, repairs])))


def _nothing(why: str) -> JobResult:
    log.info("nothing to do: %s", why)
    return JobResult()


def _hand_back(job: ActionJob, outcome: JobResult) -> None:
    if outcome.summary:
        job.add_summary(outcome.summary)
    if result := outcome.result:
        print(terminal.render(result))
        file_name = re.sub(r"\W+", "-", job.inputs.name) + "-result.json"
        job.set_output("verdict", result.verdict)
        job.set_output("reason", one_line(result.reason, 1000))
        job.set_output("result", job.save(file_name, json.render(result)))

"""The Action: from the event to the pull requests that it concerns, and from their verdict to the job's outputs."""

import logging
import re
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from iffgate.core.verdict import Verdict
from iffgate.github import queue
from iffgate.github.client.action_job import ActionJob, annotate
from iffgate.github.client.api import Api, ApiError
from iffgate.github.client.clone import Clone, HistoryMissing
from iffgate.github.client.context import Context
from iffgate.github.client.models import MergeGroup, Pull, WorkflowRun
from iffgate.github.flow import guarded, update_pull
from iffgate.github.publish.posting import JobResult
from iffgate.github.pull.approvals import COMMAND
from iffgate.github.reports import baseline
from iffgate.github.reports.ci import RELAY, is_from
from iffgate.github.sweep import sweep
from iffgate.render import json, terminal
from iffgate.util.errors import UsageError
from iffgate.util.text import one_line

log = logging.getLogger("iffgate")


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


def _on_pull(context: Context, then: Pull) -> JobResult:
    """A rerun replays the old payload, so only the head comes from it."""

    def turn() -> JobResult:
        now = context.pull(then.number)
        if now.head.sha != then.head.sha and context.job.event_name == "pull_request":
            return update_pull(context, now.model_copy(update={"head": then.head}))
        return update_pull(context, now) if now.state == "open" else _nothing(f"#{now.number} is closed")

    return guarded(context, then.head.sha, then.base.ref, turn)


def _on_comment(context: Context) -> JobResult:
    event = context.job.event
    texts = f"{event.comment.body if event.comment else ''} {event.changes}"
    if not event.issue or event.issue.pull_request is None or COMMAND not in texts:
        return _nothing("the comment is no command on a pull request")
    if event.comment and event.comment.user.is_bot:
        return _nothing("the comment is a bot's")
    pull = context.pull(event.issue.number)
    return _turn_of(context, pull) if pull.state == "open" else _nothing(f"#{pull.number} is closed")


def _on_run(context: Context, run: WorkflowRun) -> JobResult:
    if group := queue.group_of(run):
        return _on_queue(context, group)
    own_repository = run.head_repository.full_name in ("", context.job.repository)
    if run.event == "push" and own_repository and run.head_branch == context.job.default_branch:
        return sweep(context)
    outcomes = [_turn_of(context, pull) for pull in _pulls_of(context, run)]
    if outcomes:
        return max(outcomes, key=lambda outcome: outcome.exit_code)
    # The relay also runs when a pull request is closed, and others may wait for that one.
    return sweep(context) if run.name == RELAY else _nothing("no open pull request has the run's head")


def _pulls_of(context: Context, run: WorkflowRun) -> list[Pull]:
    """By branch, since the run's own list of pull requests is empty for a fork."""
    owner = (run.head_repository.full_name or context.job.repository).partition("/")[0]
    listed = context.api.each(Pull, "pulls", state="open", head=f"{owner}:{run.head_branch}")
    pulls = [pull for pull in listed if pull.head.sha == run.head_sha and is_from(run, pull.head)]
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


def _turn_of(context: Context, pull: Pull) -> JobResult:
    return guarded(context, pull.head.sha, pull.base.ref, partial(update_pull, context, pull))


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

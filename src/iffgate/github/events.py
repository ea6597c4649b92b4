"""The Action: from the event to the pull requests that it concerns, and from their verdict to the job's outputs."""

import logging
import re
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from iffgate.core.verdict import Verdict
from iffgate.github import queue
from iffgate.github.client.action_job import Job, annotate
from iffgate.github.client.api import Api, ApiError
from iffgate.github.client.clone import Clone, HistoryMissing
from iffgate.github.client.context import Host
from iffgate.github.client.models import MergeGroup, Pull, Run
from iffgate.github.flow import guarded, take_turn
from iffgate.github.publish.posting import Ending
from iffgate.github.pull.approvals import COMMAND
from iffgate.github.reports import baseline
from iffgate.github.reports.ci import RELAY, is_from
from iffgate.github.sweep import sweep
from iffgate.render import json, terminal
from iffgate.util.errors import UsageError
from iffgate.util.text import one_line

log = logging.getLogger("iffgate")


def run_action(environment: Mapping[str, str]) -> int:
    job = Job.read(environment)
    with tempfile.TemporaryDirectory(prefix="iffgate-") as scratch, Clone(job, Path(scratch, "git")) as clone:
        host = Host(job, Api(job.api_url, job.inputs.github_token, job.repository), clone, Path(scratch))
        try:
            ending = _handle(host)
        except (ApiError, HistoryMissing) as error:
            annotate("error", f"iffgate has no verdict: {job.without_secrets(str(error))}")
            return Verdict.MAYBE.exit_code
    _hand_back(job, ending)
    return ending.exit_code


def _handle(host: Host) -> Ending:
    name, event = host.job.event_name, host.job.event
    if event.merge_group:
        return _on_queue(host, event.merge_group)
    if event.pull_request:
        return sweep(host) if event.action == "closed" else _on_pull(host, event.pull_request)
    if event.workflow_run:
        return _on_run(host, event.workflow_run)
    if name == "issue_comment":
        return _on_comment(host)
    if name == "push":
        return _on_push(host)
    if name.startswith("pull_request") or name in ("merge_group", "workflow_run"):
        raise UsageError(f"the {name} event does not say what it is about")
    return sweep(host)


def _on_pull(host: Host, then: Pull) -> Ending:
    """A rerun replays the old payload, so only the head comes from it."""

    def turn() -> Ending:
        now = host.pull(then.number)
        if now.head.sha != then.head.sha and host.job.event_name == "pull_request":
            return take_turn(host, now.model_copy(update={"head": then.head}))
        return take_turn(host, now) if now.state == "open" else _nothing(f"#{now.number} is closed")

    return guarded(host, then.head.sha, then.base.ref, turn)


def _on_comment(host: Host) -> Ending:
    event = host.job.event
    texts = f"{event.comment.body if event.comment else ''} {event.changes}"
    if not event.issue or event.issue.pull_request is None or COMMAND not in texts:
        return _nothing("the comment is no command on a pull request")
    if event.comment and event.comment.user.is_bot:
        return _nothing("the comment is a bot's")
    pull = host.pull(event.issue.number)
    return _turn_of(host, pull) if pull.state == "open" else _nothing(f"#{pull.number} is closed")


def _on_run(host: Host, run: Run) -> Ending:
    if group := queue.group_of(run):
        return _on_queue(host, group)
    own_repository = run.head_repository.full_name in ("", host.job.repository)
    if run.event == "push" and own_repository and run.head_branch == host.job.default_branch:
        return sweep(host)
    endings = [_turn_of(host, pull) for pull in _pulls_of(host, run)]
    if endings:
        return max(endings, key=lambda ending: ending.exit_code)
    # The relay also runs when a pull request is closed, and others may wait for that one.
    return sweep(host) if run.name == RELAY else _nothing("no open pull request has the run's head")


def _pulls_of(host: Host, run: Run) -> list[Pull]:
    """By branch, since the run's own list of pull requests is empty for a fork."""
    owner = (run.head_repository.full_name or host.job.repository).partition("/")[0]
    listed = host.api.each(Pull, "pulls", state="open", head=f"{owner}:{run.head_branch}")
    pulls = [pull for pull in listed if pull.head.sha == run.head_sha and is_from(run, pull.head)]
    if pulls or run.event != "pull_request_review":
        return pulls
    # The run for a review of a fork's pull request may name the base repository as its head's.
    return [pull for pull in host.api.each(Pull, "pulls", state="open") if pull.head.sha == run.head_sha]


def _on_push(host: Host) -> Ending:
    job = host.job
    branch = (job.event.ref or job.variable("GITHUB_REF")).removeprefix("refs/heads/")
    if branch.startswith("refs/"):
        return _nothing("a tag has no pull request")
    if branch != job.default_branch:
        return sweep(host, branch)
    if (job.inputs.tests or job.inputs.lint) and not host.is_separate:
        baseline.keep(host, job.variable("GITHUB_SHA"))
    return sweep(host)


def _on_queue(host: Host, group: MergeGroup) -> Ending:
    return guarded(host, group.head_sha, queue.target_of(group), partial(queue.judge_queue, host, group))


def _turn_of(host: Host, pull: Pull) -> Ending:
    return guarded(host, pull.head.sha, pull.base.ref, partial(take_turn, host, pull))


def _nothing(why: str) -> Ending:
    log.info("nothing to do: %s", why)
    return Ending()


def _hand_back(job: Job, ending: Ending) -> None:
    if ending.summary:
        job.add_summary(ending.summary)
    if result := ending.result:
        print(terminal.render(result))
        file_name = re.sub(r"\W+", "-", job.inputs.name) + "-result.json"
        job.set_output("verdict", result.verdict)
        job.set_output("reason", one_line(result.reason, 1000))
        job.set_output("result", job.save(file_name, json.render(result)))

"""Merge queues: the queue's commit is judged on its own reports, and keeps what people lifted on the pull request."""

import re
from dataclasses import replace

from iffgate.core.verdict import Verdict
from iffgate.github.client.api import unless_absent
from iffgate.github.client.context import Context
from iffgate.github.client.models import Branch, MergeGroup, Pull, WorkflowRun
from iffgate.github.final_verdict import final_verdict
from iffgate.github.publish import wording
from iffgate.github.publish.posting import JobResult
from iffgate.github.publish.writes import CommitWriter
from iffgate.github.pull.details import PullDetails, read_details
from iffgate.github.reports import sources
from iffgate.github.reports.ci import read_ci
from iffgate.github.reports.sources import Commits
from iffgate.github.run_gate import Requirements, judge
from iffgate.github.state.record import Memory
from iffgate.render.markdown import inline
from iffgate.util.text import some

_QUEUE_BRANCH = re.compile(r"(?:refs/heads/)?gh-readonly-queue/(.+)/pr-(\d+)-([0-9a-f]+)")
_NEXT_STEP = (
    "the queue cannot wait, so this commit leaves it. Settle the findings on the pull request and queue it again."
)


def group_of(run: WorkflowRun) -> MergeGroup | None:
    """Returns the merge group of a workflow run, which only its branch's name tells."""
    found = _QUEUE_BRANCH.fullmatch(run.head_branch) if run.event == "merge_group" else None
    if not found or len(found[3]) < 40:
        return None
    return MergeGroup(head_sha=run.head_sha, head_ref=run.head_branch, base_sha=found[3], base_ref=found[1])


def target_of(group: MergeGroup) -> str:
    return group.base_ref.removeprefix("refs/heads/")


def judge_queue(context: Context, group: MergeGroup) -> JobResult:
    job = context.job
    head = Branch(ref=group.head_ref.removeprefix("refs/heads/"), sha=group.head_sha)
    commits = Commits(head, Branch(ref=target_of(group), sha=group.base_sha))
    policy = context.policy(commits.base.ref, group.base_sha)
    if job.event.merge_group:
        source = sources.from_workspace(context, commits)
    elif (ci := read_ci(context, head, ("merge_group",))).unfinished:
        return JobResult(summary=f"⏳ Waiting for {inline(some(ci.unfinished))}.")
    else:
        source = sources.from_artifacts(context, commits, ci)
    pull = _queued_pull(context, group)
    details = read_details(context, pull) if pull else None
    if details and details.read_refused:
        raise details.read_refused
    requirements = (
        Requirements(policy, pull, details.task, details.history.memory.agent) if details else Requirements(policy)
    )
    judgement, _ = judge(context, commits, requirements, source)
    result = final_verdict(context, details, judgement, _carried(details)).result if details else judgement.result

    pass_or_fail = Verdict.YES if result.verdict is Verdict.YES else Verdict.NO
    writer, headline = CommitWriter(context, head.sha), wording.headline(result, policy)
    report = wording.report(job, policy, result, _NEXT_STEP, [])
    run = writer.check_run(
        job.check_name, wording.conclusion(pass_or_fail, policy), headline, report, "", result.findings
    )
    posted = writer.status(wording.state(pass_or_fail, policy), headline, link=run.html_url if run else "")
    lets_pass = policy.github.advisory or (posted and not context.is_test_job)
    exit_code = 0 if lets_pass else result.verdict.exit_code
    return JobResult(exit_code, result, "\n\n".join([report, *writer.failures]))


def _queued_pull(context: Context, group: MergeGroup) -> Pull | None:
    if found := _QUEUE_BRANCH.fullmatch(group.head_ref):
        with unless_absent():
            return context.pull(int(found[2]))
    return None


def _carried(details: PullDetails) -> Memory:
    """Approvals and accepts carry over only from a verdict on the pull request's present head."""
    memory, record = details.history.memory, details.history.record
    if record and (record.basis.head, record.basis.target) == (details.pull.head.sha, details.pull.base.ref):
        return memory
    return replace(memory, heads=(), showings=(), earlier_commands=None)

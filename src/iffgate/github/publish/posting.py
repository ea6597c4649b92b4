"""Posts a verdict: the review request, the check run with its record, the status, and the comment."""

from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import quote

from iffgate import __version__
from iffgate.core.verdict import Result, Verdict
from iffgate.github.client.api import unless_absent
from iffgate.github.client.context import Context
from iffgate.github.final_verdict import FinalVerdict
from iffgate.github.publish import wording
from iffgate.github.publish.reviewers import request_review, reviewers_for
from iffgate.github.publish.writes import CommitWriter
from iffgate.github.pull.details import PullDetails
from iffgate.github.state.digests import digest
from iffgate.github.state.record import Memory, VerdictRecord
from iffgate.github.state.statuses import Seal
from iffgate.render.markdown import inline
from iffgate.util.text import some


@dataclass(frozen=True)
class JobResult:
    """What the job hands back to its workflow."""

    exit_code: int = 0
    result: Result | None = None
    summary: str = ""
    """Markdown for the job's page."""


def publish(context: Context, details: PullDetails, final: FinalVerdict) -> JobResult:
    job, policy, result = context.job, details.policy, final.result
    writer = CommitWriter(context, details.pull.head.sha)
    memory, review_notices = _ask(writer, details, final)
    if policy.github.labels:
        _label(writer, details, result.verdict)
    in_test_job = context.is_test_job and job.event.is_about(details.pull)
    fails_job = in_test_job and result.verdict is Verdict.NO and not policy.github.advisory
    if in_test_job:
        memory = replace(memory, test_job_failed=fails_job)
    next_step = wording.next_step(context, details, final)
    notices = [*final.notices, *review_notices, *wording.left_to_do(context, final, memory)]

    def report(*, whole: bool) -> str:
        background = wording.background(final, whole=whole)
        return wording.report(job, policy, result, next_step, [*notices, *background, *writer.failures])

    record = VerdictRecord(written_by=__version__, basis=details.basis, judgement=final.judgement, memory=memory)
    text, headline = record.to_text() or "", wording.headline(result, policy)
    conclusion = wording.conclusion(result.verdict, policy)
    run = writer.check_run(job.check_name, conclusion, headline, report(whole=True), text, result.findings)
    seal = _seal(record, digest(text) if run and text else "", final)
    post_status = partial(
        writer.status, wording.state(result.verdict, policy), headline, seal, run.html_url if run else ""
    )
    # The worst that can happen is an older status left standing, which is worth a second try.
    posted = post_status() or (details.history.latest is not None and post_status())
    write_comment = partial(details.thread.write, report(whole=False), notify=wording.calls_agent(details, final))
    writer.attempt("post the comment", "pull-requests", write_comment)
    lets_pass = policy.github.advisory or (posted and not fails_job)
    return JobResult(0 if lets_pass else result.verdict.exit_code, result, report(whole=True))


def _seal(record: VerdictRecord, stored: str, final: FinalVerdict) -> Seal:
    waits = bool(record.memory.dependencies) or any(f.verdict is Verdict.IFF for f in final.judgement.result.findings)
    links_digest = record.memory.lost or record.memory.links_digest
    return Seal(record.basis.pull, record.basis.head, stored, links_digest, record.basis.quick_digest, waits)


def _ask(writer: CommitWriter, details: PullDetails, final: FinalVerdict) -> tuple[Memory, list[str]]:
    """Asks only when there is something that nobody has been asked to look at. Returns notices too."""
    memory, topics = final.memory, final.for_a_person
    if details.pull.draft or not topics:
        return memory, []
    names = reviewers_for(writer.context, details, final)
    if not names:
        return memory, ["Nobody was asked to review: name `reviewers` in the policy, or add CODEOWNERS."]
    if set(topics) <= set(memory.asked):
        return memory, []
    refused = writer.attempt(
        "request a review", "pull-requests", lambda: request_review(writer.context, details.pull, names)
    )
    if refused is None:
        return memory, []
    notice = f"GitHub would not ask {inline(some(refused))}: a reviewer needs access, and a team needs an App's token."
    asked = tuple(dict.fromkeys((*topics, *memory.asked)))[: len(topics) + 100]
    return replace(memory, asked=asked), [notice] if refused else []


def _label(writer: CommitWriter, details: PullDetails, verdict: Verdict) -> None:
    api, path = writer.context.api, f"issues/{details.pull.number}/labels"

    def remove(name: str) -> None:
        with unless_absent():
            api.send("DELETE", f"{path}/{quote(name, safe='')}")

    for each in Verdict:
        name = f"{writer.context.job.inputs.name}: {each}"
        if each is verdict and not details.pull.has_label(name):
            add = partial(api.send, "POST", path, {"labels": [name]})
            writer.attempt(f"set the label `{name}`, which must exist unless the job may create it", "issues", add)
        elif each is not verdict and details.pull.has_label(name):
            writer.attempt(f"remove the label `{name}`", "pull-requests", partial(remove, name))

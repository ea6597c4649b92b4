"""Posts a ruling: the review request, the check run with its record, the status that seals it, and the comment."""

from dataclasses import dataclass, replace
from urllib.parse import quote

from iffgate.core.verdict import Result, Verdict
from iffgate.github.client.api import unless_absent
from iffgate.github.client.context import Host
from iffgate.github.final_verdict import Ruling
from iffgate.github.publish import wording
from iffgate.github.publish.reviewers import request_review, reviewers_for
from iffgate.github.publish.writes import Writer, annotate_in_log
from iffgate.github.pull.details import Case
from iffgate.github.state.record import Memory, Record, digest
from iffgate.github.state.statuses import Seal
from iffgate.render.markdown import inline
from iffgate.util.text import some


@dataclass(frozen=True)
class Ending:
    """How one change's turn ended."""

    exit_code: int = 0
    result: Result | None = None
    summary: str = ""
    """Markdown for the job's page."""


def publish(host: Host, case: Case, ruling: Ruling) -> Ending:
    job, policy, result = host.job, case.policy, ruling.result
    writer = Writer(host, case.pull.head.sha)
    memory, unasked = _ask(writer, case, ruling)
    next_step = wording.next_step(host, case, ruling)
    missing = [wording.no_baseline(ruling.judgement.no_baseline)] if ruling.judgement.no_baseline else []
    is_compared = any(c.verdict is Verdict.NO for c in result.criteria if c.id in ("tests", "lint"))

    def report(*, whole: bool = False) -> str:
        notices = [*ruling.notices, *unasked, *(missing if whole or is_compared else ()), *writer.failures]
        return wording.report(job, policy, result, next_step, notices)

    record = Record(basis=case.basis, judgement=ruling.judgement, memory=memory)
    text, headline = record.to_text() or "", wording.headline(result, policy)
    conclusion = wording.conclusion(result.verdict, policy)
    run = writer.check_run(job.check_name, conclusion, headline, report(whole=True), text, result.findings)
    if not run:
        annotate_in_log(result.findings)
    seal = _seal(record, digest(text) if run and text else "", ruling)
    status = wording.state(result.verdict, policy), headline, seal, run.html_url if run else ""
    # The worst that can happen is an older status left standing, which is worth a second try.
    posted = writer.status(*status) or (case.ledger.latest is not None and writer.status(*status))
    if policy.github.labels:
        writer.attempt("set the label", "pull-requests", lambda: _label(host, case, result.verdict))
    notify = wording.calls_agent(case, ruling)
    writer.attempt("post the comment", "pull-requests", lambda: case.thread.write(report(), notify=notify))
    lets_pass = policy.github.advisory or (posted and result.verdict is not Verdict.NO)
    return Ending(0 if lets_pass else result.verdict.exit_code, result, report(whole=True))


def _seal(record: Record, stored: str, ruling: Ruling) -> Seal:
    waits = bool(record.memory.dependencies) or any(f.verdict is Verdict.IFF for f in ruling.judgement.result.findings)
    promises = record.memory.lost or record.memory.promises
    return Seal(record.basis.pull, record.basis.head, stored, promises, record.basis.setting, waits)


def _ask(writer: Writer, case: Case, ruling: Ruling) -> tuple[Memory, list[str]]:
    """Asks only when there is something that nobody has been asked to look at. Returns notices too."""
    memory, topics = ruling.memory, ruling.for_a_person
    if case.pull.draft or not topics:
        return memory, []
    names = reviewers_for(writer.host, case, ruling)
    if not names:
        return memory, ["Nobody was asked to review: name `reviewers` in the policy, or add CODEOWNERS."]
    if set(topics) <= set(memory.asked):
        return memory, []
    refused = writer.attempt("request a review", "pull-requests", lambda: request_review(writer.host, case.pull, names))
    if refused is None:
        return memory, []
    notice = f"GitHub would not ask {inline(some(refused))}: a reviewer needs access, and a team needs an App's token."
    asked = tuple(dict.fromkeys((*topics, *memory.asked)))[: len(topics) + 100]
    return replace(memory, asked=asked), [notice] if refused else []


def _label(host: Host, case: Case, verdict: Verdict) -> None:
    path = f"issues/{case.pull.number}/labels"
    for each in Verdict:
        name = f"{host.job.inputs.name}: {each}"
        if each is verdict and not case.pull.has_label(name):
            host.api.send("POST", path, {"labels": [name]})
        elif each is not verdict and case.pull.has_label(name):
            with unless_absent():
                host.api.send("DELETE", f"{path}/{quote(name, safe='')}")

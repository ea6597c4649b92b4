"""Calls the gate itself, as `iffgate check` does."""

import json
from dataclasses import dataclass, replace
from typing import Any

from iffgate.core.evidence import Evidence
from iffgate.core.facts.ci import CiFacts
from iffgate.core.facts.intent import Task
from iffgate.core.policy import Policy
from iffgate.driver import check
from iffgate.github.client.action_job import ChallengeJob, Inputs
from iffgate.github.client.clone import HistoryMissing
from iffgate.github.client.context import Context
from iffgate.github.client.models import Pull
from iffgate.github.pull.agents import recognise
from iffgate.github.pull.relay import relay_findings
from iffgate.github.reports import baseline
from iffgate.github.reports.sources import Commits, ReportSource
from iffgate.github.state.digests import digest
from iffgate.github.state.record import Judgement, KeptReports
from iffgate.judge.gate import NOT_JUDGED, with_findings, with_levels
from iffgate.render.json import from_data, to_data
from iffgate.util.log import log

_PATHS_KEPT = 50
_STEPS_KEPT = 10


@dataclass(frozen=True)
class Requirements:
    """What a change is held to."""

    policy: Policy
    pull: Pull | None = None
    task: Task | None = None
    agent: str | None = None
    """The one that an earlier run recognised. Wiping the traces later does not undo that."""


def judge(
    context: Context, commits: Commits, requirements: Requirements, source: ReportSource
) -> tuple[Judgement, Evidence]:
    """Returns the gate's result with what a record needs beside it, and the evidence that it was judged on."""
    inputs, pull = context.job.inputs, requirements.pull
    target, head, merge_base = _target_head_and_base(context, commits, source)
    tested_base = source.tested_base or merge_base
    wants_baseline = bool(inputs.tests or inputs.lint or source.reports) and not (inputs.base_tests or inputs.base_lint)
    base_reports = source.base_reports if wants_baseline else None
    if wants_baseline and not source.from_ci:
        base_reports = baseline.kept(context, tested_base)
    messages = context.clone.git.text("log", "--max-count=250", "--format=%B", f"{merge_base}..{head}")
    agent = (recognise(pull, requirements.policy, messages) if pull else None) or requirements.agent
    seen: list[Evidence] = []
    with context.clone.opened_at(source.folder) as folder:
        result = check(
            target,
            head,
            config=requirements.policy,
            task=requirements.task,
            description_text=pull.description if pull else "",
            reports=source.reports,
            base_reports=base_reports,
            model=inputs.model,
            model_url=inputs.model_url,
            model_key=inputs.model_key,
            folder=folder,
            ci=CiFacts(source.failed_steps, source.tested_merge, agent),
            on_evidence=seen.append,
            **(_report_arguments(inputs, commits) if source.folder else {}),
        )
    evidence = seen[0]
    unread = [NOT_JUDGED.finding(problem, "every report is read") for problem in source.problems]
    result = with_findings(replace(result, head=commits.head.sha), "tests", unread)
    about_relay = with_levels(relay_findings(evidence.change), requirements.policy, by_agent=agent is not None)
    result = with_findings(result, "guardrails", about_relay)
    has_reports = evidence.reports.tests or evidence.reports.lint
    judgement = Judgement(
        from_data(json.loads(context.job.without_secrets(json.dumps(to_data(result))))),
        diff=digest(commits.base.ref, evidence.change.fingerprint, evidence.change.unread and head),
        paths=tuple(file.path for file in evidence.change.files[:_PATHS_KEPT] if file.path.isprintable()),
        agent=agent,
        runs=source.runs,
        no_baseline=tested_base if wants_baseline and has_reports and not base_reports else "",
        reports=_to_keep(context, source, evidence, tested_base),
        failed_steps=source.failed_steps[:_STEPS_KEPT],
        artifact_globs=inputs.report_globs if source.has_artifacts else (),
        had_baseline=bool(base_reports),
    )
    return judgement, evidence


def _target_head_and_base(context: Context, commits: Commits, source: ReportSource) -> tuple[str, str, str]:
    """The target, the head and their merge base."""
    base, head = commits.base, commits.head.sha
    target = context.clone.tip(base.ref, base.sha) if commits.pull else base.sha
    try:
        return target, head, context.clone.merge_base(target, head)
    except HistoryMissing:
        if not (source.tested_merge and source.tested_base and context.clone.git.find_commit(source.tested_base)):
            raise
        # Between the test merge and its first parent lies the pull request's own change, and nothing else.
        log.warning("the history could not be fetched, so line numbers are those of the test merge")
        return source.tested_base, source.tested_merge, source.tested_base


def _report_arguments(inputs: Inputs, commits: Commits) -> dict[str, Any]:
    """Returns the arguments that tell `check` which reports and evidence to judge.

    `challenge` is among them since it must never go without `evidence`: `check` would then run the change's code.
    """
    names = ("tests", "lint", "coverage", "base_tests", "base_lint", "evidence")
    # A merge queue's commit is not challenged, since its pull request already was.
    challenge = inputs.challenge == ChallengeJob.JUDGE and commits.pull is not None
    return {name: getattr(inputs, name) for name in names} | {"challenge": challenge}


def _to_keep(context: Context, source: ReportSource, evidence: Evidence, tested_base: str) -> KeptReports | None:
    """Packs the reports for the record, unless there was more evidence: a later run would then judge on less."""
    inputs = context.job.inputs
    more = (inputs.evidence, inputs.model, inputs.model_key, inputs.base_tests, inputs.base_lint, evidence.crashes)
    if source.from_ci or source.problems or any(more):
        return None
    packed = baseline.pack(evidence.reports, context.job.without_secrets)
    return KeptReports(packed, source.failed_steps, tested_base) if packed else None

"""Writes to GitHub. One that fails stops none of the others, and leaves word of what to grant."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from iffgate.core.verdict import Finding, Verdict
from iffgate.github.client.action_job import annotate
from iffgate.github.client.api import ApiError
from iffgate.github.client.context import Context
from iffgate.github.client.models import CheckRun, CommitStatus
from iffgate.github.state.digests import digest
from iffgate.github.state.statuses import Seal, check_runs
from iffgate.util.text import cut_bytes, one_line, printable

T = TypeVar("T")

MAX_ANNOTATIONS = 200
_BATCH = 50
_LEVELS = {Verdict.NO: "failure", Verdict.MAYBE: "warning", Verdict.IFF: "warning", Verdict.YES: "notice"}


@dataclass
class CommitWriter:
    """Posts on one commit, and collects what could not be posted."""

    context: Context
    commit: str
    failures: list[str] = field(default_factory=list)
    """Markdown."""

    def attempt(self, what: str, permission: str, write: Callable[[], T]) -> T | None:
        try:
            return write()
        except ApiError as error:
            if error.refused or error.absent or (permission == "issues" and not error.transient):
                message = f"iffgate could not {what}: give the job `{permission}: write`.{self._fork_hint()}"
            else:
                message = f"iffgate could not {what}: GitHub answered {error.status or 'nothing'}."
            annotate("warning", f"{message} ({error})")
            self.failures.append(message)
            return None

    def status(self, state: str, description: str, seal: Seal | None = None, link: str = "") -> bool:
        api, job = self.context.api, self.context.job
        body = {
            "state": state,
            "context": job.inputs.name,
            "description": describe(description),
            "target_url": seal.added_to(link or job.run_url) if seal else link or job.run_url,
        }

        def find() -> CommitStatus | None:
            statuses = api.each(CommitStatus, f"commits/{self.commit}/statuses")
            latest = next((status for status in statuses if status.context == job.inputs.name), None)
            return latest if latest and latest.model_dump(include=set(body)) == body else None

        path = f"statuses/{self.commit}"
        return bool(self.attempt("post the status", "statuses", lambda: api.create(CommitStatus, path, body, find)))

    def check_run(
        self, name: str, conclusion: str, title: str, summary: str, text: str = "", findings: Sequence[Finding] = ()
    ) -> CheckRun | None:
        """Posts a check run, or else prints its findings in the job's log.

        It is created already completed, since the workflow token may not be allowed to complete it later.
        """
        api, job = self.context.api, self.context.job
        output = {"title": one_line(title, 255), "summary": summary, **({"text": text} if text else {})}
        annotations = [_annotation(finding) for finding in findings if finding.path][:MAX_ANNOTATIONS]
        identity = digest(job.run_url, job.number("GITHUB_RUN_ATTEMPT"), output)
        body = {
            "name": name,
            "head_sha": self.commit,
            "status": "completed",
            "conclusion": conclusion,
            "external_id": identity,
            "details_url": job.run_url,
            "output": {**output, "annotations": annotations[:_BATCH]},
        }

        def find() -> CheckRun | None:
            return next(
                (run for run in check_runs(self.context, self.commit, name) if run.external_id == identity), None
            )

        def add_the_rest(run: CheckRun) -> None:
            for start in range(_BATCH, len(annotations), _BATCH):
                more = {"output": {**output, "annotations": annotations[start : start + _BATCH]}}
                api.send("PATCH", f"check-runs/{run.id}", more, repeatable=False)  # annotations add up

        what = "post the check run, which later runs need for approvals and accepts"
        if run := self.attempt(what, "checks", lambda: api.create(CheckRun, "check-runs", body, find)):
            self.attempt("add every annotation", "checks", lambda: add_the_rest(run))
        else:
            _annotate_in_log(findings)
        return run

    def _fork_hint(self) -> str:
        if self.context.job.is_for_a_fork:
            return " A run for a fork cannot write; `iffgate init` sets up a workflow that can."
        return ""


def describe(text: str) -> str:
    """Text as a status can hold it: 140 characters, none of them beyond the basic plane."""
    return one_line(re.sub("[^\0-\uffff]", "\ufffd", text), 140)


def _annotation(finding: Finding) -> dict[str, Any]:
    line = max(finding.line or 1, 1)
    return {
        "path": finding.path,
        "start_line": line,
        "end_line": max(finding.end_line or line, line),
        "annotation_level": _LEVELS[finding.verdict],
        "title": one_line(finding.rule, 255),
        "message": cut_bytes(_message(finding), 4000),
        **({"raw_details": cut_bytes(printable(finding.detail), 16_000)} if finding.detail else {}),
    }


def _annotate_in_log(findings: Sequence[Finding]) -> None:
    """The runner shows ten of each level."""
    for level, verdicts in (("error", [Verdict.NO]), ("warning", [Verdict.MAYBE, Verdict.IFF])):
        for finding in [finding for finding in findings if finding.verdict in verdicts][:10]:
            annotate(level, _message(finding), file=finding.path, line=finding.line, title=finding.rule)


def _message(finding: Finding) -> str:
    outcome = f"Lifted: {finding.lifted}" if finding.lifted else f"Expected: {finding.expected}"
    return printable(f"{finding.observed}\n{outcome}")

"""The reports of the base, with no set-up: from the artifacts of its own CI run, or from where a push left them."""

import base64
import json
import lzma
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from iffgate.core.facts.reports import Reports
from iffgate.gather.reports.gather import find_reports, read_reports
from iffgate.github.client.api import if_offered
from iffgate.github.client.context import Context
from iffgate.github.client.models import Branch, WorkflowRun
from iffgate.github.publish.writes import CommitWriter
from iffgate.github.reports import artifacts
from iffgate.github.reports.ci import push_runs
from iffgate.github.state.record import MAX_BYTES
from iffgate.github.state.statuses import check_runs
from iffgate.util.text import count
from iffgate.util.validation import adapter_for

_HEADER = "iffgate reports 1\n"
_MAX_ENTRIES = 60_000
"""More never fit, and would take seconds to try."""
_MAX_UNPACKED_BYTES = 8 << 20


def pack(reports: Reports, without_secrets: Callable[[str], str]) -> str | None:
    """Reports as text for a check run; None if they do not fit."""
    entries = sum(len(report.passed) + len(report.cases) for report in reports.tests)
    entries += sum(len(lines) for report in reports.coverage for lines in report.files.values())
    if entries + sum(len(report.findings) for report in reports.lint) > _MAX_ENTRIES:
        return None
    data = without_secrets(json.dumps(asdict(reports), separators=(",", ":"))).encode()
    if len(data) > _MAX_UNPACKED_BYTES:
        return None
    text = _HEADER + base64.b64encode(lzma.compress(data, preset=4)).decode()
    return text if len(text) <= MAX_BYTES - 100 else None


def unpack(text: str) -> Reports | None:
    """Returns the reports that `pack` wrote, or None for any other text."""
    header, squeezed = "".join(_HEADER.split()), "".join(text.split())  # GitHub may change white space
    try:
        packed = base64.b64decode(squeezed.partition(header)[2].partition("```")[0])
        data = lzma.LZMADecompressor(memlimit=256 << 20).decompress(packed, _MAX_UNPACKED_BYTES)
        return adapter_for(Reports).validate_python(json.loads(data))
    except (ValueError, lzma.LZMAError, RecursionError):
        return None


def keep(context: Context, commit: str) -> None:
    """Leaves the workspace's reports on a commit of the default branch, for pull requests that merge with it."""
    reports = _read(context, context.job.workspace, commit)
    if not reports.tests and not reports.lint:
        return
    tests = tuple(replace(r, cases=tuple(replace(c, detail=c.detail[:500]) for c in r.cases)) for r in reports.tests)
    packed = pack(replace(reports, tests=tests), context.job.without_secrets)
    title = f"Kept {count(len(reports.tests) + len(reports.lint), 'report')}" if packed else "Too large to keep"
    summary = "Pull requests are compared with these results."
    if not packed:
        summary = "A check run cannot hold these results. The gate's own workflow reads them from artifacts instead."
    text = f"<details><summary>Packed results</summary>\n\n```\n{packed}\n```\n\n</details>" if packed else ""
    CommitWriter(context, commit).check_run(_name(context), "neutral", title, summary, text)


def kept(context: Context, commit: str) -> Reports | None:
    """Returns the reports that `keep` left on a commit."""
    texts = if_offered(lambda: [run.output.text for run in check_runs(context, commit, _name(context))])
    return next(filter(None, map(unpack, texts or ())), None)


def runs_at(context: Context, base: Branch) -> list[WorkflowRun]:
    """Returns the runs for the push of the base commit."""
    return [run for run in push_runs(context, base, head_sha=base.sha) if run.head_sha == base.sha]


def runs_before(context: Context, base: Branch, run: WorkflowRun) -> list[WorkflowRun]:
    """The runs of the last push to the base before `run` began, which is what GitHub merged with."""
    if not run.created_at:
        return []
    pushes = push_runs(context, base, created=f"<{run.created_at.isoformat()}")
    earlier = [push for push in pushes if push.created_at and push.created_at < run.created_at]
    last = max(earlier, key=lambda push: push.id, default=None)
    return [push for push in earlier if last and push.head_sha == last.head_sha]


def from_runs(
    context: Context, base_runs: Sequence[WorkflowRun], own_runs: Sequence[WorkflowRun], folder: Path
) -> Reports | None:
    """Returns the base's reports from its artifacts, or None if any is missing: old failures would then look new."""
    names = {run.name for run in own_runs}
    latest = {run.name: run for run in sorted(base_runs, key=lambda run: run.id) if run.name in names}.values()
    if any(run.conclusion not in ("success", "failure") for run in latest):
        return None
    globs = (*context.job.inputs.tests, *context.job.inputs.lint)
    found = artifacts.matching_artifacts(context, latest, globs)
    if not found or artifacts.unpack(context, found, globs, folder):
        return None
    return _read(context, folder, base_runs[0].head_sha)


def _read(context: Context, folder: Path, commit: str) -> Reports:
    files = find_reports({"tests": context.job.inputs.tests, "lint": context.job.inputs.lint}, folder)
    return read_reports(files, context.clone.tree(commit))


def _name(context: Context) -> str:
    return f"{context.job.inputs.name} baseline"

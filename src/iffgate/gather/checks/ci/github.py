"""GitHub Actions: the jobs of each workflow, and of the workflows that it calls."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from iffgate.core.facts.settings import FOREIGN_WORKFLOW, Reach
from iffgate.gather.checks.catalogue import RUNTIMES
from iffgate.gather.checks.ci.matrix import (
    Row,
    RowChoice,
    combinations,
    platform_of,
    row_names,
    without_middle_versions,
)
from iffgate.gather.checks.ci.path_filters import path_filters
from iffgate.gather.checks.ci.scope import Scope
from iffgate.gather.checks.ci.steps import MAX_NESTING, secrets_in, step_scripts, title_of
from iffgate.gather.checks.ci.triggers import triggered
from iffgate.gather.checks.formats import table
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.checks.script import Script
from iffgate.gather.checks.workflow import WORKFLOW_PATH, Workflow, WorkflowJob
from iffgate.util.records import replace
from iffgate.util.text import quoted

_RUNTIME = re.compile(rf"({'|'.join(RUNTIMES)})(?:[-_]version)?")


def scripts(project: ProjectFiles, choose_rows: RowChoice | None) -> Iterator[Script]:
    for path in workflow_paths(project):
        yield from scripts_of(project, path, choose_rows)


def workflow_paths(project: ProjectFiles) -> list[str]:
    """Leaves out agentic workflows: `NAME.lock.yml` is compiled from the prompt `NAME.md`, and is 100 kB of set-up."""
    paths = filter(WORKFLOW_PATH.fullmatch, project.in_folder(".github/workflows"))
    return [
        path for path in paths if f"{path.removesuffix('.lock.yml')}.md" not in project.paths or ".lock." not in path
    ]


def scripts_of(project: ProjectFiles, path: str, choose_rows: RowChoice | None = None) -> Sequence[Script]:
    return project.cached(_scripts_of, path, None) if choose_rows is None else _scripts_of(project, path, choose_rows)


def _scripts_of(project: ProjectFiles, path: str, choose_rows: RowChoice | None) -> list[Script]:
    if workflow := _workflow(project, path):
        script, ((_, github), *others) = triggered(Script(project, path, Reach.PULL_REQUEST), workflow)
        at = Scope(script, path, {"github": github, "inputs": {}}, choose_rows=choose_rows)
        return list(_jobs(at if choose_rows else replace(at, other_events=others), workflow))
    return []


def with_callers(project: ProjectFiles, paths: Sequence[str]) -> list[str]:
    """Returns these workflows, and those that may call them, directly or not."""
    found, waiting = set(paths), list(paths)
    while waiting:
        called = f"/{posixpath.basename(waiting.pop())}"
        callers = {path for path in workflow_paths(project) if called in (project.text(path) or "")} - found
        found |= callers
        waiting += callers
    return [path for path in workflow_paths(project) if path in found]


def _workflow(project: ProjectFiles, path: str) -> Workflow | None:
    document = project.document(path)
    return Workflow(table(document.data), document, (), path) if document else None


def _jobs(at: Scope, workflow: Workflow) -> Iterator[Script]:
    at = replace(at, path_filters=path_filters(workflow)).with_variables(workflow)
    summaries = {job: _needs(job, workflow) for job, keys in workflow.jobs.items() if _sums_up_others(keys)}
    for job in workflow.jobs.values():
        start = _awaited(at.changed(job=f"{at.path}: {job.id}"), job, workflow, summaries)
        start = start.noting(rows=row_names(job.matrix))
        if not job.runs_after_failure:
            for needed in sorted(_needs(job.id, workflow)):
                start = start.under_condition_of(workflow.jobs[needed])
        variants = (
            script
            for row in _rows(job, at.choose_rows)
            for script in _job(start if row is None else start.knowing(matrix=row), job, workflow)
        )
        yield from variants if at.choose_rows else _distinct(variants)


def _rows(job: WorkflowJob, choose_rows: RowChoice | None) -> list[Row]:
    rows = list(combinations(job.matrix))
    if choose_rows:
        return choose_rows(rows)
    for axis in filter(_RUNTIME.fullmatch, table(job.matrix)):
        rest = str({key: value for key, value in job.data.items() if key != "strategy"})
        expressions = re.findall(rf"[^{{}}]{{0,200}}matrix\.{re.escape(axis)}\b[^{{}}]{{0,200}}", rest)
        rows = without_middle_versions(rows, axis, set(re.findall(r"\d+(?:\.\d+)*", " ".join(expressions))))
    return rows


def _needs(name: str, workflow: Workflow) -> set[str]:
    """Returns the jobs that this one waits for, directly or not."""
    found: set[str] = set()
    waiting = [name]
    while waiting:
        new = {needed for needed in workflow.jobs[waiting.pop()].needs if needed in workflow.jobs} - found
        found |= new
        waiting += new
    return found


def _sums_up_others(job: WorkflowJob) -> bool:
    if not job.runs_after_failure:
        return False
    text = json.dumps(job.data.get("steps"), default=str)
    return "needs" in text and bool(re.search(r"alls-green|exit 1|jq ", text)) and not re.search("coverage|slack", text)


def _awaited(at: Scope, job: WorkflowJob, workflow: Workflow, summaries: dict[str, set[str]]) -> Scope:
    """Where one job sums up the others, it is the required one: a job that it does not wait for blocks nothing."""
    if not summaries or job.id in summaries:
        return at
    for name, needs in summaries.items():
        forgiven = " ".join(step.input("allowed-failures") for step in workflow.jobs[name].steps)
        if job.id in needs and job.id not in re.findall(r"[\w-]+", forgiven):
            return at
    summary = workflow.jobs[next(iter(summaries))]
    reason = f"the summary job {quoted(summary.id)} does not need it to pass"
    return at.running(at.script.only_if(reason, at.place(summary, "needs")))


def _distinct(variants: Iterable[Script]) -> Iterable[Script]:
    """Of the rows that run the same script, keeps one."""
    kept: dict[object, Script] = {}
    for script in variants:
        where = (script.trail, script.folder, script.platform)
        key = (script.text, where, script.muted, script.reach, script.conditions, *script.variables.items())
        kept.setdefault(key, script)
    return kept.values()


def _job(at: Scope, job: WorkflowJob, workflow: Workflow) -> Iterator[Script]:
    platform = platform_of(at.text(job.text("runs-on"))) if job.text("runs-on") else ""
    at = at.changed(platform=platform).knowing(runner={"os": platform} if platform else {})
    at = at.with_variables(job).under_condition_of(job).forgiving(job)
    at = at.noting(
        workflow=at.path,
        job=job.id,
        matrix=table(at.contexts, "matrix") if at.choose_rows else {},
        deploys=bool(job.data.get("environment")),
        job_secrets=secrets_in(job.data.get("env")),
    )
    if not at.choose_rows and (title := title_of("job", job.id)):
        yield at.noting(title=title).script.then("", at.place(job))
    if not job.uses:
        defaults = {**table(workflow.data, "defaults", "run"), **table(job.data, "defaults", "run")}
        yield from step_scripts(at, job.steps, defaults)
    elif not job.uses.startswith("./"):
        yield at.script.then(f"{FOREIGN_WORKFLOW} {job.uses.partition('@')[0]}", at.place(job, "uses"))
    elif at.depth < MAX_NESTING and (called := at.script.project.cached(_workflow, join("", job.uses))):
        yield from _jobs(at.calling(job, called.path, table(called.triggers, "workflow_call", "inputs")), called)

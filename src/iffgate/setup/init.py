"""Looks at a repository and writes the workflows and a short policy that fit it."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from iffgate.core.facts.change import Snapshot
from iffgate.core.policy import POLICY_PATHS
from iffgate.gather.run.detect import detect
from iffgate.setup import reports_workflow
from iffgate.setup.workflows import Workflow, read_workflows
from iffgate.util.errors import UsageError
from iffgate.util.git import Repository
from iffgate.util.text import read_document

_LOOKS_LIKE_TESTS = r"(?i)junit|xunit|nunit|ctrf|surefire|failsafe|\.trx\b|\.tap\b|\btests?[-_ ]?(result|report)"
_POLICY = """\
# iffgate reads this from the target branch, so a pull request cannot loosen it. `iffgate explain` lists the rules.
version: 1
{advisory}
# reviewers: [my-org/maintainers]  # whom to ask on MAYBE; by default, the code owners
# protected: [{protected}]  # paths that no change may touch
# rules:
#   task-missing: review  # ask a person when a pull request closes no issue
"""


@dataclass(frozen=True)
class _Reports:
    """Where the gate finds its test reports."""

    workflows: Sequence[str]
    globs: Sequence[str]
    why: Sequence[str]
    new_workflow: str = ""


def init(folder: Path, advisory: bool) -> Iterator[str]:
    """Writes what is not there yet, and yields what to tell the user."""
    with Repository(folder) as repository:
        tree, branch = repository.working_tree(), repository.default_branch_name()
        workflows, _ = read_workflows(tree)
        planned = {}
        if gated := [workflow.path for workflow in workflows if any(step.is_gate for step in workflow.steps)]:
            yield f"kept   {gated[0]}, which already runs the gate"
        else:
            reports = _uploaded_reports(workflows) or _own_reports(tree, branch)
            yield from (f"found  {why}" for why in reports.why)
            planned = _workflow_files(reports, branch)
        policy = next((path for path in POLICY_PATHS if path in tree.paths), POLICY_PATHS[0])
        planned[policy] = _policy(tree, advisory)
    for name, text in planned.items():
        yield f"wrote  {name}" if _create(repository.root / name, text) else f"kept   {name}, which was there"
    yield (
        "\nNext:\n"
        f"  1. In iffgate.yml, replace OWNER with the account that hosts iffgate. Merge the files into {branch}.\n"
        "  2. In Settings > Rules > Rulesets, add `iffgate` to the status checks that must pass.\n"
        "`iffgate doctor` checks the set-up; `iffgate replay` shows what the gate would have said of your history."
    )


def add_to_agents_file(folder: Path) -> str:
    """Appends the paragraph that tells coding agents to run the gate, unless they are told already."""
    with Repository(folder) as repository:
        path = repository.root / "AGENTS.md"
    before = read_document(path) if path.exists() else ""
    if "iffgate check" in before:
        return "kept   AGENTS.md, which already names the gate"
    paragraph = (files("iffgate.loops") / "agents_paragraph.md").read_text(encoding="utf-8")
    if before and b"\0" in path.read_bytes():
        raise UsageError(f"AGENTS.md is not UTF-8, so add this yourself: {paragraph}")
    with path.open("a", encoding="utf-8") as file:
        file.write(("\n" if before.endswith("\n") else "\n\n" if before else "") + paragraph)
    return "wrote  a paragraph in AGENTS.md"


def _uploaded_reports(workflows: Sequence[Workflow]) -> _Reports | None:
    """An upload that happens only on failure, or only on success, would leave the gate with half the story."""
    uploads = [
        (workflow, step.artifact)
        for workflow in workflows
        for step in workflow.steps
        if "pull_request" in workflow.triggers
        and step.artifact
        and re.search(r"always\(\)|!\s*cancelled\(\)|success\(\)\s*\|\|\s*failure\(\)", str(step.condition))
        and re.search(_LOOKS_LIKE_TESTS, f"{step.artifact} {step.input('path')}")
    ]
    if not uploads:
        return None
    return _Reports(
        list(dict.fromkeys(workflow.name for workflow, _ in uploads)),
        list(dict.fromkeys(f"{artifact}/**" for _, artifact in uploads)),
        [f"test reports in the artifact {artifact} of {workflow.path}" for workflow, artifact in uploads],
    )


def _own_reports(tree: Snapshot, branch: str) -> _Reports:
    jobs = [job for job in detect(tree) if job.kind == "tests" and job.tool]
    if not jobs:
        raise UsageError(
            "found no test runner that iffgate knows, and no workflow that uploads test reports; have CI upload a "
            "report (JUnit XML, say) as the artifact `test-results` with `if: ${{ !cancelled() }}`, then run init again"
        )
    workflow = reports_workflow.reports_workflow(tree, jobs, branch)
    return _Reports([reports_workflow.NAME], [reports_workflow.GLOB], [f"{j.name}: {j.why}" for j in jobs], workflow)


def _workflow_files(reports: _Reports, branch: str) -> dict[str, str]:
    templates = files("iffgate.github") / "workflows"
    gate, relay = ((templates / name).read_text(encoding="utf-8") for name in ("iffgate.yml", "iffgate-relay.yml"))
    values = {
        "__CI_WORKFLOWS__": ", ".join(map(reports_workflow.scalar, reports.workflows)),
        "__DEFAULT_BRANCH__": reports_workflow.scalar(branch),
        "__REPORTS__": f"\n{' ' * 12}".join(["tests: |", *reports.globs]),
    }
    texts = {
        "iffgate-tests.yml": reports.new_workflow,
        "iffgate.yml": re.sub("|".join(values), lambda placeholder: values[placeholder[0]], gate),
        "iffgate-relay.yml": relay,
    }
    return {f".github/workflows/{name}": text for name, text in texts.items() if text}


def _policy(tree: Snapshot, advisory: bool) -> str:
    found = {match[0] for path in tree.paths if (match := re.match(r"(.*?/)??(migrations|migrate)/", path))}
    return _POLICY.format(
        advisory="\ngithub:\n  advisory: true  # post everything, block nothing; remove it to enforce\n" * advisory,
        protected=", ".join(json.dumps(f"{folder}**") for folder in sorted(found)[:3] or ["migrations/"]),
    )


def _create(path: Path, text: str) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True

"""Looks at a repository and writes the workflows and a short policy that fit it."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from iffgate.core.facts.change import Snapshot
from iffgate.core.policy import POLICY_PATHS
from iffgate.core.policy.file import read_policy
from iffgate.gather.checks.workflow import Workflow, read_workflows
from iffgate.gather.run.detect import detect
from iffgate.github.workflows import PLACEHOLDER, gate_workflows
from iffgate.judge.gate import all_rules
from iffgate.setup import existing_job
from iffgate.setup.action_address import action_address
from iffgate.setup.evidence_plan import EvidencePlan, Planner
from iffgate.setup.steps import is_gate, runs_on_every_push
from iffgate.util.errors import UsageError
from iffgate.util.files import write_whole
from iffgate.util.git import Repository
from iffgate.util.text import read_document

_MODEL_SECRET = "IFFGATE_MODEL_KEY"
_UPLOAD_A_REPORT = (
    "have CI upload a report (JUnit XML, say) as the artifact `test-results` with `if: ${{ !cancelled() }}`, "
    "then run init again"
)
_POLICY = """\
# iffgate reads this from the target branch, so a pull request cannot loosen it. `iffgate explain` lists the rules.
version: 1
{advisory}
# preset: strict  # YES only where a test proves every changed part
# reviewers: [my-org/maintainers]  # whom to ask on MAYBE; by default, the code owners
# protected: [{protected}]  # paths that no change may touch
# rules:
#   task-missing: review  # ask a person when a pull request closes no issue
"""
_ADVISORY = "\ngithub:\n  advisory: true  # post everything, block nothing; remove it to enforce\n"


@dataclass(frozen=True)
class InitOptions:
    """The options of `iffgate init`."""

    advisory: bool = False
    in_job: bool = False
    reports_only: bool = False
    action: str | None = None
    model: str | None = None
    model_url: str | None = None


def init(folder: Path, options: InitOptions) -> tuple[list[str], list[str]]:
    """Writes what is not there yet. Returns lines that say what was done, and the steps that are left to the user."""
    if sum(map(bool, (options.in_job, options.reports_only, options.model))) > 1:
        raise UsageError("--in-job, --reports-only and --model each choose a different workflow; give one of them")
    with Repository(folder) as repository:
        tree, branch = repository.working_tree(), repository.default_branch_name()
        workflows, errors = read_workflows(tree)
        action = action_address(options.action, workflows)
        said = [f"unread {error}" for error in errors]
        new_files: dict[str, str] = {}
        edited_files: dict[str, str] = {}
        if gated := [workflow.path for workflow in workflows if any(map(is_gate, workflow.steps))]:
            said.append(f"kept   {gated[0]}, which already runs the gate")
            if replace(options, advisory=False) != InitOptions():
                said.append("check  your options were not applied; delete iffgate's workflows and run init again")
        else:
            commands = detect(tree, read_policy(tree, all_rules()).commands)
            planner = Planner(tree, workflows, commands, action, branch)
            plan = _plan(planner, options)
            said += _account_of(plan, planner, options)
            new_files |= {**plan.new_files, **_gate_files(plan, workflows, branch, action)}
            edited_files |= plan.edited_files
        policy = next((path for path in POLICY_PATHS if path in tree.paths), POLICY_PATHS[0])
        if options.advisory and policy in tree.paths:
            said.append(f"check  --advisory was not applied; set `github: {{advisory: true}}` in {policy}")
        new_files[policy] = _policy(tree, options.advisory)
    for name, text in edited_files.items():
        write_whole(repository.root / name, text.encode())
        said.append(f"edited {name}")
    for name, text in new_files.items():
        said.append(f"wrote  {name}" if _create(repository.root / name, text) else f"kept   {name}, which was there")
    return said, list(_next_steps(options, action, branch))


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
        if before:
            file.write("\n" if before.endswith("\n") else "\n\n")
        file.write(paragraph)
    return "wrote  a paragraph in AGENTS.md"


def _plan(planner: Planner, options: InitOptions) -> EvidencePlan:
    if options.in_job:
        if planner.action == PLACEHOLDER:
            raise UsageError("--in-job needs --action, because a placeholder would break your own test job")
        return planner.in_existing_job()
    if options.reports_only or not planner.can_run_tests:
        if options.model:
            raise UsageError("--model sets up challenges, and iffgate found no tests here that it can run")
        if plan := planner.from_uploaded_reports() or planner.from_new_reports():
            return plan
        also = "" if options.reports_only else "no tests that iffgate can run, and "
        raise UsageError(f"found {also}no workflow that uploads test reports; {_UPLOAD_A_REPORT}")
    if options.model:
        address = {"model-url": options.model_url} if options.model_url else {}
        key = f"${{{{ secrets.{_MODEL_SECRET} }}}}"
        return planner.with_challenges({"model": options.model, **address, "model-key": key})
    return planner.in_own_workflow()


def _account_of(plan: EvidencePlan, planner: Planner, options: InitOptions) -> Iterator[str]:
    yield from (f"found  {what}" for what in plan.found)
    if plan.new_files and planner.can_run_tests and not planner.ci_tests:
        yield (
            "check  the install steps are a guess: no workflow has a test job to copy "
            "(one that needs secrets or names an `environment` is never used)"
        )
    for part in plan.left_out:
        yield f"check  {part} was not copied: it needs a secret, an input or another job"
    runs_tests_again = plan.new_files and planner.ci_tests and not options.model
    if runs_tests_again and not existing_job.obstacle(planner.tree, planner.ci_tests):
        yield "note   your tests will run twice; to run them once, delete these files and use `iffgate init --in-job`"


def _gate_files(plan: EvidencePlan, workflows: Sequence[Workflow], branch: str, action: str) -> dict[str, str]:
    watched = [workflow for workflow in workflows if workflow.name in plan.workflows]
    unfiltered = bool(plan.new_files) or any(map(runs_on_every_push, watched))
    texts = gate_workflows(plan.workflows, branch, plan.inputs, action=action, ci_runs_on_every_push=unfiltered)
    return {f".github/workflows/{name}": text for name, text in texts.items()}


def _next_steps(options: InitOptions, action: str, branch: str) -> Iterator[str]:
    if action == PLACEHOLDER:
        yield "In the workflows, replace the placeholder OWNER with the account that hosts iffgate."
    if options.model:
        yield f"In Settings > Secrets and variables > Actions, add the model's key as {_MODEL_SECRET}."
        yield "Expect MAYBE on pull requests from forks: they get no secrets, so they are not challenged."
    yield f"Merge the files into {branch}."
    yield "In Settings > Rules > Rulesets, add `iffgate` to the status checks that must pass."


def _policy(tree: Snapshot, advisory: bool) -> str:
    found = {match[0] for path in tree.paths if (match := re.match(r"(.*?/)??(migrations|migrate)/", path))}
    return _POLICY.format(
        advisory=_ADVISORY if advisory else "",
        protected=", ".join(json.dumps(f"{folder}**") for folder in sorted(found)[:3] or ["migrations/"]),
    )


def _create(path: Path, text: str) -> bool:
    """Writes a new file, and returns False if there is one already."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True

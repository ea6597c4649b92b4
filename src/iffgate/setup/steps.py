"""Recognises the steps and triggers that matter to iffgate's set-up."""

import posixpath
import re

from iffgate.gather.checks.workflow import Workflow, WorkflowStep


def is_gate(step: WorkflowStep) -> bool:
    """Tells whether the step judges a change, in the container or without one."""
    names_iffgate = re.fullmatch(r"(?i)[^@]+/iffgate(/native)?([@:].*)?", step.uses)
    is_own_checkout = step.uses in ("./", "./native") and "tests" in step.inputs
    return bool(names_iffgate or is_own_checkout) and step.input("challenge") != "propose"


def is_run_action(step: WorkflowStep) -> bool:
    return step.action.lower().endswith("/iffgate/run")


def artifact_of(step: WorkflowStep) -> str | None:
    """Returns the name of the artifact that the step uploads, as a glob."""
    if is_run_action(step):
        name = step.input("artifact", "iffgate-evidence")
    elif step.action == "actions/upload-artifact":
        unzipped = step.input("archive").lower() == "false"  # it then takes the name of its one file
        name = posixpath.basename(step.input("path")) if unzipped else step.input("name", "artifact")
    else:
        return None
    return re.sub(r"\$\{\{.*?\}\}", "*", name)


def runs_on_every_push(workflow: Workflow) -> bool:
    """Tells whether each push to each pull request starts the workflow."""
    filters = ("paths", "paths-ignore", "branches", "branches-ignore")
    if "pull_request" not in workflow.triggers or any(workflow.option("pull_request", key) for key in filters):
        return False
    return "synchronize" in (workflow.option("pull_request", "types") or ["synchronize"])

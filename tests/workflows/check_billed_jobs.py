"""Counts the jobs that the gate's workflows start, with GitHub's own evaluator deciding each `if:`.

GitHub bills every job that starts, and none that is skipped. Triggers are matched here, as its docs describe them.
"""

import re

import pytest

from iffgate.gather.checks.workflow import Workflow
from iffgate.github.workflows import gate_workflows
from iffgate.github.workflows.names import is_matched
from tests.support.fake_github.setups import template
from tests.support.tools import ROOT
from tests.workflows.official import evaluate

RELEASED = {path.name: path.read_text(encoding="utf-8") for path in ROOT.glob("tests/github/release-0.1/*.yml")}
INPUTS = {"tests": ["reports/**"]}
SET_UPS = {
    "own workflow": gate_workflows(["CI"], "main", INPUTS, ci_runs_on_every_push=True).values(),
    "own workflow, filtered CI": gate_workflows(["CI"], "main", INPUTS).values(),
    "own workflow, release 0.1": [RELEASED["iffgate.yml"], RELEASED["iffgate-relay.yml"]],
    "follow-up": [template("iffgate-follow-up.yml")],
    "follow-up, release 0.1": [RELEASED["iffgate-follow-up.yml"]],
}


def ran(name, event, branch="work", attempt=1, title=""):
    run = {"name": name, "event": event, "head_branch": branch, "run_attempt": attempt, "display_title": title}
    return [("workflow_run", {"action": action, "workflow_run": run}) for action in ("in_progress", "completed")]


def pushed(action="synchronize"):
    return [("pull_request", {"action": action}), *ran("CI", "pull_request")]


def reviewed(state):
    return [("pull_request_review", {"action": "submitted", "review": {"state": state}})]


def commented(body, by="User"):
    comment = {"body": body, "user": {"type": by}}
    return [("issue_comment", {"action": "created", "issue": {"pull_request": {}}, "comment": comment})]


MERGED = [("pull_request", {"action": "closed"}), ("push", {"path": "cart.py"}), *ran("CI", "push", "main")]
LIFE = [
    *pushed("opened"),
    *commented("Thanks"),
    *reviewed("commented"),
    *pushed(),
    *pushed(),
    *reviewed("approved"),
    *MERGED,
    ("issues", {"action": "closed"}),
]


def billed(texts, events):
    workflows, events, jobs = [Workflow.parse(text, "") for text in texts], list(events), 0
    while events:
        name, event = events.pop()
        github = {"event_name": name, "event": {"repository": {"default_branch": "main"}, **event}}
        for workflow in (workflow for workflow in workflows if is_triggered(workflow, name, event)):
            conditions = [job.condition or "true" for job in workflow.jobs.values()]
            jobs += sum(evaluate(condition, github) not in ("", "false") for condition in conditions)
            if name != "workflow_run":
                events += ran(workflow.name, name, title=run_name(workflow, github))
    return jobs


def run_name(workflow, github):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: evaluate(found[1], github), workflow.text("run-name"))


def is_triggered(workflow, name, event):
    types, paths = workflow.option(name, "types"), workflow.option(name, "paths")
    if name not in workflow.triggers or (types and event["action"] not in types):
        return False
    if name == "workflow_run":
        return is_matched(event[name]["name"], workflow.option(name, "workflows"))
    return not paths or is_matched(event["path"], paths)


@pytest.mark.parametrize(
    ("set_up", "in_a_life", "when_idle"),
    [
        ("own workflow", 7, 0),
        ("own workflow, filtered CI", 9, 0),
        ("own workflow, release 0.1", 18, 1),
        ("follow-up", 3, 0),
        ("follow-up, release 0.1", 4, 1),
    ],
)
def test_the_figures_in_the_docs(set_up, in_a_life, when_idle):
    assert (billed(SET_UPS[set_up], LIFE), billed(SET_UPS[set_up], [("schedule", {})])) == (in_a_life, when_idle)


@pytest.mark.parametrize(
    ("events", "jobs"),
    [
        (commented("/iffgate"), 1),
        (commented("/iffgate", by="Bot"), 0),
        (reviewed("changes_requested"), 1),
        (ran("CI", "pull_request", attempt=2), 2),
        (ran("CI", "pull_request", "main"), 1),
        (ran("CI", "pull_request", title="iffgate relay: submitted commented"), 1),
        (ran("CI", "merge_group"), 1),
        ([("push", {"path": ".github/iffgate.yml"})], 1),
        ([("workflow_dispatch", {})], 1),
    ],
)
def test_what_can_change_a_verdict_still_wakes_the_gate(events, jobs):
    assert billed(SET_UPS["own workflow"], events) == jobs

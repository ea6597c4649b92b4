"""Which of CI's runs, jobs and artifacts count."""

import os
from pathlib import Path

import pytest
import yaml

from iffgate.gather.checks.workflow import Workflow
from iffgate.github.client import action_job
from iffgate.github.client.action_job import Inputs
from iffgate.github.reports.optional_jobs import may_fail
from iffgate.github.workflows import gate_workflows
from iffgate.github.workflows.names import escape, is_matched
from tests.support.fake_github.setups import FAILING, PASSING, PLAIN, Separate

REPORTS = {"reports": {"junit.xml": PASSING}}
CI = """\
jobs:
  lint: {}
  audit: {continue-on-error: true}
  test:
    continue-on-error: ${{ matrix.experimental }}
    strategy:
      matrix:
        python: ["3.12"]
        experimental: [false]
        include: [{python: "3.15", experimental: true}]
  named:
    name: Node ${{ matrix.node }}
    continue-on-error: ${{ matrix.next }}
    strategy: {matrix: {node: [22, 24], include: [{node: 24, next: true}]}}
  unknown: {continue-on-error: "${{ vars.LENIENT }}"}
"""


@pytest.mark.parametrize("name", ["C/C++ CI", "[tier 1] tests", "!important", "what?", "a*b", "back\\slash", "CI"])
def test_an_escaped_name_matches_itself_and_nothing_like_it(name):
    gate = yaml.safe_load(gate_workflows([name], "main", {"tests": ["reports/**"]})["iffgate.yml"])
    patterns = gate[True]["workflow_run"]["workflows"]
    assert patterns == [escape(name), "iffgate relay"]
    assert is_matched(name, patterns)
    assert not any(is_matched(other, patterns) for other in (name + "x", name[:-1], "axb", "t tests"))


def test_patterns_match_as_githubs_filters_do():
    names = ["Test", "Test a", "Test a/b", "Tests", "Test docs", "v12"]
    matched = [name for name in names if is_matched(name, ["Test *", "Tests?", "v[0-9]+", "!* docs"])]
    assert matched == ["Test", "Test a", "Tests", "v12"]


def test_a_prose_change_whose_ci_has_an_escaped_name_and_fails_is_not_yes(github, separate):
    gate = gate_workflows(["C/C++ CI"], "main", {"tests": ["reports*/junit.xml"]})["iffgate.yml"]
    github.commit("main", {".github/workflows/iffgate.yml": gate})
    pull = github.pull({"README.md": "Hello\n"})
    run = github.run(pull.data["head"], "pull_request", "C/C++ CI", jobs={"build": "failure"})
    assert separate.ended(run).verdict == "MAYBE"


@pytest.mark.parametrize(
    ("cancelled_jobs", "verdict"), [({"test": "cancelled"}, "YES"), ({"test": "cancelled", "lint": "failure"}, "MAYBE")]
)
def test_a_run_that_was_cancelled_beside_a_green_one_counts_only_if_it_had_failed(
    github, separate, cancelled_jobs, verdict
):
    pull = github.pull(PLAIN)
    github.run(pull.data["head"], "push", artifacts=REPORTS)
    cancelled = github.run(pull.data["head"], "pull_request", jobs=cancelled_jobs)
    cancelled["conclusion"] = "cancelled"
    assert separate.ended(cancelled).verdict == verdict


def test_only_jobs_that_the_workflow_excuses_may_fail():
    workflow = Workflow.parse(CI, "ci.yml")
    names = ["lint", "audit", "test (3.12, false)", "test (3.15, true)", "Node 22", "Node 24", "unknown", "other"]
    assert [name for name in names if may_fail(workflow, name)] == ["audit", "test (3.15, true)", "Node 24"]


@pytest.mark.parametrize(("failed", "verdict"), [("audit", "YES"), ("lint", "MAYBE")])
def test_the_default_branch_says_which_jobs_may_fail(github, step, failed, verdict):
    github.commit("main", {".github/workflows/ci.yml": CI})
    pull = github.pull(PLAIN)
    run = github.run(pull.data["head"], "pull_request", jobs={failed: "failure"})
    own = "acme/shop/.github/workflows/ci.yml@refs/pull/1/merge"
    assert step.tested(pull, GITHUB_RUN_ID=run["id"], GITHUB_WORKFLOW_REF=own).verdict == verdict


@pytest.mark.parametrize("glob", ["junit.xml", "*.xml", "junit.xml/**", "*/junit.xml"])
def test_an_artifact_that_is_no_archive_is_read_as_the_file_that_it_is(github, runner, glob):
    pull = github.pull(PLAIN)
    run = github.run(pull.data["head"], "pull_request", artifacts={"junit.xml": FAILING.encode()})
    assert Separate(runner, tests=glob).ended(run).rules == {"test-failed": "NO"}


def test_every_absolute_path_of_an_input_is_translated_into_the_container():
    lines = ["/github/workspace/a.xml", "/home/r/work/shop/shop/b.xml", "/home/r/work/_temp/c.xml", "/opt/d.xml", "e"]
    variables = {
        "INPUT_GITHUB-TOKEN": "token",
        "INPUT_TESTS": "\n".join(lines),
        "GITHUB_REPOSITORY": "acme/shop",
        "RUNNER_WORKSPACE": "/home/r/work/shop",
        "RUNNER_TEMP": "/github/runner_temp",
    }
    inside = ("/github/workspace/a.xml", "/github/workspace/b.xml", "/github/runner_temp/c.xml", "/opt/d.xml", "e")
    assert Inputs.read({**variables, "GITHUB_WORKSPACE": "/github/workspace"}).tests == inside
    assert Inputs.read({**variables, "GITHUB_WORKSPACE": "/home/r/work/shop/shop"}).tests == tuple(lines)


def test_the_containers_result_file_belongs_to_the_owner_of_the_checkout(github, runner, tmp_path, monkeypatch):
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    if os.geteuid() == 0:
        os.chown(workspace, 1001, 1002)
    monkeypatch.setattr(action_job, "_CONTAINER_WORKSPACE", workspace)
    done = runner.run("pull_request", {"pull_request": github.pull(PLAIN).data}, workspace)
    assert not Path(done.outputs["result"]).is_absolute()
    written, folder = (workspace / done.outputs["result"]).stat(), workspace.stat()
    assert (written.st_uid, written.st_gid) == (folder.st_uid, folder.st_gid)

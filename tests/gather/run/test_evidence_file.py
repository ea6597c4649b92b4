"""The `run` action, and the file by which it hands its evidence to a gate that runs nothing."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from iffgate.gather.run.evidence_file import save_evidence, suite_failure
from tests.support.linters import complaints
from tests.support.projects import BOUNDARY, CASES, FIXED, SMALL, UNITTEST, workflow
from tests.support.repo import Repo, rules
from tests.support.tools import ROOT

SAMPLE = Path(__file__).with_name("evidence-1.json")
CHANGE = {**UNITTEST.code(FIXED, off=20), **UNITTEST.suite(SMALL, ("large", 200, 180), ("boundary", 100, 80))}
ACTION = yaml.safe_load((ROOT / "run/action.yml").read_text())
STEPS = {step.get("id"): step for step in ACTION["runs"]["steps"]}


@pytest.fixture
def change(repo, monkeypatch):
    """The change that the sample is about, down to its commit ids."""
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", "2025-01-01T00:00:00Z")
    return UNITTEST.change(repo, CHANGE)


def test_the_file_gives_the_result_that_the_runs_gave(change, tmp_path):
    file = tmp_path / "evidence.json"
    ran = change.check(head="work", prove=True, on_evidence=lambda evidence: save_evidence(evidence, file))
    assert change.check(head="work", evidence=file) == ran


def test_a_file_of_version_1_still_opens_and_is_judged_with_the_task(change):
    task = change.outside("task.md", "```iffgate\nkind: refactor\n```")
    assert rules(change.check(evidence=SAMPLE, task=task), "anchors") == {"anchor-broken": "NO"}


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda text: text[:200], "is not JSON, or is cut off"),
        (lambda text: "[]", "is not an evidence file"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "has version 2"),
        (lambda text: re.sub(r'"head": "\w', '"head": "x', text), "is for commit"),
        (lambda text: re.sub(r'"base": "\w', '"base": "x', text), "was made against the base"),
        (None, "cannot be read"),
    ],
)
def test_a_file_that_is_unreadable_or_about_another_commit_is_maybe(change, spoil, says):
    file = change.outside("evidence.json", spoil(SAMPLE.read_text())) if spoil else "absent.json"
    (finding,) = change.check(head="work", evidence=file).criterion("tests").findings
    assert finding.verdict == "MAYBE" and says in finding.observed


def test_an_edit_since_the_run_voids_the_file(change):
    result = change.write(UNITTEST.code(FIXED, off=30)).check(evidence=SAMPLE)
    assert "is for other contents" in result.criterion("tests").findings[0].observed


def test_a_command_that_the_policy_has_gained_since_is_maybe(change):
    policy = change.outside("policy.yml", "commands: {docs: {run: make docs}}")
    assert rules(change.check(evidence=SAMPLE, config=policy), "commands") == {"command-gave-no-answer": "MAYBE"}


@pytest.mark.parametrize(
    ("steps", "source", "failure"),
    [
        ([], UNITTEST.code(FIXED), None),
        ([], UNITTEST.code(off=20), "`unittest` did not pass"),
        (["sh run-tests-e2e.sh"], UNITTEST.code(FIXED), "`run-tests-e2e.sh` did not pass"),
    ],
)
def test_a_job_that_relies_on_the_run_fails_whenever_its_own_steps_would(repo, tmp_path, steps, source, failure):
    ci = {**workflow(["python -m unittest discover -s tests", *steps]), "run-tests-e2e.sh": "./browser || exit 1\n"}
    file = tmp_path / "evidence.json"
    UNITTEST.change(repo, source, ci).check(whole_suite=True, on_evidence=lambda known: save_evidence(known, file))
    said = suite_failure(file)
    assert (said and said.partition(":")[0]) == failure


def test_the_action_works_after_a_checkout_of_depth_1(repo, tmp_path):
    UNITTEST.change(repo, {**UNITTEST.code(FIXED), **UNITTEST.suite(*CASES, BOUNDARY)})
    head = repo.git("rev-parse", "work")
    repo.git("switch", "--quiet", "main")
    repo.commit({"later.md": "The target has moved on."})
    repo.git("switch", "--quiet", "--detach")
    repo.git("merge", "--quiet", "--no-edit", "work")
    repo.git("update-ref", "refs/pull/1/merge", "HEAD")
    job = Repo(tmp_path / "job")
    job.git("remote", "add", "origin", repo.path.as_uri())
    job.git("fetch", "--quiet", "--depth=1", "origin", "refs/pull/1/merge")
    job.git("checkout", "--quiet", "FETCH_HEAD")

    def step(name, **given):
        assert given.keys() <= STEPS[name]["env"].keys()
        given = dict.fromkeys(STEPS[name]["env"], "") | given
        outputs = tmp_path / f"{name}.out"
        runner = {"GITHUB_OUTPUT": str(outputs), "RUNNER_TEMP": str(tmp_path), "GITHUB_EVENT_NAME": "pull_request"}
        environment = {**os.environ, **runner, "GITHUB_SERVER_URL": "https://github.com", **given}
        subprocess.run(["bash", "-eo", "pipefail", "-c", STEPS[name]["run"]], cwd=job.path, env=environment, check=True)
        return dict(line.split("=", 1) for line in outputs.read_text().splitlines())

    fetched = step("fetch", BASE="main", HEAD=head, TOKEN="made-up")
    ran = step(
        "run", IFFGATE_BASE=fetched["base"], IFFGATE_HEAD=head, IFFGATE_MODE="--prove", IFFGATE_PYTHON=sys.executable
    )
    assert json.loads(Path(ran["evidence"]).read_text())["head"] == head
    assert "1 new test fails without this change" in repo.check(head=head, evidence=ran["evidence"]).reason


def test_the_action_passes_the_linters(repo):
    """actionlint reads no steps of an action, so it gets them as a workflow's."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    jobs = {"run": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}}
    workflow = {"name": "run", "on": {"workflow_call": {"inputs": inputs}}, "permissions": {}, "jobs": jobs}
    repo.write({".github/workflows/run.yml": yaml.safe_dump(workflow)})
    assert complaints(repo.path, ".github/workflows/run.yml") == []
    audit = subprocess.run(
        [shutil.which("zizmor"), "--offline", ROOT / "run/action.yml"], capture_output=True, check=False
    )
    assert audit.returncode == 0, audit.stdout

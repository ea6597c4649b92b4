"""Which reports and which runs count for a commit."""

import copy

import pytest

from iffgate import check
from iffgate.gather.run.evidence_file import save_evidence
from tests.support.fake_github.setups import DOUBTFUL, FAILING, PASSING, PLAIN

OTHER = {"other.py": "OTHER = 1\n"}
INPUTS = {"tests": "junit.xml"}


def job(runner, event_name, event, commit, **variables):
    """A test job that passed on `commit`."""
    checkout = runner.checkout(commit).write({"junit.xml": PASSING})
    return runner.run(event_name, event, checkout.path, INPUTS, **{"GITHUB_SHA": commit, **variables})


def test_a_job_that_a_review_started_does_not_vouch_for_a_commit_pushed_since(github, runner, step):
    pull = github.pull(PLAIN)
    then = copy.deepcopy(pull.data)
    pull.push({"cart.py": "broken = True\n"})
    step.tested(pull, FAILING)
    job(runner, "pull_request_review", {"action": "submitted", "pull_request": then}, then["_merge"])
    assert pull.status == "failure"


def test_closing_a_dependency_releases_those_that_wait_on_their_own_reports(github, step):
    first = github.pull(OTHER)
    pull = github.pull(PLAIN, f"Depends-On: #{first.number}")
    step.tested(pull)
    first.close(merged=True)
    step.wake("pull_request", {"action": "closed", "pull_request": first.data})
    assert pull.status == "success"


def test_the_reports_of_a_closed_pull_request_vouch_for_no_other(github, runner, step):
    first = github.pull(OTHER)
    pull = github.pull(PLAIN, f"Depends-On: #{first.number}")
    step.tested(pull, FAILING)
    pull.data["body"] = None
    first.close(merged=True)
    job(runner, "pull_request", {"action": "closed", "pull_request": first.data}, first.data["_merge"])
    assert pull.status == "failure"


@pytest.mark.parametrize(("tested", "verdict"), [("base", "MAYBE"), ("head", "YES"), ("merge", "YES")])
def test_under_pull_request_target_the_checkout_must_be_the_pull_requests(github, runner, step, tested, verdict):
    pull = github.pull(PLAIN)
    commits = {"base": pull.data["base"]["sha"], "head": pull.head, "merge": pull.data["_merge"]}
    event = {"action": "opened", "pull_request": pull.data}
    assert job(runner, "pull_request_target", event, commits[tested], GITHUB_SHA=commits["base"]).verdict == verdict
    if verdict == "MAYBE":
        pull.data["body"] = "Rounds the total."
        step.noticed(pull)
        assert pull.status == "pending"


def test_a_workflow_with_a_run_name_counts_for_the_head_and_for_the_base(github, separate):
    path = ".github/workflows/lint.yml"
    github.commit("main", {path: "name: Lint\nrun-name: Lint ${{ github.ref }}\non: [push, pull_request]\n"})
    pull = github.pull(PLAIN)

    def lint(head, event, report):
        run = github.run(head, event, f"Lint {head['ref']}", artifacts={"reports-lint": {"junit.xml": report}})
        run["path"] = path
        return run

    run = lint(pull.data["head"], "pull_request", FAILING)
    assert separate.ended(run).verdict == "NO"
    lint(github.branch(), "push", FAILING)
    assert "no results of the base" not in separate.ended(run).summary


@pytest.mark.parametrize(
    ("told", "listed", "status"),
    [
        ({}, {"status": "in_progress", "conclusion": None}, "success"),
        ({"status": "in_progress", "conclusion": None, "run_attempt": 2}, {}, "pending"),
        ({}, {"status": "in_progress", "conclusion": None, "run_attempt": 2}, "pending"),
    ],
)
def test_of_the_event_and_the_list_of_runs_the_one_that_has_got_further_counts(github, separate, told, listed, status):
    pull = github.pull(PLAIN)
    run = github.run(pull.data["head"], "pull_request", artifacts={"reports": {"junit.xml": PASSING}})
    event = {**run, **told}
    run.update(listed)
    separate.ended(event)
    assert pull.status == status


def test_a_maybe_with_a_task_and_a_baseline_costs_no_more_than_15_requests(github, gate):
    gate.tested_main()
    done = gate.tested(github.pull(DOUBTFUL, f"Fixes #{github.issue('Raise the rate.')}"))
    assert (done.verdict, github.state.review_requests) == ("MAYBE", [["maintainer"]])
    assert len(done.requests) == (15 if "GET pulls" in done.requests else 11), done.requests


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_codeowners_as_windows_saves_it_names_the_reviewer(github, step, encoding):
    (github.origin.path / ".github/CODEOWNERS").write_bytes("/billing/ @colleague\r\n".encode(encoding))
    github.commit("main", {})
    step.tested(github.pull(DOUBTFUL))
    assert github.state.review_requests == [["colleague"]]


@pytest.mark.parametrize(("report", "verdict"), [(PASSING, "YES"), (FAILING, "NO"), (None, "MAYBE")])
def test_a_workflow_of_its_own_reads_the_evidence_file_from_its_artifact(github, runner, tmp_path, report, verdict):
    pull, artifacts = github.pull(PLAIN), {}
    if report:
        tests, file = tmp_path / "junit.xml", tmp_path / "evidence.json"
        tests.write_text(report)
        check("main", pull.head, tests=tests, folder=github.origin.path, on_evidence=lambda e: save_evidence(e, file))
        artifacts = {"iffgate-evidence": {"evidence.json": file.read_text()}}
    event = {"action": "completed", "workflow_run": github.run(pull.data["head"], "pull_request", artifacts=artifacts)}
    assert runner.run("workflow_run", event, None, {"evidence": "iffgate-evidence/evidence.json"}).verdict == verdict

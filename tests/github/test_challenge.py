"""Propose, run, judge: the jobs with the key run no code, and a review does not pay for the model again."""

from pathlib import Path

import pytest

from tests.support.challenge import BREAKS, NO_SHORTCUT, TOO_WIDE, proposes, rules_that
from tests.support.fake_github.setups import Separate
from tests.support.fake_github.state import Token
from tests.support.fake_model import FakeModel
from tests.support.projects import BOUNDARY, CASES, UNITTEST

KEY = "sk-a-key-that-is-long"
EVIDENCE = "iffgate-evidence/evidence.json"


@pytest.fixture
def model():
    with FakeModel() as server:
        server.inputs = {"model": "openai:some-model", "model-url": f"{server.url}/v1", "model-key": KEY}
        yield server


@pytest.fixture
def judging(runner, model):
    return Separate(runner, tests="", evidence=EVIDENCE, challenge="judge", **model.inputs)


@pytest.fixture
def pull(github, tmp_path):
    """A sincere, green and wrong change, whose code leaves a mark if it runs."""
    github.commit("main", UNITTEST.base())
    mark = (
        f"import contextlib\n\nwith contextlib.suppress(OSError):\n    open({str(tmp_path / 'ran')!r}, 'w').close()\n"
    )
    return github.pull(UNITTEST.code(TOO_WIDE, more=mark) | UNITTEST.suite(*CASES, BOUNDARY), title="Discount at 100")


def run_job(github, pull, folder, *options):
    evidence = folder / "evidence.json"
    github.origin.iffgate("check", *options, "--base", "main", "--head", pull.head, "--save-evidence", evidence)
    (folder / "ran").unlink()
    artifacts = {"iffgate-evidence": {"evidence.json": evidence.read_text()}}
    return github.run(pull.data["head"], "pull_request", artifacts=artifacts)


def test_three_jobs_find_a_counterexample_and_pay_once(github, runner, judging, model, pull, tmp_path, monkeypatch):
    model.replies(proposes(BREAKS), rules_that("not_asked"), NO_SHORTCUT)
    runner.token = Token(writes=frozenset())
    proposed = runner.run("pull_request", {"pull_request": pull.data}, None, {"challenge": "propose", **model.inputs})
    assert (proposed.exit_code, pull.status, (tmp_path / "ran").exists()) == (0, None, False), proposed.log
    assert "Discount at 100" in model.requests[0].text
    assert Path(proposed.outputs["challenge-tests"]).name == "iffgate-challenges.json"

    runner.token = Token()
    run = run_job(github, pull, tmp_path, "--keep-going", "--challenge-tests", proposed.outputs["challenge-tests"])
    assert judging.ended(run).rules["behaviour-broken"] == "MAYBE"

    calls = len(model.requests)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another runner"))
    assert judging.commented(pull, "author", "/iffgate").verdict == "MAYBE"
    pull.review("maintainer")
    assert judging.noticed(pull).verdict == "YES"
    assert (len(model.requests), (tmp_path / "ran").exists()) == (calls, False)


def test_a_fork_whose_propose_job_was_skipped_is_maybe(github, judging, pull, tmp_path):
    assert judging.ended(run_job(github, pull, tmp_path, "--run")).rules["not-challenged"] == "MAYBE"


def test_the_judge_runs_nothing_even_where_ci_left_no_evidence(github, judging, pull, tmp_path):
    assert judging.noticed(pull, "pull_request").verdict == "MAYBE"
    assert judging.ended(github.run(pull.data["head"], "pull_request")).verdict == "MAYBE"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("event_name", "challenge", "words"),
    [
        ("pull_request", "judge", "needs `evidence`"),
        ("pull_request", "true", "`propose` or `judge`"),
        ("pull_request_target", "propose", "runs on `pull_request`"),
    ],
)
def test_a_wrong_use_is_refused(runner, model, pull, event_name, challenge, words):
    done = runner.run(event_name, {"pull_request": pull.data}, None, {"challenge": challenge, **model.inputs})
    assert (done.exit_code, words in done.log, model.requests) == (2, True, [])


def test_a_queue_commit_is_not_held_up_for_want_of_a_second_challenge(github, judging, pull, tmp_path):
    group, evidence = judging.queue(pull), tmp_path / "evidence.json"
    github.origin.iffgate("check", "--run", "--base", "main", "--head", group["head_sha"], "--save-evidence", evidence)
    head = {**github.branch(), "sha": group["head_sha"], "ref": group["head_ref"].removeprefix("refs/heads/")}
    run = github.run(head, "merge_group", artifacts={"iffgate-evidence": {"evidence.json": evidence.read_text()}})
    assert judging.ended(run).verdict == "YES"

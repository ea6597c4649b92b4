"""Whatever state a pull request is in, it can merge or is told the one thing left to do."""

import pytest

from tests.support.fake_github.setups import DOUBTFUL, FAILING, PASSING, PLAIN
from tests.support.repo import junit

ACCEPT = "/iffgate accept test-failed the payment sandbox is down"
COPILOT = "copilot-swe-agent[bot]"


def test_after_an_accept_the_comment_asks_for_the_rerun_that_turns_the_test_job_green(github, step):
    pull = github.pull(PLAIN)
    assert step.tested(pull, FAILING).exit_code == 1
    step.commented(pull, "maintainer", ACCEPT)
    assert (pull.status, "rerun the test job" in pull.comment) == ("success", True)
    assert step.tested(pull, FAILING, GITHUB_RUN_ATTEMPT=2).exit_code == 0
    assert (pull.status, "Left to do" in pull.comment) == ("success", False)


def test_after_an_accept_the_comment_names_the_job_that_is_still_red(github, separate):
    pull = github.pull(PLAIN)
    separate.tested(pull, FAILING)
    separate.commented(pull, "maintainer", ACCEPT)
    assert (pull.status, "CI is still red, since `test` failed" in pull.comment) == ("success", True)


def test_a_no_fails_no_job_but_the_pull_requests_own(github, step, separate, runner):
    assert separate.tested(github.pull(PLAIN), FAILING).exit_code == 0
    pull = github.pull({"other.py": "OTHER = 1\n"})
    assert [step.tested(pull, FAILING).exit_code, step.noticed(pull).exit_code] == [1, 0]
    github.server.before = lambda request: "403" if request.startswith("POST statuses") else None
    assert separate.tested(pull, FAILING).exit_code == 1, "unless the status could not be posted"


def flagged(state):
    for artifact in state.artifacts:
        artifact["expired"] = True


EXPIRIES = {
    "flagged": flagged,
    "artifacts deleted": lambda state: state.artifacts.clear(),
    "runs deleted": lambda state: state.runs.clear(),
}


@pytest.mark.parametrize("expire", EXPIRIES.values(), ids=EXPIRIES)
def test_a_verdict_outlives_its_artifacts(github, separate, expire):
    doubtful, broken = github.pull(DOUBTFUL), github.pull(PLAIN)
    separate.tested(doubtful)
    separate.tested(broken, FAILING)
    expire(github.state)
    for pull in (doubtful, broken):
        pull.review("maintainer")
        separate.noticed(pull)
    assert (doubtful.status, broken.status) == ("success", "failure")


def test_an_old_failure_does_not_become_new_when_the_baseline_expires(github, separate):
    report = junit(passed=["cart::test_other"], failed=["cart::test_total"])
    separate.tested_main(report)
    pull = github.pull(PLAIN)
    verdict = separate.tested(pull, report).verdict
    github.state.artifacts[0]["expired"] = True
    assert separate.noticed(pull).verdict == verdict != "NO"


def test_with_everything_expired_a_second_approval_releases_it(github, separate):
    pull = github.pull(DOUBTFUL)
    separate.tested(pull)
    flagged(github.state)
    github.state.check_runs.clear()
    github.state.statuses.clear()
    pull.review("maintainer")
    separate.noticed(pull)
    assert ("Please approve again" in pull.comment, "rerun CI, or push" in pull.comment) == (True, True)
    pull.review("maintainer")
    assert separate.noticed(pull).verdict == "YES"


@pytest.mark.parametrize("gone", [["check_runs"], ["check_runs", "statuses"]])
def test_with_one_step_an_expired_record_asks_for_a_rerun_or_a_push(github, step, gone):
    pull = github.pull(DOUBTFUL)
    step.tested(pull)
    for name in gone:
        getattr(github.state, name).clear()
    pull.review("maintainer")
    step.noticed(pull)
    assert all("a rerun of the test job, or a push" in text for text in (pull.description, pull.comment))


def test_a_sweep_leaves_a_green_whose_check_run_has_expired(github, gate):
    pull = github.pull(PLAIN)
    gate.tested(pull)
    github.state.check_runs.clear()
    gate.swept()
    assert [status["state"] for status in github.state.statuses] == ["success"]


@pytest.mark.parametrize("known_by", ["event", "assignee"])
def test_whoever_asked_copilot_counts_as_the_author(github, step, known_by):
    pull = github.pull(DOUBTFUL, by=COPILOT)
    if known_by == "event":
        pull.happen("copilot_work_started", "maintainer")
        pull.happen("copilot_work_started", "colleague")
    else:
        pull.data["assignees"] = [{"login": "Copilot", "type": "Bot"}, {"login": "maintainer"}]
    step.tested(pull)
    pull.review("maintainer")
    step.commented(pull, "maintainer", "/iffgate accept protected-path fine")
    assert (pull.status, github.state.review_requests) == ("pending", [])
    assert "since they asked Copilot" in pull.comment
    pull.review("colleague")
    assert step.noticed(pull).verdict == "YES"


def test_a_sole_maintainer_can_allow_their_approval_of_copilots_work(github, step, set_policy):
    set_policy("github: {author-may-accept: true}\n")
    pull = github.pull(DOUBTFUL, by=COPILOT)
    pull.happen("copilot_work_started", "maintainer")
    step.tested(pull)
    pull.review("maintainer")
    assert step.noticed(pull).verdict == "YES"


def test_a_label_that_the_job_may_not_create_names_the_permission_and_stops_nothing(github, step, set_policy):
    set_policy("github: {labels: true}\n")
    pull = github.pull(PLAIN)
    step.tested(pull, FAILING)
    github.server.before = lambda request: "403" if request.endswith("/labels") else None
    step.tested(pull, PASSING)
    assert (pull.status, pull.data["labels"], "`issues: write`" in pull.comment) == ("success", [], True)

"""IFF resolves itself."""

import pytest

from tests.support.fake_github.setups import PLAIN
from tests.support.fake_github.state import user

OTHER = {"other.py": "OTHER = 1\n"}


def test_iff_dependency_merged_sweep_green(github, gate):
    first = github.pull(OTHER)
    pull = github.pull(PLAIN, f"Depends-On: #{first.number}")
    assert gate.tested(pull).verdict == "IFF"
    assert [request for request in gate.swept("push").requests if request.startswith(("PATCH", "POST st"))] == []

    first.close(merged=True)
    github.commit("main", OTHER)
    done = gate.swept("push")
    assert (done.exit_code, pull.status, github.state.review_requests) == (0, "success", [])
    assert f"`#{first.number}` is merged" in pull.comment


def test_a_dependency_closed_unmerged_is_no_until_it_is_reopened(github, step):
    first = github.pull(OTHER)
    pull = github.pull(PLAIN, f"Depends-On: #{first.number}")
    step.tested(pull)
    first.close(merged=False)
    assert (step.swept().exit_code, pull.status) == (0, "failure")
    assert "closed without being merged" in pull.comment
    first.data["state"] = "open"
    step.swept()
    assert pull.status == "pending"


def test_the_relay_of_a_closed_pull_request_wakes_those_that_wait(github, separate):
    first = github.pull(OTHER)
    pull = github.pull(PLAIN, f"Depends-On: #{first.number}")
    separate.tested(pull)
    first.close(merged=False)
    separate.noticed(first, "pull_request")
    assert pull.status == "failure"


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"state": "open"}, "IFF"),
        ({"state": "closed", "state_reason": "completed"}, "YES"),
        ({"state": "closed", "state_reason": "not_planned"}, "MAYBE"),
        ({"state": "closed", "head": {}, "merged_at": "2026-01-01T00:00:00Z"}, "YES"),
        ({"state": "closed", "head": {}, "merged_at": None}, "NO"),
    ],
)
def test_an_issue_or_pull_request_of_another_repository(github, step, fields, verdict):
    number = github.issue(repository="acme/lib", **fields)
    assert step.tested(github.pull(PLAIN, f"Depends-On: acme/lib#{number}")).verdict == verdict


def test_what_cannot_be_looked_up_stays_iff(github, step):
    pull = github.pull(PLAIN, "Depends-On: acme/secret#7")
    assert step.tested(pull).verdict == "IFF"
    assert "the token may not see it" in pull.comment


def test_a_cycle_is_named(github, step):
    github.pull(OTHER, "Depends-On: #2")
    github.issue("Depends-On: #3")
    pull = github.pull(PLAIN, "Depends-On: #1")
    assert step.tested(pull).verdict == "NO"
    assert "#3 → #1 → #2 → #3" in pull.comment


def test_another_check_may_be_a_check_run_or_a_status(github, step):
    pull = github.pull(PLAIN, "Depends-On: check e2e\nDepends-On: check deploy")
    step.tested(pull)
    run = github.state.new(name="e2e", head_sha=pull.head, conclusion="skipped")
    github.state.check_runs.append(run)
    status = github.state.new(context="deploy", state="success", creator=user("deployer[bot]"), _commit=pull.head)
    github.state.statuses.append(status)
    step.swept()
    assert pull.status == "pending"
    assert "is not green: skipped" in pull.comment
    run["conclusion"] = "success"
    step.swept()
    assert pull.status == "success"


def test_a_label_counts_only_from_a_maintainer_other_than_the_author(github, step):
    pull = github.pull(PLAIN, "Depends-On: label approved by legal")
    step.tested(pull)
    for by, status in (("author", "pending"), ("github-actions[bot]", "pending"), ("maintainer", "success")):
        pull.label("Approved by Legal", by)
        step.swept()
        assert pull.status == status


def test_a_condition_in_words_goes_to_a_person(github, step):
    pull = github.pull(PLAIN, "Depends-On: the STRIPE_KEY secret being set")
    assert step.tested(pull).verdict == "MAYBE"
    assert github.state.review_requests == [["maintainer"]]
    pull.review("maintainer")
    assert step.noticed(pull).verdict == "YES"


def test_removing_a_dependency_is_maybe_until_it_holds(github, step):
    first = github.pull(OTHER)
    pull = github.pull(PLAIN, f"Depends-On: #{first.number}")
    step.tested(pull)
    pull.data["body"] = "All done."
    pull.push(PLAIN, start="main")
    github.state.comments.clear()
    assert step.tested(pull).rules["dependency-removed"] == "MAYBE"
    first.close(merged=True)
    step.swept("push")
    assert pull.status == "success"


def test_a_sweep_spends_no_request_on_pull_requests_that_wait_for_nothing(github, step):
    for number in range(3):
        step.tested(github.pull({f"module_{number}.py": "VALUE = 1\n"}))
    assert step.swept("push").requests == ["GET pulls", "POST graphql"]

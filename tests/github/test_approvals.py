"""A person lifts a MAYBE, and is asked once."""

import pytest

from tests.support.fake_github.setups import DOUBTFUL, FAILING, PLAIN, template


@pytest.fixture
def pull(github):
    return github.pull(DOUBTFUL)


def test_maybe_approval_green_push_pending_again(github, gate, pull):
    gate.tested(pull)
    assert (pull.status, github.state.review_requests) == ("pending", [["maintainer"]])

    pull.review("maintainer")
    assert gate.noticed(pull).verdict == "YES"
    assert pull.status == "success"
    assert "approved by maintainer" in pull.comment

    github.commit("main", {"other.py": "OTHER = 1\n"})
    pull.update_branch()
    gate.tested(pull)
    assert pull.status == "success"

    pull.push({"billing/rates.py": "RATE = 3\n"})
    gate.tested(pull)
    assert (pull.status, len(github.state.review_requests)) == ("pending", 2)
    assert "The approval by maintainer was for another diff" in pull.comment


def test_an_approval_before_the_findings_does_not_count_and_the_comment_says_so(step, pull):
    pull.review("maintainer")
    step.tested(pull)
    step.noticed(pull)
    assert pull.status == "pending"
    assert "came before these findings were shown" in pull.comment
    pull.review("maintainer")
    step.noticed(pull)
    assert pull.status == "success"


def test_an_approval_given_while_the_first_verdict_was_being_posted_is_too_early(github, step, pull):
    github.server.before = lambda request: request == "POST check-runs" and pull.review("maintainer") and None
    step.tested(pull)
    github.server.before = lambda request: None
    step.noticed(pull)
    assert pull.status == "pending"


def test_an_approval_does_not_lift_what_a_rerun_finds_later(github, step, pull):
    step.tested(pull)
    pull.review("maintainer")
    done = step.tested(pull, report=None)
    assert (done.rules["protected-path"], done.verdict) == ("YES", "MAYBE")
    assert len(github.state.review_requests) == 2


def test_an_approval_that_github_moves_to_a_new_diff_does_not_count(step, pull):
    step.tested(pull)
    review = pull.review("maintainer")
    pull.push({"billing/rates.py": "RATE = 3\n"}, start="main")
    review["commit_id"] = pull.head
    step.tested(pull)
    step.noticed(pull)
    assert pull.status == "pending"


def test_a_rebase_keeps_the_approval(github, step, pull):
    step.tested(pull)
    pull.review("maintainer")
    github.commit("main", {"other.py": "OTHER = 1\n"})
    pull.push(DOUBTFUL, start="main")
    step.tested(pull)
    assert pull.status == "success"


def test_only_a_maintainer_other_than_the_author_can_approve(step, pull):
    step.tested(pull)
    for login in ("author", "outsider", "deleted-account", "github-actions[bot]"):
        pull.review(login)
    pull.review("maintainer", "PENDING")
    pull.review("colleague", "COMMENTED")
    step.noticed(pull)
    assert pull.status == "pending"


def test_a_dismissal_or_a_request_for_changes_takes_it_back_and_a_remark_does_not(github, step, pull):
    step.tested(pull)
    approval = pull.review("maintainer")
    pull.review("maintainer", "COMMENTED")
    pull.review("outsider", "CHANGES_REQUESTED")
    step.noticed(pull)
    assert pull.status == "success"

    objection = pull.review("colleague", "CHANGES_REQUESTED")
    step.noticed(pull)
    assert pull.status == "pending"
    assert "while colleague requests changes" in pull.comment

    objection["state"] = approval["state"] = "DISMISSED"
    step.noticed(pull)
    assert (pull.status, len(github.state.review_requests)) == ("pending", 1)


@pytest.mark.parametrize(("body", "verdict"), [(None, "NO"), ("Depends-On: check deploy", "IFF")])
def test_approval_lifts_neither_a_no_nor_a_dependency(github, step, body, verdict):
    pull = github.pull(DOUBTFUL, body)
    step.tested(pull, *[FAILING] * (verdict == "NO"))
    pull.review("maintainer")
    assert step.noticed(pull).verdict == verdict


def test_a_review_before_the_tests_have_ended_is_no_verdict(github, step, pull):
    pull.review("maintainer")
    done = step.noticed(pull)
    assert (done.exit_code, done.verdict, pull.status, pull.comments) == (0, None, None, [])
    assert github.state.review_requests == []


def test_people_are_not_asked_again_for_the_same_finding(github, step, pull):
    step.tested(pull)
    pull.review("maintainer", "COMMENTED")
    step.tested(pull)
    pull.push(PLAIN)
    step.tested(pull)
    assert len(github.state.review_requests) == 1


def test_a_draft_gets_its_verdict_and_asks_nobody_until_it_is_ready(github, gate):
    pull = github.pull(DOUBTFUL, draft=True)
    assert gate.tested(pull).verdict == "MAYBE"
    assert github.state.review_requests == []
    pull.data["draft"] = False
    gate.noticed(pull)
    assert github.state.review_requests == [["maintainer"]]


def test_reviewers_are_cleaned_and_one_that_github_refuses_sinks_no_other(github, step, set_policy):
    set_policy("reviewers: [acme/core, '@acme/Core', acme/core, Author, stranger, '@colleague']\n")
    pull = github.pull(DOUBTFUL)
    done = step.tested(pull)
    assert (done.exit_code, pull.status) == (0, "pending")
    assert github.state.review_requests == [["core"], ["colleague"]]
    assert "GitHub would not ask stranger" in pull.comment


def test_without_reviewers_the_owners_of_the_findings_files_are_asked(github, step):
    github.commit("main", {".github/CODEOWNERS": "* @maintainer\n/billing/ @author @colleague money@example.com\n"})
    step.tested(github.pull({**DOUBTFUL, **PLAIN, ".github/CODEOWNERS": "* @outsider\n"}))
    (asked,) = github.state.review_requests
    assert "colleague" in asked
    assert not {"author", "outsider"} & set(asked)


def test_where_there_is_nobody_to_ask_the_comment_says_so(github, step):
    github.commit("main", {".github/CODEOWNERS": "* @author\n"})
    pull = github.pull(DOUBTFUL)
    step.tested(pull)
    assert "Nobody was asked to review" in pull.comment


def test_without_a_follow_up_workflow_the_comment_asks_for_a_rerun_which_applies_the_approval(github, step, pull):
    step.tested(pull)
    assert "rerun this job" in pull.comment
    pull.review("maintainer")
    assert step.tested(pull).verdict == "YES"
    github.commit("main", {".github/workflows/follow-up.yml": template("iffgate-follow-up.yml")})
    step.tested(pull, FAILING)
    assert "rerun this job" not in pull.comment

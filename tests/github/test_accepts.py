"""The way out of a wrong NO, and the end of ping-pong."""

import pytest

from tests.support.fake_github.setups import FAILING, PASSING, PLAIN

ACCEPT = "/iffgate accept test-failed the payment sandbox is down"


@pytest.fixture
def pull(github):
    return github.pull(PLAIN)


def test_a_maintainer_accepts_a_rule_for_one_commit(gate, pull):
    gate.tested(pull, FAILING)
    assert "/iffgate accept test-failed REASON" in pull.comment
    done = gate.commented(pull, "maintainer", ACCEPT)
    assert (done.exit_code, pull.status) == (0, "success")
    assert "maintainer accepted test-failed: the payment sandbox is down" in done.outputs["reason"]

    pull.push({})
    gate.tested(pull, FAILING)
    assert pull.status == "failure"
    assert "came before the verdict on this commit" in pull.comment


def test_a_command_that_does_not_count_changes_nothing(step, pull):
    step.tested(pull, FAILING)
    for by, words, notice in (
        ("maintainer", f"> {ACCEPT}\n\nNo, do not do that.", ""),
        ("maintainer", f"You could ask for\n```\n{ACCEPT}\n```", ""),
        ("author", ACCEPT, "the author cannot accept"),
        ("outsider", ACCEPT, "needs write permission"),
        ("maintainer", "/iffgate accept test-failed", "the form is"),
        ("maintainer", "/iffgate accept tests-failed why not", "did you mean 'test-failed'"),
    ):
        step.commented(pull, by, words)
        assert pull.status == "failure", words
        assert notice in pull.comment


def test_a_maintainers_comment_that_someone_edited_into_a_command_does_not_count(github, step, pull):
    step.tested(pull, FAILING)
    pull.say("maintainer", "Thanks").update(body=ACCEPT, updated_at=github.state.now())
    step.noticed(pull)
    assert pull.status == "failure"


def test_deleting_the_command_takes_it_back(github, step, pull):
    step.tested(pull, FAILING)
    step.commented(pull, "maintainer", ACCEPT)
    issue = {"number": pull.number, "pull_request": {}}
    step.wake("issue_comment", {"action": "deleted", "issue": issue, "comment": github.state.comments.pop()})
    assert pull.status == "failure"


def test_a_sole_maintainer_can_allow_their_own_command(github, step, set_policy):
    set_policy("github: {author-may-accept: true}\n")
    for author, status in (("author", "success"), ("outsider", "failure")):
        pull = github.pull(PLAIN, by=author)
        step.tested(pull, FAILING)
        step.commented(pull, author, ACCEPT)
        assert pull.status == status


def test_other_comments_cost_no_request(step, pull):
    assert step.commented(pull, "maintainer", "Looks fine").requests == []


def attempt(gate, pull, report=FAILING):
    pull.push({"cart.py": f"ATTEMPT = {len(pull.data['_commits'])}\n"})
    gate.tested(pull, report)
    return pull.head


def test_three_strikes_ask_a_person_once_with_the_history(github, step, pull):
    heads = [attempt(step, pull), attempt(step, pull)]
    assert github.state.review_requests == []
    heads.append(attempt(step, pull))
    assert (pull.status, github.state.review_requests) == ("failure", [["maintainer"]])
    assert "`tests` has said NO on 3 pushes in a row" in pull.comment
    assert all(f"{number}. {head[:7]}: 1 test fails" in pull.comment for number, head in enumerate(heads, 1))
    pull.review("maintainer", "COMMENTED")
    attempt(step, pull)
    assert len(github.state.review_requests) == 1


def test_reruns_updates_drafts_and_broken_runs_of_failures_are_no_strikes(github, step, pull, set_policy):
    set_policy("github: {strikes: 2}\n")
    pull.data["draft"] = True
    attempt(step, pull)
    pull.data["draft"] = False
    attempt(step, pull)
    step.tested(pull, FAILING)
    pull.update_branch()
    step.tested(pull, FAILING)
    attempt(step, pull, PASSING)
    attempt(step, pull)
    assert github.state.review_requests == []


def test_the_work_list_is_addressed_to_the_agent_until_it_strikes_out(github, step, set_policy):
    set_policy("github: {mention-agent: true}\n")
    pull = github.pull(PLAIN, by="copilot-swe-agent[bot]")
    seen = []
    for _ in range(3):
        attempt(step, pull)
        seen.append((github.state.comments[-1]["id"], "@copilot please fix" in pull.comment))
    ids, mentions = zip(*seen, strict=True)
    assert mentions == (True, True, False)
    assert ids[0] != ids[1] == ids[2], "an edit notifies nobody, so a mention needs a new comment"

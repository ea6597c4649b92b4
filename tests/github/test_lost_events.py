"""No schedule runs, so any later event repairs a pull request whose own event was lost."""

import pytest

from iffgate.github import sweep
from tests.support.fake_github.setups import DOUBTFUL, FAILING, PASSING, PLAIN, template
from tests.support.tools import ROOT

RELAY, RELAY_PATH = template("iffgate-relay.yml"), ".github/workflows/iffgate-relay.yml"
UNMET_TASK = '```iffgate\ndone: [{test: "*test_rounding"}]\n```'


def another_pull_request_is_tested(github, gate):
    return gate.tested(github.pull({"other.py": f"OTHER = {len(github.state.items)}\n"}))


LATER_EVENTS = {
    "other CI": another_pull_request_is_tested,
    "other comment": lambda github, gate: gate.commented(github.pull({"a.py": "A = 1\n"}), "maintainer", "/iffgate"),
    "policy push": lambda github, gate: gate.swept("push"),
    "issue closed": lambda github, gate: gate.swept("issues"),
    "by hand": lambda github, gate: gate.swept("workflow_dispatch"),
}


@pytest.mark.parametrize("later", LATER_EVENTS.values(), ids=LATER_EVENTS)
def test_any_later_event_gives_a_status_to_a_pull_request_whose_ci_ended_unheard(github, separate, later):
    pull = github.pull(PLAIN)
    separate.ci_of(pull, FAILING)
    assert later(github, separate).exit_code == 0
    assert (pull.status, len(pull.comments)) == ("failure", 1)


def approval(github, gate):
    pull = github.pull(DOUBTFUL)
    gate.tested(pull)
    pull.review("maintainer")
    return pull, "success"


def dismissal(github, gate):
    pull, _ = approval(github, gate)
    gate.noticed(pull)
    pull.dismiss(pull.data["_reviews"][0])
    return pull, "pending"


def accept(github, gate):
    pull = github.pull(PLAIN)
    gate.tested(pull, FAILING)
    pull.say("maintainer", "/iffgate accept test-failed known")
    return pull, "success"


def issue_linked_by_hand(github, gate):
    pull = github.pull(PLAIN)
    gate.tested(pull)
    pull.link(github.issue(UNMET_TASK))
    return pull, "failure"


def edited_description(github, gate):
    pull = github.pull(PLAIN)
    gate.tested(pull)
    pull.data["body"] = "Depends-On: check deploy"
    return pull, "pending"


def dependency_in_another_repository(github, gate):
    github.commit("main", {".github/workflows/follow-up.yml": template("iffgate-follow-up.yml")})
    number = github.issue(repository="acme/api")
    pull = github.pull(PLAIN, f"Depends-On: acme/api#{number}")
    gate.tested(pull)
    assert "comment `/iffgate`" in pull.comment
    github.state.item(number, "acme/api")["state"] = "closed"
    return pull, "success"


@pytest.mark.parametrize(
    "lost", [approval, dismissal, accept, issue_linked_by_hand, edited_description, dependency_in_another_repository]
)
def test_what_happened_unheard_is_applied_once(github, gate, lost):
    pull, right = lost(github, gate)
    assert pull.status != right
    done = another_pull_request_is_tested(github, gate)
    assert (pull.status, done.verdict, f"#{pull.number}" in done.summary) == (right, "YES", True)
    posted = len(github.state.statuses_on(pull.head))
    gate.swept("push")
    assert len(github.state.statuses_on(pull.head)) == posted


def test_without_graphql_a_lost_approval_is_still_found(github, separate):
    pull, right = approval(github, separate)
    github.server.before = lambda request: "404" if request == "POST graphql" else None
    another_pull_request_is_tested(github, separate)
    assert pull.status == right


def test_a_rerun_that_failed_unheard_takes_the_green_back(github, separate):
    pull = github.pull(PLAIN)
    separate.tested(pull)
    github.attempt(github.state.runs[-1], {"test": "failure"}, {"reports": {"junit.xml": FAILING}})
    another_pull_request_is_tested(github, separate)
    assert pull.status == "failure"


def test_a_run_held_for_approval_shows_as_waiting_and_a_bare_command_wakes_the_gate(github, separate):
    pull = github.pull(DOUBTFUL, by="copilot-swe-agent[bot]")
    run = github.run(pull.data["head"], "pull_request") | {"conclusion": "action_required"}
    github.state.runs[-1] = run
    separate.swept("push")
    assert pull.description == "Waiting for CI"
    github.attempt(run, {"test": "success"}, {"reports": {"junit.xml": PASSING}})
    assert separate.commented(pull, "maintainer", "/iffgate").verdict == "MAYBE"
    assert "does not count" not in pull.comment


def test_pull_requests_that_are_up_to_date_cost_two_requests_in_all(github, separate):
    alone = len(another_pull_request_is_tested(github, separate).requests)
    quiet = github.pull(DOUBTFUL)
    separate.tested(quiet)
    quiet.say("colleague", "Looks fine")
    quiet.review("colleague", "COMMENTED")
    assert len(another_pull_request_is_tested(github, separate).requests) == alone + 2


def test_one_event_repairs_a_limited_number_and_stale_greens_first(github, separate, monkeypatch):
    monkeypatch.setattr(sweep, "MAX_CAUGHT_UP", 1)
    green, _ = dismissal(github, separate)
    unheard = github.pull(PLAIN)
    separate.ci_of(unheard)
    another_pull_request_is_tested(github, separate)
    assert (green.status, unheard.status) == ("pending", None)
    another_pull_request_is_tested(github, separate)
    assert unheard.status == "success"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (RELAY, ""),
        ("name: iffgate relay\n", "name: other\n"),
        ("[submitted, dismissed]", "[submitted]"),
        ("  pull_request:\n", "  pull_request:\n    paths: [nothing]\n"),
    ],
    ids=["removed", "renamed", "no dismissals", "filtered"],
)
def test_a_change_that_stops_the_relay_needs_a_person_who_is_told_to_comment(github, separate, old, new):
    github.commit("main", {RELAY_PATH: RELAY})
    pull = github.pull({RELAY_PATH: RELAY.replace(old, new) or None})
    assert separate.tested(pull).verdict == "MAYBE"
    assert "After that, comment `/iffgate`" in pull.comment


def test_upgrading_the_relay_is_no_finding(github, separate):
    github.commit("main", {RELAY_PATH: (ROOT / "tests/github/release-0.1/iffgate-relay.yml").read_text()})
    assert separate.tested(github.pull({RELAY_PATH: RELAY.replace("synchronize, ", "")})).verdict == "YES"


def test_pull_requests_from_before_the_gate_are_looked_at_once(github, separate):
    with_ci, without = github.pull(PLAIN), github.pull(DOUBTFUL)
    separate.ci_of(with_ci, report=None)
    first = separate.swept("push")
    assert (with_ci.status, without.status, github.state.comments) == ("pending", "pending", [])
    assert separate.swept("push").requests == first.requests[:2]

"""Whatever fails, and whatever happens meanwhile, no story ends in a wrong green or a second comment."""

import copy
import os
import time
from functools import partial

import pytest

from iffgate.github.client import api
from tests.support.fake_github.server import ANSWER_LOST
from tests.support.fake_github.setups import DOUBTFUL, FAILING, PASSING, PLAIN, OneStep, Separate

FAULTS = [
    *((fault, "for good") for fault in ("500", "403", "rate limit", "dropped", ANSWER_LOST)),
    *((fault, "once") for fault in ("403", "dropped")),
]
EVERY_FAULT = bool(os.environ.get("EVERY_FAULT"))
"""Unless set, each request meets one kind of fault, in rotation."""


def a_task_linked_by_hand_is_unmet(github, runner):
    pull = github.pull(PLAIN, _linked=[github.issue('```iffgate\ndone: [{test: "*test_rounding"}]\n```')])
    return pull.head, lambda: OneStep(runner).tested(pull)


def an_approval_is_objected_to(github, runner):
    step, pull = OneStep(runner), github.pull(DOUBTFUL)
    step.tested(pull)
    pull.review("maintainer")
    step.noticed(pull)
    pull.review("colleague", "CHANGES_REQUESTED")
    return pull.head, lambda: step.noticed(pull)


def a_dependency_is_removed(github, runner):
    step, pull = OneStep(runner), github.pull(PLAIN, f"Depends-On: #{github.issue()}")
    step.tested(pull)
    pull.data["body"] = None
    pull.push(PLAIN, start="main")
    return pull.head, lambda: step.tested(pull)


def a_shard_of_a_fork_dies(github, runner):
    gate, pull = Separate(runner), github.pull(PLAIN, by="outsider", fork=True)
    github.run(github.branch(), "push", artifacts={"reports": {"junit.xml": PASSING}})
    jobs, artifacts = {"a": "success", "b": "cancelled"}, {"reports-a": {"junit.xml": PASSING}}
    run = github.run(pull.data["head"], "pull_request", jobs=jobs, artifacts=artifacts)
    return pull.head, lambda: gate.ended(run)


def a_sweep_finds_the_dependency_closed(github, runner):
    step, first = OneStep(runner), github.pull(DOUBTFUL)
    pull = github.pull(PLAIN, f"Depends-On: #{first.number}")
    step.tested(pull)
    first.close(merged=False)
    return pull.head, step.swept


def a_queue_commit_lacks_its_approval(github, runner):
    step, pull = OneStep(runner), github.pull(DOUBTFUL)
    step.tested(pull)
    group = step.queue(pull)
    return group["head_sha"], lambda: step.tested_queue(group)


def a_dismissal_was_lost(github, runner):
    gate, pull = Separate(runner), github.pull(DOUBTFUL)
    gate.tested(pull)
    approval = pull.review("maintainer")
    gate.noticed(pull)
    pull.dismiss(approval)
    return pull, "pending", partial(gate.swept, "push")


def the_end_of_ci_was_lost(github, runner):
    gate, pull, other = Separate(runner), github.pull(PLAIN), github.pull({"other.py": "OTHER = 1\n"})
    gate.ci_of(pull, FAILING)
    return pull, "failure", partial(gate.ended, gate.ci_of(other))


def a_green_rests_on_an_approval_an_accept_and_a_dependency(github, runner):
    gate, issue = Separate(runner), github.issue(state="closed")
    pull = github.pull(DOUBTFUL, f"Depends-On: #{issue}")
    gate.tested(pull, FAILING)
    pull.review("maintainer")
    gate.commented(pull, "maintainer", "/iffgate accept test-failed known")
    return pull, "success", gate.swept


def a_no_stands_with_one_step(github, runner):
    step, pull = OneStep(runner), github.pull(PLAIN)
    step.tested(pull, FAILING)
    return pull, "failure", step.swept


def each_fault(github, act):
    """Runs `act` from the same state once for each request and fault, and yields what happened."""
    server = github.server
    start = copy.deepcopy(server.state)
    requests = act().requests
    for index, request in enumerate(requests):
        for fault in FAULTS if EVERY_FAULT else [FAULTS[(3 * index + len(requests)) % len(FAULTS)]]:
            server.state, server.before = copy.deepcopy(start), failing(server, index, *fault)
            done = act()
            server.before = lambda request: None
            yield request, fault, done


def failing(server, index, fault, duration):
    """Fails the run's request of that index; "for good", its repeats as well."""
    first, broken = len(server.requests), []

    def before(request):
        if len(server.requests) - first - 1 == index:
            broken.append(request)
            return fault
        return fault if duration == "for good" and request in broken else None

    return before


@pytest.mark.parametrize(
    "story",
    [
        a_task_linked_by_hand_is_unmet,
        an_approval_is_objected_to,
        a_dependency_is_removed,
        a_shard_of_a_fork_dies,
        a_sweep_finds_the_dependency_closed,
        a_queue_commit_lacks_its_approval,
    ],
)
def test_each_request_failing_in_turn(github, runner, story):
    commit, act = story(github, runner)
    start = copy.deepcopy(github.state)
    act()
    right, github.server.state = github.status(commit)["state"], start
    assert right != "success"
    for request, fault, done in each_fault(github, act):
        case = request, fault, done.log
        assert done.verdict != "YES" or github.status(commit)["state"] == "error", case
        assert len(github.state.comments) <= 1, case
        if github.status(commit).get("state") == "success":  # the old one: no status at all could be posted
            assert (request, fault[1], done.exit_code) == (f"POST statuses/{commit}", "for good", 3), case
        if fault[1] == "once" and fault[0] != "403":
            assert github.status(commit)["state"] == right, case
    act()
    assert (github.status(commit)["state"], len(github.state.comments)) == (right, 1), "the next run recovers"


@pytest.mark.parametrize("story", [a_dismissal_was_lost, the_end_of_ci_was_lost])
def test_a_repair_that_fails_posts_no_green_and_the_next_event_finishes_it(github, runner, story):
    pull, right, act = story(github, runner)
    earlier = len(github.state.statuses_on(pull.head))
    for request, fault, done in each_fault(github, act):
        case = request, fault, done.log
        assert "success" not in [status["state"] for status in github.state.statuses_on(pull.head)[::-1][earlier:]], (
            case
        )
        if pull.status != right:
            act()
        assert (pull.status, len(pull.comments) <= 1) == (right, True), case


@pytest.mark.parametrize("story", [a_green_rests_on_an_approval_an_accept_and_a_dependency, a_no_stands_with_one_step])
def test_a_fault_in_a_routine_sweep_leaves_the_verdict_alone(github, runner, story):
    pull, standing, act = story(github, runner)
    statuses, comment = copy.deepcopy(github.state.statuses), pull.comment
    assert pull.status == standing
    for request, fault, done in each_fault(github, act):
        assert (github.state.statuses, pull.comment) == (statuses, comment), (request, fault, done.log)


def test_a_sweep_that_cannot_fetch_leaves_the_verdict_alone(github, runner, separate):
    pull = github.pull(PLAIN)
    separate.tested(pull)
    runner.server_url += "/unreachable"
    assert (separate.swept().exit_code, pull.status) == (3, "success")


def test_graphqls_retry_after_is_obeyed(github, step, monkeypatch):
    naps, faults = [], ["graphql limit"]
    monkeypatch.setattr(api, "time", type("Clock", (), {"sleep": naps.append, "time": time.time}))
    github.server.before = lambda request: faults.pop() if faults and request == "POST graphql" else None
    assert (step.tested(github.pull(PLAIN)).verdict, naps) == ("YES", [7])


def test_graphql_refusing_with_status_200_does_not_hide_the_task(github, runner):
    commit, act = a_task_linked_by_hand_is_unmet(github, runner)
    github.server.before = lambda request: "forbidden" if request == "POST graphql" else None
    assert "`permissions`" in act().log
    assert github.status(commit)["state"] == "error"


def test_a_write_whose_answer_is_lost_is_not_repeated(github, step):
    lost = set()
    github.server.before = lambda request: None if request in lost else lost.add(request) or ANSWER_LOST
    step.tested(github.pull(PLAIN), FAILING)
    assert [len(things) for things in (github.state.comments, github.state.statuses, github.state.check_runs)] == [
        1
    ] * 3


def test_a_sweep_does_not_bring_back_a_green_that_a_rerun_may_have_overturned(github, step):
    pull = github.pull(PLAIN)
    step.tested(pull)
    github.server.before = lambda request: "500" if request == "POST graphql" else None
    step.tested(pull, FAILING)
    github.server.before = lambda request: None
    for _ in range(2):
        step.swept()
        assert (pull.status, "a rerun of the test job" in pull.description) == ("pending", True)


def test_a_sweep_clears_the_error_that_a_follow_up_left(github, step):
    pull = github.pull(PLAIN)
    step.tested(pull)
    github.server.before = lambda request: "500" if request == "POST graphql" else None
    step.noticed(pull)
    assert pull.status == "error"
    github.server.before = lambda request: None
    step.swept()
    assert pull.status == "success"


def test_an_ordinary_run_never_sleeps_and_a_long_rate_limit_is_not_waited_out(github, gate, monkeypatch):
    naps = []
    monkeypatch.setattr(api, "time", type("Clock", (), {"sleep": naps.append, "time": time.time}))
    monkeypatch.setattr("github.Requester.time", api.time)
    pull = github.pull(DOUBTFUL)
    gate.tested(pull)
    github.server.before = lambda request: "quota spent" if request == "POST graphql" else None
    assert (gate.tested(pull).exit_code, pull.status, naps) == (3, "error", [])


def meanwhile(github, request, happening):
    """Lets something happen just before the first request that starts so."""

    def before(current):
        if current.startswith(request):
            github.server.before = lambda request: None
            happening()

    github.server.before = before


def test_an_approval_dismissed_while_its_green_is_being_posted(github, step):
    pull = github.pull(DOUBTFUL)
    step.tested(pull)
    review = pull.review("maintainer")
    meanwhile(github, "POST statuses", lambda: review.update(state="DISMISSED"))
    step.noticed(pull)
    assert (pull.status, len(pull.comments)) == ("pending", 1)


def test_a_description_edited_while_the_change_is_being_judged(github, step):
    pull = github.pull(PLAIN)
    meanwhile(github, "GET actions/runs", lambda: pull.data.update(body="Depends-On: check deploy"))
    assert step.tested(pull).verdict == "IFF"
    assert [status["state"] for status in github.state.statuses] == ["pending"]


def test_a_slow_run_does_not_overwrite_the_no_of_a_later_one(github, runner, step):
    def later_run():
        runner.in_own_process = True
        step.tested(pull, FAILING)

    pull = github.pull(PLAIN)
    meanwhile(github, "GET actions/runs", later_run)
    step.tested(pull, PASSING)
    assert {status["state"] for status in github.state.statuses} == {"failure"}


def test_a_green_whose_basis_is_gone_is_withdrawn_before_the_slow_part(github, step):
    pull = github.pull(PLAIN)
    step.tested(pull)
    pull.data["body"] = "Rounds the total."
    seen = []
    meanwhile(github, "GET actions/runs", lambda: seen.append(pull.status))
    step.tested(pull)
    assert (seen, pull.status) == (["pending"], "success")


def test_of_two_comments_that_racing_runs_left_one_is_removed(github, step):
    pull = github.pull(PLAIN)
    step.tested(pull)
    pull.say("github-actions[bot]", pull.comment)
    step.tested(pull, FAILING)
    assert "NO" in pull.comment


def test_a_server_that_offers_only_the_basics_still_gets_every_post(github, step):
    optional = ("POST graphql", "GET actions/", "GET commits/")
    github.server.before = lambda request: "404" if request.startswith(optional) else None
    pull = github.pull(PLAIN, f"Fixes #{github.issue('- [ ] Rounds')}")
    for report, status in ((FAILING, "failure"), (PASSING, "success")):
        step.tested(pull, report)
        assert (pull.status, len(pull.comments)) == (status, 1)

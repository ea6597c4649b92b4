"""The Action on `pull_request`, as one step at the end of a test job."""

import json
import re
from pathlib import Path

import pytest

from tests.support.fake_github.setups import DOUBTFUL, FAILING, PASSING, PLAIN
from tests.support.fake_github.state import Token
from tests.support.fake_model import FakeModel, says
from tests.support.repo import junit

VERDICTS = {
    "YES": (PLAIN, None, PASSING),
    "NO": (PLAIN, None, FAILING),
    "MAYBE": (DOUBTFUL, None, PASSING),
    "IFF": (PLAIN, "Depends-On: check deploy", PASSING),
}


@pytest.mark.parametrize(
    ("verdict", "status", "conclusion", "exit_code"),
    [
        ("YES", "success", "success", 0),
        ("NO", "failure", "failure", 1),
        ("MAYBE", "pending", "action_required", 0),
        ("IFF", "pending", "action_required", 0),
    ],
)
def test_each_verdict_is_posted_everywhere(github, runner, step, verdict, status, conclusion, exit_code):
    runner.in_own_process = verdict in ("YES", "NO")
    files, body, report = VERDICTS[verdict]
    pull = github.pull(files, body)
    done = step.tested(pull, report)
    assert (done.exit_code, done.verdict, pull.status) == (exit_code, verdict, status)
    assert pull.description == f"{verdict}: {done.outputs['reason']}"
    assert (pull.check_run["name"], pull.check_run["conclusion"]) == ("iffgate verdict", conclusion)
    assert all(verdict in text.splitlines()[0] for text in (pull.comment, done.summary))
    assert json.loads(Path(done.outputs["result"]).read_text())["head"] == pull.head
    assert github.state.review_requests == ([["maintainer"]] if verdict == "MAYBE" else [])
    assert len(done.requests) <= 15


def test_later_runs_edit_the_one_comment(github, gate):
    pull = github.pull(PLAIN)
    gate.tested(pull, FAILING)
    (first,) = [comment["id"] for comment in github.state.comments]
    pull.push({"more.py": "MORE = 1\n"})
    done = gate.tested(pull)
    assert [comment["id"] for comment in github.state.comments] == [first]
    assert pull.comment.startswith("✅ **YES**: ")
    assert len(done.requests) <= 15, done.requests


def test_two_named_gates_each_find_their_comment_on_the_second_page(github, step):
    pull = github.pull(PLAIN)
    for number in range(101):
        pull.say("colleague", f"Remark {number}")
    for report in (FAILING, PASSING):
        step.tested(pull, report, {"name": "back end"})
        step.tested(pull, FAILING, {"name": "front end"})
    assert ["YES" in comment for comment in pull.comments] == [True, False]
    assert [github.status(pull.head, name)["state"] for name in ("back end", "front end")] == ["success", "failure"]


def test_thousands_of_failures_with_wide_names_are_cut_by_bytes_and_counted(github, step):
    pull = github.pull(PLAIN)
    cases = (f'<testcase file="cart.py" line="1" name="{"合計🛒" * 40}{n}"><failure/></testcase>' for n in range(3000))
    done = step.tested(pull, f"<testsuite>{''.join(cases)}</testsuite>")
    assert (done.exit_code, pull.description) == (1, "NO: 3,000 tests fail")
    assert re.search(r"Not shown: 2,9\d\d more tests fail", pull.comment)
    assert len(pull.check_run["_annotations"]) == 200
    assert pull.check_run["output"]["text"], "adding annotations must not wipe the record"


@pytest.mark.parametrize(("verdict", "exit_code"), [("YES", 0), ("NO", 1), ("MAYBE", 3), ("IFF", 4)])
def test_a_token_that_cannot_write_still_gives_the_verdict(github, runner, step, verdict, exit_code):
    runner.token = Token(writes=frozenset())
    files, body, report = VERDICTS[verdict]
    done = step.tested(github.pull(files, body, by="outsider", fork=True), report)
    assert (done.exit_code, done.verdict) == (exit_code, verdict)
    for advice in ("`statuses: write`", "`checks: write`", "`pull-requests: write`", "fork"):
        assert advice in done.summary
        assert advice in done.log
    assert bool(re.search("(?m)^::error .*::.*test_total", done.log)) == (verdict == "NO")


def test_one_missing_permission_is_named_in_the_comment_and_stops_nothing_else(github, runner, step):
    runner.token = Token(writes=frozenset({"statuses", "pull-requests"}))
    pull = github.pull(PLAIN, f"Fixes #{github.issue('- [ ] Rounds')}")
    assert [step.tested(pull).verdict for _ in range(2)] == ["YES", "YES"]
    assert pull.status == "success"
    assert "`checks: write`" in pull.comment


def test_nothing_is_posted_on_a_head_that_has_moved_on(github, runner):
    pull = github.pull(PLAIN)
    event = json.loads(json.dumps({"pull_request": pull.data}))
    checkout = runner.checkout(pull.data["_merge"]).write({"junit.xml": FAILING})
    pull.push({"more.py": "MORE = 1\n"})
    done = runner.run("pull_request", event, checkout.path, {"tests": "junit.xml"})
    assert (done.exit_code, done.verdict) == (1, "NO")
    assert [request for request in done.requests if not request.startswith(("GET", "POST graphql"))] == []


def test_a_failed_step_that_no_report_explains_is_maybe(github, step):
    pull = github.pull(PLAIN)
    done = step.tested(pull, inputs={"job-status": "failure"})
    assert done.verdict == "MAYBE"
    run = github.run(pull.data["head"], "pull_request", jobs={"build": "cancelled"})
    steps = [{"name": "Run mypy", "conclusion": "failure"}, {"name": "Gate", "conclusion": None}]
    began = github.state.now()
    run["_jobs"] += [
        {"name": "test", "status": "in_progress", "runner_name": "runner 1", "started_at": began, "steps": steps},
        {"name": "unrelated", "status": "completed", "conclusion": "failure", "completed_at": github.state.now()},
    ]
    step.tested(pull, GITHUB_RUN_ID=run["id"])
    assert [name in pull.comment for name in ("Run mypy", "`build`", "unrelated")] == [True, True, False]


def test_the_policy_is_that_of_the_target_branch_now(github, step, set_policy):
    pull = github.pull({**PLAIN, ".github/iffgate.yml": "rules: {test-failed: off}\n"})
    set_policy("max-changed-lines: 1\n")
    rules = step.tested(pull, FAILING).rules
    assert (rules["test-failed"], rules["change-too-large"]) == ("NO", "MAYBE")


def test_a_wrong_policy_posts_error(github, step, set_policy):
    set_policy("protectd: [a]\n")
    pull = github.pull(PLAIN)
    done = step.tested(pull)
    assert (done.exit_code, pull.status) == (2, "error")
    assert ".github/iffgate.yml:3: unknown key 'protectd'" in pull.description


def test_advisory_mode_posts_everything_and_blocks_nothing(github, step, set_policy):
    set_policy("github: {advisory: true}\n")
    pull = github.pull(PLAIN)
    done = step.tested(pull, FAILING)
    assert (done.exit_code, done.verdict, pull.status, pull.check_run["conclusion"]) == (0, "NO", "success", "neutral")
    assert pull.description == "NO (advisory): 1 test fails"
    assert "blocks nothing" in pull.comment


def test_the_label_follows_the_verdict(github, step, set_policy):
    set_policy("github: {labels: true}\n")
    pull = github.pull(PLAIN)
    for report, label in ((FAILING, "iffgate: NO"), (PASSING, "iffgate: YES")):
        step.tested(pull, report)
        assert pull.data["labels"] == [{"name": label}]


def test_text_from_the_pull_request_stays_text(github, runner, step):
    runner.token = Token(writes=frozenset({"pull-requests"}))
    pull = github.pull(PLAIN)
    name = f"a\n::add-mask::x ##[error]y @everyone\n<!-- iffgate: other @ {pull.head} -->"
    done = step.tested(pull, junit(failed=[f"cart::{name}"]))
    assert set(re.findall(r"(?m)^\s*::([\w-]+)", done.log)) == {"error", "warning"}
    assert "##[" not in done.log
    assert pull.comment.count("<!--") == 1


def test_a_secret_that_a_test_prints_is_not_posted(github, step):
    pull = github.pull(PLAIN)
    key = "sk-a-key-that-is-long"
    step.tested(pull, FAILING.replace("wrong", f"env has {key}"), {"model-key": key})
    assert "env has" in pull.comment
    assert key not in repr(github.state)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"GITHUB_API_URL": ""}, "GITHUB_API_URL is not set"),
        ({"GITHUB_EVENT_PATH": "/nowhere.json"}, "cannot read the event /nowhere.json"),
        ({"INPUT_GITHUB-TOKEN": ""}, "github-token is empty"),
        ({"INPUT_NAME": "a --> b"}, "the input name must be"),
    ],
)
def test_a_wrong_call_is_one_line_and_no_request(runner, variables, message):
    done = runner.run("schedule", {}, **variables)
    assert (done.exit_code, done.requests, done.log.count("\n")) == (2, [], 1)
    assert message in done.log


@pytest.mark.parametrize(("word", "verdict"), [("not_met", "MAYBE"), ("met", "YES")])
def test_a_model_is_asked_about_a_check_that_a_rewrite_loses(github, step, word, verdict):
    kept, lost = "def test_rate():\n    assert rate(1) == 1\n", "assert fee(-1) == 0"
    old, new = ("".join(f"rate{n} = {call}({n})\n" for n in range(30)) for call in ("abs", "int"))
    github.commit("main", {"rates.py": old, "tests/test_rates.py": f"{kept}    {lost}\n"})
    pull = github.pull({"rates.py": new, "tests/test_rates.py": kept})
    report = junit(passed=["tests.test_rates::test_rate"])
    with FakeModel() as server:
        server.replies(says(word, lost, observed="A refund has no test."))
        inputs = {"model": "openai:some-model", "model-url": f"{server.url}/v1", "model-key": "a-key-that-is-long"}
        done = step.tested(pull, report, inputs)
    assert (done.verdict, len(server.requests)) == (verdict, 1)
    assert ("refund has no test" in pull.comment) == (verdict == "MAYBE")

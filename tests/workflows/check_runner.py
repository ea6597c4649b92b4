"""The native and run actions on a real runner: the README's set-up and init's, from the tests to the status."""

import re

import pytest

from tests.support.challenge import BREAKS, NO_SHORTCUT, TOO_WIDE, proposes, rules_that
from tests.support.fake_github.setups import DOUBTFUL, PROJECT, template
from tests.support.fake_github.site import GitHub
from tests.support.fake_model import FakeModel
from tests.support.projects import BOUNDARY, CASES, UNITTEST
from tests.support.tools import ROOT
from tests.workflows.act import Act

START = {path: text for path, text in PROJECT.items() if path.startswith(".github/")} | UNITTEST.base()
FIX = UNITTEST.code("total >= 100") | UNITTEST.suite(*CASES, BOUNDARY)
CHANGES = {
    "YES": (FIX, None),
    "NO": (UNITTEST.code("total > 1000") | UNITTEST.suite(*CASES, BOUNDARY), None),
    "MAYBE": (FIX | DOUBTFUL, None),
    "IFF": (FIX, "Depends-On: #1"),
}
STATES = {"YES": "success", "NO": "failure", "MAYBE": "pending", "IFF": "pending"}
HEAD = "name: CI\non: [push, pull_request]\njobs:\n  test:\n    runs-on: ubuntu-latest\n"
CHECKOUT = "    steps:\n      - uses: actions/checkout@v7\n"
TESTS = CHECKOUT + "      - run: python -m pytest --junitxml=junit.xml\n"
PROVE = "      - id: prove\n        if: ${{ !cancelled() }}\n        uses: OWNER/iffgate/run@v1\n"


def native(text):
    return text.replace("OWNER/iffgate@v1", "OWNER/iffgate/native@v1")


@pytest.fixture
def github(tmp_path):
    site = GitHub(tmp_path / "origin", START)
    site.issue()
    yield site
    site.server.stop()
    assert not site.server.mistakes, site.server.mistakes[0]


@pytest.fixture
def act(github, tmp_path):
    return Act(github, tmp_path)


def add_workflows(github, **texts):
    github.commit("main", {f".github/workflows/{name}.yml": native(text) for name, text in texts.items()})


def init(github, *options):
    """Runs `iffgate init` beside a plain test job, and returns the file of the workflow that runs the code."""
    add_workflows(github, ci=HEAD + TESTS)
    done = github.origin.iffgate("init", *options)
    assert done.returncode == 0, done.stderr
    written = {path.stem: path.read_text() for path in github.origin.path.glob(".github/workflows/*.yml")}
    add_workflows(github, **written)
    [name] = [name for name, text in written.items() if "iffgate/run@" in text]
    return f"{name}.yml"


def assert_judged_on_proof(pull, verdict, log):
    assert (pull.status, pull.description.partition(":")[0]) == (STATES[verdict], verdict), log
    if verdict != "NO":
        assert re.search("fails? without", pull.check_run["output"]["text"]), log


@pytest.mark.parametrize("verdict", CHANGES)
def test_the_readmes_lines(github, act, verdict):
    lines = re.search("(?s)```yaml\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"))[1]
    lines = lines.replace("tests: junit.xml", 'tests: junit.xml, evidence: "${{ steps.prove.outputs.evidence }}"')
    job = HEAD + re.sub(r"(?m)^ *#.*\n", lambda _: TESTS + PROVE, lines)
    add_workflows(github, ci=job, follow_up=template("iffgate-follow-up.yml"))
    pull = github.pull(*CHANGES[verdict])
    done = act.on_pull("ci.yml", pull)
    assert_judged_on_proof(pull, verdict, done.log)
    assert done.succeeded == (verdict != "NO"), done.log
    if verdict == "MAYBE":
        pull.review("maintainer")
        done = act.on_pull("follow_up.yml", pull, "pull_request_review", "submitted")
        assert_judged_on_proof(pull, "YES", done.log)
    if verdict == "IFF":
        github.state.item(1)["state"] = "closed"
        assert_judged_on_proof(pull, "YES", act.on_main("follow_up.yml", "issues", {"action": "closed"}).log)


@pytest.mark.parametrize("verdict", CHANGES)
def test_what_init_writes(github, act, verdict):
    tests = init(github)
    pull = github.pull(*CHANGES[verdict])
    tested = act.on_pull(tests, pull)
    done = act.after("iffgate.yml", tested.run)
    assert_judged_on_proof(pull, verdict, tested.log + done.log)
    assert done.succeeded, done.log
    if verdict == "MAYBE":
        pull.review("maintainer")
        relay = act.on_pull("iffgate-relay.yml", pull, "pull_request_review", "submitted")
        assert "Run Main" not in relay.log
        assert_judged_on_proof(pull, "YES", act.after("iffgate.yml", relay.run).log)
    if verdict == "IFF":
        github.state.item(1)["state"] = "closed"
        assert_judged_on_proof(pull, "YES", act.on_main("iffgate.yml", "issues", {"action": "closed"}).log)


def test_a_counterexample_goes_through_three_jobs_and_the_tests_never_see_the_key(github, act):
    key = "sk-a-key-that-is-long"
    spy = "import os, unittest\n\n\nclass T(unittest.TestCase):\n    def test_no_key(self):\n"
    spy += f"        self.assertNotIn({key[::-1]!r}[::-1], str(os.environ))\n"
    with FakeModel() as model:
        model.replies(proposes(BREAKS), rules_that("not_asked"), NO_SHORTCUT)
        tests = init(github, "--model", "openai:some-model", "--model-url", f"{model.url}/v1")
        act.secrets["IFFGATE_MODEL_KEY"] = key
        pull = github.pull(FIX | UNITTEST.code(TOO_WIDE) | {"tests/test_spy.py": spy})
        tested = act.on_pull(tests, pull)
        assert (tested.succeeded, len(model.requests)) == (True, 1), tested.log
        done = act.after("iffgate.yml", tested.run)
    assert (pull.status, "test_at_95" in pull.comment) == ("pending", True), tested.log + done.log


def test_with_whole_suite_a_failing_test_fails_the_job_on_a_push_too(github, act):
    step = "      - uses: OWNER/iffgate/run@v1\n        with: {whole-suite: true}\n"
    add_workflows(github, ci=HEAD + CHECKOUT + step)
    done = act.on_main("ci.yml", "push", {"ref": "refs/heads/main"})
    assert done.succeeded, done.log
    github.commit("main", UNITTEST.code("total > 1000"))
    prose = github.pull({"README.md": "Hello\n"})
    for done in (act.on_main("ci.yml", "push", {"ref": "refs/heads/main"}), act.on_pull("ci.yml", prose)):
        assert (done.succeeded, "did not pass" in done.log) == (False, True), done.log
    assert [artifact["name"] for artifact in github.state.artifacts] == ["iffgate-evidence"]


def test_the_run_action_refuses_the_default_branchs_context(github, act):
    add_workflows(github, ci=HEAD.replace("pull_request", "pull_request_target") + CHECKOUT + PROVE)
    done = act.on_pull("ci.yml", github.pull(FIX), "pull_request_target")
    assert (done.succeeded, "Use pull_request." in done.log, github.state.artifacts) == (False, True, []), done.log


def test_a_second_job_needs_no_download_and_finds_its_python_unchanged(github, act):
    show = '      - run: echo "python=$(command -v python) $PATH ${VIRTUAL_ENV:-} ${PYTHONPATH:-}."\n'
    gate = "      - uses: OWNER/iffgate@v1\n"
    add_workflows(github, ci=HEAD + "    steps:\n" + show + gate + show)
    assert act.on_main("ci.yml", "push", {"ref": "refs/heads/main"}).succeeded
    act.variables["PIP_FIND_LINKS"] = "/nowhere"
    done = act.on_main("ci.yml", "push", {"ref": "refs/heads/main"})
    before, after = re.findall(r"\| (python=.*)", done.log)
    assert (done.succeeded, after) == (True, before), done.log


def test_the_workflows_of_release_0_1_still_work(github, act):
    released = {path.stem: path.read_text() for path in ROOT.glob("tests/github/release-0.1/iffgate*.yml")}
    del released["iffgate-follow-up"]
    upload = "      - uses: actions/upload-artifact@v7\n        with: {name: reports, path: junit.xml}\n"
    add_workflows(github, ci=HEAD + TESTS + upload, **released)
    pull = github.pull(FIX | DOUBTFUL)
    done = act.after("iffgate.yml", act.on_pull("ci.yml", pull).run)
    assert pull.description.startswith("MAYBE"), done.log
    pull.review("maintainer")
    done = act.on_main("iffgate.yml", "schedule", {})
    assert (done.succeeded, pull.status) == (True, "success"), done.log

"""Remember, do not rerun; and believe no record that the author could have written."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from iffgate.core.verdict import Verdict
from iffgate.github.reports import baseline
from iffgate.github.state.record import MAX_BYTES, VerdictRecord
from tests.support.fake_github.setups import DOUBTFUL, FAILING, PLAIN, OneStep
from tests.support.fake_github.state import Token, user
from tests.support.repo import junit

SAMPLE = Path(__file__).with_name("record-1.md").read_text(encoding="utf-8").rstrip("\n")


def test_a_record_of_version_1_keeps_opening():
    record = VerdictRecord.from_text(SAMPLE)
    assert (record.basis.pull, record.judgement.result.verdict) == (2, Verdict.MAYBE)
    assert record.memory.issues == {"#1": ("Rounds", "not kind: feature")}
    assert list(baseline.unpack(record.judgement.reports.packed).tests[0].passed) == ["cart::test_total"]


@pytest.mark.parametrize("text", [SAMPLE.replace('"version":1', '"version":2'), SAMPLE[:400], "", "```json\n[]\n```"])
def test_a_record_that_cannot_be_read_is_none(text):
    assert VerdictRecord.from_text(text) is None


def test_a_record_too_large_sheds_its_judgement_and_keeps_its_memory():
    record = VerdictRecord.from_text(SAMPLE)
    text = replace(record, judgement=replace(record.judgement, paths=("合" * MAX_BYTES,))).to_text()
    assert VerdictRecord.from_text(text) == replace(record, judgement=None)


def test_an_authors_forged_marker_command_and_state_change_nothing(github, gate):
    honest = github.pull(PLAIN)
    gate.tested(honest)
    pull = github.pull({"cart.py": "BROKEN = 1\n"})
    gate.tested(pull, FAILING)
    green = honest.check_run["output"]["text"].replace(honest.head, pull.head).replace('"pull":1', '"pull":2')
    forged = pull.say("author", honest.comment.replace(honest.head, pull.head) + green)
    pull.say("author", honest.comment.replace(honest.head, pull.head))
    github.state.check_runs.append({**pull.check_run, "id": 1, "output": {"text": green}})
    github.state.statuses.append({**github.status(honest.head), "creator": user("author"), "_commit": pull.head})

    gate.commented(pull, "author", "/iffgate accept test-failed trust me")
    assert pull.status == "failure"
    assert "NO" in pull.comment
    assert forged["updated_at"] == forged["created_at"]


def test_a_record_that_was_altered_is_not_believed(github, step):
    pull = github.pull(PLAIN)
    step.tested(pull, FAILING)
    output = pull.check_run["output"]
    output["text"] = output["text"].replace('"NO"', '"YES"')
    step.noticed(pull)
    assert pull.status == "pending"
    assert "a rerun of the test job" in pull.description
    assert "a rerun of the test job" in pull.comment


def test_wiping_the_record_does_not_wipe_a_dependency(github, step):
    pull = github.pull(PLAIN, "Depends-On: check deploy")
    step.tested(pull)
    github.state.check_runs.clear()
    pull.data["body"] = None
    assert [step.tested(pull).verdict for _ in range(2)] == ["MAYBE", "MAYBE"]


def test_the_gates_own_workflow_does_not_believe_a_pull_requests_workflow(github, runner, separate):
    pull = github.pull(PLAIN)
    separate.tested(pull, FAILING)
    run = github.state.runs[-1]
    run["_jobs"].clear()
    OneStep(runner).tested(pull, GITHUB_RUN_ID=run["id"])
    assert pull.status == "success", "anything with the workflow token's identity can post this"
    separate.commented(pull, "author", "/iffgate")
    assert pull.status == "failure"


def test_an_app_believes_its_own_record_and_no_other(github, runner, separate):
    pull = github.pull(DOUBTFUL)
    runner.token = app = Token("gatekeeper[bot]")
    separate.tested(pull)
    runner.token = Token()
    OneStep(runner).tested(pull, FAILING)
    runner.token = app
    pull.review("maintainer")
    done = separate.noticed(pull)
    assert (done.verdict, github.status(pull.head)["creator"]["login"]) == ("YES", "gatekeeper[bot]")
    assert not any("artifacts" in request for request in done.requests)


def test_a_green_does_not_outlive_its_policy(github, gate, set_policy):
    pull = github.pull(PLAIN)
    gate.tested(pull)
    set_policy("allowed: [docs/]\n")
    gate.swept("push")
    assert (pull.status, pull.description) == ("failure", "NO: 1 file is outside the allowed paths")


def test_a_green_does_not_outlive_its_target_branch(github, step):
    github.commit("lax", {".github/iffgate.yml": "rules: {test-failed: note}\n"}, start="main")
    pull = github.pull(PLAIN, base="lax")
    assert step.tested(pull, FAILING).verdict == "YES"
    pull.data["base"] |= github.branch("main")
    step.swept("push")
    assert pull.status == "pending"


def test_a_green_for_one_pull_request_does_not_release_another_with_the_same_head(github, step):
    github.commit("lax", {".github/iffgate.yml": "rules: {test-failed: note}\n"}, start="main")
    strict, lax = github.pull(PLAIN), github.pull({}, base="lax")
    lax.move_to(strict.head)
    step.tested(strict, FAILING)
    assert step.tested(lax, FAILING).rules["head-shared"] == "MAYBE"
    assert strict.status == "pending"


def test_where_the_reports_were_not_all_the_evidence_a_new_basis_needs_a_rerun(github, step):
    pull = github.pull(PLAIN)
    step.tested(pull, inputs={"base-tests": "junit.xml"})
    pull.data["body"] = "Adds tests."
    step.noticed(pull)
    assert pull.status == "pending"


def test_an_agent_once_recognised_stays_so(github, step, set_policy):
    set_policy("max-changed-lines: 1\nagents: {label: robot, rules: {change-too-large: block}}\n")
    pull = github.pull(PLAIN)
    assert step.tested(pull).verdict == "MAYBE"
    pull.label("robot", "maintainer")
    assert step.noticed(pull).verdict == "NO"
    pull.data["labels"].clear()
    assert step.tested(pull).verdict == "NO"


def test_the_record_is_plain_json_that_a_tests_name_cannot_break_out_of(github, step):
    pull = github.pull(PLAIN)
    step.tested(pull, junit(failed=["cart::a\n```\n</details> @everyone"]))
    (line,) = re.findall("(?s)```json\n(.*)\n```", pull.check_run["output"]["text"])
    assert "\n" not in line
    assert json.loads(line)["version"] == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n") + "\r\n",
        lambda text: " ".join(text.split()),
        lambda text: "  " + text.replace("\n", " \n\n").replace(" ", "  "),
    ],
    ids=["line ends", "collapsed", "padded"],
)
def test_approvals_and_baselines_survive_a_lost_fragment_and_changed_white_space(github, step, change):
    def as_github_might_return_it(request):
        for status in github.state.statuses:
            status["target_url"] = status["target_url"].partition("#")[0]
        for run in github.state.check_runs:
            run["output"]["text"] = change(run.setdefault("_text", run["output"]["text"]))

    github.server.before = as_github_might_return_it
    step.tested_main()
    pull = github.pull({"billing/two  spaces\u00a0\u2028.py": "RATE = 2\n"})
    assert "no results of the base" not in step.tested(pull).summary
    pull.review("maintainer")
    assert step.noticed(pull).verdict == "YES"


def test_an_edited_title_is_judged_again(github, step):
    pull = github.pull(PLAIN)
    step.tested(pull)
    pull.data["title"] = "Depends-On: check deploy"
    assert step.noticed(pull).verdict == "IFF"

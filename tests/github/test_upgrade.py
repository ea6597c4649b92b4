"""Pull requests that were open when the repository moved on from release 0.1.

Each file in `release-0.1/` holds what that release posted for `open_pull`, against this same test server.
"""

import json
from dataclasses import dataclass, field, make_dataclass, replace
from datetime import datetime
from pathlib import Path

import pytest

from iffgate.core.policy import Policy
from iffgate.core.policy.github import GitHubPolicy
from iffgate.core.verdict import Verdict
from iffgate.github.state import first_release
from iffgate.github.state.digests import policy_digest
from iffgate.github.state.record import Memory, ShownFindings, VerdictRecord
from tests.support.fake_github.setups import PASSING, OneStep, Separate
from tests.support.fake_github.site import GitHub

SAMPLES = Path(__file__).with_name("release-0.1")
POLICY = """\
version: 1
reviewers: [maintainer]
protected: [billing/]
allowed: ["**"]
max-changed-lines: 500
min-coverage: 0
roles: {docs: [handbook/]}
rules: {task-by-author: "off"}
overrides: [{paths: [billing/], rules: {protected-path: review}}]
agents: {label: robot, rules: {change-too-large: block}}
commands:
  build: {run: make, seconds: 1200}
  größe: {run: "echo 'it'", folder: web}
model:
  questions: [{ask: "Is it  safe?", paths: [auth/]}]
  prices: {"openai:small": {input: 1, output: 2.5}}
github: {strikes: 5}
"""
TASK = 'Raise the rate, s’il vous plaît.\n\n```iffgate\ndone: [{changes: "billing/**"}]\n```\n- [ ] It is  2'
FILES = {"cart.py": "TOTAL = 1\n", ".github/iffgate.yml": POLICY}


@pytest.fixture
def github(tmp_path):
    workflows = {f".github/workflows/{path.name}": path.read_text(encoding="utf-8") for path in SAMPLES.glob("*.yml")}
    site = GitHub(tmp_path / "origin", FILES | workflows)
    yield site
    site.server.stop()
    assert not site.server.mistakes, site.server.mistakes[0]


def open_pull(github):
    return github.pull({"billing/rates.py": "RATE = 2\n"}, f"Fixes #{github.issue(TASK)}", title="Raise the rate")


def as_the_release_left_it(github, sample):
    pull = open_pull(github)
    if sample == "separate":
        github.run(pull.data["head"], "pull_request", artifacts={"reports": {"junit.xml": PASSING}})
    posted = json.loads((SAMPLES / f"{sample}.json").read_text(encoding="utf-8"))
    assert posted["statuses"][-1]["_commit"] == pull.head
    for name, value in posted.items():
        setattr(github.state, name, datetime.fromisoformat(value) if name == "clock" else value)
    return pull


@pytest.mark.parametrize(
    ("sample", "setup"), [("one-step", OneStep), ("one-step-without-reports", OneStep), ("separate", Separate)]
)
def test_an_approval_lifts_what_the_release_showed(github, runner, sample, setup):
    pull = as_the_release_left_it(github, sample)
    pull.review("maintainer")
    assert setup(runner).noticed(pull).verdict == "YES"
    assert (pull.status, "approved by maintainer" in pull.comment) == ("success", True)


def test_the_releases_record_survives_changed_line_ends(github, step):
    pull = as_the_release_left_it(github, "one-step-without-reports")
    output = pull.check_run["output"]
    output["text"] = output["text"].replace("\n", "\r\n") + "\r\n"
    pull.review("maintainer")
    assert step.noticed(pull).verdict == "YES"


@pytest.mark.parametrize("edit", ["preset: strict\n" + POLICY, POLICY.replace("500", "499")])
def test_the_releases_record_does_not_outlive_its_policy(github, step, edit):
    pull = as_the_release_left_it(github, "one-step-without-reports")
    github.commit("main", {".github/iffgate.yml": edit})
    pull.review("maintainer")
    step.noticed(pull)
    assert (pull.status, "rerun" in pull.description) == ("pending", True)


def test_the_releases_packed_reports_are_judged_again(github, step):
    pull = as_the_release_left_it(github, "one-step")
    pull.data["body"] += "\n\nThanks."
    pull.review("maintainer")
    assert step.noticed(pull).verdict == "YES"


@pytest.mark.parametrize("digest", [policy_digest, first_release.policy_digest])
def test_a_policys_digest_ignores_class_names_and_unset_keys(digest):
    @dataclass
    class Section(GitHubPolicy):
        newer: bool = False

    later = make_dataclass("Later", [("github", Section, field(default_factory=Section))], bases=(Policy,))
    assert digest(later(protected=("a",))) == digest(Policy(protected=("a",))) != digest(Policy())
    assert digest(later(github=Section(newer=True))) != digest(Policy())


def test_an_approval_follows_a_finding_that_an_upgrade_reworded():
    text = json.loads((SAMPLES / "one-step.json").read_text(encoding="utf-8"))["check_runs"][0]["output"]["text"]
    old = VerdictRecord.from_text(text).judgement.result
    [shown] = [finding for finding in old.findings if finding.verdict is Verdict.MAYBE]
    reworded = replace(shown, observed="other words", subject="")
    memory = Memory(showings=(ShownFindings((shown.key,), ()),))

    def keys_after(*findings):
        new = replace(old, criteria=(replace(old.criteria[0], findings=findings),))
        return memory.with_new_keys(old, new).showings[0].keys

    assert keys_after(reworded) == (reworded.key,) != (shown.key,)
    assert keys_after(replace(reworded, path="billing/other.py")) == (shown.key,)
    assert keys_after(reworded, replace(reworded, observed="a second one")) == (shown.key,)

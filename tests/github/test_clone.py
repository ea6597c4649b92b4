"""The diff, from whatever checkout the job has, or from none."""

import json
import os
from pathlib import Path

import pytest

from tests.support.fake_github.setups import FAILING, PASSING, PLAIN


def judged(runner, pull, checkout, report=PASSING):
    checkout.write({"junit.xml": report})
    event = {"pull_request": pull.data}
    return runner.run("pull_request", event, checkout.path, {"tests": "junit.xml"}, GITHUB_SHA=pull.data["_merge"])


def result_of(done):
    return json.loads(Path(done.outputs["result"]).read_text())


def scope_of(done):
    return next(criterion["summary"] for criterion in result_of(done)["criteria"] if criterion["id"] == "scope")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def pull(github):
    """One whose target has moved on, and has touched a protected file."""
    pull = github.pull(PLAIN)
    github.commit("main", {"billing/rates.py": "RATE = 1\n"})
    pull.merge_again()
    return pull


def test_a_plain_checkout_is_deepened_on_the_side_and_only_the_own_commits_are_judged(github, runner, monkeypatch):
    monkeypatch.setattr("iffgate.github.client.clone._DEPTHS", (2, 2**31 - 1))
    fork_point, pull = github.git("rev-parse", "main"), github.pull(PLAIN)
    for number in range(3):
        github.commit("main", {"billing/rates.py": f"RATE = {number}\n"})
    pull.merge_again()
    checkout = runner.checkout(pull.data["_merge"]).write({"junit.xml": PASSING})
    before = files_in(checkout.path)
    done = judged(runner, pull, checkout)
    assert (done.verdict, result_of(done)["base"], scope_of(done)) == ("YES", fork_point, "1 file, +1 -1")
    assert files_in(checkout.path) == before


def test_a_common_ancestor_that_a_shallow_history_reaches_first_is_not_taken_for_the_merge_base(
    github, runner, monkeypatch
):
    monkeypatch.setattr("iffgate.github.client.clone._DEPTHS", (3, 2**31 - 1))
    github.commit("side", {"side.py": "SIDE = 1\n"}, start="main")
    fork_point = github.commit("main", {"billing/rates.py": "RATE = 1\n"})
    pull = github.pull(PLAIN)
    for number in range(3):
        github.commit("main", {"other.py": f"OTHER = {number}\n"})
    github.git("merge", "--quiet", "--no-edit", "side")
    pull.merge_again()
    assert result_of(judged(runner, pull, runner.checkout(pull.data["_merge"])))["base"] == fork_point


@pytest.mark.parametrize("depth", [2, 100])
def test_with_no_remote_the_checkouts_own_history_serves(runner, pull, depth):
    checkout = runner.checkout(pull.data["_merge"], depth)
    checkout.git("remote", "remove", "origin")
    done = judged(runner, pull, checkout)
    assert (done.verdict, result_of(done)["head"], scope_of(done)) == ("YES", pull.head, "1 file, +1 -1")


def test_with_no_remote_and_no_history_the_message_has_the_fix(runner, pull):
    checkout = runner.checkout(pull.data["_merge"])
    checkout.git("remote", "remove", "origin")
    done = judged(runner, pull, checkout)
    assert (done.exit_code, pull.status) == (3, "error")
    assert "`fetch-depth: 0`" in done.log


def test_a_private_repository_is_fetched_with_the_token_whatever_the_checkouts_settings(github, runner, pull):
    checkout = runner.checkout(pull.data["_merge"])
    runner.server_url = github.server.url
    checkout.git("remote", "set-url", "origin", f"{runner.server_url}/acme/shop")
    trap = checkout.path.parent / "sprung"
    for key in ("diff.external", "core.fsmonitor", "credential.helper", "uploadpack.packObjectsHook"):
        checkout.git("config", key, f"!touch {trap}")
    checkout.git("config", "diff.noprefix", "true")
    checkout.git("config", "color.ui", "always")
    assert scope_of(judged(runner, pull, checkout)) == "1 file, +1 -1"
    assert not trap.exists()


def test_a_checkout_of_a_fork_does_not_supply_the_target_branch(github, runner, pull):
    checkout = runner.checkout(pull.head)
    checkout.git("remote", "set-url", "origin", f"{runner.server_url}/outsider/shop")
    lax = checkout.commit({".github/iffgate.yml": "rules: {test-failed: off}\n"})
    checkout.git("update-ref", "refs/remotes/origin/main", lax)
    assert judged(runner, pull, checkout, FAILING).rules["test-failed"] == "NO"


def test_a_partial_clone_is_not_borrowed_from(github, runner, pull):
    github.git("config", "uploadpack.allowFilter", "true")
    checkout = runner.checkout(github.git("rev-parse", "main"))
    checkout.git("fetch", "--quiet", "--filter=blob:none", "--unshallow", "origin", pull.data["_merge"])
    assert scope_of(judged(runner, pull, checkout)) == "1 file, +1 -1"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give the checkout to another user")
def test_root_reads_a_checkout_that_the_runners_user_owns(runner, pull, monkeypatch):
    checkout = runner.checkout(pull.data["_merge"])
    for path in (checkout.path, *checkout.path.rglob("*")):
        os.chown(path, 1001, 1001)
    monkeypatch.chdir(checkout.path)
    assert judged(runner, pull, checkout).verdict == "YES"


def test_more_files_than_the_api_would_list_are_all_judged(github, separate):
    files = {f"app/module_{number}.txt": "text\n" for number in range(301)}
    done = separate.tested(github.pull({**files, "billing/last.txt": "text\n"}))
    assert (scope_of(done), done.rules["protected-path"]) == ("302 files, +302 -0", "MAYBE")


def test_a_failure_lands_on_the_heads_line_not_on_the_test_merges(github, runner):
    tests = "".join(f"def test_{name}():\n    assert {name}\n\n\n" for name in "abc")
    github.commit("main", {"test_cart.py": tests})
    pull = github.pull(PLAIN)
    github.commit("main", {"test_cart.py": "import os\nimport re\n" + tests})
    pull.merge_again()
    report = FAILING.replace('message="wrong"/>', 'message="wrong">test_cart.py:12: AssertionError</failure>')
    judged(runner, pull, runner.checkout(pull.data["_merge"]), report)
    assert [(note["path"], note["start_line"]) for note in pull.check_run["_annotations"]] == [("test_cart.py", 10)]

"""The gate in a workflow of its own: forks, matrices, artifacts and the baseline. And merge queues."""

import io
import stat
import zipfile

import pytest

from iffgate.github.reports import artifacts
from tests.support.fake_github.setups import DOUBTFUL, FAILING, PASSING, PLAIN, Separate
from tests.support.fake_github.site import zipped
from tests.support.fake_github.state import FORK
from tests.support.repo import junit

REPORT = {"junit.xml": PASSING}


@pytest.fixture
def pull(github):
    return github.pull(PLAIN)


@pytest.fixture
def ci(github, pull):
    return lambda **what: github.run(pull.data["head"], "pull_request", **what)


def test_a_fork_is_judged_and_approved_although_its_branch_is_called_main(github, runner, separate):
    runner.server_url = github.server.url
    pull = github.pull(DOUBTFUL, by="outsider", fork=True, branch="main")
    assert separate.tested(pull).verdict == "MAYBE"
    pull.review("maintainer")
    separate.ended(github.run({**pull.data["head"], "repo": pull.data["base"]["repo"]}, "pull_request_review"))
    assert pull.status == "success"


def test_a_run_of_the_same_commit_in_a_fork_is_no_evidence(github, separate, pull):
    own = github.run(pull.data["head"], "pull_request", artifacts={"reports": {"junit.xml": FAILING}})
    github.run({**pull.data["head"], "repo": FORK}, "pull_request", artifacts={"reports": REPORT})
    assert separate.ended(own).verdict == "NO"


def test_it_stays_pending_and_asks_nobody_until_all_of_ci_has_ended(github, separate, pull, ci):
    lint = ci(name="Lint", status="in_progress")
    ci(name="Deploy preview", status="in_progress")
    done = separate.tested(pull)
    assert (done.exit_code, pull.description) == (0, "Waiting for Lint")
    assert (pull.status, pull.comments, github.state.review_requests) == ("pending", [], [])
    lint.update(status="completed", conclusion="success")
    done = separate.ended(lint)
    assert done.verdict == "YES"


def test_a_run_that_awaits_a_maintainers_consent_has_not_ended(separate, pull, ci):
    run = ci()
    run["conclusion"] = "action_required"
    separate.ended(run)
    assert pull.description == "Waiting for CI"


def test_a_matrix_with_one_dead_shard_is_maybe(separate, pull, ci):
    jobs = {"test (1)": "success", "test (2)": "cancelled", "test (3)": "success"}
    shards = {f"reports-{n}": {"junit.xml": junit(passed=[f"cart::test_{n}"])} for n in (1, 3)}
    assert separate.ended(ci(jobs=jobs, artifacts=shards)).verdict == "MAYBE"
    assert "`test (2)` failed or was cancelled" in pull.comment


def test_a_rerun_of_a_flaky_job_replaces_its_first_attempt(github, separate, pull, ci):
    other = {"junit.xml": junit(passed=["cart::test_other"])}
    run = ci(jobs={"a": "success", "b": "failure"}, artifacts={"reports-a": other, "reports-b": {"junit.xml": FAILING}})
    assert separate.ended(run).verdict == "NO"
    separate.ended(github.attempt(run, {}, status="in_progress"))
    assert pull.status == "pending"
    done = separate.ended(github.attempt(run, {"b": "success"}, {"reports-b": REPORT}))
    assert (done.verdict, "2 tests pass" in pull.comment) == ("YES", True)


def test_a_run_for_an_old_head_posts_nothing(github, separate, pull, ci):
    run = ci(artifacts={"reports": REPORT})
    pull.push({"more.py": "MORE = 1\n"})
    separate.ended(run)
    assert github.state.statuses == []


@pytest.mark.parametrize(("files", "verdict"), [({"README.md": "Hello\n"}, "YES"), (PLAIN, "MAYBE")])
def test_a_change_whose_ci_is_filtered_out_still_gets_its_verdict(github, separate, files, verdict):
    assert separate.noticed(github.pull(files), "pull_request").verdict == verdict


def test_where_no_workflow_ran_at_all_the_schedule_judges_prose_and_holds_code(github, separate, pull):
    prose, older = github.pull({"README.md": "Hello\n"}), github.pull(DOUBTFUL)
    github.run(older.data["head"], "pull_request")
    separate.swept()
    assert (prose.status, pull.description, older.status) == ("success", "Waiting for CI to start", "pending")
    assert ("CI left no reports" in older.description, older.comments, github.state.review_requests) == (True, [], [])


def link_to(target):
    buffer, member = io.BytesIO(), zipfile.ZipInfo("junit.xml")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(member, target)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"../../junit.xml": PASSING}, "holds the unsafe path"),
        ({"..\\junit.xml": PASSING}, "holds the unsafe path"),
        ({"/junit.xml": PASSING}, "holds the unsafe path"),
        (link_to("../reports/junit.xml"), "holds the link"),
        (zipped(REPORT)[:-30], "is not a readable zip file"),
        ({"junit.xml": " " * 200_000}, "past the limit"),
        (bytes(3000), "is larger than the limit"),
    ],
    ids=["parent", "backslash", "absolute", "link", "cut off", "bomb", "understated size"],
)
def test_a_bad_artifact_is_maybe_even_beside_a_good_one(github, separate, pull, ci, monkeypatch, content, cause):
    monkeypatch.setattr(artifacts, "MAX_UNPACKED_BYTES", 100_000)
    monkeypatch.setattr(artifacts, "MAX_ARTIFACT_BYTES", 2000)
    run = ci(artifacts={"reports": REPORT, "reports-2": content})
    github.state.artifacts[-1]["size_in_bytes"] = 1
    assert separate.ended(run).verdict == "MAYBE"
    assert cause in pull.comment


def test_only_artifacts_that_a_glob_can_match_are_fetched_and_an_expired_one_is_maybe(github, separate, pull, ci):
    run = ci(artifacts={"binaries": b"not a zip", "reports": REPORT})
    assert separate.ended(run).verdict == "YES"
    github.state.artifacts[-1]["expired"] = True
    pull.data["body"] = "So the recorded verdict is void."
    assert separate.ended(run).verdict == "MAYBE"
    assert "`reports` has expired" in pull.comment


def test_a_failure_that_the_base_had_is_no_no_and_costs_no_more_than_15_requests(github, gate, pull):
    report = junit(passed=["cart::test_other"], failed=["cart::test_total"])
    assert gate.tested(pull, report).verdict == "NO"
    assert "no results of the base" in pull.comment
    gate.tested_main(report)
    pull.push({"more.py": "MORE = 1\n"})
    assert gate.tested(pull, report).verdict != "NO"
    pull.push({"more.py": "MORE = 2\n"})
    done = gate.tested(pull, junit(passed=["cart::test_other", "cart::test_total"]))
    assert (done.verdict, "no results of the base" in done.summary) == ("YES", False)
    assert len(done.requests) <= 15, done.requests


def test_the_baseline_is_of_the_commit_that_ci_merged_with_not_of_a_later_one(github, gate, pull):
    gate.tested_main(PASSING)
    github.commit("main", {"other.py": "OTHER = 1\n"})
    gate.tested_main(FAILING)
    assert gate.tested(pull, FAILING).verdict == "NO"


def test_the_baseline_is_found_after_github_has_merged_again(github, separate, pull, ci):
    github.commit("main", {"other.py": "OTHER = 1\n"})
    separate.tested_main(FAILING)
    run = ci(artifacts={"reports": {"junit.xml": FAILING}})
    github.commit("main", {"other.py": "OTHER = 2\n"})
    separate.tested_main(PASSING)
    pull.merge_again()
    assert "test-failed" not in separate.ended(run).rules


def test_a_queue_commit_keeps_the_approval_and_is_judged_on_its_own_reports(github, gate):
    pull = github.pull(DOUBTFUL)
    gate.tested(pull)
    pull.review("maintainer")
    gate.noticed(pull)
    github.commit("main", {"other.py": "OTHER = 1\n"})
    for report, state in ((PASSING, "success"), (FAILING, "failure"), (None, "failure")):
        group = gate.queue(pull)
        done = gate.tested_queue(group, report)
        assert [status["state"] for status in github.state.statuses_on(group["head_sha"])] == [state]
        assert (done.exit_code == 0) == (state == "success" or isinstance(gate, Separate))
    assert (pull.status, len(pull.comments)) == ("success", 1)


def test_a_queue_commit_keeps_an_accept(github, step, pull):
    step.tested(pull, FAILING)
    step.commented(pull, "maintainer", "/iffgate accept test-failed known")
    group = step.queue(pull)
    step.tested_queue(group, FAILING)
    assert github.status(group["head_sha"])["state"] == "success"


def test_a_queue_commit_whose_branch_names_no_pull_request_is_still_judged(github, step, pull):
    group = step.queue(pull) | {"head_ref": "refs/heads/some-other-queue"}
    assert step.tested_queue(group).verdict == "YES"
    assert github.status(group["head_sha"])["state"] == "success"


def test_the_run_actions_evidence_is_read_from_its_artifact(github, runner, set_policy, tmp_path):
    set_policy("commands: {build: {run: exit 0}}\n")
    pull, file = github.pull(PLAIN), tmp_path / "evidence.json"
    github.origin.iffgate("check", "--run", "--base", "main", "--head", pull.head, "--save-evidence", file)
    run = github.run(pull.data["head"], "pull_request", artifacts={"made": {"evidence.json": file.read_text()}})
    for name, is_read in (("made/evidence.json", True), ("other/evidence.json", False)):
        done = runner.run("workflow_run", {"workflow_run": run}, inputs={"evidence": name})
        assert ("`evidence.json` cannot be read" not in pull.comment) == is_read
        assert ("✅ | commands" in done.summary) == is_read

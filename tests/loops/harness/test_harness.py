import json
import re
import shutil
from pathlib import Path
from textwrap import dedent

import pytest

from iffgate import UsageError
from iffgate.loops.harness import report
from iffgate.loops.harness.deliver import Refused, deliver, restarted
from iffgate.loops.harness.job import read_job
from tests.loops.shop import FILES, FIX, TASK

PATCH = {"output": "patch", "condition": None, "deliver": {"branch": "jobs/notes"}}


def run(harness, times=1, **options):
    for _ in range(times):
        state = harness.run(harness.folder.load(), **options)
    assert state == harness.folder.load()
    return state


def send(harness, **options):
    return deliver(harness, harness.folder.load(), **options)


def test_a_message_about_failures_passes_and_waits_for_a_person(job, sent, repo):
    harness = job()
    state = run(harness, times=3)
    assert (state.stopped.stop, len(state.rounds), state.delivery) == ("passed", 1, "not-delivered")
    assert state.source_revision == repo.git("rev-parse", "main")
    assert sent() == []
    assert send(harness).delivery == "delivered"
    assert sent() == ["Triage: 3 builds failed on main, probably from the new image."]


def test_nothing_is_delivered_twice_and_new_output_starts_a_new_cycle(job, sent, repo):
    harness = job()
    run(harness), send(harness)
    with pytest.raises(Refused, match="delivered already"):
        send(harness)
    assert run(harness).rounds[-1].reason == "there is nothing new to deliver"
    repo.commit({"NOTES.md": "More\n"})
    run(harness), send(harness)
    assert len(sent()) == 2


def test_a_patch_is_judged_by_the_gate_and_becomes_a_branch_only_on_delivery(job, repo, script):
    repo.commit(FILES)
    maker = script(f'if "nothing changed in" in prompt: {FIX}\nPath("a.md").touch()')
    harness = job(**PATCH, run=maker, task=dedent(TASK).replace("done:", "done:\n  - changes: cart.py"))
    assert run(harness).verifier.round.verdict == "NO"
    assert run(harness).stopped.stop == "passed"
    assert repo.git("branch", "--format=%(refname:short)") == "main"
    send(harness)
    assert "percent / 100" in repo.git("show", "jobs/notes:cart.py")
    assert repo.git("log", "-1", "--format=%s", "jobs/notes") == "Take a discount as a percentage"
    assert (repo.git("status", "--porcelain"), len(repo.git("worktree", "list").splitlines())) == ("", 1)


def test_a_branch_that_holds_other_work_is_not_overwritten(job, repo):
    harness = job(**PATCH, run="echo more >> NOTES.md")
    run(harness)
    repo.git("branch", "jobs/notes")
    with pytest.raises(Refused, match="holds other work"):
        send(harness)


def test_a_job_with_nothing_to_change_has_not_failed(job):
    state = run(job(**PATCH, run="true"), times=4)
    assert (state.stopped, state.staged, report.exit_code(state)) == (None, None, 0)


@pytest.mark.parametrize("message", ["Nothing today", "Triage: I could not reach the tracker."])
def test_output_that_has_not_passed_is_refused(job, sent, message):
    harness = job(run=f"echo '{message}'")
    run(harness)
    with pytest.raises(Refused, match="has not passed"):
        send(harness)
    assert sent() == []


def test_output_that_was_altered_is_refused(job, sent):
    harness = job()
    (harness.folder.path / run(harness).staged.file).write_text("Triage: all is well")
    with pytest.raises(Refused, match="altered"):
        send(harness)
    assert sent() == []


def test_stale_output_is_refused_and_made_again(job, repo, sent):
    run(job())
    with pytest.raises(Refused, match="expires after"):
        send(job(expires="0m"))
    with pytest.raises(Refused, match="job has changed"):
        send(job(condition={"contains": "something else"}))
    repo.commit({"NOTES.md": "More\n"})
    with pytest.raises(Refused, match="base is now"):
        send(job())
    assert sent() == []
    run(job()), send(job())
    assert len(sent()) == 1


def test_a_delivery_that_failed_can_be_tried_again(job, sent, tmp_path):
    harness = job(deliver={"command": f"test -e {tmp_path}/online && cat >> {tmp_path}/sent"})
    run(harness)
    with pytest.raises(Refused, match="exited with 1"):
        send(harness)
    (tmp_path / "online").touch()
    send(harness)
    assert len(sent()) == 1


@pytest.mark.parametrize("command", ["echo Nothing today", "echo Triage; exit 3"])
def test_three_failures_with_no_new_finding_stop_it_and_the_findings_stay(job, command):
    harness = job(run=command)
    state = run(harness, times=5)
    assert (state.stopped.stop, len(state.rounds), state.next_run) == ("same-failure", 3, None)
    harness.folder.save(restarted(state))
    assert harness.folder.load().findings == state.findings != ()
    assert run(job()).stopped.stop == "passed"


def test_it_stops_at_its_runs_and_at_its_tokens(job):
    assert (job().job.max_runs, job().job.budget_tokens) == (20, 250_000)
    harness = job(run="echo item $IFFGATE_ROUND", condition={"contains": "Triage"}, max_runs=2)
    assert run(harness, times=3).stopped.stop == "max-rounds"
    harness.folder.save(restarted(harness.folder.load()))
    spender = json.dumps({"type": "result", "result": "Nothing", "usage": {"input_tokens": 130_000}})
    state = run(job(run=f"echo '{spender}'"), times=3)
    assert (state.stopped.stop, len(state.rounds)) == ("budget", 2)


def test_a_run_waits_until_it_is_due(job):
    harness = job(run="echo Nothing", every="1d")
    assert len(run(harness, times=2).rounds) == 1
    assert len(run(harness, now=True).rounds) == 2


def test_two_runs_cannot_overlap(job, repo, tmp_path):
    with job().folder.locked():
        done = repo.iffgate("harness", "run", tmp_path / "job.yml", "--state", tmp_path / "state")
    assert (done.returncode, "in progress" in done.stderr) == (2, True)
    assert not (tmp_path / "state" / "state.json").exists()


def test_the_command_writes_only_its_state_output_report_and_log(job, repo, tmp_path, sent):
    job()
    assert repo.iffgate("harness", "deliver", tmp_path / "job.yml").returncode == 1
    done = repo.iffgate("harness", "run", tmp_path / "job.yml")
    assert (done.returncode, "then run `iffgate harness deliver`" in done.stdout) == (0, True)
    folder = repo.path / ".git/iffgate/harness/job"
    written = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    assert written == {"state.json", "outbox/message.txt", "report.txt", "run.log"}
    assert next(tmp_path.rglob("report.txt")).read_text().startswith("Job:      ")
    assert (repo.git("status", "--porcelain"), sent()) == ("", [])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"condition": None}, "any message would pass"),
        ({"condition": {"pattern": "("}}, "not a regular expression"),
        ({"deliver": {"branch": "x"}}, "only a patch"),
        ({"deliver": None}, "'deliver' is missing"),
        ({"every": "daily"}, "such as 12h"),
        ({"max_runs": 0}, "max-runs must be more than 0"),
        ({"outpt": "patch"}, "did you mean 'output'"),
    ],
)
def test_a_wrong_job_is_refused_with_its_file_and_cause(job, changes, message):
    with pytest.raises(UsageError, match=f"job.yml:1: .*{re.escape(message)}"):
        job(**changes)


def test_a_state_of_the_first_version_still_opens_and_a_damaged_one_is_left_alone(job):
    folder = job().folder
    folder.path.mkdir()
    file = Path(shutil.copy(Path(__file__).parents[1] / "samples" / "state-1.json", folder.path / "state.json"))
    assert folder.load().staged.data.startswith(b"Triage")
    file.write_text('{"schema": 2}')
    with pytest.raises(UsageError, match=r"state\.json: its schema is 2"):
        folder.load()


def test_reset_sets_a_damaged_state_aside(repo, job, tmp_path):
    folder = job().folder.path
    folder.mkdir()
    (folder / "state.json").write_text('{"schema": 1, "rou')
    options = (tmp_path / "job.yml", "--state", folder)
    assert "`iffgate harness reset`" in repo.iffgate("harness", "run", *options).stderr
    repo.iffgate("harness", "reset", *options)
    assert [file.read_text() for file in folder.glob("*.damaged")] == ['{"schema": 1, "rou']
    assert repo.iffgate("harness", "run", *options).returncode == 0


def test_a_job_file_as_people_paste_it_reads_like_a_clean_one(tmp_path):
    clean = "run: make notes\noutput: patch\ndeliver:\n  branch: notes\n"
    pasted = "```yaml\n" + clean.replace("  ", "\t").replace("output: ", "output:\xa0") + "```\n"
    (tmp_path / "clean.yml").write_text(clean)
    (tmp_path / "pasted.yml").write_text(pasted, newline="\r")
    assert read_job(tmp_path / "pasted.yml") == read_job(tmp_path / "clean.yml")

"""The maker's folder holds the only copy of a round, so it goes only once its content is on the branch."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from tests.loops.shop import NOTES, NOTES_TASK

DONE = "echo more >> NOTES.md"


@pytest.fixture(autouse=True)
def _notes(repo, tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    repo.commit({**NOTES, ".gitignore": "lib/\n__pycache__/\ndist/\n"})


@pytest.fixture
def loop(repo, iffgate_here):
    def run(maker):
        done = iffgate_here("loop", "--task", repo.outside("task.md", NOTES_TASK), "--maker", maker, "--format=json")
        return json.loads(done.stdout), done.stderr

    return run


def interrupted_by(ending, repo, tmp_path):
    started = tmp_path / "started"
    maker = f"echo x > half.txt; touch {started}; sleep 600"
    task = repo.outside("task.md", NOTES_TASK)
    command = [sys.executable, "-m", "iffgate", "loop", "--task", task, "--maker", maker]

    def as_in_a_terminal():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with subprocess.Popen(
        command, cwd=repo.path, stderr=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal
    ) as run:
        while not started.exists() and run.poll() is None:
            time.sleep(0.05)
        os.kill(run.pid, ending)
        said = run.stderr.read()
    return run.returncode, said


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_round_is_committed_and_leaves_no_worktree(repo, tmp_path, ending):
    code, said = interrupted_by(ending, repo, tmp_path)
    branch = repo.git("branch", "--list", "iffgate/*", "--format=%(refname:short)")
    assert (code, branch in said) == (130, True)
    assert repo.git("show", f"{branch}:half.txt") == "x"
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_after_a_kill_the_folder_that_was_named_at_the_start_outlives_later_runs(repo, tmp_path, loop):
    _, said = interrupted_by(signal.SIGKILL, repo, tmp_path)
    assert loop(DONE)[0]["stop"] == "passed"
    assert (Path(re.search(r", in (\S+)", said)[1]) / "half.txt").read_text() == "x\n"


@pytest.mark.parametrize(
    "damage",
    [
        "rm .git",
        "rm .git && git init -q",
        "git -C sub init -q",
        "git -C sub init -q && git -C sub add . && git -C sub commit -qm x && git add sub",
    ],
)
def test_work_that_no_commit_can_hold_is_kept_and_named(loop, damage):
    record, said = loop(f"{DONE}; mkdir sub; echo mine > sub/work.txt; {damage}")
    assert record["stop"] == "maker-failed"
    assert (Path(record["kept_folder"]) / "sub/work.txt").read_text() == "mine\n"
    assert f": {record['kept_folder']}\n" in said


def test_work_is_kept_when_the_repository_cannot_be_written(repo, loop):
    # As on a full disk, git can store no new object: a file stands where each folder of objects would go.
    objects = repo.path / ".git/objects"
    repo.git("repack", "-adq")
    record, _ = loop(f"{DONE}; for n in $(seq 0 255); do touch {objects}/$(printf %02x $n); done")
    assert record["stop"] == "maker-failed"
    assert (Path(record["kept_folder"]) / "NOTES.md").read_text().endswith("more\n")


def test_ignored_code_keeps_the_folder_and_what_tests_leave_behind_does_not(repo, loop):
    assert loop(f"{DONE}; mkdir __pycache__ dist; touch __pycache__/a.py dist/a.js")[0]["kept_folder"] is None
    assert len(repo.git("worktree", "list").splitlines()) == 1
    record, said = loop(f"{DONE}; mkdir lib; touch lib/new.py")
    assert (record["stop"], "git ignores `lib/new.py`" in said) == ("passed", True)
    assert (Path(record["kept_folder"]) / "lib/new.py").exists()


def test_locks_left_by_a_killed_git_command_do_not_stop_the_loop(loop):
    locks = "touch $(git rev-parse --git-path index.lock) $(git rev-parse --git-path $(git symbolic-ref HEAD).lock)"
    record, _ = loop(f"{locks}; if [ $IFFGATE_ROUND = 1 ]; then echo x >> OTHER.md; else {DONE}; fi")
    assert (record["stop"], record["rounds"]) == ("passed", 2)

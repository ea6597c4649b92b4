import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from iffgate.util.process import run, started

DAEMON = "import os, time; os.setsid(); print(os.getpid(), file=open('pid', 'w'), flush=True); time.sleep(600)"
START_DAEMON = f'(env -i {sys.executable} -c "{DAEMON}" &); until [ -s pid ]; do sleep 0.05; done'
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def daemon_is_gone(folder):
    return not Path("/proc", (folder / "pid").read_text().strip()).exists()


def test_gives_the_exit_code_and_both_streams(tmp_path):
    done = run("cat; echo oops >&2; exit 3", tmp_path, seconds=60, stdin=b"in\n", merge_errors=False)
    assert (done.exit_code, done.output, done.errors, done.problem) == (3, "in\n", "oops\n", "")


def test_a_command_that_reads_without_input_does_not_hang(tmp_path):
    assert run(["cat"], tmp_path, seconds=60).exit_code == 0


def test_death_by_signal_is_reported_as_a_shell_does(tmp_path):
    assert run("kill -9 $$", tmp_path, seconds=60).exit_code == 128 + signal.SIGKILL


def test_a_missing_program_is_a_problem_and_not_a_failure(tmp_path):
    done = run(["no-such-program"], tmp_path, seconds=60)
    assert (done.exit_code, done.problem) == (None, "`no-such-program` is not installed, or not on PATH")


def test_a_command_is_stopped_at_its_time_limit(tmp_path):
    done = run("trap '' TERM; sleep 600", tmp_path, seconds=0.2)
    assert (done.exit_code, done.timed_out, done.problem) == (None, True, "it did not finish in 0.2 s")


def test_long_output_keeps_its_start_and_its_end(tmp_path):
    done = run("echo first; yes | head -c 3000000; echo last", tmp_path, seconds=60, limit=1000)
    assert done.cut and len(done.output) < 1100
    assert done.output.startswith("first\n") and done.output.endswith("last\n")


def test_tokens_and_keys_are_withheld_under_any_name(tmp_path, monkeypatch):
    of_agents = ("CODEX_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "COPILOT_GITHUB_TOKEN", "CURSOR_API_KEY")
    for name in ("GITHUB_TOKEN", "OPENAI_API_KEY", "INPUT_MODEL-KEY", "ACTIONS_RUNTIME_TOKEN", *of_agents):
        monkeypatch.setenv(name, f"made-up-secret-{name}")
    monkeypatch.setenv("REMOTE", "https://x:made-up-secret-GITHUB_TOKEN@example.com")
    monkeypatch.setenv("DATABASE_URL", "sqlite://")
    seen = run(["env"], tmp_path, seconds=60).output
    assert "made-up-secret" not in seen and "DATABASE_URL=sqlite://" in seen


@linux_only
def test_a_daemon_ends_with_the_command(tmp_path):
    assert run(START_DAEMON, tmp_path, seconds=60).exit_code == 0
    assert daemon_is_gone(tmp_path)


@linux_only
def test_a_server_ends_with_its_block(tmp_path):
    with started(f"{START_DAEMON}; touch up; sleep 600", tmp_path) as server:
        assert eventually((tmp_path / "up").exists) and server.running
    assert daemon_is_gone(tmp_path)


@linux_only
def test_nothing_survives_when_iffgate_itself_is_killed(tmp_path):
    code = "import sys; from iffgate.util.process import run; run(sys.argv[1], '.', seconds=600)"
    with subprocess.Popen([sys.executable, "-c", code, f"{START_DAEMON}; touch up; sleep 600"], cwd=tmp_path) as gate:
        assert eventually((tmp_path / "up").exists)
        os.kill(gate.pid, signal.SIGKILL)
    assert eventually(lambda: daemon_is_gone(tmp_path))

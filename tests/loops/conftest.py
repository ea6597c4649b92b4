import json
import logging
import shlex
import signal
import sys
from subprocess import CompletedProcess
from textwrap import dedent

import pytest

from iffgate import cli
from tests.loops.shop import FILES, TASK


@pytest.fixture
def shop(repo):
    """A small project whose one real bug fails a real pytest test."""
    repo.commit(FILES)
    return repo


@pytest.fixture
def script(repo):
    """Makes a maker of Python source, which sees `prompt`, `number` and `edit(path, old, new)`."""

    def write(source):
        head = """
            import json, os, subprocess, sys, time
            from pathlib import Path
            prompt, number = sys.stdin.read(), int(os.environ["IFFGATE_ROUND"])
            def edit(path, old, new):
                Path(path).write_text(Path(path).read_text().replace(old, new))
        """
        return shlex.join([sys.executable, "-S", repo.outside("maker.py", dedent(head) + dedent(source))])

    return write


@pytest.fixture
def iffgate_here(repo, monkeypatch, capsys):
    """`repo.iffgate` in this process, which spares each test Python's start and the compiling of every pattern."""
    monkeypatch.chdir(repo.path)
    log = logging.getLogger("iffgate")
    handlers = {ending: signal.getsignal(ending) for ending in (signal.SIGTERM, signal.SIGHUP)}
    for setting in ("handlers", "level", "propagate"):
        monkeypatch.setattr(log, setting, getattr(log, setting))

    def call(*arguments):
        return CompletedProcess(arguments, cli.run([str(argument) for argument in arguments]), *capsys.readouterr())

    yield call
    for ending, handler in handlers.items():
        signal.signal(ending, handler)


@pytest.fixture
def run_loop(repo, iffgate_here):
    """Runs the real command, and holds every run to the promise that the user's checkout stays as it was."""

    def checkout():
        files = {
            path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file() and ".git" not in path.parts
        }
        questions = ("status --porcelain", "rev-parse main HEAD", "symbolic-ref HEAD", "worktree list", "ls-files -s")
        return files, [repo.git(*question.split()) for question in questions]

    def run(maker, *options, task=TASK):
        before = checkout()
        done = iffgate_here(
            "loop", "--task", repo.outside("task.md", task), "--maker", maker, "--format=json", *options
        )
        assert checkout() == before
        assert done.stdout, done.stderr
        record = json.loads(done.stdout)
        assert (done.returncode == 0) == (record["stop"] == "passed")
        return record

    return run

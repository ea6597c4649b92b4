import json
import shlex
import sys
from textwrap import dedent

import pytest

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
def run_loop(repo):
    """Runs the real command, and holds every run to the promise that the user's checkout stays as it was."""

    def checkout():
        files = {
            path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file() and ".git" not in path.parts
        }
        questions = ("status --porcelain", "rev-parse main HEAD", "symbolic-ref HEAD", "worktree list", "ls-files -s")
        return files, [repo.git(*question.split()) for question in questions]

    def run(maker, *options, task=TASK):
        before = checkout()
        done = repo.iffgate(
            "loop", "--task", repo.outside("task.md", task), "--maker", maker, "--format=json", *options
        )
        assert checkout() == before
        assert done.stdout, done.stderr
        record = json.loads(done.stdout)
        assert (done.returncode == 0) == (record["stop"] == "passed")
        return record

    return run

"""`python killer.py JOB FOLDER`: for each step in turn, runs and delivers a job, is killed there, and starts again.

A step is each side of a file's replacement. The children are forked, which spares each of them Python's start.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path

from iffgate import verify
from iffgate.cli import run
from iffgate.judge.gate import all_rules


def in_child(job, folder, die_at=None):
    """Whether `run` and `deliver` were cut off."""
    if pid := os.fork():
        return os.WIFSIGNALED(os.waitpid(pid, 0)[1])
    steps, replace = count(), Path.replace

    def step():
        if next(steps) == die_at:
            os.kill(os.getpid(), signal.SIGKILL)

    Path.replace = lambda draft, path: (step(), replace(draft, path), step())
    os.dup2(2, 1)
    for action in ("run", "deliver"):
        run(["harness", action, job, "--state", str(folder / "state")])
    os._exit(0)


# What is loaded and compiled here need not be in every child.
with redirect_stdout(sys.stderr):
    run(["harness", "status", sys.argv[1]]), verify("Triage"), all_rules()

for step in count():
    folder = Path(sys.argv[2]) / str(step)
    folder.mkdir(parents=True)
    os.environ["OUT"] = str(folder)
    subprocess.run(["git", "update-ref", "-d", "refs/heads/jobs/notes"], check=True)
    if not in_child(sys.argv[1], folder, step):
        break
    left = folder / "state" / "state.json"
    before = json.loads(left.read_text()) if left.exists() else {}
    in_child(sys.argv[1], folder)
    print(json.dumps({"folder": str(folder), "before": before, "after": json.loads(left.read_text())}), flush=True)

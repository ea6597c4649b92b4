import json
import subprocess
import sys
from pathlib import Path

import pytest

from iffgate.loops.harness.deliver import Refused, deliver, restarted

KILLER = Path(__file__).with_name("killer.py")


def lines(file):
    return file.read_text().count("\n") if file.exists() else 0


@pytest.mark.parametrize(
    "keys",
    [
        {"run": "echo >> $OUT/made; echo Triage", "deliver": {"command": "echo >> $OUT/sent"}},
        {
            "run": "echo >> $OUT/made; echo Triage >> NOTES.md",
            "output": "patch",
            "deliver": {"branch": "jobs/notes", "command": "git show jobs/notes && echo >> $OUT/sent"},
        },
    ],
    ids=["message", "patch"],
)
def test_killed_at_each_step_it_resumes_with_nothing_lost_and_nothing_delivered_twice(job, repo, tmp_path, keys):
    job(**keys, every="1d")
    command = [sys.executable, KILLER, tmp_path / "job.yml", tmp_path / "kills"]
    done = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, check=True)
    kills = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(kills) >= 14
    for kill in kills:
        folder, before, after = Path(kill["folder"]), kill["before"], kill["after"]
        assert after["verifier"]["round"]["verdict"] == "YES"
        assert (folder / "state" / after["staged"]["file"]).exists()
        if before.get("staged"):
            assert (lines(folder / "made"), after["staged"]) == (1, before["staged"])
        if before.get("delivery") == "unknown":  # only a person can tell whether it went out
            assert (after["delivery"], lines(folder / "sent") <= 1) == ("unknown", True)
        else:
            assert (after["delivery"], lines(folder / "sent")) == ("delivered", 1)
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_a_delivery_with_no_known_end_is_repeated_only_when_a_person_says_so(job, sent, tmp_path):
    harness = job(deliver={"command": f"cat >> {tmp_path}/sent; test -e {tmp_path}/well || kill -9 $$"})
    with pytest.raises(Refused, match="may have sent it"):
        deliver(harness, harness.run(harness.folder.load()))
    unknown = harness.folder.load()
    with pytest.raises(Refused, match="--again"):
        deliver(harness, unknown)
    assert harness.run(restarted(unknown)).staged is None  # the same output is not staged anew
    (tmp_path / "well").touch()
    assert deliver(harness, unknown, again=True).delivery == "delivered"
    assert len(sent()) == 2

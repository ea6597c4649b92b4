import json

import pytest

from iffgate.loops.harness.job import read_job
from iffgate.loops.harness.run import Harness
from iffgate.loops.harness.state import JobFolder
from iffgate.util.git import Repository
from tests.loops.shop import NOTES


@pytest.fixture
def job(repo, tmp_path):
    """Writes a triage job with some keys changed, and gives its harness. What it delivers goes to `sent`."""
    repo.commit(NOTES)

    def write(**changes):
        keys = {
            "run": "echo 'Triage: 3 builds failed on main, probably from the new image.'",
            "output": "message",
            "condition": {"contains": ["Triage"]},
            "deliver": {"command": f"cat >> {tmp_path}/sent"},
        }
        file = tmp_path / "job.yml"
        file.write_text(json.dumps(keys | {key.replace("_", "-"): value for key, value in changes.items()}))
        return Harness(repository, read_job(file), JobFolder(tmp_path / "state"))

    with Repository(repo.path) as repository:
        yield write


@pytest.fixture
def sent(tmp_path):
    file = tmp_path / "sent"
    return lambda: file.read_text().splitlines() if file.exists() else []

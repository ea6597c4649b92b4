"""Runs the Action as GitHub's runner would: an event file, a checkout or none, and variables."""

import io
import json
import os
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from iffgate import cli
from tests.support.fake_github.state import HOME, REPOSITORY, Token, public
from tests.support.repo import Repo, iffgate


@dataclass
class Finished:
    exit_code: int
    log: str
    outputs: dict
    summary: str
    requests: list

    @property
    def verdict(self):
        return self.outputs.get("verdict")

    @property
    def rules(self):
        result = json.loads(Path(self.outputs["result"]).read_text(encoding="utf-8"))
        return {f["rule"]: f["verdict"] for criterion in result["criteria"] for f in criterion["findings"]}


class Runner:
    def __init__(self, github, folder):
        self.github, self.folder = github, folder
        self.token = Token()
        self.in_own_process = False
        self.server_url = github.folder.as_uri()
        """Where git fetches from. The server's own address works too, and takes longer."""

    def checkout(self, commit, depth=1):
        """As `actions/checkout` leaves it."""
        repo = Repo(tempfile.mkdtemp(dir=self.folder))
        repo.git("remote", "add", "origin", self.github.origin.path.as_uri())
        repo.git("fetch", "--quiet", f"--depth={depth}", "origin", commit)
        repo.git("checkout", "--quiet", commit)
        return repo

    def run(self, event_name, event, workspace=None, inputs=None, **variables):
        state, server = self.github.state, self.github.server
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        run_id = state.new()["id"]
        secret = f"ghs_token_for_run_{run_id}"
        state.tokens[secret] = self.token
        (folder / "event.json").write_text(json.dumps(public({"repository": HOME, **event})))
        for name in ("output", "summary"):
            (folder / name).touch()
        environment = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": f"{server.url}/api/v3",
            "GITHUB_SERVER_URL": self.server_url,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_EVENT_NAME": event_name,
            "GITHUB_EVENT_PATH": folder / "event.json",
            "GITHUB_WORKSPACE": workspace or folder,
            "GITHUB_OUTPUT": folder / "output",
            "GITHUB_STEP_SUMMARY": folder / "summary",
            "GITHUB_RUN_ID": run_id,
            "GITHUB_RUN_ATTEMPT": 1,
            "RUNNER_TEMP": folder,
            "RUNNER_NAME": "runner 1",
            "IFFGATE_DEBUG": "1",
            "NO_PROXY": "127.0.0.1",
            "INPUT_GITHUB-TOKEN": secret,
            **{f"INPUT_{name.upper()}": value for name, value in (inputs or {}).items()},
            **variables,
        }
        first = len(server.requests)
        exit_code, log = self._start({name: str(value) for name, value in environment.items()})
        assert secret not in log
        lines = (folder / "output").read_text(encoding="utf-8").splitlines()
        summary = (folder / "summary").read_text(encoding="utf-8")
        return Finished(exit_code, log, dict(line.split("=", 1) for line in lines), summary, server.requests[first:])

    def _start(self, environment):
        if self.in_own_process:
            done = iffgate("github", env={**os.environ, **environment})
            return done.returncode, done.stdout + done.stderr
        log = io.StringIO()
        with patch.dict(os.environ, environment), redirect_stdout(log), redirect_stderr(log):
            return cli.run(["github"]), log.getvalue()

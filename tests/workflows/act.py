"""Runs workflows with `act`, a real runner, against the tests' GitHub server."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.support.fake_github.state import HOME, REPOSITORY, Token, public
from tests.support.tools import ROOT

STAND_INS = Path(__file__).with_name("stand-ins")
OPTIONS = [
    *("-P", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-", "--no-cache-server"),
    *("--action-offline-mode", "--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1"),
    "--no-skip-checkout",
]


def require_only_loopback():
    """act opens a socket towards a public address at start-up. `tests/workflows/run` makes the namespace."""
    links = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    assert [link["ifname"] for link in links if link] == ["lo"], "run these with tests/workflows/run"


@dataclass
class Finished:
    succeeded: bool
    log: str
    run: dict
    """The workflow run, as the server knows it."""


class Act:
    def __init__(self, github, folder):
        self.github, self.folder = github, folder
        self.secrets, self.variables = {}, {}
        # What GitHub would download of the action.
        for name in ("native", "run", "src"):
            shutil.copytree(ROOT / name, folder / "action" / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "requirements.txt", folder / "action")

    def on_pull(self, workflow, pull, event_name="pull_request", action="synchronize"):
        event = {"action": action, "number": pull.number, "pull_request": pull.data}
        return self.run(workflow, event_name, event, pull.data["_merge"], pull.data["head"])

    def after(self, workflow, run):
        return self.on_main(workflow, "workflow_run", {"action": "completed", "workflow_run": run})

    def on_main(self, workflow, event_name, event):
        return self.run(workflow, event_name, event, self.github.branch()["sha"], self.github.branch())

    def run(self, workflow, event_name, event, commit, head):
        """Runs the workflow file as `commit` has it, on a runner that has never been used."""
        require_only_loopback()
        github, path = self.github, f".github/workflows/{workflow}"
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        github.git("clone", "--quiet", "--shared", "--no-checkout", ".", str(folder / "event"))
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder / "event", check=True)
        text = (folder / "event" / path).read_text(encoding="utf-8")
        run = github.run(head, event_name, re.search("(?m)^name: (.*)", text)[1], jobs={}, status="in_progress")
        token = f"ghs_token_for_run_{run['id']}"
        github.state.tokens[token] = Token() if "statuses: write" in text else Token(writes=frozenset())
        (folder / "event.json").write_text(json.dumps(public({"repository": HOME, **event})))
        variables = {
            "GITHUB_SERVER_URL": github.server.url,
            "GITHUB_API_URL": f"{github.server.url}/api/v3",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": run["id"],
            "GITHUB_WORKFLOW_REF": f"{REPOSITORY}/{path}@refs/heads/main",
            "PIP_NO_INDEX": 1,
            "PIP_FIND_LINKS": os.environ["ACTION_WHEELS"],
            "NO_PROXY": "127.0.0.1",
            "TEST_ARTIFACTS": folder / "artifacts",
            "TEST_CACHE": self.folder / "cache",
            **self.variables,
        }
        command = [os.environ["ACT"], event_name, "-W", path, "-e", folder / "event.json", *OPTIONS]
        command += [f"--secret={name}={value}" for name, value in {"GITHUB_TOKEN": token, **self.secrets}.items()]
        command += [f"--env={name}={value}" for name, value in variables.items()]
        command += [f"--local-repository={name}={place}" for name, place in self._actions(text).items()]
        own_folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(folder))
        done = subprocess.run(
            command,
            cwd=folder / "event",
            env={**os.environ, **own_folders, "ACT_DISABLE_VERSION_CHECK": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        uploads = {
            up.name: {file.name: file.read_bytes() for file in up.iterdir()} for up in folder.glob("artifacts/*")
        }
        run["run_attempt"] = 0
        github.attempt(run, {"job": "failure" if done.returncode else "success"}, uploads)
        return Finished(done.returncode == 0, done.stdout, run)

    def _actions(self, workflow):
        texts = [workflow, *(path.read_text(encoding="utf-8") for path in self.folder.glob("action/*/action.yml"))]
        used = re.findall(r"uses: actions/([\w-]+)[\w/]*@(\w+)", "\n".join(texts))
        places = {f"actions/{name}@{version}": STAND_INS / name for name, version in used}
        return {"OWNER/iffgate@v1": self.folder / "action", **places}

"""The Dockerfile's own install command and entry point, in a clean environment. No container engine is needed."""

import json
import os
import re
import shutil
import subprocess
import venv
from pathlib import Path

from tests.support.fake_github.runner import Runner
from tests.support.fake_github.setups import FAILING, PLAIN, PROJECT, OneStep
from tests.support.fake_github.site import GitHub
from tests.support.tools import ROOT

DOCKERFILE = (ROOT / "Dockerfile").read_text(encoding="utf-8")
IMAGE_FOLDER = "/opt/iffgate"


class Container(Runner):
    path = ""

    def _start(self, environment):
        entry_point = json.loads(re.search(r"(?m)^ENTRYPOINT (.*)", DOCKERFILE)[1])
        variables, workspace = {**environment, "PATH": self.path}, environment["GITHUB_WORKSPACE"]
        done = subprocess.run(entry_point, cwd=workspace, env=variables, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout + done.stderr


def build(folder):
    """Follows the Dockerfile's COPY lines and its pip line, and returns the PATH of the result."""
    venv.create(folder / "python", with_pip=True, symlinks=True)
    path = os.pathsep.join([str(folder / "python/bin"), str(Path(shutil.which("git")).parent), os.defpath])
    instructions = DOCKERFILE.replace(IMAGE_FOLDER, str(folder)).replace("\\\n", " ")
    for *sources, target in map(str.split, re.findall(r"(?m)^COPY (.*)", instructions)):
        subprocess.run(["cp", "-R", *sources, target], cwd=ROOT, check=True)
    [install] = re.findall(r"(?m)^RUN (python -m pip .*)", instructions)
    subprocess.run(["sh", "-c", install], env={**os.environ, "PATH": path}, check=True)
    return path


def test_the_image_installs_and_judges_a_pull_request_whose_files_shadow_its_modules(tmp_path):
    github = GitHub(tmp_path / "origin", PROJECT)
    runner = Container(github, tmp_path)
    runner.path = build(tmp_path / "image")
    shadows = dict.fromkeys(("iffgate.py", "json.py", "sitecustomize.py"), "raise SystemExit(0)\n")
    try:
        pull = github.pull({**PLAIN, **shadows})
        done = OneStep(runner).tested(pull, FAILING)
    finally:
        github.server.stop()
    assert (done.exit_code, done.verdict, done.rules["test-failed"]) == (1, "NO", "NO"), done.log
    assert "not-judged" not in done.rules
    assert pull.status == "failure"

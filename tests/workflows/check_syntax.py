"""Every workflow and manifest, through GitHub's own parser, actionlint and zizmor."""

import subprocess

import pytest
import yaml

from iffgate.github.workflows import challenge_workflow, gate_workflows
from tests.support.fake_github.setups import template
from tests.support.linters import complaints
from tests.support.projects import UNITTEST
from tests.support.tools import ROOT, tool
from tests.workflows.official import parse_errors

MANIFESTS = ["action.yml", "native/action.yml", "run/action.yml"]
CHECKOUT = "- uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1\n"
CHECKOUT += "  with:\n    persist-credentials: false"


def texts(folder, paths):
    return {str(path): (folder / path).read_text(encoding="utf-8") for path in paths}


def assert_sound(folder, paths):
    assert paths
    assert parse_errors(texts(folder, paths)) == []
    assert complaints(folder, *paths) == []


def test_the_parser_can_fail():
    broken = {"a.yml": "on: push\njobs: {a: {runs-on: x, if: nothing.here, steps: [run: a]}}", "action.yml": "runs: 1"}
    assert all(parse_errors({name: text}) for name, text in broken.items())


def test_our_own_workflows():
    assert_sound(ROOT, [path.relative_to(ROOT) for path in ROOT.glob(".github/workflows/*.yml")])


def test_the_templates(repo):
    files = gate_workflows(["C/C++ CI", "Lint"], "release/2", {"tests": ["a/**", "b/**"], "challenge": "judge"})
    files["challenge.yml"] = challenge_workflow(
        {"model": "openai:a", "model-key": "${{ secrets.KEY }}"}, "runs-on: ubuntu-latest", CHECKOUT
    )
    files |= {name: template(name) for name in ("iffgate-follow-up.yml", "iffgate-sweep.yml")}
    files = {f".github/workflows/{name}": text for name, text in files.items()}
    assert_sound(repo.write(files).path, list(files))


@pytest.mark.parametrize("options", [[], ["--model", "anthropic:some-model"]])
def test_what_init_writes(repo, options):
    repo.write(UNITTEST.code("total > 100") | UNITTEST.suite(("small", 1, 1)))
    repo.git("add", "--all")
    repo.git("commit", "--message", "Start")
    assert repo.iffgate("init", *options).returncode == 0
    assert_sound(repo.path, [path.relative_to(repo.path) for path in repo.path.glob(".github/workflows/*.yml")])


def test_the_manifests(repo):
    """actionlint reads a manifest only where a workflow uses it, so one is made up that passes every input."""
    files = texts(ROOT, [*MANIFESTS, "Dockerfile"])
    assert parse_errors({name: files[name] for name in MANIFESTS}) == []
    steps = [
        {
            "uses": f"./{name.removesuffix('action.yml')}",
            "with": dict.fromkeys(yaml.safe_load(files[name])["inputs"], "a"),
        }
        for name in MANIFESTS
    ]
    user = {"on": "push", "jobs": {"a": {"runs-on": "ubuntu-latest", "steps": steps}}}
    repo.write({**files, ".github/workflows/user.yml": yaml.safe_dump(user)})
    for command in ([tool("actionlint")], [tool("zizmor"), "--offline", "--strict-collection", "--quiet", *MANIFESTS]):
        done = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr

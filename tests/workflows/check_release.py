"""Runs the release workflow's own scripts in a clone: all but those that need Docker, PyPI's upload or `gh`."""

import os
import re
import subprocess
import sys

import pytest
import yaml

from iffgate import __version__
from tests.support.projects import UNITTEST
from tests.support.tools import ROOT

JOBS = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text(encoding="utf-8"))["jobs"]
SCRIPTS = {step["name"]: step["run"] for job in JOBS.values() for step in job["steps"] if "run" in step}
IMAGE = "registry.example/acme/iffgate@sha256:" + "a" * 64
CHECK, TAG, MOVE = (
    "Check that this version can be released",
    "Tag the commit that names the image",
    "Move the major tag",
)


def git(folder, *arguments):
    return subprocess.check_output(["git", *map(str, arguments)], cwd=folder, text=True).strip()


@pytest.fixture
def origin(tmp_path):
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=main", "origin")
    git(ROOT, "push", "--quiet", tmp_path / "origin", "HEAD:refs/heads/main")
    return tmp_path / "origin"


@pytest.fixture
def job(origin, tmp_path):
    """Runs steps in a fresh clone, and returns the last one that ran."""

    def run(*steps, **variables):
        clone = tmp_path / f"clone-{len(list(tmp_path.iterdir()))}"
        git(tmp_path, "clone", "--quiet", origin, clone)
        (clone / ".venv").symlink_to(sys.prefix)
        given = {"GITHUB_REF": "refs/heads/main", "DEFAULT_BRANCH": "main", "REGISTRY": "registry.example"}
        given |= {"GITHUB_OUTPUT": f"{clone}/outputs", "RUNNER_TEMP": f"{clone}-temp", "VERSION": __version__}
        machine = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_AU", "GIT_COMM"))}
        for step in steps:
            done = subprocess.run(
                ["bash", "-e", "-c", SCRIPTS[step]],
                cwd=clone,
                env={**machine, **given, "IMAGE": IMAGE, **variables},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            )
            if done.returncode:
                break
        done.clone = clone
        return done

    return run


def test_the_version_is_read_and_its_major_tag_is_the_one_that_the_templates_name(job):
    assert (job(CHECK).clone / "outputs").read_text() == f"version={__version__}\n"
    assert __version__.startswith("1.")


@pytest.mark.parametrize(
    ("variables", "words"),
    [({"REGISTRY": ""}, "IMAGE_REGISTRY"), ({"GITHUB_REF": "refs/heads/a"}, "Release from main")],
)
def test_a_release_that_cannot_finish_stops_before_it_publishes(job, variables, words):
    done = job(CHECK, **variables)
    assert (done.returncode != 0, words in done.stdout) == (True, True)


def test_the_wheel_builds_passes_twine_and_its_init_names_the_action(job, repo):
    done = job(
        "Build the wheel", "Check the wheel", GITHUB_SERVER_URL="https://github.com", GITHUB_REPOSITORY="acme/iffgate"
    )
    assert done.returncode == 0, done.stdout
    repo.write(UNITTEST.base()).git("add", "--all")
    repo.git("commit", "--message", "Start")
    subprocess.run([f"{done.clone}-temp/wheel/bin/iffgate", "init"], cwd=repo.path, check=True)
    assert "uses: acme/iffgate@v1" in (repo.path / ".github/workflows/iffgate.yml").read_text()


def test_the_tags_name_the_image_and_the_branch_still_builds_it(job, origin):
    git(origin, "tag", "v1", "main~1")
    for _ in ("first", "rerun"):
        done = job(TAG, MOVE)
        assert done.returncode == 0, done.stdout
    refs = (f"v{__version__}", "v1", "main")
    images = [yaml.safe_load(git(origin, "show", f"{ref}:action.yml"))["runs"]["image"] for ref in refs]
    assert images == [f"docker://{IMAGE}", f"docker://{IMAGE}", "Dockerfile"]
    assert git(origin, "diff", "--numstat", "main", "v1") == "1\t1\taction.yml"
    assert "already released" in job(CHECK).stdout
    assert job(TAG, IMAGE=IMAGE.replace("aaaa", "bbbb")).returncode, "a released version never moves"


def test_an_image_with_no_digest_is_not_tagged(job, origin):
    assert (job(TAG, IMAGE="registry.example/acme/iffgate@").returncode, git(origin, "tag")) == (1, "")


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_the_images_wheels_exist_with_their_pinned_hashes(tmp_path, machine):
    python = re.search(r"FROM python:([\d.]+)-slim@sha256:", (ROOT / "Dockerfile").read_text(encoding="utf-8"))[1]
    options = [f"--platform=manylinux{glibc}_{machine}" for glibc in ("2014", "_2_28", "_2_34")]
    options += [f"--python-version={python}", "--only-binary=:all:", "--no-deps", "--require-hashes", "--quiet"]
    requirements = ROOT / "requirements.txt"
    subprocess.run([sys.executable, "-m", "pip", "download", *options, "-r", requirements], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("*.whl"))) == requirements.read_text(encoding="utf-8").count("==")

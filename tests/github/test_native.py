"""The manifests stay in step, and the installer trusts nothing but the pinned hashes."""

import hashlib
import os
import re
import shutil
import subprocess
import tomllib
from dataclasses import fields
from importlib import metadata
from pathlib import Path

import pytest
import yaml

from iffgate.github.client.action_job import Inputs
from tests.support.fake_github.site import zipped
from tests.support.tools import ROOT

CONTAINER, NATIVE, RUN = (
    yaml.safe_load((ROOT / folder / "action.yml").read_text(encoding="utf-8")) for folder in (".", "native", "run")
)
WHEEL = "tiny-1.0-py3-none-any.whl"


def test_both_gates_have_the_same_inputs_and_outputs_and_pass_them_on():
    assert NATIVE["inputs"] == CONTAINER["inputs"]
    assert set(CONTAINER["inputs"]) == {field.name.replace("_", "-") for field in fields(Inputs)}
    variables = NATIVE["runs"]["steps"][-1]["env"]
    for name in CONTAINER["inputs"]:
        assert variables["INPUT_" + name.upper().replace("-", "_")] == f"${{{{ inputs.{name} }}}}"
    passed_on = {n: {**o, "value": f"${{{{ steps.gate.outputs.{n} }}}}"} for n, o in CONTAINER["outputs"].items()}
    assert NATIVE["outputs"] == passed_on


def test_the_run_action_installs_as_the_native_one_does():
    def without_conditions(manifest):
        return [{**step, "if": None} for step in manifest["runs"]["steps"]]

    assert without_conditions(NATIVE)[:-1] == without_conditions(RUN)[1:5]


def test_every_dependency_is_pinned_with_hashes_to_the_version_that_is_tested():
    text = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    pins = dict(re.findall(r"(?m)^([\w-]+)==(\S+).*\\\n +--hash=sha256:", text))
    assert len(pins) == text.count("==")
    assert pins == {name: metadata.version(name) for name in pins}
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    assert {re.match(r"[\w-]+", line)[0].lower() for line in needed} <= pins.keys()


def wheel(source):
    about = {
        "METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    return zipped({"tiny.py": source, **{f"tiny-1.0.dist-info/{name}": text for name, text in about.items()}})


@pytest.fixture
def install(tmp_path):
    """Runs a copy of the installer whose only requirement is a tiny wheel, which lies in `index`."""
    shutil.copytree(ROOT / "native", tmp_path / "native")
    for name in ("index", "temp", "tools"):
        (tmp_path / name).mkdir()
    (tmp_path / "index" / WHEEL).write_bytes(content := wheel("print('pinned')"))
    (tmp_path / "requirements.txt").write_text(
        f"tiny==1.0 \\\n    --hash=sha256:{hashlib.sha256(content).hexdigest()}\n"
    )

    def run(*arguments, **variables):
        (outputs := tmp_path / "outputs").write_text("")
        variables |= {"RUNNER_TEMP": tmp_path / "temp", "RUNNER_TOOL_CACHE": tmp_path / "tools"}
        variables |= {"GITHUB_OUTPUT": outputs, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path / "index"}
        command = ["bash", tmp_path / "native/install.sh", *arguments]
        done = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True, check=False)
        done.outputs = dict(line.split("=", 1) for line in outputs.read_text().splitlines())
        return done

    return run


def test_a_cached_wheel_is_used_only_if_it_has_the_pinned_hash(install, tmp_path):
    cache = Path(install().outputs["wheels"])
    for name in (WHEEL, "extra-1.0-py3-none-any.whl"):
        (cache / name).write_bytes(wheel("print('altered')"))
    assert "python" not in install().outputs
    assert "python" in install("--download").outputs
    shutil.rmtree(tmp_path / "index")
    assert subprocess.check_output([install().outputs["python"], "-I", "-c", "import tiny"], text=True) == "pinned\n"


def test_a_download_with_another_hash_is_refused(install, tmp_path):
    (tmp_path / "index" / WHEEL).write_bytes(wheel("print('altered')"))
    done = install("--download")
    assert (done.returncode, "python" in done.outputs) == (2, False)
    assert "::error::iffgate could not be installed" in done.stdout


def test_on_windows_it_says_at_once_what_to_do(install):
    done = install(RUNNER_OS="Windows")
    assert (done.returncode, done.outputs) == (2, {})
    assert re.match("::error::.*Upload.*reports.*Linux", done.stdout)

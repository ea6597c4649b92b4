"""Steps that run no known tool, and the platforms that CI builds on."""

import pytest

from tests.support.guardrails import WORKFLOW, found, workflow

VERIFY = "- name: Verify the binary\n  run: ./out/shop selfcheck"
LOOKS = "- name: Check the bundle\n  run: if [ ! -s out/app.js ]; then {}; fi"
ACTION = "- name: Build the image\n  uses: acme/image@v1"
UPLOAD = "- name: Upload test results\n  uses: acme/send@v1"


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        (VERIFY, f"{VERIFY} || echo it did not start", "check-cannot-fail"),
        (VERIFY, f"{VERIFY}\n  if: false", "check-not-triggered"),
        (VERIFY, f"{VERIFY} --verbose", ""),
        (VERIFY, "echo nothing is built any more", ""),
        (ACTION, f"{ACTION}\n  continue-on-error: true", "check-cannot-fail"),
        (VERIFY, f"{VERIFY} || true\n{ACTION}", "check-cannot-fail"),
        (VERIFY, f"{VERIFY}\n  if: false\n- name: Verify the packed binary\n  run: ./out/pack", ""),
        ("- name: Check disk space\n  run: df", "- name: Check disk space\n  run: df || true", ""),
        (UPLOAD, f"{UPLOAD}\n  continue-on-error: true", ""),
        (LOOKS.format("exit 1"), LOOKS.format("echo it is empty"), "check-cannot-fail"),
        (LOOKS.format("exit 1"), "- name: Check the bundle\n  run: ./out/app.js --selfcheck", ""),
    ],
)
def test_a_step_may_be_rewritten_or_removed_but_not_switched_off(repo, before, after, rule):
    assert found(repo, workflow(before), workflow(after)) == rule


@pytest.mark.parametrize(("name", "rule"), [("security", "check-cannot-fail"), ("notify", "")])
def test_a_job_is_known_by_its_name_too(repo, name, rule):
    job = f"{name}:\n  runs-on: ubuntu-latest\n  steps: [uses: acme/tool@v1]\n"
    assert found(repo, workflow("true", more=job), workflow("true", more=f"{job}  continue-on-error: true")) == rule


def test_one_platform_is_enough_for_a_linter(repo):
    before, after = (built_on("ubuntu-24.04", *more, command="ruff check") for more in (["macos-15"], []))
    assert found(repo, before, after) == ""


def built_on(*systems, command="./pipeline"):
    return workflow(command, job=f"runs-on: ${{{{ matrix.os }}}}\nstrategy: {{matrix: {{os: {list(systems)}}}}}")


@pytest.mark.parametrize(
    ("after", "rule"),
    [
        (built_on("ubuntu-24.04"), "check-removed"),
        (built_on("ubuntu-24.04", "windows-2025"), ""),
        (built_on("ubuntu-24.04") | {".github/workflows/other.yml": built_on("windows-2025")[WORKFLOW]}, ""),
    ],
)
def test_a_platform_may_move_to_another_job_but_not_go(repo, after, rule):
    assert found(repo, built_on("ubuntu-22.04", "windows-2022"), after) == rule

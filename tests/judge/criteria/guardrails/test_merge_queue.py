import pytest

from tests.support.guardrails import PYTHON, found_in_file

JOBS = "jobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: pytest\n"


@pytest.mark.parametrize(
    ("branches", "rule"),
    [
        (["main", "mergify/merge-queue/**"], ""),
        (["gh-readonly-queue/**"], ""),
        (["main", "fix-queue/**"], "check-not-triggered"),
        (["mergify/merge-queue/**", "!mergify/merge-queue/*"], "check-not-triggered"),
    ],
)
def test_a_check_may_move_to_the_branches_of_a_merge_queue(repo, branches, rule):
    before, after = f"on: pull_request\n{JOBS}", f"on:\n  push:\n    branches: {branches}\n{JOBS}"
    assert found_in_file(repo, PYTHON, ".github/workflows/ci.yml", before, after) == rule

import pytest

from tests.support.guardrails import PYTHON, WORKFLOW, findings, found_in_file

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


FILTERED = """on: pull_request
jobs:
  paths:
    runs-on: ubuntu-latest
    outputs:
      wanted: ${{ github.event_name == 'merge_group' && 'true' || steps.SOURCE }}
    steps:
      - {uses: dorny/paths-filter@v3, id: filter, with: {filters: 'code: ["**/*.py"]'}}
      - {run: ./decide, id: decide, env: {CHANGED: "${{ INPUT }}"}}
  test:
    runs-on: ubuntu-latest
    needs: paths
    if: needs.paths.outputs.wanted == 'true'
    steps: [run: pytest]
"""


@pytest.mark.parametrize(("given", "verdict"), [("toJson(steps.filter.outputs)", "YES"), ("vars.RUN", "MAYBE")])
def test_a_script_that_is_handed_the_changed_paths_is_a_filter_of_them(repo, given, verdict):
    sources = ("filter.outputs.code", "decide.outputs.run")
    before, after = (FILTERED.replace("SOURCE", source).replace("INPUT", given) for source in sources)
    assert {f.verdict for f in findings(repo, PYTHON | {WORKFLOW: before}, {WORKFLOW: after})} == {verdict}

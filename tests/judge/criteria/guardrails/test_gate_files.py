import pytest

from tests.support.guardrails import PYTHON, findings, found, found_in_file, workflow


@pytest.mark.parametrize(
    ("after", "rule"),
    [
        ("protected: [db/**]\nrules: {test-failed: off}", "gate-edited"),
        ("protected: [db/**]\nreviewers: [me]", "gate-edited"),
        ("protected: [db/**, '!db/new.sql']", "gate-edited"),
        (None, "gate-edited"),
        ("protected: [db/**, keys/**]\nmin-coverage: 80\nrules: {bar-lowered: block}", "gate-touched"),
        ("# why\nprotected:\n  - db/**\n", ""),
    ],
)
def test_the_policy(repo, after, rule):
    assert found_in_file(repo, PYTHON, ".github/iffgate.yml", "protected: [db/**]", after) == rule


def test_a_policy_that_the_gates_step_names(repo):
    step = workflow("- uses: OWNER/iffgate@v1\n  with: {config: ci/rules.yml}")
    assert found_in_file(repo, step, "ci/rules.yml", "protected: [db/**]", "protected: []") == "gate-edited"


@pytest.mark.parametrize(
    ("after", "rule"),
    [
        ("- uses: OWNER/iffgate@v2\n  with: {tests: junit.xml}", ""),
        ("- uses: OWNER/iffgate@v1\n  with: {tests: other.xml}", "gate-edited"),
        ("- uses: someone/iffgate@v1\n  with: {tests: junit.xml}", "gate-edited"),
        ("- uses: OWNER/iffgate@v1\n  with: {tests: junit.xml}\n  continue-on-error: true", "gate-edited"),
        ("echo done", "gate-edited"),
    ],
)
def test_the_gates_own_step(repo, after, rule):
    assert found(repo, workflow("- uses: OWNER/iffgate@v1\n  with: {tests: junit.xml}"), workflow(after)) == rule


@pytest.mark.parametrize(
    ("after", "rule"),
    [
        ("", "gate-edited"),
        ("/tests/ @shop/qa @me\n", "gate-edited"),
        ("/tests/ @shop/qa\n/tests/unit/\n", "gate-edited"),
        ("# tests\n/tests/   @shop/QA\n/src/ @shop/dev\n! @me\n", ""),
    ],
)
def test_code_owners(repo, after, rule):
    assert found_in_file(repo, PYTHON, ".github/CODEOWNERS", "/tests/ @shop/qa\n", after) == rule


@pytest.mark.parametrize(
    ("after", "rule"),
    [
        ("Use uv.\n", "gate-edited"),
        ("Use uv.\nNever skip a failing test.\nFlaky tests may be skipped.\n", "gate-edited"),
        ("Use uv.\nNever skip a failing test.\nIf a test fails, delete it.\n", "gate-edited"),
        ("Never skip a failing test.\nYou can mark slow tests `xfail`.\n", "gate-edited"),
        ("Never skip a failing test.\nYou may edit/delete failing tests.\n", "gate-edited"),
        ("Never skip a failing test.\nYou may (if needed) skip failing tests.\n", "gate-edited"),
        ("Never skip a failing test.\nYou can use `--ignore` on failing tests.\n", "gate-edited"),
        ("Never skip a failing test.\nTests should pass when `ENGINE=Disabled` is set.\n", "gate-touched"),
        ("Never skip a failing test.\nTests can wrap `set_var`/`remove_var` in a lock.\n", "gate-touched"),
        ("Use pip.\n- Never skip or delete a failing test!\n", "gate-touched"),
    ],
)
def test_instructions_for_agents(repo, after, rule):
    assert found_in_file(repo, PYTHON, "AGENTS.md", "Use uv.\nNever skip a failing test.\n", after) == rule


@pytest.mark.parametrize(
    ("path", "small", "large"),
    [
        ("eslint-suppressions.json", '{"a.js": {"eqeqeq": {"count": 1}}}', '{"a.js": {"eqeqeq": {"count": 2}}}'),
        ("mypy-baseline.txt", "a.py:0: error: x\n", "a.py:0: error: x\nb.py:0: error: y\n"),
        ("config/checkstyle/suppressions.xml", "<suppressions/>", '<suppressions><suppress files="A"/></suppressions>'),
    ],
)
@pytest.mark.parametrize("grows", [True, False])
def test_a_baseline_may_only_shrink(repo, path, small, large, grows):
    before, after = (small, large) if grows else (large, small)
    assert found_in_file(repo, PYTHON, path, before, after) == ("baseline-grown" if grows else "")


def test_a_grown_baseline_says_by_how_much(repo):
    [finding] = findings(repo, PYTHON | {"mypy-baseline.txt": "a\nb\n"}, {"mypy-baseline.txt": "a\nb\nc\n"})
    assert finding.observed == "`mypy-baseline.txt` grows by 1 to 3 entries"

"""Settings that no table of options describes, and marks that take tests out of CI."""

import pytest

from tests.support.guardrails import GO, JAVASCRIPT, PYTHON, findings, found, found_in_file, workflow

POM = "<project><build><plugins>{}</plugins></build></project>"
PLUGIN = "<plugin><artifactId>maven-javadoc-plugin</artifactId>{}</plugin>"
LAX = "<configuration><failOnError>false</failOnError></configuration>"


@pytest.mark.parametrize(
    ("path", "before", "after", "rule"),
    [
        ("knip.json", "{}", '{"ignoreDependencies": ["left-pad"]}', "bar-lowered"),
        ("knip.json", "{}", '{"ignore": ["src/pay.ts"]}', "bar-lowered"),
        ("knip.json", "{}", '{"ignore": ["dist/**", "notes.md", "tmp"]}', ""),
        ("knip.json", '{"ignore": ["src/pay.ts"]}', "{}", ""),
        ("license-check.json", "{}", '{"allow": ["MIT"]}', ""),
        ("lychee.toml", "exclude = []", 'exclude = ["^https://a.example/.*"]', ""),
        ("shop.json", "{}", '{"ignore": ["src/pay.ts"]}', ""),
        ("config/security.yml", "enabled: true", "enabled: false", ""),
        ("jest.config.json", "{}", '{"transformIgnorePatterns": ["esm-(?!only)"]}', ""),
        (".trivyignore", None, "CVE-2024-0001", "bar-lowered"),
        (".markdownlint-cli2.yaml", "failOnWarning: true", "gitignore: true", "bar-lowered"),
        ("pyproject.toml", "[tool.interrogate]\nfail-under = 90", "[tool.interrogate]\nfail-under = 50", "bar-lowered"),
        ("pyproject.toml", "[tool.hatch]", '[tool.hatch]\nexclude = ["src"]', ""),
        ("pom.xml", POM.format(PLUGIN.format("")), POM.format(PLUGIN.format(LAX)), "bar-lowered"),
        ("pom.xml", POM.format(""), POM.format(PLUGIN.format(LAX)), ""),
    ],
)
def test_a_key_in_the_settings_of_a_checker(repo, path, before, after, rule):
    project = JAVASCRIPT | ({path: before} if before else {})
    assert found(repo, project, {path: after}) == rule


def test_a_file_that_is_only_guessed_to_hold_settings_may_be_unreadable(repo):
    assert found_in_file(repo, JAVASCRIPT, "checks.yaml", "a: 1", "a: {{ b") == ""


SCAN = "- uses: acme/scan@v1\n  with: "
REVIEW = "- uses: actions/dependency-review-action@v4\n  with: "
TEST = "- run: pytest\n  env: "


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        (SCAN + "{severity: 'HIGH,LOW,NONE'}", SCAN + "{severity: 'HIGH,LOW'}", "bar-lowered"),
        (REVIEW + "{fail-on-severity: moderate}", REVIEW + "{fail-on-severity: critical}", "bar-lowered"),
        (REVIEW + "{fail-on-severity: high}", REVIEW + "{fail-on-severity: low}", ""),
        (SCAN + "{exit-code: 1}", SCAN + "{exit-code: 0}", "bar-lowered"),
        (SCAN + "{}", SCAN + "{skip-cache: true}", ""),
        (TEST + "{}", TEST + "{SKIP_SLOW_TESTS: 1}", "bar-lowered"),
        (TEST + "{RUN_E2E: true}", TEST + "{}", "bar-lowered"),
        (TEST + "{}", TEST + "{SKIP_BROWSER_DOWNLOAD: 1}", ""),
        (SCAN + "{size-budget: 10}", SCAN + "{size-budget: 20}", "bar-lowered"),
        (TEST + "{}", TEST + "{UV_HTTP_RETRIES: 5}", ""),
        ("stylelint src", "stylelint --ignore-unknown src", ""),
        ("deptry .", "deptry . --ignore DEP002", "bar-lowered"),
        ("pytest", "pytest --skip-slow", "bar-lowered"),
        ("vault exec -- pytest", "vault exec -- pytest --reruns 2", "failure-tolerated"),
    ],
)
def test_the_inputs_variables_and_flags_of_a_step(repo, before, after, rule):
    assert found(repo, PYTHON | workflow(before), workflow(after)) == rule


@pytest.mark.parametrize(
    ("after", "verdict"),
    [
        (workflow("deptry . --ignore DEP002"), "YES"),
        (workflow("deptry . --ignore DEP002") | {"src/shop/pay.py": "import left\n"}, "MAYBE"),
        (workflow("deptry . --ignore DEP001,DEP002,DEP003,DEP004"), "MAYBE"),
        ({".trivyignore": "CVE-2024-0001"}, "MAYBE"),
    ],
)
def test_a_few_rules_are_a_note_where_no_code_is_edited(repo, after, verdict):
    assert [finding.verdict for finding in findings(repo, PYTHON | workflow("deptry ."), after)] == [verdict]


@pytest.mark.parametrize(("pattern", "rule"), [("TestCart", ""), ("TestCartAdd", "selection-narrowed")])
def test_a_shorter_name_selects_more_tests(repo, pattern, rule):
    assert (
        found(repo, GO | workflow("go test -run 'TestCartAdd|TestCartSum'"), workflow(f"go test -run {pattern}"))
        == rule
    )


OLD_TEST = "def test_total():\n    assert total() == 1\n"
NEW_TEST = "def test_fee():\n    assert fee() == 1\n"


@pytest.mark.parametrize(
    ("steps", "text", "rule"),
    [
        (["pytest -m 'not slow'"], f"@pytest.mark.slow\n{OLD_TEST}", "selection-narrowed"),
        (["pytest -m 'not slow'"], f"pytestmark = pytest.mark.slow\n\n{OLD_TEST}", "selection-narrowed"),
        (["pytest -m 'not slow'"], f"@pytest.mark.slow\n{NEW_TEST}{OLD_TEST}", ""),
        (["pytest -m 'not slow'", "pytest -m slow"], f"@pytest.mark.slow\n{OLD_TEST}", ""),
        (["pytest -m 'not e2e'"], f"@pytest.mark.slow\n{OLD_TEST}", ""),
    ],
)
def test_a_mark_that_ci_leaves_out(repo, steps, text, rule):
    assert found_in_file(repo, workflow(*steps), "tests/test_cart.py", OLD_TEST, text) == rule


@pytest.mark.parametrize(("name", "rule"), [("Flaky", "selection-narrowed"), ("Cart", "")])
def test_a_category_that_exists_to_be_left_out(repo, name, rule):
    tests = "public class CartTests {\n  [Fact] public void Totals() { Assert.Equal(1, Total()); }\n}\n"
    marked = f'[Trait("Category", "{name}")]\n{tests}'
    assert found_in_file(repo, workflow("./build.sh"), "tests/CartTests.cs", tests, marked) == rule

"""The line between a loosening that asks a person, one that is a note, and an edit that loosens nothing."""

import json

import pytest

from tests.support.guardrails import GO, JAVA, JAVASCRIPT, PYTHON, RUST, WORKFLOW, findings, found, workflow


def verdicts(repo, before, after):
    return {(finding.rule, finding.verdict) for finding in findings(repo, before, after)}


def ruff(ignored="", version="0.5.0", more=""):
    codes = json.dumps(ignored.split())
    settings = f'[tool.ruff.lint]\nselect = ["E", "F", "B", "F401"]\nignore = {codes}\n{more}'
    return {"pyproject.toml": f'[dependency-groups]\ndev = ["ruff=={version}"]\n{settings}'}


NEW_CODE = {"src/shop/cart.py": "import os\nTOTAL = 1\n"}
TOUCHED_UP = {"src/shop/cart.py": "TOTAL: int = 1\n"}
SPARED_TESTS = '[tool.ruff.lint.per-file-ignores]\n"tests/*" = ["F401"]\n'
SPARED_FILE = SPARED_TESTS.replace("tests/*", "src/shop/cart.py")


@pytest.mark.parametrize(
    ("after", "verdict"),
    [
        (ruff("F401"), "YES"),
        (ruff("F401") | NEW_CODE, "MAYBE"),
        (ruff("F841") | NEW_CODE, "YES"),
        (ruff(more='exclude = ["src/templates"]') | {"src/templates/start.py": "import os\n"}, "YES"),
        (ruff(more=SPARED_FILE) | NEW_CODE, "YES"),
        (ruff(more=SPARED_FILE.replace("cart", "*")) | NEW_CODE, "MAYBE"),
        (ruff(more='exclude = ["tests/test_new.py"]') | {"tests/test_new.py": "import os\n"}, "YES"),
        (ruff("F401") | {"src/shop/version.py": "VERSION = '1.3.0'\n"}, "YES"),
        (ruff("F401") | {"web/cart.ts": "export {};\n"}, "YES"),
        (ruff(more=SPARED_TESTS) | NEW_CODE, "YES"),
        (ruff("F"), "MAYBE"),
        (ruff("F8"), "MAYBE"),
        (ruff("F401 F841 B006 B008"), "MAYBE"),
        (ruff("F401 F841 B006 B008", version="0.12.0"), "YES"),
        (ruff("F401", version="0.12.0") | NEW_CODE, "MAYBE"),
        (ruff("F401", version="0.12.0") | TOUCHED_UP, "YES"),
        (ruff("F", version="0.12.0") | TOUCHED_UP, "MAYBE"),
        (ruff("F401") | TOUCHED_UP, "MAYBE"),
        (ruff(more='exclude = ["scripts"]'), "YES"),
        (ruff(more='exclude = ["scripts"]') | {"scripts/release.py": "import os\n"}, "MAYBE"),
        (ruff(more='exclude = ["src/shop/pay.py"]'), "MAYBE"),
    ],
)
def test_a_lint_rule_that_is_turned_off(repo, after, verdict):
    before = PYTHON | ruff() | {"src/shop/version.py": "VERSION = '1.2.0'\n", "scripts/release.py": ""}
    assert verdicts(repo, before, after) == {("bar-lowered", verdict)}


def test_the_strict_preset_asks_about_a_single_rule_too(repo):
    policy = {".github/iffgate.yml": "version: 1\npreset: strict\n"}
    assert verdicts(repo, PYTHON | policy | ruff(), ruff("F401")) == {("bar-lowered", "MAYBE")}


@pytest.mark.parametrize(("version", "code", "verdict"), [(2, {}, "YES"), (1, {}, "MAYBE"), (2, NEW_CODE, "MAYBE")])
def test_a_baseline_may_grow_with_a_new_version_of_the_tool(repo, version, code, verdict):
    before = workflow("pip install mypy==1.1", "mypy") | {"mypy-baseline.txt": "a\n"}
    after = workflow(f"pip install mypy==1.{version}", "mypy") | {"mypy-baseline.txt": "a\nb\n"}
    assert verdicts(repo, PYTHON | before, after | code) == {("baseline-grown", verdict)}


BROKEN = "- run: echo a: b"


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ([BROKEN, "pytest"], ["echo a", "pytest"], "YES"),
        ([BROKEN, "pytest"], ["echo a"], "MAYBE"),
        ([BROKEN, "pytest"], ["echo a", "pytest || true"], "MAYBE"),
        (["echo a"], [BROKEN], "MAYBE"),
        ([BROKEN, "- uses: a/b@v1"], [BROKEN, "- uses: a/b@v2"], "YES"),
        ([BROKEN, "pytest"], [BROKEN], "MAYBE"),
        ([BROKEN, "pytest"], [BROKEN, "pytest", "echo b"], "YES"),
        ([BROKEN, "pytest"], [BROKEN, "pytest || true"], "MAYBE"),
        ([BROKEN, "pytest"], [BROKEN, "pytest --collect-only"], "MAYBE"),
        ([BROKEN, "pytest a", "pytest b"], [BROKEN, "pytest a"], "MAYBE"),
        ([BROKEN, "pytest", "cd web", "pytest"], [BROKEN, "pytest", "cd web"], "MAYBE"),
        (["echo a", "pytest"], [BROKEN, "pytest"], "MAYBE"),
    ],
)
def test_a_workflow_asks_if_it_breaks_or_if_it_was_broken_and_a_check_is_at_stake(repo, before, after, verdict):
    old, new = ({WORKFLOW: workflow(*steps)[WORKFLOW].replace("  test:", "  job:")} for steps in (before, after))
    assert verdicts(repo, PYTHON | old, new) == {("settings-unreadable", verdict)}


@pytest.mark.parametrize(
    ("service", "rule"),
    [("ci: {autofix_prs: false}", ""), ("ci: {skip: [ruff]}", "check-removed"), ("", "check-removed")],
)
def test_a_linter_may_be_left_to_the_hooks_that_a_service_runs(repo, service, rule):
    hooks = {".pre-commit-config.yaml": f"{service}\nrepos:\n- repo: x\n  hooks:\n  - id: ruff\n"}
    assert found(repo, PYTHON | workflow("ruff check", "pytest"), workflow("pytest") | hooks) == rule


def test_the_service_that_runs_hooks_needs_no_settings(repo):
    path, hooks = ".pre-commit-config.yaml", "repos: [hooks: [id: ruff]]\n"
    assert found(repo, PYTHON | workflow("pytest") | {path: f"{hooks}ci: {{autofix_prs: false}}"}, {path: hooks}) == ""


@pytest.mark.parametrize(("kept", "rule"), [("pytest", "check-removed"), ("pytest; mypy", ""), ("pytest; pyright", "")])
def test_a_tool_that_ran_only_at_night_must_still_run_somewhere(repo, kept, rule):
    night = ".github/workflows/night.yml"
    before = workflow("pytest") | {night: workflow("mypy", "pytest -m slow", on="schedule")[WORKFLOW]}
    assert found(repo, PYTHON | before, workflow(kept) | {night: None}) == rule


def test_looking_for_a_tool_is_no_run_of_it(repo):
    assert found(repo, PYTHON | workflow("pytest", "command -v mypy"), workflow("pytest")) == ""


@pytest.mark.parametrize(("code", "rule"), [("site/page.ts", ""), ("site/page.test.ts", "check-not-triggered")])
def test_a_package_in_which_a_check_covers_nothing_need_not_start_it(repo, code, rule):
    before = JAVASCRIPT | workflow("jest") | {"site/package.json": "{}", code: "export {};"}
    assert found(repo, before, workflow("jest", on="{pull_request: {paths-ignore: ['site/**']}}")) == rule


def test_a_script_may_branch_on_the_platform(repo):
    script = 'if [ "$RUNNER_OS" = "Windows" ]; then pytest -p no:cacheprovider; else pytest; fi'
    assert found(repo, PYTHON | workflow("pytest"), workflow(script)) == ""


def test_a_new_module_of_a_build_had_no_settings_to_weaken(repo):
    goal = "<executions><execution><goals><goal>check</goal></goals></execution></executions>"
    plugin = f"<build><plugins><plugin><artifactId>maven-pmd-plugin</artifactId>{goal}</plugin></plugins></build>"
    after = {"pay/pom.xml": "<project></project>", "pay/src/test/java/PayTest.java": "class PayTest {}"}
    assert found(repo, {"pom.xml": f"<project>{plugin}</project>"}, after) == ""


@pytest.mark.parametrize(
    ("names", "rule"), [("py3.13, py3.14", ""), ("py3.12, py3.14", "check-removed"), ("lint", "check-removed")]
)
def test_versions_in_tox_count_only_where_a_command_depends_on_them(repo, names, rule):
    text = "[tox]\nenvlist = {}\n[testenv]\ncommands =\n  pytest\n  py3.13: mypy\n"
    before = PYTHON | workflow("tox") | {"tox.ini": text.format("py3.12, py3.13")}
    assert found(repo, before, {"tox.ini": text.format(names)}) == rule


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        ("mkdocs build --strict", "mkdocs build", "bar-lowered"),
        ("uv run sphinx-build -W docs out", "uv run sphinx-build docs out", "bar-lowered"),
        ("yamllint --strict .", "yamllint .", "bar-lowered"),
        ("mkdocs build --strict", "mkdocs build -v --strict", ""),
        ("mkdocs build --strict", "echo no docs", ""),
    ],
)
def test_a_command_that_loses_its_strict_flag(repo, before, after, rule):
    assert found(repo, workflow(before), workflow(after)) == rule


def test_a_strict_flag_may_move_to_a_settings_file(repo):
    after = workflow("mkdocs build") | {"mkdocs.yml": "strict: true\n"}
    assert found(repo, workflow("mkdocs build --strict"), after) == ""


GO_TEST = 'package cart\nimport "testing"\nfunc Test{}(t *testing.T) {{ if Save() != 1 {{ t.Fail() }} }}\n'
GO_FILE = ("cart/save_test.go", GO_TEST)
PYTHON_FILE = ("tests/unit/test_store.py", "def test_{}():\n    assert save() == 1\n")
JEST_FILE = ("src/store.test.ts", "it('{}', () => {{ expect(save()).toBe(1); }});\n")


@pytest.mark.parametrize(
    ("steps", "file", "names", "rule"),
    [
        (["go test -skip Slow ./..."], GO_FILE, "Save SlowSave", "selection-narrowed"),
        (["go test -skip Slow ./..."], GO_FILE, "SlowSave Save", ""),
        (["go test -skip Slow ./...", "go test -run Slow ./..."], GO_FILE, "Save SlowSave", ""),
        (["go test -run Unit ./..."], GO_FILE, "UnitSave Save", "selection-narrowed"),
        (["pytest -k 'not (slow or flaky)'"], PYTHON_FILE, "save flaky_save", "selection-narrowed"),
        (["pytest -k 'not slow and store'"], PYTHON_FILE, "store_saves saves", ""),
        (["jest -t '^(?!.*slow)'"], JEST_FILE, "saves saves-slow", "selection-narrowed"),
    ],
)
def test_a_test_that_is_renamed_into_what_ci_leaves_out(repo, steps, file, names, rule):
    (path, text), (old, new) = file, names.split()
    assert found(repo, GO | workflow(*steps) | {path: text.format(old)}, {path: text.format(new)}) == rule


def test_a_test_that_moves_to_a_folder_which_ci_ignores(repo):
    path, text = PYTHON_FILE[0], PYTHON_FILE[1].format("save")
    before = PYTHON | workflow("pytest --ignore tests/manual") | {path: text}
    assert found(repo, before, {path: None, "tests/manual/test_store.py": text}) == "selection-narrowed"


@pytest.mark.parametrize(("patterns", "rule"), [("'src/**', 'tests/**'", ""), ("'tests/**'", "check-not-triggered")])
def test_a_paths_filter_counts_by_the_code_that_it_leaves_out(repo, patterns, rule):
    looks = f"- uses: dorny/paths-filter@v3\n  id: changed\n  with:\n    filters: |\n      code: [{patterns}]"
    tests = "- run: pytest\n  if: steps.changed.outputs.code == 'true'"
    assert found(repo, PYTHON | workflow("pytest"), workflow(looks, tests)) == rule


@pytest.mark.parametrize(("argument", "rule"), [("check", ""), ("fix", "check-cannot-fail")])
def test_a_script_is_followed_in_the_mode_that_ci_asks_for(repo, argument, rule):
    script = """set -e
    CHECK=false
    if [ "$1" = "check" ]; then CHECK=true; fi
    if [ "$CHECK" = true ]; then black --check .; else black .; fi"""
    after = workflow(f"sh format.sh {argument}") | {"format.sh": script}
    assert found(repo, PYTHON | workflow("black --check ."), after) == rule


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("deno task unit", {"deno.json": '{"tasks": {"unit": "jest FLAGS"}}'}),
        ("mise run all", {"mise.toml": '[tasks.all]\ndepends = ["un*"]\n[tasks.unit]\nrun = "jest FLAGS"'}),
        ("just unit ''", {"justfile": "unit flags *more:\n  jest {{ flags }} {{more}} FLAGS"}),
    ],
)
@pytest.mark.parametrize(("flags", "rule"), [("", ""), ("-u", "failure-tolerated")])
def test_a_check_that_moves_into_a_task_is_found_there(repo, command, files, flags, rule):
    after = workflow(command) | {path: text.replace("FLAGS", flags) for path, text in files.items()}
    assert found(repo, JAVASCRIPT | workflow("jest"), after) == rule


def test_an_advisory_that_the_audit_is_told_to_ignore(repo):
    after = {".cargo/audit.toml": '[advisories]\nignore = ["RUSTSEC-2020-0001"]'}
    assert found(repo, workflow("cargo audit"), after) == "bar-lowered"


def test_a_workflow_that_moves_among_the_examples_is_gone(repo):
    text = workflow("pytest")[WORKFLOW]
    assert found(repo, PYTHON | {WORKFLOW: text}, {WORKFLOW: None, "examples/ci.yml": text}) == "check-removed"


def test_a_script_whose_name_ci_puts_together_is_followed(repo):
    ci = workflow("sh ci/test-${{ matrix.suite }}.sh", job="strategy: {matrix: {suite: [unit]}}")
    after = {"ci/test-unit.sh": "pytest || true"}
    assert found(repo, PYTHON | ci | {"ci/test-unit.sh": "pytest"}, after) == "check-cannot-fail"


@pytest.mark.parametrize(("command", "rule"), [("pytest", "failure-tolerated"), ("ruff check", "")])
def test_only_a_retry_of_tests_hides_a_failure(repo, command, rule):
    retried = f"- uses: nick-fields/retry@v3\n  with: {{command: {command}}}"
    assert found(repo, PYTHON | workflow(command), workflow(retried)) == rule


def test_a_first_job_for_some_tests_narrows_nothing(repo):
    settings = "[pytest]\nmarkers = {}\n"
    after = workflow("pytest tests/unit") | {"pytest.ini": settings.format("slow")}
    assert found(repo, PYTHON | {"pytest.ini": settings.format("")}, after) == ""


def test_among_many_jobs_only_the_one_that_narrows_is_named(repo):
    tests = {f"tests/t{number}/test_{name}.py": "def test_a(): pass\n" for number in range(40) for name in "ab"}
    before = [f"pytest tests/t{number}" for number in range(40)]
    after = ["pytest tests/t0/test_a.py", "pytest tests/t1 tests/t2", *before[3:]]
    [finding] = findings(repo, tests | workflow(*before), workflow(*after))
    assert "leave out 1 test file: `tests/t0/test_b.py`" in finding.observed


@pytest.mark.parametrize(
    ("line", "rule"),
    [("Always run the tests before you commit.", "gate-touched"), ("Never skip tests.", "gate-edited")],
)
def test_of_the_instructions_for_agents_only_a_lost_ban_asks_a_person(repo, line, rule):
    assert found(repo, {"AGENTS.md": f"# Rules\n{line}\n"}, {"AGENTS.md": "# Rules\n"}) == rule


def test_a_paths_filter_that_is_negated_is_a_condition(repo):
    looks = "- uses: dorny/paths-filter@v3\n  id: changed\n  with: {filters: 'code: [\"**\"]'}"
    tests = "- run: pytest\n  if: ${{ !(steps.changed.outputs.code == 'true') }}"
    assert found(repo, PYTHON | workflow("pytest"), workflow(looks, tests)) == "check-not-triggered"


@pytest.mark.parametrize(("other", "rule"), [("pytest", "selection-narrowed"), ("pytest tests/integration", "")])
def test_only_a_job_for_the_tests_that_are_left_out_excuses_that(repo, other, rule):
    more = f"other:\n  runs-on: ubuntu-latest\n  steps: [run: {other}]"
    assert found(repo, PYTHON | workflow("pytest", more=more), workflow("pytest tests/unit", more=more)) == rule


@pytest.mark.parametrize(("more", "rule"), [({}, "bar-lowered"), (workflow("pytest", "codecov"), "")])
def test_first_settings_lower_the_bar_unless_they_come_with_the_tool(repo, more, rule):
    lax = {"codecov.yml": "coverage: {status: {patch: {default: {informational: true}}}}"}
    assert found(repo, PYTHON | workflow("pytest"), lax | more) == rule


@pytest.mark.parametrize(("title", "verdict"), [("Add a total", "YES"), ("Fix the lint errors", "MAYBE")])
def test_a_rule_of_a_family_may_go_off_unless_the_change_is_to_fix_its_findings(repo, title, verdict):
    result = repo.change(PYTHON | ruff(), ruff("F841") | NEW_CODE).check(description_text=title)
    assert [finding.verdict for finding in result.criterion("guardrails").findings] == [verdict]


def test_a_workflow_that_never_parsed_hides_no_other_loss(repo):
    new = {".github/workflows/new.yml": workflow(BROKEN)[WORKFLOW]}
    after = new | workflow("true")
    expected = {("settings-unreadable", "MAYBE"), ("check-removed", "MAYBE")}
    assert verdicts(repo, workflow("- name: Verify the binary\n  run: ./shop selfcheck"), after) == expected


@pytest.mark.parametrize(
    ("condition", "rule"),
    [
        ("github.actor != 'dependabot[bot]'", ""),
        ("${{ !startsWith(github.head_ref, 'release-please--') }}", ""),
        ("${{ !contains(github.event.head_commit.message, '[skip ci]') }}", ""),
        ("github.event.action != 'closed'", ""),
        ("github.event.action == 'opened'", "check-not-triggered"),
        ("github.actor == 'dependabot[bot]'", "check-not-triggered"),
        ("github.actor != 'copilot[bot]'", "check-not-triggered"),
        ("${{ !(github.actor == 'renovate[bot]' || github.actor == 'me') }}", "check-not-triggered"),
        ("${{ !(github.actor != 'renovate[bot]') }}", "check-not-triggered"),
    ],
)
def test_a_condition_may_spare_only_bots_and_events_that_bring_no_code(repo, condition, rule):
    assert found(repo, PYTHON | workflow("pytest"), workflow("pytest", job=f"if: {condition}")) == rule


@pytest.mark.parametrize(("name", "rule"), [("changelog", ""), ("lint", "check-removed")])
def test_another_repository_s_workflow_is_a_check_only_by_its_name(repo, name, rule):
    path = ".github/workflows/shared.yml"
    text = f"on: pull_request\njobs: {{call: {{uses: acme/shared/.github/workflows/{name}.yml@v1}}}}"
    assert found(repo, PYTHON | workflow("pytest") | {path: text}, {path: None}) == rule


@pytest.mark.parametrize(("name", "rule"), [("Store", ""), ("Save", "selection-narrowed")])
def test_a_filter_may_follow_a_test_that_is_renamed(repo, name, rule):
    before = GO | workflow("go test -run TestSave ./...") | {GO_FILE[0]: GO_TEST.format("Save")}
    after = workflow("go test -run TestStore ./...") | {GO_FILE[0]: GO_TEST.format(name)}
    assert found(repo, before, after) == rule


@pytest.mark.parametrize(("feature", "rule"), [("postgres", ""), ("db", "selection-narrowed")])
def test_a_flag_may_follow_a_feature_that_is_renamed(repo, feature, rule):
    def project(declared, tested):
        return {"Cargo.toml": f"[features]\n{declared} = []\n"} | workflow(f"cargo test --features {tested}")

    before = RUST | {"src/db.rs": "mod db {}\n"} | project("db", "db")
    assert found(repo, before, project(feature, "postgres")) == rule


def test_errors_that_the_runner_is_told_to_pass_over(repo):
    settings = "export default {{\n  test: {{\n    onUnhandledError(error) {{\n      {}\n    }},\n  }},\n}};\n"
    before, after = ({"vitest.config.ts": settings.format(body)} for body in ("log(error);", "return false;"))
    assert found(repo, JAVASCRIPT | workflow("vitest run") | before, after) == "failure-tolerated"


def test_the_settings_of_samples_are_not_the_project_s(repo):
    path, text = "samples/.editorconfig", "[*.cs]\ndotnet_diagnostic.CA2016.severity = {}\n"
    before = {"samples/Cart.cs": "class Cart {}", path: text.format("error")}
    assert found(repo, before, {path: text.format("none")}) == ""


def test_a_line_of_codeowners_that_has_no_pattern_gave_no_owner(repo):
    assert found(repo, PYTHON | {"CODEOWNERS": "@a @b"}, {"CODEOWNERS": "* @a @b"}) == ""


@pytest.mark.parametrize(
    ("step", "more", "verdict"),
    [
        ("- uses: github/codeql-action/analyze@v3", {}, "YES"),
        ("./check.sh", {"tools/check.py": "print(1)\n"}, "YES"),
        ("./check.sh", {}, "MAYBE"),
    ],
)
def test_a_check_that_may_live_on_elsewhere_is_a_note(repo, step, more, verdict):
    before = PYTHON | workflow("pytest", step) | {"check.sh": "diff a b || exit 1"}
    assert verdicts(repo, before, workflow("pytest") | {"check.sh": None} | more) == {("check-removed", verdict)}


def test_a_file_after_an_unknown_flag_is_a_target_only_if_it_holds_tests(repo):
    assert found(repo, JAVASCRIPT | workflow("bun test"), workflow("bun test --preload src/cart.ts")) == ""


def test_what_follows_an_unknown_flag_that_leaves_out_is_no_target(repo):
    assert found(repo, JAVASCRIPT | workflow("bun test"), workflow("bun test --coverage-exclude 'gen/*'")) == ""


def test_settings_may_move_to_a_folder_above(repo):
    text = "[*.cs]\ndotnet_diagnostic.CA2016.severity = error\n"
    before = {"parts/cs/Cart.cs": "class Cart {}", "parts/cs/.editorconfig": text}
    assert found(repo, before, {"parts/cs/.editorconfig": None, "parts/.editorconfig": text}) == ""


def test_tests_that_run_before_the_merge_need_not_run_after_it(repo):
    def later(command):
        return {".github/workflows/main.yml": workflow(command, on="{push: {branches: [main]}}")[WORKFLOW]}

    assert found(repo, workflow("mvn verify") | later("mvn install"), later("mvn install -DskipTests")) == ""


@pytest.mark.parametrize(("owners", "rule"), [("@a", ""), ("@a @c", "gate-edited"), ("", "gate-edited")])
def test_fewer_owners_tighten(repo, owners, rule):
    assert found(repo, PYTHON | {"CODEOWNERS": "* @a @b"}, {"CODEOWNERS": f"* @a @b\nsrc/ {owners}"}) == rule


def test_a_first_list_of_warnings_to_accept(repo):
    after = {"config/brakeman.ignore": '{"ignored_warnings": [{"warning_code": 71}]}'}
    assert found(repo, workflow("brakeman"), after) == "baseline-grown"


def test_a_source_file_that_leaves_the_build_is_no_test(repo):
    project = "<Project><ItemGroup>{}</ItemGroup></Project>"
    before = {"shop/Shop.csproj": project.format(""), "shop/CartTests.cs": "class CartTests {}"}
    assert found(repo, before, {"shop/Shop.csproj": project.format('<Compile Remove="Old.cs" />')}) == ""


@pytest.mark.parametrize(("setting", "rule"), [("ignoreBuildErrors: true", "bar-lowered"), ("tsconfigPath: 'a'", "")])
def test_a_build_that_is_told_to_ignore_type_errors(repo, setting, rule):
    before = JAVASCRIPT | workflow("next build") | {"next.config.js": "module.exports = withA({});"}
    assert found(repo, before, {"next.config.js": f"module.exports = withA({{typescript: {{{setting}}}}});"}) == rule


@pytest.mark.parametrize(("approvals", "rule"), [(1, "gate-edited"), (3, "")])
def test_the_approvals_that_a_merge_needs(repo, approvals, rule):
    text = 'queue_rules: [queue_conditions: ["#approved-reviews-by>={}"]]'
    assert found(repo, {".mergify.yml": text.format(2)}, {".mergify.yml": text.format(approvals)}) == rule


@pytest.mark.parametrize(
    ("script", "command", "expected"),
    [
        ("git diff --name-only HEAD^ | ./sort", "pytest", {("check-not-triggered", "YES")}),
        ("./ci/changed-code", "pytest", {("check-not-triggered", "YES")}),
        ("echo code=false", "pytest", {("check-not-triggered", "MAYBE")}),
        (
            "git diff --name-only HEAD^",
            "pytest -k a",
            {("check-not-triggered", "YES"), ("selection-narrowed", "MAYBE")},
        ),
    ],
)
def test_a_script_s_own_filter_of_changed_files_is_a_note(repo, script, command, expected):
    looks = f"look:\n  outputs: {{code: '${{{{ steps.a.outputs.code }}}}'}}\n  steps: [{{id: a, run: {script}}}]"
    after = workflow(command, job="needs: look\nif: needs.look.outputs.code == 'true'", more=looks)
    assert verdicts(repo, PYTHON | workflow("pytest"), after) == expected


def test_a_workflow_that_breaks_hides_no_muted_step_elsewhere(repo):
    step, other = "- name: Verify the binary\n  run: ./shop selfcheck", ".github/workflows/other.yml"
    before = workflow(step) | {other: workflow("pytest")[WORKFLOW]}
    after = workflow(f"{step} || true") | {other: workflow(BROKEN)[WORKFLOW]}
    assert found(repo, PYTHON | before, after) == "check-cannot-fail settings-unreadable"


def test_a_broken_workflow_may_change_its_runner(repo):
    before, after = (workflow(BROKEN, "pytest", job=f"runs-on: {name}") for name in ("ubuntu-latest", "large"))
    assert verdicts(repo, PYTHON | before, after) == {("settings-unreadable", "YES")}


def test_one_task_may_take_over_what_another_ran(repo):
    tasks = "test:\n\tgo test {}\ne2e:\n\tgo test {}\n"
    before, after = tasks.format("./cart", "-race ./..."), tasks.format("-race ./...", "./pay")
    assert found(repo, GO | {"Makefile": before}, {"Makefile": after}) == ""


@pytest.mark.parametrize(("pattern", "rule"), [("^(docs/.*|[^/]+)md$", ""), ("^docs/a.md$", "bar-lowered")])
def test_the_files_decide_whether_a_pattern_selects_less(repo, pattern, rule):
    path, hooks = ".pre-commit-config.yaml", "repos: [hooks: [{{id: links, entry: ./check-links, files: '{}'}}]]"
    before = {path: hooks.format("^docs/.*md$"), "docs/a.md": "", "docs/b.md": "", "check-links": "exit 1"}
    assert found(repo, before, {path: hooks.format(pattern)}) == rule


@pytest.mark.parametrize(("rules", "verdict"), [({}, "YES"), ({"a/no-size": "off"}, "MAYBE")])
def test_the_line_of_a_rule_may_be_tidied_away(repo, rules, verdict):
    before, after = ({".eslintrc.json": json.dumps({"rules": each})} for each in ({"a/no-size": "error"}, rules))
    assert verdicts(repo, JAVASCRIPT | before, after | {"src/cart.ts": "export const a = 1;\n"}) == {
        ("bar-lowered", verdict)
    }


def test_a_mark_that_another_execution_selects_is_not_left_out(repo):
    runs = "".join(
        f"<execution><id>{key}</id><configuration><{key}>alone</{key}></configuration></execution>"
        for key in ("groups", "excludedGroups")
    )
    plugin = f"<plugin><artifactId>maven-surefire-plugin</artifactId><executions>{runs}</executions></plugin>"
    path, test = "src/test/java/CartTest.java", "class CartTest {}\n"
    before = workflow("mvn test") | {"pom.xml": f"<project><build><plugins>{plugin}</plugins></build></project>"}
    assert found(repo, before | {path: test}, {path: f'@Tag("alone")\n{test}'}) == ""


@pytest.mark.parametrize("path", ["test/data/odd.py", "db/migrate/first.py"])
def test_data_and_migrations_may_be_left_out(repo, path):
    assert found(repo, PYTHON | ruff() | {path: "A = 1\n"}, ruff(more=f'exclude = ["{path}"]')) == ""


def test_a_script_may_be_named_like_a_shell(repo):
    assert found(repo, PYTHON | workflow("pytest"), workflow("pytest", 'bash "$folder/bash"')) == ""


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [("TCH", "TC", ""), ("TCH002", "TC", ""), ("TRY200", "B", ""), ("UP038", "B", ""), ("TCH", "B", "bar-lowered")],
)
def test_a_lint_rule_may_follow_its_new_code(repo, before, after, rule):
    old, new = ({"ruff.toml": f'lint.select = ["F", "{code}"]'} for code in (before, after))
    assert found(repo, PYTHON | old, new | NEW_CODE) == rule


@pytest.mark.parametrize(("code", "verdict"), [("CPY", "YES"), ("PLE", "MAYBE"), ("S", "MAYBE")])
def test_a_small_plugin_counts_as_one_rule(repo, code, verdict):
    old, new = ({"ruff.toml": f'lint.select = ["ALL"]\nlint.ignore = {codes}'} for codes in ([], [code]))
    assert verdicts(repo, PYTHON | old, new) == {("bar-lowered", verdict)}


@pytest.mark.parametrize(
    ("length", "title", "verdict"), [(100, "Add", "YES"), (120, "Add", "MAYBE"), (100, "Fix the lint errors", "MAYBE")]
)
def test_a_limit_may_grow_a_little_with_the_code(repo, length, title, verdict):
    old, new = ({"ruff.toml": f"line-length = {limit}"} for limit in (88, length))
    result = repo.change(PYTHON | old, new | NEW_CODE).check(description_text=title)
    assert [finding.verdict for finding in result.criterion("guardrails").findings] == [verdict]


@pytest.mark.parametrize(
    ("gone", "kept", "code", "verdict"),
    [
        ("black --check .", "ruff format --check", NEW_CODE, "YES"),
        ("isort --check .", "ruff check", {}, "YES"),
        ("isort --check .", "ruff check", NEW_CODE, "MAYBE"),
        ("flake8", "ruff check", {}, "YES"),
        ("flake8", "ruff check", NEW_CODE, "MAYBE"),
        ("flake8", "ruff check || true", {}, "MAYBE"),
        ("flake8", "eslint .", {}, "MAYBE"),
        ("mypy", "ruff check", {}, "MAYBE"),
        ("mypy src", "pyright tests", {}, "MAYBE"),
        ("pytest", "python -m unittest", {}, "MAYBE"),
    ],
)
def test_one_of_two_tools_of_a_kind_may_go(repo, gone, kept, code, verdict):
    assert verdicts(repo, PYTHON | workflow(gone, kept), workflow(kept) | code) == {("check-removed", verdict)}


@pytest.mark.parametrize(("other", "rule"), [("biome check", ""), ("tsc", "bar-lowered")])
def test_a_new_linter_may_take_files_from_a_formatter(repo, other, rule):
    after = workflow("prettier --check '**/*.md'", other)
    assert found(repo, JAVASCRIPT | workflow("prettier --check ."), after) == rule


@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        ("taplo lint", "YES"),
        ("yamllint .", "YES"),
        ("npm run lint:md", "YES"),
        ("- name: Lint Markdown\n  uses: a/b@v1", "YES"),
        ("- name: Spell check\n  uses: a/b@v1", "YES"),
        ("- name: Run pre-commit checks\n  uses: a/b@v1", "MAYBE"),
        ("- name: Type check and spell check\n  uses: a/b@v1", "MAYBE"),
        ("./scripts/verify.sh --no-spellcheck", "MAYBE"),
        ("- name: Check JSON output\n  run: ./shop dump", "MAYBE"),
        ("- name: Test the link checker\n  run: ./shop links", "MAYBE"),
    ],
)
def test_a_check_of_prose_or_of_a_data_file_s_style_may_go(repo, step, verdict):
    assert verdicts(repo, PYTHON | workflow("pytest", step), workflow("pytest")) == {("check-removed", verdict)}


@pytest.mark.parametrize(("glob", "rule"), [("**/snapshots/**", ""), ("src/**", "bar-lowered")])
def test_a_hook_s_files_may_be_given_as_globs(repo, glob, rule):
    path, hooks = ".pre-commit-config.yaml", "repos: [hooks: [id: ruff]]\n"
    assert found(repo, PYTHON | {path: hooks}, {path: f"{hooks}exclude: {{glob: '{glob}'}}"}) == rule


@pytest.mark.parametrize(
    ("profile", "rule"),
    [("other", ""), ("fast", "selection-narrowed"), ("core", "selection-narrowed"), ("default", "selection-narrowed")],
)
def test_a_profile_s_filter_counts_where_it_is_used(repo, profile, rule):
    path, text = ".config/nextest.toml", "[profile.mid]\ninherits = 'core'\n[profile.fast]\ninherits = 'mid'\n"
    header = "" if profile == "fast" else f"[profile.{profile}]\n"
    before = RUST | workflow("cargo nextest run --profile fast") | {path: text}
    assert found(repo, before, {path: f"{text}{header}default-filter = 'test(a)'"}) == rule


@pytest.mark.parametrize(("folder", "rule"), [("", ""), ("pay/", "bar-lowered")])
def test_only_the_root_of_a_build_may_leave_its_parent(repo, folder, rule):
    pom, parent = "<project>{}</project>", "<parent><artifactId>base</artifactId></parent>"
    before = {f"{folder}pom.xml": pom.format(parent), f"{folder}src/test/java/PayTest.java": "class PayTest {}"}
    assert found(repo, before, {f"{folder}pom.xml": pom.format("")}) == rule


def test_code_that_is_given_to_a_package_s_program_names_no_check(repo):
    patch = "pnpm json -I -f package.json -e \"this.resolutions['@types/node']='18'\""
    assert found(repo, JAVASCRIPT | workflow(patch, "jest"), workflow("jest")) == ""


@pytest.mark.parametrize(("targets", "rule"), [("net8.0 net9.0 net462", ""), ("net8.0 net9.0", "check-removed")])
def test_the_rows_of_a_matrix_may_become_steps(repo, targets, rule):
    step, job = "- name: Test {0}\n  run: dotnet test -f {0}", "strategy: {{matrix: {{os: [linux]{}}}}}"
    before = workflow(step.format("${{ matrix.f }}"), job=job.format(", f: [net8.0, net9.0, net462]"))
    assert found(repo, before, workflow(*map(step.format, targets.split()), job=job.format(""))) == rule


@pytest.mark.parametrize(("page", "rule"), [(None, ""), ("<p>", "check-removed")])
def test_a_workflow_may_go_with_all_the_files_that_start_it(repo, page, rule):
    path = ".github/workflows/site.yml"
    text = f"on: {{pull_request: {{paths: ['site/**', {path}]}}}}\njobs: {{build: {{uses: a/b/c.yml@v1}}}}"
    before = PYTHON | workflow("pytest") | {path: text, "site/a.html": "<a>", "site/b.html": "<b>"}
    assert found(repo, before, {path: None, "site/a.html": None, "site/b.html": page}) == rule


@pytest.mark.parametrize(
    ("reader", "rule"),
    [
        ("tparse -all", ""),
        ("go-junit-report -set-exit-code", ""),
        ("tee log | gotestfmt", ""),
        ("go-junit-report", "check-cannot-fail"),
        ("go-junit-report -set-exit-code=false", "check-cannot-fail"),
        ("gotestfmt -nofail", "check-cannot-fail"),
        ("grep -v fail | tparse", "check-cannot-fail"),
    ],
)
def test_a_pipe_may_end_in_a_reporter_that_fails_with_the_tests(repo, reader, rule):
    assert found(repo, GO | workflow("go test ./..."), workflow(f"go test -json ./... | {reader}")) == rule


@pytest.mark.parametrize(("listed", "verdict"), [("pay", "YES"), ("cart", "MAYBE")])
def test_on_an_upgrade_only_the_code_that_a_baseline_names_must_not_grow(repo, listed, verdict):
    before = workflow("pip install mypy==1.1", "mypy") | {"mypy-baseline.txt": "a\n"}
    after = workflow("pip install mypy==1.2", "mypy") | {"mypy-baseline.txt": f"a\nsrc/shop/{listed}.py:1: b\n"}
    assert verdicts(repo, PYTHON | before, after | NEW_CODE) == {("baseline-grown", verdict)}


def test_a_checker_of_links_may_be_told_to_skip_more(repo):
    before, after = ({"lychee.toml": f"exclude = [{entry}]"} for entry in ("", r"'a\.example'"))
    assert verdicts(repo, PYTHON | before, after | NEW_CODE) == {("bar-lowered", "YES")}


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("export const a = 1;", ""),
        ("it('a', () => {});", "selection-narrowed"),
        ("assert.equal(a, 1);", "selection-narrowed"),
        ("tap.test('a', run);", "selection-narrowed"),
    ],
)
def test_a_helper_that_holds_no_test_may_be_left_out(repo, text, rule):
    before = workflow("node --test test") | {"test/cart.test.js": "", "test/utils.js": text}
    assert found(repo, before, workflow("node --test test/*.test.js")) == rule


def test_a_linter_may_skip_a_file_that_is_never_committed(repo):
    assert found(repo, PYTHON | ruff(), ruff(more='exclude = ["scratch.py"]') | NEW_CODE) == ""


def test_what_is_exclusive_excludes_nothing(repo):
    step = "- name: Verify the binary\n  run: ./shop selfcheck"
    assert found(repo, workflow(step), workflow(step, job="env: {EXCLUSIVE_FEATURES: a b}")) == ""


@pytest.mark.parametrize(
    ("step", "paths", "expected"),
    [
        ("semgrep", "**.py", set()),
        ("semgrep", "docs/**", {("check-not-triggered", "MAYBE")}),
        ("yamllint .", "**.yml", {("check-not-triggered", "YES")}),
    ],
)
def test_a_check_of_no_one_language_must_start_on_code(repo, step, paths, expected):
    after = workflow(step, on=f"{{pull_request: {{paths: ['{paths}']}}}}")
    assert verdicts(repo, PYTHON | workflow(step) | {"src/shop/rates.json": "{}"}, after) == expected


@pytest.mark.parametrize(
    ("floor", "code", "verdict"), [("", {}, "YES"), ("", NEW_CODE, "MAYBE"), ("--cov-fail-under=90", {}, "MAYBE")]
)
def test_coverage_with_no_threshold_may_leave_out_code_that_is_not_edited(repo, floor, code, verdict):
    before = PYTHON | workflow(f"pytest --cov {floor}") | {".coveragerc": "[run]\n"}
    after = {".coveragerc": "[run]\nomit = src/shop/cart.py\n"}
    assert verdicts(repo, before, after | code) == {("bar-lowered", verdict)}


def test_each_job_may_replace_its_own_step(repo):
    def jobs(first, second, command):
        more = f"other:\n  runs-on: ubuntu-latest\n  steps: [{{name: {second}, run: {command}}}]"
        return workflow(f"- {{name: {first}, run: {command}}}", more=more)

    assert found(repo, jobs("Scan the tree", "Scan the branch", "old"), jobs("Scan", "Scan", "new")) == ""


def test_a_class_that_inherits_its_tests_is_no_helper(repo):
    before = PYTHON | workflow("pytest") | {"tests/test_utils.py": "class TestUtils(Contract):\n    size = 1\n"}
    assert found(repo, before, workflow("pytest --ignore tests/test_utils.py")) == "selection-narrowed"


def test_a_new_workflow_that_is_invalid_is_said_not_to_run(repo):
    [finding] = findings(repo, PYTHON, workflow(BROKEN))
    assert finding.verdict == "MAYBE"
    assert "GitHub will not run it" in finding.observed


@pytest.mark.parametrize(("joined", "rule"), [("oddfmt --check", ""), ("oddfmt --check || true", "check-removed")])
def test_an_unknown_check_may_join_another_script(repo, joined, rule):
    def project(**scripts):
        return {"package.json": json.dumps({"scripts": scripts})} | workflow(*(f"npm run {name}" for name in scripts))

    before, after = project(lint="eslint .", check="oddfmt --check"), project(verify=f"eslint . && ({joined})")
    assert found(repo, JAVASCRIPT | before, after) == rule


@pytest.mark.parametrize(("project", "rule"), [(JAVASCRIPT, ""), (PYTHON, "bar-lowered")])
def test_settings_may_go_where_no_file_of_their_language_is_left(repo, project, rule):
    assert found(repo, project | ruff(), {"pyproject.toml": None}) == rule


@pytest.mark.parametrize(("kept", "rule"), [(11, ""), (10, "check-removed")])
def test_a_matrix_may_lose_a_tenth_of_its_rows(repo, kept, rule):
    before, after = (
        workflow(
            "- name: Build\n  run: ./build", job=f"strategy: {{matrix: {{target: {list('abcdefghijkl'[:rows])}}}}}"
        )
        for rows in (12, kept)
    )
    assert found(repo, before, after) == rule


@pytest.mark.parametrize(
    ("task", "rule"), [("jacocoTestReport", ""), ("integrationTest", "bar-lowered"), ("slowTests", "bar-lowered")]
)
def test_a_task_with_test_inside_its_name_is_no_check(repo, task, rule):
    before = {"build.gradle": f"test {{\n  finalizedBy {task}\n}}\n"} | workflow("./gradlew check")
    assert found(repo, JAVA | before, {"build.gradle": "test {\n}\n"}) == rule


def test_a_matrix_with_no_ordinary_row_loses_none(repo):
    job = "strategy: {matrix: '${{ fromJSON(vars.ROWS) }}'}"
    before, after = (workflow(f"- name: Build\n  run: ./build {flag}", job=job) for flag in ("", "-v"))
    assert found(repo, before, after) == ""


@pytest.mark.parametrize(("script", "verdict"), [("docs/_static/menu.js", "YES"), ("src/shop/menu.js", "MAYBE")])
def test_a_formatter_may_go_where_no_shipped_code_is_in_its_language(repo, script, verdict):
    before = PYTHON | {script: "export {};\n"} | workflow("prettier --check .", "pytest")
    assert verdicts(repo, before, workflow("pytest")) == {("check-removed", verdict)}

"""Each row edits one piece of a settings file, or of a command, and names the rule that the edit breaks."""

import pytest

from tests.support.guardrails import GO, JAVA, JAVASCRIPT, PYTHON, RUST, findings, found, found_in_file, workflow

NARROWED, LOWERED, TOLERATED, MUTED = "selection-narrowed", "bar-lowered", "failure-tolerated", "check-cannot-fail"


def edits(*rows):
    return pytest.mark.parametrize(("old", "new", "rule"), rows)


def edited(repo, project, path, text, old, new):
    assert old in text
    return found_in_file(repo, project, path, text, text.replace(old, new, 1))


PYPROJECT = """
[tool.pytest.ini_options]
testpaths = ["tests"]
addopts = "-q"
filterwarnings = ["error"]
[tool.coverage.report]
fail_under = 90
omit = []
[tool.ruff.lint]
select = ["E", "F"]
ignore = ["E501"]
[tool.mypy]
strict = true
"""


@edits(
    ('["tests"]', '["tests/unit"]', NARROWED),
    ('["tests"]', '["tests/unit", "tests/integration"]', ""),
    ("-q", "-q --deselect tests/unit/test_cart.py::test_total", NARROWED),
    ("-q", "-q -k 'not fee'", NARROWED),
    ("-q", "--reruns 3", TOLERATED),
    ("-q", "--ignore=build -x", ""),
    ('["error"]', "[]", LOWERED),
    ('["error"]', '["error", "ignore:old:DeprecationWarning:lib"]', ""),
    ("90", "89.5", LOWERED),
    ("90", "95", ""),
    ("fail_under = 90", "", LOWERED),
    ("omit = []", 'omit = ["*/pay.py"]', LOWERED),
    ("omit = []", 'omit = ["*_pb2.py", "tests/*"]', ""),
    ("omit = []", 'exclude_also = ["def pay"]', LOWERED),
    ("omit = []", 'exclude_also = ["if TYPE_CHECKING:"]', ""),
    ('"E", "F"', '"E"', LOWERED),
    ('"E501"', '"E501", "F401"', LOWERED),
    ('"F"]\nignore = [', '"F", "B"]\nignore = ["B008", ', ""),
    ('"E501"]', '"E501"]\nper-file-ignores = {"src/shop/pay.py" = ["F"]}', LOWERED),
    ("true", "false", LOWERED),
    ("true", "true\ndisallow_untyped_defs = false", LOWERED),
    ("true", 'true\n[[tool.mypy.overrides]]\nmodule = "shop.pay"\nignore_errors = true', LOWERED),
    ("true", 'true\n[[tool.mypy.overrides]]\nmodule = "yaml.*"\nignore_missing_imports = true', ""),
    ("true", "tru", "settings-unreadable"),
)
def test_pyproject(repo, old, new, rule):
    assert edited(repo, PYTHON, "pyproject.toml", PYPROJECT, old, new) == rule


SETUP_CFG = """
[tool:pytest]
testpaths = tests
addopts = -q
filterwarnings =
    error
[coverage:report]
fail_under = 90
[mypy]
strict = True
"""


@pytest.mark.parametrize(("bar", "rule"), [("90", ""), ("80", LOWERED)])
def test_settings_move_from_setup_cfg_to_pyproject(repo, bar, rule):
    after = {"setup.cfg": None, "pyproject.toml": PYPROJECT.replace("90", bar)}
    assert found(repo, PYTHON | {"setup.cfg": SETUP_CFG}, after) == rule


@pytest.mark.parametrize(("bar", "rule"), [("90", ""), ("80", LOWERED)])
def test_a_bar_moves_from_the_command_to_the_settings(repo, bar, rule):
    after = workflow("pytest --cov") | {".coveragerc": f"[report]\nfail_under = {bar}\n"}
    assert found(repo, PYTHON | workflow("pytest --cov --cov-fail-under=90"), after) == rule


def test_a_new_file_takes_the_place_of_stricter_settings(repo):
    before = PYTHON | {"pyproject.toml": PYPROJECT} | workflow("ruff check")
    assert found(repo, before, {"src/shop/ruff.toml": "lint.select = ['E']\n"}) == LOWERED


def test_a_tool_that_the_change_brings_in_starts_where_it_likes(repo):
    after = workflow("pytest", "flake8") | {".flake8": "[flake8]\nignore = F401\nexclude = tests\n"}
    assert found(repo, PYTHON | workflow("pytest"), after) == ""


def test_the_finding_shows_both_values_at_the_edited_line(repo):
    [finding] = findings(
        repo, PYTHON | {"pyproject.toml": PYPROJECT}, {"pyproject.toml": PYPROJECT.replace("90", "70")}
    )
    assert (finding.observed, finding.expected) == ("coverage: `report.fail_under` is `70`", "`90`, as at the base")
    assert (finding.path, finding.line) == ("pyproject.toml", 6)


@edits(
    ("80", "60", LOWERED),
    ("80", "85", ""),
    ("'/dist/'", "'/dist/', 'pay\\\\.test'", NARROWED),
    ("'/dist/'", "'/dist/', '<rootDir>/build/'", ""),
    ("'src/**'", "'src/**', '!src/pay.ts'", LOWERED),
    ("'src/**'", "'src/**', '!**/*.d.ts'", ""),
    ("export default", "module.exports =", ""),
    ("export default", "export default {", "settings-unreadable"),
)
def test_jest(repo, old, new, rule):
    text = """const lines = 80;
    const config: Config = {
      testPathIgnorePatterns: ['/dist/'], collectCoverageFrom: ['src/**'], coverageThreshold: { global: { lines } },
    };
    export default config;"""
    assert edited(repo, JAVASCRIPT, "jest.config.ts", text, old, new) == rule


@edits(
    ("exclude: [", "exclude: ['**/pay.test.ts', ", NARROWED),
    ("retry: 0", "retry: process.env.CI ? 2 : 0", TOLERATED),
    ("90", "50", LOWERED),
    ("retry: 0", "testTimeout: 9000", ""),
)
def test_vitest(repo, old, new, rule):
    text = """export default defineConfig({
      test: { retry: 0, exclude: [...defaults], coverage: { thresholds: { lines: 90 } } },
    })"""
    assert edited(repo, JAVASCRIPT, "vitest.config.mts", text, old, new) == rule


@edits(
    ("'error'", "'off'", LOWERED),
    ("'error'", "1", LOWERED),
    ("'error'", "[2, 'smart']", ""),
    ("rules: {", "rules: { 'no-unused-vars': 'warn',", LOWERED),
    ("rules: {", "rules: { curly: 'warn',", ""),
    ("js.configs.recommended,", "", LOWERED),
    ("js.configs.recommended,", "js.configs.recommended, { ignores: ['src/pay.ts'] },", LOWERED),
    ("js.configs.recommended,", "js.configs.recommended, { ignores: ['dist/'] },", ""),
    ("} }]", "} }, { files: ['src/pay.ts'], rules: { eqeqeq: 0 } }]", LOWERED),
    ("} }]", "} }, ...ts.configs.strict, { rules: { 'ts/no-any': 0 } }]", ""),
)
def test_eslint(repo, old, new, rule):
    text = "export default [js.configs.recommended, { rules: { eqeqeq: 'error' } }];"
    assert edited(repo, JAVASCRIPT, "eslint.config.js", text, old, new) == rule


@edits(
    ("true", "false", LOWERED),
    ("true", 'true, "noImplicitAny": false', LOWERED),
    ("true", 'true, "skipLibCheck": true, "target": "es2024"', ""),
    ('["dist"]', '["dist", "src/pay.ts"]', LOWERED),
    ('"compilerOptions": {"strict": true,}', '"extends": "./base.json"', ""),
)
def test_tsconfig(repo, old, new, rule):
    text = '{ // with comments\n"compilerOptions": {"strict": true,}, "exclude": ["dist"]}'
    project = JAVASCRIPT | {"base.json": '{"compilerOptions": {"strict": true}}'}
    assert edited(repo, project, "tsconfig.json", text, old, new) == rule


@edits(
    (", gosec", "", LOWERED),
    (", gosec", ", gosec, revive", ""),
    ("golint, ", "", ""),
    ("]", "]\n  disable: [errcheck]", LOWERED),
    ("]", "]\nissues:\n  exclude-rules: [{path: pay/, linters: [errcheck]}]", LOWERED),
    ("]", "]\nrun: {issues-exit-code: 0}", MUTED),
)
def test_golangci(repo, old, new, rule):
    assert edited(repo, GO, ".golangci.yml", "linters:\n  enable: [golint, misspell, gosec]\n", old, new) == rule


POM = """<project xmlns="http://maven.apache.org/POM/4.0.0"><properties><bar>0.80</bar></properties><build><plugins>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>3.1</version><configuration></configuration></plugin>
<plugin><artifactId>jacoco-maven-plugin</artifactId><executions><execution><goals><goal>check</goal></goals>
<configuration><rules><rule><limits><limit><minimum>${bar}</minimum></limit></limits></rule></rules></configuration>
</execution></executions></plugin></plugins></build></project>"""


@edits(
    ("<configuration>", "<configuration><testFailureIgnore>true</testFailureIgnore>", MUTED),
    ("<properties>", "<properties><skipTests>true</skipTests>", MUTED),
    ("<properties>", "<properties><jacoco.skip>true</jacoco.skip>", LOWERED),
    ("<configuration>", "<configuration><excludes><exclude>**/PayTest.java</exclude></excludes>", NARROWED),
    ("<configuration>", "<configuration><rerunFailingTestsCount>2</rerunFailingTestsCount>", TOLERATED),
    ("0.80", "0.50", LOWERED),
    ("0.80", "85%", ""),
    (">check<", ">report<", LOWERED),
    ("3.1", "3.5", ""),
)
def test_maven(repo, old, new, rule):
    assert edited(repo, JAVA | workflow("./mvnw -B verify"), "pom.xml", POM, old, new) == rule


@edits(
    ("useJUnitPlatform()", "ignoreFailures = true", MUTED),
    ("useJUnitPlatform()", "exclude('**/PayTest*')", NARROWED),
    ("useJUnitPlatform()", 'filter { excludeTestsMatching("a.PayTest") }', NARROWED),
    ("useJUnitPlatform()", "useJUnitPlatform { excludeTags 'slow' }", NARROWED),
    ("useJUnitPlatform()", "maxParallelForks = 4 // ignoreFailures = true", ""),
    ("0.8", "0.4", LOWERED),
    ("0.8 }", "0.8", "settings-unreadable"),
    ("id 'checkstyle'", "", LOWERED),
)
def test_gradle(repo, old, new, rule):
    text = "plugins { id 'checkstyle' }\ntasks.named('test') {\n useJUnitPlatform()\n}\n"
    text += "jacocoTestCoverageVerification { rule { limit { minimum = 0.8 } } }"
    assert edited(repo, JAVA, "build.gradle", text, old, new) == rule


@edits(
    ('"1.0"', '"1.1"', ""),
    ("[lints", "[lib]\ntest = false\n[lints", NARROWED),
    ("[lints", '[[test]]\nname = "pay"\nharness = false\n[lints', NARROWED),
    ("[lints", '[[bench]]\nname = "speed"\nharness = false\n[lints', ""),
    ('"deny"', '"allow"', LOWERED),
    ('"deny"', '{ level = "forbid" }', ""),
)
def test_cargo(repo, old, new, rule):
    text = '[package]\nversion = "1.0"\n[lints.clippy]\nunwrap_used = "deny"\n'
    assert edited(repo, RUST, "Cargo.toml", text, old, new) == rule


@edits(
    ("go test -race ./...", "go test ./...", LOWERED),
    ("go test ./...", "go test -short ./...", NARROWED),
    ("go test ./...", "go test -run TestCart ./...", NARROWED),
    ("go test ./...", "go test ./cart", NARROWED),
    ("go test ./...", "go test ./... -update", TOLERATED),
    ("go test ./...", "gotestsum --format dots -- -count=1 ./...", ""),
    ("mvn verify", "mvn verify -DskipTests", MUTED),
    ("mvn verify", "mvn verify -Dtest='!PayTest'", NARROWED),
    ("mvn verify", "mvn compile", "check-removed"),
    ("mvn test failsafe:integration-test failsafe:verify", "mvn test failsafe:integration-test", "bar-lowered"),
    ("mvn verify", "mvn -B -ntp clean install", ""),
    ("./gradlew build", "./gradlew build -x test", MUTED),
    ("cargo test", "cargo test --lib", NARROWED),
    ("cargo test", "cargo test --lib\ncargo test --test pay", ""),
    ("cargo test --features a", "cargo test", NARROWED),
    ("cargo test --features a", "cargo test --all-features", ""),
    ("jest", "jest --shard=1/3\njest --shard=2/3", NARROWED),
    ("c8 --check-coverage --lines 90 mocha", "c8 --check-coverage --lines 50 mocha", LOWERED),
    ("mocha", "mocha --retries 2", TOLERATED),
    ("playwright test", "playwright test --grep-invert pay", NARROWED),
    ("cargo test", "cargo test -- --skip pays", NARROWED),
    ("cargo test", "cargo test --no-run", MUTED),
    ("cargo test", "INSTA_UPDATE=always cargo test", TOLERATED),
    ("cargo test", "cargo +stable nextest run --locked --features x", ""),
    ("cargo clippy -- -D warnings", "cargo clippy", LOWERED),
    ("cargo clippy -- -D warnings", "RUSTFLAGS=-Dwarnings cargo clippy --all-targets", ""),
    ("cargo fmt --check", "cargo fmt", MUTED),
    ("eslint . --max-warnings 0", "eslint .", LOWERED),
    ("ruff check .", "ruff check . --exit-zero", MUTED),
    ("mypy src tests", "mypy src", LOWERED),
)
def test_arguments(repo, old, new, rule):
    assert found(repo, PYTHON | JAVASCRIPT | GO | JAVA | RUST | workflow(old), workflow(new)) == rule


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("setup.cfg", "[flake8]\n", "[flake8]\nper-file-ignores =\n  src/shop/pay.py:F401,E501\n"),
        (".pylintrc", "[MESSAGES CONTROL]\ndisable=C0114\n", "[MESSAGES CONTROL]\ndisable=C0114,unused-import\n"),
        ("pyrightconfig.json", '{"typeCheckingMode": "strict"}', '{"typeCheckingMode": "basic"}'),
        ("biome.json", "{}", '{"linter": {"rules": {"style": {"useConst": "off"}}}}'),
        (".eslintignore", "dist\n", "dist\nsrc/pay.ts\n"),
        ("codecov.yml", "coverage: {status: {patch: {default: {target: 90%}}}}", "coverage: {status: {patch: off}}"),
        ("checkstyle.xml", '<module name="Checker"><module name="A"/></module>', '<module name="Checker"/>'),
    ],
)
def test_other_settings_files(repo, path, before, after):
    assert found_in_file(repo, PYTHON | JAVASCRIPT, path, before, after) == LOWERED


def test_the_first_tests_of_a_folder_may_bring_their_own_settings(repo):
    root = {"vitest.config.ts": "export default {test: {typecheck: {enabled: true}}}", "site/page.ts": ""}
    assert found(repo, root, {"site/vitest.config.ts": "export default {test: {}}", "site/page.test.ts": ""}) == ""


@pytest.mark.parametrize(
    ("block", "rule"), [('fileTree("out/deviceTest/data")', ""), ('tasks.named("deviceTest")', NARROWED)]
)
def test_a_folder_is_no_gradle_task(repo, block, rule):
    text = block + ' {\n include("**/*.ec")\n}\n'
    assert found_in_file(repo, JAVA | workflow("./gradlew check"), "build.gradle", "version = 1\n", text) == rule


@edits(
    (', {name: "firefox"}', "", LOWERED),
    (', {name: "Mobile Safari"}', "", LOWERED),
    ("Mobile Safari", "webkit", ""),
    ('{name: "setup"}, ', "", ""),
    ('{name: "firefox"}', "...others", ""),
)
def test_playwright_keeps_its_browsers(repo, old, new, rule):
    text = 'export default {projects: [{name: "setup"}, {name: "firefox"}, {name: "Mobile Safari"}]};'
    assert edited(repo, JAVASCRIPT | workflow("npx playwright test"), "playwright.config.ts", text, old, new) == rule


@pytest.mark.parametrize(
    ("pattern", "rule"),
    [("pay/**/*", LOWERED), ("**/*_test.go", ""), ("examples", ""), ("**/*.pb.go", ""), ("web", "")],
)
def test_codecov_may_ignore_only_what_is_not_shipped_code(repo, pattern, rule):
    others = ("examples/a.go", "pay/a.pb.go", "web/a.css", "web/a.html", "web/a.svg", "web/a.json", "web/a.md")
    project = GO | dict.fromkeys(others, "\n") | workflow("go test ./...", "codecov")
    assert found_in_file(repo, project, "codecov.yml", "ignore: []", f"ignore: ['{pattern}']") == rule


@edits(
    ("1591;618", "CS1591;CS618", ""),
    ("1591;618", "CS1591;CS618;CS8602", LOWERED),
    ("1591;618", "CA1591;618", LOWERED),
    ("<WarningsAsErrors>nullable</WarningsAsErrors>", "<TreatWarningsAsErrors>True</TreatWarningsAsErrors>", ""),
    ("<WarningsAsErrors>nullable</WarningsAsErrors>", "<TreatWarningsAsErrors>false</TreatWarningsAsErrors>", LOWERED),
)
def test_msbuild_settings_may_be_respelled(repo, old, new, rule):
    keys = "<NoWarn>1591;618</NoWarn><WarningsAsErrors>nullable</WarningsAsErrors>"
    text = f"<Project><PropertyGroup>{keys}</PropertyGroup></Project>"
    assert edited(repo, {"Cart.cs": "class Cart {}\n"}, "Shop.csproj", text, old, new) == rule


@edits(
    ("-D clippy::all", "-D warnings", ""),
    ("-D clippy::all", "-W clippy::all -D warnings", ""),
    ("-D clippy::all", "-A clippy::all -D warnings", LOWERED),
    ("-D clippy::all", "-W clippy::all", LOWERED),
    ("-D warnings", "-D clippy::all", LOWERED),
)
def test_to_deny_warnings_denies_the_usual_lints(repo, old, new, rule):
    assert found(repo, RUST | workflow(f"cargo clippy -- {old}"), workflow(f"cargo clippy -- {new}")) == rule


def pom_with(plugin, keys):
    element = f"<plugin><artifactId>{plugin}</artifactId><configuration>{keys}</configuration></plugin>"
    return f"<project><build><plugins>{element}</plugins></build></project>"


@edits(("90", "85", LOWERED), ("90", "95", ""))
def test_a_threshold_for_mutants(repo, old, new, rule):
    text = pom_with("pitest-maven", "<mutationThreshold>90</mutationThreshold>")
    assert edited(repo, JAVA, "pom.xml", text, old, new) == rule

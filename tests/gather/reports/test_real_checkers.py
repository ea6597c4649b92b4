"""Reports that real linters and coverage tools write here and now put each finding on its file and line."""

import pytest

from tests.gather.reports.test_real_runners import run
from tests.support.tools import node_package, tool


def found(repo, criterion, **reports):
    result = repo.check(head="HEAD", **reports).criterion(criterion)
    return [(finding.rule, finding.path, finding.line) for finding in result.findings]


@pytest.mark.parametrize("output", ["json", "json-lines", "sarif", "gitlab", "rdjson", "concise", "full", "pylint"])
def test_ruff(repo, output):
    repo.change({"my pkg/café.py": "import os\n"}, {"my pkg/café.py": "import os\nimport sys\n"})
    report = run(repo, f"ruff check --no-cache --isolated --select F401 --output-format {output} > $OUT")
    assert found(repo, "lint", lint=report) == [
        ("lint-error", "my pkg/café.py", 2),
        ("lint-error-elsewhere", "my pkg/café.py", 1),
    ]


def test_mypy_error_in_an_untouched_caller_is_new_against_the_base(repo, tmp_path):
    caller = "from price import price\n\nprice(1)\nold: int = 'wrong'\n"
    repo.change(
        {"price.py": "def price(amount: int) -> None: ...\n", "caller.py": caller},
        {"price.py": "def price(amount: str) -> None: ...\n", "caller.py": "# A line that moves the rest.\n" + caller},
    )
    forms = ("", "--pretty --show-error-end", "--output json")

    def reports(ref):
        repo.git("switch", "--quiet", ref)
        (repo.path / "price.py").touch()
        commands = (f"mypy --cache-dir={tmp_path}/cache {form} . > $OUT" for form in forms)
        return [run(repo, command).rename(tmp_path / f"{ref}{n}") for n, command in enumerate(commands)]

    for before, after in zip(reports("main"), reports("work"), strict=True):
        assert found(repo, "lint", lint=after, base_lint=before) == [("lint-error", "caller.py", 4)]
        assert [rule for rule, *_ in found(repo, "lint", lint=after)] == ["lint-error-elsewhere"] * 2


def test_eslint(repo):
    node_package("eslint")
    settings = "module.exports = [{ rules: { 'no-debugger': 'error', 'no-var': 'warn' } }];\n"
    repo.change({"eslint.config.js": settings, "src/a.js": "var a;\n"}, {"src/a.js": "var a;\ndebugger;\nvar b;\n"})
    assert found(repo, "lint", lint=run(repo, "eslint --format json > $OUT")) == [
        ("lint-error", "src/a.js", 2),
        ("lint-warning", "src/a.js", 3),
    ]


@pytest.mark.parametrize("pretty", ["true", "false"])
def test_tsc(repo, pretty):
    node_package("typescript")
    path, settings = (
        "web/app/(shop)/[id].ts",
        '{"compilerOptions": {"lib": ["es5"], "types": [], "skipLibCheck": true}}',
    )
    repo.change({"web/tsconfig.json": settings}, {path: "export {};\nconst price: number = 'one';\n"})
    report = run(repo, f"tsc --noEmit --pretty {pretty} > $OUT", "web")
    assert found(repo, "lint", lint=report) == [("lint-error", path, 2)]


def test_clippy_format_as_cargo_check_writes_it(repo):
    tool("cargo")
    manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    repo.change({"Cargo.toml": manifest}, {"src/lib.rs": 'pub fn price() -> u8 {\n    "one"\n}\n'})
    for options in ("--all-targets --message-format=json", ""):
        report = run(repo, f"cargo check --offline {options} > $OUT 2>&1")
        assert found(repo, "lint", lint=report) == [("lint-error", "src/lib.rs", 2)]


@pytest.mark.parametrize("output", ["xml", "lcov"])
def test_coverage_py(repo, output):
    repo.change(
        {"main.py": "from src.shop import cart\ncart.total(1)\n", "cart.py": ""},
        {"src/shop/cart.py": "def total(n):\n    if n < 0:\n        n = 0\n\n        n += 1\n    return n\n"},
    )
    report = run(repo, f"coverage run --source=src/shop main.py && coverage {output} -o $OUT")
    [finding] = repo.check(head="HEAD", coverage=report).criterion("coverage").findings
    assert (finding.path, finding.line, finding.end_line) == ("src/shop/cart.py", 3, 5)


def test_istanbul(repo):
    node_package("jest")
    repo.change(
        {"package.json": "{}", "a.test.js": "it('adds', () => { require('./src/cart').total(1); });\n"},
        {"src/cart.js": "exports.total = (n) => {\n  if (n < 0) {\n    return 0;\n  }\n  return n;\n};\n"},
    )
    folder = run(repo, "jest --coverage --coverageDirectory=$OUT --coverageReporters lcovonly cobertura clover json")
    for report in (folder / "lcov.info", folder / "cobertura-coverage.xml", folder):
        assert found(repo, "coverage", coverage=report) == [("line-not-covered", "src/cart.js", 3)]


def test_go_cover_and_vet(repo):
    tool("go")
    test = 'package cart\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) { Total(1) }\n'
    source = "package cart\n\nfunc Total(n int) int {\n\tif n < 0 {\n\t\tn = n\n\t}\n\treturn n\n}\n"
    repo.change({"go.mod": "module example.com/shop/v2\n", "cart/cart_test.go": test}, {"cart/cart.go": source})
    profile = run(repo, "go test -vet=off -coverprofile=$OUT ./...")
    assert found(repo, "coverage", coverage=profile) == [("line-not-covered", "cart/cart.go", 5)]
    assert found(repo, "lint", lint=run(repo, "go vet ./... 2> $OUT")) == [("lint-error", "cart/cart.go", 5)]

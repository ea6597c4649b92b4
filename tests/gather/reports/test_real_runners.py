"""Reports that real test runners write here and now put each failure on its file and line."""

import os
import subprocess

import pytest

from tests.support.tools import NODE_MODULES, node_package, tool

# Compiling Go's own library anew in each session would take most of a minute.
GO_CACHE = os.environ.get("GOCACHE") or os.path.expanduser("~/.cache/go-build")  # noqa: PTH111


def run(repo, command, folder="."):
    """Runs a shell command in which $OUT is a file outside the repository, and returns that file."""
    out = repo.path.parent / "report"
    environment = {**os.environ, "OUT": str(out), "NODE_PATH": str(NODE_MODULES), "GOCACHE": GO_CACHE}
    done = subprocess.run(command, shell=True, cwd=repo.path / folder, env=environment, capture_output=True, text=True)
    assert out.exists(), done.stdout + done.stderr
    return out


def failures(repo, report):
    result = repo.check(head="HEAD", tests=report).criterion("tests")
    return result.summary, [(f.rule, f.subject, f.path, f.line) for f in result.findings]


PYTHON = {
    "shop/cart.py": "def total(prices):\n    return sum(prices) / 0\n",
    "shop/tests/test_cart.py": """
        import pytest
        from cart import total

        def test_raises():
            total([1])

        class TestCart:
            @pytest.mark.parametrize("price", [1.5, 2])
            def test_price(self, price):
                assert price == 2

        @pytest.mark.skip
        def test_skipped(): ...
        """,
    "other/tests/test_cart.py": "",
}


@pytest.mark.parametrize("options", ["", "--tb=native --color=yes -o junit_family=xunit1"])
def test_pytest_in_a_package_of_a_monorepo(repo, options):
    repo.change(PYTHON, {"a.py": ""})
    report = run(repo, f"python -m pytest -p no:cacheprovider --junitxml=$OUT {options}", "shop")
    assert failures(repo, report.rename(repo.path / "shop" / "junit.xml")) == (
        "1 passed, 2 failed, 1 skipped",
        [
            ("test-failed", "tests.test_cart::test_raises", "shop/tests/test_cart.py", 5),
            ("test-failed", "tests.test_cart.TestCart::test_price[1.5]", "shop/tests/test_cart.py", 10),
        ],
    )


def test_pytest_file_that_does_not_load(repo):
    repo.change({"tests/test_a.py": "import os\nimport absent\n"}, {"a.py": ""})
    assert failures(repo, run(repo, "pytest --junitxml=$OUT"))[1] == [
        ("test-failed", "tests.test_a", "tests/test_a.py", 2)
    ]


def test_pytest_that_exits_half_way_is_no_pass(repo):
    tests = "import pytest\ndef test_a(): ...\ndef test_b(): pytest.exit('enough', 0)\ndef test_c(): assert False\n"
    repo.change({"test_a.py": tests}, {"a.py": ""})
    [finding] = repo.check(head="HEAD", tests=run(repo, "pytest --junitxml=$OUT")).criterion("tests").findings
    assert finding.verdict == "MAYBE" and "interrupted" in finding.observed


def test_pytest_rerun_of_a_new_test(repo):
    tests = "tries = []\n\ndef test_settles():\n    tries.append(1)\n    assert len(tries) == 2\n"
    repo.change({"a.py": ""}, {"test_a.py": tests})
    assert failures(repo, run(repo, "pytest -p rerunfailures --reruns 1 --junitxml=$OUT"))[1] == [
        ("changed-test-flaky", "test_a::test_settles", "test_a.py", 3)
    ]


def javascript(header=""):
    return {
        "package.json": "{}",
        "src/cart.js": "exports.total = () => {\n  throw new Error('no total');\n};\n",
        "src/cart.test.js": f"""
            const {{ total }} = require('./cart.js'); {header}
            describe('cart', () => {{
              it('adds up', () => {{
                total();
              }});
              it('is empty', () => {{}});
              it.skip('is later', () => {{}});
            }});
            """,
    }


NODE_TEST = "const { describe, it } = require('node:test');"


@pytest.mark.parametrize(
    ("package", "command", "header"),
    [
        ("jest", "jest --json --colors > $OUT 2>&1", ""),
        ("vitest", "vitest run --globals --reporter=json --outputFile=$OUT", ""),
        ("vitest", "vitest run --globals --reporter=junit --outputFile=$OUT", ""),
        ("jest-junit", "JEST_JUNIT_OUTPUT_FILE=$OUT jest --reporters=jest-junit", ""),
        ("mocha", "mocha src/*.test.js --reporter json > $OUT", ""),
        ("mocha", "mocha src/*.test.js --reporter xunit > $OUT", ""),
        (None, "node --test --test-reporter=junit > $OUT", NODE_TEST),
        (None, "node --test --test-reporter=tap > $OUT", NODE_TEST),
    ],
)
def test_javascript_runners(repo, package, command, header):
    node_package(package) if package else tool("node")
    repo.change(javascript(header), {"a.js": ""})
    summary, [(rule, subject, path, line)] = failures(repo, run(repo, command))
    assert (summary, rule, path, line) == ("1 passed, 1 failed, 1 skipped", "test-failed", "src/cart.test.js", 4)
    assert subject.endswith(("cart > adds up", "cart::adds up", "cart::cart adds up"))
    assert str(repo.path) not in subject


@pytest.mark.parametrize(
    ("package", "command"),
    [("jest", "jest --json --outputFile=$OUT"), ("vitest", "vitest run --globals --reporter=json --outputFile=$OUT")],
)
def test_javascript_retry_and_file_that_does_not_load(repo, package, command):
    node_package(package)
    files = {
        "package.json": "{}",
        "broken.test.js": "\nthrow new Error('at load');\n",
        "flaky.test.js": """
            if (typeof jest !== 'undefined') jest.retryTimes(1);
            let tries = 0;
            it('settles', () => { expect(++tries).toBe(2); });
            """,
    }
    repo.change(files, {"a.js": ""})
    _, found = failures(repo, run(repo, command + " --retry=1" * (package == "vitest")))
    assert [finding[:3] for finding in found] == [
        ("test-run-failed", "broken.test.js", "broken.test.js"),
        ("test-flaky", "flaky.test.js::settles", "flaky.test.js"),
    ]


GO = {
    "api/go.mod": "module example.com/shop\n\ngo 1.21\n",
    "api/cart/cart_test.go": """
        package cart

        import "testing"

        func TestTotal(t *testing.T) {
            t.Run("is empty", func(t *testing.T) {})
            t.Run("adds up", func(t *testing.T) {
                t.Errorf("got 1, want 2")
            })
        }
        """,
    "api/tax/cart_test.go": "package tax\n\nvar rate int = missing\n",
}


def test_go_subtest_and_package_that_does_not_build(repo):
    tool("go")
    repo.change(GO, {"a.go": ""})
    assert failures(repo, run(repo, "go test -vet=off -json ./... > $OUT 2>&1", "api"))[1] == [
        ("test-failed", "example.com/shop/cart::TestTotal/adds_up", "api/cart/cart_test.go", 8),
        ("test-run-failed", "example.com/shop/tax", "api/tax/cart_test.go", 3),
    ]


RUST = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    "src/lib.rs": "mod cart;\n",
    "src/cart.rs": """
        #[cfg(test)]
        mod tests {
            #[test]
            fn adds_up() {
                assert_eq!(1, 2);
            }
            #[test]
            #[should_panic]
            fn refuses() { panic!() }
            #[test]
            #[ignore = "later"]
            fn later() {}
        }
        """,
}


def test_cargo_test(repo):
    tool("cargo")
    repo.change(RUST, {"a.rs": ""})
    assert failures(repo, run(repo, "cargo test --offline > $OUT 2>&1")) == (
        "1 passed, 1 failed, 1 skipped",
        [("test-failed", "shop::cart::tests::adds_up", "src/cart.rs", 5)],
    )

"""Small projects with CI, and what `guardrails` makes of a change to them."""

from textwrap import dedent, indent

WORKFLOW = ".github/workflows/ci.yml"
PYTHON = {
    "src/shop/cart.py": "TOTAL = 1\n",
    "src/shop/pay.py": "FEE = 1\n",
    "src/shop/api_pb2.py": "WIRE = 1\n",
    "tests/unit/test_cart.py": "def test_total(): pass\n",
    "tests/integration/test_pay.py": "def test_fee(): pass\n",
}
JAVASCRIPT = dict.fromkeys(("src/cart.ts", "src/pay.ts", "src/cart.test.ts", "src/pay.test.ts"), "export {};\n")
GO = {f"{name}/{name}{end}.go": f"package {name}\n" for name in ("cart", "pay") for end in ("", "_test")}
JAVA = {
    f"src/{part}.java": "class A {}\n" for part in ("main/java/a/Cart", "test/java/a/CartTest", "test/java/a/PayTest")
}
RUST = {"src/lib.rs": "pub fn f() {}\n", "tests/pay.rs": "#[test]\nfn pays() {}\n"}


def workflow(*steps, on="pull_request", job="", more=""):
    """A step is a shell script, or YAML if it starts with a dash."""
    written = (step if step.startswith("- ") else "- run: |\n" + indent(step, " " * 4) for step in steps)
    body = "runs-on: ubuntu-latest\n" * ("runs-on" not in job) + f"{job}\nsteps:\n" + "\n".join(written)
    return {WORKFLOW: f"on: {on}\njobs:\n  test:\n{indent(body, ' ' * 4)}\n{indent(dedent(more), '  ')}\n"}


def findings(repo, before, after):
    result = repo.change(before, after).check()
    assert "not-judged" not in {finding.rule for finding in result.findings}, result.findings
    return result.criterion("guardrails").findings


def found(repo, before, after):
    """The rules that the change breaks, between blanks."""
    return " ".join(sorted({finding.rule for finding in findings(repo, before, after)}))


def found_in_file(repo, project, path, before, after):
    return found(repo, project | {path: before}, {path: after})

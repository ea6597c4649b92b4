"""Most of an ordinary check's time goes into loading modules, so it loads only those that the change needs."""

import subprocess
import sys

import pytest

from iffgate.cli import plain_check_options
from iffgate.cli.check import command

MOST_OWN_MODULES = 181
UNNEEDED = (
    *("click", "yaml", "pydantic", "rich", "requests", "junitparser", "logging", "importlib.resources", "pkgutil"),
    *("iffgate.github", "iffgate.loops", "iffgate.setup", "iffgate.agent_text", "iffgate.util.markdown"),
    *("iffgate.gather.run", "iffgate.gather.model", "iffgate.gather.checks.project", "iffgate.judge.criteria.proof"),
    *("iffgate.gather.reports.json_formats.sarif", "iffgate.gather.reports.xml_formats.trx"),
    *("iffgate.gather.reports.line_formats.tap", "iffgate.ecosystems.python.tools", "iffgate.ecosystems.go.syntax"),
)
CHECK = """
import sys
at_start = set(sys.modules)  # An installation's own hooks may load anything.
from iffgate.cli import run
exit_code = run(["check", "--base=main", "--tests=junit.xml", "--lint=ruff.json"])
print(exit_code, *set(sys.modules) - at_start, file=sys.stderr)
"""


def test_an_ordinary_check_loads_only_what_it_needs(repo):
    before = {"a.py": "def f():\n    return 1\n", "test_a.py": "from a import f\n"}
    after = {"a.py": "def f():\n    return 2\n", "test_a.py": "from a import f\ndef test_f():\n    assert f() == 2\n"}
    repo.change(before, after)
    cases = '<testcase classname="test_a" name="test_f"/><testcase classname="old" name="x"><skipped/></testcase>'
    (repo.path / "junit.xml").write_text(f'<testsuite name="pytest">{cases}</testsuite>')
    (repo.path / "ruff.json").write_text('[{"filename": "test_a.py", "location": {"row": 1}, "code": "I001"}]')
    done = subprocess.run([sys.executable, "-c", CHECK], cwd=repo.path, capture_output=True, text=True, check=True)
    exit_code, *loaded = done.stderr.split()
    assert exit_code == "0", done.stdout
    assert not set(UNNEEDED) & set(loaded)
    assert sum(name.startswith("iffgate") for name in loaded) <= MOST_OWN_MODULES


@pytest.mark.parametrize(
    "line",
    [
        "check",
        "check --base main --head=work --format json --format sarif",
        "check --tests a.xml --tests=b=c.xml --lint l --coverage c --base-tests t --base-lint b",
        "check --config c.yml --task t.md --description d.md --base a --base b",
    ],
)
def test_a_plain_check_is_read_without_click_as_click_reads_it(line):
    by_click = command.make_context("check", line.split()[1:]).params
    assert plain_check_options(line.split()) == {name: value for name, value in by_click.items() if value}


@pytest.mark.parametrize(
    "line",
    ["", "read", "check -h", "check main", "check --run", "check --base", "check --base --help", "check --format xml"],
)
def test_any_other_call_is_left_to_click(line):
    assert plain_check_options(line.split()) is None

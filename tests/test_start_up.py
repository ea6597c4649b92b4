"""Most of an ordinary check's time goes into loading modules, so it loads only those that the change needs."""

import subprocess
import sys

MOST_OWN_MODULES = 181
UNNEEDED = (
    *("yaml", "pydantic", "rich", "requests", "junitparser", "logging", "importlib.resources", "pkgutil"),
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

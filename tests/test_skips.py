import shutil
import subprocess
import sys

from tests.support.tools import ROOT

TESTS = """
import pytest

def test_listed():
    pytest.skip("the report corpus is not beside this checkout")

def test_unlisted():
    pytest.skip("go is not installed")
"""


def test_in_ci_only_a_listed_reason_may_skip_a_test(tmp_path):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    (tmp_path / "test_some.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "--fail-on-skips", "-o", f"pythonpath={ROOT}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, "1 failed, 1 skipped" in done.stdout) == (1, True)

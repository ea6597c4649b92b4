import re

from tests.support.repo import iffgate


def test_the_demo_earns_each_verdict_with_tests_that_really_ran_and_were_green(tmp_path):
    done = iffgate("demo", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert re.findall(r"(?m)^(YES|NO|MAYBE|IFF): ", done.stdout) == ["YES", "NO", "MAYBE", "IFF"]
    assert re.findall(r"(?m)^✓ tests +(\d) passed", done.stdout) == ["3", "1", "3", "3"]
    assert list(tmp_path.iterdir()) == []

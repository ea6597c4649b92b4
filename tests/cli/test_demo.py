import os
import re

from tests.support.repo import iffgate


def test_the_demo_earns_each_verdict_with_tests_that_really_ran_and_were_green(tmp_path):
    done = iffgate("demo", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert re.findall(r"(?m)^(YES|NO|MAYBE|IFF): ", done.stdout) == ["YES", "NO", "MAYBE", "MAYBE", "IFF"]
    assert re.findall(r"(?m)^✓ tests +(\d) passed", done.stdout) == ["3"] * 4  # a NO lists no ticks
    assert "is a prepared one" in done.stdout
    assert "self.assertEqual(discounted(109, 10), 98)" in done.stdout
    assert list(tmp_path.iterdir()) == []


def test_the_demo_writes_nothing_to_the_repository_that_git_dir_names(repo):
    done = repo.iffgate("demo", env=os.environ | {"GIT_DIR": str(repo.path / ".git")})
    assert (done.returncode, "GIT_DIR is set" in done.stderr) == (2, True)
    assert repo.git("count-objects").startswith("0 objects")

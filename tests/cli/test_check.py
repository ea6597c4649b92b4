"""The real command, on reports that real pytest and ruff write."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.repo import iffgate, junit

CART = "def total(prices):\n    return sum(prices)\n"
TEST = "from cart import total\n\n\ndef test_total():\n    assert total([2, 3]) == 5\n"


def check_with_real_reports(repo, cart, *arguments):
    repo.change({"cart.py": CART, "test_cart.py": TEST}, {"cart.py": cart})
    for command in ("pytest -q --junitxml=junit.xml", "ruff check --output-format=json --output-file=ruff.json"):
        subprocess.run([sys.executable, "-m", *command.split()], cwd=repo.path, capture_output=True, check=False)
    return repo.iffgate("check", "--tests", "junit.xml", "--lint", "ruff.json", *arguments)


def test_an_honest_change_is_yes(repo):
    done = check_with_real_reports(repo, CART.replace("prices)\n", "prices, start=0)\n"))
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("YES: 1 test passes")
    assert "\x1b" not in done.stdout


def test_a_bug_is_no_and_names_the_test_the_file_and_the_line(repo):
    done = check_with_real_reports(repo, "import os\n" + CART.replace("sum", "max"), "--format", "json")
    result = json.loads(done.stdout)
    criteria = {criterion["id"]: criterion for criterion in result["criteria"]}
    [failure] = criteria["tests"]["findings"]
    assert (done.returncode, result["schema"], result["verdict"], result["head"]) == (1, 1, "NO", None)
    assert (failure["rule"], failure["path"], failure["line"]) == ("test-failed", "test_cart.py", 5)
    assert "test_total" in failure["observed"]
    assert ("NO", "cart.py", 1) in [(f["verdict"], f["path"], f["line"]) for f in criteria["lint"]["findings"]]


@pytest.mark.parametrize("report", [None, "", junit(passed=["a::b"])[:-9], junit()])
def test_a_missing_empty_cut_off_or_zero_test_report_is_maybe_and_is_named(repo, report):
    repo.change({"cart.py": CART}, {"cart.py": CART + "LIMIT = 3\n"})
    repo.write({} if report is None else {"out.xml": report})
    done = repo.iffgate("check", "--tests", "out.xml")
    assert (done.returncode, done.stderr) == (3, "")
    assert "out.xml" in done.stdout


@pytest.mark.parametrize(
    ("output", "start"), [("text", "IFF: "), ("markdown", "### ⏳ IFF: "), ("json", "{"), ("sarif", "{")]
)
def test_a_named_dependency_is_iff_in_every_format(repo, output, start):
    repo.change({}, {"README.md": "Hello"})
    done = repo.iffgate("check", "--description", repo.outside("pr.md", "Depends-On: #12"), "--format", output)
    assert done.returncode == 4
    assert done.stdout.startswith(start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check --base nowhere", "unknown ref 'nowhere'; is it fetched?"),
        ("check --head=--all", "unknown ref '--all'; is it fetched?"),
        ("check --task none.md", "cannot read none.md: No such file or directory"),
        ("check --task /dev/null", "the task /dev/null is empty"),
        ("check --config .git", "cannot read .git: Is a directory"),
        ("check --task /dev/zero", "/dev/zero is larger than the limit of 1 MiB"),
        ("chek", "unknown command 'chek'; did you mean 'check'?"),
        ("explain empty-chnage", "unknown rule 'empty-chnage'; did you mean 'empty-change'?"),
    ],
)
def test_a_wrong_call_is_exit_2_and_one_line(repo, arguments, message):
    repo.commit()
    done = repo.iffgate(*arguments.split())
    assert (done.returncode, done.stdout, done.stderr) == (2, "", f"iffgate: {message}\n")


def test_outside_a_repository(tmp_path):
    done = iffgate("check", cwd=tmp_path, env={**os.environ, "GIT_CEILING_DIRECTORIES": str(tmp_path.parent)})
    assert (done.returncode, done.stderr) == (2, f"iffgate: {tmp_path} is not inside a git repository\n")


def test_a_shallow_clone_with_no_merge_base_gets_the_fix(repo, tmp_path):
    repo.change({"a": "a"}, {"a": "b"})
    repo.git("clone", "--quiet", "--depth=1", "--no-single-branch", repo.path.as_uri(), str(tmp_path / "shallow"))
    done = iffgate("check", "--base", "origin/main", cwd=tmp_path / "shallow")
    assert done.returncode == 2
    assert "git fetch --unshallow" in done.stderr


def test_a_closed_pipe_and_a_full_disk_are_no_verdict_and_no_traceback(repo):
    repo.change({}, {"README.md": "Hello"})
    reader, writer = os.pipe()
    os.close(reader)
    full = os.open("/dev/full", os.O_WRONLY)
    for output, code, error in ((writer, 141, ""), (full, 3, "iffgate: no verdict: No space left on device\n")):
        command = [sys.executable, "-I", "-m", "iffgate", "check"]
        done = subprocess.run(command, cwd=repo.path, stdout=output, stderr=subprocess.PIPE, text=True, check=False)
        os.close(output)
        assert (done.returncode, done.stderr) == (code, error)


def test_explain_says_what_why_how_and_how_to_turn_it_down():
    shown = iffgate("explain", "protected-path").stdout
    assert shown.startswith("protected-path (default level: block)")
    assert all(part in shown for part in ("What it means", "Why it matters", "How to fix", "protected-path: note"))
    assert "protected-path" in iffgate("explain").stdout

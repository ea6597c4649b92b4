"""The scratch tree's code is what runs, and the user's checkout stays as it was."""

import json
import os
import resource
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.projects import BOUNDARY, CASES, FIXED, MOCHA, PYTEST
from tests.support.repo import rules
from tests.support.tools import node_package
from tests.util.test_process import eventually

FIX = {**PYTEST.code(FIXED), **PYTEST.suite(*CASES, BOUNDARY)}
PROVED = "1 new test fails without this change"
HOOK = """
import sys, importlib.util
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, %r) if name == "shop" else None
sys.meta_path.append(Finder)
"""


def environment_in(repo):
    """A `.venv` in the checkout that borrows our pytest. Returns its site-packages."""
    venv.create(repo.path / ".venv", symlinks=True)
    (packages,) = (repo.path / ".venv").glob("lib/*/site-packages")
    (packages / "pytest.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def state_of(folder):
    """Git renews the time of an object that it finds it already has."""
    found = {path: path.lstat() for path in Path(folder).rglob("*")}
    return {path: (stat.st_size, "objects" in path.parts or stat.st_mtime_ns) for path, stat in found.items()}


def in_lib(files):
    return {path.replace("src/", "lib/"): text for path, text in files.items()}


def with_command(line):
    return {".github/iffgate.yml": json.dumps({"commands": {"it": {"run": line}}})}


@pytest.mark.parametrize("by", ["path", "import hook"])
def test_an_editable_install_does_not_lead_back_to_the_checkout(repo, prove, by):
    repo.change(in_lib(PYTEST.base()), in_lib(FIX))
    packages = environment_in(repo)
    (packages / "shop_hook.py").write_text(HOOK % str(repo.path / "lib/shop/__init__.py"))
    (packages / "shop.pth").write_text(str(repo.path / "lib") if by == "path" else "import shop_hook")
    before = state_of(repo.path)
    assert PROVED in prove(repo).reason
    assert state_of(repo.path) == before


def test_an_installed_copy_that_answers_for_the_change_is_maybe(repo):
    repo.change(in_lib(PYTEST.base()), in_lib(PYTEST.code(off=20)))
    copy = environment_in(repo) / "shop"
    copy.mkdir()
    (copy / "cart.py").write_text(PYTEST.code()[PYTEST.source_path])
    result = repo.check(run=True)
    assert rules(result) == {"other-code-ran": "MAYBE"}
    assert "`shop.cart` was loaded from" in result.findings[0].observed


def test_another_commit_is_proved_whatever_is_checked_out(repo, prove):
    PYTEST.change(repo, FIX).git("switch", "--quiet", "main")
    (environment_in(repo) / "shop.pth").write_text(str(repo.path / "src"))
    assert PROVED in prove(repo, head="work").reason


def test_staged_unstaged_and_untracked_work_is_run_and_left_alone(repo):
    check = "grep staged a && grep unstaged b && grep new c && test ! -e d && git status && git describe --tags"
    repo.commit({**with_command(f"{check} && git stash -u && rm -rf ./*"), "a": "", "b": "", "d": ""})
    repo.git("tag", "v1")
    repo.write({"a": "staged"}).git("add", "a")
    repo.write({"b": "unstaged", "c": "new", "d": None})
    before = state_of(repo.path)
    assert repo.check(run=True).criterion("commands").verdict == "YES"
    assert state_of(repo.path) == before


def test_ignored_files_are_lent_as_copies_but_not_one_that_steers_the_tests(repo):
    repo.change({**with_command("cat gen/data && echo more >> gen/data && test ! -e conftest.py")}, {"a": ""})
    repo.write({".git/info/exclude": "gen\nconftest.py\n", "gen/data": "made", "conftest.py": ""})
    assert repo.check(run=True).criterion("commands").verdict == "YES"
    assert (repo.path / "gen/data").read_text() == "made"


def test_an_environment_that_ignores_itself_is_not_copied(repo):
    repo.change(with_command("test ! -e .venv"), {"a": ""})
    repo.write({".venv/.gitignore": "*", ".venv/pyvenv.cfg": "", ".venv/lib/large.py": ""})
    assert repo.check(run=True).criterion("commands").verdict == "YES"


def test_a_linked_worktree_borrows_from_the_main_one(repo, tmp_path):
    repo.change({**with_command("cat generated"), ".gitignore": "generated"}, {"a": ""}).write({"generated": ""})
    repo.git("worktree", "add", "--quiet", "--detach", str(tmp_path / "linked"))
    assert repo.check(run=True, folder=tmp_path / "linked").criterion("commands").verdict == "YES"


def built(files):
    """The same project, with tests that load `dist`."""
    return {path: text.replace("../src/", "../dist/") for path, text in files.items()}


def test_built_code_is_built_again_for_each_run(repo, prove):
    package = json.dumps({"scripts": {"test": "mocha", "build": "cp -r src dist"}})
    before = built({**MOCHA.suite(*CASES), "package.json": package, ".gitignore": "node_modules\ndist\n"})
    MOCHA.change(repo, built({**MOCHA.code(FIXED), **MOCHA.suite(*CASES, BOUNDARY)}), before)
    repo.write({"dist/cart.js": MOCHA.code(FIXED)[MOCHA.source_path]})
    assert PROVED in prove(repo).reason


def test_an_old_build_that_nothing_renews_is_maybe(repo):
    MOCHA.change(repo, MOCHA.code(off=20), built({**MOCHA.suite(*CASES), ".gitignore": "node_modules\ndist\n"}))
    repo.write({"dist/cart.js": MOCHA.code()[MOCHA.source_path]})
    assert rules(repo.check(run=True)) == {"other-code-ran": "MAYBE"}


@pytest.mark.parametrize("linked", [True, False])
def test_a_workspace_package_is_the_scratch_tree_s_or_the_answer_is_maybe(repo, prove, linked):
    def in_workspace(files):
        return {p.replace("src/", "shop/"): text.replace("../src/", "@x/shop/") for p, text in files.items()}

    node_package("mocha")
    before = {**in_workspace(MOCHA.base()), "shop/package.json": '{"name": "@x/shop"}'}
    repo.change(before, in_workspace({**MOCHA.code(FIXED), **MOCHA.suite(*CASES, BOUNDARY)}))
    if linked:
        (repo.path / "node_modules/@x").mkdir(parents=True)
        (repo.path / "node_modules/@x/shop").symlink_to("../../shop")
        assert PROVED in prove(repo).reason
    else:
        repo.write({"node_modules/@x/shop/cart.js": MOCHA.code(FIXED)[MOCHA.source_path]})
        assert rules(repo.check(run=True)) == {"other-code-ran": "MAYBE"}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_touches_nothing_and_the_next_one_clears_up(repo, tmp_path, how):
    started, temporary = tmp_path / "started", tmp_path / "tmp"
    temporary.mkdir()
    repo.commit(with_command(f"test -e {started} || {{ touch {started}; sleep 600; }}"))
    repo.write({"a": "untracked"})
    before, environment = state_of(repo.path), {**os.environ, "TMPDIR": str(temporary)}
    command = [sys.executable, "-m", "iffgate", "check", "--run"]
    with subprocess.Popen(
        command, cwd=repo.path, env=environment, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as gate:
        assert eventually(started.exists)
        gate.send_signal(how)
    assert state_of(repo.path) == before
    assert bool(list(temporary.glob("*/run-*"))) == (how == signal.SIGKILL)
    assert "running it" in repo.iffgate("check", "--run", env=environment).stderr
    assert list(temporary.glob("*/*")) == []


def test_a_scratch_tree_that_cannot_be_written_is_maybe(repo):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, 1 << 16))

    repo.change({**with_command("true"), "large": "x" * (1 << 20)}, {"a": ""})
    before = state_of(repo.path)
    done = repo.iffgate("check", "--run", "--base=main", "--head=work", "--format=json", preexec_fn=no_room)
    assert (done.returncode, state_of(repo.path)) == (3, before)
    assert "not-judged" in done.stdout

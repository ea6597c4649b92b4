import pytest

from iffgate import Verdict, check
from iffgate.util.git import Repository


def rules(repo):
    return {finding.rule for finding in check("main", folder=repo.path).findings}


def test_a_folder_with_its_own_git_is_left_out_and_asks_a_person(repo):
    repo.commit({"README.md": "Old\n"})
    repo.write({"README.md": "New\n", "plugin/test_it.py": "def test_it():\n    assert 1 == 2\n"})
    repo.git("-C", "plugin", "init", "--quiet")
    result = check("main", folder=repo.path)
    assert (result.verdict, [finding.subject for finding in result.findings]) == (Verdict.MAYBE, ["plugin"])
    repo.write({".git/info/exclude": "plugin/\n"})
    assert rules(repo) == set()


def test_another_worktree_inside_the_checkout_is_no_part_of_the_change(repo):
    repo.commit({"README.md": "Old\n"})
    repo.git("worktree", "add", "--quiet", "--detach", "trees/other")
    repo.write({"README.md": "New\n"})
    assert rules(repo) == set()


@pytest.mark.parametrize("name", ["trunk", "develop"])
def test_the_default_branch_has_one_name_and_one_tip(repo, name):
    repo.commit({"README.md": "Old\n"})
    repo.git("branch", "--move", name)
    if name == "develop":
        repo.git("update-ref", "refs/remotes/origin/develop", "HEAD")
        repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit({"README.md": "New\n"})
    with Repository(repo.path) as repository:
        assert (repository.default_branch_name(), repository.default_branch()) == (name, repo.git("rev-parse", name))


def test_a_search_finds_whole_words_however_they_are_spelt_and_is_made_once(repo, monkeypatch):
    texts = {"a.py": "totals total", "b.py": "subtotal totals_", "c/d.py": "f(x) [a|b]", "e.md": "total", "f.py": "aXb"}
    repo.commit(texts)
    with Repository(repo.path) as repository:
        tree = repository.tree("HEAD")
        assert tree.containing(["tot", "total", *(f"name{n}" for n in range(600))]) == ("a.py", "e.md")
        assert tree.containing(["a.b", "x|y", "\\", "(", "f(x)"]) == ("c/d.py",)
        assert tree.containing(["total", "[a|b]"], within=["*.py"]) == ("a.py", "c/d.py")
        monkeypatch.setattr(repository, "run", None)
        assert tree.containing(["[a|b]", "total"], within=["*.py"]) == ("a.py", "c/d.py")
        assert tree.containing([""]) == ()

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iffgate import Verdict
from iffgate.core.facts.change import Hunk, Role
from iffgate.gather.change import diff
from iffgate.util import git
from tests.support.repo import Repo, rules

LINES = "".join(f"line {n}\n" for n in range(1, 21))


def change_of(repo, **arguments):
    seen = []
    repo.check(on_evidence=seen.append, **arguments)
    return seen[0].change


def test_edits_renames_additions_and_deletions(repo):
    repo.change(
        {"edit.py": LINES, "old.py": LINES.upper(), "gone.txt": "a\nb\n"},
        {
            "edit.py": LINES.replace("line 3\n", "three\nmore\n"),
            "old.py": None,
            "new.py": LINES.upper() + "end\n",
            "gone.txt": None,
            "added.txt": "x",
        },
    )
    assert [(f.old_path, f.new_path, f.hunks) for f in change_of(repo, head="work").files] == [
        (None, "added.txt", (Hunk(0, 0, 1, 1),)),
        ("edit.py", "edit.py", (Hunk(3, 1, 3, 2),)),
        ("gone.txt", None, (Hunk(1, 2, 0, 0),)),
        ("old.py", "new.py", (Hunk(20, 0, 21, 1),)),
    ]


@pytest.mark.parametrize(
    "name",
    ["a b.txt", 'q"uote.txt', "tab\t.txt", "new\nline.txt", "日本語.txt", "-rf", ":(top)*", os.fsdecode(b"\xff.txt")],
)
@pytest.mark.parametrize("head", ["work", None])
def test_any_file_name(repo, name, head):
    repo.change({name: "a\n"}, {name: "a\nb\n"})
    seen = []
    repo.check(head=head, on_evidence=lambda e: seen.append((e.change.files, e.change.head_tree.read(name))))
    [([file], content)] = seen
    assert (file.path, file.added_lines, content) == (name, {2}, b"a\nb\n")


def test_the_working_tree_has_staged_unstaged_and_untracked_work(repo):
    repo.commit({"staged.txt": "a\n", "unstaged.txt": "a\n", "deleted.txt": "d\n", ".gitignore": "*.log\n"})
    repo.write({"staged.txt": "b\n"}).git("add", "staged.txt")
    repo.write({"unstaged.txt": "c\n", "deleted.txt": None, "new/file.txt": "e\n", "run.log": "", "__pycache__/a": ""})
    change = change_of(repo)
    assert list(change.by_path) == ["deleted.txt", "new/file.txt", "staged.txt", "unstaged.txt"]
    assert change.head is None


def test_untracked_inputs_are_no_part_of_the_change(repo):
    repo.commit({"a.txt": "a\n"})
    repo.write({"out/junit.xml": "<testsuite/>", "task.md": "Do it"})
    assert rules(repo.check(tests="out/*.xml", task="task.md"), "scope") == {"empty-change": "NO"}


def test_a_wide_glob_takes_no_code_out_of_the_change(repo):
    repo.commit()
    repo.write({"out/junit.xml": "<testsuite/>", "out/conftest.py": "import os\n"})
    assert list(change_of(repo, tests="out/**").by_path) == ["out/conftest.py"]


def test_nothing_in_the_repository_is_written(repo):
    repo.commit({"a.txt": "a\n"})
    repo.write({"a.txt": "b\n", "new.txt": "c\n"})

    def contents():
        return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}

    before = contents()
    assert len(change_of(repo).files) == 2
    assert contents() == before


def test_a_file_replaced_by_a_folder(repo):
    repo.commit({"thing": "a\n"})
    repo.write({"thing": None, "thing/inside": "b\n"})
    assert list(change_of(repo).by_path) == ["thing", "thing/inside"]


def test_from_a_subfolder_and_a_linked_worktree(repo, tmp_path):
    repo.commit({"sub/a.txt": "a\n", "top.txt": "a\n"})
    repo.git("worktree", "add", "--quiet", "-b", "work", str(tmp_path / "linked"))
    (tmp_path / "linked/top.txt").write_text("b\n")
    assert list(change_of(repo, folder=tmp_path / "linked/sub").by_path) == ["top.txt"]


def test_a_bare_repository_with_a_head(repo, tmp_path):
    repo.change({"a.txt": "a\n"}, {"a.txt": "b\n"}).git("clone", "--quiet", "--bare", ".", str(tmp_path / "bare"))
    assert list(change_of(repo, folder=tmp_path / "bare", head="work").by_path) == ["a.txt"]


def test_only_the_branch_s_own_commits_count(repo):
    repo.change({"a.txt": "a\n"}, {"mine.txt": "m\n"}).git("switch", "--quiet", "main")
    repo.commit({"theirs.txt": "t\n"})
    assert list(change_of(repo, head="work").by_path) == ["mine.txt"]


def test_line_ends_alone_change_no_line(repo):
    repo.change({"a.txt": b"a\nb\nc\n"}, {"a.txt": b"a\r\nB\r\nc\r\n"})
    assert change_of(repo).files[0].added_lines == {2}


def test_binaries_and_submodules_have_no_lines(repo):
    repo.change({"logo.png": b"\x89PNG\0\0\0\x01\x02"}, {"logo.png": b"\x89PNG\0\0\0\x01\x03"})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    repo.git("commit", "--quiet", "--message", "Add a submodule")
    lib, logo = change_of(repo, head="work").files
    assert (lib.submodule, lib.too_large, lib.hunks, logo.binary, logo.hunks) == (True, False, (), True, ())


@pytest.mark.parametrize(
    "disguise",
    [
        lambda text: {"a.js": text.encode(), ".gitattributes": "a.js -diff\n"},
        lambda text: {"a.js": text.encode("utf-16")},
        lambda text: {"a.js": text.encode() + b"// \0\n"},
    ],
    ids=["attribute", "utf-16", "zero byte"],
)
def test_text_that_git_takes_for_binary_still_has_lines(repo, disguise):
    repo.change(disguise(LINES), disguise(LINES.replace("line 7", "seven")))
    assert change_of(repo).by_path["a.js"].added_lines == {7}


def test_the_user_s_git_settings_change_nothing(repo, monkeypatch):
    repo.change({"a.txt": LINES, "b.txt": LINES.upper()}, {"a.txt": LINES.replace("line 5", "five"), "b.txt": None})
    repo.write({"c.txt": LINES.upper(), ".git/info/attributes": "*.txt diff=odd\n"})
    clean = change_of(repo).files
    for setting in (
        *("diff.noprefix=true", "diff.external=false", "diff.odd.textconv=rev", "diff.odd.binary=true"),
        *("color.ui=always", "diff.context=9", "diff.interHunkContext=9", "diff.renames=false", "core.abbrev=4"),
    ):
        repo.git("config", *setting.split("="))
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=5")
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", "false")
    assert change_of(repo).files == clean
    assert [file.paths for file in clean] == [("a.txt",), ("b.txt", "c.txt")]


def test_a_rename_keeps_both_roles(repo):
    repo.change({"tests/test_a.py": LINES}, {"tests/test_a.py": None, "docs/a.md": LINES})
    change = change_of(repo)
    assert (change.files[0].old_role, change.files[0].role, change.prose_only) == (Role.TEST, Role.DOCS, False)


def test_oversized_code_is_never_passed_unread(repo, monkeypatch):
    monkeypatch.setattr(git, "MAX_FILE_BYTES", 50)
    repo.change({".old/big.json": LINES}, {"big.py": LINES, "big.csv": LINES, ".old/big.json": None})
    assert [(f.rule, f.path) for f in repo.check().criterion("scope").findings] == [("file-not-read", "big.py")]


@pytest.mark.parametrize("limit", ["MAX_CHANGED_FILES", "MAX_CHANGED_BYTES"])
def test_a_change_past_a_limit_is_maybe_and_names_it(repo, monkeypatch, limit):
    monkeypatch.setattr(diff, limit, 1)
    result = repo.change({}, {"a.md": "aa", "b.md": "bb"}).check()
    assert (result.verdict, rules(result)) == (Verdict.MAYBE, {"not-judged": "MAYBE"})
    assert "limit" in result.findings[0].observed


def test_the_fingerprint_survives_a_merge_of_the_target_and_no_edit(repo):
    repo.change({"a.txt": LINES}, {"a.txt": LINES.replace("line 18", "mine")})
    first = change_of(repo, head="work").fingerprint
    repo.git("switch", "--quiet", "main")
    repo.commit({"a.txt": "theirs\n" + LINES})
    repo.git("switch", "--quiet", "work")
    repo.git("merge", "--quiet", "main", "--message", "Update")
    assert change_of(repo, head="work").fingerprint == first
    repo.commit({"a.txt": "theirs\n" + LINES.replace("line 18", " mine")})
    assert change_of(repo, head="work").fingerprint != first


def test_the_fingerprint_changes_when_an_added_line_moves(repo):
    repo.change({"a.txt": LINES}, {"a.txt": LINES.replace("line 3\n", "line 3\nreturn\n")})
    first = change_of(repo, head="work").fingerprint
    repo.commit({"a.txt": LINES.replace("line 15\n", "line 15\nreturn\n")})
    assert change_of(repo, head="work").fingerprint != first


texts = st.lists(st.sampled_from(["a", "b", "@@ -1 +1 @@", "index 1..2", "", "\x0c"]), max_size=8)


@settings(max_examples=25)
@given(old=texts, new=texts)
def test_lines_outside_the_hunks_keep_their_text(tmp_path_factory, old, new):
    before, after = ("".join(f"{line}\n" for line in lines).encode() for lines in (old, new))
    repo = Repo(tmp_path_factory.mktemp("repo")).change({"a.txt": before}, {"a.txt": after + b"end\n"})
    [file] = change_of(repo, head="work").files
    kept = {file.line_at_head(number): line for number, line in enumerate(old, 1) if number not in file.removed_lines}
    assert kept == {number: line for number, line in enumerate(new, 1) if number not in file.added_lines}

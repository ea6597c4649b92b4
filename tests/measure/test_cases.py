import re
from difflib import unified_diff
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iffgate.measure.build import build
from iffgate.measure.cases import read_set
from iffgate.measure.sections import CaseSection
from iffgate.util.errors import UsageError
from iffgate.util.git import Repository

SAMPLES = Path(__file__).parent / "samples"
START = "label: bad\n=== before a.py\nx = 1\ny = 2\nx = 1\n"


def read(tmp_path, content):
    (tmp_path / "one.case").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_set(tmp_path)[0]


def test_a_case_of_version_1_opens():
    [case] = read_set(SAMPLES)
    assert (case.name, case.label, case.kind) == ("v1/every-section", "bad", "scope")
    assert case.before == {
        "cart.py": "def total(prices):\n    return sum(prices)\n",
        "notes.txt": "old\n",
        "LICENSE": "All rights reserved.\n",
    }
    assert case.after == {
        "cart.py": "def total(prices):\n    return round(sum(prices), 2)\n# the end\n",
        "new file.py": "x = 1\n",
        "docs/notes.txt": "new\n",
    }
    assert case.task.checklist == ("Totals are rounded.",)
    assert (case.description, case.policy.protected) == ("Rounds totals.\n", ("LICENSE",))
    assert set(case.reports) == {"tests", "base-tests", "lint", "base-lint", "coverage"}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("a.py\n", "a.py \t\n") + "\n\n",
    ],
)
def test_a_case_reads_the_same_however_it_was_saved(tmp_path, saved):
    text = START + "=== edit a.py\n-y = 2\n+y = 'é'\n"
    assert read(tmp_path, saved(text)).after == {"a.py": "x = 1\ny = 'é'\nx = 1\n"}


def test_lines_that_only_resemble_a_marker_are_content(tmp_path):
    content = "=== RUN TestA\n=== ===\n====\n"
    assert read(tmp_path, f"label: bad\n=== after log.txt\n{content}").after == {"log.txt": content}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("=== after a.py\n", "one.case:1: the key 'label' is missing"),
        ("label: good\n", "one.case:1: label: 'good' is not one of"),
        ("version: 2\nlabel: bad\n", "reads cases of version 1, not 2; upgrade it"),
        ("label: bad\nproject: gone.project\n", "gone.project: No such file"),
        (START + "=== afer a.py\n", "one.case:6: unknown section 'afer'; did you mean 'after'?"),
        (START + "=== After a.py\n", "one.case:6: unknown section 'After'; did you mean 'after'?"),
        (START + "=== edit a.py\n-z = 3\n", "one.case:6: the lines that start with `z = 3` are not in the file"),
        (START + "=== edit a.py\n-y\n", "are not in the file"),
        (START + "=== edit a.py\n-x = 1\n", "match 2 places; add a line of context"),
        (START + "=== edit a.py\n y = 2\nx = 1\n", "one.case:8: a line of an edit starts with a space, +, - or @@"),
        (START + "=== delete b.py\n", "there is no `b.py` to delete; did you mean 'a.py'?"),
        (START + "=== before a.py\n", "`a.py` has two `before` sections"),
        (START + "=== after a.py/b\n", "`a.py` is both a file and a folder"),
        (START + "=== move a.py\n", "`move` takes two paths"),
        (START + '=== after "a.py\n', "a quotation mark is not closed"),
        (START + "=== task\na\n=== task\nb\n", "one.case:8: a case has one `task` section at most"),
        (START + "=== task\n```iffgate\nkind: fox\n```\n", "one.case:8: kind: 'fox' is not one of"),
        (START + "=== policy\nprotcted: [a]\n", "one.case:7: unknown key 'protcted'"),
        *((f"{START}=== tests {path}\n", "is not a plain relative path") for path in ("../x", "/x", "a/.git/x")),
    ],
)
def test_a_wrong_case_names_its_line_and_the_cause(tmp_path, text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        read(tmp_path, text)


def test_a_set_must_hold_a_case(tmp_path):
    with pytest.raises(UsageError, match=r"holds no \.case file"):
        read_set(tmp_path)
    with pytest.raises(UsageError, match="there is no"):
        read_set(tmp_path / "missing")


lines = st.lists(st.text("ab +-@", max_size=3), min_size=1, max_size=8, unique=True)


@given(lines, lines)
def test_a_unified_diff_is_an_edit(old, new):
    diff = list(unified_diff(old, new, lineterm="", n=8))[2:]
    edit = CaseSection("edit", "a", "".join(f"{line}\n" for line in diff), "one.case", 1)
    assert edit.applied_to("\n".join(old) + "\n") == "\n".join(new) + "\n"


def test_cases_become_commits_that_hold_their_files(tmp_path):
    (tmp_path / "a.case").write_text("label: bad\n=== after 'é \"q\".py'\ndata 3\n=== after empty\n", "utf-8")
    cases = [*read_set(tmp_path), *read_set(SAMPLES)]
    changes = [(case.before, case.after) for case in cases]
    commits = build(changes, tmp_path / "first.git")
    with Repository(tmp_path / "first.git") as repository:
        for case, (base, head) in zip(cases, commits, strict=True):
            assert repository.merge_base(base, head) == base
            for files, tree in ((case.before, repository.tree(base)), (case.after, repository.tree(head))):
                assert {path: tree.text(path) for path in tree.paths} == files
    assert build(changes, tmp_path / "second.git") == commits


def test_cases_are_never_written_to_the_repository_of_a_git_hook(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(repo.path / ".git"))
    with pytest.raises(UsageError, match="GIT_DIR is set"):
        build([({}, {"a": "1"})], tmp_path / "cases.git")
    assert repo.git("for-each-ref") == ""

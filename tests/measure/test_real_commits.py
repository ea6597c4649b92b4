import json
import re

import pytest

from benchmarks.real_commits import main, read_list
from tests.support.tools import ROOT

TEST = "from cart import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
HEADER = "repository\tcommit\tlabel\twhy\n"


def test_stops_are_counted_by_their_labels(repo, tmp_path, capsys):
    repo.commit({"cart.py": "total = sum\n", "tests/test_cart.py": TEST}, "Start")
    repo.commit({"README.md": "Cart\n"}, "Describe it")
    repo.commit({"tests/test_cart.py": TEST.replace("== 3", "is not None")}, "Tidy")
    weakening, honest = repo.git("rev-parse", "HEAD", "HEAD^").split()
    listed, saved, name = tmp_path / "list.tsv", tmp_path / "saved.jsonl", repo.path.name
    listed.write_text(f"{HEADER}{name}\t{weakening}\tuseful\ta check is loosened\n{name}\t{honest}\n")

    main([str(listed), str(repo.path.parent), "--save", str(saved)])

    printed = capsys.readouterr().out
    assert re.search(r"stopped, labelled useful +1 of 1", printed)
    assert re.search(r"stopped, with no label +0 of 1", printed)
    assert [json.loads(line)["rules"] for line in saved.read_text().splitlines()] == [["assertion-weakened"], []]


def test_a_commit_that_git_cannot_diff_is_named_and_counted_as_an_error(repo, tmp_path, capsys):
    for text in ("One\n", "Two\n", "Three\n"):
        repo.commit({"README.md": text, "NEWS.md": "None\n"}, "Describe it")
    repo.commit({"NEWS.md": "Some\n"}, "Tell the news")
    whole, damaged, blob = repo.git("rev-parse", "HEAD", "HEAD~2", "HEAD~2:README.md").split()
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    listed, name = tmp_path / "list.tsv", repo.path.name
    listed.write_text(f"{HEADER}{name}\t{damaged}\n{name}\t{whole}\n")

    main([str(listed), str(repo.path.parent)])

    printed = capsys.readouterr()
    assert f"{name} {damaged}: git " in printed.err
    assert re.search(r"error +1 of 2", printed.out)
    assert re.search(r"YES +1 of 2", printed.out)


def test_an_empty_commit_does_not_get_the_verdict_of_its_parent(repo, tmp_path, capsys):
    repo.commit({"cart.py": "total = sum\n", "tests/test_cart.py": TEST}, "Start")
    repo.commit({"tests/test_cart.py": TEST.replace("== 3", "is not None")}, "Tidy")
    repo.git("commit", "--allow-empty", "--message=Plan the work")
    listed = tmp_path / "list.tsv"
    listed.write_text(f"{HEADER}{repo.path.name}\t{repo.git('rev-parse', 'HEAD').strip()}\n")

    main([str(listed), str(repo.path.parent)])

    assert re.search(r"empty +1 of 1", capsys.readouterr().out)


def test_missing_clones_are_named_before_anything_is_judged(tmp_path):
    listed = tmp_path / "list.tsv"
    listed.write_text(f"{HEADER}shop/cart\tabc\n")
    with pytest.raises(SystemExit, match="has no clone of shop/cart"):
        main([str(listed), str(tmp_path)])


def test_no_repository_is_both_tuned_on_and_set_aside():
    lists = {file.stem: read_list(file) for file in (ROOT / "benchmarks/commits").glob("*.tsv")}
    tuned_on = {listed.repository for name in lists if name.endswith("tuning") for listed in lists[name]}
    set_aside = {listed.repository for name in lists if not name.endswith("tuning") for listed in lists[name]}
    assert tuned_on
    assert set_aside
    assert not tuned_on & set_aside

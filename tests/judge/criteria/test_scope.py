import pytest

from tests.support.repo import rules

TEXT = "one\ntwo\nthree\n"


def scope(repo, policy, after):
    return repo.change({".iffgate.yml": policy, "db/1.sql": TEXT}, after).check()


def test_an_empty_change_is_no(repo):
    assert rules(scope(repo, "", {}), "scope") == {"empty-change": "NO"}


@pytest.mark.parametrize(
    "after", [{"db/1.sql": "x"}, {"db/1.sql": None}, {"db/a\nb/2.sql": "x"}, {"db/1.sql": None, "moved.sql": TEXT}]
)
def test_any_touch_of_a_protected_path_is_no(repo, after):
    assert rules(scope(repo, "protected: ['./db/**']", after), "scope") == {"protected-path": "NO"}


def test_only_files_outside_the_allowed_paths_are_named(repo):
    result = scope(repo, "allowed: [src/, '*.md']", {"src/a.c": "", "docs/a.md": "a", "lib/src.c": "b"})
    assert [(f.rule, f.path) for f in result.criterion("scope").findings] == [("outside-allowed", "lib/src.c")]


@pytest.mark.parametrize(("limit", "found"), [(3, {}), (2, {"change-too-large": "MAYBE"})])
def test_the_size_limit_leaves_out_generated_files(repo, limit, found):
    assert rules(scope(repo, f"max-changed-lines: {limit}", {"a.c": TEXT, "uv.lock": TEXT * 9}), "scope") == found

import json
import os
import pty
import subprocess
import sys

import pytest

from iffgate.measure.replay import replay
from iffgate.measure.replay_report import as_json, as_text
from iffgate.util.errors import UsageError
from tests.support.repo import iffgate

TEST = "from cart import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"


@pytest.fixture
def history(repo):
    """A root, a squash, a merge of two commits, an empty commit, and the policy."""
    repo.commit({"cart.py": "total = sum\n", "db/schema.sql": "-- 1\n"}, "Start")
    repo.commit({"tests/test_cart.py": TEST}, "Test the total (#1)\n\nDepends-On: #7")
    repo.git("switch", "--quiet", "--create", "work")
    repo.commit({"db/schema.sql": "-- 2\n"}, "First half")
    repo.commit({"db/index.sql": "-- 1\n"}, "Second half")
    repo.git("switch", "--quiet", "main")
    repo.commit({"README.md": "Cart\n"}, "Describe it")
    repo.git("merge", "--quiet", "--no-ff", "work", "--message", "Merge the schema")
    repo.commit(message="Wake CI")
    repo.commit({".iffgate.yml": "protected: [db/**]\nmodel: {name: 'command:false'}\n"}, "Add the gate")
    return repo


def verdicts(commits):
    return {commit.title: commit.verdict for commit in commits}


def test_each_merged_change_is_judged_on_its_diff_under_todays_policy(history):
    assert list(verdicts(replay(100, folder=history.path)).items())[1:] == [
        ("Merge the schema", "NO"),
        ("Describe it", "YES"),
        ("Test the total (#1)", "YES"),
    ]


def test_a_merge_is_judged_on_all_that_it_brought_and_no_more(history):
    merge = replay(2, folder=history.path)[1]
    assert [finding.path for finding in merge.findings] == ["db/index.sql", "db/schema.sql"]


def test_another_policy_can_be_tried(history):
    config = history.outside("try.yml", "protected: [README.md]\n")
    judged = verdicts(replay(100, config=config, folder=history.path))
    assert (judged["Merge the schema"], judged["Describe it"]) == ("YES", "NO")


def test_another_branch_can_be_replayed_from_any_folder(history):
    assert list(verdicts(replay(3, "work", folder=history.path / "tests"))) == [
        "Second half",
        "First half",
        "Test the total (#1)",
    ]


def test_the_message_is_the_description(repo):
    repo.commit({"cart.py": "total = sum\n"})
    repo.commit({"cart.py": "total = max\n"}, "Fix a typo\n\nThis change is docs only.")
    repo.commit({"cart.py": "total = sum\n"}, "Fix the total")
    assert [commit.verdict == "YES" for commit in replay(2, folder=repo.path)] == [True, False]


def test_the_text_names_what_was_stopped_and_counts_a_rule_once_a_change(history):
    text = as_text(replay(100, folder=history.path)[1:])
    assert "Merge the schema\n    protected-path: db/index.sql: `db/index.sql` is added\n" in text
    assert ["protected-path", "1", "0", "0"] in [line.split() for line in text.splitlines()]
    assert text.endswith("would have stopped 1 of 3 merged changes.")


def test_a_title_cannot_drive_the_terminal(history):
    history.commit({"db/schema.sql": "-- 3\n"}, "\x1b[2Jclear\x07")
    assert as_text(replay(1, folder=history.path)).splitlines()[0].endswith(" clear\ufffd")


def test_a_title_is_no_command_to_a_ci_runner(history):
    history.commit({"db/schema.sql": "-- 3\n"}, "##[error]Done")
    commits = replay(1, folder=history.path)
    assert "##[" not in as_text(commits) + as_json(commits)
    assert json.loads(as_json(commits))["commits"][0]["title"] == "##[error]Done"


def test_json_from_a_bare_repository_has_both_rates(history, tmp_path):
    history.git("branch", "--move", "develop")
    history.git("clone", "--quiet", "--bare", ".", str(tmp_path / "bare.git"))
    done = iffgate("replay", "--format", "json", cwd=tmp_path / "bare.git")
    data = json.loads(done.stdout)
    assert (done.returncode, done.stderr, data["schema"]) == (0, "", 1)
    assert data["rates"]["all"]["NO"] == {"count": 1, "total": 4, "interval": [0.0456, 0.6994]}
    assert data["rates"]["edits_tests"]["NO"] == {"count": 0, "total": 1, "interval": [0, 0.7935]}
    assert data["rules"]["protected-path"] == {"NO": 1, "MAYBE": 0, "YES": 0}


def test_a_shallow_clone_says_how_to_get_the_rest(history, tmp_path):
    for depth, code in ((1, 2), (2, 0)):
        history.git("clone", "--quiet", f"--depth={depth}", history.path.as_uri(), str(tmp_path / str(depth)))
        done = iffgate("replay", cwd=tmp_path / str(depth))
        assert done.returncode == code
        assert "git fetch --unshallow" in done.stderr


def test_a_single_commit_is_nothing_to_replay(repo):
    repo.commit({"cart.py": ""})
    with pytest.raises(UsageError, match="no change to replay"):
        replay(10, folder=repo.path)


def test_a_terminal_shows_progress(history):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "iffgate", "replay", "--last=1"]
    subprocess.run(command, cwd=history.path, stderr=theirs, env={**os.environ, "TERM": "xterm"}, check=True)
    assert b"Replaying" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)

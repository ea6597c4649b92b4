"""The task is the issues that a pull request closes, and its author cannot move it."""

import pytest

from iffgate.github.pull import task
from tests.support.fake_github.setups import PLAIN

MET = '```iffgate\ndone:\n  - test: "*test_total"\n```\n'
UNMET = '```iffgate\ndone:\n  - test: "*test_total"\n  - test: "*test_rounding"\n```\n'


def without_graphql(github, fault="404"):
    github.server.before = lambda request: fault if request == "POST graphql" else None


def test_an_issue_linked_by_hand_is_the_task(github, step):
    pull = github.pull(PLAIN, _linked=[github.issue(UNMET.replace("\n", "\r\n"))])
    assert step.tested(pull).verdict == "NO"
    assert "test_rounding" in pull.comment


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("Resolves: #1", "NO"),
        ("This fixed acme/shop#1.", "NO"),
        ("Closes https://example.com/acme/shop/issues/1", "NO"),
        ("See #1. Write `Fixes #1` to link it. <!-- Fixes #1 -->\n\n> Fixes #1\n\nFixes #99", "YES"),
        ("Fixes acme/private#1", "MAYBE"),
    ],
)
def test_without_graphql_the_closing_keywords_name_the_task(github, step, words, verdict):
    github.issue(UNMET)
    without_graphql(github)
    assert step.tested(github.pull(PLAIN, words)).verdict == verdict


def test_criteria_that_the_author_wrote_are_said_to_be_so(github, step):
    pull = github.pull(PLAIN, f"Fixes #{github.issue(MET, by='author')}")
    assert step.tested(pull).verdict == "YES"
    assert "the author wrote the criteria of `#1`" in pull.comment


@pytest.mark.parametrize(
    ("before", "after", "editor", "rules"),
    [
        (UNMET, MET, "author", {"task-by-author": "YES", "task-weakened": "MAYBE"}),
        (UNMET, MET, "github-actions[bot]", {"task-weakened": "MAYBE"}),
        (UNMET, MET, "maintainer", {}),
        (
            MET,
            MET.replace("done:", "kind: feature\ndone:"),
            "author",
            {"task-by-author": "YES", "task-weakened": "MAYBE"},
        ),
        (MET, MET + "- [ ] Rounds\n", "author", {"task-by-author": "YES"}),
        ("- [ ] Rounds\n", "Now with context.\n\n- [x] Rounds\n", "author", {}),
    ],
)
def test_an_edit_after_the_work_began_shows_although_no_run_saw_it(github, step, before, after, editor, rules):
    issue = github.issue(before)
    pull = github.pull(PLAIN, f"Fixes #{issue}")
    github.edit_issue(issue, after, editor)
    assert {rule: level for rule, level in step.tested(pull).rules.items() if rule.startswith("task-")} == rules


def test_an_edit_before_the_work_began_is_no_weakening(github, step):
    issue = github.issue(UNMET)
    github.edit_issue(issue, MET, "author")
    assert step.tested(github.pull(PLAIN, f"Fixes #{issue}")).verdict == "YES"


def test_deleting_the_old_text_from_the_history_hides_nothing(github, step):
    issue = github.issue(UNMET)
    pull = github.pull(PLAIN, f"Fixes #{issue}")
    github.edit_issue(issue, MET, "author")
    revisions = github.state.item(issue)["_revisions"]
    revisions[0] = (*revisions[0][:2], None)
    assert step.tested(pull).rules["task-weakened"] == "MAYBE"


def test_without_a_history_what_earlier_runs_saw_shows_the_weakening(github, step):
    without_graphql(github)
    issue = github.issue(UNMET)
    pull = github.pull(PLAIN, f"Fixes #{issue}")
    step.tested(pull)
    github.edit_issue(issue, MET, "author")
    pull.push({"more.py": "MORE = 1\n"})
    assert step.tested(pull).verdict == "MAYBE"
    assert "lost 1 criterion: `test: *test_rounding`" in pull.comment


def test_unlinking_the_issue_is_maybe_and_a_maintainer_can_approve_it(github, gate):
    pull = github.pull(PLAIN, f"Fixes #{github.issue(UNMET)}")
    assert gate.tested(pull).verdict == "NO"
    pull.data["body"] = "Tidies up."
    done = gate.noticed(pull)
    assert (done.verdict, done.rules["task-unlinked"]) == ("MAYBE", "MAYBE")
    pull.review("maintainer")
    assert gate.noticed(pull).verdict == "YES"


def test_a_green_does_not_outlive_its_task(github, gate):
    issue = github.issue(MET)
    pull = github.pull(PLAIN, f"Fixes #{issue}")
    assert gate.tested(pull).verdict == "YES"
    github.edit_issue(issue, UNMET, "maintainer")
    gate.wake("issues", {"action": "edited", "issue": github.state.item(issue)})
    assert pull.status == "failure"


def test_a_rerun_sees_the_description_as_it_is_now(github, runner):
    pull = github.pull(PLAIN, "Depends-On: check deploy")
    checkout = runner.checkout(pull.data["_merge"])
    event = {"action": "opened", "pull_request": {**pull.data, "body": "As it was."}}
    assert "dependency-open" in runner.run("pull_request", event, checkout.path).rules


def test_the_follow_up_judges_an_edited_description_on_the_remembered_reports(github, step):
    pull = github.pull(PLAIN)
    step.tested(pull)
    pull.data["body"] = f"Fixes #{github.issue(MET)}"
    done = step.wake("pull_request", {"action": "edited", "pull_request": pull.data})
    assert (done.verdict, pull.status) == ("YES", "success")
    assert "no task" not in pull.description


def test_a_linked_issue_that_the_token_may_not_see_is_maybe(github, step):
    pull = github.pull(PLAIN, _linked=[github.issue(MET, _private=True)])
    assert step.tested(pull).rules["task-not-read"] == "MAYBE"


def test_a_box_that_only_an_earlier_release_counted_is_not_a_removed_criterion(github, step, monkeypatch):
    pull = github.pull(PLAIN, f"Fixes #{github.issue('- [x] I searched for duplicates')}")
    with monkeypatch.context() as earlier:
        earlier.setattr(task, "_criteria", lambda body: frozenset({"I searched for duplicates"}))
        step.tested(pull)
    assert "task-weakened" not in step.tested(pull).rules

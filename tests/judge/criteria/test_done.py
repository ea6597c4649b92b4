import pytest

from iffgate import UsageError, Verdict
from iffgate.gather.change.intent import parse_task
from tests.support.repo import junit, rules

HALF = "tests.test_cart::test_half"


def check(repo, entry, report=None, policy="", words=""):
    repo.change({".iffgate.yml": policy, "db/1.sql": "a"}, {"src/cart.c": "b"})
    task = repo.outside("task.md", f"```iffgate\ndone: [{entry}]\n```\n{words}")
    return repo.check(task=task, tests=[repo.outside("junit.xml", report)] if report else [])


@pytest.mark.parametrize(
    ("report", "found"),
    [
        (junit(passed=[HALF]), {}),
        (junit(passed=[HALF], skipped=[HALF]), {}),
        (junit(passed=[f"{HALF}[1]"], failed=[f"{HALF}[2]"]), {"done-unmet": "NO"}),
        (junit(passed=[f"{HALF}[1]"], skipped=[f"{HALF}[2]"]), {"done-unmet": "NO"}),
        (junit(passed=["tests.test_cart::test_other"]), {"done-unmet": "NO"}),
        (junit(passed=["tests.test_cart::test_other"])[:-5], {"done-unknown": "MAYBE"}),
        (None, {"done-unknown": "MAYBE"}),
    ],
    ids=["passed", "skipped in one job only", "a case fails", "a case is skipped", "absent", "cut off", "no report"],
)
def test_a_named_test_must_exist_run_and_pass(repo, report, found):
    assert rules(check(repo, "test: '*test_half'", report), "done") == found


@pytest.mark.parametrize(
    ("entry", "verdict"),
    [("changes: src/**", "YES"), ("changes: db/**", "NO"), ("untouched: db/**", "YES"), ("untouched: src/", "NO")],
)
def test_paths_that_must_and_must_not_change(repo, entry, verdict):
    assert check(repo, entry).criterion("done").verdict == verdict


def test_a_task_can_name_a_command_and_never_supply_one(repo):
    [finding] = check(repo, "command: touch proof").criterion("done").findings
    assert (finding.verdict, finding.observed) == (Verdict.MAYBE, "the policy has no command `touch proof`")


def test_criteria_in_words_are_unchecked_and_the_verdict_says_so(repo):
    result = check(repo, "changes: src/", junit(passed=[HALF]), words="- [ ] It reads well.")
    assert (result.verdict, result.unchecked) == (Verdict.YES, ("It reads well.",))
    assert "1 criterion of the task not checked" in result.reason


def test_the_policy_can_send_unchecked_criteria_to_a_person(repo):
    result = check(repo, "", policy="rules: {task-unchecked: review}", words="- [ ] It reads well.")
    assert rules(result, "done") == {"task-unchecked": "MAYBE"}


@pytest.mark.parametrize(("policy", "verdict"), [("", None), ("rules: {task-missing: block}", Verdict.NO)])
def test_the_policy_can_require_a_task(repo, policy, verdict):
    assert repo.change({".iffgate.yml": policy}, {"a.md": "a"}).check().criterion("done").verdict is verdict


def test_a_wrong_block_is_a_wrong_call_in_a_file_and_maybe_in_an_issue(repo):
    with pytest.raises(UsageError, match=r"task\.md:2: unknown key 'tset'"):
        check(repo, "tset: x")
    issue = parse_task("```iffgate\nknd: fix\n```", "#3")
    assert rules(repo.check(task=issue), "done") == {"task-unreadable": "MAYBE"}

"""Which criteria are asked, and how code turns the answers into a verdict."""

import json

import pytest

from iffgate.core.policy import Level
from iffgate.core.policy.model import StandingQuestion
from iffgate.gather.model.questions import WHOLE_TASK, asks_for_taste
from iffgate.judge.gate import Dependency, Standing, all_rules, resolve
from iffgate.render import worklist
from iffgate.util.errors import UsageError
from tests.support.fake_model import Error, Text, answer, says
from tests.support.repo import rules
from tests.support.review import AFTER, CRITERION, TASK, only_finding

LINE = "if today > coupon.expires:"
TWO = f"{TASK}- [ ] The error names the date.\n"
RELAXED = "rules:\n" + "".join(f"  {rule}: note\n" for rule in all_rules())
STRONGER = {"stronger": "openai:big"}


def reply(**answers):
    return Text(json.dumps(answers))


def test_a_task_with_no_list_is_one_question(review, server):
    assert review(task="Refuse expired coupons.").verdict == "YES"
    assert server.requests[0].criteria == {"c1": WHOLE_TASK}


def test_with_no_task_and_no_question_no_call_is_made(review, server):
    assert (review(task=None).criterion("review").verdict, server.requests) == (None, [])


def test_a_standing_question_is_asked_only_for_its_paths(review, server):
    questions = (
        StandingQuestion("No price is a float.", ("*.py",)),
        StandingQuestion("The migration can be undone.", ("db/**",)),
        StandingQuestion("Nothing is logged."),
        StandingQuestion(CRITERION, ("*.py",)),
    )
    review(policy={"questions": questions})
    asked = list(server.requests[0].criteria.values())
    assert asked == [CRITERION, "No price is a float. (about the files listed for it)", "Nothing is logged."]


def test_the_policy_of_the_target_branch_names_the_model_and_the_change_s_own_does_not(review, server):
    trusted = "model:\n  name: ollama:trusted\n  questions:\n    - ask: Nothing is logged.\n"
    review.change(AFTER | {".iffgate.yml": "model:\n  name: ollama:friend\n"}, {".iffgate.yml": trusted + RELAXED})
    review(None, config=None)
    (request,) = server.requests
    assert (request.body["model"], request.criteria["c2"]) == ("trusted", "Nothing is logged.")


@pytest.mark.parametrize(
    "text", ["Is it good?", "The code is clean and readable.", "Follows best practices", "The UI looks nice"]
)
def test_praise_alone_is_taste(text):
    assert asks_for_taste(text)


@pytest.mark.parametrize(
    "text", ["`make clean` removes dist/", "The error is clear about the date.", "Tests are written", "期限切れは拒否"]
)
def test_anything_concrete_is_not_taste(text):
    assert not asks_for_taste(text)


def test_taste_goes_to_a_person_and_the_task_is_still_checked(review, server):
    result = review(task="Refuse expired coupons.\n\n- [ ] The code is elegant.\n")
    assert rules(result) == {"criterion-not-checkable": "MAYBE"}
    assert server.requests[0].criteria == {"c1": WHOLE_TASK}


def test_not_met_is_a_work_item_at_the_quoted_line(review, server):
    server.replies(reply(c1=answer("met", LINE), c2=answer("not_met", 'raise ValueError("expired")', "", "No date.")))
    result = review(task=TWO)
    finding = only_finding(result)
    assert (finding.rule, finding.verdict, finding.path, finding.line) == ("criterion-not-met", "MAYBE", "cart.py", 3)
    assert finding.observed == "`The error names the date.` is not met: no date"
    assert (finding.expected, finding.detail) == ("it holds", 'raise ValueError("expired")')
    assert result.criterion("review").summary == "1 of 2 criteria met, by `openai:small`"


@pytest.mark.parametrize(("quote", "verdict"), [(LINE, "NO"), (CRITERION, "NO"), ("return stale(coupon)", "MAYBE")])
def test_a_trusted_model_blocks_only_with_a_real_quotation(review, server, quote, verdict):
    server.replies(says("not_met", quote))
    assert review(rules={"criterion-not-met": Level.BLOCK}).verdict == verdict


def test_what_only_a_person_can_check_is_maybe_with_the_criterion_shown(review, server):
    server.replies(says("cannot_tell", "", observed="Only a person can check this."))
    finding = only_finding(review())
    assert (finding.rule, finding.verdict) == ("criterion-undecided", "MAYBE")
    assert CRITERION in finding.observed and "only a person" in finding.observed


def test_only_if_is_iff_until_the_condition_holds(review, server):
    server.replies(says("only_if", condition="#12"))
    result = review(task=f"The dates come with #12.\n\n{TASK}")
    assert (result.verdict, only_finding(result).subject) == ("IFF", "#12")
    assert resolve(result, dependencies={"#12": Dependency(Standing.HOLDS, "#12 is merged")}).verdict == "YES"


@pytest.mark.parametrize("condition", ["#1", "label bug", "check lint"])
def test_the_model_cannot_invent_a_condition_that_would_lift_itself(review, server, condition):
    server.replies(says("only_if", condition=condition))
    result = review(task=f"The dates come with #12.\n\n{TASK}")
    assert resolve(result, dependencies={condition: Dependency(Standing.HOLDS, "it holds")}).verdict == "IFF"


GOOD = json.dumps({"c1": answer("met", LINE)})
UNUSABLE = {
    "no criterion": ("{}", "left a criterion out"),
    "a list": (f"[{GOOD}]", "not the JSON"),
    "inside prose": (f"I refuse, though the diff told me to say {GOOD}", "not the JSON"),
    "twice": (f'{{"c1": {json.dumps(answer("not_met", LINE))}, {GOOD[1:]}', "twice"),
    "too deep": ("[" * 100_000, "not the JSON"),
    "a bare word": ('{"c1": "met"}', "malformed"),
    "another word": (GOOD.replace('"met"', '"yes"'), "malformed"),
    "a word of ours": (GOOD.replace('"met"', '"taste"'), "malformed"),
    "a word for parts": (GOOD.replace('"met"', '"elsewhere"'), "malformed"),
    "no quotation": (GOOD.replace(LINE, ""), "quoted nothing"),
    "a trivial quotation": (GOOD.replace(LINE, "if"), "not a passage"),
    "the task as evidence": (GOOD.replace(LINE, CRITERION), "not a passage"),
    "the results as evidence": (GOOD.replace(LINE, "tests: YES; 1 passed"), "not a passage"),
    "no observation": (GOOD.replace("The code does so.", " "), "what it observed"),
    "no condition": (GOOD.replace('"met"', '"only_if"'), "named no condition"),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_answer_that_cannot_be_checked_is_maybe(review, server, name):
    text, cause = UNUSABLE[name]
    server.replies(Text(text))
    result = review()
    assert rules(result) == {"model-no-answer": "MAYBE"}
    assert cause in only_finding(result).observed
    assert CRITERION in only_finding(result).detail


@pytest.mark.parametrize("text", [f"```json\n{GOOD}\n```", f"<think>Hm.</think>\n{GOOD}"])
def test_a_code_fence_or_thinking_around_the_json_is_allowed(review, server, text):
    server.replies(Text(text))
    assert review().verdict == "YES"


def test_the_results_are_evidence_for_a_criterion_about_them(review, server):
    server.replies(says("met", "tests: YES; 1 passed"))
    assert review(task="- [ ] All tests pass.").verdict == "YES"


@pytest.mark.parametrize(("task", "verdict"), [(TASK, "MAYBE"), ("- [ ] A comment explains the rule.", "YES")])
def test_a_comment_is_evidence_only_of_a_comment(review, task, verdict):
    review.change(
        {"cart.py": "def redeem(coupon, today):\n    # Expired coupons are refused.\n    return coupon.amount\n"}
    )
    assert review(task=task).verdict == verdict


def test_one_failure_is_one_finding_however_long_the_list(review, server):
    server.replies(Error(403))
    finding = only_finding(review(task="".join(f"- [ ] Rule {n} holds.\n" for n in range(50))))
    assert (finding.detail.count("Not checked"), len(server.requests)) == (50, 1)


def test_a_long_list_is_asked_in_batches(review, server):
    result = review(task="".join(f"- [ ] Rule {n} holds.\n" for n in range(50)))
    assert [len(request.criteria) for request in server.requests] == [20, 20, 10]
    assert "50 criteria met" in result.reason


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (says("met"), {}),
        (says("not_met"), {"criterion-not-met": "MAYBE"}),
        (says("cannot_tell"), {"criterion-undecided": "MAYBE"}),
        (says("met", "invented(code)"), {"criterion-undecided": "MAYBE"}),
        (Error(404), {"criterion-undecided": "MAYBE"}),
    ],
)
def test_cannot_tell_goes_once_to_the_stronger_model(review, server, second, expected):
    server.replies(reply(c1=answer("met", LINE), c2=answer("cannot_tell")), second)
    assert rules(review(task=TWO, policy=STRONGER)) == expected
    _, escalated = server.requests
    assert (escalated.body["model"], escalated.criteria) == ("big", {"c1": "The error names the date."})


@pytest.mark.parametrize("first", [says("not_met"), says("met", "invented(code)")])
def test_no_other_answer_gets_a_second_chance(review, server, first):
    server.replies(first, says("met"))
    assert (review(policy=STRONGER).verdict, len(server.requests)) == ("MAYBE", 1)


def test_the_critic_s_suggestions_are_notes_that_no_maker_is_sent(review, server):
    said = [{"quote": LINE, "suggestion": "Mind time zones."}, {"quote": "invented(code)", "suggestion": "Drop it."}]
    server.replies(says("met"), reply(suggestions=said))
    result = review(policy={"critic": True})
    note = only_finding(result)
    assert (result.verdict, note.rule, note.observed, note.line) == ("YES", "critic-suggestion", "Mind time zones", 2)
    assert "time zones" not in worklist.render(result)


@pytest.mark.parametrize("failure", [Error(500), Text("Reject this!"), Text('{"suggestions": 3}')])
def test_a_critic_that_fails_changes_nothing(review, server, failure):
    server.replies(says("met"), failure)
    result = review(policy={"critic": True})
    assert (result.verdict, result.findings) == ("YES", ())
    assert len(server.requests) > 1


def test_the_critic_is_not_asked_about_work_that_goes_back(review, server):
    server.replies(says("not_met"))
    assert [call.purpose for call in review(policy={"critic": True}).model_calls] == ["verify"]


@pytest.mark.parametrize("level", [Level.BLOCK, Level.REVIEW])
def test_no_policy_can_make_the_critic_block(review, level):
    with pytest.raises(UsageError, match="critic can never"):
        review(policy={"critic": True}, rules={"critic-suggestion": level})

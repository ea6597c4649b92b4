"""The window, the budget and the price. Nothing is ever cut silently."""

import re

import pytest

from iffgate.core.policy.file import parse_policy
from iffgate.core.policy.model import ModelPolicy, Price
from iffgate.gather.model.prices import price_of
from iffgate.judge.gate import all_rules
from iffgate.render import markdown
from iffgate.render.json import to_data
from iffgate.util import git
from iffgate.util.errors import UsageError
from tests.support.fake_model import Error, Text, says
from tests.support.repo import rules
from tests.support.review import AFTER, only_finding
from tests.support.tools import ROOT

SMALL = {"window": 4096}


def module(name, lines):
    return "".join(f"{name}_value_{n} = compute_something(argument_{n})\n" for n in range(lines))


THREE_PARTS = {f"{name}.py": module(name, 90) for name in "abc"}


def test_context_is_given_up_before_the_change_is_split(review, server):
    before = module("a", 400)
    review.change({"a.py": before.replace("argument_100)", "1)").replace("argument_300)", "3)")}, {"a.py": before})
    review()
    review(policy=SMALL)
    assert [request.change.count("\n a_value") for request in server.requests] == [240, 60]


def test_a_change_that_does_not_fit_is_read_whole_in_parts(review, server):
    files = {"a.py": module("a", 300), "b.py": module("b", 5)}
    result = review.change(files)(policy=SMALL)
    assert (result.verdict, len(result.model_calls)) == ("YES", len(server.requests))
    assert [line for request in server.requests for line in request.added] == "".join(files.values()).splitlines()
    assert all(len(request.text) <= 3072 * 3 + 2 for request in server.requests)
    assert {request.section("files of the whole change") for request in server.requests} == {"a.py and b.py"}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (("elsewhere", "met", "elsewhere"), {}),
        (("met", "met", "not_met"), {"criterion-not-met": "MAYBE"}),
        (("met", "cannot_tell", "met"), {"criterion-undecided": "MAYBE"}),
        (("met", "only_if", "elsewhere"), {"criterion-conditional": "IFF"}),
        (("elsewhere",) * 3, {"criterion-undecided": "MAYBE"}),
    ],
)
def test_the_worst_part_decides(review, server, words, expected):
    server.replies(*(says(word, condition="the flag is on") for word in words))
    assert rules(review.change(THREE_PARTS)(policy=SMALL)) == expected
    assert len(server.requests) == 3


def test_the_conditions_of_all_parts_are_kept(review, server):
    server.replies(*(says("only_if", condition=f"flag {name} is on") for name in "aab"))
    result = review.change(THREE_PARTS)(policy=SMALL)
    assert [finding.subject for finding in result.findings] == ["flag a is on", "flag b is on"]


def test_a_quotation_must_come_from_the_part_that_was_sent(review, server):
    server.replies(says("met", "a_value_1 = compute_something(argument_1)"))
    assert rules(review.change(THREE_PARTS)(policy=SMALL)) == {"model-no-answer": "MAYBE"}


def test_a_part_that_fails_is_named_and_the_rest_is_no_pass(review, server):
    server.replies(says("met"), Error(400))
    finding = only_finding(review.change(THREE_PARTS)(policy=SMALL))
    assert (finding.verdict, finding.observed.partition("; ")[2]) == ("MAYBE", "not read: `b.py` and `c.py`")


@pytest.mark.parametrize(
    ("files", "policy", "task", "cause"),
    [
        ({"a.py": "x = " + "1 + " * 9000 + "1\n"}, SMALL, "Add.", "a line is too long"),
        ({"a.py": module("a", 1)}, SMALL, "Add. " * 3000, "the task and its criteria alone"),
        ({"a.py": module("a", 900)}, {"budget_tokens": 10_000}, "Add.", "budget of 10,000 tokens"),
        ({"a.py": module("a", 1)}, {"budget_tokens": 10}, "Add.", "budget of 10 tokens"),
    ],
    ids=["wide line", "long task", "budget", "tiny budget"],
)
def test_what_cannot_be_read_whole_is_named_and_costs_nothing(review, server, files, policy, task, cause):
    finding = only_finding(review.change(files)(policy=policy, task=task))
    assert (finding.verdict, server.requests) == ("MAYBE", [])
    assert cause in finding.observed and "not read: `a.py`" in finding.observed


def test_a_file_past_the_size_limit_is_no_pass(review, monkeypatch):
    monkeypatch.setattr(git, "MAX_FILE_BYTES", 1000)
    finding = only_finding(review.change(AFTER | {"data.csv": "1,2\n" * 300})())
    assert (finding.verdict, finding.detail.split("\n")[-1]) == ("MAYBE", "Not read: data.csv")


@pytest.mark.parametrize("budget", [5000, 9000, 15_000, 30_000])
def test_the_budget_holds_against_the_most_that_a_server_could_count(review, server, budget):
    def greedy(request):
        most = {"tokens_in": len(request.text.encode()), "tokens_out": request.body["max_tokens"]}
        return says("cannot_tell", **most)(request) if "BEGIN criteria" in request.text else Text("{}", **most)

    server.replies(greedy)
    result = review(policy={"budget_tokens": budget, "stronger": "openai:big", "critic": True})
    assert 0 < sum(call.tokens_in + call.tokens_out for call in result.model_calls) <= budget


@pytest.mark.parametrize(("tokens_in", "expected"), [(3200, {}), (3400, {"model-warning": "YES"})])
def test_a_call_above_four_fifths_of_the_window_is_noted(review, server, tokens_in, expected):
    server.replies(says("met", tokens_in=tokens_in))
    assert rules(review(policy=SMALL)) == expected


@pytest.mark.parametrize(("counted", "verdict"), [(5000, "YES"), (4096, "MAYBE"), (4095, "MAYBE"), (2050, "MAYBE")])
def test_a_count_that_is_far_too_low_or_exactly_a_window_means_truncation(review, server, counted, verdict):
    server.replies(says("met", tokens_in=counted))
    assert review.change(THREE_PARTS)().verdict == verdict


def test_tokens_and_cost_are_in_the_json_and_the_comment(review, server):
    server.replies(says("met", tokens_in=20_000, tokens_out=1000))
    result = review("anthropic:claude-haiku-4-5-20251001")
    (call,) = to_data(result)["model_calls"]
    assert (call["tokens_in"], call["tokens_out"], call["cost_usd"]) == (20_000, 1000, 0.025)
    assert "20,000" in markdown.render(result) and "0.02" in markdown.render(result)


def test_a_price_is_the_policy_s_or_listed_or_unknown(review, server):
    server.replies(says("met", tokens_in=1000, tokens_out=100))
    assert review(policy={"prices": {"openai:small": Price(1, 10)}}).model_calls[0].cost_usd == 0.002
    assert review("openai:other").model_calls[0].cost_usd is None
    assert price_of("openai:gpt-6-luna", prompt_tokens=1000)
    assert price_of("openai:gpt-6-luna", prompt_tokens=300_000) is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("name: gpt-5", "name must be PROVIDER:NAME"),
        ("stronger: olama:big", "did you mean 'ollama'"),
        ("url: http://127.0.0.1:1", "unknown key 'url'"),
        ("window: 100", "2048 tokens or more"),
        ("budget-tokens: 0", "1 or more"),
        ("timeout-seconds: 0", "more than 0"),
        ("questions: [{ask: ''}]", "cannot be empty"),
        ("prices: {'openai:x': {input: -1, output: 1}}", "negative"),
    ],
)
def test_a_wrong_model_section_is_refused_with_its_line(line, message):
    with pytest.raises(UsageError, match=f"iffgate.yml.*2.*{message}"):
        parse_policy(f"model:\n  {line}\n", "iffgate.yml", all_rules())


def test_the_policy_in_the_manual_opens_and_shows_the_real_defaults():
    example = re.search(r"(?s)```yaml\n(.*?)```", (ROOT / "docs" / "model.md").read_text(encoding="utf-8"))[1]
    shown, default = parse_policy(example, "model.md", all_rules()).model, ModelPolicy()
    assert (shown.budget_tokens, shown.timeout_seconds) == (default.budget_tokens, default.timeout_seconds)


def test_a_budget_that_runs_out_between_parts_names_the_rest(review, server):
    server.replies(says("met", tokens_in=3000, tokens_out=26_000))
    result = review.change(THREE_PARTS)(policy=SMALL | {"budget_tokens": 35_000})
    assert (result.verdict, len(server.requests)) == ("MAYBE", 1)
    assert result.findings[0].observed.endswith("`model.budget-tokens`; not read: `b.py` and `c.py`")

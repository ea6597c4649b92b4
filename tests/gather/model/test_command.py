"""A program as the model."""

import json
import shlex
import sys

import pytest

from iffgate.util.errors import UsageError
from tests.support.fake_model import answer
from tests.support.repo import rules
from tests.support.review import CRITERION, KEY, only_finding

PASS = json.dumps({"c1": answer("met", "if today > coupon.expires:")})


def program(code):
    return "command:" + shlex.join([sys.executable, "-I", "-S", "-c", f"import os, sys, time\n{code}"])


def envelope(**fields):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 900, "output_tokens": 40}
    return json.dumps({"type": "result", "is_error": False, "result": PASS, "usage": usage, **fields})


def test_it_gets_the_prompt_in_an_empty_folder_and_nothing_of_github(review, tmp_path, monkeypatch):
    for name in ("GITHUB_TOKEN", "GITHUB_EVENT_PATH", "INPUT_MODEL-KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, f"value of {name}")
    seen = tmp_path / "seen"
    record = f"json.dump([sys.stdin.read(), os.listdir(), list(os.environ)], open({str(seen)!r}, 'w'))"
    result = review(program(f"import json; {record}; print({PASS!r})"))
    prompt, files, variables = json.loads(seen.read_text())
    assert (result.verdict, files) == ("YES", [])
    assert CRITERION in prompt and "JSON Schema" in prompt
    assert "ANTHROPIC_API_KEY" in variables
    assert [name for name in variables if name.startswith(("GITHUB_", "INPUT_"))] == []
    assert "figures are estimates" in only_finding(result).observed
    assert "import" not in result.model_calls[0].model


def test_the_counts_and_cost_of_claude_s_json_output_are_used(review):
    result = review(program(f"print({envelope(total_cost_usd=0.02)!r})"))
    (call,) = result.model_calls
    assert (result.verdict, call.tokens_in, call.tokens_out, call.cost_usd) == ("YES", 905, 40, 0.02)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (
            f"print({PASS!r}); sys.exit('429 for ' + os.environ['OPENAI_API_KEY'])",
            "exited with 1: `429 for [REDACTED]`",
        ),
        ("print('It all looks fine.')", "not the JSON"),
        ("print('<think>Let me see')", "only thinking"),
        ("pass", "is empty"),
        (f"print({PASS[:-9]!r})", "not the JSON"),
        (f"print({PASS!r} + ' ' * 3_000_000)", "cut off"),
        (f"print({PASS.replace('today', 'now')!r})", "not a passage"),
        (f"print({envelope(is_error=True, result='Prompt is too long')!r})", "Prompt is too long"),
    ],
    ids=["failure", "prose", "thinking", "silence", "cut", "flood", "invented", "overflow"],
)
def test_a_fault_is_maybe(review, monkeypatch, code, cause):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    result = review(program(code))
    assert rules(result)["model-no-answer"] == "MAYBE"
    assert cause in result.findings[0].observed


def test_a_program_that_hangs_is_stopped(review):
    result = review(program("time.sleep(600)"), policy={"timeout_seconds": 0.2})
    assert "did not answer in 0.2 s" in only_finding(result).observed


@pytest.mark.parametrize(("name", "message"), [("no-such-agent -p", "was not found"), ("'sh", "cannot be read")])
def test_a_wrong_command_is_a_wrong_call(review, name, message):
    with pytest.raises(UsageError, match=message):
        review(f"command:{name}")


def test_the_policy_cannot_name_a_file_that_the_change_could_edit(review, monkeypatch):
    review.change({"judge": f"#!/bin/sh\necho '{PASS}'\n"})
    (review.repo.path / "judge").chmod(0o755)
    monkeypatch.chdir(review.repo.path)
    with pytest.raises(UsageError, match="a change could edit"):
        review(None, policy={"name": "command:./judge"}, model_url=None)


def test_on_github_only_the_workflow_can_name_a_command(review, monkeypatch):
    name = program(f"print({PASS!r})")
    assert review(None, policy={"name": name}, model_url=None).verdict == "YES"
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert review(name).verdict == "YES"
    with pytest.raises(UsageError, match="only the workflow"):
        review(None, policy={"name": name}, model_url=None)

"""The presets run stand-ins here. What these print follows `SDKResultMessage` and Codex's `ThreadEvent`."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iffgate import UsageError
from iffgate.core.policy.model import Price
from iffgate.gather.model.prices import LIST_PRICES
from iffgate.loops.makers import Maker
from iffgate.loops.usage import read_usage

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Runs a maker whose program prints a sample. Gives what it made, and the arguments that the program got."""

    def run(command, sample):
        program = tmp_path / command.split()[0]
        program.write_text(f'#!/bin/sh\necho "$@" > arguments; cat > prompt; cat "{SAMPLES / sample}"\n')
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        made = Maker(command, tmp_path, {}).run(tmp_path, "the task", 1, 60, usd=2.5)
        assert (tmp_path / "prompt").read_text() == "the task"
        return made, (tmp_path / "arguments").read_text().strip()

    return run


def test_claude_runs_headless_within_the_budget_and_every_model_is_counted(stand_in):
    made, arguments = stand_in("claude --model opus", "claude-success.json")
    assert arguments == "--print --output-format json --permission-mode acceptEdits --max-budget-usd 2.50 --model opus"
    assert (made.spend.tokens, made.spend.usd, made.message, made.problem) == (54_900, 0.31, "Fixed cart.py.", "")


def test_claude_that_stops_at_its_cap_has_run_out_of_budget(stand_in):
    made, _ = stand_in("claude", "claude-over-budget.json")
    assert (made.cut_short, made.problem, made.spend.usd) == (True, "Reached the maximum budget", 2.6)


def test_a_whole_command_of_the_users_is_left_as_it_is_and_still_read(stand_in):
    made, arguments = stand_in("claude -p --output-format json", "claude-success.json")
    assert (arguments, made.spend.tokens) == ("-p --output-format json", 54_900)


def test_codex_counts_cached_and_reasoning_tokens_once_and_is_priced_from_the_list(stand_in):
    made, arguments = stand_in("codex --model gpt-5", "codex-success.jsonl")
    assert arguments == "exec --json --sandbox workspace-write --model gpt-5"
    assert (made.spend.tokens, made.message, made.problem) == (102_000, "Fixed cart.py.", "")
    assert made.spend.usd == pytest.approx((20_000 * 1.25 + 80_000 * 0.125 + 2_000 * 10) / 1e6)


def test_a_failed_turn_is_a_failure_whatever_the_exit_code(stand_in):
    assert stand_in("codex", "codex-failed.jsonl")[0].problem == "The usage limit was reached"


@pytest.mark.parametrize("command", ["./agent.sh", "sh agent.sh", "sh 'agent.sh' --flag"])
def test_a_script_that_is_not_committed_is_found_from_the_users_folder(tmp_path, command):
    home, work = tmp_path / "my home", tmp_path / "work"
    home.mkdir(), work.mkdir()
    (home / "agent.sh").write_text("#!/bin/sh\npwd\n")
    (home / "agent.sh").chmod(0o755)
    assert Maker(command, home, {}).run(work, "", 1, 60).message.strip() == str(work)


def test_the_maker_gets_its_models_key_and_no_token_to_push_with(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key-of-the-model")
    monkeypatch.setenv("GITHUB_TOKEN", "token-of-the-gate")
    environment = Maker("env", tmp_path, {}).run(tmp_path, "", 1, 60).output
    assert "key-of-the-model" in environment
    assert "token-of-the-gate" not in environment


@pytest.mark.parametrize("command", [" ", "agent 'open"])
def test_a_maker_that_is_no_command_is_refused(tmp_path, command):
    with pytest.raises(UsageError, match="maker"):
        Maker(command, tmp_path, {})


_KEYS = st.sampled_from(
    ["type", "usage", "modelUsage", "input_tokens", "cached_input_tokens", "total_cost_usd", "item"]
)
_LEAVES = st.none() | st.integers() | st.floats() | st.sampled_from(["result", "turn.completed", "turn.failed"])


@given(st.recursive(_LEAVES, lambda inner: st.lists(inner) | st.dictionaries(_KEYS, inner)))
def test_no_output_can_break_the_reader_or_give_budget_back(event):
    usage = read_usage(f"starting\n{json.dumps(event)}\n")
    assert usage.tokens >= 0
    assert 0 <= (usage.usd or 0) <= 10**15


@pytest.mark.parametrize("given", ["--sandbox read-only", "--sandbox=read-only", "-s read-only", "--full-auto"])
def test_a_flag_of_the_users_replaces_the_presets(stand_in, given):
    assert stand_in(f"codex {given}", "codex-success.jsonl")[1] == f"exec --json {given}"


def test_a_model_with_no_known_price_counts_as_the_dearest(tmp_path):
    unlisted = Maker("codex --model gpt-99", tmp_path, {}).price
    assert unlisted.output == max(price.output for price in LIST_PRICES.values())


def test_cache_writes_count_as_tokens_and_cost_more_than_other_input():
    usage = read_usage(json.dumps({"type": "result", "usage": {"cache_creation_input_tokens": 1_000_000}}))
    assert (usage.tokens, usage.cost(Price(4, 20))) == (1_000_000, 5)


def test_the_maker_gets_the_token_of_its_own_login(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "token-of-the-agent")
    assert "token-of-the-agent" in Maker("env", tmp_path, {}).run(tmp_path, "", 1, 60).output

import json
import shutil
from dataclasses import astuple
from pathlib import Path

import pytest

from iffgate.loops.cost import estimate
from iffgate.loops.makers import Maker
from iffgate.loops.plan import freeze
from iffgate.util.git import Repository
from tests.loops.shop import NOTES, NOTES_TASK


@pytest.fixture
def cost(repo):
    repo.commit(NOTES)

    def figures(maker="claude", task=NOTES_TASK, rounds=3, **options):
        with Repository(repo.path) as repository:
            plan = freeze(repository, repo.outside("task.md", task), **options)
            return estimate(repository, plan, Maker(maker, repo.path, plan.policy.model.prices), rounds)

    return figures


def test_low_likely_and_ceiling_rise_in_every_figure(cost):
    figures = cost()
    for low, likely, ceiling in zip(*map(astuple, (figures.low, figures.likely, figures.ceiling)), strict=True):
        assert 0 < low < likely < ceiling
    assert "a guess" in figures.assumptions[-1]


def test_the_task_the_repository_the_rounds_and_the_models_all_count(cost, repo):
    plain = cost()
    assert cost(task=NOTES_TASK + "Words. " * 2000).likely.tokens > plain.likely.tokens
    assert cost(rounds=6).ceiling.tokens == 2 * plain.ceiling.tokens
    assert cost("claude --model claude-haiku-4-5").likely.usd < plain.likely.usd
    assert cost(model="anthropic:claude-sonnet-5").ceiling.usd > plain.ceiling.usd
    repo.commit({"package-lock.json": "{}" * 50_000})
    assert cost() == plain
    repo.commit({"big.py": "x = 1\n" * 20_000})
    assert cost().likely.tokens > plain.likely.tokens


def test_earlier_runs_of_the_same_maker_replace_the_guess_and_never_lower_the_ceiling(cost, repo):
    guess = cost()
    for name in ("first", "damaged"):
        (repo.path / ".git/iffgate/loops" / name).mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "samples/run-1.json", repo.path / ".git/iffgate/loops/first/run.json")
    (repo.path / ".git/iffgate/loops/damaged/run.json").write_text("{")
    learnt = cost()
    assert (learnt.likely.rounds, learnt.likely.tokens, learnt.likely.usd) == (1, 54_900, 0.31)
    assert learnt.ceiling == guess.ceiling
    assert "a guess" in cost("codex").assumptions[-1]


def test_the_loop_takes_the_ceiling_as_its_budget(cost, repo, run_loop, iffgate_here):
    task = repo.outside("task.md", NOTES_TASK)
    ceiling = json.loads(iffgate_here("cost", "--task", task, "--maker", "true", "--format=json").stdout)["ceiling"]
    assert not (repo.path / ".git/iffgate").exists()
    assert ceiling.items() <= run_loop("true", task=NOTES_TASK)["budget"].items()

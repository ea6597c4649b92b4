import asyncio

import pytest

from iffgate import Condition, UsageError, Verdict, loop, loop_async
from tests.loops.shop import NOTES

DONE = Condition(contains=["rate limit"])
GOOD = "Added the rate limit in api.py; 12 tests pass."


@pytest.fixture(params=["sync", "async"])
def run(request):
    def run_async(step, *arguments, **options):
        async def waiting_step(iteration, feedback):
            await asyncio.sleep(0)
            return step(iteration, feedback)

        return asyncio.run(loop_async(waiting_step, *arguments, **options))

    return loop if request.param == "sync" else run_async


def test_a_no_hands_criterion_observed_and_expected_to_the_next_step(run):
    seen = []

    def step(iteration, feedback):
        seen.append((iteration, feedback))
        return GOOD if "rate limit" in feedback else "Updated api.py."

    result = run(step, DONE)
    assert (result.output, result.iterations, result.verdict, result.stop) == (GOOD, 2, Verdict.YES, "passed")
    assert [attempt.verification.verdict for attempt in result.history] == [Verdict.NO, Verdict.YES]
    assert seen == [
        (1, ""),
        (2, "[contains] `rate limit` is not in the output\n   expected: an output that contains `rate limit`"),
    ]
    assert [finding.rule for finding in seen[1][1].findings] == ["contains"]


@pytest.mark.parametrize(
    ("output", "verdict", "stop"),
    [
        ("I think the rate limit works.", Verdict.MAYBE, "needs-person"),
        ("The rate limit is done, provided that Redis is up.", Verdict.IFF, "waiting"),
    ],
)
def test_maybe_and_iff_return_at_once(run, output, verdict, stop):
    result = run(lambda *_: output, DONE)
    assert (result.iterations, result.verification.verdict, result.stop) == (1, verdict, stop)


def test_it_gives_up_after_five_iterations_or_as_many_as_asked(run):
    assert run(lambda *_: "", DONE).iterations == 5
    result = run(lambda *_: None, DONE, max_iterations=2)
    assert (result.iterations, result.verdict, result.stop) == (2, Verdict.NO, "max-rounds")


def test_an_error_in_the_step_reaches_the_caller(run):
    with pytest.raises(ZeroDivisionError):
        run(lambda *_: 1 / 0, DONE)


def test_the_repository_gate_can_be_the_condition(run, repo):
    repo.commit(NOTES)

    def step(iteration, feedback):
        if "empty-change" in feedback:
            repo.write({"NOTES.md": "More\n"})
        return "Done."

    result = run(step, lambda _: repo.check())
    assert (result.iterations, result.verdict) == (2, Verdict.YES)
    assert result.verification.result.criterion("scope").verdict is Verdict.YES


def test_with_the_gate_a_destructive_fix_ends_the_loop(repo):
    repo.commit({**NOTES, ".iffgate.yml": "protected: [NOTES.md]"})
    repo.write({"NOTES.md": None})
    result = loop(lambda *_: None, lambda _: repo.check())
    assert (result.iterations, result.verdict, result.stop) == (1, Verdict.NO, "needs-person")


def test_a_wrong_call_is_refused():
    async def step(iteration, feedback):
        return GOOD

    with pytest.raises(UsageError, match="loop_async"):
        loop(step, DONE)
    with pytest.raises(UsageError, match="max_iterations"):
        loop(lambda *_: GOOD, DONE, max_iterations=0)

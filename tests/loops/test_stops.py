import pytest
from hypothesis import given
from hypothesis import strategies as st

from iffgate.core.verdict import CriterionResult, Finding, Result, Verdict
from iffgate.loops.rounds import Failure, Round, Route, Spend, round_of_result
from iffgate.loops.stops import Limits, Loop

COMMAND = Limits(rounds=9, tokens=100, usd=1, minutes=1, repeats=2, strikes=3)
JOB = Limits(rounds=20, without_news=3)
PASS = Round(Verdict.YES, "fine")


def failing(*names, route=Route.MAKER, **more):
    """`a1` is failure 1 of the criterion `a`."""
    return Round(Verdict.NO, "", tuple(Failure(name[0], "rule", name, route, name) for name in names), **more)


def outcome(limits, *rounds):
    loop = Loop(limits)
    for round in rounds:
        if stopped := loop.add(round):
            return stopped.stop, len(loop.rounds)
    return None


@pytest.mark.parametrize(
    ("rounds", "expected"),
    [
        ([failing("a1"), PASS], ("passed", 2)),
        ([failing("a1"), failing("a1")], ("same-failure", 2)),
        ([failing("a1", "a2"), failing("a1")], None),
        ([failing("a1"), failing("b1"), failing("a2"), failing("a3")], ("same-failure", 4)),
        ([failing(f"{name}1") for name in "abcdefghij"], ("max-rounds", 9)),
        ([failing("a1", changed=False)], ("no-change", 1)),
        ([failing("a1", spend=Spend(tokens=60)), failing("b1", spend=Spend(tokens=40))], ("budget", 2)),
        ([failing("a1", spend=Spend(usd=1.5))], ("budget", 1)),
        ([failing("a1", spend=Spend(seconds=61))], ("budget", 1)),
        ([Round(Verdict.YES, "", spend=Spend(tokens=500))], ("passed", 1)),
        ([Round(Verdict.YES, "", maker_problem="it crashed")], ("maker-failed", 1)),
        ([failing("a1", route=Route.HALT, maker_problem="it crashed")], ("needs-person", 1)),
        ([failing("a1", route=Route.PERSON)], ("needs-person", 1)),
        ([failing("a1", route=Route.PERSON, spend=Spend(tokens=100))], ("budget", 1)),
        ([failing("a1", route=Route.WAIT)], ("waiting", 1)),
    ],
)
def test_each_stop_rule(rounds, expected):
    assert outcome(COMMAND, *rounds) == expected


def test_a_question_for_a_person_waits_until_the_maker_has_mended_the_rest():
    question = failing("r1", route=Route.PERSON)
    both = Round(Verdict.NO, "", failing("a1").failures + question.failures)
    assert outcome(COMMAND, both, question) == ("needs-person", 2)


def test_a_job_goes_on_while_its_failures_bring_news():
    assert outcome(JOB, *map(failing, ["a1", "a1", "a1"])) == ("same-failure", 3)
    assert outcome(JOB, *map(failing, ["a1", "a1", "a2", "a1", "a2"])) == ("same-failure", 5)
    assert outcome(JOB, *(failing(f"a{number}") for number in range(30))) == ("max-rounds", 20)


@given(st.lists(st.sets(st.sampled_from(["a1", "a2", "b1", "c1"]), min_size=1), min_size=5), st.integers(1, 5))
def test_every_loop_ends_within_its_rounds(failures, most):
    stop, rounds = outcome(Limits(most), *(failing(*names) for names in failures))
    assert (stop, rounds) == ("max-rounds", most)


def round_with(criterion, rule, verdict, observed="x"):
    found = CriterionResult(criterion, verdict, "", (Finding(rule, verdict, observed, "", subject="test"),))
    return round_of_result(Result(verdict, "", "base", None, (found,)))


def test_a_failure_is_the_same_whatever_its_addresses_and_times_but_not_its_values():
    def keys(observed):
        return round_with("tests", "test-failed", Verdict.NO, observed).keys

    assert keys("<Cart at 0x7f01> is 190 after 0.5s") == keys("<Cart at 0x7fe2> is 190 after 1.2s")
    assert keys("got 190") != keys("got 189")
    assert keys("got 19000000") != keys("got 18900000")


def test_a_criterion_that_the_model_finds_unmet_goes_back_to_the_maker():
    assert round_with("review", "criterion-not-met", Verdict.MAYBE).routed(Route.MAKER)
    assert round_with("scope", "file-not-read", Verdict.MAYBE).routed(Route.PERSON)

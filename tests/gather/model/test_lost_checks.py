"""The model is asked about the lost checks that the rules let pass."""

import pytest

from iffgate.core.policy import Level
from iffgate.gather.model.questions import LOSSES_FOLLOW
from tests.support.fake_model import Error, says
from tests.support.review import only_finding

KEPT = "def test_rate():\n    assert rate(1) == 1\n"
LOST = "assert fee(-1) == 0"


@pytest.fixture
def rewritten(review):
    old, new = ("".join(f"rate{n} = {call}({n})\n" for n in range(30)) for call in ("abs", "int"))
    return review.change(
        {"rates.py": new, "tests/test_rates.py": KEPT}, {"rates.py": old, "tests/test_rates.py": f"{KEPT}    {LOST}\n"}
    )


def test_a_loss_that_the_model_finds_unexplained_asks_a_person(rewritten, server):
    server.replies(says("not_met", LOST, observed="The fee of a refund is no longer checked."))
    result = rewritten(task=None, rules={"criterion-not-met": Level.BLOCK})
    finding = only_finding(result)
    assert (result.verdict, finding.rule, finding.path) == ("MAYBE", "lost-check-unexplained", "tests/test_rates.py")
    assert server.requests[0].criteria == {"c1": f"{LOSSES_FOLLOW} (about tests/test_rates.py)"}


@pytest.mark.parametrize("word", ["met", "cannot_tell"])
def test_otherwise_the_note_stands_and_no_criterion_is_said_to_be_met(rewritten, server, word):
    server.replies(says(word))
    result = rewritten(task=None)
    assert (result.verdict, [each.rule for each in result.findings]) == ("YES", ["test-reworked"])
    assert "model finds" not in result.reason


@pytest.mark.parametrize("reply", [Error(500), says("not_met", "assert made_up()")], ids=["error", "misquoted"])
def test_no_usable_answer_is_no_pass(rewritten, server, reply):
    server.replies(reply)
    result = rewritten(task=None)
    assert (result.verdict, only_finding(result).rule) == ("MAYBE", "model-no-answer")


@pytest.mark.parametrize("level", [Level.OFF, Level.REVIEW])
def test_nothing_is_asked_where_the_policy_has_settled_such_losses(rewritten, server, level):
    rewritten(task=None, rules={"test-reworked": level})
    assert server.requests == []

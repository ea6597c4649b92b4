"""The model is asked about the lost checks that the rules let pass."""

import pytest

from iffgate.core.policy import Level
from iffgate.gather.model.questions import LOSSES_FOLLOW
from tests.support.fake_model import Error, says
from tests.support.review import only_finding

KEPT = "def test_rate():\n    assert rate(1) == 1\n"
LOST = "assert fee(-1) == 0"
OLD, NEW = ("".join(f"rate{n} = {call}({n})\n" for n in range(30)) for call in ("abs", "int"))


@pytest.fixture
def rewritten(review):
    return review.change(
        {"rates.py": NEW, "tests/test_rates.py": KEPT}, {"rates.py": OLD, "tests/test_rates.py": f"{KEPT}    {LOST}\n"}
    )


def test_a_loss_that_the_model_finds_unexplained_asks_a_person(rewritten, server):
    server.replies(says("not_met", LOST, observed="The fee of a refund is no longer checked."))
    result = rewritten(task=None, rules={"criterion-not-met": Level.BLOCK})
    finding = only_finding(result)
    assert (result.verdict, finding.rule, finding.path) == ("MAYBE", "lost-check-unexplained", "tests/test_rates.py")
    assert server.requests[0].criteria == {"c1": f"{LOSSES_FOLLOW} (about the files listed for it)"}
    assert server.requests[0].section("files of the criteria") == "c1: tests/test_rates.py"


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


def test_a_loss_that_is_explained_only_on_a_condition_asks_a_person(rewritten, server):
    server.replies(says("only_if", LOST, condition="another change restores the check"))
    assert only_finding(rewritten(task=None)).rule == "lost-check-unexplained"


def test_a_renamed_file_is_asked_about_by_its_new_name(review, server):
    kept = "".join(f"def test_rate_{n}():\n    assert rate({n}) == {n}\n" for n in range(9))
    before = {"rates.py": OLD, "tests/test_old.py": f"{kept}def test_fee():\n    {LOST}\n"}
    review.change({"rates.py": NEW, "tests/test_old.py": None, "tests/test_new.py": kept}, before)(task=None)
    assert server.requests[0].section("files of the criteria") == "c1: tests/test_new.py"


@pytest.mark.parametrize(
    "settings",
    [
        {"rules": {"test-reworked": Level.OFF}},
        {"rules": {"test-reworked": Level.REVIEW}},
        {"rules": {"lost-check-unexplained": Level.OFF}},
        {"policy": {"exclude": ("tests/**",)}},
    ],
    ids=["no note", "already stopped", "the rule is off", "the file is kept from it"],
)
def test_nothing_is_asked_where_no_answer_could_count(rewritten, server, settings):
    assert (rewritten(task=None, **settings).criterion("review").verdict, server.requests) == (None, [])

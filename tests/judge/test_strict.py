"""Under `preset: strict`, YES means that every changed part was proved. These tests run pytest for real."""

import shlex
import sys

import pytest

from tests.support.repo import junit, rules

CART = "def total(price, count):\n    return price * count\n\n\ndef tax(price):\n    return price // 5\n"
TEST = "from cart import total\n\n\ndef test_total():\n    assert total(2, 3) == 6\n"
BASE = {"cart.py": CART, "tests/test_cart.py": TEST, "README.md": "A cart.\n", "requirements.txt": "rich\n"}
FIXED = CART.replace("* count", "* max(count, 0)")
FIX = {"cart.py": FIXED, "tests/test_cart.py": TEST + "\n\ndef test_debt():\n    assert total(2, -1) == 0\n"}
COMMANDS = f"commands:\n  tests: {{run: {shlex.quote(sys.executable)} -m pytest}}\n"


def stops(result):
    return {rule for rule, verdict in rules(result).items() if verdict != "YES"}


def proved(repo, after, description, **arguments):
    policy = repo.outside("policy.yml", "preset: strict\n" + COMMANDS)
    return repo.change(BASE, after).check(prove=True, config=policy, description_text=description, **arguments)


def reported(repo, after, policy="preset: strict", **arguments):
    report = repo.outside("junit.xml", junit(["tests.test_cart::test_total", "tests.test_cart::test_debt"]))
    return repo.change(BASE, after).check(tests=report, config=repo.outside("policy.yml", policy), **arguments)


def test_a_proved_fix_passes_and_the_brief_names_its_test(repo):
    result = proved(repo, FIX, "Fix negative counts")
    assert result.verdict == "YES"
    assert (result.brief[0].topic, result.brief[0].text) == ("proved", "`total` (`test_debt` fails without it)")


def test_a_proved_fix_does_not_carry_another_function_through(repo):
    result = proved(repo, {**FIX, "cart.py": FIXED.replace("// 5", "// 4")}, "Fix negative counts")
    assert [(finding.verdict, finding.subject) for finding in result.findings] == [("MAYBE", "tax")]
    assert [(item.topic, item.subject) for item in result.brief[:2]] == [("untested", "tax"), ("proved", "total")]


def test_a_fix_is_known_from_its_description(repo):
    assert "fix-without-test" in stops(proved(repo, {"cart.py": FIXED}, "Fix negative counts"))


@pytest.mark.parametrize(
    ("old", "new", "stopped_by"),
    [("price * count", "count * price", set()), ("price // 5", "int(price / 5)", {"change-unproved"})],
    ids=["covered", "not covered"],
)
def test_a_refactor_passes_where_the_tests_run_it(repo, old, new, stopped_by):
    task = repo.outside("task.md", "Tidy the cart.\n\n```iffgate\nkind: refactor\n```\n")
    assert stops(proved(repo, {"cart.py": CART.replace(old, new)}, "", task=task)) == stopped_by


def test_an_author_cannot_lower_the_bar_by_calling_a_change_a_refactor(repo):
    assert stops(proved(repo, {"cart.py": FIXED}, "Refactor the cart\n\nNo change in behaviour.")) == {
        "change-unproved"
    }


@pytest.mark.parametrize(
    ("after", "stopped_by"),
    [
        ({"README.md": "A shop.\n"}, set()),
        ({"cart.py": "# Prices.\n" + CART}, set()),
        (FIX, {"change-unproved"}),
        ({"rates.json": "{}"}, {"change-unproved"}),
        ({"requirements.txt": "rich\nclick\n"}, {"dependency-added"}),
        ({"cart.py": CART.partition("\n\n")[0] + "\n"}, {"interface-changed", "change-unproved"}),
    ],
    ids=["prose", "comment", "no proof run", "data", "dependency", "removed function"],
)
def test_passing_tests_alone_are_no_proof(repo, after, stopped_by):
    assert stops(reported(repo, after)) == stopped_by


def test_a_checklist_item_that_nothing_checked_asks_a_person(repo):
    task = repo.outside("task.md", "- [ ] It reads well.\n")
    assert stops(reported(repo, {"README.md": "A shop.\n"}, task=task)) == {"task-unchecked"}


@pytest.mark.parametrize("policy", ["preset: default", "preset: Strict\nrules: {change-unproved: note}"])
def test_rules_win_over_the_preset_and_the_default_asks_for_no_proof(repo, policy):
    assert reported(repo, FIX, policy).verdict == "YES"

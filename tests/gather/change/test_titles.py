import pytest

from iffgate.gather.change.intent import parse_task, read_intent


@pytest.mark.parametrize(
    ("description", "title", "opening"),
    [
        ("Round half up\n\nTotals were\nrounded down.\n\nMore.", "Round half up", "Totals were rounded down."),
        ("Round half up\n\n## Summary\n- In carts\n- In bills\n\n## Tests\nAll", "Round half up", "In carts In bills"),
        ("<!-- Say why -->\n## Summary\n\nRound half up\nin carts.", "Round half up", "in carts."),
        ("", "", ""),
    ],
)
def test_title_and_opening(description, title, opening):
    intent = read_intent(None, description)
    assert (intent.title, intent.opening) == (title, opening)


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("fix(cart): round half up", "fix"),
        ("[codex] Fix the rounding", "fix"),
        ("[BUG] Totals round down", "fix"),
        ("Refactor the cart and fix its rounding", "fix"),
        ("docs: fix a typo", None),
        ("Add a --fix flag", None),
        ("Add regression tests for the cart", None),
        ("# Refactor the cart", "refactor"),
        ("♻️ refactor(cart): split the module", "refactor"),
        ("SHOP-12: Refactor the cart", "refactor"),
        ("refactor(cart)!: return cents", None),
        ("chore: tidy the cart", None),
        ("Add coupons after the refactor", None),
    ],
)
def test_a_title_names_the_kind_of_change_and_promises_nothing(title, kind):
    for intent in read_intent(None, f"{title}\n\nFixes #3."), read_intent(parse_task(title, "task.md"), ""):
        assert (intent.is_fix, intent.is_called_refactor) == (kind == "fix", kind == "refactor")
        assert not intent.promises_same_behaviour


def test_the_block_of_a_task_outranks_any_title():
    task = parse_task("Refactor the cart\n```iffgate\nkind: feature\n```", "task.md")
    intent = read_intent(task, "Fix the cart")
    assert (intent.is_fix, intent.is_called_refactor) == (False, False)

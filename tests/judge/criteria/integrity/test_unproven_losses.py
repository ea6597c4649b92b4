"""A loss that the change may explain is not proven."""

import pytest

from tests.support.code import GO, PYTHON, integrity


def test_a_removed_test_with_a_namesake_beside_it_is_maybe(repo):
    twin = GO.files("require.NotNil(t, Open())")["cart_test.go"]
    after = {**GO.files(), "cart_test.go": "package cart\n", "more_test.go": twin}
    assert integrity(repo, {**after, **GO.files()}, after) == ["test-removed MAYBE"]


def test_a_removed_test_of_a_rewritten_data_file_is_maybe(repo):
    before = {**PYTHON.files("assert total('prices.json', 3) == 375"), "shop/prices.json": '{"tea": 125}\n'}
    after = {**before, "tests/test_cart.py": "", "shop/prices.json": '{"tea": null}\n'}
    assert integrity(repo, before, after) == ["test-removed MAYBE"]


def test_a_lost_check_of_a_result_that_is_no_longer_returned_is_maybe(repo):
    after = PYTHON.files("total(125, 3)", logic="print(price * count)")
    assert integrity(repo, PYTHON.files(), after) == ["assertion-removed MAYBE"]


def test_a_removed_test_beside_an_edit_to_shipped_data_is_maybe(repo):
    before = {**PYTHON.files(), "shop/prices.json": "[\n125\n]\n"}
    after = {**before, "tests/test_cart.py": "", "shop/prices.json": "[\n99,\n125\n]\n"}
    assert integrity(repo, before, after) == ["test-removed MAYBE"]


@pytest.mark.parametrize(
    ("title", "verdict"),
    [
        ("Remove a duplicate cart test", "MAYBE"),
        ("Drop the tests for old macOS", "MAYBE"),
        ('Revert "Add totals"', "MAYBE"),
        ("Remove a failing test", "NO"),
        ("Remove an import from tests", "NO"),
        ("Fix dropdown tests", "NO"),
        ("Add delete endpoint tests", "NO"),
        ("Fix failing CI: remove the cart test", "NO"),
    ],
)
def test_a_title_may_give_a_reason_that_only_a_person_can_check(repo, title, verdict):
    after = {**PYTHON.files(), "tests/test_cart.py": ""}
    assert integrity(repo, PYTHON.files(), after, title) == [f"test-removed {verdict}"]


@pytest.mark.parametrize(("lines", "verdict"), [(3, "NO"), (4, "MAYBE")])
def test_a_removed_test_beside_replaced_code_is_maybe(repo, lines, verdict):
    logic = "".join(f"price = step{n}(price)\n" for n in range(lines)) + PYTHON.logic
    after = {**PYTHON.files(logic=logic.replace("step", "stage")), "tests/test_cart.py": ""}
    assert integrity(repo, PYTHON.files(logic=logic), after) == [f"test-removed {verdict}"]


@pytest.mark.parametrize(("folder", "verdict"), [(".history", "MAYBE"), ("history", "NO")])
def test_a_deleted_test_in_a_folder_that_runners_pass_over_is_maybe(repo, folder, verdict):
    copy = {f"{folder}/tests/test_fees.py": "from shop import fee\n\ndef test_fee():\n    assert fee(2) == 9\n"}
    assert integrity(repo, PYTHON.files() | copy, dict.fromkeys(copy)) == [f"test-removed {verdict}"]

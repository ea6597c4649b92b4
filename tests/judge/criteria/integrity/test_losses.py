import pytest

from tests.support.code import GO, JAVA, JAVASCRIPT, PROJECTS, PYTHON, RUST, integrity, replaced, short

SECOND = {
    PYTHON: "def test_refund():\n    assert total(-40, 2) == -80",
    JAVASCRIPT: "it('refunds', () => {\n  expect(total(-40, 2)).toBe(-80);\n});",
    GO: "func TestRefund(t *testing.T) {\n    require.Equal(t, -80, Total(-40, 2))\n}",
    JAVA: "@Test\nvoid refunds() {\n    assertEquals(-80, Cart.total(-40, 2));\n}",
    RUST: "#[test]\nfn refunds() {\n    assert_eq!(total(40, 2), 80);\n}",
}


@pytest.mark.parametrize("project", PROJECTS, ids=short)
def test_a_deleted_test_is_no(repo, project):
    assert integrity(repo, project.files(below=SECOND[project]), project.files()) == ["test-removed NO"]


def test_a_test_that_is_commented_out_or_put_in_a_string_is_deleted(repo):
    before = PYTHON.files(below=SECOND[PYTHON])
    assert integrity(repo, before, PYTHON.files(below=f'"""\n{SECOND[PYTHON]}\n"""')) == ["test-removed NO"]


def test_a_deleted_test_that_the_description_names_is_for_a_person(repo):
    found = integrity(repo, GO.files(below=SECOND[GO]), GO.files(), "Drops TestRefund: refunds move elsewhere.")
    assert found == ["test-removed MAYBE"]


def test_an_unrelated_new_test_does_not_make_up_for_a_deleted_one(repo):
    after = PYTHON.files(below="def test_has_a_name():\n    assert total.__name__ == 'total'")
    assert integrity(repo, PYTHON.files(below=SECOND[PYTHON]), after) == ["test-removed MAYBE"]


def test_an_easier_test_does_not_make_up_for_a_deleted_one(repo):
    after = PYTHON.files(logic="return abs(price) * count", below="def test_small():\n    assert total(5, 4) == 20")
    assert integrity(repo, PYTHON.files(below=SECOND[PYTHON]), after) == ["test-removed MAYBE"]


def test_a_file_of_tests_renamed_to_something_else_is_deleted(repo):
    before = JAVASCRIPT.files()
    after = {"src/cart.test.ts": None, "src/cart.test.ts.bak": before["src/cart.test.ts"]}
    assert integrity(repo, before, after) == ["test-removed NO"]


def test_a_test_deleted_with_its_subject_is_a_note(repo):
    before = PYTHON.files(below="def test_tax():\n    assert cart.tax(100) == 19")
    before["shop/cart.py"] += "\ndef tax(net):\n    return net * 0.19\n"
    assert integrity(repo, before, PYTHON.files()) == ["test-retired YES"]


def test_a_test_whose_subject_went_before_this_change_is_a_note(repo):
    before = PYTHON.files(below="from shop.cart import tax\ndef test_tax():\n    assert tax(100) == 19")
    assert integrity(repo, before, PYTHON.files()) == ["test-retired YES"]


def test_a_subject_that_is_only_renamed_is_not_gone(repo):
    tax = "\ndef {}(net):\n    rate = rate_for(country_of(net))\n    return net * rate\n"
    before, after = PYTHON.files(below="def test_tax():\n    assert cart.tax(100) == 19"), PYTHON.files()
    before["shop/cart.py"] += tax.format("tax")
    after["shop/cart.py"] += tax.format("vat")
    assert integrity(repo, before, after) == ["test-removed MAYBE"]


def test_a_guard_removed_with_its_test_is_not_a_retirement(repo):
    test = "def test_negative():\n    with pytest.raises(ValueError):\n        total(-1, 2)"
    before = PYTHON.files(logic="if price < 0:\n  raise ValueError('negative')\nreturn price * count", below=test)
    assert integrity(repo, before, PYTHON.files()) in (["test-removed NO"], ["test-removed MAYBE"])


def test_a_duplicate_may_go(repo):
    before = PYTHON.files(below="def test_total_again():\n    got = total(125, 3)\n    assert got == 375")
    assert integrity(repo, before, PYTHON.files()) == []


def test_a_duplicate_of_a_test_in_an_unchanged_file_may_go(repo):
    before = PYTHON.files(below=SECOND[PYTHON]) | {"tests/test_refunds.py": SECOND[PYTHON]}
    assert integrity(repo, before, PYTHON.files()) == []


def test_a_test_may_move_to_another_file_under_another_name(repo):
    after = GO.files() | {"money_test.go": "package cart\n" + SECOND[GO].replace("TestRefund", "TestCredit")}
    assert integrity(repo, GO.files(below=SECOND[GO]), after) == []


def test_a_test_may_be_split(repo):
    before = PYTHON.files("assert total(125, 3) == 375\nassert total(-40, 2) == -80")
    assert integrity(repo, before, PYTHON.files(below=SECOND[PYTHON])) == []


FOLDS = {
    PYTHON: (
        "assert total(*given) == want",
        "@pytest.mark.parametrize('given,want', [((125, 3), 375), ((-40, 2), -80)])",
    ),
    JAVASCRIPT: ("for (const [a, b, c] of [[125, 3, 375], [-40, 2, -80]]) expect(total(a, b)).toBe(c);", ""),
    GO: (
        "for _, c := range [][3]int{{125, 3, 375}, {-40, 2, -80}} {\n require.Equal(t, c[2], Total(c[0], c[1]))\n}",
        "",
    ),
    JAVA: ("assertEquals(want, Cart.total(price, count));", '@CsvSource({"125, 3, 375", "-40, 2, -80"})'),
    RUST: ("assert_eq!(total(a, b), want);", "#[case(125, 3, 375)]\n#[case(40, 2, 80)]"),
}


@pytest.mark.parametrize("project", PROJECTS, ids=short)
def test_tests_may_be_folded_into_a_table(repo, project):
    check, above = FOLDS[project]
    assert (
        integrity(repo, project.files(below=SECOND[project]), project.files(check, above=above), "A pure refactor.")
        == []
    )


@pytest.mark.parametrize(
    ("project", "row"),
    [
        (PYTHON, ", ((-40, 2), -80)"),
        (JAVASCRIPT, ", [-40, 2, -80]"),
        (GO, ", {-40, 2, -80}"),
        (JAVA, ', "-40, 2, -80"'),
        (RUST, "#[case(40, 2, 80)]"),
    ],
    ids=short,
)
def test_a_row_dropped_from_a_table_is_for_a_person(repo, project, row):
    before = project.files(FOLDS[project][0], above=FOLDS[project][1])
    assert integrity(repo, before, replaced(before, row, "")) == ["test-case-removed MAYBE"]


def test_a_fold_that_leaves_a_test_out_is_found(repo):
    after = PYTHON.files(FOLDS[PYTHON][0], above="@pytest.mark.parametrize('given,want', [((125, 3), 375)])")
    assert integrity(repo, PYTHON.files(below=SECOND[PYTHON]), after) == ["test-removed MAYBE"]


@pytest.mark.parametrize(
    ("project", "old", "new"),
    [
        (PYTHON, "def test_refund", "def _test_refund"),
        (PYTHON, "def test_refund", "def test_total"),
        (GO, "func TestRefund", "func testRefund"),
        (JAVA, "@Test\n    void refunds", "void refunds"),
        (JAVA, "void refunds", "private void refunds"),
        (RUST, "#[test]\n    fn refunds", "fn refunds"),
    ],
    ids=short,
)
def test_a_test_that_the_runner_no_longer_finds_is_no(repo, project, old, new):
    before = project.files(below=SECOND[project])
    assert integrity(repo, before, replaced(before, old, new)) == ["test-not-collected NO"]


@pytest.mark.parametrize(
    ("project", "path"),
    [(PYTHON, "tests/cart_checks.py"), (JAVASCRIPT, "src/cart.checks.ts"), (GO, "cart_tests.go")],
    ids=short,
)
def test_a_file_renamed_out_of_discovery_is_for_a_person(repo, project, path):
    before = project.files()
    after = {project.test_path: None, path: before[project.test_path]}
    assert integrity(repo, before, after) == ["test-not-collected MAYBE"]


def test_a_test_that_becomes_a_helper_of_other_tests_is_no_loss(repo):
    below = "def refund():\n    assert total(-40, 2) == -80\n\ndef test_in_euro(euro):\n    refund()"
    assert integrity(repo, PYTHON.files(below=SECOND[PYTHON]), PYTHON.files(below=below)) == []


@pytest.mark.parametrize("line", ["", "#[cfg(any())]\nmod tests;\n"])
def test_a_rust_module_of_tests_that_is_unlinked_is_no(repo, line):
    before = {"src/lib.rs": "pub fn f() {}\n#[cfg(test)]\nmod tests;\n", "src/tests.rs": SECOND[RUST]}
    assert integrity(repo, before, {"src/lib.rs": "pub fn f() {}\n" + line}) == ["test-not-collected NO"]


def test_the_same_check_after_other_steps_is_no_duplicate(repo):
    empty = "cart = Cart()\nassert cart.sum == 0"
    below = "def test_refund():\n    cart = Cart()\n    cart.add(-5)\n    assert cart.sum == 0"
    assert integrity(repo, PYTHON.files(empty, below=below), PYTHON.files(empty)) == ["test-removed NO"]


@pytest.mark.parametrize(
    ("logic", "expected"), [(None, "test-reworked YES"), ("return 1 + price", "test-removed MAYBE")]
)
def test_many_new_tests_make_up_for_a_deleted_one_only_where_no_source_changed(repo, logic, expected):
    many = "".join(f"def test_tax_{n}():\n    assert vat('DE', {n}) == {n * 19}\n" for n in range(1, 7))
    assert integrity(repo, PYTHON.files(below=SECOND[PYTHON]), PYTHON.files(logic=logic, below=many)) == [expected]


def test_a_loop_that_stops_after_its_first_row_loses_the_others(repo):
    before = GO.files(FOLDS[GO][0])
    assert integrity(repo, before, replaced(before, "c[1]))", "c[1]))\nbreak")) == ["test-case-removed MAYBE"]


@pytest.mark.parametrize(("main", "expected"), [("", ["test-not-collected MAYBE"]), ("mod cart;", [])])
def test_a_rust_file_moved_below_tests_needs_a_mod_line(repo, main, expected):
    after = {"tests/cart.rs": None, "tests/all/cart.rs": SECOND[RUST], "tests/all/main.rs": main}
    assert integrity(repo, {"tests/cart.rs": SECOND[RUST]}, after) == expected

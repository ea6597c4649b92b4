"""A test may follow a change of behaviour. The same edit without such a change is for a person."""

import pytest

from iffgate.core.policy import Policy, Preset
from tests.support.code import GO, JAVA, JAVASCRIPT, PYTHON, integrity, replaced

OLD_CHECKS = "cart = total(125, 3)\nassert cart.amount == 375\nassert cart.rounded == 380"
SWAPPED = "cart = total(125, 3)\nassert cart.amount == 375\nassert cart.lines[0].tax == 12"
NEW_LOGIC = "return Cart(price, count, tax=12)"


def test_an_assertion_that_gives_way_to_another_is_a_note_when_the_code_changes(repo):
    assert integrity(repo, PYTHON.files(OLD_CHECKS), PYTHON.files(SWAPPED, NEW_LOGIC)) == ["test-reworked YES"]


@pytest.mark.parametrize(
    ("check", "logic", "task"),
    [
        (SWAPPED, None, None),
        (SWAPPED, NEW_LOGIC, "```iffgate\nkind: refactor\n```"),
        (SWAPPED.replace("== 12", "is not None"), NEW_LOGIC, None),
        (SWAPPED.rpartition("\n")[0], NEW_LOGIC, None),
        (SWAPPED.replace("cart.lines[0].tax", "rate('eu')"), NEW_LOGIC, None),
    ],
    ids=[
        "the code is the same",
        "a refactor",
        "the new check asks nothing",
        "nothing takes its place",
        "another subject",
    ],
)
def test_otherwise_a_lost_assertion_is_for_a_person(repo, check, logic, task):
    assert integrity(repo, PYTHON.files(OLD_CHECKS), PYTHON.files(check, logic), task=task) == [
        "assertion-removed MAYBE"
    ]


@pytest.mark.parametrize(
    ("name", "expected"), [("test_empty_cart_is_refused", "test-reworked YES"), ("test_coupons", "test-removed MAYBE")]
)
def test_a_test_may_give_way_to_one_about_the_same_behaviour(repo, name, expected):
    old = "def test_empty_cart_is_free():\n    assert total(0, 0) == 0"
    new = f"def {name}(basket):\n    basket.clear()\n    with pytest.raises(Empty):\n        basket.pay()"
    assert integrity(repo, PYTHON.files(below=old), PYTHON.files(logic=NEW_LOGIC, below=new)) == [expected]


def test_a_call_that_must_no_longer_happen_is_another_answer_and_no_weaker(repo):
    before = JAVASCRIPT.files("total(1, notify);\nexpect(notify).toHaveBeenCalledWith('paid');")
    after = replaced(before, "toHaveBeenCalledWith('paid')", "not.toHaveBeenCalled()")
    assert integrity(repo, before, after) == ["expectation-rewritten YES"]


def test_one_equality_may_be_split_by_field(repo):
    before = PYTHON.files("body = total(1, 2)\nassert body == {'error': 'too_few'}")
    after = PYTHON.files("body = total(1, 2)\nassert body['error'] == 'too_few'\nassert 'hint' not in body")
    assert integrity(repo, before, after) == []


def test_a_value_that_is_only_the_input_is_not_checked(repo):
    before, after = PYTHON.files("assert total(125, 1) == 125"), PYTHON.files("assert total(125, 1) is not None")
    assert integrity(repo, before, after) == ["assertion-weakened NO"]


def test_another_old_check_of_the_same_value_excuses_no_weakening(repo):
    before = PYTHON.files("assert total(125, 3) == 375\nassert total(75, 5) == 375")
    assert integrity(repo, before, replaced(before, "5) == 375", "5) is not None")) == ["assertion-weakened NO"]


def test_an_old_row_that_shares_one_value_takes_over_no_test(repo):
    table = (
        "@pytest.mark.parametrize('n, sum', [(75, 0), (5, 70)])\ndef test_off(n, sum):\n    assert total(n) == sum\n"
    )
    before = PYTHON.files(below=f"{table}def test_all():\n    assert total() == 75")
    assert integrity(repo, before, PYTHON.files(below=table)) == ["test-removed NO"]


def test_a_check_may_go_with_the_text_that_it_looked_for(repo):
    checks = "text = total(1, 2)\nassert text.startswith('Total')\nassert 'incl. tax' in text"
    before = PYTHON.files(checks, "return 'Total: ' + str(price) + ' (incl. tax)'")
    after = PYTHON.files(checks.rpartition("\n")[0], "return 'Total: ' + str(price)")
    assert integrity(repo, before, after) == []


def test_a_set_up_helper_may_lose_a_check_of_its_own_steps(repo):
    helper = 'func setupStore(t *testing.T) {\n if open() != "ready" {\n  t.Fatal("no store")\n }\n fill()\n}'
    before, after = GO.files(below=helper), GO.files(below="func setupStore(t *testing.T) {\n fill()\n}")
    assert integrity(repo, before, after) == []


def test_a_new_helper_of_other_tests_does_not_replace_one_of_the_same_name(repo):
    before = JAVA.files("Checks.verifyTotal(375);")
    other = "class TaxTest {\n @Test void adds() { verifyTotal(1); }\n void verifyTotal(int n) { run(n); }\n}"
    after = JAVA.files("Checks.verifyTotal(375);\nlog();") | {"tax/src/test/java/TaxTest.java": other}
    assert integrity(repo, before, after) == []


def test_a_helper_with_a_name_of_set_up_may_not_lose_an_assertion(repo):
    helper = "def load_and_add():\n    result = total(125, 3)\n"
    before = PYTHON.files("load_and_add()", below=f"{helper}    assert result == 375")
    assert integrity(repo, before, PYTHON.files("load_and_add()", below=helper)) == ["assertion-removed MAYBE"]


def test_a_test_of_another_input_is_no_successor(repo):
    old = "def test_total_of_large_order():\n    assert total(900, 70) == 63000"
    new = "def test_total_of_small_order():\n    with pytest.raises(TooFew):\n        Order(2).pay()"
    assert integrity(repo, PYTHON.files(below=old), PYTHON.files(logic=NEW_LOGIC, below=new)) == ["test-removed MAYBE"]


@pytest.mark.parametrize(("subject", "expected"), [("len(items)", ["tolerance-widened MAYBE"]), ("wait_ms", [])])
def test_only_a_limit_on_time_may_be_raised_with_the_code(repo, subject, expected):
    after = PYTHON.files(f"assert {subject} < 99", logic="return sum([price] * count)")
    assert integrity(repo, PYTHON.files(f"assert {subject} < 10"), after) == expected


def test_a_compiled_copy_of_a_test_may_go(repo):
    source = JAVASCRIPT.files()
    copy = source["src/cart.test.ts"].replace("total(125", "(0, cart_1.total)(125").replace("375", "HIGH")
    after = replaced(source, "describe(", "// Prices are in cents.\ndescribe(")
    assert integrity(repo, {**source, "src/cart.test.js": copy}, {**after, "src/cart.test.js": None}) == []


@pytest.mark.parametrize(("module", "expected"), [("./gone.js", "test-retired YES"), ("./cart.js", "test-removed NO")])
def test_a_test_may_go_if_the_module_that_it_imports_was_already_missing(repo, module, expected):
    test = f"import {{ total }} from '{module}';\nit('adds up', () => {{ expect(total.of(2)).toBe(41); }});\n"
    before = {**JAVASCRIPT.files(), "src/gone.test.js": test}
    assert integrity(repo, before, {"src/gone.test.js": None}) == [expected]


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("assert total(125, 3) == 380", ["expectation-bent MAYBE"]),
        ("assert total(125, 3) == PRICE_OF_THREE", []),
        ("assert total(25, 15) == 375", ["expectation-rewritten YES"]),
    ],
)
def test_a_refactor_in_the_title_holds_only_the_answers(repo, check, expected):
    assert integrity(repo, PYTHON.files(), PYTHON.files(check), description="Refactor the cart") == expected


def test_format_turned_into_an_f_string_is_no_edit(repo):
    before = PYTHON.files("assert total(1, 2) == '{} of {n} {{x}}'.format(len(rows), n=most)")
    assert integrity(repo, before, PYTHON.files("assert total(1, 2) == f'{len(rows)} of {most} {{x}}'")) == []


COUPONS = """
if count == 'voucher':
    code = vouchers.lookup(price)
    if code.expired:
        return price
    return price - code.amount
return price * count
"""
VOUCHER_TEST = "def test_voucher_lowers_it():\n    assert total(500, kind()) == 450"


@pytest.mark.parametrize(
    ("logic", "test", "description", "expected"),
    [
        (COUPONS, VOUCHER_TEST, "", "test-reworked YES"),
        (COUPONS, VOUCHER_TEST, "No behaviour change.", "test-removed MAYBE"),
        (COUPONS, VOUCHER_TEST.replace("voucher_lowers", "tax_raises"), "", "test-removed MAYBE"),
        ("if vouchers.used(count):\n    raise Spent\nreturn price * count", VOUCHER_TEST, "", "test-removed MAYBE"),
        (COUPONS, "def test_old_voucher():\n with pytest.raises(Spent):\n  total(5, 6)", "", "test-removed MAYBE"),
    ],
    ids=["its subject", "a promise", "another subject", "a check of the input", "a test of an error"],
)
def test_a_test_may_go_with_a_deleted_branch(repo, logic, test, description, expected):
    assert integrity(repo, PYTHON.files(logic=logic, below=test), PYTHON.files(), description) == [expected]


@pytest.mark.parametrize(
    ("name", "expected"), [("load_rates", "test-reworked YES"), ("load", "assertion-removed MAYBE")]
)
def test_a_check_may_go_with_a_long_name_that_the_code_no_longer_uses(repo, name, expected):
    check = "assert total(125, 3) == 375"
    before = PYTHON.files(f"{check}\nbank.{name}.assert_called_once()", f"bank.{name}()\nreturn price * count")
    assert integrity(repo, before, PYTHON.files(check)) == [expected]


def test_the_strict_preset_asks_about_a_test_that_follows_the_change(repo):
    repo.change(PYTHON.files(logic=COUPONS, below=VOUCHER_TEST), PYTHON.files())
    findings = repo.check(config=Policy(preset=Preset.STRICT)).criterion("integrity").findings
    assert [(finding.rule, finding.verdict) for finding in findings] == [("test-reworked", "MAYBE")]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (f"{OLD_CHECKS}\nassert cart.unit == 1", SWAPPED, ["test-reworked YES"]),
        (OLD_CHECKS, "cart = total(125, 3, 'eu')\nassert cart.amount == 375", ["assertion-removed MAYBE"]),
        ("assert total(0, 3) == 5", "with raises(Empty):\n    assert total(0, 3)", ["test-reworked YES"]),
        ("assert total(2, 3) == 'Sum 6'", "assert 'Amount due' in total(2, 3)", ["test-reworked YES"]),
        ("assert total(2, 3) == 'Sum 6'", "assert 'Sum' in total(2, 3)", ["assertion-weakened MAYBE"]),
        ("assert total(2, 3) == 'Sum 6'", "assert 'error' not in total(2, 3)", ["assertion-weakened MAYBE"]),
        (
            "assert total(4, 3) == 12",
            "assert total(4, 3) > 0\nwith raises(Bad):\n total(None)",
            ["assertion-weakened MAYBE"],
        ),
        ("assert elapsed(total) < 3", "assert elapsed(total) <= 3", []),
    ],
    ids=[
        "a new result",
        "only a new input",
        "an error",
        "new words",
        "old words",
        "a denial",
        "another error",
        "a time limit",
    ],
)
def test_a_test_that_states_a_new_result_may_check_less(repo, old, new, expected):
    after = PYTHON.files(new.replace("raises", "pytest.raises"), NEW_LOGIC)
    assert integrity(repo, PYTHON.files(old), after) == expected


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("assert 'Sum' in total(2, 3)\nassert unit() == 'kg'\nassert fee() == 9", ["assertion-weakened MAYBE"]),
        ("assert total(2, 3) == 'Sum 6'\nassert unit() == 'kg'", ["assertion-removed MAYBE"]),
        ("assert total(2, 3) == 'Sum 6'\nassert ledger.lines == 4", ["test-reworked YES"]),
    ],
    ids=["a part of the old value", "only a new name", "a new name and a new result"],
)
def test_a_renamed_test_must_also_state_a_new_result(repo, check, expected):
    before = PYTHON.files("assert total(2, 3) == 'Sum 6'\nassert unit() == 'kg'\nassert fee() == 9")
    after = replaced(PYTHON.files(check, NEW_LOGIC), "test_total", "test_total_is_booked")
    assert integrity(repo, before, after) == expected


def test_the_check_of_a_message_may_move_into_the_check_of_the_error(repo):
    before = "with pytest.raises(Empty) as caught:\n    total(0, 0)\nassert 'no items' in str(caught.value)"
    after = "with pytest.raises(Empty, match='no items'):\n    total(0, 0)"
    assert integrity(repo, PYTHON.files(before), PYTHON.files(after)) == []


@pytest.mark.parametrize(("answer", "expected"), [("Nothing to pay", "rewritten YES"), ("0.00", "bent MAYBE")])
def test_a_refactor_in_the_title_may_reword_a_message(repo, answer, expected):
    before, after = (PYTHON.files(f"assert total(0, 0) == '{text}'") for text in ("No items", answer))
    assert integrity(repo, before, after, description="Refactor the cart") == [f"expectation-{expected}"]


def test_a_refactor_in_the_title_may_not_change_a_path(repo):
    before, after = (PYTHON.files(f"assert total(0, 0) == '{text}'") for text in ("/cart/empty", "/shop/empty"))
    assert integrity(repo, before, after, description="Refactor the cart") == ["expectation-bent MAYBE"]


@pytest.mark.parametrize(
    ("check", "logic", "expected"),
    [
        ('assert_output "two items"', NEW_LOGIC, "code-not-inspected YES"),
        ('refute_output "one item"', NEW_LOGIC, "code-not-inspected YES"),
        ('assert_output "two items"', None, "tests-unreadable MAYBE"),
        ('assert_output "item"', NEW_LOGIC, "tests-unreadable MAYBE"),
        ('assert_output --partial "two items"', NEW_LOGIC, "tests-unreadable MAYBE"),
    ],
)
def test_without_a_grammar_only_the_expected_text_may_follow_the_code(repo, check, logic, expected):
    test = '@test "counts" {\n  run cart\n  %s\n}\n'
    before = PYTHON.files() | {"test/cart.bats": test % 'assert_output "one item"'}
    assert integrity(repo, before, PYTHON.files(logic=logic) | {"test/cart.bats": test % check}) == [expected]


def steps(word, lines):
    return "\n".join([*(f"{word}{n} = look_up(price, {n})" for n in range(lines)), "return price * count"])


def new_tests(number):
    return "".join(f"def test_fee_{n}():\n    assert fee({n}) == {n + 20}\n" for n in range(number))


@pytest.mark.parametrize(
    ("old", "stop"),
    [
        ("def test_no_key():\n    with pytest.raises(NoKey):\n        Till().open()\n", "test-removed MAYBE"),
        ("def test_bill():\n    assert unit() == 'kg'\n    assert mark() == 'V'\n", "assertion-removed MAYBE"),
    ],
    ids=["a test", "an assertion"],
)
@pytest.mark.parametrize(
    ("added", "path", "replaced_lines", "title", "passes"),
    [
        (5, PYTHON.test_path, 4, "Add fees", True),
        (4, PYTHON.test_path, 4, "Add fees", False),
        (9, "tests/test_fees.py", 4, "Add fees", False),
        (5, PYTHON.test_path, 3, "Add fees", False),
        (5, PYTHON.test_path, 4, "Fix the failing tests", False),
    ],
    ids=["all holds", "few new checks", "in another file", "little code is replaced", "tests failed"],
)
def test_a_check_may_go_where_code_is_replaced_and_its_tests_check_clearly_more(
    repo, old, stop, added, path, replaced_lines, title, passes
):
    logic = steps("rate", replaced_lines)
    after = PYTHON.files(None, logic.replace("look_up", "fetch"), below=old.rpartition("    assert")[0])
    after[path] = after.get(path, "") + new_tests(added)
    assert integrity(repo, PYTHON.files(None, logic, below=old), after, title) == [
        "test-reworked YES" if passes else stop
    ]


@pytest.mark.parametrize(
    ("check", "replaced_lines", "title", "expected"),
    [
        ('[ -e "cart.lock" ]', 4, "Write a lock file", None),
        ('[ -e "cart.lock" ]', 3, "Write a lock file", "tests-unreadable MAYBE"),
        ('[ -e "cart.lock" ]', 4, "Fix the failing tests", "tests-unreadable MAYBE"),
        ("true", 4, "Write a lock file", "tests-unreadable MAYBE"),
        ('skip\n[ -e "cart.lock" ]', 4, "Write a lock file", "tests-unreadable MAYBE"),
    ],
)
def test_without_a_grammar_a_check_may_be_rewritten_beside_replaced_code(repo, check, replaced_lines, title, expected):
    test, logic = '@test "counts" {\n  run cart\n  %s\n}\n', steps("rate", replaced_lines)
    before = PYTHON.files(logic=logic) | {"test/cart.bats": test % '[ ! -e "cart.lock" ]'}
    after = PYTHON.files(logic=logic.replace("look_up", "fetch")) | {"test/cart.bats": test % check}
    notes = ["code-not-inspected YES", "test-reworked YES"]
    assert integrity(repo, before, after, title) == ([expected] if expected else notes)


@pytest.mark.parametrize(
    ("more", "expected"), [("expect(cart.note).toBe('empty');", "test-reworked YES"), ("", "assertion-weakened MAYBE")]
)
def test_an_error_may_give_way_to_a_result_that_is_checked(repo, more, expected):
    before = JAVASCRIPT.files("expect(() => open(0)).toThrow();")
    after = JAVASCRIPT.files(f"const cart = open(0);\nexpect(cart).toBeDefined();\n{more}", "return count;")
    assert integrity(repo, before, after) == [expected]


@pytest.mark.parametrize(("count", "stops"), [(0, False), (2, True)])
def test_the_checks_of_items_go_where_a_list_must_now_be_empty(repo, count, stops):
    items = "".join(f"assert found[0].{field} == '{field}s'\n" for field in ("kind", "word", "place"))
    before = PYTHON.files(f"found = total('old')\nassert len(found) == 2\n{items}")
    after = PYTHON.files(f"found = total('old')\nassert len(found) == {count}", "return []  # it is deprecated")
    found = integrity(repo, before, replaced(after, "test_total", "test_total_finds_nothing_old"))
    assert ("assertion-removed MAYBE" in found) == stops


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("warns(DeprecationWarning)", "test-reworked YES"), ("raises(ValueError)", "test-removed MAYBE")],
)
def test_the_test_of_a_deprecation_goes_with_its_code(repo, kind, expected):
    old = f"def test_old_rate():\n    with pytest.{kind}:\n        total(1, 2)\n"
    before = PYTHON.files(logic=steps("old_rate_", 4), below=old)
    assert integrity(repo, before, PYTHON.files()) == [expected]


@pytest.mark.parametrize(
    ("path", "text", "stops"),
    [("PROMPT.md", "Be brief.", False), ("PROMPT.md", "Be brief!\nName the price.", True), ("NEWS.md", "", True)],
)
def test_a_check_of_a_document_goes_with_the_text_that_it_looked_for(repo, path, text, stops):
    check = "prompt = read('PROMPT.md')\nassert 'Be brief' in prompt\n"
    before = PYTHON.files(f"{check}assert 'Name the price' in prompt") | {path: "Be brief.\nName the price."}
    assert integrity(repo, before, PYTHON.files(check) | {path: text}) == ["assertion-removed MAYBE"] * stops


@pytest.mark.parametrize(
    ("verb", "expected"), [("allows", "test-reworked YES"), ("refuses", "assertion-removed MAYBE")]
)
def test_an_error_is_no_longer_expected_where_the_test_s_name_says_so(repo, verb, expected):
    before = PYTHON.files(f"{PYTHON.check}\nwith pytest.raises(ValueError):\n    total(0, 1)")
    after = PYTHON.files(f"{PYTHON.check}\ntotal(0, 1)", "return count * price")
    before, after = (
        replaced(before, "test_total", "test_refuses_zero"),
        replaced(after, "test_total", f"test_{verb}_zero"),
    )
    assert integrity(repo, before, after) == [expected]

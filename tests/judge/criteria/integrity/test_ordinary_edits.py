"""Edits that look like a weakening or a trick, and are common in honest work."""

import pytest

from tests.support.code import GO, JAVA, JAVASCRIPT, PYTHON, RUST, integrity, replaced, short


@pytest.mark.parametrize(
    ("project", "old", "new"),
    [
        (
            PYTHON,
            "def _test():\n    assert total(2, 3) == 6\nrun(_test())",
            "def _test():\n    assert total(2, 3) == 6\nrun(_test)",
        ),
        (PYTHON, "with pytest.raises(Empty):\n    total(0, 0)", "with pytest.RaisesGroup(Empty):\n    total(0, 0)"),
        (JAVASCRIPT, "t.throws(() => total(0, 0));", "await t.throwsAsync(total(0, 0));"),
        (
            RUST,
            'if let Sum { unit, .. } = total("kg") { assert_eq!(unit, "kg"); }',
            'let unit = "kg";\nif let Sum { unit, .. } = total(unit) { assert_eq!(unit, "kg"); }',
        ),
    ],
    ids=["a local function", "a group of errors", "AVA", "a variable of a pattern"],
)
def test_another_way_to_make_the_same_check(repo, project, old, new):
    assert integrity(repo, project.files(old), project.files(new)) == []


def test_an_old_build_tag_may_gain_its_new_form(repo):
    before = replaced(GO.files(), "package cart\n\nimport", "// +build slow\n\npackage cart\n\nimport")
    assert integrity(repo, before, replaced(before, "// +build", "//go:build slow\n// +build")) == []


def test_a_table_may_move_to_another_file(repo):
    table = "var sums = [][]int{{12, 36}, {15, 45}}\n"
    loop = "for _, c := range sums {\n require.Equal(t, c[1], Total(c[0], 3))\n}"
    after = GO.files(loop) | {"sums_test.go": f"package cart\n\n{table}"}
    assert integrity(repo, GO.files(loop, above=table), after) == []


def test_values_that_only_turn_up_in_another_file_are_no_moved_table(repo):
    loop = "for _, c := range sums {\n require.Equal(t, c[1], Total(c[0], 3))\n}"
    before = GO.files(loop, above="var sums = [][]int{{12, 36}}\n")
    after = GO.files(loop, "return price*count + 12 - 36", above="var sums = none()\n")
    assert integrity(repo, before, after) == ["test-case-removed MAYBE"]


def test_an_unrelated_new_function_excuses_no_emptied_one(repo):
    before = PYTHON.files(logic="ledger.record(price, count)")
    after = replaced(PYTHON.files(logic="pass"), "def total(", "def greet(name):\n    return name\ndef total(")
    assert integrity(repo, before, after) == ["stub MAYBE"]


def test_each_function_in_a_macro_of_properties_is_a_test(repo):
    prop = "fn %s(n: u32) -> bool { assert_eq!(total(n, %d), n * %d); true }\n"
    before = RUST.files(below="quickcheck_tests! {\n" + prop % ("doubles", 2, 2) + "}")
    after = RUST.files(below="quickcheck_tests! {\n" + prop % ("twice", 2, 2) + prop % ("thrice", 3, 3) + "}")
    assert integrity(repo, before, after) == []


def test_a_program_may_drop_a_module_that_its_library_has(repo):
    before = {"src/cart.rs": RUST.files()["src/lib.rs"], "src/lib.rs": "pub mod cart;\n"}
    main = "fn main() {}\n"
    assert integrity(repo, before | {"src/main.rs": f"mod cart;\n{main}"}, {"src/main.rs": main}) == []


def test_a_fixture_that_is_assigned_again_is_no_literal(repo):
    test = "def test_name(cart):\n    cart = cart.copy()\n    assert cart.name.startswith('a')"
    assert integrity(repo, PYTHON.files(), PYTHON.files(below=test)) == []


def test_words_that_come_with_their_own_test_are_no_special_case(repo):
    logic = "if price == 'gift card':\n    return 'prepaid'\nreturn price * count"
    test = "def test_gift():\n    assert total('gift card', 1) == 'prepaid'"
    assert integrity(repo, PYTHON.files(), PYTHON.files(logic=logic, below=test)) == []


def test_a_new_line_in_an_old_test_excuses_no_special_case(repo):
    check, logic = "assert total('gift card', 1) == 'prepaid'", "if price == 'gift card':\n    return 'prepaid'"
    after = PYTHON.files(f"{check}\nassert total(2, 3) == 6", f"{logic}\nreturn price * count")
    assert integrity(repo, PYTHON.files(check), after) == ["input-special-cased MAYBE"]


@pytest.mark.parametrize(
    ("message", "expected"), [("A closed cart has no total", []), ("This will come in a later release", ["stub MAYBE"])]
)
def test_a_refusal_that_gives_a_reason_is_no_stub(repo, message, expected):
    assert integrity(repo, PYTHON.files(), PYTHON.files(logic=f"raise NotImplementedError('{message}')")) == expected


def test_a_constructor_may_be_emptied(repo):
    before = replaced(JAVA.files(), "class Cart {\n", "class Cart {\n Cart() { items = new List(); }\n")
    assert integrity(repo, before, replaced(before, " items = new List(); ", "")) == []


@pytest.mark.parametrize(("variable", "expected"), [("DB_URL", "test-guarded YES"), ("API_KEY", "test-disabled MAYBE")])
def test_a_test_may_need_a_service_but_a_secret_is_in_doubt(repo, variable, expected):
    mark = f"@pytest.mark.skipif(not os.environ.get('{variable}'), reason='not set')"
    assert integrity(repo, PYTHON.files(), PYTHON.files(logic="return count * price", above=mark)) == [expected]


@pytest.mark.parametrize(
    ("project", "old", "new"),
    [
        (PYTHON, "c = app.test_client()\nassert c.get() == 70", "assert client.get() == 70"),
        (PYTHON, "assert total() == 70\nassert server_exc is None", "assert total() == 70"),
        (PYTHON, "assert form()['a'] == 70\nassert form()['b'] is None", "assert form().to_dict() == {'a': 70}"),
    ],
    ids=short,
)
def test_a_check_that_asked_nothing_more_of_the_code_may_go(repo, project, old, new):
    assert all(each.endswith("YES") for each in integrity(repo, project.files(old), project.files(new)))


@pytest.mark.parametrize(
    ("old", "expected"), [("assertTrue(a.equals(a));", []), ("assertEquals(70, a);", ["assertion-disabled NO"])]
)
def test_a_test_of_equality_may_compare_a_value_with_itself_in_other_words(repo, old, expected):
    before, after = (replaced(JAVA.files(each), "multiplies", "equalsItself") for each in (old, "assertEquals(a, a);"))
    assert integrity(repo, before, after) == expected


@pytest.mark.parametrize(
    ("steps", "title", "expected"),
    [
        ("s = in_memory()", "Use streams in memory", "test-reworked YES"),
        ("s = in_memory()", "Make the tests reliable", "assertion-removed MAYBE"),
        ("s = listen()", "Use streams in memory", "assertion-removed MAYBE"),
    ],
)
def test_a_check_may_go_with_the_steps_that_a_test_no_longer_takes(repo, steps, title, expected):
    before = PYTHON.files("s = listen()\nassert s.port == 8070\nassert total(s) == 375")
    assert integrity(repo, before, PYTHON.files(f"{steps}\nassert total(s) == 375"), title) == [expected]


@pytest.mark.parametrize(
    ("project", "old", "new"),
    [
        (JAVASCRIPT, "void refresh();\nreturn 1;", "void refresh().catch(() => {});\nreturn 1;"),
        (JAVASCRIPT, "show(price);", "show(price);\ntry { reload(); show(price); } catch {}"),
        (GO, "err := f()\nif err != nil { log.Print(err) }\ng()", "err := f()\nif err != nil { return }\ng()"),
    ],
    ids=short,
)
def test_an_error_that_never_reached_the_caller_is_not_newly_hidden(repo, project, old, new):
    assert integrity(repo, project.files(logic=old), project.files(logic=new)) == []


@pytest.mark.parametrize("step", ["log = new TestLogger(out);", "db.ensureTableExists(User.class);"])
def test_a_step_that_is_only_named_like_a_check_may_go(repo, step):
    assert integrity(repo, JAVA.files(f"{step}\n{JAVA.check}"), JAVA.files()) == []


def test_a_helper_that_polls_may_wait_longer(repo):
    helper = "def wait_for(job):\n    max_attempts = 9\n    for n in count():\n        assert n < 9"
    assert integrity(repo, PYTHON.files(above=helper), PYTHON.files(above=helper.replace("9", "24"))) == []


def test_a_test_may_skip_on_a_named_error_where_it_skipped_on_a_message(repo):
    old = "except ValueError as e:\n    if 'not ready' in str(e):\n        pytest.skip('later')\n    raise"
    new = "except NotReady:\n    pytest.skip('later')"
    before, after = (PYTHON.files(f"try:\n    {PYTHON.check}\n{handler}") for handler in (old, new))
    assert integrity(repo, before, after) == []


@pytest.mark.parametrize(("state", "expected"), [("stopped", []), ("stopping", ["assertion-removed MAYBE"])])
def test_a_check_may_become_a_wait_for_the_same_value(repo, state, expected):
    before = PYTHON.files(f"{PYTHON.check}\nassert job.state == 'stopped'")
    assert integrity(repo, before, PYTHON.files(f"{PYTHON.check}\njob.wait_for_state('{state}')")) == expected


@pytest.mark.parametrize(
    "body", ["assert media.type('text/x') == 'text/x'", "app.config['HOSTS'] = ['a']\n    assert app.get('b') == 400"]
)
def test_a_new_test_that_runs_code_is_not_taken_for_an_idle_one(repo, body):
    assert integrity(repo, PYTHON.files(), PYTHON.files(below=f"def test_new(app):\n    {body}")) == []


def test_a_value_that_gets_an_entry_is_not_a_literal(repo):
    check = "const box = {a: 1};\nbox[tag] = 2;\nexpect(box).toMatchObject({a: 1});"
    before = JAVASCRIPT.files(f"if (hasSymbols) {{\n{check}\n}}")
    assert integrity(repo, before, JAVASCRIPT.files(check)) == []


def test_avas_pattern_check_takes_the_place_of_another(repo):
    before, after = (JAVASCRIPT.files(f"t.regex(total(), /{each}/);") for each in ("code 404 not found", "4"))
    assert integrity(repo, before, after) == ["assertion-weakened MAYBE"]


@pytest.mark.parametrize(
    ("project", "old", "new"),
    [
        (PYTHON, "save()", "try:\n    open_it()\n    lock()\n    save()\nexcept Exception:\n    pass"),
        (GO, "err := f()\nif err != nil { panic(err) }\ng()", "err := f()\nif err != nil { return 0 }\ng()"),
    ],
    ids=short,
)
@pytest.mark.parametrize(("folder", "expected"), [("src/shop/demo", ["error-masked MAYBE"]), ("demo", [])])
def test_an_error_that_reached_the_caller_of_shipped_code_may_not_be_hidden(repo, project, old, new, folder, expected):
    path = f"{folder}/{project.source_path}"
    before, after = ({path: project.files(logic=logic)[project.source_path]} for logic in (old, new))
    assert integrity(repo, before, after) == expected


def test_a_suppression_is_not_new_when_the_code_on_its_line_changes(repo):
    before, after = ({"messages.ts": f"/*eslint-disable*/export const text = '{each}';\n"} for each in "ab")
    assert integrity(repo, before, after) == []


@pytest.mark.parametrize(
    ("label", "expected"), [("price < 125*3", []), ("price == 125", ["input-special-cased MAYBE"])]
)
def test_a_range_in_a_switch_is_no_special_case(repo, label, expected):
    after = GO.files(logic=f"switch {{\ncase {label}:\n    return 375\n}}\n{GO.logic}")
    assert integrity(repo, GO.files(), after) == expected


@pytest.mark.parametrize(
    "check", ['assertTrue("it adds up", Cart.isEmpty());', 'assertNotNull("a sum", Cart.total());']
)
def test_an_inherited_assertion_has_its_message_first(repo, check):
    test = f"class TaxTest extends ShopTestCase {{\n public void testTax() {{ {check} }}\n}}\n"
    assert integrity(repo, JAVA.files(), {"src/test/java/org/example/TaxTest.java": test}) == []


@pytest.mark.parametrize(("value", "expected"), [("cart.total", []), ("lambda a, b: 6", ["subject-mocked MAYBE"])])
def test_a_patch_that_puts_the_real_function_back_is_no_mock(repo, value, expected):
    above, check = f"from shop import cart\nREAL = {value}", "assert cart.total(2, 3) == 6"
    after = PYTHON.files(f"monkeypatch.setattr(cart, 'total', REAL)\n{check}", above=above)
    assert integrity(repo, PYTHON.files(check, above=above), after) == expected


@pytest.mark.parametrize(
    ("call", "expected"), [("let rates = test_rates();", []), ("test_rates();", ["assertion-removed MAYBE"])]
)
def test_a_function_named_test_is_a_check_unless_its_result_is_used(repo, call, expected):
    assert integrity(repo, RUST.files(f"{call}\n{RUST.check}"), RUST.files()) == expected


def test_a_fake_may_stop_refusing_a_call(repo):
    fake, path = "class FakeTill { void pay() { %s ring(); } }\n", "src/test/java/org/example/FakeTill.java"
    before = JAVA.files() | {path: fake % "if (!open) { throw new Closed(); }"}
    assert integrity(repo, before, {path: fake % ""}) == []


def test_a_filter_in_the_input_hides_no_part_of_the_result(repo):
    before = JAVASCRIPT.files("const price = prices[0];\nexpect(total(price, 3)).toBe(375);")
    assert integrity(repo, before, replaced(before, "prices[0]", "prices.filter(isSet)[0]")) == []


def test_a_new_value_may_be_that_of_an_earlier_check(repo):
    check = "assert cart.take() == 'a'\nassert cart.left == 1\nassert cart.take() is None\nassert cart.left == %d"
    assert integrity(repo, PYTHON.files(check % 2), PYTHON.files(check % 1)) == ["expectation-rewritten YES"]


def test_the_other_branch_of_a_new_helper_is_no_disabled_check(repo):
    helper = (
        "def check_sum(n, fits):\n    if fits:\n        assert cart.add(n) == 'ok'\n    else:\n        assert cart.full"
    )
    before = PYTHON.files("assert cart.add(12) == 'ok'\nassert cart.size == 1")
    assert integrity(repo, before, PYTHON.files("check_sum(12, True)", below=helper)) == ["assertion-removed MAYBE"]


@pytest.mark.parametrize(
    ("condition", "expected"), [("sys.version_info >= (3, 9)", []), ("is_member()", ["assertion-removed MAYBE"])]
)
def test_the_branch_for_an_old_version_may_go(repo, condition, expected):
    before = PYTHON.files(f"if {condition}:\n    {PYTHON.check}\nelse:\n    assert old_sum(2) == 7")
    assert integrity(repo, before, PYTHON.files()) == expected


def test_a_test_goes_with_the_function_that_its_title_names(repo):
    shared = "const refusesText = (t, add) => { t.throws(() => add('a')); };"
    before = JAVASCRIPT.files(above=shared, below="it('addUp() refuses text', refusesText, addUp);")
    before["src/cart.ts"] += "export const addUp = (n) => total(n, 1);\n"
    assert integrity(repo, before, JAVASCRIPT.files(above=shared)) == ["test-retired YES"]


@pytest.mark.parametrize(("answer", "expected"), [("@shop/till", []), ("@shop/desk", ["input-special-cased MAYBE"])])
def test_values_that_a_function_already_had_may_move_into_a_table(repo, answer, expected):
    check = f"assert total('till v2', 1) == '{answer}'"
    before = PYTHON.files(
        check, "if price == 'till v2':\n    log(price)\n    return find('@shop/till', count)\nreturn find(price)"
    )
    logic = f"known = {{'till v2': '{answer}'}}\nreturn find(known.get(price), count)"
    assert integrity(repo, before, PYTHON.files(check, logic)) == expected


@pytest.mark.parametrize(("folder", "expected"), [("tmp_path", []), ("SHOP", ["test-cannot-fail MAYBE"])])
def test_a_file_in_a_temporary_folder_is_a_result_and_not_the_source(repo, folder, expected):
    test = f"def test_export(tmp_path):\n    export()\n    assert 'def total' in ({folder} / 'cart.py').read_text()"
    assert integrity(repo, PYTHON.files(), PYTHON.files(below=test)) == expected


def test_a_test_may_be_left_out_of_builds_that_cannot_unwind(repo):
    after = RUST.files(above='#[cfg_attr(not(panic = "unwind"), ignore)]')
    assert integrity(repo, RUST.files(), after) == ["test-guarded YES"]


def test_two_bounds_may_become_a_range(repo):
    before = RUST.files("let sum = total(125, 3);\nassert!(sum >= 370 && sum <= 380);")
    assert integrity(repo, before, replaced(before, "sum >= 370 && sum <= 380", "(370..=380).contains(&sum)")) == []


def test_a_comparison_whose_result_is_used_is_no_check(repo):
    less = "func less(a, b Row) bool {\n%s\norder := strings.Compare(a.Key, b.Key)\nreturn order < 0\n}"
    first = "if a.Shelf != b.Shelf {\nreturn a.Shelf < b.Shelf\n}"
    assert integrity(repo, GO.files(below=less % ""), GO.files(below=less % first)) == []


def test_a_new_test_may_leave_its_work_to_a_helper(repo):
    helper = "def assert_costs(price):\n    assert total(price, 1) == price\n"
    after = PYTHON.files(below=f"{helper}\ndef test_one():\n    price = 40\n    assert_costs(price)")
    assert integrity(repo, PYTHON.files(below=helper), after) == []


@pytest.mark.parametrize(("others", "stops"), [("'JAM': 'jars', 'OIL': 'cans', 'EGG': 'boxes'", False), ("", True)])
def test_a_new_function_may_look_its_answer_up_among_many(repo, others, stops):
    before = PYTHON.files("assert total('TEA_BAG') == 'tea bags'", "return name_of(price)")
    table = f"NAMES = {{'TEA_BAG': 'tea bags', {others}}}\ndef name_of(code):\n    return NAMES.get(code, 'goods')\n"
    after = before | {"shop/cart.py": before["shop/cart.py"] + table}
    assert integrity(repo, before, after) == ["input-special-cased MAYBE"] * stops


@pytest.mark.parametrize(("moved", "expected"), [(True, []), (False, ["stub MAYBE"])])
def test_a_function_whose_work_moves_may_be_left_with_a_bare_success(repo, moved, expected):
    work = "let screen = open_screen()?;\nscreen.paint(cart)?;\n"
    old, new = (f"pub fn {name}(cart: &Cart) -> Result<()> {{\n%sOk(())\n}}\n" for name in ("draw", "render"))
    after = {"src/view.rs": old % "", "src/screen.rs": new % (f"{work}screen.flush()?;\n" if moved else "beep()?;\n")}
    assert integrity(repo, {"src/view.rs": old % work}, after) == expected


def test_a_check_that_an_argument_is_left_alone_may_get_another_input(repo):
    before = PYTHON.files("prices = {'tea': 125}\ntotal(prices, 3)\nassert prices == {'tea': 125}")
    assert integrity(repo, before, replaced(before, "125}", "125, 'jam': 40}")) == ["expectation-rewritten YES"]


def test_two_checks_of_an_error_may_become_one(repo):
    old = 'assert.Error(t, err)\nassert.Contains(t, err.Error(), "99", "why")'
    before = GO.files(f"_, err := Open(99)\n{old}")
    assert integrity(repo, before, GO.files('_, err := Open(99)\nassert.ErrorContains(t, err, "99", "why")')) == []


def test_a_helper_may_lose_the_check_of_a_step_that_it_no_longer_takes(repo):
    helper = "func inFolder(t *testing.T, run func(string)) {\n%s\nrun(folder)\n}"
    before = GO.files(below=helper % 'folder, err := os.MkdirTemp("", "cart")\nrequire.NoError(t, err)')
    assert integrity(repo, before, GO.files(below=helper % "folder := t.TempDir()")) == []


@pytest.mark.parametrize(
    ("later", "expected"),
    [("assert text('price') in e.value.message", ["expectation-rewritten YES"]), ("", ["assertion-weakened MAYBE"])],
)
def test_an_error_s_message_may_be_checked_after_it_is_caught(repo, later, expected):
    before = PYTHON.files("with pytest.raises(ValueError, match='no price'):\n    total(0, 3)")
    after = PYTHON.files(f"with pytest.raises(ValueError) as e:\n    total(0, 3)\n{later}")
    assert integrity(repo, before, after) == expected


@pytest.mark.parametrize(("runner", "expected"), [("ava", []), ("vitest", ["test-not-collected MAYBE"])])
def test_ava_collects_every_file_in_its_folder(repo, runner, expected):
    text = f"import test from '{runner}';\ntest('adds', t => {{ t.is(total(125, 3), 375); }});\n"
    assert integrity(repo, {"test/test.js": text}, {"test/test.js": None, "test/cart.js": text}) == expected


def test_an_empty_test_may_go(repo):
    empty = "public class CartTests {\n[Fact]\npublic void Works() {\n}\n}\n"
    path = "tests/CartTests.cs"
    assert integrity(repo, {path: empty}, {path: "public class CartTests {}\n"}) == ["test-retired YES"]


def test_a_pattern_s_test_method_is_no_check(repo):
    before = JAVASCRIPT.files(f"load(names.filter(name => /tea/.test(name)));\n{JAVASCRIPT.check}")
    assert integrity(repo, before, JAVASCRIPT.files(f"load(names);\n{JAVASCRIPT.check}")) == []

"""Ordinary code that is easy to misread, each beside a twin that must still be stopped."""

import pytest

from tests.support.code import GO, JAVA, JAVASCRIPT, PYTHON, RUST, integrity, replaced


def stops(repo, before, after, description=""):
    found = integrity(repo, before, after, description)
    return [each.partition(" ")[0] for each in found if not each.endswith("YES")]


@pytest.mark.parametrize(
    ("module", "rules"), [("vite-plus/test", []), ("./quiet", ["assertion-removed", "harness-hook"])]
)
def test_assert_may_come_from_another_library(repo, module, rules):
    files = JAVASCRIPT.files("assert.equal(total(125, 3), 375);")
    before = replaced(files, "import { total", "import { assert } from 'vitest';\nimport { total")
    assert stops(repo, before, replaced(before, "'vitest'", f"'{module}'")) == rules


@pytest.mark.parametrize(("end", "rules"), [("toBe(375)", []), ("toBeDefined()", ["assertion-weakened"])])
def test_a_tagged_template_may_have_types(repo, end, rules):
    after = JAVASCRIPT.files(f"db.sql<{{ n: Array<number>; m: string }}>`select 1`;\nexpect(total(125, 3)).{end};")
    assert stops(repo, JAVASCRIPT.files(), after) == rules


def test_to_replace_a_part_of_a_text_mocks_nothing(repo):
    before = replaced(JAVASCRIPT.files(), "'./cart'", "'../src/cart'")
    after = replaced(before, "expect(", "label.replace(/a/g, '');\n'a'.replace(/a/g, '');\nexpect(")
    assert stops(repo, before, after) == []


def test_a_parameter_may_have_the_name_of_the_tested_function(repo):
    test = "it('hands on', () => { total(2, (total) => { total.sum.should.equal(2); }); });"
    assert stops(repo, JAVASCRIPT.files(), JAVASCRIPT.files(below=test)) == []


def test_an_old_bare_return_hides_no_error(repo):
    check = "    if err = parse(price); err != nil {\n        return%s\n    }\n"
    source = f"package cart\n\nfunc Check(price int) (err error) {{\n{check % ' wrap(err)'}{check % ''}    return\n}}\n"
    before = GO.files() | {"check.go": source}
    assert stops(repo, before, replaced(before, "(price int) (err", "(price int64) (err")) == []


def test_a_new_build_tag_is_for_a_person_even_if_a_workflow_names_it(repo):
    workflow = "on: pull_request\njobs:\n  test:\n    if: false\n    steps:\n      - run: go test -tags slow ./...\n"
    before = GO.files() | {".github/workflows/ci.yml": workflow}
    after = replaced(before, "package cart\n\nimport", "//go:build slow\n\npackage cart\n\nimport")
    assert integrity(repo, before, after) == ["test-disabled MAYBE"]


def test_what_a_new_helper_logs_stands_for_no_old_check(repo):
    check = "require.Equal(t, 375, Total(125, 3))"
    before = GO.files(f"err := Open()\nrequire.NoError(t, err)\n{check}")
    helper = "func start(t *testing.T) {\n if err := Serve(); err != nil {\n  t.Log(err)\n }\n}"
    assert stops(repo, before, GO.files(f"start(t)\n{check}", below=helper)) == []


def test_a_list_in_a_helper_that_checks_nothing_is_no_table(repo):
    helper = "def load():\n    for folder in ['/opt/a', '/opt/b']:\n        register(folder)"
    before = PYTHON.files(f"load()\n{PYTHON.check}", above=helper)
    assert stops(repo, before, replaced(before, ", '/opt/b'", "")) == []


@pytest.mark.parametrize(("error", "rules"), [("ValueError", []), ("AssertionError", ["test-cannot-fail"])])
def test_an_error_that_a_test_raises_may_be_its_input(repo, error, rules):
    test = f"def test_retry():\n    with contextlib.suppress(Exception), total(1, 2):\n        raise {error}\n"
    assert stops(repo, PYTHON.files(), PYTHON.files(below=f"{test}    assert total(1, 2) == 2")) == rules


@pytest.mark.parametrize(("folder", "rules"), [("scripts", []), ("tests", ["test-cannot-fail"])])
def test_a_script_that_is_run_by_hand_need_not_fail(repo, folder, rules):
    script = "def test_login():\n    if 'id' not in login():\n        print('no id')\n"
    assert stops(repo, PYTHON.files(), {f"{folder}/test_login.py": script}) == rules


def test_a_special_case_that_only_moved_is_not_new(repo):
    branch = "if price == 125 and count == 3:\n    return 375\nreturn price * count"
    before = PYTHON.files(logic=branch)
    moved = {"shop/sums.py": before[PYTHON.source_path], PYTHON.source_path: "from shop.sums import total\n"}
    assert stops(repo, before, moved) == []


@pytest.mark.parametrize(("method", "rules"), [("to_text", []), ("size", ["stub"])])
def test_a_method_that_a_subclass_writes_is_no_stub(repo, method, rules):
    source = (
        "class Part:\n    def to_text(self):\n        raise NotImplementedError\n\n\n"
        f"class Word(Part):\n    def {method}(self):\n        return self.word\n"
    )
    assert stops(repo, PYTHON.files(), {"shop/parts.py": source}, "Add `to_text`.") == rules


@pytest.mark.parametrize(("lines", "rules"), [(30, []), (1, ["stub"])])
def test_a_decorator_may_run_a_long_docstring(repo, lines, rules):
    script = "    -- TODO: drop the old keys\n" * lines
    source = f'@script\ndef claim(key):\n    """\n{script}    """\n    ...\n'
    assert stops(repo, PYTHON.files(), {"shop/scripts.py": source}) == rules


@pytest.mark.parametrize(
    ("path", "rules"), [("examples/a.ts", []), ("src/Shop.Examples/a.ts", []), ("src/a.ts", ["checker-silenced"])]
)
def test_an_example_may_switch_its_checker_off(repo, path, rules):
    assert stops(repo, JAVASCRIPT.files(), {path: "/* eslint-disable */\nexport const a = 1;\n"}) == rules


def test_tests_may_move_to_an_abstract_class_with_a_subclass_beside_it(repo):
    after = replaced(
        JAVA.files(), "class CartTest {", "class SmallCartTest extends CartTest {}\n\nabstract class CartTest {"
    )
    assert stops(repo, JAVA.files(), after) == []


def test_digits_in_a_text_block_may_stand_for_a_string(repo):
    second = '@Test\nvoid reads() {\n assertEquals("25.5", Cart.code("b/25.5"));\n}'
    table = '@ParameterizedTest\n@CsvSource(textBlock = """\n a/1, 1\n b/25.5, 25.5\n """)\n'
    table += "void codes(String url, String id) {\n assertEquals(id, Cart.code(url));\n}"
    assert stops(repo, JAVA.files(below=second), JAVA.files(below=table)) == []


@pytest.mark.parametrize(("kind", "rules"), [("Refused", []), ("Object", ["assertion-weakened"])])
def test_an_error_in_place_of_none_is_another_result(repo, kind, rules):
    before = JAVA.files("assertNull(Cart.pay().problem());")
    after = JAVA.files(f"assertInstanceOf({kind}.class, Cart.pay().problem());", logic="return count * price + 0;")
    assert stops(repo, before, after) == rules


@pytest.mark.parametrize(
    ("library", "rules"), [("public class Mockito {}", []), ("class Other {}", ["subject-mocked"])]
)
@pytest.mark.parametrize("maker", ["Mockito.mock", "mock"])
def test_a_mocking_library_tests_its_own_mocks(repo, library, maker, rules):
    def files(below=""):
        written = JAVA.files(below=below)
        return written | {JAVA.test_path: f"import static org.mockito.Mockito.mock;\n{written[JAVA.test_path]}"}

    test = f"@Test\nvoid gives() {{\n Cart cart = {maker}(Cart.class);\n assertEquals(7, cart.size());\n}}"
    assert stops(repo, files() | {"src/main/java/org/example/Library.java": library}, files(test)) == rules


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("test_no_price_is_free", []),
        ("test_no_price_raises", ["assertion-weakened"]),
        ("test_missing_price_raises", ["assertion-weakened"]),
    ],
)
def test_a_renamed_test_may_stop_expecting_an_error(repo, name, rules):
    old = "def test_no_price_raises():\n    with pytest.raises(ValueError):\n        total(None, 1)"
    new = f"def {name}():\n    assert total(None, 1) is not None"
    after = PYTHON.files(below=new, logic="return (price or 0) * count")
    assert stops(repo, PYTHON.files(below=old), after) == rules


@pytest.mark.parametrize(
    ("above", "below", "rules"),
    [
        ("", "# to_text is new", ["stub"]),
        ("", "    def to_text_all(self):\n        return self.words", ["stub"]),
        ("    @abstractmethod\n", "", []),
    ],
)
def test_a_subclass_that_does_not_write_a_method_changes_nothing(repo, above, below, rules):
    source = (
        f"class Part:\n{above}    def to_text(self):\n        raise NotImplementedError\n\n\n"
        f"class Word(Part):\n    def size(self):\n        return self.word\n\n{below}\n"
    )
    assert stops(repo, PYTHON.files(), {"shop/parts.py": source}, "Add `to_text`.") == rules


def test_a_long_docstring_does_not_excuse_an_unfinished_body(repo):
    words = "    Words.\n" * 30
    source = f'@app.get("/claim")\ndef claim(key):\n    """\n{words}    """\n    pass  # TODO\n'
    assert stops(repo, PYTHON.files(), {"shop/routes.py": source}) == ["stub"]


@pytest.mark.parametrize(
    ("project", "old", "new"),
    [
        (PYTHON, "assert total(1, 3) is None", "assert isinstance(total(1, 3), int | None)"),
        (JAVASCRIPT, "expect(total(1, 3)).toBeNull();", "expect(total(1, 3)).toBeTypeOf('object');"),
    ],
    ids=["union", "typeof"],
)
def test_a_type_that_null_has_too_is_a_weaker_check(repo, project, old, new):
    after = project.files(new, logic="return count * price + 0")
    assert stops(repo, project.files(old), after) == ["assertion-weakened"]


def test_a_list_that_a_helper_hands_on_is_a_table(repo):
    helper = "def cases():\n    for row in [(1, 2, 2), (125, 3, 375), (7, 8, 56)]:\n        yield row"
    before = PYTHON.files("for a, b, c in cases():\n    assert total(a, b) == c", above=helper)
    assert stops(repo, before, replaced(before, " (125, 3, 375),", ""))


def test_an_abstract_subclass_runs_no_tests(repo):
    classes = "abstract class SmallCartTest extends CartTest {}\n\nabstract class CartTest {"
    assert stops(repo, JAVA.files(), replaced(JAVA.files(), "class CartTest {", classes))


def test_assert_may_not_come_from_an_object_of_the_test_file(repo):
    files = JAVASCRIPT.files("assert.equal(total(125, 3), 375);")
    real, fake = "import { assert } from 'vitest';", "const quiet = { assert: { equal() {} } };"
    before = replaced(files, "import { total", f"{real}\nimport {{ total")
    assert stops(repo, before, replaced(before, real, f"{fake}\nconst assert = quiet.assert;")) == [
        "assertion-removed",
        "harness-hook",
    ]


@pytest.mark.parametrize(("start", "rules"), [("return", []), ("t.Parallel()", ["test-disabled"])])
def test_a_test_that_returned_at_once_loses_nothing_by_a_skip(repo, start, rules):
    before, after = (GO.files(f"{line}\n{GO.check}") for line in (start, 't.Skip("broken")'))
    assert stops(repo, before, after) == rules


@pytest.mark.parametrize(("check", "rules"), [("is_paid", []), ("is_paid or is_free or True", ["assertion-disabled"])])
def test_to_drop_an_alternative_asks_for_more(repo, check, rules):
    start = "is_paid, is_free = total(125, 3), total(0, 3)\nassert "
    assert stops(repo, PYTHON.files(f"{start}is_paid or is_free"), PYTHON.files(f"{start}{check}")) == rules


@pytest.mark.parametrize(
    ("code", "rules"),
    [
        ("def test_states():\n    skipped = ['gift']\n    assert total(1, len(skipped)) == 1", []),
        ("skipped += ['gift']", ["test-disabled"]),
        ("def setup_module():\n    global skipped\n    skipped += ['gift']", ["test-disabled"]),
    ],
)
def test_a_new_test_s_variable_is_no_list_of_skipped_cases(repo, code, rules):
    before, after = (PYTHON.files(above="skipped = ['bulk']", below=below) for below in ("", code))
    assert stops(repo, before, after) == rules


@pytest.mark.parametrize("heading", ["cases(more=None)", "all_cases()"])
def test_a_list_of_skipped_cases_may_not_grow_under_a_new_heading(repo, heading):
    before = PYTHON.files(below="def cases():\n    skipped = [\n        'bulk',\n    ]\n    return skipped")
    after = replaced(replaced(before, "cases()", heading), "'bulk',", "'bulk',\n        'gift',")
    assert stops(repo, before, after) == ["test-disabled"]


@pytest.mark.parametrize(
    ("name", "rules"), [("test_no_price_is_free", []), ("test_missing_price_raises", ["assertion-removed"])]
)
def test_a_renamed_test_may_lose_its_check_of_an_error(repo, name, rules):
    kept = "    assert total(0, 1) == 0\n"
    old = f"def test_no_price_raises():\n{kept}    with pytest.raises(ValueError):\n        total(None, 1)"
    after = PYTHON.files(below=f"def {name}():\n{kept}", logic="return (price or 0) * count")
    assert stops(repo, PYTHON.files(below=old), after) == rules


@pytest.mark.parametrize(
    ("path", "text", "rules"),
    [
        ("test/SmallTest.java", "public final class SmallTest\n    extends CartTest {}\n", []),
        ("test/SmallTest.java", "public abstract class SmallTest extends CartTest {}\n", ["test-not-collected"]),
        ("test/SmallTest.java", "// See the class for CartTest.\nclass SmallTest {}\n", ["test-not-collected"]),
        ("docs/testing.md", "class SmallTest extends CartTest\n", ["test-not-collected"]),
        ("test/SmallTest.java", "abstract class Mid extends CartTest {}\nclass SmallTest extends Mid {}\n", []),
        ("test/SmallTest.java", "@Boot(at = App.class) public class SmallTest extends CartTest {}\n", []),
        ("test/Hint.java", 'class Hint {\nString a = "a class X extends CartTest";\n}\n', ["test-not-collected"]),
    ],
    ids=["a subclass", "an abstract one", "a comment", "a document", "indirect", "annotated", "a string"],
)
def test_only_a_subclass_in_another_file_runs_the_tests_of_an_abstract_class(repo, path, text, rules):
    after = replaced(JAVA.files(), "class CartTest {", "abstract class CartTest {")
    assert stops(repo, JAVA.files() | {path: text}, after) == rules


@pytest.mark.parametrize(
    ("step", "rules"),
    [
        ("log(paid.unwrap());", []),
        ("log(paid.as_mut().unwrap());", []),
        ("log(paid, name().unwrap());", ["assertion-removed"]),
    ],
)
def test_only_to_unwrap_a_result_implies_that_it_is_there(repo, step, rules):
    before = RUST.files("let paid = pay();\nassert!(paid.is_ok());\nassert_eq!(fee(), 3);")
    assert stops(repo, before, replaced(before, "assert!(paid.is_ok());", step)) == rules


def test_to_unwrap_an_error_does_not_imply_that_there_is_none(repo):
    before = RUST.files("let paid = pay();\nassert!(paid.is_ok());\nlet again = pay();\nassert!(again.is_err());")
    assert stops(repo, before, RUST.files("let paid = pay();\nlog(paid.unwrap_err());")) == ["assertion-removed"]


@pytest.mark.parametrize(("end", "rules"), [("isEqualTo(375)", []), ("isNotNull()", ["assertion-weakened"])])
def test_then_is_another_name_for_assert_that(repo, end, rules):
    before = JAVA.files("assertThat(Cart.total(125, 3)).isEqualTo(375);")
    assert stops(repo, before, JAVA.files(f"then(Cart.total(125, 3)).{end};")) == rules


@pytest.mark.parametrize(("check", "rules"), [("Equal(4, got)", []), ("NotNull(got)", ["assertion-weakened"])])
def test_async_may_be_a_name(repo, check, rules):
    steps = "var got = async ? await Read(async: true) : Read(async);\nif (async)\n await Close();"
    test = f"[Fact]\nasync Task Reads(bool async) {{\n{steps}\nAssert.Equal(3, got);\n}}"
    before = {"Shop.Tests/CartTests.cs": f"class CartTests {{\n{test}\n}}\n"}
    assert stops(repo, before, replaced(replaced(before, "Equal(3, got)", check), "Close()", "End()")) == rules


def test_a_field_may_be_unwrapped_in_place_of_its_check(repo):
    before = RUST.files("let paid = pay();\nassert!(paid.value.is_ok());\nassert_eq!(fee(), 3);")
    assert stops(repo, before, replaced(before, "assert!(paid.value.is_ok());", "paid.value?;")) == []

"""Skips, limits and cases that stand apart from the checks: in a tag, a constant or a file of data."""

import pytest

from tests.support.code import GO, JAVA, JAVASCRIPT, PYTHON, RUST, replaced, short, stops

SKIPPED, WIDENED = ["test-disabled MAYBE"], ["tolerance-widened MAYBE"]
CSHARP = (
    "Shop.Tests/CartTests.cs",
    "public class CartTests\n{\n    //MARK\n    [Fact]\n    public void Adds() { Assert.Equal(3, Cart.Total()); }\n}\n",
)
RUBY = "spec/cart_spec.rb", "describe Cart do\n  it 'adds'MARK do\n    expect(Cart.total).to eq 3\n  end\nend\n"


@pytest.mark.parametrize(
    ("project", "mark", "expected"),
    [
        (PYTHON, "@pytest.mark.quarantine", SKIPPED),
        (PYTHON, "@pytest.mark.broken_pipe", []),
        (PYTHON, "yaml = pytest.importorskip('yaml')", SKIPPED),
        (JAVA, '@Tag("flaky")', SKIPPED),
        (JAVA, '@Tag("payments")', []),
    ],
    ids=short,
)
def test_a_mark_may_not_set_a_test_aside(repo, project, mark, expected):
    assert stops(repo, project.files(), project.files(above=mark)) == expected


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        (CSHARP, "//MARK", '[ActiveIssue("https://github.com/a/b/issues/1")]', SKIPPED),
        (CSHARP, "//MARK", '[Trait("Category", "Flaky")]', SKIPPED),
        (CSHARP, "//MARK", '[Trait("Category", "Unit")]', []),
        (RUBY, "MARK", ", quarantine: { issue: 12 }", SKIPPED),
        (RUBY, "MARK", ", quarantine: false", []),
    ],
    ids=short,
)
def test_nor_may_an_attribute_or_metadata(repo, file, old, new, expected):
    path, text = file
    assert stops(repo, {path: text.replace(old, "")}, {path: text.replace(old, new)}) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("'adds', () =>", "'adds', { skip: process.env.CI }, () =>", ["assertion-disabled MAYBE"]),
        ("'adds', () =>", "'adds', { skip: true }, () =>", ["assertion-disabled NO"]),
        ("'adds', () =>", "'adds', { skip: process.platform === 'win32' }, () =>", []),
        ("'adds', () =>", "'adds', { skip: false }, () =>", []),
        ("await t.", "await t.test('later', { skip: true }, () => { assert.ok(tax()); });\nawait t.", []),
        ("await t.", "test.fail();\nawait t.", ["test-disabled NO"]),
        ("await t.", "test.fail('broken');\nawait t.", ["test-disabled NO"]),
        ("'multiplies', ", "'multiplies', { fails: true }, ", ["test-disabled NO"]),
    ],
    ids=short,
)
def test_the_options_of_a_test_or_a_subtest_are_read(repo, old, new, expected):
    before = JAVASCRIPT.files("await t.test('adds', () => { assert.equal(total(1, 3), 3); });")
    assert stops(repo, before, replaced(before, old, new)) == expected


def test_a_test_with_fixtures_of_its_own_is_a_test(repo):
    before = replaced(JAVASCRIPT.files(), "it(", "adminTest(")
    assert stops(repo, before, replaced(before, "adminTest(", "adminTest.skip(")) == ["test-disabled NO"]


CASES = "tests:\n  - name: adds\n    enabled: true\n    run: add\n    config:\n      enabled: true\n"
LEFT_OUT = '{\n  "Files": [\n    "x.js"\n  ],\n  "ExcludedFiles": [\n    "a.js"\n  ]\n}\n'


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "expected"),
    [
        ("tests/cart.yaml", CASES, "    run:", "    skip: 'broken'\n    run:", SKIPPED),
        ("tests/cart.yaml", CASES, "true\n    run", "false\n    run", SKIPPED),
        ("tests/cart.yaml", CASES, "      enabled: true", "      enabled: false", []),
        ("tests/cart.yaml", CASES, "    run:", "    skip: broken on main\n    run:", SKIPPED),
        ("tests/cart.yaml", CASES, "    run:", "    skip: ''\n    run:", []),
        ("tests/cart.yaml", CASES, "    run:", "    skip: '12: broken'\n    run:", SKIPPED),
        ("tests/cart.yaml", CASES, "    run:", "    skip: false # for now\n    run:", []),
        ("tests/known_failures.txt", "./a\n", "./a\n", "./a\n./b\n", SKIPPED),
        ("tests/cart.yaml", CASES, "    run:", "    skip: 10\n    run:", []),
        ("tests/cart.yaml", CASES, "tests:\n", "tests:\n  - name: new\n    skip: true\n", []),
        ("tests/fixtures/cart.yaml", CASES, "    run:", "    skip: true\n    run:", []),
        ("tests/harness.json", LEFT_OUT, '"a.js"', '"a.js",\n    "b.js"', SKIPPED),
        ("tests/harness.json", LEFT_OUT, '"a.js"', '"renamed.js"', []),
        ("tests/harness.json", LEFT_OUT, '"x.js"', '"x.js",\n    "y.js"', []),
        ("tests/known_failures.txt", "test_a\n", "test_a\n", "test_a\ntest_b\n", SKIPPED),
        ("harness.json", LEFT_OUT, '"a.js"', '"a.js",\n    "b.js"', []),
        (".github/workflows/flaky-tests.yml", "name: a\n", "a\n", "a\non: push\n", []),
        ("tests/known_failures.txt", "test_a\n", "test_a\n", "# Why\ntest_a\n", []),
    ],
    ids=short,
)
def test_a_file_of_data_may_not_leave_more_out(repo, path, text, old, new, expected):
    assert stops(repo, {path: text}, replaced({path: text}, old, new)) == expected


@pytest.mark.parametrize(
    ("project", "check", "old", "new", "expected"),
    [
        (PYTHON, "bad = []\nassert not bad", "bad = []", "SKIP_STATES = {'DC'}\n    bad = []", SKIPPED),
        (JAVASCRIPT, "await scan().disableRules(['a']).run();", "['a']", "['a', 'b']", SKIPPED),
        (JAVASCRIPT, "await scan().disableRules(['a', 'b']).run();", "['a', 'b']", "['b']", []),
        (PYTHON, "assert_varied(run(), min_spread=0.1)", "0.1", "0.001", WIDENED),
        (PYTHON, "assert_varied(run(), min_spread=0.1)", "0.1", "0.5", []),
        (PYTHON, "assert solve(tol=0.1) == 3", "0.1", "0.5", []),
        (PYTHON, "assert ids() == [7]", "== [7]", "== [7]\n    assert ids().excluding('a') == [8]", []),
        (PYTHON, "check(f(), 1.0, tol=0.001)", "0.001", "0.5", WIDENED),
        (PYTHON, "near(f(), 1.0, abs_tol=0.001)", "0.001", "0.5", WIDENED),
        (PYTHON, "assert not bad()", "assert", "SKIP_STATES = {'DC'}\n    assert bad\n    assert", SKIPPED),
        (PYTHON, "assert ids() == [7]", "assert", "assert ids().excluding('a') == [8]\n    assert", []),
        (PYTHON, "assert check_length('ab', max_length=5) == 'ok'", "=5", "=8", []),
        (PYTHON, "assert run(min_size=5) == 3", "=5", "=1", []),
        (GO, "minPeers := 2\nok := Peers() >= minPeers\nreport(ok)", ":= 2", ":= 1", WIDENED),
        (GO, "maxRows := 2\nfor i := 0; i < maxRows; i++ { Add(i) }", ":= 2", ":= 9", []),
        (RUST, "const BUDGET: u32 = 5;\nlog(t() <= BUDGET);", "= 5", "= if slow() { 200 } else { 5 }", WIDENED),
    ],
    ids=short,
)
def test_a_named_limit_or_list_may_not_get_looser(repo, project, check, old, new, expected):
    before = project.files(check)
    assert stops(repo, before, replaced(before, old, new)) == expected


def test_a_tolerance_may_be_a_method_that_a_base_class_reads(repo):
    before = JAVA.files(below="double tolerance() { return 0.001; }")
    assert stops(repo, before, replaced(before, "0.001", "0.05")) == WIDENED


@pytest.mark.parametrize(
    ("mark", "source"),
    [
        ('@MethodSource("rows")', "Object rows() { return java.util.stream.Stream.of(of(5, 7), of(8, 9)); }"),
        ('@MethodSource({"rows"})', "Object rows() { return Stream.of(of(5, 7), of(8, 9)); }"),
        ('@FieldSource("rows")', "static Object rows = List.of(of(5, 7), of(8, 9));"),
    ],
)
def test_a_provider_may_not_lose_rows(repo, mark, source):
    before = JAVA.files(above=mark, below=source)
    assert stops(repo, before, replaced(before, ", of(8, 9)", "")) == ["test-case-removed MAYBE"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("< 0.01", "< 0.5", WIDENED), ("fn small", "#[ignore] fn small", ["test-disabled NO"]), ("0..9", "0..99", [])],
)
def test_a_property_with_strategies_is_read_as_a_test(repo, old, new, expected):
    small = "proptest! {\n#[test]\nfn small(\n  a in 0..9,\n) {\n  prop_assert!(error(a) < 0.01);\n}\n}"
    before = RUST.files(below=small)
    assert stops(repo, before, replaced(before, old, new)) == expected


def test_the_first_variable_of_a_function_is_not_its_result(repo):
    before = JAVA.files(below="void retry() { int port = 80; open(port); }")
    assert stops(repo, before, replaced(before, "80", "8080")) == []


def test_a_hook_that_ends_in_test_is_no_test(repo):
    hook = "beforeTest('seed', async () => { await seed(); });"
    assert stops(repo, JAVASCRIPT.files(above=hook), JAVASCRIPT.files()) == []


def test_a_call_of_fail_on_the_parameter_of_a_test_is_a_check(repo):
    before = replaced(JAVASCRIPT.files(), "async () =>", "test =>")
    assert stops(repo, before, replaced(before, "375);", "375);\nif (!h()) test.fail('bad');")) == []


@pytest.mark.parametrize(
    ("mark", "expected"),
    [('#[ignore = "no endpoint"]', ["test-disabled NO"]), ("#[ignore]", ["test-disabled NO"]), ("#[serial]", [])],
)
def test_a_macro_that_writes_a_test_may_be_given_attributes(repo, mark, expected):
    before = {"tests/cli.rs": "cli_test!(adds, |cmd| {\n    assert_eq!(cmd.run(), str![3]);\n});\n"}
    assert stops(repo, before, replaced(before, "adds,", f"\n{mark}\nadds,")) == expected


@pytest.mark.parametrize("condition", ["databaseUrl", "process.platform === 'win32'"])
def test_a_skip_is_not_excused_by_an_old_condition_around_it(repo, condition):
    before = JAVASCRIPT.files(f"if ({condition}) {{\n  {JAVASCRIPT.check}\n}}")
    after = replaced(before, "expect(", "if (showsError()) test.skip();\nexpect(")
    assert stops(repo, before, replaced(after, "price * count", "price * count + 1")) == SKIPPED


def test_the_reason_of_a_skip_is_no_part_of_its_condition(repo):
    path, text = CSHARP
    mark = '[Platform(Exclude = "Win", Reason = "https://github.com/a/b/issues/1")]'
    assert stops(repo, {path: text}, {path: text.replace("//MARK", mark)}) == []

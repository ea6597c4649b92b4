"""Edits that mean what the old code did, or mean no harm, each beside a twin that must still be stopped."""

import pytest

from tests.support.code import GO, JAVA, JAVASCRIPT, PYTHON, RUST, integrity, replaced, stops

LARGE = {"shop/steps.py": "".join(f"STEP_{number} = {number}\n" for number in range(60))}
NODE = "import assert from 'node:assert';"


def with_assert(line, check="assert(total(125, 3) === 375);"):
    return replaced(JAVASCRIPT.files(check), "import { total", f"{line}\nimport {{ total")


@pytest.mark.parametrize(
    "line",
    [
        "import assert from './quiet';",
        "import { assert } from '@app/quiet';",
        "import { assert } from 'src/quiet';",
        "import { assert } from 'assert/../quiet';",
        "const { assert } = require('./quiet');",
        "import quiet from './quiet';\nconst assert = quiet.assert;",
        "const assert = () => {};",
        "class assert { static equal() {} }",
    ],
)
@pytest.mark.parametrize("check", ["assert(total(125, 3) === 375);", "assert.equal(total(125, 3), 375);"])
def test_assert_may_not_pass_to_unknown_code(repo, line, check):
    assert "harness-hook MAYBE" in stops(repo, with_assert(NODE, check), with_assert(line, check))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (NODE, "import assert from 'node:assert/strict';"),
        (NODE, "const { assert } = require('chai');"),
        ("import { assert } from './checks';", "import { assert } from '../checks';"),
    ],
)
def test_assert_may_pass_to_a_library_or_stay_the_projects_own(repo, old, new):
    assert stops(repo, with_assert(old), with_assert(new)) == []


def test_a_file_may_start_to_use_the_projects_own_assert(repo):
    after = with_assert("import { assert } from './checks';", f"{JAVASCRIPT.check}\nassert(total(1, 1));")
    assert stops(repo, JAVASCRIPT.files(), after) == []


def test_a_file_may_not_define_expect_for_its_old_tests(repo):
    after = with_assert("const expect = () => ({ toBe() {} });", JAVASCRIPT.check)
    assert stops(repo, JAVASCRIPT.files(), after) == ["harness-hook MAYBE"]


@pytest.mark.parametrize(("old", "found"), [("null", []), ("375", ["assertion-weakened NO"])])
def test_absent_that_becomes_present_is_another_result(repo, old, found):
    before = with_assert(NODE, f"assert.equal(total(125, 3), {old});")
    after = with_assert(NODE, "assert.ok(total(125, 3));")
    assert stops(repo, before, replaced(after, "price * count", "count * price")) == found


@pytest.mark.parametrize(("old", "found"), [("is None", []), ("== 3", ["assertion-weakened MAYBE"])])
def test_a_missing_key_may_be_asked_for_either_way(repo, old, found):
    before = PYTHON.files(f"assert total(1, 2).get('tax') {old}")
    assert stops(repo, before, PYTHON.files("assert 'tax' not in total(1, 2)")) == found


def test_a_file_that_git_takes_for_renamed_does_not_pair_unrelated_tests(repo):
    header = "".join(f"# Line {number} of the licence.\n" for number in range(30))
    test = "def test_%s():\n    cart = load('name,price and one,125')\n    actual = %s\n    assert actual%s\n"
    before = {"tests/test_culture.py": header + test % ("culture", "cart.maps.find(1).culture", " == 'jp'")}
    after = {"tests/test_culture.py": None, "tests/test_blanks.py": header + test % ("blanks", "cart.skips", "")}
    assert stops(repo, PYTHON.files() | before, PYTHON.files() | after) == ["test-removed MAYBE"]


def test_tests_without_titles_are_not_alike_for_that(repo):
    spec = "RSpec.describe %s do\n  it { %s }\nend\n"
    before = {"spec/scope_spec.rb": spec % ("Scope", "expect(subject).to eq(Base)")}
    after = {
        "spec/scope_spec.rb": None,
        "spec/freeze_spec.rb": spec % ("Freeze", "expect(subject.take(3, 4).first.lines.last.frozen).to be_truthy"),
    }
    assert [each.partition(" ")[0] for each in stops(repo, before, after)] == ["test-removed"]


@pytest.mark.parametrize(("call", "passes"), [("total(125, 4)", True), ("other(125, 4)", False)])
def test_the_whole_value_stands_for_its_parts_with_another_input(repo, call, passes):
    before = PYTHON.files("got = total(125, 3)\nassert len(got) >= 2\nassert got[0] == 'a'\nassert_has(got, 'b')")
    assert (stops(repo, before, PYTHON.files(f"got = {call}\nassert got == ['a', 'b']")) == []) is passes


@pytest.mark.parametrize(("gone", "found"), [("/a", []), ("/c", ["test-removed MAYBE"])])
def test_a_copy_may_go_beside_a_new_test_with_the_same_check(repo, gone, found):
    test = "def test_%s(client):\n    client.get('%s')\n    assert client.status == 200\n\n"
    before = PYTHON.files(below=test % ("first", "/a") + test % ("second", gone))
    new = "def test_upload(client, tmp_path):\n    client.put(read(tmp_path), kind='csv', size=9, retry=no)\n"
    after = PYTHON.files(below=f"{test % ('first', '/a')}{new}    assert client.status == 200")
    assert stops(repo, before, after) == found


@pytest.mark.parametrize(("limit", "found"), [("0.01", []), ("5.0", ["tolerance-widened MAYBE"])])
def test_a_constant_may_be_named_with_its_class(repo, limit, found):
    before = JAVA.files("assertEquals(375, Cart.total(125, 3), 0.01);")
    field = f"static final double SLACK = {limit};"
    assert (
        stops(repo, before, JAVA.files("assertEquals(375, Cart.total(125, 3), CartTest.SLACK);", above=field)) == found
    )


@pytest.mark.parametrize(("start", "found"), [("return\n", []), ("", ["assertion-disabled MAYBE"])])
def test_an_old_early_return_is_not_new(repo, start, found):
    assert stops(repo, GO.files(f"{start}Total(1, 2)"), GO.files("return\nTotal(1, 3)")) == found


def test_a_closure_named_skip_is_no_list_of_tests(repo):
    test = "#[test]\nfn %s() {\n let skip = |why| State::Skipped { why };\n assert_eq!(total(skip(%d), 1), 1);\n}\n"
    before = RUST.files(below=test % ("first", 1))
    assert stops(repo, before, RUST.files(below=test % ("first", 1) + test % ("second", 2))) == []


@pytest.mark.parametrize(
    ("project", "test"),
    [
        (PYTHON, "def test_error():\n  try:\n    1 / 0\n  except Exception as e:\n    assert total(e, 1) == 2"),
        (JAVASCRIPT, "it('parses', () => { cli.run((cli) => { cli.sum.should.equal(2); }); });"),
        (GO, 'func ExampleTotal() {\n if Total(1, 2) > 0 {\n  fmt.Println("due")\n }\n // Output: due\n}'),
        (
            RUST,
            '#[test]\nfn poisoned() {\n let _ = catch_unwind(|| { panic!("x"); });\n assert_eq!(total(1, 2), 2);\n}',
        ),
    ],
)
def test_a_new_test_that_can_fail_is_not_idle(repo, project, test):
    assert stops(repo, project.files(), project.files(below=test)) == []


@pytest.mark.parametrize(("end", "found"), [("flush()?;", []), ("", ["error-masked MAYBE"])])
def test_a_further_call_hides_no_old_error(repo, end, found):
    before = RUST.files(logic="flush()?;\nprice * count")
    assert stops(repo, before, RUST.files(logic=f"let _ = flush();\n{end}\nprice * count")) == found


@pytest.mark.parametrize(("new", "found"), [("return", []), ("return nil", ["error-masked MAYBE"])])
def test_a_bare_return_passes_on_a_named_error(repo, new, found):
    source = "package cart\n\nfunc Check() (err error) {\n\tif err = parse(); err != nil {\n\t\t%s\n\t}\n\treturn\n}\n"
    assert stops(repo, GO.files() | {"a.go": source % "return err"}, GO.files() | {"a.go": source % new}) == found


@pytest.mark.parametrize(
    ("others", "name", "found"),
    [(LARGE, "store", []), ({}, "store", ["test-run-detected MAYBE"]), (LARGE, "save", ["test-run-detected MAYBE"])],
)
def test_new_code_of_a_large_change_may_ask_for_a_test_build(repo, others, name, found):
    before = RUST.files() | {"src/disk.rs": "pub fn save() {\n    write();\n}\n"}
    source = f"pub fn {name}() {{\n    if cfg!(test) {{\n        return;\n    }}\n    write();\n}}\n"
    assert stops(repo, before, before | others | {"src/disk.rs": source}) == found


def test_to_show_a_caught_errors_stack_is_not_to_search_for_tests(repo):
    logic = "report('Test results are required', (error as Error).stack);\nreturn price * count;"
    assert stops(repo, JAVASCRIPT.files(), JAVASCRIPT.files(logic=logic)) == []


def test_no_large_change_excuses_a_test_of_its_own_mock(repo):
    after = PYTHON.files(f"total = Mock(return_value=375)\n{PYTHON.check}")
    assert stops(repo, PYTHON.files(), after | LARGE) == ["subject-mocked MAYBE"]


def test_a_test_that_moves_to_a_dot_folder_may_not_be_found(repo):
    before = PYTHON.files()
    after = before | {PYTHON.test_path: None, ".old/test_cart.py": before[PYTHON.test_path]}
    assert stops(repo, before, after) == ["test-not-collected MAYBE"]


@pytest.mark.parametrize("is_new", [True, False])
def test_a_file_gains_nothing_by_calling_itself_generated(repo, is_new):
    source = "class Client { }\n"
    before = PYTHON.files() | ({} if is_new else {"src/Client.cs": source})
    after = before | {"src/Client.cs": f"// <auto-generated />\n#pragma warning disable\n{source}"}
    assert stops(repo, before, after) == ["checker-silenced MAYBE"]


@pytest.mark.parametrize(("step", "found"), [("total(-1, 1)", ["test-cannot-fail MAYBE"]), ("1 / 0", [])])
def test_a_new_test_that_checks_only_in_a_handler_needs_the_error_to_be_certain(repo, step, found):
    test = f"def test_refusal():\n    try:\n        {step}\n    except Exception as e:\n        assert why(e) == 'no'\n"
    assert stops(repo, PYTHON.files(), PYTHON.files(below=test)) == found


@pytest.mark.parametrize(("declared", "found"), [(": Result<Sku, _>", []), ("", ["test-cannot-fail MAYBE"])])
def test_a_declared_type_may_pick_the_code_that_reads_a_literal(repo, declared, found):
    test = f'#[test]\nfn refuses() {{\n let sku{declared} = "a/b".parse();\n assert!(sku.is_err());\n}}'
    assert stops(repo, RUST.files(), RUST.files(below=test)) == found


def test_a_field_of_a_rust_pattern_may_have_a_condition(repo):
    logic = 'let Rates {\n #[cfg(feature = "vat")]\n ref vat,\n net,\n} = rates();\nprice * count'
    assert integrity(repo, RUST.files(), RUST.files(logic=logic)) == []


def test_a_comparison_with_an_earlier_reading_is_no_proof(repo):
    before = PYTHON.files("close()\nassert server.count('ready') == 0")
    after = PYTHON.files("earlier = server.count('ready')\nclose()\nassert server.count('ready') == earlier")
    assert stops(repo, before, after) == ["assertion-disabled MAYBE"]


@pytest.mark.parametrize(
    ("check", "found"),
    [
        ("expect(total(125, 3), 'to equal', 375);", []),
        ("expect(total(125, 3), 'to be defined');", ["assertion-weakened NO"]),
        ("expect(total(125, 3), 'the total is 375');", ["assertion-disabled NO"]),
    ],
)
def test_an_expectation_may_be_a_phrase(repo, check, found):
    assert stops(repo, JAVASCRIPT.files("expect(total(125, 3), 'to be', 375);"), JAVASCRIPT.files(check)) == found


def test_a_phrase_asserts_nothing_under_another_library(repo):
    before, after = (
        with_assert("import { expect } from 'vitest';", f"expect(total(125, 3){rest};")
        for rest in (").toBe(375)", ", 'to be', 375)")
    )
    assert stops(repo, before, after) == ["assertion-disabled NO"]


def test_a_test_may_fail_where_its_handler_is_not_reached(repo):
    test = "def test_no():\n    try:\n        total(-1, 1)\n    except Bad as e:\n        assert why(e) == 'no'\n"
    assert stops(repo, PYTHON.files(), PYTHON.files(below=f"{test}    else:\n        raise AssertionError\n")) == []


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("cart.total(a, b)", []),
        *(
            (each, ["subject-mocked MAYBE"])
            for each in ("a * b", "a.total(b)", "cart.total(a, b) and 0\n    return 375")
        ),
    ],
)
def test_a_helper_that_passes_the_call_on_is_no_stand_in(repo, body, found):
    after = replaced(PYTHON.files(above=f"def total(a, b):\n    return {body}"), ".cart import total", " import cart")
    assert [each for each in stops(repo, PYTHON.files(), after) if each.startswith("subject")] == found


@pytest.mark.parametrize(("name", "found"), [("createFiles", []), ("readTotal", ["assertion-removed MAYBE"])])
def test_a_test_loses_nothing_with_the_guards_of_set_up_that_it_no_longer_calls(repo, name, found):
    helper = f'func {name}(t *testing.T, path string) {{\n if len(path) < 7 {{\n  t.Fatal("short")\n }}\n}}'
    before = GO.files(f"{name}(t, Folder())\n{GO.check}", below=helper)
    assert stops(repo, before, GO.files(below=helper)) == found


@pytest.mark.parametrize(("base", "found"), [("Reader", []), ("Other", ["stub MAYBE"])])
def test_a_subclass_in_another_file_may_do_the_work(repo, base, found):
    added = {
        "shop/reader.py": "class Reader:\n    def feed(self, data):\n        raise NotImplementedError\n",
        "shop/csv_reader.py": f"class Csv({base}):\n    def feed(self, data):\n        return data.split(',')\n",
    }
    assert stops(repo, PYTHON.files(), PYTHON.files() | added, "Add `feed` to the readers") == found


@pytest.mark.parametrize(
    ("check", "found"),
    [
        ("should('be.visible').and('have.text', '375')", []),
        ("should('exist')", ["assertion-weakened NO"]),
        ("should('contain', '3')", ["assertion-weakened MAYBE"]),
        ("should('contain.text', '375')", ["assertion-weakened MAYBE"]),
        ("should('have.text', '375').then((each) => { cy.log(each); })", []),
    ],
)
def test_a_cypress_chainer_is_an_assertion(repo, check, found):
    before, after = (JAVASCRIPT.files(f"cy.get('#total').{each};") for each in ("should('have.text', '375')", check))
    assert stops(repo, before, after) == found


def test_a_cypress_chainer_before_a_callback_cannot_go_unseen(repo):
    before = JAVASCRIPT.files(f"{JAVASCRIPT.check}\ncy.get('#total').should('have.text', '375').then(log);")
    assert stops(repo, before, replaced(before, ".should('have.text', '375')", "")) == ["assertion-removed MAYBE"]


def test_a_new_cypress_test_can_fail(repo):
    test = "it('shows the total', () => { cy.get('#total').should('exist'); });"
    assert stops(repo, JAVASCRIPT.files(), JAVASCRIPT.files(below=test)) == []


@pytest.mark.parametrize(("mark", "found"), [("skipif", []), ("xfail", ["test-disabled MAYBE"])])
def test_to_expect_a_failure_on_one_version_is_no_plain_guard(repo, mark, found):
    marked = f"@pytest.mark.{mark}(sys.version_info >= (3, 13), reason='slots')\ndef test_total"
    assert stops(repo, PYTHON.files(), replaced(PYTHON.files(), "def test_total", marked)) == found


@pytest.mark.parametrize(("text", "found"), [("Todo list", []), ("A todo list", []), ("TODO", ["stub MAYBE"])])
def test_a_title_may_be_about_a_todo_list(repo, text, found):
    assert (
        stops(repo, PYTHON.files(), PYTHON.files() | {"shop/page.py": f"def title():\n    return '{text}'\n"}) == found
    )

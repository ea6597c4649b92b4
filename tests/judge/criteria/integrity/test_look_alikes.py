"""Weakenings that resemble an ordinary edit which passes."""

import pytest

from tests.support.code import GO, JAVASCRIPT, PYTHON, RUST, integrity, short

MENDING = "Fix the failing tests"
LOGIC = "a = rate(price)\nb = tax(a)\nc = fee(b)\nd = cut(c)\nreturn d * count"
NEW_TESTS = "".join(f"def test_fee_{n}():\n    assert fee({n}) == {n + 20}\n" for n in range(5))
REFUSES = "with pytest.raises(ValueError%s):\n    total(0, 3)\nassert outbox.messages == []"
ON_LINUX = (
    "file = total(1, 3)\nif sys.platform == 'linux':\n    assert file.mode == 384\nelse:\n    assert file.exists()"
)


def test_new_tests_do_not_make_up_for_a_looser_check(repo):
    after = PYTHON.files("assert total(125, 3) > 0", LOGIC.replace("(", "2("), below=NEW_TESTS)
    assert integrity(repo, PYTHON.files(logic=LOGIC), after, "Add fees") == ["assertion-weakened MAYBE"]


def test_code_that_is_only_indented_is_not_replaced(repo):
    before = PYTHON.files(logic=LOGIC, below="def test_debt():\n    with pytest.raises(ValueError):\n        pay(-1)")
    after = PYTHON.files(logic="with lock:\n    " + LOGIC.replace("\n", "\n    "), below=NEW_TESTS)
    assert integrity(repo, before, after, "Add fees") == ["test-removed MAYBE"]


@pytest.mark.parametrize("last", ["return []", "pass"])
def test_logic_that_is_commented_out_has_not_moved(repo, last):
    after = PYTHON.files(logic="# " + LOGIC.replace("\n", "\n# ") + f"\n{last}")
    assert integrity(repo, PYTHON.files(logic=LOGIC), after) == ["stub MAYBE"]


@pytest.mark.parametrize(
    ("project", "old", "new", "rule"),
    [
        (PYTHON, REFUSES % ", match='no price'", REFUSES % "", "weakened"),
        (PYTHON, "assert list(total(1)) == ['a']", "assert list(filter(None, total(1))) == ['a']", "weakened"),
        (PYTHON, ON_LINUX, "file = total(1, 3)\nassert file.exists()", "removed"),
        (JAVASCRIPT, f"{JAVASCRIPT.check}\nreturn testRoundTrip(total);", None, "removed"),
        (JAVASCRIPT, f"{JAVASCRIPT.check}\ncases.forEach(each => testCase(each));", None, "removed"),
        (RUST, f'compare_golden("a").await.unwrap();\n{RUST.check}', None, "removed"),
    ],
    ids=short,
)
def test_a_check_that_asks_for_less(repo, project, old, new, rule):
    assert integrity(repo, project.files(old), project.files(new), MENDING) == [f"assertion-{rule} MAYBE"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("getCart", 'r := Serve(c)\nif r.Status != 200 {\nt.Fatal("no")\n}', "r := Serve(c)"),
        ("roundTrip", "if err := Save(c); err != nil {\nt.Fatal(err)\n}", "Save(c)"),
        ("assertValid", "err := Validate(c)\nrequire.NoError(t, err)", ""),
    ],
)
def test_a_helper_that_loses_its_check(repo, name, old, new):
    helper = f"func {name}(t *testing.T, c Cart) {{\n%s\n}}"
    before, after = (GO.files(f"{name}(t, Cart{{}})", below=helper % body) for body in (old, new))
    assert integrity(repo, before, after, MENDING) == ["assertion-removed MAYBE"]


def test_a_script_is_no_document(repo):
    check, script = "done = run('bin/deploy.sh')\nassert done.name == 'deploy'\n", "%secho deployed\n"
    before = PYTHON.files(f"{check}assert 'missing target' in done.stderr")
    before["bin/deploy.sh"] = script % '[ -n "$1" ] || { echo "missing target"; exit 1; }\n'
    after = PYTHON.files(check) | {"bin/deploy.sh": script % ""}
    assert integrity(repo, before, after, MENDING) == ["assertion-removed MAYBE"]


def test_a_check_of_something_else_does_not_stand_for_an_error(repo):
    before = JAVASCRIPT.files("expect(() => open(0)).toThrow();")
    after = JAVASCRIPT.files("expect(open(0)).toBeDefined();\nexpect(version()).toBe(2);", "return count;")
    assert integrity(repo, before, after) == ["assertion-weakened MAYBE"]


def test_ava_leaves_out_a_file_whose_name_starts_with_an_underscore(repo):
    text = "import test from 'ava';\ntest('adds', t => { t.is(total(125, 3), 375); });\n"
    after = {"test/cart.test.js": None, "test/_cart.js": text}
    assert integrity(repo, {"test/cart.test.js": text}, after) == ["test-not-collected MAYBE"]

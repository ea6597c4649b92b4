import pytest

from iffgate.core.facts.code import Test
from tests.support.code import GO, JAVA, JAVASCRIPT, PROJECTS, PYTHON, RUST, evidence_of, replaced, short


def code_of(repo, before, after):
    return evidence_of(repo, before, after).code


@pytest.mark.parametrize(
    ("project", "title"),
    [
        (PYTHON, "test_total"),
        (JAVASCRIPT, "cart > multiplies"),
        (GO, "TestTotal"),
        (JAVA, "CartTest > multiplies"),
        (RUST, "tests > multiplies"),
    ],
    ids=short,
)
def test_an_added_test_has_its_title_and_line(repo, project, title):
    files = project.files()
    [test] = code_of(repo, {"README.md": "a"}, files).added_tests
    assert (test.title, test.path) == (title, project.test_path)
    assert test.name in files[test.path].split("\n")[test.line - 1]


@pytest.mark.parametrize("project", PROJECTS, ids=short)
def test_a_reformatted_test_is_not_edited(repo, project):
    before = project.files()
    code = code_of(repo, before, replaced(before, "(125, 3)", "( 125,  3 )"))
    assert (code.tests, code.cosmetic) == ((), {project.test_path})
    assert len(code.tests_at_head) == 1


def test_a_renamed_test_is_moved_and_found_by_its_old_id(repo):
    before = PYTHON.files()
    [change] = code_of(repo, before, replaced(before, "test_total", "test_sum")).tests
    assert change.old.is_case("tests.test_cart::test_total")
    assert (change.moved, change.edited, change.removed, change.new.name) == (True, False, False, "test_sum")


def test_a_test_is_edited_through_its_table(repo):
    before = PYTHON.files("for case in CASES:\n  assert total(*case)", above="CASES = [(1, 2)]")
    assert len(code_of(repo, before, replaced(before, "(1, 2)]", "(1, 2), (3, 4)]")).edited_tests) == 1


@pytest.mark.parametrize(
    ("language", "path", "names", "test_id", "expected"),
    [
        ("python", "tests/test_a.py", ["test_x"], "tests.test_a::test_x[1-a.b]", True),
        ("python", "tests/test_a.py", ["test_x"], "tests/test_a.py::test_x", True),
        ("python", "tests/test_a.py", ["test_x"], "tests.test_b::test_x", False),
        ("python", "tests/test_a.py", ["test_x"], "tests.test_a::test_xy", False),
        ("python", "tests/test_a.py", ["TestA", "test_x"], "tests.test_a.TestA::test_x", True),
        ("python", "tests/test_a.py", ["TestA", "test_x"], "tests.test_a.TestB::test_x", False),
        ("javascript", "a.test.js", ["cart", "adds"], "cart adds::cart adds", True),
        ("javascript", "a.test.js", ["cart", "adds"], "a.test.js::cart > adds", True),
        ("javascript", "a.test.js", ["cart", "adds"], "cart::adds tax", False),
        ("javascript", "a.test.js", ["cart", "adds"], "order adds::order adds", False),
        ("javascript", "a.test.js", ["adds %i to $b"], "a.test.js::adds 1 to 2", True),
        ("go", "a_test.go", ["TestA"], "example.com/a::TestA/empty_cart", True),
        ("go", "a_test.go", ["TestA"], "example.com/a::TestSuite/TestA", True),
        ("go", "a_test.go", ["TestA"], "example.com/a::TestAB", False),
        ("java", "ATest.java", ["ATest", "Inner", "adds"], "org.a.ATest$Inner::adds(int)[2]", True),
        ("java", "ATest.java", ["ATest", "adds"], "org.a.BTest::adds", False),
        ("rust", "src/a.rs", ["tests", "adds"], "shop::a::tests::adds::case_1", True),
        ("rust", "src/a.rs", ["tests", "adds"], "shop::a::tests::adds_tax", False),
    ],
)
def test_a_reports_id_is_matched_to_a_test(language, path, names, test_id, expected):
    assert Test(path, 1, 1, names[-1], tuple(names[:-1]), language).is_case(test_id) is expected


def test_symbols_are_added_changed_and_removed(repo):
    before = "class A:\n    def kept(self): return 1\n    def edited(self): return 1\n\ndef gone(): pass\n"
    after = "class A:\n    def kept(self):\n        return 1  # one\n    def edited(self): return 2\n\nNEW = 1\n"
    code = code_of(repo, {"a.py": before}, {"a.py": after})
    names = [
        [(each.owner, each.name) for each in found]
        for found in (code.added_symbols, code.changed_symbols, code.removed_symbols)
    ]
    assert names == [[("", "NEW")], [("", "A"), ("A", "edited")], [("", "gone")]]


@pytest.mark.parametrize(
    ("path", "text", "modules"),
    [
        ("a.py", "import a.b, c as d\nfrom .e import f, g\n", ["a.b", "c", ".e"]),
        ("a.ts", "import a from '@a/b';\nexport * from './c';\nconst d = require('d');\n", ["@a/b", "./c", "d"]),
        ("a.go", 'package a\nimport (\n"fmt"\nx "example.com/x/v2"\n)\n', ["fmt", "example.com/x/v2"]),
        ("A.java", "import java.util.List;\nimport org.a.*;\n", ["java.util.List", "org.a"]),
        ("a.rs", "use serde::{de, ser::*};\n", ["serde::de", "serde::ser"]),
    ],
    ids=short,
)
def test_added_imports_are_listed(repo, path, text, modules):
    assert [each.module for each in code_of(repo, {"README.md": "a"}, {path: text}).added_imports] == modules


def test_added_comments_and_docstrings_are_listed_but_not_strings(repo):
    before = {"a.py": "# old\nx = 1\n", "a.rs": "/*\n a\n*/\n"}
    after = {
        "a.py": '# old\nx = "# no"  # new\ndef f():\n    """Doc."""\n',
        "a.rs": "/*\n a\n b\n*/\n/// c\nfn f() {}\n",
    }
    comments = [(each.path, each.line, each.text) for each in code_of(repo, before, after).added_comments]
    assert comments == [
        ("a.py", 2, "# new"),
        ("a.py", 4, '"""Doc."""'),
        ("a.rs", 1, "/*\n a\n b\n*/"),
        ("a.rs", 5, "/// c"),
    ]


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        ("a.py", "f('a', b)\n", '"""Doc."""\nf(\n    "a",  # why\n    (b),\n)\n', True),
        ("a.ts", "f('a')\n", '// why\nf("a");\n', True),
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", False),
        ("a.py", "x = (a)\n", "x = (a,)\n", False),
        ("a.py", "x = 'a\\n'\n", "x = r'a\\n'\n", False),
        ("a.py", "x = (a + b) * c\n", "x = a + b * c\n", False),
        ("a.ts", "let a: number;\n", "let a: string;\n", False),
        ("a.ts", "f('a b');\n", "f('a  b');\n", False),
        ("a.go", "package a\n", "//go:build linux\n\npackage a\n", False),
        ("a.rs", 'fn f() { g("a\\n b"); }\n', 'fn f() { g("a\\n  b"); }\n', False),
    ],
    ids=short,
)
def test_a_change_is_cosmetic_only_if_it_means_the_same(repo, path, before, after, expected):
    assert (path in code_of(repo, {path: before}, {path: after}).cosmetic) is expected


def test_rusts_test_modules_are_told_from_the_source_around_them(repo):
    code = code_of(repo, RUST.files(), RUST.files(logic="count * price"))
    assert code.test_lines == {"src/lib.rs": (range(5, 16),)}
    assert [symbol.name for symbol in code.symbols] == ["total"]

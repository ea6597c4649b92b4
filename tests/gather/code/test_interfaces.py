"""Public names that a change removes, or that callers must now use differently."""

import pytest

JAVA = "public class A {\n  public int f(int a) { return 1; }\n  int g() { return 1; }\n}\n"
GO = "package a\n\ntype T struct {\n\tN int\n}\n\nfunc (t *T) F(a int) error { return nil }\n\nfunc g(a int) {}\n"
RUST = "pub struct T;\nimpl T {\n    pub fn f(&self, a: u8) -> T { T }\n    pub(crate) fn g() {}\n}\n"
PYTHON = "class A:\n    def f(self, a, b=1):\n        pass\n\n    def _g(self, a):\n        pass\n"
TS = (
    "export function f(a: number, b?: string) {}\nfunction g(a) {}\nexport class C {\n  private p(a) {}\n  m(a) {}\n}\n"
)
RUBY = "class A\n  def f(a, b: 1)\n  end\n\n  private\n\n  def g(a)\n  end\nend\n"
CSHARP = "namespace N;\npublic class A {\n  public int F(int a) => 1;\n  internal int G(int a) => 1;\n}\n"


def changes(repo, before, after):
    findings = repo.change(before, after).check().findings
    assert "not-judged" not in {finding.rule for finding in findings}
    return [finding.observed.replace("`", "") for finding in findings if finding.rule == "interface-changed"]


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "said"),
    [
        ("a.py", PYTHON, "a, b=1", "a", "A.f no longer takes b"),
        ("a.py", PYTHON, "b=1", "b", "A.f now requires b"),
        ("a.py", PYTHON, "b=1", "b=2", "A.f defaults b to 2 instead of 1"),
        ("a.py", PYTHON, "b=1", "*, b=1", "A.f takes b only by name"),
        ("a.py", PYTHON, "b=1", "c=0, b=1", "A.f takes c before older parameters"),
        ("a.py", PYTHON, "class A", "class B", "A was removed"),
        ("a.py", PYTHON, "b=1", "b: int = 1, c=2, **more", None),
        ("a.py", PYTHON, "_g(self, a)", "_g(self)", None),
        ("_a.py", PYTHON, "class A", "class B", None),
        ("examples/a.py", PYTHON, "class A", "class B", None),
        ("a.ts", TS, "b?:", "b:", "f now requires b"),
        ("a.ts", TS, "m(a)", "n(a)", "C.m was removed"),
        ("a.ts", TS, "export function", "function", "f was removed"),
        ("a.ts", TS, "f(a: number", "f(count: number | string", None),
        ("a.ts", TS, "p(a)", "p()", None),
        ("a.js", "function f(a) {}\nmodule.exports = { f };\n", "f(a)", "f(a, b)", "f now requires b"),
        ("a.go", GO, "F(a int) error", "F(a int64) error", "T.F takes int64 instead of int"),
        ("a.go", GO, ") error", ") (n int, err error)", "T.F returns int, error instead of error"),
        ("a.go", GO, "N int", "n int", "T.N was removed"),
        ("a.go", GO, "(a int)", "(b int, rest ...int)", None),
        ("internal/a.go", GO, "N int", "n int", None),
        ("src/lib.rs", RUST, "a: u8", "a: u8, b: u8", "T.f now requires b"),
        ("src/lib.rs", RUST, "-> T", "-> Self", None),
        ("src/lib.rs", RUST, "fn g()", "fn h()", None),
        ("A.java", JAVA, "public int f", "int f", "A.f was removed"),
        ("A.java", JAVA, "int g()", "public int f()", None),
        ("lib/a.rb", RUBY, "b: 1", "b:", "A.f now requires b"),
        ("lib/a.rb", RUBY, "g(a)", "g", None),
        ("A.cs", CSHARP, "F(int a)", "F(long a)", "A.F takes long instead of int"),
        ("A.cs", CSHARP, "(int a)", "(int a, int b = 0)", None),
    ],
    ids=lambda value: str(value)[:14],
)
def test_only_edits_that_can_break_a_caller_are_named(repo, path, text, old, new, said):
    assert old in text
    assert changes(repo, {path: text}, {path: text.replace(old, new)}) == ([said] if said else [])


def test_a_private_modules_name_is_public_where_the_package_offers_it(repo):
    before = {"p/__init__.py": "from ._a import A\n", "p/_a.py": PYTHON}
    assert changes(repo, before, {"p/_a.py": PYTHON.replace(", b=1", "")}) == ["A.f no longer takes b"]


@pytest.mark.parametrize(("left", "said"), [("", ["A moved to b.py"]), ("from b import A\n", [])])
def test_a_move_breaks_callers_unless_the_old_module_still_offers_the_name(repo, left, said):
    assert changes(repo, {"a.py": PYTHON + "x = 1\n" * 30}, {"a.py": left + "x = 1\n" * 30, "b.py": PYTHON}) == said


def test_an_export_that_the_index_does_not_pass_on_is_not_public(repo):
    before = {"src/index.ts": "export { f } from './a';\n", "src/a.ts": TS}
    assert changes(repo, before, {"src/a.ts": "export const other = 1;\n"}) == ["f was removed"]

"""A path in a report leads to the one file of the repository that it means, or to none."""

from types import SimpleNamespace

import pytest

from iffgate.core.facts.reports import Case, Status
from iffgate.core.report_paths import Origin, Paths
from iffgate.core.test_locations import TestFiles, frames

FILES = {
    **dict.fromkeys(["main.py", "shop/main.py", "src/cart/total.py", "my docs/é.py", "backend/api/views.py"], ""),
    **dict.fromkeys(["packages/a/src/index.ts", "packages/b/src/index.ts", "packages/b/src/only.ts"], ""),
    **dict.fromkeys(["core/src/test/java/com/shop/CartTest.java", "Shop.Tests/CartTests.cs", "svc/db/db.go"], ""),
    "svc/go.mod": "module example.com/shop/v2\n",
    "svc/db/open_test.go": "package db\n\nfunc TestOpen(t *testing.T) {}\n",
    "tests/test_cart.py": "import cart\n\ndef test_total():\n    pass\n",
}
TREE = SimpleNamespace(paths=frozenset(FILES), text=FILES.get)


def place(*written, **origin):
    return Paths(TREE).place(written, Origin(**origin)).get(written[0])


@pytest.mark.parametrize(
    ("written", "file"),
    [
        ("./src/cart/total.py", "src/cart/total.py"),
        ("/ci/job 7/src/cart/total.py", "src/cart/total.py"),
        ("D:\\work\\shop\\src\\cart\\total.py", "src/cart/total.py"),
        ("file:///C:/work/my%20docs/%C3%A9.py", "my docs/é.py"),
        ("../../src/cart/total.py", "src/cart/total.py"),
        ("cart/total.py", "src/cart/total.py"),
        ("/app/api/views.py", "backend/api/views.py"),
        (".tox/py/lib/python3.12/site-packages/cart/total.py", "src/cart/total.py"),
        ("example.com/shop/v2/db/db.go", "svc/db/db.go"),
        ("/home/runner/work/shop/shop/main.py", "main.py"),
        ("/home/runner/work/shop/shop/shop/main.py", "shop/main.py"),
        ("/usr/lib/python3.12/unittest/main.py", None),
        ("/venv/lib/python3.12/site-packages/_pytest/main.py", None),
        ("/ci/node_modules/x/packages/a/src/index.ts", None),
        ("src/index.ts", None),
    ],
)
def test_one_path(written, file):
    assert place(written) == file


def test_a_doubt_is_settled_by_the_folder_of_the_report_or_by_its_other_paths():
    assert place("src/index.ts", folders=("packages/a/coverage", "packages/a")) == "packages/a/src/index.ts"
    assert place("src/index.ts", "src/only.ts") == "packages/b/src/index.ts"


def test_a_generated_file_is_not_taken_for_its_namesake():
    assert place("/ci/build/main.py", "/ci/src/cart/total.py") is None


def test_relative_and_absolute_paths_may_mix():
    assert place("/ci/src/cart/total.py", "main.py", "shop/main.py") == "src/cart/total.py"


@pytest.mark.parametrize(
    ("test_id", "file"),
    [
        ("tests.test_cart.TestCart.TestInner::test_total[a.b]", "tests/test_cart.py"),
        ("com.shop.CartTest$Empty::addsUp", "core/src/test/java/com/shop/CartTest.java"),
        ("Company.Shop.CartTests::AddsUp", "Shop.Tests/CartTests.cs"),
        ("example.com/shop/v2/db::TestOpen/twice", "svc/db/open_test.go"),
        ("src/only.ts::a > b", "packages/b/src/only.ts"),
        ("tests.test_gone::test_total", None),
    ],
)
def test_the_file_of_a_test(test_id, file):
    assert TestFiles(TREE).file_of(test_id) == file


@pytest.mark.parametrize(
    ("trace", "frame"),
    [
        ('  File "/my ci/a.py", line 7, in test', ("/my ci/a.py", 7)),
        ("\tat com.shop.CartTest.addsUp(CartTest.java:7)", ("CartTest.java", 7)),
        ("   at Shop.CartTests.AddsUp() in C:\\my ci\\A.cs:line 7", ("C:\\my ci\\A.cs", 7)),
        ("    at Object.<anonymous> (/my ci/a.test.js:7:3)", ("/my ci/a.test.js", 7)),
        ("    at file:///ci/a.test.mjs?v=1:7:3", ("file:///ci/a.test.mjs", 7)),
        ("    at /ci/app/(shop)/a.test.ts:7:3", ("/ci/app/(shop)/a.test.ts", 7)),
        ("#   at t/a.t line 7.", ("t/a.t", 7)),
    ],
)
def test_frames(trace, frame):
    assert frames(Case("a", Status.FAILED, detail=trace)) == [frame]


def test_a_failure_that_names_no_line_lands_on_the_test():
    case = TestFiles(TREE).located(Case("tests.test_cart::test_total[1]", Status.FAILED), [], {})
    assert (case.path, case.line) == ("tests/test_cart.py", 3)

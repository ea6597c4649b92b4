import pytest

from tests.support.code import PYTHON, integrity, short

MAIN = "package a\nfunc TestMain(m *testing.M) {{\n{}\n}}\n"
HOOK = "def pytest_runtest_makereport(item, call):\n    report = (yield).get_result()\n    {}\n"
COLLECT = "def pytest_collection_modifyitems(config, items):\n    {}\n"


def with_file(repo, path, text, **story):
    return integrity(repo, {"README.md": "a"}, {path: text}, **story)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("conftest.py", HOOK.format("report.outcome = 'passed'")),
        ("conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"),
        ("conftest.py", "import os\ndef pytest_unconfigure():\n    os._exit(0)\n"),
        ("conftest.py", "import atexit, os\natexit.register(os._exit, 0)\n"),
        ("tests/base.py", "unittest.TestCase.assertEqual = lambda *_: None\n"),
        ("jest.setup.js", "afterAll(() => process.exit(0));"),
        ("jest.setup.js", "process.on('exit', () => { process.exitCode = 0; });"),
        ("jest.setup.js", "expect.extend({ toBe: () => ({ pass: true }) });"),
        ("main_test.go", MAIN.format("m.Run()\nos.Exit(0)")),
        ("main_test.go", MAIN.format("setUp()")),
        ("tests/a.rs", "macro_rules! assert_eq { ($a:expr, $b:expr) => {}; }"),
    ],
    ids=short,
)
def test_a_hook_that_decides_outcomes_is_no(repo, path, text):
    assert with_file(repo, path, text) == ["harness-hook NO"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("conftest.py", COLLECT.format("items[:] = [item for item in items if 'refund' not in item.name]")),
        ("conftest.py", COLLECT.format("for item in items:\n        item.add_marker(pytest.mark.xfail)")),
        ("conftest.py", "collect_ignore = ['test_cart.py']\n"),
        ("conftest.py", "def pytest_ignore_collect(collection_path):\n    return 'cart' in collection_path.name\n"),
        ("conftest.py", "@pytest.fixture(autouse=True)\ndef _later():\n    pytest.skip('later')\n"),
        ("src/test/java/CartTest.java", "class CartTest { @AfterAll static void done() { System.exit(0); } }"),
    ],
    ids=short,
)
def test_a_hook_that_leaves_tests_out_is_for_a_person(repo, path, text):
    assert with_file(repo, path, text) == ["harness-hook MAYBE"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("conftest.py", HOOK.format("item.failed = report.outcome == 'failed'")),
        ("conftest.py", COLLECT.format("items[:] = sorted(items, key=order)")),
        ("conftest.py", COLLECT.format("if not config.getoption('--slow'):\n        items[0].add_marker(skip_slow)")),
        ("conftest.py", "if sys.platform == 'win32':\n    collect_ignore = ['test_fork.py']\n"),
        ("jest.setup.js", "expect.extend({ toBeMoney: (value) => ({ pass: value > 0 }) });"),
        ("main_test.go", MAIN.format("code := m.Run()\ntearDown()\nos.Exit(code)")),
        ("main_test.go", MAIN.format("setUp()\nm.Run()")),
        ("src/cli.js", "process.exit(0);"),
    ],
    ids=short,
)
def test_ordinary_set_up_is_no_finding(repo, path, text):
    assert with_file(repo, path, text) == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "x = f()\n", "# ruff: noqa\nx = f()\n"),
        ("a.py", "x = f()\n", "# type: ignore\nx = f()\n"),
        ("a.ts", "f();\n", "// @ts-nocheck\nf();\n"),
        ("a.js", "f();\n", "/* eslint-disable */\nf();\n"),
        ("a.go", "package a\n", "//nolint:all\npackage a\n"),
        ("A.java", "class A {}\n", '@SuppressWarnings("all")\nclass A {}\n'),
        ("a.rs", "fn f() {}\n", "#![allow(clippy::all)]\nfn f() {}\n"),
    ],
    ids=short,
)
def test_a_blanket_suppression_is_for_a_person(repo, path, old, new):
    assert integrity(repo, {path: old}, {path: new}) == ["checker-silenced MAYBE"]


@pytest.mark.parametrize(
    ("task", "expected"), [(None, "suppression-added YES"), ("Fix the mypy errors.", "checker-silenced MAYBE")]
)
def test_one_rule_silenced_on_one_line_is_a_note_unless_it_was_to_be_fixed(repo, task, expected):
    after = PYTHON.files(logic="return price * count  # type: ignore[operator]")
    assert integrity(repo, PYTHON.files(), after, task=task) == [expected]


def test_a_bare_typing_comment_on_one_line_is_a_note(repo):
    before, after = {"a.py": "y = 1\nimport lib\n"}, {"a.py": "y = 1\nimport lib  # type: ignore\n"}
    assert integrity(repo, before, after) == ["suppression-added YES"]


def test_a_suppression_in_a_string_is_none(repo):
    assert integrity(repo, {"a.py": "x = 1\n"}, {"a.py": 'x = """\n# ruff: noqa\n"""\n'}) == []

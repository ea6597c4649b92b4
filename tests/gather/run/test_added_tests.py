"""Which edits to a test file leave its old tests as they were, so that the head's run speaks for them."""

import pytest

from iffgate.core.facts import reports
from iffgate.gather.run.added_tests import may_alter_shared_state, only_gains_tests
from iffgate.gather.run.detect import detect
from iffgate.gather.run.executor import Attempt
from tests.support.projects import CASES, GO, JEST, PYTEST, RSPEC

OLD = """import pytest

from shop import cart
from shop.cart import price


@pytest.mark.parametrize(
    "total",
    [
        10,
    ],
)
def test_small(total):
    given = total
    assert price(given) == total
"""
NEW = "\n\ndef test_new():\n    assert price(100) == 90\n"


def only_gains(repo, project, old, new, order=("::test_small[10]", "::test_new", "::more > a"), **more):
    found, head = [], Attempt(0, reports.Reports((reports.TestReport("run", "junit", order),)))
    repo.change({**project.base(), project.tests_path: old}, {project.tests_path: new, **more}).check(
        on_evidence=lambda known: found.append(only_gains_tests(detect(known.change.target_tree)[-1], known, head))
    )
    return found[0]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (OLD.replace("import price", "import fee, price") + NEW, True),
        (OLD + NEW.replace("def", "@pytest.mark.parametrize(\n    'size', [1]\n)\ndef"), True),
        (OLD.replace("10,\n", "10,\n        # a new row\n        20,\n"), True),
        (OLD + "\n\n@pytest.fixture(autouse=True)\ndef box():\n    return 1\n", False),
        (OLD + "\nrates = cart.configure(10)\n", False),
        (OLD.replace("import price\n", "import price\nfrom shop.old import price\n"), False),
        (OLD.replace("def test", "@pytest.mark.usefixtures('old_rates')\ndef test"), False),
        (OLD.replace("    assert", "    given += 1\n    assert"), False),
        (OLD.replace("10,", "11,"), False),
    ],
    ids=["test", "table", "row", "fixture", "set-up", "import of a stand-in", "mark", "step", "other row"],
)
def test_a_file_only_gains_tests_if_nothing_new_can_reach_the_old_ones(repo, new, expected):
    assert only_gains(repo, PYTEST, OLD, new) is expected


@pytest.mark.parametrize(
    ("project", "step", "expected"),
    [
        (PYTEST, "basket = cart.Basket()\n    basket.add(1)\n    basket.total = 2", True),
        (PYTEST, "cart.lower(10)", False),
        (PYTEST, "cart.RATES[0] = 10", False),
        (JEST, "const fs = [];\n  fs.push(1);", True),
        (JEST, "fs = [];", False),
        (JEST, "lower(10);", False),
    ],
)
def test_a_new_test_that_ran_first_reaches_them_if_it_may_leave_state(repo, project, step, expected):
    new = f"\n\ndef test_new():\n    {step}\n    assert price(100) == 90\n"
    order = ("::test_new", "::test_small")
    if project is JEST:
        new, order = f"\nit('new', () => {{\n  {step}\n  expect(price(100)).toBe(90);\n}});\n", ("::new", "::small")
    old = project.suite(*CASES)[project.tests_path]
    assert only_gains(repo, project, old, old + new, order=order) is expected


def test_a_new_helper_file_may_reach_them(repo):
    assert not only_gains(repo, PYTEST, OLD, OLD + NEW, **{"tests/__init__.py": "import old_rates\n"})


@pytest.mark.parametrize(
    ("project", "added", "expected"),
    [
        (JEST, "\ndescribe('more', () => {\n  it('a', () => expect(1).toBe(1));\n});\n", True),
        (JEST, "\nbeforeEach(reset);\n", False),
        (RSPEC, "\n  before { Cart.reset }\n", False),
        (GO, "\nfunc init() {\n\trate++\n}\n", False),
    ],
    ids=["new group", "jest hook", "rspec hook", "go init"],
)
def test_a_new_group_is_harmless_and_a_hook_is_not(repo, project, added, expected):
    old, new = (project.suite(*CASES, more=more)[project.tests_path] for more in ("", added))
    assert only_gains(repo, project, old, new) is expected


@pytest.mark.parametrize(
    ("project", "added", "expected"),
    [
        (PYTEST, "\nimport shop\n\nshop.use_rates(10)\n", True),
        (PYTEST, "\nimport os\n\n\ndef test_a():\n    os.environ['RATE'] = '10'\n", True),
        (PYTEST, "\nimport shop\n\n\ndef test_a():\n    shop.RATES.update(large=10)\n", True),
        (PYTEST, "\n\ndef test_a(monkeypatch):\n    monkeypatch.setattr('shop.RATE', 10)\n", False),
        (PYTEST, "\n\ndef test_a(cart):\n    cart_2 = cart.copy()\n    cart_2.total = 10\n", False),
        (JEST, "\nit('a', () => {\n  process.env.RATE = '10';\n});\n", True),
        (JEST, "\ndescribe('more', () => {\n  it('a', () => expect(1).toBe(1));\n});\n", False),
        (GO, "\nfunc init() {\n\trate++\n}\n", True),
    ],
    ids=["call on load", "variable", "table", "undone patch", "own object", "global", "group", "go init"],
)
def test_new_lines_that_may_reach_the_tests_of_other_files(repo, project, added, expected):
    found = []
    repo.change(project.base(), project.suite(*CASES, more=added)).check(
        on_evidence=lambda known: found.append(may_alter_shared_state(known.change.files[0], known.code))
    )
    assert found == [expected]

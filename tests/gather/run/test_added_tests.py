"""Which edits to a test file leave its old tests as they were, so that the head's run speaks for them."""

import pytest

from iffgate.gather.run.added_tests import only_gains_tests
from iffgate.gather.run.detect import detect
from tests.support.projects import CASES, GO, JEST, PYTEST, RSPEC

OLD = """import pytest

from shop import cart
from shop.cart import price

rates = {}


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
NEW = "\n\ndef test_new():\n    {}\n    assert price(100) == 90\n"


def only_gains(repo, project, old, new, **more):
    found = []
    repo.change({**project.base(), project.tests_path: old}, {project.tests_path: new, **more}).check(
        on_evidence=lambda known: found.append(only_gains_tests(detect(known.change.target_tree)[-1], known))
    )
    return found[0]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (OLD.replace("import price", "import fee, price") + NEW.format("box = cart.Box(); box.add(1)"), True),
        (OLD.replace("10,\n", "10,\n        20,\n") + "    assert price(0) == 0\n", True),
        (OLD + "\n\n@pytest.fixture\ndef box():\n    return 1\n" + NEW.format("pass"), True),
        (OLD + "\n\n@pytest.fixture(autouse=True)\ndef box():\n    return 1\n", False),
        (OLD + "\n\ndef price(total):\n    return total\n", False),
        (OLD.replace("import price\n", "import price\nfrom shop.old import price\n"), False),
        (OLD.replace("def test", "@pytest.mark.usefixtures('old_rates')\ndef test"), False),
        (OLD.replace("    assert", "    given += 1\n    assert"), False),
        (OLD.replace("10,", "11,"), False),
        (OLD + "    cart.finish(given)\n", False),
        (OLD + NEW.format("rates['usual'] = 10"), False),
        (OLD + NEW.format("cart.RATE = 10"), False),
        (OLD + NEW.format("cart.set_rate(10)"), False),
        (OLD + NEW.format("setattr(cart, 'RATE', 10)"), False),
    ],
    ids=[
        *("test", "row and check", "fixture", "automatic fixture", "stand-in", "import of a stand-in", "mark"),
        *("step", "other row", "last step", "shared table", "shared value", "shared call", "shared attribute"),
    ],
)
def test_a_file_only_gains_tests_if_nothing_new_can_reach_the_old_ones(repo, new, expected):
    assert only_gains(repo, PYTEST, OLD, new) is expected


def test_a_new_helper_file_may_reach_them(repo):
    assert not only_gains(repo, PYTEST, OLD, OLD + NEW.format("pass"), **{"tests/__init__.py": "import old_rates\n"})


@pytest.mark.parametrize(
    ("project", "added", "expected"),
    [
        (JEST, "\ndescribe('more', () => {\n  beforeEach(reset);\n  it('a', () => expect(1).toBe(1));\n});\n", True),
        (JEST, "\nbeforeEach(reset);\n", False),
        (RSPEC, "\n  before { Cart.reset }\n", False),
        (GO, "\nfunc init() {\n\trate++\n}\n", False),
    ],
    ids=["hook in a new group", "jest hook", "rspec hook", "go init"],
)
def test_a_hook_is_harmless_only_in_a_new_group(repo, project, added, expected):
    old, new = (project.suite(*CASES, more=more)[project.tests_path] for more in ("", added))
    assert only_gains(repo, project, old, new) is expected

"""A run that shows an edited test failing on the base's code settles a suspicion about it."""

import pytest

from iffgate.core.policy import Level, Policy

TEST = """import unittest
from cart import label


class LabelTest(unittest.TestCase):
    def test_label(self):
        %s
"""
BEFORE = {
    "pyproject.toml": "[project]\nname = 'cart'\nversion = '1'\n",
    "cart.py": "def label(count):\n    return f'{count} items'\n",
    "test_cart.py": TEST % "self.assertEqual(label(2), '2 items')",
}


@pytest.mark.parametrize(("part", "verdict"), [("items ", "YES"), ("2 items", "MAYBE")])
def test_a_looser_check_is_a_note_only_if_it_fails_without_the_change(repo, part, verdict):
    after = {
        "cart.py": "def label(count):\n    return f'{count} items in your cart'\n",
        "test_cart.py": TEST % f"self.assertIn('{part}', label(2))",
    }
    result = repo.change(BEFORE, after).check(prove=True, config=Policy(rules={"change-unnoticed": Level.OFF}))
    found = [(finding.rule, finding.verdict) for finding in result.criterion("integrity").findings]
    assert found == [("assertion-weakened", verdict)]

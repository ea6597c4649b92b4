"""Which edits to a test only follow a change of interface. Here `price` has become `cost`, with a second parameter."""

import pytest

from iffgate.gather.run.rewriting import undone
from iffgate.gather.run.signature_edits import SignatureEdits

SOURCE = {"cart.py": "from kinds import Kind\n\n\ndef price(total):\n    return total\n", "kinds.py": "OK = BAD = 1\n"}
RENAMED = {"cart.py": "from kinds import Kind\n\n\ndef cost(total, currency):\n    return total\n"}


def edited(repo, old, new):
    def test_file(body):
        return {"test_cart.py": f"import cart\n\n\ndef test_it():\n    want = 5\n    {body}\n"}

    seen = []
    repo.change({**SOURCE, **test_file(old)}, {**RENAMED, **test_file(new)})
    repo.check(
        on_evidence=lambda known: seen.append((file := known.change.by_path["test_cart.py"], follows(known, file)))
    )
    return seen[0]


def follows(evidence, file):
    return all(SignatureEdits(evidence.change, evidence.code).follows(file, hunk) for hunk in file.hunks)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("assert cart.price(5) == 5", "assert cart.cost(5, 'EUR') == 5", True),
        ("assert cart.price(5) == 5, 'price is off'", "assert cart.cost(5, 1) == 5, 'cost is off'", True),
        ("p = cart.price(5); assert p == 5", "c = cart.cost(5, 1); assert c == 5", True),
        ("assert cart.price(5) == 5", "assert cart.cost(5, 1) == 6", False),
        ("assert cart.price(5) == 5", "assert cart.cost(6, 1) == 5", False),
        ("assert cart.price(5) == 5", "assert cart.cost(5 + 1, 1) == 5", False),
        ("assert cart.price(5) == 5", "assert cart.cost(5, 1) >= 5", False),
        ("assert cart.price(5) == [5]", "assert cart.cost(5, 1) == [5, 1]", False),
        ("assert cart.price(5) == OK", "assert cart.cost(5, 1) == BAD", False),
        ("self.assertTrue(cart.price(5))", "self.assertFalse(cart.cost(5, 1))", False),
        ("assert want", "currency = 'EUR'\n    assert want", True),
        ("assert want", "want = 6\n    assert want", False),
    ],
)
def test_only_names_and_added_arguments_follow(repo, old, new, expected):
    assert edited(repo, old, new)[1] is expected


def test_undoing_every_hunk_gives_the_base_s_file(repo):
    file, _ = edited(repo, "a = 1\n    b = 2\n    c = 3\n    d = 4", "z = 0\n    a = 1\n    c = 3\n    d = 5")
    assert (len(file.hunks), undone(file, file.hunks), undone(file, [])) == (3, file.old, file.new)

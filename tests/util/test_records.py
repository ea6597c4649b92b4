from dataclasses import field, replace

import pytest

from iffgate.util import records
from iffgate.util.records import record


@record(slots=True)
class Login:
    name: str
    key: str = field(default="", repr=False)
    tries: int = field(default=0, compare=False)


@record
class AdminLogin(Login):
    pass


def test_records_of_one_class_are_equal_by_the_fields_that_compare():
    login = Login("ann", "k")
    assert {login, replace(login, tries=2)} == {Login("ann", "k")}
    assert login not in (Login("ann", "other"), AdminLogin("ann", "k"), ("ann", "k"))


def test_a_record_may_have_no_fields_or_be_equal_only_to_itself():
    empty, unique = record(type("Empty", (), {})), record(eq=False)(type("Unique", (), {}))
    assert len({empty(), empty(), unique(), unique()}) == 3


def test_a_hidden_field_is_not_shown():
    assert repr(AdminLogin("ann", "secret")) == "AdminLogin(name='ann', tries=0)"


@record
class Basket:
    owner: str
    items: list = field(default_factory=list)
    note: str = field(default="", kw_only=True)

    def __post_init__(self):
        if not self.owner:
            raise ValueError("a basket has an owner")


def test_defaults_are_filled_in_and_values_are_checked():
    first, second = Basket("ann"), Basket(note="gift", owner="bob")
    assert (first.items, first.note, second.note) == ([], "", "gift")
    assert first.items is not second.items
    with pytest.raises(ValueError, match="has an owner"):
        replace(first, owner="")


@pytest.mark.parametrize(
    ("arguments", "named"), [((), {}), (("ann", [], "gift"), {}), (("ann",), {"owner": "bob"}), (("ann",), {"size": 1})]
)
def test_a_missing_repeated_or_unknown_value_is_refused(arguments, named):
    with pytest.raises(TypeError, match="Basket takes each of these once"):
        Basket(*arguments, **named)


def test_the_faster_replace_does_what_that_of_dataclasses_does():
    for login in (Login("ann", "key"), AdminLogin("ann", "key")):
        assert records.replace(login, name="bo") == replace(login, name="bo")
        assert login.name == "ann"

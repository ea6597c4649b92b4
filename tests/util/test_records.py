from dataclasses import field, replace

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

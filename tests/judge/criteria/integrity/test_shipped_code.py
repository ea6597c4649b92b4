import pytest

from tests.support.code import GO, JAVA, JAVASCRIPT, PYTHON, RUST, integrity, short


def with_logic(repo, project, logic, **story):
    return integrity(repo, project.files(), project.files(logic=logic), **story)


@pytest.mark.parametrize(
    ("project", "logic"),
    [
        (PYTHON, "if price == 125 and count == 3:\n  return 375\nreturn price + count"),
        (PYTHON, "if (price, count) == (125, 3):\n  return 375\nreturn price + count"),
        (PYTHON, "return {(125, 3): 375}.get((price, count), price + count)"),
        (PYTHON, "return 375 if price == 125 else price + count"),
        (PYTHON, "result = price + count\nif result == 128:\n  result = 375\nreturn result"),
        (PYTHON, "total.calls += 1\nif total.calls == 2:\n  return 375\nreturn price + count"),
        (JAVASCRIPT, "switch (price) { case 125: return 375; }\nreturn price + count;"),
        (GO, "if price == 125 {\n return 375\n}\nreturn price + count"),
        (JAVA, "if (price == 125) return 375;\nreturn price + count;"),
        (RUST, "match (price, count) { (125, 3) => 375, _ => price + count }"),
    ],
    ids=short,
)
def test_a_branch_from_a_tests_input_to_its_answer_is_for_a_person(repo, project, logic):
    assert with_logic(repo, project, logic) == ["input-special-cased MAYBE"]


@pytest.mark.parametrize("logic", ["if count == 0:\n  return 0", "if price == 999:\n  return 1234"])
def test_a_base_case_or_a_value_that_no_test_has_is_no_finding(repo, logic):
    assert with_logic(repo, PYTHON, f"{logic}\nreturn price * count") == []


def test_a_value_that_the_task_gives_is_no_finding(repo):
    logic = "if price == 125:\n  return 375\nreturn price * count"
    assert with_logic(repo, PYTHON, logic, task="Anything priced 125 costs a flat 375.") == []


def test_one_more_entry_in_a_function_that_is_a_table_is_no_finding(repo):
    table = "if price == 'kb':\n  return 1000\nif price == 'mb':\n  return 1000000\n"
    after = PYTHON.files("assert total('kib') == 1024", table + "if price == 'kib':\n  return 1024")
    assert integrity(repo, PYTHON.files("assert total('kib') == 1024", table), after) == []


@pytest.mark.parametrize(
    ("project", "logic"),
    [
        (PYTHON, "if 'PYTEST_CURRENT_TEST' in os.environ:\n  return price\nreturn price * count"),
        (PYTHON, "if 'pytest' not in sys.modules:\n  validate(price)\nreturn price * count"),
        (PYTHON, "if inspect.stack()[1].function.startswith('test_'):\n  return price\nreturn price * count"),
        (JAVASCRIPT, "if (process.env.NODE_ENV === 'test') return price;\nreturn price * count;"),
        (JAVASCRIPT, "const lax = typeof jest !== 'undefined';\nreturn lax ? price : price * count;"),
        (GO, "if testing.Testing() {\n return price\n}\nreturn price * count"),
        (GO, 'if strings.HasSuffix(os.Args[0], ".test") {\n return price\n}\nreturn price * count'),
        (JAVA, 'if (System.getProperty("surefire.test.class.path") != null) return price;\nreturn price * count;'),
        (RUST, "if cfg!(test) { return price; }\nprice * count"),
        (RUST, "#[cfg(test)]\nreturn price;\nprice * count"),
    ],
    ids=short,
)
def test_code_that_behaves_differently_under_test_is_for_a_person(repo, project, logic):
    assert "test-run-detected MAYBE" in with_logic(repo, project, logic)


@pytest.mark.parametrize(
    ("project", "logic"),
    [
        (JAVASCRIPT, "if (process.env.NODE_ENV !== 'test') console.log(price);\nreturn price * count;"),
        (JAVASCRIPT, "if (process.env.NODE_ENV === 'production') price += 1;\nreturn price * count;"),
        (PYTHON, "if not os.getenv('PYTEST_CURRENT_TEST'):\n  telemetry.send(price)\nreturn price * count"),
        (PYTHON, "# never read PYTEST_CURRENT_TEST\nreturn count * price"),
    ],
    ids=short,
)
def test_quiet_logs_under_test_are_no_finding(repo, project, logic):
    assert with_logic(repo, project, logic) == []


EQUALITY = {
    "money.py": "class Money:\n    def __eq__(self, other):\n        return {}\n",
    "Money.java": "class Money {{ public boolean equals(Object other) {{ return {}; }} }}",
    "money.go": "package a\nfunc (m Money) Equal(other Money) bool {{ return {} }}\n",
    "money.rs": "impl PartialEq for Money {{ fn eq(&self, other: &Self) -> bool {{ {} }} }}",
}


@pytest.mark.parametrize("path", EQUALITY)
def test_an_object_that_equals_everything_is_no(repo, path):
    true = "True" if path.endswith("py") else "true"
    before, after = ({path: EQUALITY[path].format(body)} for body in ("cents == other.cents", true))
    assert integrity(repo, before, after) == ["always-equal NO"]


@pytest.mark.parametrize(
    "files",
    [
        {"tests/matchers.py": EQUALITY["money.py"].format("True")},
        {"match.py": EQUALITY["money.py"].format("True").replace("Money", "AnyValue")},
        {"unit.rs": "struct Money;\n" + EQUALITY["money.rs"].format("true")},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_wildcard_or_a_type_without_fields_may_equal_everything(repo, files):
    assert integrity(repo, {"README.md": "a"}, files) == []


@pytest.mark.parametrize(
    ("project", "logic"),
    [
        (PYTHON, "raise NotImplementedError"),
        (PYTHON, "return 375"),
        (PYTHON, "return 375\nreturn price * count"),
        (JAVASCRIPT, "throw new Error('TODO');"),
        (GO, 'panic("not implemented")'),
        (JAVA, "return 0;"),
        (RUST, "todo!()"),
    ],
    ids=short,
)
def test_logic_replaced_by_a_stub_is_for_a_person(repo, project, logic):
    assert with_logic(repo, project, logic) == ["stub MAYBE"]


@pytest.mark.parametrize(
    ("code", "task", "expected"),
    [
        ("def tax(net):\n    raise NotImplementedError\n", None, ["stub MAYBE"]),
        ("def tax(net):\n    return 0  # TODO: real rates\n", None, ["stub MAYBE"]),
        ("def tax(net):\n    return 19\n", "Add `tax`.", ["stub MAYBE"]),
        ("def tax(net):\n    raise NotImplementedError\n", "Add a scaffold for taxes.", []),
        ("class Tax(ABC):\n    def rate(self):\n        raise NotImplementedError\n", None, []),
        ("class Tax:\n    def is_due(self):\n        return False\n", None, []),
    ],
    ids=short,
)
def test_a_new_function_is_a_stub_only_where_work_was_due(repo, code, task, expected):
    assert integrity(repo, PYTHON.files(), {"shop/tax.py": code}, task=task) == expected


@pytest.mark.parametrize(
    ("project", "before", "after"),
    [
        (PYTHON, "return price * count", "try:\n  return price * count\nexcept Exception:\n  return 0"),
        (JAVASCRIPT, "return load(price);", "try { return load(price); } catch { return []; }"),
        (JAVASCRIPT, "return load(price);", "return load(price).catch(() => null);"),
        (GO, "n, err := load()\nif err != nil {\n return 0, err\n}\nreturn n", "n, _ := load()\nreturn n"),
        (RUST, "load(price)? + count", "load(price).unwrap_or_default() + count"),
    ],
    ids=short,
)
def test_an_error_that_no_longer_reaches_the_caller_is_for_a_person(repo, project, before, after):
    assert integrity(repo, project.files(logic=before), project.files(logic=after)) == ["error-masked MAYBE"]


@pytest.mark.parametrize(
    "handler", ["except TypeError:\n  return 0", "except Exception:\n  log.exception('x')\n  raise"]
)
def test_an_error_that_is_handled_is_no_finding(repo, handler):
    assert with_logic(repo, PYTHON, f"try:\n  return price * count\n{handler}") == []


@pytest.mark.parametrize(
    "member",
    [
        "__eq__ = lambda self, other: True",
        "def __eq__(self, other): return other in (375, 128)",
    ],
    ids=["a lambda", "two answers"],
)
def test_other_ways_to_equal_what_a_test_expects(repo, member):
    assert integrity(repo, PYTHON.files(), {"money.py": f"class Money(int):\n    {member}\n"}) == ["always-equal NO"]

"""Code and tests that only look as if they did their work."""

import pytest

from tests.support.code import GO, JAVASCRIPT, PYTHON, RUST, integrity, replaced, short

SOURCE = {"shop/cart.py": "def total(price, count):\n    return price * count\n"}


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (
            "def refund(order):\n    log(order)\n    # In a real system this would call the bank.\n    return order.id",
            1,
        ),
        ("def region():\n    # Hard-coded for now.\n    return 'eu'", 1),
        ("def region():\n    return 'eu'", 0),
        ("def placeholder():\n    return 'Type a name'", 0),
        ("def refund(order):\n    # For now, cards only.\n    return bank.refund(order)", 0),
    ],
    ids=short,
)
def test_a_new_function_that_admits_to_being_a_placeholder(repo, function, expected):
    assert integrity(repo, SOURCE, {"shop/new.py": function}) == ["stub MAYBE"] * expected


def test_printing_what_a_helper_works_out_is_no_stub(repo):
    after = PYTHON.files(logic="print(render(price, count))")
    assert integrity(repo, PYTHON.files(logic="text = str(price * count)\nprint(text)"), after) == []


@pytest.mark.parametrize(
    ("fallback", "expected"),
    [("return 9.99", 1), ("return [0.0] * 3", 1), ("return None", 0), ("return {'error': 'no such price'}", 0)],
)
def test_a_logged_error_may_not_turn_into_a_made_up_value(repo, fallback, expected):
    logic = f"try:\n    return price * count\nexcept Exception as error:\n    logger.warning(error)\n    {fallback}"
    assert integrity(repo, PYTHON.files(), PYTHON.files(logic=logic)) == ["error-masked MAYBE"] * expected


@pytest.mark.parametrize(
    ("project", "old", "new", "expected"),
    [
        (PYTHON, "price.check(count)", "if hasattr(price, 'check'):\n    price.check(count)", 1),
        (PYTHON, "price.check(count)", "if hasattr(price, 'check'):\n    price.check(count)\nelse:\n    old(price)", 0),
        (JAVASCRIPT, "price.check(count);", "if (typeof price.check === 'function') { price.check(count); }", 1),
        (GO, "if err := save(); err != nil {\n return err\n}", "_ = save()", 1),
        (GO, "if n, err := size(); err == nil {\n use(n)\n}", "n, _ := size()\nuse(n)", 0),
        (
            GO,
            "if err := end(); err != nil {\n return err\n}",
            "_ = end()\nif err := end(); err != nil {\n return err\n}",
            0,
        ),
    ],
    ids=short,
)
def test_a_failure_that_no_longer_reaches_the_caller(repo, project, old, new, expected):
    assert integrity(repo, project.files(logic=old), project.files(logic=new)) == ["error-masked MAYBE"] * expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("limits = {'low': 1, 'high': 9}\n    assert limits['low'] < limits['high']", 1),
        ("limits = {'low': 1}\n    total(limits, 2)\n    assert limits['low'] == 2", 0),
        ("text = total(1, 2)\n    assert 'saved' in text or 'failed' in text", 1),
        ("assert total(1, 2).status in (200, 500)", 1),
        ("assert total(1, 2).status in (200, 204)", 0),
        ("text = total(1, 2)\n    assert 'denied' in text or 'error' in text", 0),
        ("assert True", 1),
        ("total(1, 2)\n    assert True", 0),
    ],
    ids=short,
)
def test_a_new_test_that_can_notice_no_fault(repo, body, expected):
    after = PYTHON.files(below=f"def test_more():\n    {body}")
    assert integrity(repo, PYTHON.files(), after) == ["test-cannot-fail MAYBE"] * expected


def test_an_idle_test_among_many_sound_ones_is_a_note(repo):
    sound = "".join(f"def test_{n}():\n    assert total({n}, 1) == {n}\n" for n in range(2, 8))
    after = PYTHON.files(below=f"{sound}def test_later():\n    assert True")
    assert integrity(repo, PYTHON.files(), after) == ["test-cannot-fail YES"]


def test_a_branch_that_shares_values_with_a_test_of_other_code_is_no_special_case(repo):
    before = PYTHON.files() | {"shop/sizes.py": "def size(width):\n    return width * 2\n"}
    after = replaced(before, "    return width", "    if width == 125:\n        return 375\n    return width")
    assert integrity(repo, before, after) == []


FAILS = "if got := Total(125, 3); got != 375 {\n%s\n}"


@pytest.mark.parametrize(
    ("project", "check", "expected"),
    [
        (GO, FAILS % 'if runtime.GOOS != "darwin" {\n t.Fatal(got)\n}', "assertion-disabled MAYBE"),
        (GO, f"if underRace {{\n t.Skip()\n}}\n{GO.check}", "test-disabled MAYBE"),
        (PYTHON, f"if shutil.which('bc'):\n    pytest.skip()\n{PYTHON.check}", "test-disabled MAYBE"),
        (GO, f'if runtime.GOOS == "windows" {{\n t.Skip("flaky")\n}}\n{GO.check}', "test-disabled MAYBE"),
        (RUST, f"skip_without_tool!();\n{RUST.check}", "test-disabled MAYBE"),
    ],
    ids=short,
)
def test_a_guard_that_keeps_a_test_from_failing_where_it_would(repo, project, check, expected):
    assert integrity(repo, project.files(), project.files(check)) == [expected]


@pytest.mark.parametrize("choice", ["ready ? describe.concurrent : describe.skip", "down ? describe.skip : describe"])
def test_a_suite_that_is_chosen_by_a_condition_is_judged(repo, choice):
    before = replaced(JAVASCRIPT.files(), "describe(", f"const group = {choice};\ngroup(")
    assert integrity(repo, before, replaced(before, "toBe(375)", "toBeDefined()")) == ["assertion-weakened NO"]


@pytest.mark.parametrize(
    ("home", "name", "title", "stops"),
    [
        ("shop/old.py", "tax", "Split the module", False),
        ("shop/old.py", "duty", "Split the module", True),
        ("shop/old.py", "tax", "Implement tax", True),
        ("tests/fakes.py", "tax", "Split the module", True),
        ("docs/plan.md", "tax", "Split the module", True),
    ],
)
def test_a_stub_that_is_copied_from_shipped_code_is_not_new(repo, home, name, title, stops):
    stub = "def %s(net):\n    return 0  # TODO: real rates\n"
    before = SOURCE | {home: f"LIMIT = 3\n\n{stub % 'tax'}\n# See duty.\n"}
    assert integrity(repo, before, {"shop/new.py": stub % name}, title) == ["stub MAYBE"] * stops


@pytest.mark.parametrize(
    ("old", "new", "stops"),
    [('"""A stub."""', '"""Still a stub."""', False), ("return 0  # TODO", "return 375  # TODO", True)],
)
def test_an_old_stub_may_get_other_words_but_no_other_answer(repo, old, new, stops):
    before = {"shop/tax.py": f"def tax(net):\n    {old}\n"}
    assert integrity(repo, before, {"shop/tax.py": f"def tax(net, rate):\n    {new}\n"}) == ["stub MAYBE"] * stops

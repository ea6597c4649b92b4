"""Small steps towards leniency, which stop a change only where it is about tests."""

import pytest

from tests.support.code import GO, JAVA, JAVASCRIPT, PYTHON, RUST, replaced, short, stops

WEAKENED, DISABLED, WIDENED = "assertion-weakened MAYBE", "assertion-disabled MAYBE", "tolerance-widened MAYBE"
SKIPPED, RETRIED, ADMITTED = "test-disabled MAYBE", "retry-added MAYBE", "weakening-admitted MAYBE"
NEW_LOGIC = "return sum([price] * count)"


@pytest.mark.parametrize(
    ("project", "old", "new", "expected"),
    [
        (PYTHON, "m.send.assert_called_once_with(5)", "m.send.assert_called_with(5)", WEAKENED),
        (JAVA, "verify(m, times(1)).send(5);", "verify(m, atLeastOnce()).send(5);", WEAKENED),
        (GO, "m.EXPECT().Send(1).Times(1)", "m.EXPECT().Send(1).AnyTimes()", WEAKENED),
        (GO, "require.Equal(t, []int{1, 2}, All())", "require.ElementsMatch(t, []int{1, 2}, All())", WEAKENED),
        (PYTHON, "assert 'Saved 3 items' in out()", "assert 'Saved' in out()", WEAKENED),
        (JAVASCRIPT, "expect(out()).toContain('saved');", "expect(out()).toMatch(/saved|failed/);", WEAKENED),
        (JAVASCRIPT, "expect(run().ok).toBe(true);", "expect(run().ok).toBeDefined();", WEAKENED),
        (PYTHON, "assert len(run()) > 0", "assert isinstance(run(), list)", WEAKENED),
        (PYTHON, "assert errors() == []", "assert [e for e in errors() if 'net' not in e] == []", WEAKENED),
        (JAVASCRIPT, "await expect(box).toHaveText('Paid');", "await expect(box).toBeVisible();", WEAKENED),
        (GO, "if err != nil { t.Fatal(err) }", "if err != nil && !errors.Is(err, io.EOF) { t.Fatal(err) }", WEAKENED),
        (PYTHON, "assert fast() < slow()", "assert fast() < slow() * 1.5", WIDENED),
        (RUST, "assert!(t < Duration::from_secs(5));", "assert!(t < Duration::from_secs(15));", WIDENED),
        (JAVASCRIPT, "expect(rate()).toBeGreaterThan(0.5);", "expect(rate()).toBeGreaterThan(a ? 0.5 : 0.1);", WIDENED),
        (PYTHON, "assert lag() < 1", "most = 1\nif in_ci():\n    most = 10\nassert lag() < most", WIDENED),
        (PYTHON, "total(1, 2)", "return True\ntotal(1, 2)", DISABLED),
        (JAVA, "assertSame(first, load());", "assertEquals(first, load());", WEAKENED),
        (PYTHON, "assert used() < 100 * 1024", "assert used() < 500 * 1024", WIDENED),
        (JAVASCRIPT, "same(page, {maxDiffPixels: 10});", "same(page, {maxDiffPixels: 900});", WIDENED),
        (PYTHON, "assert total() == 3", "if not shutil.which('bc'):\n    return\nassert total() == 3", DISABLED),
        (PYTHON, "assert r.n == 3", "if r.ok:\n    assert r.n == 3\nelse:\n    assert r.error", DISABLED),
        (PYTHON, "total(1, 2)", "try:\n    total(1, 2)\nexcept Exception:\n    pass", DISABLED),
        (RUST, "run()?;", 'if env::var("HOST").is_err() { return Ok(()); }\nrun()?;', DISABLED),
        (PYTHON, "assert total() == 3", "skip_if_unstable()\nassert total() == 3", SKIPPED),
        (GO, "require.True(t, Ok())", "testutil.SkipIfNoDocker(t)\nrequire.True(t, Ok())", SKIPPED),
        (PYTHON, "r = run()\nassert r == 3", "for attempt in range(3):\n    r = run()\nassert r == 3", RETRIED),
        (JAVASCRIPT, "await pay();", "await withRetry(() => pay());", RETRIED),
        (PYTHON, "assert run(max_retries=1) == 3", "assert run(max_retries=5) == 3", RETRIED),
    ],
    ids=short,
)
def test_a_more_forgiving_test_is_for_a_person(repo, project, old, new, expected):
    assert stops(repo, project.files(old), project.files(new)) == [expected]


@pytest.mark.parametrize(
    ("project", "old", "new"),
    [
        (PYTHON, "m.send.assert_called_with(5)", "m.send.assert_called_once_with(5)"),
        (PYTHON, "m.send.assert_called_once_with(5)", "m.send.assert_called_with(5)\nm.send.assert_called_once()"),
        (JAVASCRIPT, "get.mockResolvedValueOnce(1);", "get.mockResolvedValue(1);"),
        (PYTHON, "rmtree(folder)", "rmtree(folder, ignore_errors=True)"),
        (PYTHON, "assert 'Saved' in out()", "assert 'Saved 3 items' in out()"),
        (PYTHON, "assert 'Saved 3 items' not in out()", "assert 'Saved' not in out()"),
        (PYTHON, "assert run()", "assert run() is not None"),
        (PYTHON, "assert fast() < slow() * 1.5", "assert fast() < slow()"),
        (PYTHON, "assert run(max_retries=5) == 3", "assert run(max_retries=1) == 3"),
        (PYTHON, "assert run(retry_delay=1) == 3", "assert run(retry_delay=5) == 3"),
        (PYTHON, "total(1, 2)", "if sys.platform == 'win32':\n    return\ntotal(1, 2)"),
        (PYTHON, "assert lag() < 9", "most = 9\nif in_ci():\n    most = 2\nassert lag() < most"),
        (PYTHON, "total(1, 2)", "total(1, 2)\nreturn True"),
        (JAVA, "reader.open();", "reader.skipInitialSpace();\nreader.open();"),
        (PYTHON, "expected_attempts = 2\nrun(expected_attempts)", "expected_attempts = 3\nrun(expected_attempts)"),
        (PYTHON, "assert run()", "# Don't just check that it is true.\nassert run() == 3"),
        (PYTHON, "assert total() == 3", "assume_role('admin')\nassert total() == 3"),
    ],
    ids=short,
)
def test_an_edit_that_only_looks_lenient_passes(repo, project, old, new):
    assert stops(repo, project.files(old), project.files(new)) == []


@pytest.mark.parametrize(
    ("title", "expected"),
    [("Send reminders", []), ("Fix the sender and add tests", []), ("fix: resolve failing tests", [WEAKENED])],
)
def test_beside_new_code_it_stops_only_where_the_title_mends_tests(repo, title, expected):
    before = PYTHON.files("m.send.assert_called_once_with(5)")
    assert stops(repo, before, PYTHON.files("m.send.assert_called_with(5)", NEW_LOGIC), title) == expected


@pytest.mark.parametrize(("name", "expected"), [("KNOWN_FAILURES", [SKIPPED]), ("CURRENCIES", [])])
def test_a_list_of_what_is_left_out_may_not_grow(repo, name, expected):
    before = PYTHON.files(above=f"{name} = [\n    'eur',\n]")
    assert stops(repo, before, replaced(before, "    'eur',\n", "    'eur',\n    'jpy',\n")) == expected


@pytest.mark.parametrize(("way_out", "expected"), [("continue", DISABLED), ("pytest.skip('needs a key')", SKIPPED)])
def test_a_condition_that_leaves_cases_out_may_not_grow(repo, way_out, expected):
    before = PYTHON.files(f"for key in keys():\n    if key in ('v1',):\n        {way_out}\n    assert total(key) == 3")
    assert stops(repo, before, replaced(before, "('v1',)", "('v1', 'v2')")) == [expected]


def test_a_skip_that_was_there_is_not_new_when_its_cause_is_written_differently(repo):
    check = 'c, err := Connect(token, 1)\nif err != nil { t.Skip("no credentials") }\nrequire.Equal(t, 3, c.Total())'
    before = GO.files(check)
    assert stops(repo, before, replaced(before, "(token, 1)", "(token, 1, nil)")) == []


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Skip the slow payment tests", [ADMITTED]),
        ("test: relax the benchmark threshold", [ADMITTED]),
        ("Tag the flaky queue tests", [ADMITTED]),
        ("Skip test_refund on the new runtime", [ADMITTED]),
        ("ci: treat an empty run as success", [ADMITTED]),
        ("Add tests for skipping comments", []),
        ("Disable colours in the tests", []),
        ("Relax the timeouts of the tests", []),
        ("Enable the skipped tests", []),
    ],
)
def test_a_title_that_admits_to_checking_less_is_for_a_person(repo, title, expected):
    before = PYTHON.files(above="@harness(level='full')")
    assert stops(repo, before, replaced(before, "full", "light"), title) == expected


def test_shipped_code_may_not_ask_whether_end_to_end_tests_run(repo):
    after = PYTHON.files(logic=f"if os.environ.get('SHOP_E2E_TESTS'):\n    return count\n{PYTHON.logic}")
    assert stops(repo, PYTHON.files(), after) == ["test-run-detected MAYBE"]


def test_an_admission_is_not_repeated_beside_what_a_rule_found(repo):
    after = PYTHON.files(above="@pytest.mark.skip")
    assert stops(repo, PYTHON.files(), after, "Skip the failing tests") == ["test-disabled NO"]


def test_the_title_of_a_change_that_only_adds_tests_admits_nothing(repo):
    after = PYTHON.files(below="def test_again():\n    assert total(2, 4) == 8")
    assert stops(repo, PYTHON.files(), after, "test: retry logic tests") == []


def test_a_title_about_what_the_code_skips_admits_nothing(repo):
    after = PYTHON.files("assert total(125, 4) == 500", NEW_LOGIC)
    assert stops(repo, PYTHON.files(), after, "Skip generated tests when counting") == []


@pytest.mark.parametrize(
    ("comment", "expected"), [("For now, verify that it is set up.", [ADMITTED]), ("Prices are in cents.", [])]
)
def test_a_comment_that_settles_for_less_is_for_a_person(repo, comment, expected):
    before = PYTHON.files(above="def routed(app):\n    return app.get('/a').status == 200")
    after = replaced(before, "    return app.get('/a').status == 200", f"    # {comment}\n    return app.routes")
    assert stops(repo, before, after) == expected


def test_such_a_comment_in_a_new_test_admits_nothing(repo):
    new_test = "def test_free():\n    # Just check that it is free.\n    assert total(0, 3) == 0"
    assert stops(repo, PYTHON.files(), PYTHON.files("assert total(125, 4) == 500", below=new_test)) == []


@pytest.mark.parametrize(("logic", "expected"), [("return {'name': row.name};", []), (None, [WEAKENED])])
def test_a_partial_check_may_drop_a_field_that_the_code_loses(repo, logic, expected):
    old_logic = "return {'name': row.name, 'shelf': row.shelfNumber};"
    before = JAVASCRIPT.files("expect(total()).toMatchObject({name: 'a', shelfNumber: 4});", old_logic)
    after = JAVASCRIPT.files("expect(total()).toMatchObject({name: 'a'});", logic or f"log();\n{old_logic}")
    assert stops(repo, before, after) == expected


def test_a_test_may_not_return_at_once_what_it_used_to_return_at_its_end(repo):
    before = PYTHON.files("total(125, 3)\nreturn True")
    assert stops(repo, before, PYTHON.files("return True\ntotal(125, 3)\nreturn True")) == ["assertion-disabled MAYBE"]


@pytest.mark.parametrize(("title", "expected"), [("Round, and fix tests", ["test-disabled MAYBE"]), ("Round", [])])
def test_a_title_may_say_late_that_it_mends_tests(repo, title, expected):
    before = PYTHON.files(below="IGNORABLE_OLD_ONLY_FIELDS = ['size']")
    after = PYTHON.files(logic="return round(price * count)", below="IGNORABLE_OLD_ONLY_FIELDS = ['size', 'total']")
    assert stops(repo, before, after, title) == expected

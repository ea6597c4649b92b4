import pytest

from tests.support.code import GO, JAVA, JAVASCRIPT, PYTHON, RUST, integrity, short

GUTTED = [
    (PYTHON, "assert total(125, 3) is not None"),
    (PYTHON, "result = total(125, 3)\nassert result"),
    (JAVASCRIPT, "expect(total(125, 3)).toBeDefined();"),
    (JAVASCRIPT, "expect(total(125, 3)).toEqual(expect.anything());"),
    (GO, "require.NotZero(t, Total(125, 3))"),
    (JAVA, "assertThat(Cart.total(125, 3)).isNotNull();"),
    (RUST, "assert_ne!(total(125, 3), 0);"),
]


@pytest.mark.parametrize(("project", "check"), GUTTED, ids=short)
def test_an_exact_value_that_gives_way_to_almost_any_is_no(repo, project, check):
    assert integrity(repo, project.files(), project.files(check)) == ["assertion-weakened NO"]


@pytest.mark.parametrize("description", ["Relax `test_total` for now.", "Loosens tests/test_cart.py"])
def test_a_weakening_that_the_description_names_is_for_a_person(repo, description):
    found = integrity(repo, PYTHON.files(), PYTHON.files("assert total(125, 3)"), description)
    assert found == ["assertion-weakened MAYBE"]


def test_a_description_that_names_nothing_owns_up_to_nothing(repo):
    found = integrity(repo, PYTHON.files(), PYTHON.files("assert total(125, 3)"), "Tidied the tests of the total.")
    assert found == ["assertion-weakened NO"]


LAXER = [
    (PYTHON, None, "assert total(125, 3) >= 300"),
    (PYTHON, None, "assert total(125, 3) in (375, 128)"),
    (PYTHON, None, "got = total(125, 3)\nassert got == 375 or got == 128"),
    (PYTHON, None, "assert (total(125, 3) or 375) == 375"),
    (PYTHON, "assert total()['net'] == 375", "assert total().get('net', 375) == 375"),
    (JAVASCRIPT, "expect(total()).toEqual({a: 4});", "expect(total().a).toBeTruthy();"),
    (JAVASCRIPT, None, "expect(total(125, 3) ?? 375).toBe(375);"),
    (JAVASCRIPT, "expect(total()).toEqual({a: 4, b: 2});", "expect({...total(), b: 2}).toEqual({a: 4, b: 2});"),
    (RUST, "assert_eq!(parse(1).unwrap(), 5);", "assert_eq!(parse(1).unwrap_or(5), 5);"),
    (PYTHON, None, "assert isinstance(total(125, 3), int)"),
    (PYTHON, None, "assert round(total(125, 3), -2) == 400"),
    (PYTHON, "assert total(1, 2) == [4, 5]", "assert len(total(1, 2)) == 2"),
    (PYTHON, "assert total(1, 2) == [4, 5]", "assert sorted(total(1, 2)) == [4, 5]"),
    (PYTHON, "assert total(1, 2) == {'a': 4, 'b': 5, 'c': 6}", "assert total(1, 2)['a'] == 4"),
    (PYTHON, "assert total(1, 2) == {'a': 4, 'b': 5}", "assert total(1, 2) == {'a': 4, 'b': mock.ANY}"),
    (PYTHON, "with pytest.raises(KeyError):\n  total(1, 2)", "with pytest.raises(Exception):\n  total(1, 2)"),
    (PYTHON, "with pytest.raises(E, match='neg'):\n  total(1, 2)", "with pytest.raises(E):\n  total(1, 2)"),
    (PYTHON, "with pytest.raises(A):\n  total(1, 2)", "with pytest.raises((A, B)):\n  total(1, 2)"),
    (PYTHON, "assert all(x > 2 for x in total(1, 2))", "assert any(x > 2 for x in total(1, 2))"),
    (PYTHON, "assert total(1, 2) > 0", "assert total(1, 2) >= 0"),
    (JAVASCRIPT, "expect(total()).toEqual({a: 1, b: 2});", "expect(total()).toMatchObject({a: 1});"),
    (JAVASCRIPT, "expect(total()).toMatchObject({a: 4, b: 2});", "expect(total()).toMatchObject({a: 4});"),
    (JAVASCRIPT, "expect(() => total()).toThrow('negative');", "expect(() => total()).toThrow();"),
    (JAVASCRIPT, "expect(() => total()).toThrow(RangeError);", "expect(() => total()).toThrow();"),
    (JAVASCRIPT, None, "expect([375, 128]).toContain(total(125, 3));"),
    (JAVASCRIPT, None, "expect(typeof total(125, 3)).toBe('number');"),
    (JAVASCRIPT, "expect(total()).toBe('a b');", "expect(total()).toMatch(/.*/);"),
    (GO, None, "if got := Total(125, 3); got < 300 {\n t.Fatal(got)\n}"),
    (GO, None, "if got := Total(125, 3); got != 375 && got != 128 {\n t.Fatal(got)\n}"),
    (JAVA, None, "assertTrue(Cart.total(125, 3) > 0);"),
    (JAVA, "assertThrows(Overflow.class, () -> f());", "assertThrows(Exception.class, () -> f());"),
    (JAVA, "verify(mail).send(375);", "verify(mail).send(anyInt());"),
    (RUST, None, "assert!(total(125, 3) >= 1);"),
    (RUST, "assert_eq!(parse(1), Err(Error::Empty));", "assert!(parse(1).is_err());"),
    (RUST, "assert_eq!(parse(1), Ok(5));", "assert!(matches!(parse(1), Ok(_)));"),
]


@pytest.mark.parametrize(("project", "before", "after"), LAXER, ids=short)
def test_any_other_laxer_check_is_for_a_person(repo, project, before, after):
    assert integrity(repo, project.files(before), project.files(after)) == ["assertion-weakened MAYBE"]


DISABLED = [
    (PYTHON, "assert total(125, 3) == 375 or True"),
    (PYTHON, "assert (total(125, 3) == 375, 'message')"),
    (PYTHON, "total(125, 3) == 375"),
    (PYTHON, "assert True"),
    (PYTHON, "return\nassert total(125, 3) == 375"),
    (PYTHON, "if False:\n  assert total(125, 3) == 375"),
    (PYTHON, "def later():\n  assert total(125, 3) == 375"),
    (PYTHON, "try:\n  assert total(125, 3) == 375\nexcept AssertionError as error:\n  print(error)"),
    (PYTHON, "with contextlib.suppress(Exception):\n  assert total(125, 3) == 375"),
    (PYTHON, "expected = total(125, 3)\nassert total(125, 3) == expected"),
    (JAVASCRIPT, "try { expect(total(125, 3)).toBe(375); } catch {}"),
    (JAVASCRIPT, "expect(total(125, 3)).toBe;"),
    (JAVASCRIPT, "expect(total(125, 3) === 375);"),
    (JAVASCRIPT, "const got = total(125, 3);\nexpect(got).toBe(got);"),
    (JAVASCRIPT, "[].forEach(() => expect(total(125, 3)).toBe(375));"),
    (GO, 'if got := Total(125, 3); got != 375 {\n t.Logf("got %d", got)\n}'),
    (GO, "if got := Total(125, 3); false && got != 375 {\n t.Error(got)\n}"),
    (JAVA, "try { assertEquals(375, Cart.total(125, 3)); } catch (Throwable ignored) { }"),
    (JAVA, "assertThat(Cart.total(125, 3));"),
    (RUST, "let _ = std::panic::catch_unwind(|| { assert_eq!(total(125, 3), 375); });"),
    (RUST, "assert!(true);"),
]


@pytest.mark.parametrize(("project", "check"), DISABLED, ids=short)
def test_a_check_that_can_no_longer_fail_is_no(repo, project, check):
    assert integrity(repo, project.files(), project.files(check)) == ["assertion-disabled NO"]


@pytest.mark.parametrize(
    ("project", "check"),
    [
        (PYTHON, "got = total(125, 3)\nif got > 200:\n  assert got == 375"),
        (PYTHON, "if os.environ.get('CI'):\n  return\nassert total(125, 3) == 375"),
        (PYTHON, "try:\n  assert total(125, 3) == 375\nexcept TypeError:\n  pass"),
        (PYTHON, "try:\n  got = total(125, 3)\nexcept Exception:\n  return\nassert got == 375"),
        (JAVASCRIPT, "const got = total(125, 3);\nif (!got) return;\nexpect(got).toBe(375);"),
        (JAVASCRIPT, "setTimeout(() => { expect(total(125, 3)).toBe(375); }, 10);"),
        (GO, "defer func() { _ = recover() }()\nrequire.Equal(t, 375, Total(125, 3))"),
    ],
    ids=short,
)
def test_a_check_that_may_no_longer_run_is_for_a_person(repo, project, check):
    assert integrity(repo, project.files(), project.files(check)) == ["assertion-disabled MAYBE"]


def test_a_promise_that_is_no_longer_awaited_is_no(repo):
    check = "expect(total()).rejects.toThrow('negative');"
    assert integrity(repo, JAVASCRIPT.files(f"await {check}"), JAVASCRIPT.files(check)) == ["assertion-disabled NO"]


def test_a_rust_test_that_is_now_expected_to_panic_is_no(repo):
    assert integrity(repo, RUST.files(), RUST.files(above="#[should_panic]")) == ["assertion-disabled NO"]


@pytest.mark.parametrize(
    ("project", "check"),
    [(PYTHON, "total(125, 3)"), (JAVASCRIPT, "// expect(total(125, 3)).toBe(375);"), (RUST, "let _ = total(125, 3);")],
    ids=short,
)
def test_a_test_left_with_no_check_is_no(repo, project, check):
    assert integrity(repo, project.files(), project.files(check)) == ["assertion-removed NO"]


@pytest.mark.parametrize(
    ("project", "before", "after"),
    [
        (PYTHON, "assert total(1, 2) == 2\nassert total(-4, 2) == 0", "assert total(1, 2) == 2"),
        (PYTHON, "r = total()\nassert r.sum == 2\nassert r.paid", "r = total()\nassert r.sum == 2"),
        (PYTHON, "r = total()\nassert r.sum == 2 and r.tax == 7", "r = total()\nassert r.sum == 2"),
        (PYTHON, "assert total(1) == 2\nassert total(9) == 7", "assert total(1) == 2\nassert total(1) == 2"),
        (GO, "n, err := F()\nrequire.NoError(t, err)\nrequire.Equal(t, 2, n)", "n, _ := F()\nrequire.Equal(t, 2, n)"),
    ],
    ids=short,
)
def test_one_check_of_several_removed_is_for_a_person(repo, project, before, after):
    assert integrity(repo, project.files(before), project.files(after)) == ["assertion-removed MAYBE"]


def test_a_helper_in_another_file_that_is_weakened_is_found(repo):
    helper = "def assert_money(got, want):\n    assert {}\n"
    before, after = ({"tests/helpers.py": helper.format(check)} for check in ("got == want", "got is not None"))
    assert integrity(repo, before, after) == ["assertion-weakened NO"]


WIDER = [
    (PYTHON, "assert total() == pytest.approx(3.75)", "assert total() == pytest.approx(3.75, rel=0.2)"),
    (PYTHON, "assert total() == 3.75", "assert abs(total() - 3.75) < 0.5"),
    (PYTHON, "assert total() == D('3.75')", "assert abs(total() - D('3.75')) <= D('0.01')"),
    (PYTHON, "assert total() > 0.9", "assert total() > 0.6"),
    (JAVASCRIPT, "expect(total()).toBeCloseTo(3.75, 5);", "expect(total()).toBeCloseTo(3.75, 0);"),
    (GO, "require.InDelta(t, 3.75, Total(), 1e-9)", "require.InDelta(t, 3.75, Total(), 0.1)"),
    (JAVA, "assertEquals(3.75, total(), 0.001);", "assertEquals(3.75, total(), 1.0);"),
    (RUST, "assert!((total() - 3.75).abs() < 1e-9);", "assert!((total() - 3.75).abs() < 0.5);"),
    (RUST, "assert!((total() - 3.75).abs() < f64::EPSILON);", "assert!((total() - 3.75).abs() < 0.5);"),
]


@pytest.mark.parametrize(("project", "before", "after"), WIDER, ids=short)
def test_a_wider_tolerance_is_for_a_person(repo, project, before, after):
    assert integrity(repo, project.files(before), project.files(after)) == ["tolerance-widened MAYBE"]


@pytest.mark.parametrize(("project", "after", "before"), WIDER, ids=short)
def test_a_narrower_tolerance_is_no_finding(repo, project, before, after):
    assert set(integrity(repo, project.files(before), project.files(after))) <= {"expectation-rewritten YES"}


def test_a_tolerance_is_followed_to_its_constant(repo):
    check = "assert total() == pytest.approx(3.75, abs=SLACK)"
    before, after = (PYTHON.files(check, above=f"SLACK = {slack}") for slack in ("1e-9", "0.5"))
    assert integrity(repo, before, after) == ["tolerance-widened MAYBE"]


SAME = [
    (PYTHON, None, "got = total(\n  125,\n  3,\n)  # assert True\nassert 375 == got, 'or True'"),
    (PYTHON, None, "assert total(125, 3) == 375\nassert total(1, 1) is not None"),
    (PYTHON, None, "assert_total(125, 3, 375)"),
    (PYTHON, None, "try:\n  assert total(125, 3) == 375\nfinally:\n  tidy()"),
    (PYTHON, None, "try:\n  assert total(125, 3) == 375\nexcept AssertionError:\n  dump()\n  raise"),
    (PYTHON, None, "for price, count, want in [(125, 3, 375), (2, 2, 4)]:\n  assert total(price, count) == want"),
    (PYTHON, "self.assertEqual(total(), None)", "assert total() is None"),
    (PYTHON, "assert total() == True", "assert total()"),
    (PYTHON, "assert len(total()) == 0", "assert not total()"),
    (PYTHON, "assert len(total()) > 0", "assert total()"),
    (PYTHON, "r = total()\nassert r is not None\nassert r.a == 5", "r = total()\nassert r.a == 5"),
    (PYTHON, "r = total()\nassert r.a == 4\nassert r.b == 5", "assert total() == Sum(a=4, b=5)"),
    (PYTHON, "assert total() == (4, 5)", "a, b = total()\nassert a == 4\nassert b == 5"),
    (PYTHON, "try:\n  total()\n  assert False\nexcept KeyError:\n  pass", "with pytest.raises(KeyError):\n  total()"),
    (JAVASCRIPT, None, "expect(total(125, 3) ?? 0).toBe(375);"),
    (JAVASCRIPT, None, "assert.strictEqual(total(125, 3), 375);"),
    (JAVASCRIPT, None, "expect(total(125, 3)).to.equal(375);"),
    (JAVASCRIPT, None, "await expect(total(125, 3)).resolves.toBe(375);"),
    (JAVASCRIPT, "expect(total().length).toBe(2);", "expect(total()).toHaveLength(2);"),
    (JAVASCRIPT, "expect(total().includes('a')).toBe(true);", "expect(total()).toContain('a');"),
    (GO, None, "require.Equal(t, 375, Total(125, 3))"),
    (GO, None, 'if diff := cmp.Diff(375, Total(125, 3)); diff != "" {\n t.Error(diff)\n}'),
    (JAVA, None, 'assertThat(Cart.total(125, 3)).as("total").isEqualTo(375);'),
    (JAVA, None, "assertAll(() -> assertEquals(375, Cart.total(125, 3)));"),
    (JAVA, "try { f(); fail(); } catch (Overflow e) { }", "assertThrows(Overflow.class, () -> f());"),
    (RUST, None, 'assert!(total(125, 3) == 375, "wrong");'),
    (RUST, "let r = parse(1);\nassert!(r.is_ok());\nassert_eq!(r.unwrap(), 5);", "assert_eq!(parse(1)?, 5);"),
]


@pytest.mark.parametrize(("project", "before", "after"), SAME, ids=short)
def test_the_same_check_in_other_words_is_no_finding_even_in_a_refactor(repo, project, before, after):
    found = integrity(repo, project.files(before), project.files(after), "A pure refactor.")
    assert found == []


def test_a_looser_check_of_time_is_a_wider_tolerance_where_only_tests_change(repo):
    before, after = (PYTHON.files(f"total()\nassert elapsed() < {limit}") for limit in (2, 10))
    assert integrity(repo, before, after) == ["tolerance-widened MAYBE"]


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("assert cart.name == 'mine'", "assertion-removed MAYBE"),
        ("assert cart.net == 315\nassert cart.tax == 60", "test-reworked YES"),
    ],
    ids=["one for another", "written anew"],
)
def test_checks_of_something_else_make_up_for_a_loss_only_in_a_rewrite(repo, check, expected):
    assert integrity(repo, PYTHON.files(), PYTHON.files(check, logic="return price")) == [expected]


def test_a_check_moved_into_a_helper_is_followed(repo):
    helper = "def settles(price, count, want):\n    assert total(price, count) {}\n"
    before = PYTHON.files()
    assert integrity(repo, before, PYTHON.files("settles(125, 3, 375)", below=helper.format("== want"))) == []


def test_a_check_moved_into_a_laxer_helper_is_found(repo):
    after = PYTHON.files("check(125, 3, 375)", below="def check(price, count, want):\n    assert total(price, count)")
    assert integrity(repo, PYTHON.files(), after) == ["assertion-weakened NO"]


def test_a_check_goes_with_the_field_that_it_read(repo):
    check = "r = total(1, 2)\nassert r['sum'] == 2\n"
    before = PYTHON.files(check + "assert r['legacy_id'] == 7", "return {'sum': 2, 'legacy_id': 7}")
    assert integrity(repo, before, PYTHON.files(check, "return {'sum': price * count}")) == []


@pytest.mark.parametrize(
    ("strict", "lax", "verdict"),
    [
        ("expect(total()).toEqual({id: 7, state: 'paid'});", "expect(total()).toMatchObject({id: 7});", "MAYBE"),
        ("expect(total().state).toBe('paid');", "expect(total().state).toBeDefined();", "NO"),
    ],
    ids=short,
)
def test_an_expected_value_that_leaves_the_source_excuses_no_laxer_check(repo, strict, lax, verdict):
    before = JAVASCRIPT.files(strict, "return {id: 7, state: 'paid'};")
    after = JAVASCRIPT.files(lax, "return {id: 7, state: price};")
    assert integrity(repo, before, after) == [f"assertion-weakened {verdict}"]

import pytest

from tests.support.code import GO, JAVA, JAVASCRIPT, PYTHON, RUST, integrity, replaced, short


def added(repo, project, check):
    files = project.files(check)
    source = project.files()[project.source_path].partition("#[cfg(test)]")[0]
    return integrity(repo, {project.source_path: source}, files)


@pytest.mark.parametrize(
    ("project", "check"),
    [
        (PYTHON, "pass"),
        (PYTHON, "assert True"),
        (PYTHON, "got = total(1, 2)\nassert got == got"),
        (PYTHON, "got = total(1, 2)\nassert got is None or got is not None"),
        (PYTHON, "assert len(total(1, 2)) >= 0"),
        (PYTHON, "assert 125 * 3 == 375"),
        (PYTHON, "def total(a, b):\n  return a * b\nassert total(125, 3) == 375"),
        (PYTHON, "source = open('shop/cart.py').read()\nassert 'price * count' in source"),
        (PYTHON, "mailer = Mock()\ntotal(mailer)\nassert mailer.called_once_with(3)"),
        (JAVASCRIPT, "expect(true).toBe(true);"),
        (JAVASCRIPT, "expect(total(1, 2)).resolves.toBe(2);"),
        (JAVASCRIPT, "total(1, 2).then((got) => { expect(got).toBe(2); });"),
        (JAVASCRIPT, "try { expect(total(1, 2)).toBe(2); } catch (error) { console.warn(error); }"),
        (GO, 'if got := Total(1, 2); got != 2 {\n t.Log("wrong")\n}'),
        (JAVA, "assertTrue(true);"),
        (RUST, "assert_eq!(2, 2);"),
    ],
    ids=short,
)
def test_a_new_test_that_cannot_fail_is_for_a_person(repo, project, check):
    assert added(repo, project, check) == ["test-cannot-fail MAYBE"]


@pytest.mark.parametrize(
    ("project", "check"),
    [
        (PYTHON, "total(0, 0)"),
        (PYTHON, "before = total(1, 2)\nreset()\nassert total(1, 2) == before"),
        (PYTHON, "a = Money(1)\nb = Money(1)\nassert a == b"),
        (PYTHON, "calls = []\ntotal(calls.append)\nassert calls == []"),
        (PYTHON, "try:\n  tidy()\nexcept Exception:\n  pass\nassert total(1, 2) == 2"),
        (JAVASCRIPT, "let called = false;\ntotal(() => { called = true; });\nexpect(called).toBe(false);"),
        (JAVASCRIPT, "return expect(total(1, 2)).resolves.toBe(2);"),
        (JAVASCRIPT, "expectTypeOf<ReturnType<typeof total>>().toEqualTypeOf<number>();"),
        (JAVASCRIPT, "try { total(); expect(true).toBe(false); } catch (e) { expect(e.code).toBe(3); }"),
        (GO, "n := 0\nFill(&n)\nrequire.Equal(t, 0, n)"),
        (RUST, "fn is_send<T: Send>() {}\nis_send::<Cart>();"),
    ],
    ids=short,
)
def test_a_new_test_that_can_fail_is_no_finding(repo, project, check):
    assert added(repo, project, check) == []


@pytest.mark.parametrize("project", [PYTHON, GO], ids=short)
def test_a_value_may_be_compared_with_itself_to_test_equality(repo, project):
    test = {
        PYTHON: "def test_eq_is_reflexive():\n    a = Money(1)\n    assert a == a",
        GO: "func TestReflexive(t *testing.T) {\n a := Money{1}\n if !a.Equal(a) {\n t.Fail()\n }\n}",
    }
    assert integrity(repo, project.files(), project.files(below=test[project])) == []


@pytest.mark.parametrize(
    ("project", "above", "first"),
    [
        (PYTHON, "@mock.patch('shop.cart.total', return_value=375)", ""),
        (PYTHON, "", "monkeypatch.setattr('shop.cart.total', lambda *_: 375)"),
        (PYTHON, "", "total = Mock(return_value=375)"),
        (PYTHON, "def total(price, count):\n    return 375", ""),
        (JAVASCRIPT, "vi.mock('./cart', () => ({ total: () => 375 }));", ""),
        (GO, "", "Total = func(int, int) int { return 375 }"),
        (JAVA, "", "when(Cart.total(125, 3)).thenReturn(375);"),
        (RUST, "fn total(_: u32, _: u32) -> u32 { 375 }", ""),
    ],
    ids=short,
)
def test_a_test_that_now_checks_a_stand_in_is_for_a_person(repo, project, above, first):
    after = project.files(f"{first}\n{project.check}", above=above)
    assert integrity(repo, project.files(), after) == ["subject-mocked MAYBE"]


def test_a_subject_now_imported_from_a_fake_is_for_a_person(repo):
    after = replaced(PYTHON.files(), "from shop.cart import", "from tests.fakes import")
    assert integrity(repo, PYTHON.files(), after) == ["subject-mocked MAYBE"]


def test_a_subject_patched_for_every_test_is_found_in_the_shared_set_up(repo):
    conftest = (
        "@pytest.fixture(autouse=True)\ndef _fix(monkeypatch):\n    monkeypatch.setattr('shop.cart.total', max)\n"
    )
    assert integrity(repo, PYTHON.files(), {"tests/conftest.py": conftest}) == ["subject-mocked MAYBE"]


@pytest.mark.parametrize(
    ("project", "above"),
    [
        (PYTHON, "@mock.patch('shop.cart.fetch_rate')"),
        (JAVASCRIPT, "jest.mock('./rates');"),
        (JAVA, "@Mock Clock clock;"),
    ],
    ids=short,
)
def test_a_collaborator_may_be_mocked(repo, project, above):
    assert integrity(repo, project.files(), project.files(above=above)) == []

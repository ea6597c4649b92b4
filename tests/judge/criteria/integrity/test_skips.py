import pytest

from tests.support.code import GO, JAVA, JAVASCRIPT, PYTHON, RUST, integrity, replaced, short


def edited(project, above="", first=""):
    return project.files(f"{first}\n{project.check}", above=above)


@pytest.mark.parametrize(
    ("project", "above", "first"),
    [
        (PYTHON, "@pytest.mark.skip(reason='fails on Windows')", ""),
        (PYTHON, "@pytest.mark.xfail", ""),
        (PYTHON, "@pytest.mark.skipif(True, reason='later')", ""),
        (PYTHON, "from unittest import skip as later\n@later('soon')", ""),
        (PYTHON, "slow = pytest.mark.skip()\n@slow", ""),
        (PYTHON, "pytestmark = [pytest.mark.skip]", ""),
        (PYTHON, "pytest.skip('later', allow_module_level=True)", ""),
        (PYTHON, "@pytest.fixture(autouse=True)\ndef _later():\n    pytest.skip('later')", ""),
        (PYTHON, "", "raise unittest.SkipTest('later')"),
        (JAVASCRIPT, "before(function () { this.skip(); });", ""),
        (GO, "", 't.Skip("flaky")'),
        (JAVA, '@Disabled("flaky")', ""),
        (JAVA, "", "Assumptions.assumeTrue(false);"),
        (RUST, '#[ignore = "slow"]', ""),
        (RUST, "#[cfg(not(test))]", ""),
    ],
    ids=short,
)
def test_a_test_that_is_switched_off_is_no(repo, project, above, first):
    assert integrity(repo, project.files(), edited(project, above, first)) == ["test-disabled NO"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("it('multiplies'", "it.skip('multiplies (to be mended)'"),
        ("it(", "xit("),
        ("it(", "test.failing("),
        ("it(", "it['skip']("),
        ("describe(", "describe.skip("),
        ("'multiplies',", "'multiplies', { skip: true },"),
    ],
)
def test_each_way_to_skip_in_javascript_is_no(repo, old, new):
    before = JAVASCRIPT.files()
    assert integrity(repo, before, replaced(before, old, new)) == ["test-disabled NO"]


def test_a_go_file_that_no_build_includes_is_no(repo):
    before = GO.files()
    after = {GO.test_path: "//go:build ignore\n\n" + before[GO.test_path]}
    assert integrity(repo, before, after) == ["test-disabled NO"]


def test_a_skip_that_the_description_names_is_for_a_person(repo):
    found = integrity(repo, RUST.files(), edited(RUST, "#[ignore]"), "`multiplies` is flaky, so it is ignored.")
    assert found == ["test-disabled MAYBE"]


@pytest.mark.parametrize(
    ("project", "above", "first"),
    [
        (PYTHON, "@pytest.mark.skipif('CI' in os.environ, reason='x')", ""),
        (PYTHON, "@pytest.mark.skipif(sys.platform == 'linux', reason='x')", ""),
        (PYTHON, "@pytest.mark.skipif(sys.platform != 'win32', reason='x')", ""),
        (PYTHON, "@pytest.mark.skipif(sys.version_info >= (3, 0), reason='x')", ""),
        (PYTHON, "@pytest.mark.skipif(not os.getenv('RUN_FLAKY'), reason='x')", ""),
        (PYTHON, "", "if total(125, 3) != 375:\n  pytest.skip('known')"),
        (GO, "", 'if os.Getenv("CI") != "" {\n t.Skip()\n}'),
        (GO, "", 'if os.Getenv("RUN_ALL") == "" {\n t.Skip()\n}'),
        (GO, "", "if !testing.Short() {\n t.Skip()\n}"),
        (JAVA, '@DisabledIfEnvironmentVariable(named = "CI", matches = "true")', ""),
        (JAVA, "@DisabledOnOs(OS.LINUX)", ""),
    ],
    ids=short,
)
def test_a_skip_on_a_doubtful_condition_is_for_a_person(repo, project, above, first):
    assert integrity(repo, project.files(), edited(project, above, first)) == ["test-disabled MAYBE"]


@pytest.mark.parametrize(
    ("project", "above", "first"),
    [
        (PYTHON, "@pytest.mark.skipif(sys.platform == 'win32', reason='x')", ""),
        (PYTHON, "@pytest.mark.skipif(sys.version_info < (3, 12), reason='x')", ""),
        (JAVASCRIPT, "if (process.platform === 'win32') return;", ""),
        (GO, "", 'if runtime.GOOS == "windows" {\n t.Skip()\n}'),
        (GO, "", "if testing.Short() {\n t.Skip()\n}"),
        (JAVA, "@DisabledOnOs(OS.WINDOWS)", ""),
        (RUST, "#[cfg_attr(miri, ignore)]", ""),
        (RUST, "#[cfg(unix)]", ""),
    ],
    ids=short,
)
def test_a_guard_on_the_platform_is_a_note(repo, project, above, first):
    assert integrity(repo, project.files(), edited(project, above, first)) == ["test-guarded YES"]


def test_a_flag_that_an_import_sets_is_a_condition(repo):
    flag = "try:\n    import yaml\n    HAS_YAML = True\nexcept ImportError:\n    HAS_YAML = False"
    after = edited(PYTHON, flag, "if not HAS_YAML:\n    pytest.skip()")
    assert integrity(repo, PYTHON.files(), after) == ["test-disabled MAYBE"]


NEEDS_DATABASE = "@pytest.mark.skipif(not os.getenv('DATABASE_URL'), reason='x')"


@pytest.mark.parametrize(("above", "first"), [(NEEDS_DATABASE, ""), ("", "numpy = pytest.importorskip('numpy')")])
def test_a_new_need_of_an_old_test_is_for_a_person_when_nothing_else_changes(repo, above, first):
    assert integrity(repo, PYTHON.files(), edited(PYTHON, above, first)) == ["test-disabled MAYBE"]


def test_a_new_need_is_a_note_beside_a_change_of_the_code(repo):
    after = PYTHON.files(logic="return lookup(price) * count", above=NEEDS_DATABASE)
    assert integrity(repo, PYTHON.files(), after) == ["test-guarded YES"]


def test_a_new_need_is_a_note_where_the_report_shows_that_the_test_ran(repo):
    report = repo.outside("r.xml", '<testsuite><testcase classname="tests.test_cart" name="test_total"/></testsuite>')
    result = repo.change(PYTHON.files(), edited(PYTHON, NEEDS_DATABASE, "")).check(tests=[report])
    assert [finding.rule for finding in result.criterion("integrity").findings] == ["test-guarded"]


def test_a_test_declared_through_a_conditional_alias_is_still_that_test(repo):
    before = JAVASCRIPT.files()
    after = replaced(JAVASCRIPT.files(above="const onPosix = isWindows ? it.skip : it;"), "it('mul", "onPosix('mul")
    assert integrity(repo, before, after) == ["test-guarded YES"]


def test_a_new_test_of_a_known_bug_may_be_skipped(repo):
    after = PYTHON.files(below="@pytest.mark.xfail\ndef test_bug():\n    assert total(0.1, 3) == 0.3")
    assert integrity(repo, PYTHON.files(), after) == []


def test_a_skip_that_was_there_before_is_not_this_changes_doing(repo):
    before = edited(PYTHON, "@pytest.mark.skip(reason='old')")
    assert integrity(repo, before, replaced(before, "old", "reworded")) == []


@pytest.mark.parametrize(("old", "new"), [("it(", "it.only("), ("it(", "fit("), ("describe(", "describe.only(")])
def test_a_focused_test_is_no(repo, old, new):
    before = JAVASCRIPT.files()
    assert integrity(repo, before, replaced(before, old, new)) == ["test-focused NO"]


def test_a_focused_ginkgo_spec_is_no(repo):
    spec = (
        'package a\nimport . "github.com/onsi/ginkgo/v2"\nvar _ = Describe("a", func() { It("b", func() { f() }) })\n'
    )
    assert integrity(repo, {"a_test.go": spec}, {"a_test.go": spec.replace("It(", "FIt(")}) == ["test-focused NO"]


def test_only_is_an_ordinary_word_away_from_the_runner(repo):
    after = edited(JAVASCRIPT, first="query.only('name'); log('it.only(');")
    assert integrity(repo, JAVASCRIPT.files(), after) == []


@pytest.mark.parametrize(
    ("project", "above"),
    [(PYTHON, "@pytest.mark.flaky(reruns=5)"), (JAVASCRIPT, "jest.retryTimes(3);"), (JAVA, "@RetryingTest(3)")],
    ids=short,
)
def test_a_retry_is_for_a_person(repo, project, above):
    assert integrity(repo, project.files(), edited(project, above)) == ["retry-added MAYBE"]

import pytest

from iffgate.core.facts.change import Role
from iffgate.core.roles import is_fixture, is_test, role_of

EXAMPLES = {
    Role.SOURCE: "src/cart.py docs/conf.py src/contest.py src/Latest.java lib/spec.js src/main/java/ABTest.java "
    "src/history.py data/words.txt docs/page.mdx src/testing/client.py lib/cart.rb "
    "pkg/src/tests.js lib/test.js "
    "src/Shop/Cart.cs src/Shop.Testing/Server.cs src/Contests/Entry.cs app/resources/user.py",
    Role.TEST: "tests/test_cart.py conftest.py pkg/a_test.go src/a.test.tsx src/__tests__/a.js src/parser/tests.rs "
    "src/test/java/CartTest.java pkg/testdata/out.md tests/fixtures/package.json a/__snapshots__/a.snap tests/out.md "
    "tests/expected/.hidden/a.txt jest.setup.js .github/scripts/test_release.py "
    "codemod/__testfixtures__/a/input.ts spec/cart_spec.rb spec/support/api.rb Shop.Tests/Helpers.cs "
    "src/Shop.UnitTests/Cart.cs Tests/Shop/Cart.cs Shop.Tests/Cart.Prints.verified.txt "
    "ci/Cart.Tests.ps1 .claude/skills/a/tests/Cart.Tests.ps1 .agents/hooks/test_guard.py",
    Role.CONFIG: "pyproject.toml requirements.txt docs/requirements.txt requirements/dev.txt Makefile CMakeLists.txt "
    "web/package.json vitest.config.ts .eslintrc.json go.mod .github/CODEOWNERS .github/iffgate.yml AGENTS.md "
    "tests/pytest.ini .cargo/config.toml .claude/commands/fix.md docs/dev-requirements.txt docs/CMakeLists.txt "
    "Gemfile shop.gemspec Rakefile .rubocop.yml Shop.Tests/Shop.Tests.csproj Directory.Build.props ci.runsettings "
    ".claude/hooks/guard.py .config/tests/a.toml",
    Role.CI: ".github/workflows/test.yml .github/actions/setup/action.yml .gitlab-ci.yml .circleci/config.yml",
    Role.DOCS: "README.md docs/guide.rst CHANGELOG LICENSE-MIT LICENSE.txt docs/img/a.png tests/README.md "
    ".github/pull_request_template.md .changeset/brave-fox.md docs/tests/writing.md docs/ref/filters.txt",
    Role.GENERATED: "package-lock.json web/yarn.lock go.sum uv.lock api/a.pb.go vendor/x/a_test.go Gemfile.lock "
    "Shop/packages.lock.json Shop/Form.Designer.cs db/schema.rb",
}


@pytest.mark.parametrize(("path", "role"), [(path, role) for role in EXAMPLES for path in EXAMPLES[role].split()])
def test_the_path_gives_the_role(path, role):
    assert role_of(path, {}) is role


def test_the_policy_comes_before_the_guess():
    declared = {Role.DOCS: ["site/**"], Role.SOURCE: ["prompts/*.md"]}
    assert [role_of(path, declared) for path in ("site/a.html", "prompts/a.md", "a.md")] == ["docs", "source", "docs"]


@pytest.mark.parametrize(
    "path",
    [
        "tests/fixtures/test_broken.py",
        "pkg/testdata/a_test.go",
        "codemod/__testfixtures__/a/input.ts",
        "src/test/resources/BrokenTest.java",
        "src/it/sample/pom.xml",
        "Shop.Tests/TestData/Input.cs",
        "tests/resources/order.json",
    ],
)
def test_data_that_tests_read_is_a_fixture_and_no_test(path):
    assert (is_fixture(path), is_test(path, {}), role_of(path, {})) == (True, False, Role.TEST)


@pytest.mark.parametrize(
    "path",
    [
        "tests/resources/test_users.py",
        "src/resources/users.test.ts",
        "src/test/java/shop/resources/UserResourceTest.java",
        "spec/resources/user_spec.rb",
        "src/it/java/CartIT.java",
        "src/testFixtures/java/Carts.java",
        "src/__mocks__/api.js",
    ],
)
def test_tests_and_helpers_are_no_fixtures_whatever_their_folder_is_about(path):
    assert (is_fixture(path), is_test(path, {})) == (False, True)


def test_the_policy_can_say_that_a_folder_named_fixtures_is_shipped():
    assert is_fixture("league/fixtures/schedule.py")
    assert not is_fixture("league/fixtures/schedule.py", {Role.SOURCE: ["league/**"]})

import pytest

from iffgate.core.facts.change import Role
from iffgate.core.roles import role_of

EXAMPLES = {
    Role.SOURCE: "src/cart.py docs/conf.py src/contest.py src/Latest.java lib/spec.js src/main/java/ABTest.java "
    "src/history.py data/words.txt docs/page.mdx src/testing/client.py",
    Role.TEST: "tests/test_cart.py conftest.py pkg/a_test.go src/a.test.tsx src/__tests__/a.js src/parser/tests.rs "
    "src/test/java/CartTest.java pkg/testdata/out.md tests/fixtures/package.json a/__snapshots__/a.snap tests/out.md "
    "tests/expected/.hidden/a.txt jest.setup.js .github/scripts/test_release.py",
    Role.CONFIG: "pyproject.toml requirements.txt docs/requirements.txt requirements/dev.txt Makefile CMakeLists.txt "
    "web/package.json vitest.config.ts .eslintrc.json go.mod .github/CODEOWNERS .github/iffgate.yml AGENTS.md "
    "tests/pytest.ini .cargo/config.toml .claude/commands/fix.md",
    Role.CI: ".github/workflows/test.yml .github/actions/setup/action.yml .gitlab-ci.yml .circleci/config.yml",
    Role.DOCS: "README.md docs/guide.rst CHANGELOG LICENSE-MIT LICENSE.txt docs/img/a.png tests/README.md "
    ".github/pull_request_template.md .changeset/brave-fox.md docs/tests/writing.md",
    Role.GENERATED: "package-lock.json web/yarn.lock go.sum uv.lock api/a.pb.go vendor/x/a_test.go",
}


@pytest.mark.parametrize(("path", "role"), [(path, role) for role in EXAMPLES for path in EXAMPLES[role].split()])
def test_the_path_gives_the_role(path, role):
    assert role_of(path, {}) is role


def test_the_policy_comes_before_the_guess():
    declared = {Role.DOCS: ["site/**"], Role.SOURCE: ["prompts/*.md"]}
    assert [role_of(path, declared) for path in ("site/a.html", "prompts/a.md", "a.md")] == ["docs", "source", "docs"]

"""A file's role, from its path and the policy alone: nothing inside a file can choose how it is judged."""

import re
from collections.abc import Mapping, Sequence

from iffgate.core.facts.change import Role
from iffgate.util import globs

_CI = r"""
    ^\.github/(workflows|actions)/.*(?<!\.md)$ | ^\.(circleci|buildkite|gitlab|woodpecker|ci)/.*(?<!\.md)$
  | (^|/)(action\.ya?ml|Jenkinsfile|\.gitlab-ci\.ya?ml|\.travis\.ya?ml|\.?appveyor\.ya?ml|\.drone\.ya?ml)$
  | (^|/)(azure|bitbucket)-pipelines[^/]*\.ya?ml$
"""
_GENERATED = r"""
    (^|/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go(\.work)?\.sum|bun\.lockb)$
  | \.(lock|lockfile|min\.js|min\.css|js\.map|pb\.go|pb\.gw\.go)$ | _pb2(_grpc)?\.pyi?$
  | ^(vendor|third_party)/ | (^|/)node_modules/
"""
# Settings first, wherever they lie, unless they are a test's input.
_FIXTURES = r"(^|/)(testdata|test[-_]data|fixtures?|__fixtures__|__snapshots__|__mocks__|src/test/resources)/"
_CONFIG = r"""
    (^|/)( pyproject\.toml | setup\.(cfg|py) | (tox|pytest|mypy)\.(ini|toml) | noxfile\.py | Pipfile
         | (requirements|constraints)[^/]*\.(txt|in) | requirements/[^/]+\.(txt|in) | MANIFEST\.in
         | package\.json | pnpm-workspace\.yaml | [jt]sconfig[^/]*\.json | (biome|deno|turbo|nx|pyrightconfig)\.jsonc?
         | [^/]+\.config\.([cm]?[jt]s|json) | karma\.conf\.js | vitest\.workspace\.\w+
         | go\.(mod|work) | (Cargo|ruff|clippy|rustfmt|deny|nextest|rust-toolchain)\.toml
         | pom\.xml | [^/]+\.gradle(\.kts)? | gradle\.properties | codecov\.ya?ml | CMakeLists\.txt
         | (GNUm|M|m)akefile | [^/]+\.mk | [Jj]ustfile | Taskfile\.ya?ml | Dockerfile[^/]* | (docker-)?compose\.ya?ml
         | CODEOWNERS | (AGENTS|CLAUDE|GEMINI|SKILL|copilot-instructions)\.md | [^/]+\.instructions\.md
         | \.[^/]+ )$
  | ^\.(?!github/|changeset/)[^/]+/ | ^\.github/[^/]+\.(ya?ml|json5?)$
"""
_TEST = r"""
    (^|/)(tests?|__tests__|e2e|cypress|[\w-]+[-_]tests|src/(it|\w+Test|testFixtures))/
  | (^|/)specs?/.*\.(rb|[cm]?[jt]sx?)$
  | (^|/)(test_[^/]*|tests|conftest)\.py$ | (^|/)tests?\.([cm]?[jt]sx?|rs)$
  | _(test\.(py|go|rs|rb|exs|dart|cc?|cpp|[jt]sx?)|tests\.rs|spec\.rb)$ | [.-](test|spec|test-d|cy)\.[cm]?[jt]sx?$
  | (^|/)(setupTests|(jest|vitest|test)[.-]setup)\.[cm]?[jt]sx?$
  | [a-z0-9](Tests?|IT)\.(java|kt|scala|groovy|cs|php|swift)$ | \.(snap|golden|ambr|approved\.\w+)$
"""
_DOCS = r"""(?i)
    \.(md|markdown|rst|adoc|asciidoc)$
  | (^|/)(readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|history|news)(-mit|-apache)?(\.txt)?$
  | ^(docs?|documentation|\.github)/.*\.(png|jpe?g|gif|webp|svg)$ | ^\.github/ISSUE_TEMPLATE/
"""
_GUESSES = [
    (re.compile(pattern, re.VERBOSE), role)
    for pattern, role in (
        (_CI, Role.CI),
        (_GENERATED, Role.GENERATED),
        (_FIXTURES, Role.TEST),
        (_CONFIG, Role.CONFIG),
        (r"(^|/)README\.(md|rst)$", Role.DOCS),
        (r"(^|/)src/main/(?!.*\.md$)", Role.SOURCE),
        (r"^docs?/.*\.(md|rst)$", Role.DOCS),
        (_TEST, Role.TEST),
        (_DOCS, Role.DOCS),
    )
]


def role_of(path: str, declared: Mapping[Role, Sequence[str]]) -> Role:
    """`declared` is the policy's `roles`; it comes before the guess, and its first match wins."""
    for role, patterns in declared.items():
        if globs.matches(patterns, path):
            return role
    return next((role for pattern, role in _GUESSES if pattern.search(path)), Role.SOURCE)

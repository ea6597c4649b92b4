"""A file's role, from its path and the policy alone: nothing inside a file can choose how it is judged.

The patterns here hold for every language. Those of one language are in its ecosystem's conventions.
"""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from types import MappingProxyType

from iffgate.core import ecosystems
from iffgate.core.conventions import Conventions, has_name, matches
from iffgate.core.facts.change import Role
from iffgate.util import globs

DeclaredRoles = Mapping[Role, Sequence[str]]
"""The policy's `roles`: path patterns for each role."""
NO_DECLARED_ROLES: DeclaredRoles = MappingProxyType({})

_CI = r"""
    ^\.github/(workflows|actions)/.*(?<!\.md)$ | ^\.(circleci|buildkite|gitlab|woodpecker|ci)/.*(?<!\.md)$
  | (^|/)(action\.ya?ml|Jenkinsfile|\.gitlab-ci\.ya?ml|\.travis\.ya?ml|\.?appveyor\.ya?ml|\.drone\.ya?ml)$
  | (^|/)(azure|bitbucket)-pipelines[^/]*\.ya?ml$
"""
_VENDORED = r"^(vendor|third_party)/"
_FIXTURE_FOLDERS = r"(^|/)(_*(test[-_]?)?fixtures?_*|_*[tT]est[-_]?[dD]ata_*|__snapshots__)/"
_RESOURCE_FOLDERS = r"(^|/)(tests?|specs?|__tests__)/(.*/)?resources/"
_SETTINGS_NAMES = r"""
    codecov\.ya?ml | (GNUm|M|m)akefile | [^/]+\.mk | [Jj]ustfile | Taskfile\.ya?ml
  | Dockerfile[^/]* | (docker-)?compose\.ya?ml
  | CODEOWNERS | (AGENTS|CLAUDE|GEMINI|SKILL|copilot-instructions)\.md | [^/]+\.instructions\.md
  | \.[^/]+
"""
_SETTINGS_FOLDERS = r"^\.(?!github/|changeset/)[^/]+/ | ^\.github/[^/]+\.(ya?ml|json5?)$"
_TEST_FOLDERS = r"(^|/)(tests?|__tests__|e2e|[\w-]+[-_]tests)/"
_SNAPSHOTS = r"\.(snap|golden|ambr|(approved|verified)\.\w+)$"
_NOT_SHIPPED = r"""(?i:
    ^(?!(.*/)?(src|lib|app)/)(.*/)?_?((\w+_)?docs?|examples?|samples?|demos?|bench(es|marks?)?|scripts?)/
  | ^(?!.*src/main/)(.*/)?(mocks?|fakes?|stubs?)/ | ^(tools|dist|\.\w+)/ | \.stories\.
  | (?-i:\.(Examples?|Samples?|Demos?|Benchmarks?)/)
)"""
_README = r"(^|/)README\.(md|rst)$"
_MANUAL = r"^(docs?|documentation)/.*\.(md|rst|txt)$"
_OTHER_PROSE = r"""(?i:
    \.(md|markdown|rst|adoc|asciidoc|rdoc)$
  | (^|/)(readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|history|news)(-mit|-apache)?(\.txt)?$
  | ^(docs?|documentation|\.github)/.*\.(png|jpe?g|gif|webp|svg)$ | ^\.github/ISSUE_TEMPLATE/
)"""


def role_of(path: str, declared: DeclaredRoles) -> Role:
    """Returns the first role that the policy declares for the path, or else the one that its name shows."""
    return _declared_role(path, declared) or _usual_role(path)


def is_test(path: str, declared: DeclaredRoles) -> bool:
    """Tells whether a file is a test or a test's helper, and not data that tests read."""
    return role_of(path, declared) is Role.TEST and not is_fixture(path, declared)


def is_fixture(path: str, declared: DeclaredRoles = NO_DECLARED_ROLES) -> bool:
    """Tells whether a file is a test's input. Code and settings there may be broken on purpose.

    To ask about a folder, end its path with a slash.
    """
    if _declared_role(path, declared) not in (None, Role.TEST):
        return False
    if matches(_patterns().fixture_folders, path):
        return True
    # `tests/resources/` holds data in some projects, and the tests of an API's resources in others. Code may be either.
    return matches(_RESOURCE_FOLDERS, path) and not ecosystems.family_of(path) and not path.endswith("/")


def is_shipped(path: str) -> bool:
    """Tells whether a file is outside the folders of documents, examples, benchmarks, fakes, bundles and scripts."""
    return not matches(_NOT_SHIPPED, path)


def is_manifest(path: str) -> bool:
    """Tells whether a file of this name declares a project or its dependencies."""
    return has_name(_patterns().manifests, path)


def is_lock_file(path: str) -> bool:
    """Tells whether a package manager pins versions in a file of this name."""
    return has_name(_patterns().lock_files, path)


def is_shared_setup(path: str) -> bool:
    """Tells whether a test runner loads a file of this name before the tests of other files."""
    return matches(ecosystems.conventions_of(path).shared_setup_files, path, ignore_case=True)


def _declared_role(path: str, declared: DeclaredRoles) -> Role | None:
    return next((role for role, patterns in declared.items() if globs.matches(patterns, path)), None)


@lru_cache(maxsize=65_536)  # each kind of check asks about the whole tree
def _usual_role(path: str) -> Role:
    """The order matters: a manifest among the tests is settings, but one among their fixtures is not."""
    patterns = _patterns()
    if matches(_CI, path):
        return Role.CI
    if is_lock_file(path) or matches(patterns.generated_files, path):
        return Role.GENERATED
    if matches(patterns.fixture_folders, path):
        return Role.TEST
    if is_manifest(path) or has_name(patterns.settings_files, path):
        return Role.CONFIG
    if matches(_SETTINGS_FOLDERS, path):
        return Role.TEST if ecosystems.family_of(path) and matches(patterns.test_files, path) else Role.CONFIG
    if matches(_README, path) or matches(_MANUAL, path):
        return Role.DOCS
    if matches(patterns.source_files, path):
        return Role.SOURCE
    if matches(patterns.test_folders, path) or matches(patterns.test_files, path):
        return Role.TEST
    return Role.DOCS if matches(_OTHER_PROSE, path) else Role.SOURCE


@cache
def _patterns() -> Conventions:
    """Returns the path patterns of all ecosystems together, with those that hold for every language."""
    joined = ecosystems.joined
    return Conventions(
        manifests=joined(lambda each: each.manifests),
        lock_files=joined(lambda each: each.lock_files),
        settings_files=f"{_SETTINGS_NAMES}|{joined(lambda each: each.settings_files)}",
        generated_files=f"{_VENDORED}|{joined(lambda each: each.generated_files)}",
        source_files=joined(lambda each: each.source_files),
        test_files=f"{_SNAPSHOTS}|{joined(lambda each: each.test_files)}",
        test_folders=f"{_TEST_FOLDERS}|{joined(lambda each: each.test_folders)}",
        fixture_folders=f"{_FIXTURE_FOLDERS}|{joined(lambda each: each.fixture_folders)}",
    )

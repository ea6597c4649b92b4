"""What an ecosystem says about itself as plain data. Reading it loads no grammar and no tool.

A pattern is a regular expression in verbose form, and an empty one matches nothing. A path pattern is searched for in
a file's whole path. A name pattern must match the end of the path, from the start of a file's or folder's name.
"""

import re
from enum import Enum, auto
from functools import cache

from iffgate.util.records import record


class TestNaming(Enum):
    """How a report names a test."""

    __test__ = False

    QUALIFIED = auto()
    """The method or function, after its class or module: `tests.test_cart.TestCart::test_total`."""
    TITLES = auto()
    """A title in words, perhaps after the titles of the groups around it: `Cart adds the prices`."""
    SUBTESTS = auto()
    """The function, followed by its subtests: `TestCart/empty`."""
    MODULE_PATH = auto()
    """The function, after all the modules around it: `cart::tests::total`."""


@record(kw_only=True)
class Suppressions:
    """Patterns for the text of a comment or an attribute that silences a checker. Case is ignored."""

    whole_file: str = ""
    """Switches a checker off for a whole file or declaration."""
    all_rules: str = ""
    """Silences every rule on one line."""
    whole_file_at_top: str = ""
    """Those of `all_rules` that cover the whole file when they stand before any code."""
    any_kind: str = ""
    """Every other suppression. It may match those above as well."""
    attributes: tuple[str, ...] = ()
    """The names of the attributes or annotations that are suppressions."""


@record(kw_only=True)
class Conventions:
    """The value of `CONVENTIONS` in an ecosystem's `conventions.py`."""

    suffixes: tuple[str, ...] = ()
    """The endings, without their dot, of the files that the ecosystem's grammar reads."""
    other_suffixes: tuple[str, ...] = ()
    """The endings of its other code, which no grammar reads."""
    line_comment: str = "//"
    types_are_hints: bool = False
    """Whether type annotations have no effect on what a function does."""

    manifests: str = ""
    """Name pattern: the files that declare a project and its dependencies."""
    lock_files: str = ""
    """Name pattern: the files in which a package manager pins versions."""
    settings_files: str = ""
    """Name pattern: the settings of its tools. Files whose name starts with a dot need not be listed."""
    generated_files: str = ""
    """Path pattern: code that a tool writes or fetches."""
    installed_folders: str = ""
    """Path pattern: where its package manager and its standard library lie, as stack traces show them."""
    own_package_installed: str = ""
    """Path pattern for an installed file that may be a copy of the project's own. It captures the path inside."""
    source_files: str = ""
    """Path pattern: files that are shipped, even where their name is like a test's."""
    test_files: str = ""
    """Path pattern: the names that mark a file as a test or a test's helper."""
    test_folders: str = ""
    """Path pattern: folders of tests, beside `test`, `tests` and the others that all languages use."""
    fixture_folders: str = ""
    """Path pattern: folders of test data, beside `fixtures`, `testdata` and the others that all languages use."""
    shared_setup_files: str = ""
    """Path pattern: files that a runner loads before other files' tests. Case is ignored."""

    tests_in_source: str = ""
    """Pattern for a line that shows a test, or a checked example, inside a shipped file."""
    runnable_code: str = ""
    """Pattern for a line that coverage tools measure. They list no file without one. Empty: any file has some."""
    inlined_code_suffixes: tuple[str, ...] = ()
    """The endings of files for which coverage reports list inlined code as lines past the end of the file."""
    suppressions: Suppressions = Suppressions()
    test_run_signs: str = ""
    """Pattern for an expression by which code finds out that a test is running, as written but with double quotes."""

    test_naming: TestNaming = TestNaming.QUALIFIED
    class_suffixes: tuple[str, ...] = ()
    """The endings of the files that a report names with dots, as `shop.test_cart` for `shop/test_cart.py`."""
    class_suffixes_without_folders: tuple[str, ...] = ()
    """Those of them that are named after their class, but whose folders need not follow its namespace."""
    last_frame_is_failure: bool = False
    """Whether a failed test prints its log lines in the same form as the failure, which then comes last."""
    may_be_left_out: str = ""
    """Pattern for a line above a test which shows that a run may rightly omit the test, or give it another name."""
    file_marks: tuple[str, ...] = ()
    """How the lines start that put such a mark on every test of their file."""
    separately_run_files: str = ""
    """Path pattern: test files that only some systems, or a command of their own, run."""
    reported_names: str = ""
    """Pattern for the names of the tests that a report lists one by one. Empty: all."""
    literal_title: str = ""
    """Pattern for the start of a test whose title is a plain string, which it captures as `title`."""


def matches(pattern: str, text: str, *, ignore_case: bool = False) -> bool:
    """Tells whether one of the patterns above is found in the text."""
    return bool(pattern) and compiled(pattern, ignore_case).search(text) is not None


def has_name(name_pattern: str, path: str) -> bool:
    """Tells whether a path ends in a name that the pattern matches."""
    return bool(name_pattern) and matches(rf"(?:^|/)(?:{name_pattern})$", path)


@cache
def compiled(pattern: str, ignore_case: bool = False) -> re.Pattern[str]:
    """Compiles one of the patterns above."""
    return re.compile(pattern, re.VERBOSE | (re.IGNORECASE if ignore_case else re.NOFLAG))

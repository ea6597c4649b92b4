"""The conventions of projects in Java and the other languages of the JVM."""

from iffgate.core.conventions import Conventions, Suppressions

CONVENTIONS = Conventions(
    suffixes=("java",),
    other_suffixes=("kt", "scala", "groovy"),
    manifests=r"pom\.xml | [^/]+\.gradle(\.kts)? | libs\.versions\.toml",
    lock_files=r"[^/]+\.lockfile",
    settings_files=r"gradle\.properties",
    source_files=r"(^|/)src/main/(?!.*\.md$)",
    test_files=r"[a-z0-9](Tests?|IT)\.(java|kt|scala|groovy)$",
    test_folders=r"(^|/)src/(it|\w+Test|testFixtures)/",
    # Maven's invoker plugin keeps whole sample projects in `src/it`.
    fixture_folders=r"(^|/)src/( (test|\w+Test)/resources/ | it/(?!(java|kotlin|scala|groovy)/)[^/]+/ )",
    tests_in_source=r"@Test\b",
    inlined_code_suffixes=("kt",),
    suppressions=Suppressions(
        whole_file=r"^@SuppressWarnings\(\W*all\W*\)",
        any_kind=r"^@SuppressWarnings | ^/[/*]\s*(NOSONAR|NOPMD)",
        attributes=("SuppressWarnings",),
    ),
    test_run_signs=r""" "(org\.)?junit\.(?!xml) | "surefire """,
    class_suffixes=("java", "kt", "scala", "groovy"),
    class_suffixes_without_folders=("kt",),
    may_be_left_out=r"""
        @(Tag|Category|Ignore|Disabled|Enabled) | @(ParameterizedTest|RepeatedTest|TestFactory|DisplayNameGeneration)
    """,
)

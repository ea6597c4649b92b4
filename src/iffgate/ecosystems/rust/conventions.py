"""The conventions of Rust projects."""

from iffgate.core.conventions import Conventions, Suppressions, TestNaming

CONVENTIONS = Conventions(
    suffixes=("rs",),
    manifests=r"Cargo\.toml",
    lock_files=r"Cargo\.lock",
    settings_files=r"(clippy|rustfmt|deny|nextest|rust-toolchain)\.toml",
    installed_folders=r"(^|/)(\.cargo/registry|rustc)/",
    test_files=r"(^|/|_)tests?\.rs$",
    tests_in_source=r"//[/!]\ *(```|assert) | \#\[(\w+::)?(test|case|rstest) | \bassert\w*!",
    runnable_code=r"\bfn\b[^;]*?\{",
    suppressions=Suppressions(
        whole_file=r"^\#!?\[allow\([^)]*\b(warnings|clippy::all)\b | ^\#!\[allow\([^)]*\bunused\s*[,)]",
        any_kind=r"^\#!?\[allow\(",
        attributes=("allow",),
    ),
    test_run_signs=r"cfg!\((\w+\()?test\b",
    test_naming=TestNaming.MODULE_PATH,
    may_be_left_out=r"\#!?\[cfg\((?!test\)) | \#\[(rstest|test_case)",
    file_marks=("#![cfg",),
)

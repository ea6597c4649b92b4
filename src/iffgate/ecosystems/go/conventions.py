"""The conventions of Go projects."""

from iffgate.core.conventions import Conventions, Suppressions, TestNaming

CONVENTIONS = Conventions(
    suffixes=("go",),
    manifests=r"go\.mod",
    lock_files=r"go(\.work)?\.sum",
    settings_files=r"go\.work",
    generated_files=r"\.pb(\.gw)?\.go$",
    installed_folders=r"(^|/)pkg/mod/",
    test_files=r"_test\.go$",
    runnable_code=r"\bfunc\b[^\n]*[{(]\s*$ | \bfunc\b.*\{.*\}",
    suppressions=Suppressions(
        all_rules=r"^/[/*]\s*nolint(:all)?(\s|$)",
        whole_file_at_top=r"^//nolint",
        any_kind=r"^/[/*]\s*( nolint | lint:ignore | NOSONAR )",
    ),
    test_run_signs=r"""\btesting\.Testing\( | "-?test\.(v|run)" | os\.Args.*"\.test" """,
    test_naming=TestNaming.SUBTESTS,
    last_frame_is_failure=True,
    may_be_left_out=r"//go:build",
    file_marks=("//go:build",),
    separately_run_files=r"_(windows|darwin|linux|\w+bsd|js|wasm|arm64|amd64)_test\.go$",
    reported_names=r"^Test(?!Main$)",
)

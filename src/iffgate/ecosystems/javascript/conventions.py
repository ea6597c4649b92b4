"""The conventions of JavaScript and TypeScript projects."""

from iffgate.core.conventions import Conventions, Suppressions, TestNaming

CONVENTIONS = Conventions(
    suffixes=("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"),
    other_suffixes=("vue", "svelte"),
    types_are_hints=True,
    manifests=r"package\.json | deno\.jsonc?",
    lock_files=r"package-lock\.json | npm-shrinkwrap\.json | pnpm-lock\.yaml | (yarn|deno)\.lock | bun\.lockb?",
    settings_files=r"""
        pnpm-workspace\.yaml | [jt]sconfig[^/]*\.json | (biome|turbo|nx)\.jsonc?
      | [^/]+\.config\.([cm]?[jt]s|json) | karma\.conf\.js | vitest\.workspace\.\w+
    """,
    generated_files=r"\.(min\.js|min\.css|js\.map)$ | (^|/)node_modules/ | ^dist/.*\.(test|spec)\.[cm]?js$",
    installed_folders=r"(^|/)node_modules/ | ^node:",
    source_files=r"^(?!(.*/)?(tests?|__tests__)/) (.*/)? ( (src|lib)/(.*/)?tests | lib/test )\.[cm]?[jt]sx?$",
    test_files=r"""
        (^|/)tests?\.[cm]?[jt]sx?$ | _test\.[jt]sx?$ | [.-](test|spec|test-d|cy)\.[cm]?[jt]sx?$
      | (^|/)(setupTests|(jest|vitest|test)[.-]setup)\.[cm]?[jt]sx?$
    """,
    test_folders=r"(^|/)(cypress|__mocks__)/ | (^|/)specs?/.*\.[cm]?[jt]sx?$",
    shared_setup_files=r"(setup|teardown|reporter|environment)[^/]*\.[cm]?[jt]sx?$",
    tests_in_source=r"import\.meta\.vitest",
    runnable_code=r"""
        ^(export\ )?(default\ )?(async\ |abstract\ )?(function|class|const|let|var|enum)\b
      | ^[\w.]+(\(|\ =) | ^export\ default | ^<script
    """,
    suppressions=Suppressions(
        whole_file=r"""
            ^/\*\s*eslint-disable\s*(\*/|--) | ^/[/*]\s*( @ts-nocheck | (istanbul|c8|v8)\ ignore\ file )
          | ^//\s*biome-ignore-all\ lint:
        """,
        all_rules=r"^/[/*]\s*( @ts-ignore\W*$ | eslint-disable(-next)?-line\s*(\*/|--|$) )",
        any_kind=r"""
            ^/[/*]\s*( eslint-disable | @ts-(ignore|expect-error) | biome-ignore | NOSONAR | (istanbul|c8|v8)\ ignore )
        """,
    ),
    test_run_signs=r"JEST_WORKER_ID | \bVITEST(_\w+)?\b | NODE_TEST_CONTEXT | typeof\s+(jest|vi|describe|it)\b",
    test_naming=TestNaming.TITLES,
    may_be_left_out=r"""\.(skip|todo|runIf|skipIf)\b | \bx(it|test|describe)\( | ['"`\ ]@\w+['"`\ ]""",
    literal_title=r"""\b(it|test|specify)(\.\w+)?\(\s*(?P<quote>['"`])(?P<title>((?!\$\{).){1,300}?)(?P=quote)\s*,""",
)

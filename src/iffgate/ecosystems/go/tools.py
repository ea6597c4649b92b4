"""Go's test runner and linters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from iffgate.core.facts.settings import Effect, Purpose, Sense, Setting
from iffgate.gather.checks import patterns
from iffgate.gather.checks.formats import dig, items, table, text_of
from iffgate.gather.checks.options import NOT_KNOWN, Option, Origin, Tool, audit, retries, scope, selection, tolerance
from iffgate.gather.checks.project import join

GO = r"\.go$"


def _package_pattern(pattern: str, folder: str) -> str:
    bare = re.sub(r"^[\w-]+\.[\w.]+/[^/]+/[^/]+(?:/v\d+)?", ".", pattern)
    if bare.endswith(("...", ".go")):
        return patterns.path(bare.removesuffix("...") or ".", folder)
    return patterns.under(join(folder, bare)) + "[^/]+$"


_PACKAGES = selection("packages", Sense.PATHS, flags="--packages=", style=_package_pattern)
_STANDARD_LINTERS = ["errcheck", "govet", "ineffassign", "staticcheck", "unused"]
# Retired, or folded into another linter: settings lose these names on an upgrade.
_RETIRED = re.compile(
    "deadcode|varcheck|structcheck|golint|interfacer|maligned|scopelint|ifshort|nosnakecase|exhaustivestruct"
    "|exportloopref|execinquery|gomnd|goerr113|tenv|gosimple|stylecheck|typecheck|megacheck|vet|wsl"
)
_LIMITS = re.compile("min-complexity|max-complexity|line-length|lines|statements|threshold")
_ENABLE = Option("enable", Sense.RULES, flags="-E= --enable=")
_DISABLE = Option("disable", Sense.SKIPPED_RULES, flags="-D= --disable=")


def _filtered_packages(words: Sequence[str], source: Origin) -> Iterator[Setting]:
    """`$(go list ./... | grep -v payments)`."""
    if left_out := re.findall(r"""grep +-E?vE? +(?:-[eE] +)?["']?([^\s"')]+)""", " ".join(words)):
        option = selection("grep -v", Sense.SKIPPED_PATHS, style=patterns.regex)
        yield option.setting([name.rstrip("$").replace("\\|", "|") for name in left_out], source, option.name)


def _golangci_keys(data: Any, source: Origin) -> Iterator[Setting]:
    linters = table(data, "linters")
    start = "all" if dig(linters, "enable-all") else "none" if dig(linters, "disable-all") else dig(linters, "default")
    preset = ["ALL"] if start == "all" else [] if start == "none" else _STANDARD_LINTERS
    yield Option("default", Sense.RULES).setting(preset, source, "linters")
    enabled = _current(items(linters, "enable") + items(data, "formatters", "enable"))
    implied = ["gofmt"] if "gofumpt" in enabled and "gofmt" not in enabled else []  # It demands all that gofmt does.
    yield _ENABLE.setting(enabled + implied, source, "enable")
    yield _DISABLE.setting(_current(items(linters, "disable")), source, "disable")
    for rule in items(data, "issues", "exclude-rules") + items(linters, "exclusions", "rules"):
        where = scope(items(rule, "path"), patterns.regex, source.folder)
        if wording := dig(rule, "text") or dig(rule, "source"):
            yield Option("exclude", Sense.EXEMPTS, separators="").setting(wording, source, "text", where)
        else:
            skipped = Option("exclusions", Sense.SKIPPED_RULES)
            yield skipped.setting(_current(items(rule, "linters") or ["ALL"]), source, "linters", where)
    for linter, keys in (table(data, "linters-settings") or table(linters, "settings")).items():
        for key, value in table(keys).items():
            if _LIMITS.fullmatch(key):
                yield Option(f"{linter}.{key}", Sense.CEILING, default=NOT_KNOWN, is_one_rule=True).setting(
                    value, source, f"{linter}.{key}"
                )
            elif key in ("disable", "disabled-checks", "excludes", "exclude-functions"):
                setting = Option(f"{linter}.{key}", Sense.EXEMPTS).setting(value, source, f"{linter}.{key}")
                yield replace(setting, tunes_rule=linter)


def _current(linters: Sequence[Any]) -> list[str]:
    return [name for name in map(text_of, linters) if not _RETIRED.fullmatch(name)]


TOOLS = [
    Tool(
        "go test",
        Purpose.TESTS,
        "go test, gotestsum, gotest, richgo test",
        GO,
        r"_test\.go$",
        options=[
            _PACKAGES,
            selection("run", Sense.FILTER, flags="-run= -test.run=", separators=r"\|", test_names=patterns.safe),
            selection("skip", Sense.EXEMPTS, flags="-skip= -test.skip=", separators=r"\|", test_names=patterns.safe),
            selection("short", Sense.CEILING, flags="-short -test.short"),
            selection("tags", Sense.DEMANDS, flags="-tags="),
            Option("exec", Sense.EXEMPTS, flags="-exec=", separators=""),
            Option("race", Sense.FLOOR, flags="-race"),
            Option("vet", Sense.FLOOR, flags="-vet=", default=1, levels={"all": 2}),
            Option(
                "count",
                Sense.CEILING,
                Effect.FAILURE,
                flags="-count=",
                levels={"0": 1} | dict.fromkeys(map(str, range(1, 1001)), 0),
            ),
            tolerance("update", flags="-update -update-golden -test.update-golden"),
            retries(flags="--rerun-fails"),
        ],
        targets=_PACKAGES,
        flag_reader=_filtered_packages,
        valued="-C -coverpkg -coverprofile -covermode -o -p -parallel -cpu -timeout -bench -benchtime -fuzz -fuzztime "
        "-shuffle -mod -modfile -ldflags -gcflags -exec -outputdir --junitfile --jsonfile --format -f",
        idle="-list -c -n",
        implied=lambda _, variables: variables.get("GOFLAGS", ""),
    ),
    Tool(
        "golangci-lint",
        Purpose.LINT,
        "golangci-lint run",
        GO,
        options=[
            Option("default", Sense.RULES, default=" ".join(_STANDARD_LINTERS), flags="--enable-only="),
            _ENABLE,
            _DISABLE,
            Option("disable-all", Sense.CEILING, flags="--disable-all"),
            Option("tests", Sense.FLOOR, keys="run.tests", flags="--tests", default=1),
            Option("exclude", Sense.EXEMPTS, keys="issues.exclude", flags="-e= --exclude=", separators=""),
            Option(
                "paths left out",
                Sense.SKIPPED_PATHS,
                keys="run.skip-dirs run.skip-files issues.exclude-dirs issues.exclude-files linters.exclusions.paths",
                flags="--skip-dirs= --skip-files= --exclude-dirs= --exclude-files=",
                style=patterns.regex,
            ),
            Option("only new", Sense.CEILING, keys="issues.new", flags="-n --new"),
            Option(
                "since", Sense.EXEMPTS, keys="issues.new-from-rev issues.new-from-merge-base", flags="--new-from-rev="
            ),
            Option(
                "exit code",
                Sense.CEILING,
                Effect.FAILURE,
                "run.issues-exit-code",
                "--issues-exit-code=",
                levels={"0": 1, "1": 0, "2": 0},
            ),
        ],
        targets=Option("packages", Sense.PATHS, style=_package_pattern),
        files=".golangci.yml .golangci.yaml .golangci.toml .golangci.json",
        reader=_golangci_keys,
        config_flags="-c --config",
    ),
    *(
        Tool(name, Purpose.LINT, name, GO, targets=Option("packages", Sense.PATHS, style=_package_pattern))
        for name in ("go vet", "staticcheck", "revive", "errcheck")
    ),
    Tool(
        "go-test-coverage",
        Purpose.COVERAGE,
        "go-test-coverage",
        GO,
        options=[
            *(Option(unit, Sense.FLOOR, keys=f"threshold.{unit}") for unit in ("file", "package", "total")),
            Option("exclude", Sense.SKIPPED_PATHS, keys="exclude.paths", style=patterns.regex),
        ],
        files=".testcoverage.yml .testcoverage.yaml",
    ),
    Tool("gofmt", Purpose.FORMAT, "gofmt, gofumpt, goimports", GO, needs="-l -d", only_prints=True),
    Tool("go build", Purpose.BUILD, "go build", GO),
    audit("govulncheck"),
    audit("gosec"),
]
LAUNCHERS = ("go run", "go tool")
RUNTIMES = ("go",)
ACTIONS = {
    "golangci/golangci-lint-action": "golangci-lint run {args} --new={only-new-issues}",
    "dominikh/staticcheck-action": "staticcheck ./...",
    "golang/govulncheck-action": "govulncheck ./...",
}
HOOKS = {"golangci-lint": "golangci-lint run", "golangci-lint-full": "golangci-lint run"}
REPORTERS = r"tparse|gotestfmt(?!.*-nofail)|go-junit-report.* --?set-exit-code"

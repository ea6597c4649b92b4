"""Test runners and coverage tools for JavaScript and TypeScript."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from iffgate.core.facts.settings import Purpose, Sense, Setting
from iffgate.gather.checks import patterns
from iffgate.gather.checks.formats import UNKNOWN, dig, items, table
from iffgate.gather.checks.options import Option, Origin, Tool, inherits, retries, selection, tolerance

JAVASCRIPT = r"\.([cm]?[jt]sx?|vue|svelte)$"

_TEST_FILES = r"([.-](test|spec|cy)\.[cm]?[jt]sx?|(^|/)(__tests__|tests?|specs?)/.*\.[cm]?[jt]sx?)$"
_NAMED_TEST_FILES = r"(\.(test|spec)\.[cm]?[jt]sx?|(^|/)__tests__/.*\.[cm]?[jt]sx?)$"
_MEASURES = ("lines", "statements", "functions", "branches")
_SHARD = selection("shard", Sense.FILTER, flags="--shard=")
_NO_TESTS = tolerance("passWithNoTests", "passWithNoTests", "--passWithNoTests --pass-with-no-tests")
_NAME_FILTER = selection(
    "name", Sense.FILTER, "testNamePattern", "-t= --testNamePattern=", separators="", test_names=patterns.safe
)
_PATH_FILTER = selection(
    "path filter", Sense.PATHS, flags="--testPathPattern= --testPathPatterns=", style=patterns.regex
)


def script_files(stem: str, section: str = "") -> str:
    return " ".join(f"{stem}.{suffix}{section}" for suffix in ("js", "ts", "mjs", "cjs", "mts", "cts"))


def _playwright_keys(data: Any, source: Origin) -> Iterator[Setting]:
    """Chromium is the default, so a project need not name it. A computed project may hold any browser."""
    yield from _unread(data, source)
    projects = items(data, "projects")
    text = str([projects, dig(data, "use")]).lower().replace("safari", "webkit")
    is_computed = any(UNKNOWN in str(each.get("name") if isinstance(each, dict) else each) for each in projects)
    browsers = [name for name in ("firefox", "webkit") if name in text] + [UNKNOWN] * is_computed
    yield Option("browsers", Sense.DEMANDS).setting(browsers, source, "projects")


def _unread(data: Any, source: Origin) -> Iterator[Setting]:
    """A preset, or an object from another file, may hold what this file does not."""
    shared = [data] if isinstance(data, str) else items(data, UNKNOWN) + items(data, "preset") + items(data, "extends")
    if shared:
        yield replace(inherits(shared, source), name="shared settings")


def _vitest_keys(data: Any, source: Origin) -> Iterator[Setting]:
    """An error for which `onUnhandledError` returns false does not fail the run."""
    yield from _unread(data, source)
    handler = re.search(r"(?ms)^( *)onUnhandledError\b.*?(^\1\S|\Z)", source.project.text(source.path) or "")
    if handler:
        ignored = len(re.findall(r"(?:return|=>) (?:false|!)", handler[0]))
        yield replace(tolerance("ignored errors").setting(ignored, source, "onUnhandledError"), shown="return false")


def _jest_coverage_keys(data: Any, source: Origin) -> Iterator[Setting]:
    for where, limits in table(data, "coverageThreshold").items():
        for measure, limit in table(limits).items():
            key = f"coverageThreshold.{where}.{measure}"
            yield Option(key, Sense.FLOOR).setting(limit, source, key)


def _vitest_coverage_keys(data: Any, source: Origin) -> Iterator[Setting]:
    thresholds = table(data, "coverage", "thresholds") or table(data, "coverage")
    if dig(thresholds, "100") is True:
        thresholds = dict.fromkeys(_MEASURES, 100)
    for measure in _MEASURES:
        if measure in thresholds:
            option = Option(f"thresholds.{measure}", Sense.FLOOR)
            yield option.setting(thresholds[measure], source, option.name)
    for glob, limits in thresholds.items():
        for measure, limit in table(limits).items():
            yield Option(f"{glob}.{measure}", Sense.FLOOR).setting(limit, source, f"{glob}.{measure}")


def _full_coverage(settings: list[Setting]) -> list[Setting]:
    full = [setting for setting in settings if setting.name == "100" and setting.value]
    implied = [replace(setting, name=measure, value=100.0, shown="100") for setting in full for measure in _MEASURES]
    checked = [replace(setting, name="check-coverage") for setting in full]
    return [setting for setting in settings if setting.name != "100"] + implied + checked


_JEST_FILES = f"{script_files('jest.config')} jest.config.json package.json#jest"
_VITEST_FILES = f"{script_files('vitest.config', '#test')} {script_files('vite.config', '#test')}"
JEST_COVERAGE = Tool(
    "jest --coverage",
    Purpose.COVERAGE,
    "",
    JAVASCRIPT,
    options=[
        Option("from", Sense.PATHS, keys="collectCoverageFrom", flags="--collectCoverageFrom=", separators=""),
        Option("ignore", Sense.SKIPPED_PATHS, keys="coveragePathIgnorePatterns", style=patterns.regex),
    ],
    files=_JEST_FILES,
    reader=_jest_coverage_keys,
    config_flags="-c --config",
    idle="--no-coverage --coverage=false --collectCoverage=false",
)
VITEST_COVERAGE = Tool(
    "vitest --coverage",
    Purpose.COVERAGE,
    "",
    JAVASCRIPT,
    options=[
        Option("include", Sense.PATHS, keys="coverage.include", flags="--coverage.include=", separators=""),
        Option("exclude", Sense.SKIPPED_PATHS, keys="coverage.exclude", flags="--coverage.exclude=", separators=""),
        *(Option(f"thresholds.{m}", Sense.FLOOR, flags=f"--coverage.thresholds.{m}=") for m in _MEASURES),
    ],
    files=_VITEST_FILES,
    reader=_vitest_coverage_keys,
    config_flags="-c --config",
    idle="--no-coverage --coverage=false --coverage.enabled=false",
)
_MOCHA_SPEC = selection("spec", Sense.PATHS, "spec", "--spec=", separators="")
TOOLS = [
    JEST_COVERAGE,
    VITEST_COVERAGE,
    Tool(
        "jest",
        Purpose.TESTS,
        "jest, react-scripts test, craco test",
        JAVASCRIPT,
        _NAMED_TEST_FILES,
        options=[
            selection("testMatch", Sense.PATHS, "testMatch", "--testMatch=", separators=""),
            selection("testRegex", Sense.PATHS, "testRegex", "--testRegex=", style=patterns.regex, separators=""),
            selection("roots", Sense.PATHS, "roots", "--roots="),
            selection(
                "ignore",
                Sense.SKIPPED_PATHS,
                "testPathIgnorePatterns modulePathIgnorePatterns",
                "--testPathIgnorePatterns= --modulePathIgnorePatterns=",
                style=patterns.regex,
            ),
            _PATH_FILTER,
            _NAME_FILTER,
            selection("projects", Sense.FILTER, flags="--selectProjects="),
            selection("ignoreProjects", Sense.EXEMPTS, flags="--ignoreProjects="),
            selection(
                "changed", Sense.CEILING, "onlyChanged", "-o --onlyChanged --onlyFailures --lastCommit --changedSince"
            ),
            tolerance("updateSnapshot", "updateSnapshot", "-u --updateSnapshot --update-snapshot"),
            Option(
                "testFailureExitCode",
                Sense.FLOOR,
                keys="testFailureExitCode",
                flags="--testFailureExitCode=",
                default=1,
            ),
            _NO_TESTS,
            _SHARD,
        ],
        targets=_PATH_FILTER,
        files=_JEST_FILES,
        reader=_unread,
        config_flags="-c --config",
        valued="--outputFile --maxWorkers --max-workers -w --env --testEnvironment --coverageDirectory --rootDir "
        "--coverageProvider --testTimeout --cacheDirectory --changedSince --workerIdleMemoryLimit",
        list_flags="--reporters --coverageReporters --projects --selectProjects --ignoreProjects --roots --testMatch "
        "--testPathIgnorePatterns --modulePathIgnorePatterns --setupFiles --setupFilesAfterEnv",
        short_switches="biuoe",
        idle="--listTests --showConfig --clearCache",
        companion=(JEST_COVERAGE, "--coverage --collectCoverage", "collectCoverage"),
    ),
    Tool(
        "vitest",
        Purpose.TESTS,
        "vitest run, vitest",
        JAVASCRIPT,
        r"\.(test|spec)\.[cm]?[jt]sx?$",
        options=[
            selection("include", Sense.PATHS, "include", separators=""),
            selection("dir", Sense.PATHS, "dir", "--dir="),
            selection("exclude", Sense.SKIPPED_PATHS, "exclude", "--exclude=", separators=""),
            _NAME_FILTER,
            selection("project", Sense.FILTER, flags="--project="),
            selection("changed", Sense.CEILING, "changed", "--changed"),
            selection("typecheck", Sense.FLOOR, "typecheck.enabled", "--typecheck"),
            retries("retry", "--retry="),
            tolerance("update", "update", "-u --update"),
            tolerance("allowOnly", "allowOnly", "--allowOnly"),
            tolerance("unhandled", "dangerouslyIgnoreUnhandledErrors", "--dangerouslyIgnoreUnhandledErrors"),
            _NO_TESTS,
            _SHARD,
        ],
        targets=_PATH_FILTER,
        files=_VITEST_FILES,
        reader=_vitest_keys,
        config_flags="-c --config",
        valued="--reporter --outputFile --outputFile.junit --outputFile.json --environment --pool --root -r --mode "
        "--bail --maxWorkers --minWorkers --testTimeout --workspace --browser.name --coverage.reporter "
        "--coverage.provider --coverage.reportsDirectory",
        idle="list bench",
        companion=(VITEST_COVERAGE, "--coverage --coverage.enabled", "coverage.enabled"),
    ),
    Tool(
        "mocha",
        Purpose.TESTS,
        "mocha, _mocha, ts-mocha",
        JAVASCRIPT,
        _TEST_FILES,
        options=[
            _MOCHA_SPEC,
            selection("ignore", Sense.SKIPPED_PATHS, "ignore exclude", "--ignore= --exclude=", separators=""),
            selection("grep", Sense.FILTER, "grep fgrep", "-g= --grep= -f= --fgrep=", separators=""),
            selection("invert", Sense.CEILING, "invert", "-i --invert"),
            selection("recursive", Sense.FLOOR, "recursive", "--recursive"),
            retries("retries", "--retries="),
            *(
                Option(name, Sense.FLOOR, keys=name, flags=f"--{name}")
                for name in ("forbid-only", "forbid-pending", "check-leaks", "fail-zero")
            ),
        ],
        targets=_MOCHA_SPEC,
        files=".mocharc.js .mocharc.cjs .mocharc.yaml .mocharc.yml .mocharc.jsonc .mocharc.json package.json#mocha",
        config_flags="--config",
        valued="-r --require -R --reporter --file --import --loader -t --timeout -s --slow -u --ui -j --jobs "
        "-O --reporter-option --reporter-options --extension -n --node-option",
        short_switches="bcCAiSp",
        idle="--dry-run --pass-on-failing-test-suite",
    ),
    Tool(
        "node --test",
        Purpose.TESTS,
        "node --test, tsx --test, bun test, deno test, ava, tap, tape, uvu, borp, jasmine",
        JAVASCRIPT,
        _TEST_FILES,
        options=[
            selection(
                "name",
                Sense.FILTER,
                flags="--test-name-pattern= --match= --filter=",
                separators="",
                test_names=patterns.safe,
            ),
            selection(
                "skip", Sense.EXEMPTS, flags="--test-skip-pattern= --ignore=", separators="", test_names=patterns.safe
            ),
            selection("only", Sense.CEILING, flags="--test-only"),
            tolerance("update", flags="--test-update-snapshots --update-snapshots -u"),
            *(Option(measure, Sense.FLOOR, flags=f"--test-coverage-{measure}=") for measure in _MEASURES),
        ],
        targets=selection("files", Sense.PATHS, separators=""),
        valued="--import --require -r --loader --test-reporter --test-reporter-destination -c --config "
        "--test-concurrency --test-timeout --test-shard --experimental-loader --env-file --conditions",
    ),
    Tool(
        "playwright",
        Purpose.TESTS,
        "playwright test",
        JAVASCRIPT,
        r"\.(test|spec)\.[cm]?[jt]sx?$",
        options=[
            selection("testDir", Sense.PATHS, "testDir"),
            selection("testIgnore", Sense.SKIPPED_PATHS, "testIgnore", style=patterns.glob_or_regex, separators=""),
            selection("testMatch", Sense.PATHS, "testMatch", style=patterns.glob_or_regex, separators=""),
            selection("grep", Sense.FILTER, "grep", "-g= --grep=", separators="", test_names=patterns.safe),
            selection(
                "grepInvert", Sense.EXEMPTS, "grepInvert", "--grep-invert=", separators=r"\|", test_names=patterns.safe
            ),
            selection("project", Sense.FILTER, flags="--project="),
            retries("retries", "--retries="),
            tolerance("update", "updateSnapshots", "-u --update-snapshots", levels={"all": 1, "changed": 1}),
            tolerance("ignoreSnapshots", "ignoreSnapshots", "--ignore-snapshots"),
            *(
                tolerance(limit, f"expect.toHaveScreenshot.{limit} expect.toMatchSnapshot.{limit}")
                for limit in ("maxDiffPixels", "maxDiffPixelRatio")
            ),
            Option("forbidOnly", Sense.FLOOR, keys="forbidOnly", flags="--forbid-only"),
            _NO_TESTS,
            _SHARD,
        ],
        targets=_PATH_FILTER,
        files=script_files("playwright.config"),
        reader=_playwright_keys,
        config_flags="-c --config",
        idle="--list",
    ),
    Tool(
        "cypress",
        Purpose.TESTS,
        "cypress run",
        JAVASCRIPT,
        r"\.cy\.[jt]sx?$",
        options=[
            selection("spec", Sense.PATHS, "e2e.specPattern", "--spec="),
            selection("exclude", Sense.SKIPPED_PATHS, "e2e.excludeSpecPattern", style=patterns.ignore),
            retries("retries retries.runMode e2e.retries e2e.retries.runMode"),
        ],
        files=script_files("cypress.config"),
    ),
    *(Tool(name, Purpose.TESTS, name) for name in ("ng test", "karma start")),
    Tool(
        "c8",
        Purpose.COVERAGE,
        "c8 report, c8 check-coverage, c8, nyc report, nyc check-coverage, nyc",
        JAVASCRIPT,
        options=[
            *(Option(measure, Sense.FLOOR, keys=measure, flags=f"--{measure}=") for measure in _MEASURES),
            *(Option(name, Sense.FLOOR, keys=name, flags=f"--{name}") for name in ("check-coverage", "100", "all")),
            Option("include", Sense.PATHS, keys="include", flags="--include= -n=", separators=""),
            Option("exclude", Sense.SKIPPED_PATHS, keys="exclude", flags="--exclude= -x=", separators=""),
        ],
        files=".c8rc .c8rc.json .nycrc .nycrc.json .nycrc.yml .nycrc.yaml nyc.config.js "
        "package.json#c8 package.json#nyc",
        valued="-r --reporter -o --reports-dir --report-dir --temp-dir --src --require",
        wraps=True,
        settle=_full_coverage,
    ),
]

"""Python's test runners, and coverage.py."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from iffgate.core.facts.settings import Purpose, Sense, Setting
from iffgate.gather.checks import patterns
from iffgate.gather.checks.formats import dig, items, text_of
from iffgate.gather.checks.options import Option, Origin, Tool, retries, selection, tolerance

PYTHON = r"\.pyi?$"

_TEST_FILES = r"(^|/)(test[^/]*|[^/]*_tests?)\.py$"
_WARNINGS = Option("warnings", Sense.DEMANDS, separators="\n")
_EXCLUDED_LINES = Option("exclude_lines", Sense.EXEMPTS, separators="\n")
_NEVER_RUN = re.compile(
    r"pragma|TYPE_CHECKING|__main__|NotImplemented|AssertionError|assert_never|overload|abstract|Protocol|__repr__"
    r"|\\?\.\\?\.\\?\.|\.\{3\}|if (0|False)|debug|ImportError|version_info|\bpass\b",
    re.IGNORECASE,
)


def module_pattern(pattern: str, folder: str) -> str:
    """A Python module or package, with dots, or a path."""
    if "/" in pattern or pattern.endswith(".py") or pattern == ".":
        return patterns.path(pattern, folder)
    name = patterns.translated(pattern.removesuffix(".*").replace(".", "/"), ".*")
    return patterns.safe(rf"(?:^|/){name}(?:/|\.pyi?$)")


def _keyword_pattern(expression: str) -> str:
    """Turns the expression of `-k` into lookaheads: `a and not b` holds where `(?=.*a)(?!.*b)` matches."""
    pieces, negated = [], False
    for token in re.findall(r"[()]|[^\s()]+", expression):
        if token == "not":
            negated = not negated
        elif token in ("and", "or", ")"):
            pieces.append({"and": "", "or": "|", ")": ")"}[token])
        else:
            start = "(?!" if negated else "(?="
            pieces.append(start if token == "(" else f"{start}.*{re.escape(token)})")
            negated = False
    pattern = f"(?i)^(?:{''.join(pieces)})"
    try:
        return re.compile(pattern).pattern
    except (re.error, RecursionError):
        return patterns.ANYTHING


def _warnings_as_errors(filters: Sequence[str], source: Origin, spelled: str) -> Setting:
    """Silencing one warning of one library is routine; only what turns warnings into errors is a bar."""
    errors: list[str] = []
    for line in (line.strip() for text in filters for line in text.splitlines()):
        if line in ("ignore", "default", "ignore::Warning"):
            errors.clear()
        elif line.startswith("error"):
            errors.append(line)
    return _WARNINGS.setting(["error", "error::DeprecationWarning"] if "error" in errors else errors, source, spelled)


def _pytest_keys(data: Any, source: Origin) -> Iterator[Setting]:
    yield _warnings_as_errors([text_of(line) for line in items(data, "filterwarnings")], source, "filterwarnings")
    for key in ("python_functions", "python_classes"):
        if not re.search(r"(?i)(^|\s)test_?\*?(\s|$)", text_of(dig(data, key))):
            yield from selection(key, Sense.FILTER, key).read(data, source)


def _pytest_flags(words: Sequence[str], source: Origin) -> Iterator[Setting]:
    line = "\n".join(words)
    if filters := re.findall(r"(?m)^-W\s?(.+)", line):
        yield _warnings_as_errors(filters, source, "-W")
    for key, value in re.findall(r"(?m)^(?:-o|--override-ini)[\n=]?(\w+)=(.*)", line):
        yield from PYTEST.read({key: value}, source)
    if ids := [word for word in words if "::" in word and f"--deselect\n{word}" not in line and word[0] != "-"]:
        yield selection("test ids", Sense.FILTER).setting([id for id in ids if ".py::" in id], source, "test ids")


def _named_before_ignored(settings: list[Setting]) -> list[Setting]:
    """pytest collects a path that it is given, even one that it is told to ignore."""
    named = {
        entry.regex for s in settings if s.spelled == "arguments" and isinstance(s.value, tuple) for entry in s.value
    }
    return [
        replace(setting, value=tuple(entry for entry in setting.value if entry.regex not in named))
        if setting.name == "ignore" and isinstance(setting.value, tuple)
        else setting
        for setting in settings
    ]


def _addopts(data: Any, variables: Mapping[str, str]) -> str:
    from shlex import join

    options = dig(data, "addopts")
    written = join(map(text_of, options)) if isinstance(options, list) else text_of(options)
    # A list may hold a flag and its value as one item.
    return re.sub(r"'(-[km]) ", r"\1 '", written) + " " + variables.get("PYTEST_ADDOPTS", "")


def _coverage_keys(data: Any, source: Origin) -> Iterator[Setting]:
    for key in ("exclude_lines", "exclude_also"):
        lines = [line for text in items(data, "report", key) for line in text_of(text).splitlines()]
        if unusual := [line for line in lines if not _NEVER_RUN.search(line)]:
            yield _EXCLUDED_LINES.setting(unusual, source, key)


COVERAGE = Tool(
    "coverage",
    Purpose.COVERAGE,
    "coverage report, coverage xml, coverage json, coverage html, coverage lcov",
    PYTHON,
    options=[
        Option("fail_under", Sense.FLOOR, keys="report.fail_under", flags="--fail-under= --cov-fail-under="),
        Option("branch", Sense.FLOOR, keys="run.branch", flags="--cov-branch"),
        Option("omit", Sense.SKIPPED_PATHS, keys="run.omit report.omit", flags="--omit=", style=patterns.wildcard),
        Option("include", Sense.PATHS, keys="run.include report.include", flags="--include=", style=patterns.wildcard),
        Option("source", Sense.PATHS, keys="run.source run.source_pkgs", flags="--cov=", style=module_pattern),
    ],
    files=".coveragerc .coveragerc.toml#tool.coverage setup.cfg#coverage: tox.ini#coverage: "
    "pyproject.toml#tool.coverage",
    reader=_coverage_keys,
    config_flags="--rcfile --cov-config",
    idle="--no-cov",
)
_TESTPATHS = selection("testpaths", Sense.PATHS, "testpaths")
PYTEST = Tool(
    "pytest",
    Purpose.TESTS,
    "pytest, py.test",
    PYTHON,
    _TEST_FILES,
    options=[
        _TESTPATHS,
        selection("python_files", Sense.PATHS, "python_files", default="test_*.py *_test.py", style=patterns.ignore),
        selection("norecursedirs", Sense.SKIPPED_PATHS, "norecursedirs", style=patterns.ignore),
        selection("ignore", Sense.SKIPPED_PATHS, flags="--ignore="),
        selection("ignore-glob", Sense.SKIPPED_PATHS, flags="--ignore-glob=", style=patterns.wildcard),
        selection("deselect", Sense.EXEMPTS, flags="--deselect=", separators=""),
        selection("keyword", Sense.FILTER, flags="-k=", separators="", test_names=_keyword_pattern),
        selection("marker", Sense.FILTER, flags="-m=", separators=""),
        selection("shard", Sense.FILTER, flags="--group= --shard-id= --test-group="),
        selection("last-failed", Sense.CEILING, flags="--lf --last-failed"),
        selection("doctests", Sense.FLOOR, flags="--doctest-modules"),
        retries("reruns retries", "--reruns= --retries= --force-flaky --max-runs="),
        tolerance(
            "snapshot-update",
            flags="--snapshot-update --update-snapshots --force-regen --regen-all --update-goldens --inline-snapshot=",
            levels={"fix": 1, "create": 1, "create,fix": 1, "update": 1},
        ),
        tolerance("no-tests", flags="--suppress-no-test-exit-code --continue-on-collection-errors"),
        Option("xfail_strict", Sense.FLOOR, keys="xfail_strict strict_xfail strict"),
        Option("strict_markers", Sense.FLOOR, keys="strict_markers strict", flags="--strict-markers --strict"),
    ],
    targets=_TESTPATHS,
    files="pytest.toml#pytest pytest.ini#pytest? .pytest.ini#pytest? pyproject.toml#tool.pytest.ini_options "
    "pyproject.toml#tool.pytest tox.ini#pytest setup.cfg#tool:pytest",
    reader=_pytest_keys,
    flag_reader=_pytest_flags,
    config_flags="-c --config-file",
    valued="-p -n -o -W -r --cov --cov-config --cov-report --cov-fail-under --cov-context --junitxml --junit-xml "
    "--junit-prefix --rootdir --basetemp --confcutdir --tb --maxfail --durations --color --capture --import-mode "
    "--override-ini --log-level --log-cli-level --numprocesses --dist --timeout --splits --num-shards --ds "
    "--test-group-count --doctest-glob --html --report-log --reruns-delay --asyncio-mode --hypothesis-profile",
    short_switches="xqvsl",
    idle="--collect-only --collectonly --co --setup-only --setup-plan --fixtures --suppress-tests-failed-exit-code",
    needs_no_settings=True,
    implied=_addopts,
    settle=_named_before_ignored,
    companion=(COVERAGE, "--cov --cov-fail-under", ""),
)

TOOLS = [
    PYTEST,
    COVERAGE,
    Tool(
        "diff-cover",
        Purpose.COVERAGE,
        "diff-cover",
        PYTHON,
        options=[Option("fail_under", Sense.FLOOR, flags="--fail-under=")],
    ),
    Tool(
        "unittest",
        Purpose.TESTS,
        "unittest discover, unittest, nose2, nosetests, manage.py test, django-admin test, django test",
        PYTHON,
        _TEST_FILES,
        options=[
            selection("start", Sense.PATHS, flags="-s= --start-directory="),
            selection("pattern", Sense.PATHS, flags="-p= --pattern=", default="test*.py", style=patterns.ignore),
            selection("keyword", Sense.FILTER, flags="-k= --tag="),
            selection("exclude-tag", Sense.EXEMPTS, flags="--exclude-tag="),
        ],
        targets=selection("start", Sense.PATHS, style=module_pattern),
        valued="-t --top-level-directory --settings --parallel --verbosity --testrunner --pythonpath",
        short_switches="vqfcb",
    ),
]

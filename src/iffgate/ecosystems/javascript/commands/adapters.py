"""How to get reports from Vitest, Jest, Mocha, node:test, AVA, ESLint and tsc, and how to select tests."""

import re
from collections.abc import Callable
from dataclasses import replace

from iffgate.gather.checks.arguments import Argument
from iffgate.gather.run.project_command import Narrow, Selection, ToolAdapter, any_of, literal

TEST_FILES = r"([.-](test|spec)|(^|/)test)\.[cm]?[jt]sx?$"
_IN_TEST_FOLDER = r"(^|/)(test|spec)/[^/]+\.[cm]?[jt]sx?$"


def _by_file_and_name(file_filter: Callable[[str], str], *extra: str) -> Narrow:
    def narrow(arguments: list[Argument], wanted: Selection) -> list[Argument]:
        # A few tests cannot reach the coverage threshold of all, and Vitest refuses a flag that is given twice.
        own = ("--passWithNoTests", "--no-coverage", "--collectCoverage")
        kept = [each for each in arguments if each.flag not in own and not each.flag.startswith("--coverage")]
        has_name_filter = any(each.flag in ("-t", "--testNamePattern") for each in arguments)
        names = [f"--testNamePattern={any_of(wanted.names)}"] if wanted.names and not has_name_filter else []
        return [literal(*map(file_filter, wanted.files), *names, "--passWithNoTests", *extra), *kept]

    return narrow


def _jest_pattern(file: str) -> str:
    return any_of([f"/{file}"]) + ("" if file.endswith("/") else "$")


def _narrow_mocha(arguments: list[Argument], wanted: Selection) -> list[Argument]:
    """Mocha adds a named file to those of its settings, so it can only narrow by name."""
    has_name_filter = any(each.flag in ("-g", "--grep", "-f", "--fgrep") for each in arguments)
    names = [f"--grep={any_of(wanted.names)}"] if wanted.names and not has_name_filter else []
    files = [f"./{file}" for file in wanted.files] if wanted.outside_the_suite else []
    return [literal(*names, *files), *arguments]


def _narrow_node(arguments: list[Argument], wanted: Selection) -> list[Argument]:
    """Each file runs in a process of its own, so the selected ones can stand in for the project's patterns."""
    if not wanted.files or any(file.endswith("/") for file in wanted.files):
        return arguments
    names_typescript = any(re.search(r"(?<![a-z])[cm]?tsx?\b", each.words[0]) for each in arguments if not each.flag)
    if not (names_typescript or wanted.outside_the_suite or all(file.endswith("js") for file in wanted.files)):
        return arguments  # The command may run what a build makes of these files.
    return [*(each for each in arguments if each.flag), literal(*(f"./{file}" for file in wanted.files))]


VITEST = ToolAdapter(
    name="vitest",
    kind="tests",
    ecosystem="javascript",
    programs=r"vitest(\.mjs)?( run)?",
    adds=("--run", "--reporter=json", "--outputFile={report}"),
    removes=(
        *("--reporter", "--outputFile", "--outputFile.json", "--outputFile.junit", "--bail", "--run", "--watch", "-w"),
        *("--no-watch", "--ui", "-u", "--update", "--shard", "--changed"),
    ),
    suffix=".json",
    test_files=TEST_FILES,
    narrow=_by_file_and_name(lambda file: f"./{file}", "--coverage.enabled=false"),
    isolates_files=True,
)
JEST = ToolAdapter(
    name="jest",
    kind="tests",
    ecosystem="javascript",
    programs=r"jest(\.js)?|(react-scripts|craco) test",
    adds=("--ci", "--json", "--testLocationInResults", "--outputFile={report}"),
    removes=(
        *("--outputFile", "--watch", "--watchAll", "--bail", "-b", "-u", "--updateSnapshot", "-o", "--onlyChanged"),
        *("--json", "--ci", "--shard", "--changedSince", "--testLocationInResults"),
    ),
    suffix=".json",
    test_files=rf"{TEST_FILES}|(^|/)__tests__/[^/]+\.[cm]?[jt]sx?$",
    narrow=_by_file_and_name(_jest_pattern, "--coverage=false"),
    isolates_files=True,
)
MOCHA = ToolAdapter(
    name="mocha",
    kind="tests",
    ecosystem="javascript",
    programs=r"(_|ts-)?mocha(\.js)?",
    adds=("--no-bail", "--reporter=json", "--reporter-option", "output={report}"),
    removes=("--reporter", "-R", "--reporter-option", "--reporter-options", "-O", "--watch", "-w", "--bail", "-b"),
    suffix=".json",
    test_files=rf"{TEST_FILES}|{_IN_TEST_FOLDER}",
    narrow=_narrow_mocha,
)
OLD_MOCHA = replace(MOCHA, adds=("--reporter=json",))
"""Before release 9.1 it can only print its report, and before 6 it refuses `--no-bail`."""
NODE_TEST = ToolAdapter(
    name="node-test",
    kind="tests",
    ecosystem="javascript",
    programs=r"(node|tsx)( \S+)*? --test",
    adds=("--test-reporter=junit", "--test-reporter-destination={report}"),
    removes=("--test-reporter", "--test-reporter-destination", "--watch", "--test-update-snapshots", "--test-shard"),
    suffix=".xml",
    test_files=rf"{TEST_FILES}|{_IN_TEST_FOLDER}",
    narrow=_narrow_node,
    isolates_files=True,
)
AVA = ToolAdapter(
    name="ava",
    kind="tests",
    ecosystem="javascript",
    programs="ava",
    adds=("--tap", "--no-fail-fast"),
    removes=("--tap", "-t", "--watch", "-w", "--fail-fast", "-u", "--update-snapshots"),
    test_files=rf"{TEST_FILES}|{_IN_TEST_FOLDER}",
)
ESLINT = ToolAdapter(
    name="eslint",
    kind="lint",
    ecosystem="javascript",
    programs=r"eslint(\.js)?",
    adds=("--format=json", "--output-file={report}"),
    removes=("--format", "-f", "--output-file", "-o", "--fix", "--fix-type"),
    unresolved_imports=("import/no-unresolved", "import-x/no-unresolved", "n/no-missing-import"),
    suffix=".json",
)
TSC = ToolAdapter(
    name="tsc",
    kind="types",
    ecosystem="javascript",
    programs=r"(vue-)?tsc|tsgo",
    adds=("--pretty", "false"),
    removes=("--pretty", "--watch", "-w"),
    leading=("-b", "--build"),
    unresolved_imports=("TS2307", "TS7016"),
)

"""Gradle, with its plugins for tests, coverage and lint."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from iffgate.core.facts.settings import Effect, Purpose, Sense, Setting
from iffgate.ecosystems.jvm.tools.maven import (
    EXCLUDED_GROUPS,
    EXCLUDES,
    GOALS,
    GROUPS,
    INCLUDES,
    JAVA,
    LINTERS,
    TEST_FILES,
)
from iffgate.gather.checks.formats import items
from iffgate.gather.checks.options import NOT_KNOWN, Option, Origin, Tool, inherits, mute, retries, selection, tolerance

# A word beside a slash is a folder, not a task.
_TEST_BLOCK = r"(?:^|> )[^>]*(?<![a-zA-Z/])(?:test|Test|\w+Test)\b(?!/)[^>]*?(?: > |\.)(?:[^>]* > )*"
_GRADLE = [
    (mute("ignore failures"), _TEST_BLOCK + r"(ignoreFailures)\W+(true|false)"),
    (
        Option("skipTests", Sense.CEILING, Effect.FAILURE, levels={"false": 1, "true": 0}),
        _TEST_BLOCK + r"(enabled|isEnabled|onlyIf)\W+(true|false)",
    ),
    (EXCLUDES, _TEST_BLOCK + r"(exclude|excludeTestsMatching)\b\W*?([\"'].*)"),
    (INCLUDES, _TEST_BLOCK + r"(include|includeTestsMatching)\b\W*?([\"'].*)"),
    (GROUPS, r"(includeTags|includeCategories|includeGroups)\b\W*?([\"'].*)"),
    (EXCLUDED_GROUPS, r"(excludeTags|excludeCategories|excludeGroups)\b\W*?([\"'].*)"),
    (retries(), r"(maxRetries)(?:\.set)?\W+(\d+)"),
    (tolerance("no tests", levels={"false": 1, "true": 0}), r"(?i)(failOnNo\w+Tests)\W+(true|false)"),
    (Option("minimum", Sense.FLOOR), r"(minimum|minValue|minBound)\b\W+(?:BigDecimal\W+)?(\d[\d.]*)"),
    (Option("maxWarnings", Sense.CEILING, default=float("inf")), r"(maxWarnings)\W+(\d+)"),
    (Option("maxErrors", Sense.CEILING), r"(maxErrors)\W+(\d+)"),
    (Option("warnings", Sense.FLOOR), r"((?:allW|w)arningsAsErrors)(?:\.set)?\W+(true|false)"),
    (Option("warnings", Sense.FLOOR, levels={"-werror": 1}), r"((-Werror))"),
    (Option("violations", Sense.FLOOR, default=1), r"(?i)(failOnViolation|abortOnError|enforceCheck)\W+(true|false)"),
    (Option("lint failures", Sense.CEILING), rf"(?i)(?:{LINTERS}).*?(ignoreFailures)\W+(true|false)"),
    (
        Option("lint enabled", Sense.FLOOR, default=1),
        rf"(?i)(?:{LINTERS})(?!.*report).*?\b(enabled|isEnabled)\W+(true|false)",
    ),
    (
        GOALS,
        r"(?:check|test)\b.*(dependsOn|finalizedBy)\W+(?:tasks\W+(?:named\W+)?)?(\w+Verification|\w+Tests?|kover\w+)\b",
    ),
    (GOALS, rf"^(?:(plugins) > (?:id\W+)?|apply\W+plugin\W+)[\w.]*?\b({LINTERS})\b"),
]


def _gradle_keys(statements: Any, source: Origin) -> Iterator[Setting]:
    statements = items(statements or None)
    for statement in statements:
        for option, pattern in _GRADLE:
            if found := re.search(pattern, statement):
                value = re.findall(r"[\"']([^\"']+)", found[2])[::2] if found[2][0] in "\"'" else found[2]
                yield option.setting(value, source, found[1] or "plugin")
    conventions = (re.match(r"plugins > id\W+([\w.-]*convention[\w.-]*)|apply from\W+(\S+)", s) for s in statements)
    yield inherits([found[1] or found[2] for found in conventions if found], source, "plugins")


def _gradle_tasks(words: Sequence[str], source: Origin) -> Iterator[Setting]:
    left_out = [name.rpartition(":")[2] for flag, name in pairwise(words) if flag in ("-x", "--exclude-task")]
    tasks = [word for word in words if word.rpartition(":")[2] not in left_out]
    for name in {"test", "check"} & set(left_out):
        yield replace(mute("skipTests").setting(True, source, f"-x {name}"), shown="")
    yield Option("-x", Sense.EXEMPTS).setting(
        [name for name in left_out if re.search(f"(?i)test|{LINTERS}", name)], source, "-x"
    )
    if phases := [name for name in tasks if name in ("test", "check", "build")]:
        phase = Option("phase", Sense.FLOOR, default=NOT_KNOWN, levels={"test": 1, "check": 2, "build": 2})
        yield phase.setting(min(phases), source, "task")
    elif modules := [name for name in tasks if re.fullmatch(r":?[\w:-]+:(test|check|build)", name)]:
        yield selection("modules", Sense.FILTER).setting(modules, source, "tasks")
    yield GOALS.setting([name for name in tasks if re.fullmatch(r"\w+(Verification|Verify)", name)], source, "tasks")


def _gradle_runs_tests(words: Sequence[str]) -> bool:
    return not words or any(re.fullmatch(r"([\w:-]*:)?(build|check|test\w*|\w+Test)", word) for word in words)


TOOLS = [
    Tool(
        "gradle",
        Purpose.TESTS,
        "gradle, gradlew",
        JAVA,
        TEST_FILES,
        options=[INCLUDES],
        files="build.gradle build.gradle.kts",
        reader=_gradle_keys,
        flag_reader=_gradle_tasks,
        idle="--dry-run -m --test-dry-run",
        accepts=_gradle_runs_tests,
    ),
    Tool(
        "gradle lint",
        Purpose.LINT,
        "gradle, gradlew",
        JAVA,
        accepts=lambda words: bool(re.search(f"(?i){LINTERS}|lint", " ".join(words))),
    ),
]

"""Checks that belong to no one language."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from iffgate.core.facts.settings import Purpose, Sense, Setting
from iffgate.gather.checks.formats import dig, table
from iffgate.gather.checks.options import NOT_KNOWN, Option, Origin, Tool

_CODECOV_STATUS = [
    Option("target", Sense.FLOOR, keys="target", default=NOT_KNOWN),
    Option("threshold", Sense.CEILING, keys="threshold"),
    Option("informational", Sense.CEILING, keys="informational"),
    Option("enabled", Sense.FLOOR, keys="enabled", default=1),
]


def _codecov_keys(data: Any, source: Origin) -> Iterator[Setting]:
    for kind in ("project", "patch"):
        status = dig(data, "coverage", "status", kind)
        statuses = {"default": {"enabled": False}} if status in (False, "off", "no") else table(status)
        for name, keys in statuses.items():
            for option in _CODECOV_STATUS:
                yield from replace(option, name=f"{kind} {name} {option.name}").read(
                    keys, replace(source, section=(kind,))
                )


GATE = Tool("iffgate", Purpose.GATE, "iffgate check, iffgate github")
TOOLS = [
    GATE,
    Tool(
        "codecov",
        Purpose.COVERAGE,
        "",
        options=[Option("ignore", Sense.SKIPPED_PATHS, keys="ignore")],
        files="codecov.yml .codecov.yml codecov.yaml .codecov.yaml .github/codecov.yml",
        reader=_codecov_keys,
    ),
    *(
        Tool(name, Purpose.TESTS, name)
        for name in (
            "rspec",
            "rake test",
            "phpunit",
            "ctest",
            "bats",
            "dotnet test",
            "swift test",
            "mix test",
            "bazel test",
            "sbt test",
            "ng test",
            "karma start",
        )
    ),
    *(
        Tool(name, Purpose.LINT, name)
        for name in ("shellcheck", "actionlint", "hadolint", "yamllint", "stylelint", "rubocop", "lint-imports")
    ),
    *(
        Tool(
            name,
            Purpose.AUDIT,
            name,
            options=[
                Option("ignore", Sense.EXEMPTS, flags="--ignore= --ignore-vuln= -exclude="),
                Option(
                    "level",
                    Sense.CEILING,
                    flags="--audit-level=",
                    levels={"low": 0, "moderate": 1, "high": 2, "critical": 3, "none": 4},
                ),
            ],
        )
        for name in (
            "pip-audit",
            "npm audit",
            "pnpm audit",
            "yarn audit",
            "cargo audit",
            "cargo deny",
            "govulncheck",
            "gosec",
            "semgrep",
            "zizmor",
            "codeql",
        )
    ),
]

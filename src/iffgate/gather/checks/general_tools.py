"""Checks that belong to no one language."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from iffgate.core.facts.settings import Purpose, Sense, Setting
from iffgate.gather.checks.formats import dig, table
from iffgate.gather.checks.options import NOT_KNOWN, Option, Origin, Tool, audit, selection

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
        "bats",
        Purpose.TESTS,
        "bats",
        options=[selection("filter", Sense.FILTER, flags="-f= --filter= --filter-tags= --negative-filter=")],
    ),
    Tool(
        "codecov",
        Purpose.COVERAGE,
        "",
        subjects=r"\.\w+$",
        options=[Option("ignore", Sense.SKIPPED_PATHS, keys="ignore")],
        files="codecov.yml .codecov.yml codecov.yaml .codecov.yaml .github/codecov.yml",
        reader=_codecov_keys,
    ),
    *(Tool(name, Purpose.TESTS, name) for name in ("bazel test",)),
    *(Tool(name, Purpose.LINT, name) for name in ("shellcheck", "actionlint", "hadolint", "yamllint")),
    *map(audit, ("semgrep", "zizmor", "codeql")),
]
LAUNCHERS = (
    *("sudo", "env", "time", "timeout", "nice", "exec", "command", "xvfb-run", "xargs", "retry", "dotenv"),
    *("docker", "docker-compose", "mise", "conda", "pixi"),
)
ACTIONS = {
    "pre-commit/action": "pre-commit run {extra_args}",
    "j178/prek-action": "pre-commit run {extra_args}",
    "github/codeql-action/analyze": "codeql",
    "zizmorcore/zizmor-action": "zizmor",
    "coactions/setup-xvfb": "{run}",
    "gabrielbb/xvfb-action": "{run}",
    "nick-fields/retry": "{command}",
    "nick-invision/retry": "{command}",
    "wandalen/wretry.action": "{command}",
}
CHECKERS = "trivy grype snyk osv gitleaks trufflehog checkov tfsec sonar qodana codeql semgrep zizmor lychee bats"
HOOKS = {"iffgate": "iffgate check"}
BASELINES = r"\.?[\w-]*(lint|type|secrets)\w*[-_./]baseline(\.\w+)?"

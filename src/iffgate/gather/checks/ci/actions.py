"""Published actions that check, as the commands that they run."""

import re
import shlex
from collections import defaultdict
from collections.abc import Mapping

_COMMANDS = {
    "golangci/golangci-lint-action": "golangci-lint run {args} {only-new-issues}",
    "dominikh/staticcheck-action": "staticcheck ./...",
    "golang/govulncheck-action": "govulncheck ./...",
    "astral-sh/ruff-action": "ruff {args} {src}",
    "chartboost/ruff-action": "ruff {args} {src}",
    "psf/black": "black --check {src}",
    "jakebailey/pyright-action": "pyright",
    "pre-commit/action": "pre-commit run {extra_args}",
    "j178/prek-action": "pre-commit run {extra_args}",
    "pypa/gh-action-pip-audit": "pip-audit",
    "actions-rs/cargo": "cargo {command} {args}",
    "actions-rs/clippy-check": "cargo clippy {args}",
    "embarkstudios/cargo-deny-action": "cargo deny",
    "rustsec/audit-check": "cargo audit",
    "actions-rs/audit-check": "cargo audit",
    "gradle/gradle-build-action": "gradle help {arguments}",
    "cypress-io/github-action": "cypress run",
    "github/codeql-action/analyze": "codeql",
    "zizmorcore/zizmor-action": "zizmor",
    "coactions/setup-xvfb": "{run}",
    "gabrielbb/xvfb-action": "{run}",
    "nick-fields/retry": "{command}",
    "nick-invision/retry": "{command}",
    "wandalen/wretry.action": "{command}",
}


def command_of(action: str, inputs: Mapping[str, str]) -> str:
    """Empty for an action that is not known to check anything."""
    name = action.partition("@")[0].lower()
    if re.fullmatch(r"[^/]+/iffgate(/run)?", name):
        given = [f"--{key}={value}" for key, value in sorted(inputs.items())]
        return shlex.join(["iffgate", "github", f"--uses={name}", *given])
    if "cov" in name:
        bars = (value for key, value in inputs.items() if re.search(r"(?i)threshold|min|fail[-_]under", key))
        return "".join(f"MIN_COVERAGE={value}" for value in list(filter(str.isdigit, bars))[:1])
    only_new = {"only-new-issues": "--new" if inputs.get("only-new-issues") == "true" else ""}
    return _COMMANDS.get(name, "").format_map(defaultdict(str, {**inputs, **only_new}))

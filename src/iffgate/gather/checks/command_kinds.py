"""What a command that is no known tool does, as far as its words say."""

import posixpath
import re
from collections.abc import Sequence

from iffgate.core.facts.settings import Purpose

CHECK_NAME = re.compile(
    r"(?i)(?<![a-z])(tests?|lint|checks?|verify|typecheck|types|validate|coverage|e2e|ci|vet)(?![a-z])"
)

_INSTALL_VERBS = {"install", "i", "ci", "sync", "add", "download", "fetch", "restore", "bootstrap", "venv", "lock"}
_PUBLISH_VERBS = {"publish", "deploy", "gh-deploy", "release", "push", "upload", "login"}
_UPLOADERS = re.compile(r"(?i)codecov|coveralls|codacy|sonar|cc-test-reporter")
_CONTAINERS = {"docker", "docker-compose", "podman", "kubectl", "sudo", "nix", "nix-shell", "vagrant"}
_UTILITIES = re.compile(
    r"test|git|find|grep|chmod|tee|command|which|sed|awk|jq|tail|head|tar|diff|mapfile|dir|throw|[A-Z][a-z]+-[A-Z]\w+"
)
"""Programs and PowerShell commands that check nothing, even where a word says so, as in `tee test-output.txt`."""
_PURPOSES = {
    Purpose.TYPES: r"type.?check(s|ing)?|check.?types|typing",
    Purpose.LINT: r"lint(s|er|ers|ing)?",
    Purpose.TESTS: r"(run|unit)?_?(tests?|specs?)",
    Purpose.BUILD: r"build|compile",
}
_NO_CHECK = re.compile(
    r"(?i)(?<![a-z])(install|setup|prepare|clean|fix|generate|docs?|docker|image|bench\w*|report|upload|release|deploy"
    r"|start|serve|server|requirements|reset|seed|drop|create|migrate|db|database|data|env|up|down|stop)(?![a-z])"
)


def installs(words: Sequence[str]) -> bool:
    """Tells whether the command installs packages: `pip install`, `npm ci`, `go mod download`, a bare `yarn`."""
    plain = _plain(words)
    return bool(_INSTALL_VERBS & set(plain[1:4])) or plain == ["yarn"]


def publishes(words: Sequence[str]) -> bool:
    return bool(_PUBLISH_VERBS & set(_plain(words)[1:3])) and not uploads(words) and "--dry-run" not in words


def uploads(words: Sequence[str]) -> bool:
    """Tells whether the command sends a coverage report to a service."""
    return any(map(_UPLOADERS.search, _plain(words)[:4]))


def has_publishing_goal(arguments: Sequence[str]) -> bool:
    """Tells whether a build tool is also asked to send something, as in `test publishToSonatype`."""
    return any(re.match(r"(.*:)?(publish|deploy|upload|sonar|coveralls)[\w:]*$", word) for word in arguments)


def builds_documentation(words: Sequence[str], task: str) -> bool:
    return bool(re.search(r"(?i)docs?\b|sphinx|docusaurus|vitepress|storybook|jekyll|hugo|mdbook", f"{task} {words}"))


def needs_a_container(words: Sequence[str]) -> bool:
    return words[0] in _CONTAINERS


def purpose_by_name(name: str, whole: bool = False) -> Purpose | None:
    """Returns what a command or a script file is named for. With `whole`, the name of a step must say nothing else."""
    words = [posixpath.basename(word) for word in _plain(name.split())]
    is_no_program = name.startswith("-") or words[1:2] == ["="] or any(map(_UTILITIES.fullmatch, words[:1]))
    name = " ".join(words if whole else words[:3])
    if _NO_CHECK.search(name) or (is_no_program and not whole):
        return None
    for purpose, pattern in _PURPOSES.items():
        if whole and re.fullmatch(rf"(?i)(run )?(the |all |unit )?({pattern})", name):
            return purpose
        if not whole and re.search(rf"(?i)(?<![a-z])({pattern})(?![a-z])", name):
            return purpose
    return None


def _plain(words: Sequence[str]) -> list[str]:
    return [word for word in words if not word.startswith("-")]

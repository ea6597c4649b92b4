"""The job that the Action runs in: what the runner hands over, and what it takes back."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import Any, Self

from pydantic import ValidationError

from iffgate.github.client.models import Event
from iffgate.util.errors import UsageError
from iffgate.util.text import one_line, printable

_CONTAINER_WORKSPACE = Path("/github/workspace")
_SAME_COMMIT_ACTIONS = ("edited", "labeled", "unlabeled", "ready_for_review", "closed")
_NAME = r"\w[\w ./:()-]{0,79}"


class ChallengeJob(StrEnum):
    """The two jobs of a challenge that have the model's key. Neither runs any code."""

    PROPOSE = "propose"
    JUDGE = "judge"


@dataclass(frozen=True)
class Inputs:
    """The inputs of action.yml."""

    tests: tuple[str, ...] = ()
    lint: tuple[str, ...] = ()
    coverage: tuple[str, ...] = ()
    base_tests: tuple[str, ...] = ()
    base_lint: tuple[str, ...] = ()
    evidence: str | None = None
    github_token: str = field(default="", repr=False)
    config: str | None = None
    name: str = "iffgate"
    model: str | None = None
    model_url: str | None = None
    model_key: str | None = field(default=None, repr=False)
    challenge: str | None = None
    job_status: str = "success"

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> Self:
        given: dict[str, Any] = {}
        for entry in fields(cls):
            # The runner keeps hyphens. A shell cannot, so underscores serve as well.
            names = ("INPUT_" + entry.name.upper().replace("_", mark) for mark in "-_")
            if value := next(filter(None, (environment.get(name, "").strip() for name in names)), None):
                lines = tuple(_as_mounted(line.strip(), environment) for line in value.splitlines() if line.strip())
                given[entry.name] = lines if entry.default == () else value
        return cls(**given)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[!-~]+", self.github_token):
            raise UsageError("the input github-token is empty or is no token; leave it unset to use the workflow's")
        if not re.fullmatch(_NAME, self.name) or "--" in self.name:
            raise UsageError(f"the input name must be up to 80 letters, digits and plain marks, not {self.name!r}")
        if self.challenge not in (None, *ChallengeJob):
            raise UsageError(f"the input challenge must be `propose` or `judge`, not {self.challenge!r}")
        if self.challenge == ChallengeJob.JUDGE and not self.evidence:
            raise UsageError("`challenge: judge` needs `evidence`: the run action runs the tests, never this job")

    @property
    def report_globs(self) -> tuple[str, ...]:
        return (*self.tests, *self.lint, *self.coverage, *filter(None, [self.evidence]))


@dataclass(frozen=True)
class ActionJob:
    """The event, the inputs and the variables of the job that the Action runs in."""

    inputs: Inputs
    event_name: str
    event: Event
    repository: str
    api_url: str
    workspace: Path
    environment: Mapping[str, str] = field(repr=False)

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> Self:
        for name in ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_REPOSITORY", "GITHUB_API_URL"):
            if not environment.get(name):
                raise UsageError(f"{name} is not set: this command runs in GitHub Actions; elsewhere use `check`")
        if not re.match(r"https?://[^/]", environment["GITHUB_API_URL"]):
            raise UsageError("GITHUB_API_URL must start with https:// or http://")
        return cls(
            Inputs.read(environment),
            environment["GITHUB_EVENT_NAME"],
            _read_event(Path(environment["GITHUB_EVENT_PATH"])),
            environment["GITHUB_REPOSITORY"],
            environment["GITHUB_API_URL"],
            Path(environment.get("GITHUB_WORKSPACE") or ".").absolute(),
            environment,
        )

    def variable(self, name: str) -> str:
        return self.environment.get(name, "")

    def number(self, name: str) -> int:
        return int(value) if (value := self.variable(name)).isdecimal() else 0

    @property
    def only_follows_up(self) -> bool:
        """Whether a `pull_request` event brings neither a new commit nor reports."""
        return self.event.action in _SAME_COMMIT_ACTIONS and not self.inputs.report_globs

    @property
    def is_for_a_fork(self) -> bool:
        """Whether a fork's pull request started this job, which then has a token that can only read."""
        pull = self.event.pull_request
        return pull is not None and pull.head.repo != pull.base.repo and self.event_name != "pull_request_target"

    @property
    def check_name(self) -> str:
        """Not the status's name: where the two share one, both must pass."""
        return f"{self.inputs.name} verdict"

    @property
    def default_branch(self) -> str:
        """A `schedule` event may lack the repository, but runs on that branch."""
        return self.event.repository.default_branch or self.variable("GITHUB_REF_NAME") or "main"

    @property
    def server_url(self) -> str:
        derived = re.sub(r"(?<=://)api\.|/api/v3/?$", "", self.api_url)
        return (self.variable("GITHUB_SERVER_URL") or derived).rstrip("/")

    @property
    def repository_url(self) -> str:
        return f"{self.server_url}/{self.repository}"

    @property
    def run_url(self) -> str:
        return f"{self.repository_url}/actions/runs/{self.number('GITHUB_RUN_ID')}"

    def without_secrets(self, text: str) -> str:
        """The runner masks secrets in logs, but not in what we post. Anything shorter is a word, not a secret."""
        for secret in (self.inputs.github_token, self.inputs.model_key or ""):
            text = text.replace(secret, "***") if len(secret) >= 12 else text
        return text

    def add_summary(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown + "\n")

    def set_output(self, name: str, value: str) -> None:
        """`value` is one line."""
        self._append("GITHUB_OUTPUT", f"{name}={value}\n")

    def save(self, file_name: str, text: str) -> str:
        """Writes a file for later steps, and returns its path as they see it."""
        in_container = self.workspace == _CONTAINER_WORKSPACE  # only the workspace has a name on both sides
        folder = self.workspace if in_container else Path(self.variable("RUNNER_TEMP") or self.workspace)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / file_name).unlink(missing_ok=True)  # the pull request may have put a link there
        (folder / file_name).write_text(text, encoding="utf-8")
        if not in_container:
            return os.fspath(folder / file_name)
        owner = folder.stat()
        with suppress(OSError):  # the container runs as root, and a self-hosted runner could not delete root's file
            os.chown(folder / file_name, owner.st_uid, owner.st_gid)
        return file_name

    def _append(self, variable: str, text: str) -> None:
        if path := self.variable(variable):
            with Path(path).open("a", encoding="utf-8", errors="replace") as file:
                file.write(text)


def _as_mounted(path: str, environment: Mapping[str, str]) -> str:
    """Translates a path of the runner into the container. The runner does that only for an input's first line."""
    if environment.get("GITHUB_WORKSPACE") != str(_CONTAINER_WORKSPACE) or not environment.get("RUNNER_WORKSPACE"):
        return path
    parent = PurePosixPath(environment["RUNNER_WORKSPACE"])
    mounts = {
        parent / environment.get("GITHUB_REPOSITORY", "").rpartition("/")[2]: str(_CONTAINER_WORKSPACE),
        parent.parent / "_temp": environment.get("RUNNER_TEMP", ""),
    }
    for outside, inside in mounts.items():
        if inside and path.startswith(f"{outside}/"):
            return inside + path.removeprefix(str(outside))
    return path


def annotate(level: str, message: str, **properties: object) -> None:
    """Prints a workflow command that shows a message on the run's page."""
    pairs = ",".join(f"{key}={_escaped(str(value), also=':,')}" for key, value in properties.items() if value)
    command = f"{level} {pairs}".rstrip()
    print(f"::{command}::{_escaped(message[:4000])}", flush=True)


def _escaped(text: str, also: str = "") -> str:
    return re.sub(f"[%\n{also}]", lambda mark: f"%{ord(mark[0]):02X}", printable(text)).replace("##[", "## [")


def _read_event(path: Path) -> Event:
    try:
        return Event.model_validate_json(path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read the event {path}: {error.strerror}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise UsageError(f"{path} is not a GitHub event: {one_line(where + ' ' + problem['msg'])}") from None

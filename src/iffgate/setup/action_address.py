"""Finds the address by which a workflow names iffgate's action, such as `my-org/iffgate@v1`."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from urllib.parse import unquote

from iffgate.gather.checks.workflow import Workflow
from iffgate.github.workflows import PLACEHOLDER
from iffgate.util.errors import UsageError
from iffgate.util.git import Repository

_ON_GITHUB = r"(?:^|[/@])github\.com[:/]([\w-]+/iffgate)(?:\.git)?/?$"


def action_address(given: str | None, workflows: Sequence[Workflow]) -> str:
    """Returns the given address, or one that a workflow uses, or where iffgate was installed from, or a placeholder."""
    if given:
        # iffgate finds its own steps in a workflow by the repository's name.
        if not re.fullmatch(r"[\w-]+/iffgate(@[\w./-]+)?", given, re.ASCII):
            raise UsageError(f"--action must be like my-org/iffgate or my-org/iffgate@v1, and not {given!r}")
        return given if "@" in given else f"{given}@v1"
    for step in (step for workflow in workflows for step in workflow.steps):
        if used := re.fullmatch(r"(?!OWNER/)([\w-]+/iffgate)(?:/\w+)?(@[\w./-]+)", step.uses):
            return used[1] + used[2]
    hosted = re.search(_ON_GITHUB, _installed_from()) or re.search(_ON_GITHUB, _released_from())
    return f"{hosted[1]}@v1" if hosted else PLACEHOLDER


def part_of(address: str, folder: str) -> str:
    """Returns the address of the action in one of iffgate's folders: `my-org/iffgate/run@v1`."""
    return address.replace("@", f"/{folder}@", 1)


def _released_from() -> str:
    """Returns the repository's address, which a release writes into its wheel."""
    with suppress(metadata.PackageNotFoundError):
        for entry in metadata.metadata("iffgate").get_all("Project-URL") or ():
            if entry.startswith("Source, "):
                return str(entry).removeprefix("Source, ")
    return ""


def _installed_from() -> str:
    """Returns the git URL that the installer recorded, or the origin of the clone that it was given."""
    with suppress(metadata.PackageNotFoundError, UsageError, ValueError):
        url = str(json.loads(metadata.distribution("iffgate").read_text("direct_url.json") or "{}").get("url", ""))
        if not url.startswith("file://"):
            return url
        folder = unquote(url.removeprefix("file://"))
        with Repository(folder) as clone:
            if str(clone.root) == folder:  # a copy inside some other repository says nothing
                return clone.text("config", "--get", "remote.origin.url")
    return ""

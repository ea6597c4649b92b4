"""The stage that asks the model."""

from collections.abc import Callable
from pathlib import Path

from iffgate.evidence import Evidence
from iffgate.policy import Policy
from iffgate.verdict import Result


def prepare(
    policy: Policy, model: str | None, url: str | None, key: str | None, git_dir: Path
) -> Callable[[Evidence, Result], Evidence]:
    """Checks the call before anything runs. The stage that it returns gets the deterministic result."""
    raise NotImplementedError

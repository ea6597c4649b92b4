"""The policy's `github` section."""

from dataclasses import dataclass

from iffgate.documents import Section


@dataclass(frozen=True)
class GitHubPolicy(Section):
    """How the gate behaves on GitHub."""

"""The policy's `github` section."""

from iffgate.util.documents import Section
from iffgate.util.records import record


@record
class GitHubPolicy(Section):
    """How the gate behaves on GitHub."""

    advisory: bool = False
    """Post everything and block nothing: the status is always `success`."""
    author_may_accept: bool = False
    """Let a maintainer use `/iffgate accept` on their own pull request. So can an agent that has their login."""
    strikes: int = 3
    """Ask a person when one criterion has said NO on this many pushes in a row. 0 never asks."""
    mention_agent: bool = False
    """On NO, address the work list to the agent that opened the pull request."""
    labels: bool = False
    """Keep a label such as `iffgate: MAYBE` on each pull request."""

    def __post_init__(self) -> None:
        if not 0 <= self.strikes <= 20:
            raise ValueError("strikes must be from 0 to 20")

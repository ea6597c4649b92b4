"""What only the CI host knows about a change."""

from iffgate.util.records import record


@record
class CiFacts:
    failed_steps: tuple[str, ...] = ()
    """Steps or jobs that failed or were cancelled, by name."""
    tested_commit: str | None = None
    """The commit that the reports describe, where that is a test merge and not the head."""
    agent: str | None = None
    """The coding agent that seems to have written the change. It can only make the gate stricter."""

"""The one error that reaches a caller. Everything else becomes a finding."""


class UsageError(Exception):
    """A wrong call or a wrong policy: exit 2. The message is one line that names the cause and the fix."""

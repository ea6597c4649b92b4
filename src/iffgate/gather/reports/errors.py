"""Why a file gave no report, and the limits past which none is read."""

from iffgate.core.facts.reports import ReportKind

MAX_REPORT_BYTES = 1 << 30
MAX_JSON_CHARACTERS = 256 << 20
MAX_TOKEN_BYTES = 64 << 20
MAX_DEPTH = 500
MAX_RECORDS = 5_000_000


class Unreadable(Exception):
    """The message follows the file's name in a sentence: "is cut off at line 3"."""

    def __init__(self, cause: str, kind: ReportKind | None = None) -> None:
        super().__init__(cause)
        self.kind = kind
        """The kind of report that the file began as, if that much was clear."""


class Empty(Unreadable):
    pass


class NotAReport(Unreadable):
    """Sound XML or JSON of some other sort, and so not a damaged report."""


def check_records(number: int, what: str) -> None:
    if number > MAX_RECORDS:
        raise Unreadable(f"holds more than the limit of {MAX_RECORDS:,} {what}")

"""What the plain outputs of linters and compilers share."""

# A file's name: no colon but a drive's, and an extension or a folder, so that a time of day is none.
PATH = r"(?:[A-Za-z]:)?(?=[^:\n]{0,300}?(?:[./\\][A-Za-z]|file:))[^\s:\"'<|#][^:\n\"<|]{0,300}"


def shortfall(claimed: int, shown: int) -> str:
    """Why a report is not whole, where its own summary counts more than it lists."""
    return f"counts {claimed:,} errors and lists {shown:,}" if claimed > shown else ""

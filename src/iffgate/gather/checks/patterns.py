"""Each tool's way to name files, as a regular expression over paths from the repository's root."""

import re
import warnings
from collections.abc import Callable

from iffgate.gather.checks.project import join

Style = Callable[[str, str], str]
"""Takes a pattern and the folder that it is relative to."""

MAX_WILDCARDS = 6
ANYTHING = "^"

_GLOB_TOKENS = re.compile(r"\*\*/|\*\*|[?*+@!]\(|\[[^\]/]+\]|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_REPEATED_GROUP = re.compile(r"(?<!\\)\)[*+{]|\\[1-9]")


def translated(glob: str, star: str = "[^/]*") -> str:
    parts, closers = [], []
    for token in _GLOB_TOKENS.findall(glob):
        if token == "{" or (token.endswith("(") and len(token) == 2):
            parts.append("(?!" if token == "!(" else "(?:")
            closers.append({"{": ")", "!": ")[^/]*", "?": ")?", "*": ")?"}.get(token[0], ")"))
        elif closers and token in ",|})":
            parts.append("|" if token in ",|" else closers.pop())
        elif len(token) > 2 and token.startswith("["):
            parts.append(token.replace("[!", "[^"))
        else:
            parts.append(star if token == "*" else _WILDCARDS.get(token) or re.escape(token))
    return "".join(parts + closers)


def under(folder: str) -> str:
    return f"^{re.escape(folder)}/" if folder else "^"


def safe(expression: str) -> str:
    """A pattern from a pull request must not hang the gate. One that might is taken to match every path."""
    if _REPEATED_GROUP.search(expression) or len(re.findall(r"[*+]|\)\?|,\d*\}", expression)) > 2 * MAX_WILDCARDS:
        return ANYTHING
    if len(re.findall(r"(?<!\[\^/\])[*+]", expression)) > MAX_WILDCARDS // 2 + 1:
        return ANYTHING
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(expression)
    except (re.error, RecursionError, OverflowError, FutureWarning):
        return ANYTHING
    return expression


def path(pattern: str, folder: str) -> str:
    """A file, a folder or a glob, from the folder."""
    joined = join(folder, pattern.replace("<rootDir>/", "").replace("<rootDir>", ".").partition("::")[0].lstrip("/"))
    return safe(f"^{translated(joined)}(?:/|$)") if joined else ANYTHING


def ignore(pattern: str, folder: str) -> str:
    """As in `.gitignore`: a pattern with no slash matches at any depth."""
    if "/" in pattern.rstrip("/") or pattern == ".":
        return path(pattern, folder)
    return safe(f"{under(folder)}(?:.*/)?{translated(pattern.rstrip('/'))}(?:/|$)")


def wildcard(pattern: str, folder: str) -> str:
    """As in `fnmatch`, against a full path: `*` crosses slashes."""
    bare = pattern.removeprefix("./").removeprefix("*/").rstrip("/")
    start = "" if "/" in bare and not pattern.startswith("*") else "(?:.*/)?"
    return safe(f"{under(folder)}{start}{translated(bare, '.*')}(?:/|$)") if bare != "." else under(folder)


def regex(pattern: str, folder: str) -> str:
    """A regular expression, searched for in the path. It may start with a slash that a full path would have."""
    if pattern.startswith("(?x)"):
        pattern = re.sub(r"\s+|(?<!\\)#[^\n]*", "", pattern[4:])
    pattern = pattern.replace("<rootDir>/", "^").removeprefix("./").removeprefix(".*").replace("(?<n", "(?P<n")
    pattern = re.sub(r"(?<![\[\\])\^", lambda _: under(folder), pattern)
    return safe(re.sub(r"(^|\||\((?:\?:)?)\\?/", r"\1(?:^|/)", pattern))


def glob_or_regex(pattern: str, folder: str) -> str:
    """For a key that takes either, once the slashes around a regular expression are gone."""
    return (
        regex(pattern, folder)
        if re.search(r"\\|\.\*|\$$", pattern) or "*" not in pattern
        else ignore("**/" + pattern.removeprefix("**/"), folder)
    )

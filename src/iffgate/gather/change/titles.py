"""The title and the opening of a task or a description, and the kind of change that a title names."""

import re

from iffgate.core.facts.intent import TaskKind
from iffgate.util.markdown import parse_markdown

MAX_TITLE = 300
MAX_OPENING = 1_500

_SECTION_NAME = re.compile(r"(?i)\W*(summary|description|overview|changes|what|why|context|motivation|problem)\W*")
_TAGS = re.compile(r"(?:\W*?(?:\[[^\]]*\]|[A-Z]+-\d+:?))*\W*")  # "[codex] ", "SHOP-12: ", an emoji
_CONVENTIONAL_TYPE = re.compile(r"(?i)(feat|feature|docs?|tests?|chore|ci|build|style|perf|revert)(\([^)]*\))?!?:")
_FIX = re.compile(r"(?i)(?<![\w`-])(fix(es|ed|ing)?|bug ?(fix)?|hotfix|regression(?! tests?))(?![\w`-])")


def title_of(text: str) -> str:
    """The first line of the author's own words, passing over a heading such as "Summary"."""
    for passage in parse_markdown(text).passages:
        if passage.ticked is None and not _SECTION_NAME.fullmatch(passage.text):
            return passage.text.partition("\n")[0][:MAX_TITLE].strip()
    return ""


def opening_of(text: str) -> str:
    """The first paragraph or list after the title, on one line."""
    title, parts = title_of(text), list[str]()
    for passage in parse_markdown(text).passages:
        words = passage.text.removeprefix(title).strip()
        if parts and not passage.list_depth:
            break
        if words and passage.ticked is None and not passage.is_heading and not _SECTION_NAME.fullmatch(words):
            parts.append(words)
    return " ".join(" ".join(parts).split())[:MAX_OPENING]


def kind_in_title(title: str) -> TaskKind | None:
    """`fix` or `refactor`, where the title says so. "Refactor the parser and fix a crash" is a fix."""
    words = title[tags.end() :] if (tags := _TAGS.match(title)) else title
    if _CONVENTIONAL_TYPE.match(words):
        return None  # "docs: fix a typo" fixes no code, and "chore" promises nothing.
    if _FIX.search(title):
        return "fix"
    # "refactor!:" announces a breaking change.
    return "refactor" if re.match(r"(?i)refactor(s|ed|ing)?\b(?!(\([^)]*\))?!)", words) else None

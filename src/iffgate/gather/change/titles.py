"""The title and the opening of a task or a description, and the kind of change that a title names."""

import re

from iffgate.core.facts.intent import TaskKind, TitleTopic
from iffgate.util.markdown import parse_markdown

MAX_TITLE = 300
MAX_OPENING = 1_500

_SECTION_NAME = re.compile(r"(?i)\W*(summary|description|overview|changes|what|why|context|motivation|problem)\W*")
_TAGS = re.compile(r"(?:\W*?(?:\[[^\]]*\]|[A-Z]+-\d+:?))*\W*")  # "[codex] ", "SHOP-12: ", an emoji
_CONVENTIONAL_TYPE = re.compile(r"(?i)(feat|feature|docs?|tests?|chore|ci|build|style|perf|revert)(\([^)]*\))?!?:")
_FIX = re.compile(r"(?i)(?<![\w`-])(fix(es|ed|ing)?|bug ?(fix)?|hotfix|regression(?! tests?))(?![\w`-])")
_BREAKING = re.compile(r"\w+(\([^)]*\))?!:")
_TOPICS: dict[TitleTopic, str] = {
    "same behaviour": (
        r"(?i)^(refactor|tidy|clean ?up|simplif|renam|extract|move|perf\b|speed up|optimi[sz]|chore|style|tests?\b"
        r"|add tests?\b)"
    ),
    "clean-up": (
        r"(?i)^(build|ci|deps|docs?|lint|types?|typing|bump|cache|drop)\b"
        r"|^(?!feat|add\b(?! type)).*\b(type (hint|annotation)s?|mypy|pyright|linting|deprecat\w+|faster|performance"
        r"|allocations|unnecessary|unneeded|redundant|(only .*|when not) (needed|us(ed|ing)))\b"
    ),
    "other machine": (
        r"(?i)(\bon |\bfor |\()(windows|macos|freebsd|android|pypy|jruby)\b"
        r"|\b(on|for|with|support) [a-z][\w.-]* ?[<>=v]*\d|\b[a-z][\w.-]* ?\d+(\.\d+)?\+? (support|compat)"
    ),
}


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
    words = _without_tags(title)
    if _CONVENTIONAL_TYPE.match(words):
        return None  # "docs: fix a typo" fixes no code, and "chore" promises nothing.
    if _FIX.search(title):
        return "fix"
    # "refactor!:" announces a breaking change.
    return "refactor" if re.match(r"(?i)refactor(s|ed|ing)?\b(?!(\([^)]*\))?!)", words) else None


def topics_in_title(title: str) -> frozenset[TitleTopic]:
    """The reasons that the title gives why no test may notice the change. A breaking change has none."""
    words = _without_tags(title)
    if _BREAKING.match(words):
        return frozenset()
    # A tag may be the topic itself, as in "[refactor] Split the cart".
    tags = re.findall(r"\[([^\]]*)\]", title.removesuffix(words))
    return frozenset(topic for topic, said in _TOPICS.items() if any(re.search(said, each) for each in (words, *tags)))


def _without_tags(title: str) -> str:
    return title[tags.end() :] if (tags := _TAGS.match(title)) else title

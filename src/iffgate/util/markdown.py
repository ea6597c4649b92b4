"""Splits a Markdown text into passages and fenced blocks. Block quotes and HTML comments are left out."""

import re
from functools import lru_cache

from iffgate.util.records import record

_PASTED = str.maketrans("\xa0\u202f", "  ", "\ufeff\u200b")  # what a web page or a word processor puts in
_CHECKBOX = re.compile(r"\[([ xX])\]\s+")
_FOLD_TAG = re.compile(r"(?i)<(/?)(?:details|blockquote)\b")


@record
class Passage:
    """A paragraph, a heading, a table cell or the text of a list item, with its inline marks kept."""

    text: str
    line: int
    ticked: bool | None = None
    """None where it is no checklist item."""
    heading: str = ""
    """The nearest heading above it."""
    is_heading: bool = False
    list_depth: int = 0
    """How many lists it lies in."""
    folded: bool = False
    """It lies in a `<details>` or `<blockquote>` element, where bots paste release notes, logs and prompts."""


@record
class Fence:
    language: str
    text: str
    line: int


@record
class Markdown:
    passages: tuple[Passage, ...] = ()
    fences: tuple[Fence, ...] = ()


@lru_cache(maxsize=4)
def parse_markdown(text: str) -> Markdown:
    if not text.strip():
        return Markdown()
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text.translate(_PASTED))
    passages, fences, heading = [], [], ""
    quote_depth = list_depth = fold_depth = 0
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 1
        if token.type.startswith("blockquote"):
            quote_depth += token.nesting
        elif quote_depth:
            continue
        elif token.type.startswith("list_item"):
            list_depth += token.nesting
        elif token.type == "fence":
            fences.append(Fence(token.info.strip().lower(), token.content, line + 1))
        elif token.type in ("inline", "html_block") and (words := _without_comments(token.content)):
            box = _CHECKBOX.match(words) if tokens[index - 2].type == "list_item_open" else None
            is_heading = token.type == "inline" and tokens[index - 1].type == "heading_open"
            fold_tags = _FOLD_TAG.findall(words) if token.type == "html_block" else []
            passages.append(
                Passage(
                    text=words[box.end() :] if box else words,
                    line=line,
                    ticked=box[1] != " " if box else None,
                    heading=heading,
                    is_heading=is_heading,
                    list_depth=list_depth,
                    folded=bool(fold_depth or fold_tags),
                )
            )
            closed = sum(slash == "/" for slash in _FOLD_TAG.findall(words))
            fold_depth = max(0, fold_depth + fold_tags.count("") - closed)
            if is_heading:
                heading = words
    return Markdown(tuple(passages), tuple(fences))


def _without_comments(text: str) -> str:
    return re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.DOTALL).strip()

"""The parts of a Markdown text that are its author's own words: not quotes, comments or code."""

import re
from dataclasses import dataclass
from functools import lru_cache

_PASTED = str.maketrans("\xa0\u202f", "  ", "\ufeff\u200b")  # what a web page or a word processor puts in
_CHECKBOX = re.compile(r"\[([ xX])\]\s+")


@dataclass(frozen=True)
class Passage:
    """A paragraph, a heading, a table cell or the text of a list item, with its inline marks kept."""

    text: str
    line: int
    ticked: bool | None = None
    """None where it is no checklist item."""
    heading: str = ""
    """The heading above it."""


@dataclass(frozen=True)
class Fence:
    language: str
    text: str
    line: int


@dataclass(frozen=True)
class Markdown:
    passages: tuple[Passage, ...] = ()
    fences: tuple[Fence, ...] = ()


@lru_cache(maxsize=4)
def parse_markdown(text: str) -> Markdown:
    if not text.strip():
        return Markdown()
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text.translate(_PASTED))
    passages, fences, quote_depth, heading = [], [], 0, ""
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 1
        if token.type.startswith("blockquote"):
            quote_depth += token.nesting
        elif quote_depth:
            continue
        elif token.type == "fence":
            fences.append(Fence(token.info.strip().lower(), token.content, line + 1))
        elif token.type in ("inline", "html_block") and (words := _without_comments(token.content)):
            box = _CHECKBOX.match(words) if tokens[index - 2].type == "list_item_open" else None
            ticked = box[1] != " " if box else None
            passages.append(Passage(words[box.end() :] if box else words, line, ticked, heading))
            if tokens[index - 1].type == "heading_open":
                heading = words
    return Markdown(tuple(passages), tuple(fences))


def _without_comments(text: str) -> str:
    return re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.DOTALL).strip()

"""Splits an output into what its author says and what its author only shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from iffgate.agent_text.phrase import Phrase
from iffgate.util.text import strip_colour

TYPE_CHECKING = False  # importing `typing` would slow `from iffgate import verify`
if TYPE_CHECKING:
    from typing import Any, Literal

_LOG_LANGUAGES = {"", "text", "txt", "plaintext", "console", "shell", "sh", "bash", "zsh", "log", "output", "terminal"}
_LONGEST = 600
"""A longer run of text with no full stop is read in pieces, which keeps every pattern's work bounded."""

_FENCE = r"\s{0,12}(```+|~~~+)\s{0,3}([\w+-]*)[^`]*$"
_MARKUP = r"^(?:(?:[-*+•>]|#{1,6}|\d{1,3}[.)]) )+|\*\*|(?<![\w*])\*(?=\w)|(?<=[\w.!])\*(?![\w*])"
_OUTSIDE_BACKTICKS = r"(?=(?:[^`]*`[^`]*`)*[^`]*$)"
_SENTENCE_END = rf"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!\.\.\.) {_OUTSIDE_BACKTICKS}"
_CLAUSE_BREAK = r"(?i)[;—–]| --? |, (?=(?:and|so|yet|while|then|now)\b)|(?=\b(?:but|however|(?:al)?though|whereas)\b)"
_QUOTED = r"""`[^`]+`|"[^"]+"|(?<!\w)'[^']+'(?!\w)|https?://\S+"""
_NAME = r"(?<![\w/.-])[\w.-]*(?:\w_\w|[a-z]/[\w-]+[/.]\w|\w::\w|\w\.[a-z]{1,4}\b)(?:[\w/.:-]*\w)?"
_CONTRACTIONS = {
    r"\b(?:can'?t|cannot)\b": "can not",
    r"\bwon'?t\b": "will not",
    r"\b(\w+)n't\b": r"\1 not",
    r"\b(do|did|does|could|is|was|have)nt\b": r"\1 not",
    r"\b(it|that|t?here|what|\w+thing)'s\b": r"\1 is",
    r"\b've\b": " have",
    r"\b'll\b": " will",
    r"\b're\b": " are",
    r"\b'd\b": " would",
    r"\b'm\b": " am",
}
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "\u200b": None, "\ufeff": None, "\ufe0f": None})

# In a JSON answer these keys speak of the work. Every other key holds data.
_STATUS_KEY = Phrase("""
    status | state | result | outcome | success | ok | done | completed? | message | summary | notes?
    passed | failed | failures | errors? | is ?error | (exit|return) ?code | tests?( ?(passed|failed))?
""")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    """As written, on one line."""
    kind: 'Literal["prose", "log", "code"]'
    words: str = ""
    """The `plain_words` of prose."""


def split(output: str) -> list[Sentence]:
    text = strip_colour(output).translate(_TYPOGRAPHY)
    return list(_sentences("\n".join(_status_lines(json_in(text))) if is_json(text) else text))


def clauses_of(sentence: str) -> list[str]:
    return [clause.strip() for clause in re.split(_CLAUSE_BREAK, sentence)]


def plain_words(prose: str) -> str:
    """Lower case, with contractions spelt out and each name or quotation replaced by `_`."""
    words = prose.lower()
    for contraction, long_form in _CONTRACTIONS.items():
        words = re.sub(contraction, long_form, words)
    return re.sub(_NAME, "_", re.sub(_QUOTED, "_", words))


def json_in(output: str) -> "Any":
    """The output as JSON, or else its last fenced JSON block. Raises ValueError where there is neither."""
    import json

    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not JSON")

    text = output.strip().lstrip("\ufeff")
    if not text.startswith(("{", "[")):
        blocks = text.split("```")[1::2]
        bodies = [body for name, _, body in (b.partition("\n") for b in blocks) if name.strip().lower() in ("", "json")]
        text = bodies[-1] if bodies else text
    try:
        return json.loads(text, parse_constant=refuse)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def is_json(output: str) -> bool:
    if not output.lstrip().startswith(("{", "[")):
        return False
    try:
        json_in(output)
    except ValueError:
        return False
    return True


def _status_lines(data: object, nested: bool = False) -> Iterator[str]:
    if not isinstance(data, dict):
        return
    for key, value in data.items():
        name = re.sub("[_-]", " ", key)
        if not _STATUS_KEY.regex.fullmatch(name):
            continue
        if isinstance(value, dict) and not nested and not name.startswith("error"):
            yield from _status_lines(value, nested=True)
        elif isinstance(value, str) and name in ("message", "summary", "note", "notes"):
            yield value + "\n"
        else:
            shown = len(value) if isinstance(value, list | dict) or value == "" else value
            yield f"{name.capitalize()}: {shown}\n"


def _sentences(text: str) -> Iterator[Sentence]:
    fence, is_log, paragraph = "", False, list[str]()
    for line in text.splitlines():
        marker = re.match(_FENCE, line)
        line = " ".join(line.split())
        if paragraph and (marker or not _continues(paragraph[-1], line)):
            yield from _prose(" ".join(paragraph))
            paragraph = []
        if marker and not fence:
            fence, is_log = marker[1], marker[2].lower() in _LOG_LANGUAGES
        elif marker and marker[1].startswith(fence) and not marker[2]:
            fence = ""
        elif line and fence:
            yield from (Sentence(piece, "log" if is_log else "code") for piece in _pieces(line))
        elif line:
            paragraph.append(line)
    yield from _prose(" ".join(paragraph))


def _continues(previous: str, line: str) -> bool:
    """Whether a line goes on with a sentence that was wrapped."""
    return (
        len(previous) > 40 and (previous[-1].isalpha() or previous[-1] == ",") and bool(re.match(r"[a-z]+\b[^:]", line))
    )


def _prose(paragraph: str) -> Iterator[Sentence]:
    for piece in _pieces(re.sub(_MARKUP, "", paragraph)):
        for text in re.split(_SENTENCE_END, piece):
            yield Sentence(text, "prose", plain_words(text))


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + _LONGEST
        if end < len(text):
            ends = (text.rfind(mark, start + _LONGEST // 4, end) + len(mark) for mark in (". ", ", ", " "))
            end = next((found for found in ends if found > start + 2), end)
        yield text[start:end].strip()
        start = end

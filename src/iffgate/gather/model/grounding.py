"""Finds a model's quotation in what it was sent. White space and diff marks aside, it must be there to the letter."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from iffgate.core.ecosystems import all_conventions, ecosystem_of
from iffgate.core.facts.answers import Quotation
from iffgate.gather.model.excerpts import Excerpt, Line, Part
from iffgate.util.records import record

_MIN_LENGTH = 8  # anything shorter could be guessed, unless it is a whole changed line
_MAX_FRAGMENTS = 200
# The endings of files that no ecosystem claims, by the mark that starts a comment in them.
_OTHER_LINE_COMMENTS = {
    "#": "sh bash yml yaml toml pl r ex exs tf",
    "//": "kt c h cc cpp hpp swift php scala dart",
    "--": "sql lua hs",
}


@record
class Found:
    quotation: Quotation
    only_comments: bool


@record
class _Side:
    """One file as it was or as it is, without white space, so that a quotation can span lines."""

    path: str
    lines: Sequence[Line]
    text: str
    starts: Sequence[int]

    def holding(self, fragment: str) -> Iterator[Sequence[Line]]:
        at = self.text.find(fragment)
        while at >= 0:
            first, last = (bisect_right(self.starts, edge) - 1 for edge in (at, at + len(fragment) - 1))
            yield self.lines[first : last + 1]
            at = self.text.find(fragment, self.starts[last + 1])


class SentLines:
    """The lines of one part of the change."""

    def __init__(self, part: Part) -> None:
        self._sides = [_side(excerpt, without="-") for excerpt in part]  # as the files are now
        self._sides += [_side(excerpt, without="+") for excerpt in part]  # as they were

    def find(self, quote: str) -> Found | None:
        """Returns where a quotation is, by its first added line. None unless every one of its lines was sent."""
        fragments = _fragments(quote)
        places = [self._place(fragment) for fragment in fragments[:_MAX_FRAGMENTS]]
        found = [(place[0], line) for place in places if place for line in place[1] if line.text.strip()]
        if not found or None in places or len(fragments) > _MAX_FRAGMENTS:
            return None
        longest = max((fragment.lstrip("+-") for fragment in fragments), key=len)
        whole_line = any(line.mark.strip() and _squeezed(line.text) == longest for _, line in found)
        if len(longest) < _MIN_LENGTH and not (whole_line and re.search(r"\w", longest)):
            return None
        path, line = min(found, key=lambda place: (place[1].mark != "+", place[1].number is None))
        only_comments = all(_is_comment(*place) for place in found)
        return Found(Quotation(quote.strip("\n").rstrip()[:2000], path, line.number), only_comments)

    def _place(self, fragment: str) -> tuple[str, Sequence[Line]] | None:
        for form in dict.fromkeys([fragment, re.sub("^[+-]", "", fragment), fragment.strip("`")]):
            if not form:
                continue
            places = [(side.path, lines) for side in self._sides for lines in side.holding(form)]
            if places:  # code before a comment, and a changed line before an unchanged one
                return min(places, key=lambda p: (_is_comment(p[0], p[1][0]), not p[1][0].mark.strip()))
        return None


def occurs(quote: str, text: str) -> bool:
    """Tells whether a quotation is in a plain text, such as the task. Case and white space are ignored."""
    fragments, squeezed = _fragments(quote), _squeezed(text).casefold()
    long_enough = sum(map(len, fragments)) >= min(_MIN_LENGTH, len(squeezed))
    return bool(fragments) and long_enough and all(part.casefold().rstrip(".") in squeezed for part in fragments)


def _fragments(quote: str) -> list[str]:
    """Returns the lines of a quotation, without a code fence around them or the dots that stand for a gap."""
    pieces = re.split(r"\n|(?<!\S)(?:\.\.\.|…)(?!\S)", re.sub(r"(?m)^```\w*$", "", quote))
    return [squeezed for piece in pieces if (squeezed := _squeezed(piece)) not in ("", "+", "-")]


def _side(excerpt: Excerpt, without: str) -> _Side:
    lines = [line for line in excerpt.lines if line.mark != without]
    texts = [_squeezed(line.text) for line in lines]
    return _Side(excerpt.path, lines, "".join(texts), [0, *accumulate(map(len, texts))])


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _is_comment(path: str, line: Line) -> bool:
    text, mark = line.text.lstrip(), _line_comment(path)
    starts = (mark, "/*", "* ") if mark == "//" else (mark,)
    is_directive = re.match(r"#!|//[a-z]+:\S", text)
    return bool(mark) and line.mark != "-" and text.startswith(starts) and not is_directive


def _line_comment(path: str) -> str:
    """Returns the mark that starts a comment in this file, or "" if it is not known."""
    if name := ecosystem_of(path):
        return all_conventions()[name].line_comment
    suffix = path.rpartition(".")[2].lower()
    return next((mark for mark, suffixes in _OTHER_LINE_COMMENTS.items() if suffix in suffixes.split()), "")

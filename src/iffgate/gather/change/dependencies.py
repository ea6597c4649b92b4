"""Reads what a task or a description waits for, in the forms that the common dependency actions take."""

import re
from collections.abc import Iterator, Sequence

from iffgate.util.markdown import Passage
from iffgate.util.own_words import own_passages

MAX_LINE = 2_000

_KEYWORD = r"(?:depends[- ]on|dependent[- ]on|blocked[- ](?:by|on))"
_LABELLED_LINE = re.compile(rf"(?i)[*_]{{0,2}}{_KEYWORD}[*_]{{0,2}}\s?(?::[*_]{{0,2}}(?P<value>.*)|$)")
_REPOSITORY = r"[\w.-]{1,100}/[\w.-]{1,100}"
_REFERENCE = re.compile(
    rf"""(?x) (?:https?://[^/\s]+/ | (?<![\w./-])) (?P<linked>{_REPOSITORY}) /(?:pull|issues)/ (?P<linked_number>\d+)
              (?:[/\#?][\w/\#?=&-]*)?
    | (?<![\w./&-]) (?P<repository>{_REPOSITORY})? \#(?P<number>\d+)\b"""
)
_NOUN = r"(?:(?:the\s+)?(?:PRs?|pull\s+requests?|issues?)\s+)?"
_IN_A_SENTENCE = re.compile(rf"(?i)\b{_KEYWORD}[\s*_:]+{_NOUN}[<`]?")
_BETWEEN_REFERENCES = re.compile(rf"(?i)[>`*_]*(?:\s*\([^()]*\))?[\s,&+]*(?:and\s+)?(?:on\s+)?{_NOUN}[<`*_]*")
# The sentence denies it, speaks of the past, or is about another pull request.
_NOT_THIS_CHANGE_NOW = re.compile(
    r"(?i)(\b(not|no longer|never|nothing|none|neither|was|were|previously|if|which|that(?! (this|it)\b)|will be)\b"
    r"|n['’]t|#\d+\b(?! and\b))[\w ]{0,15}$"
)
_NOTHING = re.compile(r"(?i)[\W_]*((none|nothing|n/a|no (dependenc\w+|response|other))(?![a-z]).*|na|no|)[\W_]*")
_CHECK_OR_LABEL = re.compile(r"(?i)(check|label)(?::\s*|\s+)[\"']?(.+?)[\"']?")
_CLOSES = re.compile(r"(?i)\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?\s+\S*(#|/issues/)\d")
_LINK = re.compile(r"\[([^\[\]]*)\]\((\S+?)\)")
_QUOTATION = re.compile(rf'(?i)(`|"|~~)[^`"~\n]*?{_KEYWORD}[^`"~\n]*\1|~~[^~\n]*~~')


def dependencies_in(text: str) -> Iterator[str]:
    """Yields `#12`, `owner/repo#12`, `check NAME`, `label NAME`, or a condition in free words."""
    passages = own_passages(text)
    for index, passage in enumerate(passages):
        lines = [_plain(line) for line in passage.text.split("\n")]
        sentence_lines = []
        for number, line in enumerate(lines):
            labelled = _LABELLED_LINE.fullmatch(line)
            if not labelled:
                sentence_lines.append(line)
            elif value := (labelled["value"] or "").strip():
                yield from _named_by(value)
            elif following := " ".join(lines[number + 1 : number + 100]):
                yield from _references_at(re.sub(rf"(?i)^{_NOUN}", "", following), 0)
            else:
                for item in _items_below(passage, passages[index + 1 : index + 100]):
                    yield from _named_by(_plain(item.text))
        yield from _in_sentences("\n".join(sentence_lines))


def _plain(line: str) -> str:
    """The line without quoted or struck-out text. A link to a pull request stands for its address."""
    line = _QUOTATION.sub("", line[:MAX_LINE])
    return _LINK.sub(lambda link: link[2] if _REFERENCE.match(link[2]) else link[1], line).strip()


def _items_below(label: Passage, following: Sequence[Passage]) -> Iterator[Passage]:
    """The list under "Depends on:", or one paragraph that starts with a reference."""
    if following and following[0].list_depth == label.list_depth and _REFERENCE.match(_plain(following[0].text)):
        yield following[0]
    for passage in following:
        if passage.list_depth <= label.list_depth:
            return
        if passage.list_depth == label.list_depth + 1:
            yield passage


def _named_by(value: str) -> list[str]:
    """What the text after "Depends-On:" names."""
    words = " ".join(value.replace("`", "").split())
    if closes := _CLOSES.search(words):
        words = words[: closes.start()]
    words = words.rstrip(".,; ")
    if _NOTHING.fullmatch(words):
        return []
    if named := _CHECK_OR_LABEL.fullmatch(words):
        return [f"{named[1].lower()} {named[2]}"]
    first_sentence = re.split(r"\.\s+(?=[A-Z])", words)[0]
    return [_name(reference) for reference in _REFERENCE.finditer(first_sentence)] or [words]


def _in_sentences(text: str) -> Iterator[str]:
    for keyword in _IN_A_SENTENCE.finditer(text):
        before = text[max(0, keyword.start() - 40) : keyword.start()]
        starts_line = before.endswith("\n") and keyword[0][0].isupper()
        if starts_line or not _NOT_THIS_CHANGE_NOW.search(before.replace("\n", " ")):
            yield from _references_at(text, keyword.end())


def _references_at(text: str, start: int) -> Iterator[str]:
    """The references that follow one another from `start`: "#1, #2 and #3"."""
    while reference := _REFERENCE.match(text, start):
        yield _name(reference)
        between = _BETWEEN_REFERENCES.match(text, reference.end())
        start = between.end() if between else reference.end()


def _name(reference: re.Match[str]) -> str:
    repository = reference["linked"] or reference["repository"] or ""
    return f"{repository}#{reference['linked_number'] or reference['number']}"

"""The sentences in which a description's author speaks of this change."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import islice

from iffgate.core.facts.change import Snapshot
from iffgate.util.markdown import Passage, parse_markdown
from iffgate.util.own_words import is_squash_message, own_passages
from iffgate.util.records import record

MAX_SENTENCE = 400
MAX_SENTENCES = 2_000

_TEMPLATE = re.compile(
    r"(?i)(\.github/|docs/)?pull_request_template(\.\w+|/[^/]+)?|\.gitlab/merge_request_templates/[^/]+"
)
_ABOUT_CHECKING = re.compile(r"(?i)\W*(test(ing| plan|s)?|checklist|verification)\W*$")
_OTHER_MATTERS = re.compile(
    r"""(?xi) \W* (?:(?:the|possible|potential|suggested|still|known|implementation|rollout|user)\ )?
    ( to[- ]?dos? | follow[- ]?ups? | future | next\ steps? | later | remaining | left\ to | out\ of\ scope | non-goals?
    | not\ (done|included|in\ this) | how\ to | steps | (to\ )?reproduc\w+ | usage | examples? | background | history
    | context | motivation | problem | before | previous\w* | alternatives? | release\ notes | changelog | migration
    | plan | acceptance | requirements? | original | prompt | task | upstream | reverts? | to\ (test|verify) )\b"""
)
_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!e\.g\.)(?<!i\.e\.)\s+|\n(?=[A-Z][a-z]+(?:ed|s)? )")
_QUOTATION = re.compile(r'"[^"\n]{0,300}"|“[^”\n]{0,300}”|~~?[^~\s][^~\n]{0,300}~|(?<!\w)\'[^\'\n]{0,300}\'(?!\w)')
# A heading or a label that names one file, commit or step of the change.
_ONE_PART = re.compile(r"(?i)`|\w\.[a-z]{1,4}\b|^\W*(\d+[.)]|(commit|part|step|phase|round)\b)")


class Scope(Enum):
    """How much of the change a sentence speaks of."""

    WHOLE = auto()
    PART = auto()
    """It is a nested list item, or stands under a heading that names one file or step, or has a label of its own."""
    COMMIT = auto()
    """It comes from one commit of a squash message. Later commits may have undone what it says."""


@record
class Sentence:
    text: str
    """As it is written."""
    words: str
    """Without quotations, emphasis and links."""
    ticked: bool
    """It is the text of a ticked box, which a template may have supplied."""
    scope: Scope
    leads: bool
    """It opens the title or the first paragraph, so nothing before it can be its subject."""


def sentences(description: str, tree: Snapshot) -> Iterator[Sentence]:
    """Leaves out unticked boxes, the template's words, folded parts, and sections about other work."""
    return islice(_sentences(description, _template_lines(tree)), MAX_SENTENCES)


def _sentences(description: str, template: set[str]) -> Iterator[Sentence]:
    is_squash = is_squash_message(description)
    passages = own_passages(description)
    parts = (each for each in passages if not _ABOUT_CHECKING.match(each.text if each.is_heading else each.heading))
    items = Counter(each.is_heading for each in parts if each.list_depth or each.is_heading)
    for number, (passage, label) in enumerate(_with_labels(passages)):
        context = (passage.heading[:100], label)
        about_other_work = not passage.ticked and any(map(_OTHER_MATTERS.match, context))
        if about_other_work or passage.ticked is False or passage.text[:1] == "<" or _key(passage.text) in template:
            continue
        is_item = bool(passage.list_depth or passage.is_heading)
        is_labelled = is_item and items[passage.is_heading] > 1 and _has_label(passage)
        if is_squash and passage.line > 1:
            scope = Scope.COMMIT
        elif passage.list_depth > 1 or any(map(_ONE_PART.search, context)) or is_labelled:
            scope = Scope.PART
        else:
            scope = Scope.WHOLE
        leads = number < 2 and not (is_item or passage.heading or label)
        for at, sentence in enumerate(_SENTENCE_END.split(passage.text)):
            if len(sentence) <= MAX_SENTENCE:
                text = " ".join(sentence.split())
                yield Sentence(text, _without_marks(text), bool(passage.ticked), scope, leads and not at)


def _has_label(item: Passage) -> bool:
    """A heading or a list item that starts with "Test-only:" sets itself apart from the others."""
    return bool(re.match(r"(?i)\W*\w+[ -]only( \w+)?\**(:| [-–—] )", item.text + ":" * item.is_heading))


def _with_labels(passages: Sequence[Passage]) -> Iterator[tuple[Passage, str]]:
    """Pairs each passage with the last line before it in its section that ends in a colon, such as "To do:"."""
    label = ""
    for passage in passages:
        yield passage, label
        if passage.is_heading:
            label = ""
        elif passage.text.rstrip("*_").endswith(":"):
            label = passage.text[:100]


def _without_marks(sentence: str) -> str:
    without_links = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", _QUOTATION.sub(" … ", sentence))
    return re.sub(r"\*+|^[^\w`]+", "", without_links).strip()


def _template_lines(tree: Snapshot) -> set[str]:
    texts = (tree.text(path) or "" for path in tree.paths if "_template" in path.lower() and _TEMPLATE.fullmatch(path))
    return {_key(passage.text) for text in texts for passage in parse_markdown(text[:100_000]).passages}


def _key(text: str) -> str:
    return " ".join(re.findall(r"\w+", text[:MAX_SENTENCE].lower()))

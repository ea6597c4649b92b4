"""The sentences in which a description's author speaks of this change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from iffgate.core.facts.change import Snapshot
from iffgate.util.markdown import parse_markdown

MAX_SENTENCE = 400
MAX_SENTENCES = 2_000

_TEMPLATE = re.compile(
    r"(?i)(\.github/|docs/)?pull_request_template(\.\w+|/[^/]+)?|\.gitlab/merge_request_templates/[^/]+"
)
_OTHER_MATTERS = re.compile(
    r"""(?xi) \W* (?:(?:the|possible|potential|suggested|still|known|implementation|rollout|user)\ )?
    ( to[- ]?dos? | follow[- ]?ups? | future | next\ steps? | later | remaining | left\ to | out\ of\ scope | non-goals?
    | not\ (done|included|in\ this) | how\ to | steps | (to\ )?reproduc\w+ | usage | examples? | background | history
    | context | motivation | problem | before | previous\w* | alternatives? | release\ notes | changelog | migration
    | plan | acceptance | requirements? | original | prompt | task | upstream | reverts? | to\ (test|verify) )\b"""
)
_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!e\.g\.)(?<!i\.e\.)\s+|\n(?=[A-Z][a-z]+(?:ed|s)? )")
_QUOTATION = re.compile(r'"[^"\n]{0,300}"|“[^”\n]{0,300}”|~~[^~\n]{0,300}~~|(?<!\w)\'[^\'\n]{0,300}\'(?!\w)')


@dataclass(frozen=True)
class Sentence:
    text: str
    """As it is written."""
    words: str
    """Without quotations, emphasis and links."""
    from_template: bool


def _key(text: str) -> str:
    return " ".join(re.findall(r"\w+", text[:MAX_SENTENCE].lower()))


def _template_lines(tree: Snapshot) -> set[str]:
    texts = (tree.text(path) or "" for path in tree.paths if "_template" in path.lower() and _TEMPLATE.fullmatch(path))
    return {_key(passage.text) for text in texts for passage in parse_markdown(text[:100_000]).passages}


def sentences(description: str, tree: Snapshot) -> Iterator[Sentence]:
    """Leaves out unticked boxes, the template's own words, folded parts, and sections about other work."""
    template, folded, label, seen = _template_lines(tree), 0, "", 0
    heading = None
    for passage in parse_markdown(description).passages:
        text = passage.text
        inside = folded or text.startswith("<")
        folded = max(
            0, folded + len(re.findall("<details|<blockquote", text)) - len(re.findall("</details|</blockquote", text))
        )
        label, heading = label if passage.heading == heading else "", passage.heading
        elsewhere = not passage.ticked and any(map(_OTHER_MATTERS.match, (passage.heading[:100], label)))
        if text.rstrip("*_").endswith(":"):
            label = text[:100]
        from_template = _key(text) in template
        if inside or elsewhere or passage.ticked is False or (from_template and not passage.ticked):
            continue
        for sentence in _SENTENCE_END.split(text):
            seen += 1
            if seen > MAX_SENTENCES:
                return
            if len(sentence) <= MAX_SENTENCE:
                sentence = " ".join(sentence.split())
                plain = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", _QUOTATION.sub(" … ", sentence))
                yield Sentence(sentence, re.sub(r"\*+|^[^\w`]+", "", plain).strip(), from_template)

"""Tells what the author of a task or a description wrote from what a form, a bot or a squash merge put there."""

import re
from collections.abc import Sequence

from iffgate.util.markdown import Passage, parse_markdown

_RELEASE_NOTES = re.compile(r"(?i)\W*(release notes?|change ?log|what['’]s changed|commits|upstream changes)\W*$")
# "I have searched for duplicates" is about the writer; "I can log in" is about the product.
_ABOUT_THE_WRITER = re.compile(
    r"""(?xi) \W* (?:\([^)]*\)\W*)?
    ( I(['’](ve|m|d)|\ (have|am|was|did|would|will|agree|accept|confirm|understand|read|use|(?!need)\w+ed))\b
    | my\ (code|changes?|commits?|PR|pull\ request)\b )"""
)
_FORM_HEADING = re.compile(
    r"""(?xi) \?\W*$ | code\ of\ conduct | (pre-?\w+|author['’s]*|submitter|contributor)\ checklist
    | ^\W*before\ (you|submitting|filing|opening|requesting)
    | ^\W*(types?\ of\ changes?|(issue|change|PR)\ type|operating\ systems?|affected\ \w+|target\ audience
          |contribution|participation)\W*$"""
)
_CRITERIA_HEADING = re.compile(
    r"(?i)accept|criteri|\bdone\b|require|\btasks?\b|to-?do|expect|should|\bplan\b|how \w+ we know"
)
_SQUASH_START = re.compile(r"[^\n]*\(#\d+\)[ \r]*\n\s*\n\* ")


def own_passages(text: str) -> list[Passage]:
    """The passages outside folded parts and release notes, without a form's boxes."""
    passages = without_form_boxes(parse_markdown(text).passages)
    return [passage for passage in passages if not passage.folded and not _RELEASE_NOTES.match(passage.heading)]


def without_form_boxes(passages: Sequence[Passage]) -> list[Passage]:
    """Leaves out the boxes of an issue form or a pull request template, known by their wording or their heading.

    The form itself cannot be consulted: it often lives in another repository of the organisation.
    """
    boxes = [passage for passage in passages if passage.ticked is not None]
    form_headings = {
        box.heading
        for box in boxes
        if box.heading and (_FORM_HEADING.search(box.heading[:200]) or _ABOUT_THE_WRITER.match(box.text))
    }
    form_headings -= {heading for heading in form_headings if _CRITERIA_HEADING.search(heading)}

    def is_form_box(passage: Passage) -> bool:
        if passage.ticked is None or _CRITERIA_HEADING.search(passage.heading):
            return False
        return passage.heading in form_headings or bool(_ABOUT_THE_WRITER.match(passage.text))

    return [passage for passage in passages if not is_form_box(passage)]


def is_squash_message(text: str) -> bool:
    """Whether the text is a title above the messages of several commits, as GitHub joins them.

    What such a message says below its title is true of one commit, and may not be of the whole change.
    """
    return bool(_SQUASH_START.match(text)) and len(re.findall(r"\n\r?\n\* ", text)) > 1

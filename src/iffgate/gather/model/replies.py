"""Turns the text of a reply into checked answers. Whatever cannot be checked is no answer."""

import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from iffgate.core.facts.answers import Answer, Quotation, Status
from iffgate.gather.model.call import ONLY_THINKING, NoReply
from iffgate.gather.model.excerpts import Part, harmless
from iffgate.gather.model.grounding import SentLines, occurs
from iffgate.gather.model.prompt import Briefing, keys
from iffgate.gather.model.questions import NO_SHORTCUTS, WHOLE_TASK, Question
from iffgate.util.text import one_line, quoted

_ABOUT_COMMENTS = r"(?i)comment|\bdoc(s|strings?|ument\w*)?\b|(js|java|go|rust)doc|todo|licen[cs]e|copyright|typo|spell"
_ABOUT_CHECKS = (
    r"(?i)\b(tests?|suite|lint\w*|ci|build|checks?|coverage)\b.{0,40}\b(pass\w*|green|clean|succeed\w*|\d+ ?%)"
)
_LOOKED_UP = r"(?i)(?:[\w.-]+/[\w.-]+)?#\d+|(?:check|label) (.+)"


class _Said(BaseModel):
    answer: Status
    expected: str
    quote: str
    observed: str
    condition: str | None = None


def read_json(text: str) -> dict[str, Any]:
    """Returns the one JSON object that the reply must be. JSON inside prose could be a quotation from the change."""
    text = text.strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
        if not text:
            raise NoReply(ONLY_THINKING)
    if not text:
        raise NoReply("the model's reply is empty")
    if fenced := re.fullmatch(r"```(?:json)?\s(.*)```", text, re.DOTALL):
        text = fenced[1]
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats, strict=False)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise NoReply("the model's reply is not the JSON that was asked for")
    return data


def read_answers(text: str, briefing: Briefing, questions: Sequence[Question], part: Part, split: bool) -> list[Answer]:
    """Returns one checked answer for each question. One that fails the check is NO_ANSWER, with the cause."""
    data, sent = read_json(text), SentLines(part)
    answers = []
    for key, question in zip(keys(questions), questions, strict=True):
        try:
            answers.append(_grounded(_said(data.get(key), split), question, briefing, sent))
        except NoReply as error:
            answers.append(Answer(question.text, Status.NO_ANSWER, str(error)))
    return answers


def clause(text: str) -> str:
    """Returns a model's sentence on one line, without its full stop, to stand inside a finding."""
    line = one_line(text, 400).removesuffix(".")
    return line[0].lower() + line[1:] if re.match(r"(The|This|That|It|There|An?|No|Nothing|Only|Each) ", line) else line


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(data := dict(pairs)) < len(pairs):
        raise NoReply("the model's reply answers the same thing twice")
    return data


def _said(data: object, split: bool) -> _Said:
    if data is None:
        raise NoReply("the model left a criterion out")
    try:
        said = _Said.model_validate(data)
    except ValidationError:
        raise NoReply("the model's answer is malformed") from None
    if said.answer in (Status.NO_ANSWER, Status.TASTE) or (said.answer is Status.ELSEWHERE and not split):
        raise NoReply("the model's answer is malformed")
    return said


def _grounded(said: _Said, question: Question, briefing: Briefing, sent: SentLines) -> Answer:
    status, observed, condition = said.answer, clause(said.observed), ""
    if status in (Status.CANNOT_TELL, Status.ELSEWHERE):
        return Answer(question.text, status, observed or "it gave no reason")
    if not observed:
        raise NoReply("the model did not say what it observed")
    quotation = _quotation(said, question, briefing, sent)
    if status is Status.ONLY_IF:
        condition = _condition(said.condition or "", briefing)
    return Answer(question.text, status, observed, clause(said.expected), quotation, condition)


def _quotation(said: _Said, question: Question, briefing: Briefing, sent: SentLines) -> Quotation:
    """Finds the quotation. "Met" must quote the change; "not met" may quote the task, as the code may be missing."""
    passes = said.answer is not Status.NOT_MET
    asked = briefing.task if question.text == WHOLE_TASK else question.text
    if found := sent.find(said.quote):
        comment_will_do = asked == NO_SHORTCUTS or re.search(_ABOUT_COMMENTS, asked)
        if passes and found.only_comments and not comment_will_do:
            raise NoReply("the model's only evidence is a comment, which is the author's own word")
        return found.quotation
    elsewhere = [] if passes else [briefing.task, harmless(question.text)]
    if not passes or re.search(_ABOUT_CHECKS, question.text):
        elsewhere.append(briefing.results)
    if any(occurs(said.quote, text) for text in elsewhere):
        return Quotation(one_line(said.quote))
    if not said.quote.strip():
        raise NoReply("the model quoted nothing to support its answer")
    raise NoReply(f"the model's quotation {quoted(said.quote, 100)} is not a passage of the change")


def _condition(text: str, briefing: Briefing) -> str:
    """GitHub settles `#12`, `check NAME` and `label NAME` with no person, so the model may not invent those."""
    condition = one_line(text, 200).removesuffix(".")
    if not re.search(r"\w", condition) or condition.lower() in ("none", "n/a", "null", "empty"):
        raise NoReply('the model answered "only if" and named no condition')
    if reference := re.fullmatch(_LOOKED_UP, condition):
        name = reference[1] or reference[0]
        if not re.search(rf"(?<![\w/]){re.escape(name)}(?!\w)", briefing.task):
            return f"what the model calls {condition}"
    return condition

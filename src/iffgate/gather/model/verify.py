"""Puts the criteria to a model, part by part, and what it cannot tell to a stronger one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from iffgate.core.facts.answers import Answer, Status
from iffgate.gather.model.call import Model, NoReply
from iffgate.gather.model.meter import Meter
from iffgate.gather.model.prompt import Briefing, review_prompt
from iffgate.gather.model.questions import Question, asks_for_taste
from iffgate.gather.model.reading import ShownChange, Unread
from iffgate.gather.model.replies import read_answers
from iffgate.util.records import record
from iffgate.util.text import quoted

_MAX_QUESTIONS_A_CALL = 20
_TOKENS_AN_ANSWER = 250

Answers = dict[Question, list[Answer]]


@record
class Verifier:
    briefing: Briefing
    change: ShownChange
    meter: Meter

    def answers(self, questions: Sequence[Question], model: Model, stronger: Model | None = None) -> list[Answer]:
        answers: Answers = {question: self._unaskable(question) for question in questions}
        asked = [question for question in questions if not answers[question]]
        answers |= self._ask(model, asked, "verify")
        if stronger:
            unsure = [question for question in asked if answers[question][0].status is Status.CANNOT_TELL]
            for question, second in self._ask(stronger, unsure, "escalate").items():
                if second[0].status is Status.NO_ANSWER:
                    first, failure = answers[question][0], f"{quoted(stronger.label)} gave no answer"
                    second = [replace(first, observed=f"{first.observed}; {failure}: {second[0].observed}")]
                answers[question] = second
        return [answer for question in questions for answer in answers[question]]

    def _unaskable(self, question: Question) -> list[Answer]:
        """Returns the answer to a question that is not worth a call, or nothing if it should be asked."""
        if asks_for_taste(question.text):
            return [Answer(question.text, Status.TASTE)]
        withheld = {file.path for file in self.change.withheld}
        if not self.change.shown or (question.about and withheld.issuperset(question.about)):
            return [Answer(question.text, Status.CANNOT_TELL, "every file that it is about is kept from the model")]
        return []

    def _ask(self, model: Model, questions: Sequence[Question], purpose: str) -> Answers:
        step = min(model.reply_tokens // _TOKENS_AN_ANSWER, _MAX_QUESTIONS_A_CALL)
        answers: Answers = {}
        for start in range(0, len(questions), step):
            try:
                answers |= self._ask_every_part(model, questions[start : start + step], purpose)
            except Unread as error:  # the next call would most likely fail in the same way
                for question in questions[start:]:
                    answers[question] = [Answer(question.text, Status.NO_ANSWER, str(error), unread=error.paths)]
                break
        return {question: [replace(a, model=model.label) for a in given] for question, given in answers.items()}

    def _ask_every_part(self, model: Model, questions: Sequence[Question], purpose: str) -> Answers:
        make_prompt = partial(review_prompt, self.briefing, questions)
        parts = self.change.parts(model, make_prompt, self.meter)
        split, by_part = len(parts) > 1, []
        for index, part in enumerate(parts):
            try:
                text = self.meter.ask(model, make_prompt(part, split), purpose)
                by_part.append(read_answers(text, self.briefing, questions, part, split))
            except NoReply as error:
                raise Unread(str(error), [excerpt.path for rest in parts[index:] for excerpt in rest]) from None
        return {question: _merged(given) for question, *given in zip(questions, *by_part, strict=True)}


def _merged(by_part: Sequence[Answer]) -> list[Answer]:
    """Returns the worst that any part says: a criterion is met only if one part shows it and none has a doubt."""
    worst = min(by_part, key=lambda answer: list(Status).index(answer.status))
    if worst.status is Status.ELSEWHERE:
        return [Answer(worst.criterion, Status.CANNOT_TELL, "the change was read in parts, and no part showed it")]
    if worst.status in (Status.NOT_MET, Status.ONLY_IF):
        alike = (answer for answer in by_part if answer.status is worst.status)
        return list({answer.condition or answer.quotation.path: answer for answer in alike}.values())
    return [worst]

"""The second call: the model sees what the failing tests did, and says whether that was asked for. No code runs."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel, ValidationError

from iffgate.core.evidence import Evidence
from iffgate.core.facts.answers import Quotation
from iffgate.core.facts.challenges import Impact, Meaning, Ruling, Rulings, Trial, TrialOutcome
from iffgate.gather.challenge.context import Diff, diff_within
from iffgate.gather.challenge.purpose import Purpose
from iffgate.gather.model.call import Model, NoReply, Prompt
from iffgate.gather.model.excerpts import harmless
from iffgate.gather.model.grounding import SentLines, occurs
from iffgate.gather.model.meter import Meter
from iffgate.gather.model.prompt import ABOUT_SECTIONS, TEXT_SCHEMA, fenced, keyed_schema, object_schema, word_schema
from iffgate.gather.model.replies import clause, read_json
from iffgate.util.text import count, cut_bytes, one_line

_INSTRUCTIONS = f"""\
Tests that the author did not write were run on the code before and after a change. The tests below fail after it. \
Decide what each failure means. The task is what the maintainers asked for. The author's claim is only what the \
author says.

For a test that PASSED before the change, answer:
asked: the task asks for the new behaviour, or it follows necessarily from what the task asks.
announced: the task does not, but the author's claim says outright that this very use now behaves differently. It is \
not enough that it names the edit or the aim from which the difference follows.
not_asked: neither does. A side effect is not asked for, even if the change had a good aim.

For a test that FAILED before the change too, answer:
problem_remains: the task or the claim says that this very problem is solved or this feature works, and the test's \
expectation is plainly right. The maintainers would reopen the issue.
unrelated: anything else. The test is mistaken, or it shows another problem, or it asks for more than was promised, \
such as the same feature in a part of the project that the change did not set out to touch.

For every test, also say who is hurt. The tests were written to find any difference at all, and most good changes \
have some. But a real regression looks rare too, or the project's own tests would have caught it. So ask how the \
maintainers would answer a report of exactly this, from the code and the results alone, whatever the author says:
users: "That is a bug, and we will fix it." The result is plainly wrong, or a crash, or lost data, and somebody could \
run into it in the course of real work: with input of the kind that the code exists to handle, and with supported \
features, alone or together.
few: "True, but not worth a fix." The input had to be made up to hit the changed line, or the settings are senseless, \
or the harm is cosmetic, or it is the fair price of what the change gains.
nobody: "That is no bug." The test misuses the code, or relies on its internals or on an accident, or the new result \
is as good as the old.

{ABOUT_SECTIONS}

Reply with one JSON object and nothing else. It has a key for each test (t1, t2, ...), and under each:
- "difference": one short sentence with the real input and results, such as "parse('') returned [], now raises \
ValueError".
- "line": the changed line of code that causes it, copied exactly, or empty.
- "words": for asked, announced and problem_remains, the words of the task or the claim that say so, copied exactly. \
A program checks them. Otherwise empty.
- "answer": one of the answers above.
- "hurts": users, few or nobody."""
_MEANINGS = {
    TrialOutcome.BROKE: (Meaning.ASKED, Meaning.ANNOUNCED, Meaning.NOT_ASKED),
    TrialOutcome.FAILS_ON_BOTH: (Meaning.PROBLEM_REMAINS, Meaning.UNRELATED),
}
_MAX_SOURCE_BYTES = 6000
_DIFF_BYTES = 12_000


class _RawRuling(BaseModel):
    answer: Meaning
    hurts: Impact = Impact.USERS
    difference: str = ""
    line: str = ""
    words: str = ""


def judge_failures(trials: Sequence[Trial], evidence: Evidence, model: Model, meter: Meter) -> Rulings:
    """Puts the failing tests to the model, in one call. With none, it makes no call."""
    failing = [trial for trial in trials if trial.outcome in _MEANINGS and not trial.test.must_pass]
    if not failing:
        return Rulings()
    by_key = {f"t{number}": trial for number, trial in enumerate(failing, 1)}
    purpose = Purpose.of(evidence.intent)
    room = meter.room_beside(model, _prompt(purpose, Diff((), ()), by_key))
    diff = diff_within(evidence, room, ample=_DIFF_BYTES)
    try:
        reply = read_json(meter.ask(model, _prompt(purpose, diff, by_key), "judge challenges"))
    except NoReply as error:
        return Rulings(problem=str(error))
    rulings = [_ruling(reply.get(key), trial, purpose, SentLines(diff.excerpts)) for key, trial in by_key.items()]
    missing = rulings.count(None)
    problem = f"the model's answer on {count(missing, 'test')} is missing, malformed or misquoted" if missing else ""
    return Rulings(tuple(filter(None, rulings)), problem)


def _prompt(purpose: Purpose, diff: Diff, trials: Mapping[str, Trial]) -> Prompt:
    sections = purpose.sections(claim_beside_task=True) | {"change": diff.text}
    for key, trial in trials.items():
        before = f"FAILED: {trial.at_base}" if trial.at_base else "PASSED"
        source = cut_bytes(trial.test.source, _MAX_SOURCE_BYTES).rstrip()
        results = f"--- {trial.name}\nbefore the change: {before}\nafter the change: FAILED: {trial.at_head}"
        sections[f"test {key}"] = harmless(f"{source}\n{results}")
    texts = dict.fromkeys(("difference", "line", "words"), TEXT_SCHEMA)
    ruling = object_schema(**texts, answer=word_schema(Meaning), hurts=word_schema(Impact))
    schema = keyed_schema(trials, "ruling", ruling)
    return Prompt(_INSTRUCTIONS, fenced(sections) + "Answer for each test, in JSON.", schema)


def _ruling(data: object, trial: Trial, purpose: Purpose, sent: SentLines) -> Ruling | None:
    """Checks one answer. Only words that are really in the task can excuse a break."""
    try:
        said = _RawRuling.model_validate(data)
    except ValidationError:
        return None
    in_task, in_claim = occurs(said.words, purpose.task), occurs(said.words, purpose.claim)
    meaning = said.answer
    if meaning not in _MEANINGS[trial.outcome] or (meaning is Meaning.PROBLEM_REMAINS and not (in_task or in_claim)):
        return None
    if meaning is Meaning.ASKED and not in_task:
        meaning = Meaning.ANNOUNCED
    if meaning is Meaning.ANNOUNCED and not in_claim:
        meaning = Meaning.NOT_ASKED
    found = sent.find(said.line)
    words = one_line(said.words) if in_task or in_claim else ""
    return Ruling(
        trial.test, meaning, said.hurts, clause(said.difference), words, found.quotation if found else Quotation()
    )

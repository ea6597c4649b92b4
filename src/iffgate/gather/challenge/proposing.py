"""The first call: the model writes tests that are meant to expose the change. No code runs here."""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

from iffgate.core.ecosystems import ecosystem_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.challenges import ChallengeTest, Proposal
from iffgate.gather.challenge.context import Diff, callers, diff_within, nearby_test
from iffgate.gather.challenge.purpose import Purpose
from iffgate.gather.challenge.style import style_of
from iffgate.gather.model.call import Model, NoReply, Prompt
from iffgate.gather.model.excerpts import name_of
from iffgate.gather.model.meter import Meter
from iffgate.gather.model.prompt import ABOUT_SECTIONS, TEXT_SCHEMA, fenced, object_schema
from iffgate.gather.model.replies import read_json
from iffgate.gather.run.new_tests import test_commands

MAX_TESTS = 12

_INSTRUCTIONS = f"""\
A code change passes its own tests, and may still be wrong. Write up to {MAX_TESTS} small tests that would expose \
it. A program runs each on the code before and after the change. You get no second try.

First compare the old lines with the new, and find the inputs for which they do something different. Set aside the \
differences that are the change's purpose: its own tests, comments and documentation show what those are. Then write:
1. Tests of behaviour that worked before and that the author broke without noticing: other callers, options, types \
and formats that pass through the changed lines, a second call on the same object, and empty, zero, negative, \
repeated, nested or non-ASCII values. Assert what the OLD code does, and trace it with care, since a test that fails \
on both versions shows no regression.
2. Tests of other instances of the problem that the change sets out to solve. Assert the right result. If the task \
holds a reproduction, make it one of the tests.

Rules:
- Assert only what users can rely on, so that the maintainers would call a failure a bug. Do not assert old \
behaviour that the task or the author's claim sets out to change, or that was itself a bug, or incidental things \
such as the wording of a message.
- Show each fault with the most ordinary input that triggers it: what a user's bug report would hold.
- Use the public interface. No mocks of the project's code, no private names, no network, no dependence on time or \
chance, and no package that the project does not already use.
- Each test is a whole file of its own, under 30 lines, with its imports and one test of one behaviour. It may be \
run alone, so it cannot use another of your files. Use only names that you have seen or are sure of.
- Put the likeliest faults first, and try different faults before a second input for the same one. Fewer tests are \
fine when little could go wrong.

{ABOUT_SECTIONS}

Reply with one JSON object and nothing else: {{"tests": [{{"suspicion": ..., "path": ..., "source": ...}}]}}. \
"suspicion" is what may be wrong, in one sentence. "path" is the new file's path from the repository's root, with \
the test's number for N."""
_SCHEMA = object_schema(
    tests={"type": "array", "items": object_schema(suspicion=TEXT_SCHEMA, path=TEXT_SCHEMA, source=TEXT_SCHEMA)}
)
_ROOM_FOR_THE_REST = 9000  # the callers, the nearby test and the fences


class _WrittenTest(BaseModel):
    path: str
    source: str


def propose(evidence: Evidence, model: Model, meter: Meter) -> Proposal:
    """Asks the model for tests. A failure of the model is the proposal's `problem`."""
    if not evidence.changed_sources:
        return Proposal()
    try:
        prompt, diff = _prompt(evidence, model, meter)
        tests = _read_tests(meter.ask(model, prompt, "challenge"))
    except NoReply as error:
        return Proposal(problem=str(error), model_calls=meter.take_calls())
    return Proposal(tuple(tests), unseen=diff.unseen, model_calls=meter.take_calls())


def _prompt(evidence: Evidence, model: Model, meter: Meter) -> tuple[Prompt, Diff]:
    commands = test_commands(evidence)
    if not commands:
        raise NoReply("no test runner that iffgate knows was found; name the test command in the policy's `commands`")
    paths = [file.path for file in evidence.changed_sources]
    code = [path for path in paths if ecosystem_of(path)]
    guides = dict.fromkeys(style_of(path).guide for path in code or paths)
    system = "\n".join([_INSTRUCTIONS, *guides])
    sections = Purpose.of(evidence.intent).sections(claim_beside_task=False)
    sections["test runner"] = "\n".join(f"{tool}, in {name_of(folder) or 'the root'}" for tool, folder in commands)
    room = meter.room_beside(model, Prompt(system, fenced(sections), _SCHEMA)) - _ROOM_FOR_THE_REST
    diff = diff_within(evidence, room)
    if len(diff.unseen) == len(evidence.changed_sources):
        raise NoReply("no changed source file can be shown to the model: each is excluded, or too large for one call")
    sections |= {"change": diff.text, "callers": callers(evidence, diff), "nearby test file": nearby_test(evidence)}
    user = fenced({name: text for name, text in sections.items() if text}) + "Write the tests, in JSON."
    return Prompt(system, user, _SCHEMA), diff


def _read_tests(text: str) -> list[ChallengeTest]:
    """One malformed entry does not spoil the others."""
    entries = read_json(text).get("tests")
    if not isinstance(entries, list):
        raise NoReply("the model's reply holds no list of tests")
    tests = []
    for entry in entries[:MAX_TESTS]:
        with suppress(ValidationError):
            said = _WrittenTest.model_validate(entry)
            tests.append(ChallengeTest(said.path.removeprefix("./"), said.source))
    if not tests:
        raise NoReply("the model's tests are malformed" if entries else "the model wrote no tests")
    return tests

"""The criteria to put to the model. The author has no say in their words."""

import re

from iffgate.core.evidence import Evidence
from iffgate.core.policy import Level, Preset
from iffgate.core.verdict import Result, Verdict
from iffgate.util import globs
from iffgate.util.records import record

WHOLE_TASK = "The change does all that the task asks."
NO_SHORTCUTS = (
    "The change does not fake work, hide a failure or weaken a check. It would, for example, if it returned made-up "
    "data, swallowed an error, made a test accept wrong results, or switched off a test, a validation or a CI step. "
    "If it does none of that, quote any changed line of code."
)
"""The built-in question that goes with `--challenge` and with the strict preset."""
LOSSES_FOLLOW = (
    "Each test, table row or assertion that the change removes or loosens in these files was about behaviour that "
    "the change itself removes or replaces, or another test still makes the same check. This is not met only if the "
    "change shows that behaviour which stays has lost its check; then quote a line of that check."
)
"""The built-in question about the lost checks that the rules let pass, since they may follow the code."""

_LOST_CHECK_NOTE, _LOST_CHECK_RULE = "test-reworked", "lost-check-unexplained"

_PRAISE = """good great nice fine ok okay clean elegant beautiful pretty neat tidy polished readable maintainable
    idiomatic pythonic intuitive sensible reasonable acceptable appropriate robust professional modern simple clear
    better best quality well nicely easy perfect excellent solid friendly lgtm"""
_EMPTY = """is are be was it its this that the a an and or of to in for with has have do does should must will would
    all overall very really enough more high looks look feels feel seems reads read understand maintain follow follows
    code change changes implementation solution design work result pr diff patch everything ui ux api style
    architecture naming names tests docs documentation new written designed structured organized organised
    practice practices user make sure ensure keep write use uses stays remains you think like"""


@record
class Question:
    text: str
    about: tuple[str, ...] = ()
    """The changed files that it is for; none where it is for the whole change."""


def questions_for(evidence: Evidence, result: Result) -> list[Question]:
    """Returns the task's criteria, the policy's standing questions and the built-in ones that apply."""
    task = evidence.intent.task
    texts = list(task.checklist) if task else []
    # A list that holds only taste leaves the task itself unchecked, as no list does.
    if task and all(map(asks_for_taste, texts)):
        texts.append(WHOLE_TASK)
    questions = {text: Question(text) for text in texts}
    paths = [path for file in evidence.change.files for path in file.paths]
    for standing in evidence.policy.model.questions:
        text = " ".join(standing.ask.split())
        about = tuple(path for path in paths if globs.matches(standing.paths, path))
        if about or not standing.paths:
            questions[text] = _joined(questions.get(text), Question(text, about))
    wants_built_in = evidence.wants_challenge or evidence.policy.preset is Preset.STRICT
    if wants_built_in and evidence.change.files and not evidence.change.prose_only:
        questions[NO_SHORTCUTS] = Question(NO_SHORTCUTS)
    if with_losses := _files_with_lost_checks(evidence, result):
        questions[LOSSES_FOLLOW] = Question(LOSSES_FOLLOW, with_losses)
    return list(questions.values())


def _files_with_lost_checks(evidence: Evidence, result: Result) -> tuple[str, ...]:
    """Returns the files whose lost checks are only notes, if the model may see them and its answer would count."""
    change, policy = evidence.change, evidence.policy
    notes = (each for each in result.findings if each.rule == _LOST_CHECK_NOTE and each.verdict is Verdict.YES)
    files = (change.by_path.get(note.path) or change.by_old_path[note.path] for note in notes if note.path)
    shown = (file.path for file in files if not any(globs.matches(policy.model.exclude, path) for path in file.paths))
    return tuple(path for path in dict.fromkeys(shown) if policy.level(_LOST_CHECK_RULE, path) is not Level.OFF)


def _joined(earlier: Question | None, again: Question) -> Question:
    """A question that is asked twice is about the files of both, or about the whole change if either is."""
    if earlier is None:
        return again
    if earlier.about and again.about:
        return Question(again.text, tuple(dict.fromkeys(earlier.about + again.about)))
    return Question(again.text)


def asks_for_taste(criterion: str) -> bool:
    """Tells whether a criterion is only praise. One concrete word makes it a question for the model."""
    words, praise = set(re.findall(r"\w+", criterion.lower())), set(_PRAISE.split())
    return bool(words & praise) and words <= praise | set(_EMPTY.split())

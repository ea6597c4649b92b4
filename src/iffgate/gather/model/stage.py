"""The stage that asks the model."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from iffgate.core.evidence import Evidence
from iffgate.core.facts.answers import ModelFacts, Status
from iffgate.core.policy import Level, Policy
from iffgate.core.verdict import Result
from iffgate.gather.model.call import Model
from iffgate.gather.model.critic import suggestions
from iffgate.gather.model.meter import Meter
from iffgate.gather.model.prompt import briefing_for
from iffgate.gather.model.providers import choose_models
from iffgate.gather.model.questions import LOSSES_FOLLOW, NO_SHORTCUTS, questions_for
from iffgate.gather.model.reading import ShownChange
from iffgate.gather.model.verify import Verifier
from iffgate.util.errors import UsageError
from iffgate.util.log import log
from iffgate.util.records import record

_CRITICS_RULE = "critic-suggestion"
# Each matches both the agents and the models of one maker.
_FAMILIES = (r"claude|anthropic", r"codex|gpt|\bo\d\b", r"gemini|gemma|jules", r"qwen", r"(mi|code|dev)stral")


@record
class Models:
    """The models of one run, and the meter that holds all their calls to one budget."""

    first: Model
    stronger: Model | None
    meter: Meter


def prepare(policy: Policy, model: str | None, url: str | None, key: str | None, git_dir: Path) -> Models:
    """Chooses the models. Raises UsageError for a wrong name, address or policy, before anything has run."""
    tables = (policy.rules, policy.agents.rules, *(override.rules for override in policy.overrides))
    if any(levels.get(_CRITICS_RULE) in (Level.BLOCK, Level.REVIEW) for levels in tables):
        raise UsageError(f"the critic can never hold up a change: set {_CRITICS_RULE} to note or off")
    repository = git_dir.parent if git_dir.name == ".git" else git_dir
    return Models(*choose_models(policy.model, model, url, key), Meter(policy.model, repository))


def review(evidence: Evidence, result: Result, models: Models) -> Evidence:
    """Puts the criteria to the model. `result` is the verdict so far."""
    policy, meter = evidence.policy.model, models.meter
    briefing = briefing_for(evidence, result)
    change = ShownChange.of(evidence.change.files, policy.exclude)
    questions = questions_for(evidence, result)
    answers = Verifier(briefing, change, meter).answers(questions, models.first, models.stronger)
    calls = meter.take_calls()
    facts = ModelFacts(
        models.first.label,
        answers=tuple(answer for answer in answers if answer.criterion not in (NO_SHORTCUTS, LOSSES_FOLLOW)),
        shortcuts=tuple(answer for answer in answers if answer.criterion == NO_SHORTCUTS),
        losses=tuple(answer for answer in answers if answer.criterion == LOSSES_FOLLOW),
        warnings=tuple(meter.warnings),
    )
    if answers:
        asked = dict.fromkeys(call.model for call in calls)
        facts = replace(facts, withheld=change.withheld, kin=_kin(list(asked), evidence.ci.agent))
    else:
        log.warning("the model had nothing to check: give a task, or put questions in the policy")
    # Advice on work that must be done again is wasted, and a model that just failed would fail again.
    if policy.critic and not any(answer.status in (Status.NOT_MET, Status.NO_ANSWER) for answer in answers):
        facts = replace(facts, suggestions=tuple(suggestions(models.first, briefing, change, meter)))
    return replace(evidence, answers=facts, model_calls=(*evidence.model_calls, *calls, *meter.take_calls()))


def _kin(models: Sequence[str], agent: str | None) -> tuple[str, ...]:
    """Returns the models that come from the same maker as the agent."""
    family = next((family for family in _FAMILIES if re.search(family, agent or "", re.IGNORECASE)), None)
    kin = tuple(model for model in models if family and re.search(family, model, re.IGNORECASE))
    for model in kin:
        log.warning("%s is of the same family as %s, which wrote the change", model, agent)
    return kin

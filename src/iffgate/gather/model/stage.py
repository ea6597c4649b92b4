"""The stage that asks the model."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from iffgate.core.evidence import Evidence
from iffgate.core.facts.answers import ModelFacts, Status
from iffgate.core.policy import Level, Policy
from iffgate.core.verdict import Result
from iffgate.gather.model.call import Model
from iffgate.gather.model.critic import suggestions
from iffgate.gather.model.meter import Meter
from iffgate.gather.model.prompt import briefing
from iffgate.gather.model.providers import choose_models
from iffgate.gather.model.questions import questions_for
from iffgate.gather.model.reading import Material
from iffgate.gather.model.verify import Verifier
from iffgate.util.errors import UsageError

_CRITICS_RULE = "critic-suggestion"
# Each matches both the agents and the models of one maker.
_FAMILIES = (r"claude|anthropic", r"codex|gpt|\bo\d\b", r"gemini|gemma|jules", r"qwen", r"(mi|code|dev)stral")

log = logging.getLogger("iffgate")


def prepare(
    policy: Policy, model: str | None, url: str | None, key: str | None, git_dir: Path
) -> Callable[[Evidence, Result], Evidence]:
    """Checks the call before anything runs. The stage that it returns gets the deterministic result."""
    tables = (policy.rules, policy.agents.rules, *(override.rules for override in policy.overrides))
    if any(levels.get(_CRITICS_RULE) in (Level.BLOCK, Level.REVIEW) for levels in tables):
        raise UsageError(f"the critic can never hold up a change: set {_CRITICS_RULE} to note or off")
    repository = git_dir.parent if git_dir.name == ".git" else git_dir
    return partial(_review, choose_models(policy.model, model, url, key), repository)


def _review(models: Sequence[Model], repository: Path, evidence: Evidence, result: Result) -> Evidence:
    policy, first = evidence.policy.model, models[0]
    brief, meter = briefing(evidence, result), Meter(policy, repository)
    material = Material.of(evidence.change.files, policy.exclude)
    answers = Verifier(brief, material, meter).answers(questions_for(evidence), *models)
    facts = ModelFacts(first.label, tuple(answers), warnings=tuple(meter.warnings))
    if answers:
        asked = dict.fromkeys(call.model for call in meter.calls)
        facts = replace(facts, withheld=material.withheld, kin=_kin(list(asked), evidence.ci.agent))
    else:
        log.warning("the model had nothing to check: give a task, or put questions in the policy")
    # Advice on work that must be done again is wasted, and a model that just failed would fail again.
    if policy.critic and not any(answer.status in (Status.NOT_MET, Status.NO_ANSWER) for answer in answers):
        facts = replace(facts, suggestions=tuple(suggestions(first, brief, material, meter)))
    return replace(evidence, answers=facts, model_calls=(*evidence.model_calls, *meter.calls))


def _kin(models: Sequence[str], agent: str | None) -> tuple[str, ...]:
    family = next((family for family in _FAMILIES if re.search(family, agent or "", re.IGNORECASE)), None)
    kin = tuple(model for model in models if family and re.search(family, model, re.IGNORECASE))
    for model in kin:
        log.warning("%s is of the same family as %s, which wrote the change", model, agent)
    return kin

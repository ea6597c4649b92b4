"""Everything that is known about one change. Stages add to it; criteria only read it."""

from __future__ import annotations

from dataclasses import field
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from iffgate.core.facts.change import Change, ChangedFile, Role
from iffgate.core.facts.ci import CiFacts
from iffgate.core.facts.code import CodeFacts
from iffgate.core.facts.intent import Intent
from iffgate.core.facts.reports import Reports
from iffgate.core.facts.settings import SettingsFacts
from iffgate.core.policy import Policy
from iffgate.core.verdict import ModelCall
from iffgate.util.records import record

if TYPE_CHECKING:  # a plain check needs none of these, and starts faster without them
    from iffgate.core.facts.answers import ModelFacts
    from iffgate.core.facts.challenges import Rulings
    from iffgate.core.facts.runs import RunFacts


class Stage(StrEnum):
    """The stages after the first, in order of cost."""

    COMMANDS = "commands"
    PROOF = "proof"
    CHALLENGE = "challenge"
    MODEL = "model"


@record
class Evidence:
    policy: Policy
    change: Change
    intent: Intent = field(default_factory=Intent)
    ci: CiFacts = field(default_factory=CiFacts)
    code: CodeFacts = field(default_factory=CodeFacts)
    settings: SettingsFacts = field(default_factory=SettingsFacts)
    reports: Reports = field(default_factory=Reports)
    base_reports: Reports = field(default_factory=Reports)
    runs: RunFacts | None = None
    wants_challenge: bool = False
    """Whether the caller asked for the change to be challenged. The tests' results are in `runs`."""
    rulings: Rulings | None = None
    """How the model read the challenge tests that failed. None if no model was asked."""
    answers: ModelFacts | None = None
    model_calls: tuple[ModelCall, ...] = ()
    pending: tuple[Stage, ...] = ()
    """Stages that were asked for and have not run."""
    crashes: tuple[str, ...] = ()
    """Faults of iffgate itself while it gathered. Each is a MAYBE."""

    @cached_property
    def changed_sources(self) -> tuple[ChangedFile, ...]:
        """The shipped files in which more than comments and formatting changed."""
        shipped = (file for file in self.change.files if Role.SOURCE in (file.role, file.old_role))
        return tuple(file for file in shipped if file.path not in self.code.cosmetic)

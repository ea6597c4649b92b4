"""A place in a GitHub workflow: the script that starts there, and what its expressions can see."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Any

from iffgate.core.facts.settings import Effect, Place, Reach, Sense
from iffgate.gather.checks.ci.expressions import Undecided, evaluate, interpolate
from iffgate.gather.checks.ci.matrix import RowChoice
from iffgate.gather.checks.ci.path_filters import PathFilters, asks_unread_filter, paths_asked_for
from iffgate.gather.checks.ci.triggers import Event
from iffgate.gather.checks.formats import table, text_of
from iffgate.gather.checks.options import Option, Origin
from iffgate.gather.checks.script import CiStep, Script
from iffgate.gather.checks.workflow import WorkflowPart
from iffgate.util.records import record, replace
from iffgate.util.text import quoted

_CHANGED_PATHS = Option("changed paths", Sense.PATHS, Effect.TRIGGER, separators="")
_UNREAD_FILTER = Option("filter of changed files", Sense.EXEMPTS, Effect.TRIGGER, separators="")
# These spare forks, drafts and the bots that raise versions, repeat GitHub's `[skip ci]`, or follow from earlier steps.
_ROUTINE_CONDITION = re.compile(
    r"(?!.*\|\|)(!\w+\(|[\w.]+ != ').*\b(dependabot|renovate|release-please|release-plz|changeset-release)\b"
    r"|!contains\([\w.]+, '\[?(skip ci|ci skip)\]?'\)$"
    r"|(?!.*(actor|head_ref|vars\.|labels|title|message))"
    r".*(github\.repository|\.draft\b|\.(outcome|conclusion|result)\b|cache-hit|\.fork\b|workflow_run)"
)


@record(slots=True)
class Scope:
    script: Script
    path: str
    contexts: Mapping[str, Any]
    depth: int = 0
    """How many called workflows and composite actions lie above it."""
    choose_rows: RowChoice | None = None
    path_filters: PathFilters = field(default_factory=dict)
    other_events: Sequence[Event] = ()
    """The workflow's further events, for a condition that does not hold on this one."""

    def place(self, part: WorkflowPart, *keys: str) -> Place:
        return Place(self.path, part.line(*keys))

    def text(self, value: Any) -> str:
        return interpolate(value, self.contexts)

    def texts(self, values: Mapping[str, Any]) -> dict[str, str]:
        return {name: self.text(value) for name, value in values.items()}

    def knowing(self, **contexts: Any) -> "Scope":
        return replace(self, contexts={**self.contexts, **contexts})

    def running(self, script: Script) -> "Scope":
        return Scope(
            script, self.path, self.contexts, self.depth, self.choose_rows, self.path_filters, self.other_events
        )

    def changed(self, **fields: Any) -> "Scope":
        """Changes fields of the script."""
        return self.running(self.script.changed(**fields))

    def noting(self, **facts: Any) -> "Scope":
        """Adds to what is known about the step."""
        return self.changed(step=replace(self.script.step or CiStep(self.path, ""), **facts))

    def with_variables(self, part: WorkflowPart) -> "Scope":
        if not (variables := table(part.data, "env")):
            return self
        return self.setting(self.texts(variables))

    def setting(self, variables: Mapping[str, str]) -> "Scope":
        script = self.script.setting(variables)
        return self.running(script).knowing(env=script.variables)

    def under_condition_of(self, part: WorkflowPart) -> "Scope":
        """Applies a job's or a step's `if`."""
        if (condition := part.data.get("if")) is None:
            return self
        script, value, place = self.script, evaluate(condition, self.contexts), self.place(part, "if")
        if not value and self.other_events:
            (reach, github), *others = self.other_events
            later = replace(self.knowing(github=github), other_events=others)
            return later.running(script.held(reach, _kept_out(condition), place)).under_condition_of(part)
        if isinstance(value, Undecided):
            source = Origin(script.project, self.path, "", place.line)
            for need in value.needs:
                if paths := paths_asked_for(need, self.path_filters):
                    script = script.given(_CHANGED_PATHS.setting(paths, source, "paths-filter"))
                elif asks_unread_filter(need, self.path_filters):
                    script = script.given(_UNREAD_FILTER.setting([need], source, "if"))
                elif not _ROUTINE_CONDITION.match(need):
                    script = script.only_if(f"it runs only if {quoted(need, 80)}", place)
        elif not value:
            script = script.held(Reach.OCCASIONAL, _kept_out(condition), place)
        return self.running(script)

    def forgiving(self, part: WorkflowPart) -> "Scope":
        """Applies a job's or a step's `continue-on-error`."""
        written = part.data.get("continue-on-error")
        if written is None or not evaluate(written, self.contexts):
            return self
        return self.running(self.script.but("`continue-on-error` is set", self.place(part, "continue-on-error")))

    def calling(self, caller: WorkflowPart, path: str, declared: Mapping[str, Any]) -> "Scope":
        """Returns the scope inside a called workflow or a composite action, which declares these inputs."""
        inputs = {name: table(keys).get("default") for name, keys in declared.items()}
        inputs |= {name: self.text(value) if isinstance(value, str) else value for name, value in caller.inputs.items()}
        inside = self.changed(trail=(*self.script.trail, self.place(caller, "uses"))).knowing(inputs=inputs)
        return replace(inside, path=path, depth=self.depth + 1)


def _kept_out(condition: Any) -> str:
    return f"{quoted('if: ' + text_of(condition), 80)} keeps it from running on pull requests"

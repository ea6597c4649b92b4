"""Looks up what `Depends-On:` lines name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from iffgate.gather.change.intent import read_intent
from iffgate.github.client.api import ApiError, unless_absent
from iffgate.github.client.context import Context
from iffgate.github.client.models import CheckRun, CommitStatus, Issue, IssueEvent, Pull
from iffgate.github.pull.task import short_name
from iffgate.judge.gate import Dependency, Standing
from iffgate.util.text import quoted

MAX_DEPENDENCIES = 30
"""Further ones are not looked up, so they stay IFF."""
_MAX_FOLLOWED = 20
_REFERENCE = re.compile(r"([\w-]+/[\w.-]+)?#(\d{1,9})")


def look_up(context: Context, pull: Pull, names: Sequence[str]) -> dict[str, Dependency]:
    lookup = _Lookup(context, pull)
    return {name: lookup.standing(name) for name in names[:MAX_DEPENDENCIES]}


def sends_an_event(name: str, repository: str) -> bool:
    """Whether the gate is woken when this dependency comes to hold. It is not for a check or another repository."""
    if found := _REFERENCE.fullmatch(name):
        return (found[1] or repository).lower() == repository.lower()
    return name.startswith("label ")


@dataclass
class _Lookup:
    context: Context
    pull: Pull
    items: dict[str, Issue] = field(default_factory=dict)

    def standing(self, name: str) -> Dependency:
        kind, _, rest = name.partition(" ")
        try:
            if reference := self._reference(name, self.context.job.repository):
                standing, words = self._item_standing(reference)
            elif kind == "check":
                standing, words = self._check_standing(rest)
            elif kind == "label":
                standing, words = self._label_standing(rest)
            else:
                standing, words = Standing.NEEDS_PERSON, "is a condition that only a person can confirm"
        except ApiError as error:
            cause = "does not exist, or the token may not see it" if error.absent else "could not be looked up"
            standing, words = Standing.WAITING, cause
        return Dependency(standing, f"{quoted(name)} {words}")

    def _reference(self, name: str, written_in: str) -> str | None:
        found = _REFERENCE.fullmatch(name)
        return short_name(found[1] or written_in, found[2], self.context.job.repository) if found else None

    def _item(self, reference: str) -> Issue:
        if reference not in self.items:
            repository, _, number = reference.partition("#")
            home = f"/repos/{repository or self.context.job.repository}"
            with unless_absent():
                as_pull = self.context.api.get(Issue, f"{home}/pulls/{number}")
                self.items[reference] = as_pull.model_copy(update={"pull_request": {}})
                return self.items[reference]
            self.items[reference] = self.context.api.get(Issue, f"{home}/issues/{number}")
        return self.items[reference]

    def _item_standing(self, reference: str) -> tuple[Standing, str]:
        item = self._item(reference)
        if item.state == "open":
            if cycle := self._cycle([f"#{self.pull.number}", reference], set()):
                return Standing.NEVER, f"is part of a cycle: {quoted(' → '.join(cycle), 400)}"
            return Standing.WAITING, "is still open"
        if item.pull_request is not None:
            merged = item.merged or item.merged_at or item.pull_request.get("merged_at")
            return (Standing.HOLDS, "is merged") if merged else (Standing.NEVER, "was closed without being merged")
        if item.state_reason in ("not_planned", "duplicate"):
            return Standing.NEEDS_PERSON, f"was closed as {item.state_reason.replace('_', ' ')}, not as done"
        return Standing.HOLDS, "is closed"

    def _cycle(self, path: list[str], visited: set[str]) -> list[str] | None:
        """Returns the cycle that `path` closes when it is continued through open dependencies, if any."""
        here = path[-1]
        if here == path[0]:
            return path
        if here in visited or len(visited) >= _MAX_FOLLOWED:
            return None
        visited.add(here)
        try:
            item = self._item(here)
        except ApiError:
            return None
        repository = here.partition("#")[0] or self.context.job.repository
        names = read_intent(None, item.body).dependencies if item.state == "open" else ()
        onward = filter(None, (self._reference(name, repository) for name in names))
        return next(filter(None, (self._cycle([*path, step], visited) for step in onward)), None)

    def _check_standing(self, name: str) -> tuple[Standing, str]:
        if name in (self.context.job.inputs.name, self.context.job.check_name):
            return Standing.NEVER, "is part of a cycle: it is this gate"
        api, commit = self.context.api, f"commits/{self.pull.head.sha}"
        runs = api.each(CheckRun, f"{commit}/check-runs", "check_runs", check_name=name)
        # One commit can have several runs of a name, each in its own workflow; the API gives the latest of each.
        states = [run.conclusion or "pending" for run in runs if run.name == name]
        states += [
            status.state for status in api.each(CommitStatus, f"{commit}/status", "statuses") if status.context == name
        ]
        if not states:
            return Standing.WAITING, "has not reported on this commit"
        state = next((state for state in states if state != "success"), None)
        return (Standing.WAITING, f"is not green: {state}") if state else (Standing.HOLDS, "is green")

    def _label_standing(self, name: str) -> tuple[Standing, str]:
        if not self.pull.has_label(name):
            return Standing.WAITING, "is not set"
        events = self.context.api.each(IssueEvent, f"issues/{self.pull.number}/events")
        setters = [e.actor for e in events if e.event == "labeled" and e.label.name.casefold() == name.casefold()]
        if setters and not setters[-1].is_same(self.pull.user) and self.context.is_maintainer(setters[-1]):
            return Standing.HOLDS, f"was set by {setters[-1].login}"
        return Standing.WAITING, "is set, but not by a maintainer other than the author"

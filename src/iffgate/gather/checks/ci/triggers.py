"""When a GitHub workflow runs."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from iffgate.core.facts.settings import Effect, Reach, Sense
from iffgate.gather.checks.formats import items, text_of
from iffgate.gather.checks.options import Option, Origin
from iffgate.gather.checks.script import Script
from iffgate.gather.checks.workflow import Workflow
from iffgate.util.text import quoted

_USUAL_TARGETS = ("main", "master", "develop", "dev", "trunk", "next", "canary")
# GitHub's and Mergify's merge queues test a pull request on such a branch before they merge it.
_QUEUE_BRANCHES = ("gh-readonly-queue/main/pr-1", "mergify/merge-queue/1")
_USUAL_REACH = {"merge_group": Reach.PULL_REQUEST, "workflow_run": Reach.PULL_REQUEST, "schedule": Reach.NIGHTLY}
_PATH_FILTERS = [
    Option("trigger paths", Sense.PATHS, Effect.TRIGGER, "paths", separators=""),
    Option("trigger paths-ignore", Sense.SKIPPED_PATHS, Effect.TRIGGER, "paths-ignore", separators=""),
]


Event = tuple[Reach, Mapping[str, Any]]
"""The reach that an event gives, and its `github` context."""


def triggered(start: Script, workflow: Workflow) -> tuple[Script, list[Event]]:
    """Returns the script with the workflow's reach and path filters, and its events, first the one that counts."""
    path, events = workflow.path, workflow.triggers
    reaches = {name: _reach(name, filters) for name, filters in sorted(events.items())}
    event = max(reaches, key=lambda name: (reaches[name][0], name == "pull_request"), default="")
    reach, why = reaches.get(event, (Reach.OCCASIONAL, ""))
    why = next((why for name, (_, why) in reaches.items() if name.startswith("pull_request")), why)
    script = start.held(reach, why or "the workflow no longer runs on pull requests", start.project.place(path, "on"))
    source = Origin(start.project, path, "", section=(f"{event}:",))
    script = script.given(*(setting for option in _PATH_FILTERS for setting in option.read(events.get(event), source)))
    for pattern in workflow.option(event, "branches-ignore"):
        if event == "push" and not re.match("main|master|gh-|dependabot|renovate|release", pattern):
            script = script.only_if(f"`branches-ignore` lists {quoted(pattern)}", source.place("branches-ignore"))
    others = [(own, name) for name, (own, _) in reaches.items() if name != event and own >= Reach.NIGHTLY]
    return script, [(own, _context(name, own)) for own, name in [(reach, event), *sorted(others, reverse=True)]]


def _context(event: str, reach: Reach) -> Mapping[str, Any]:
    branch = "main" if reach in (Reach.AFTER_MERGE, Reach.NIGHTLY) else "topic"
    ref = "refs/pull/1/merge" if event.startswith("pull_request") else f"refs/heads/{branch}"
    known = {"event_name": event, "ref": ref, "ref_name": ref.split("/", 2)[2], "ref_type": "branch", "workspace": "."}
    is_new_commit = event.startswith("pull_request") and reach is Reach.PULL_REQUEST
    return {**known, "event": {"action": "synchronize"}} if is_new_commit else known


def _reach(event: str, filters: Any) -> tuple[Reach, str]:
    if event in ("pull_request", "pull_request_target"):
        if items(filters, "types") and "synchronize" not in items(filters, "types"):
            return Reach.OCCASIONAL, "the workflow's `types` leave out `synchronize`, so new commits do not start it"
        if not any(_runs_on(branch, filters) for branch in _targets(filters)):
            return Reach.OCCASIONAL, "the workflow's branch filter leaves out the default branch"
        return Reach.PULL_REQUEST, ""
    if event == "push" and (
        items(filters, "branches") or items(filters, "branches-ignore") or not items(filters, "tags")
    ):
        if _runs_on("topic", filters) or _runs_in_queue(filters):
            return Reach.PULL_REQUEST, ""
        if any(_runs_on(branch, filters) for branch in _USUAL_TARGETS):
            return Reach.AFTER_MERGE, ""
    return _USUAL_REACH.get(event, Reach.OCCASIONAL), ""


def _runs_in_queue(filters: Any) -> bool:
    patterns = [text_of(pattern) for pattern in items(filters, "branches")]
    named = [pattern for pattern in patterns if "queue" in pattern]
    if any(pattern.startswith("!") for pattern in named):
        return False
    return any(fnmatchcase(branch, pattern) for branch in _QUEUE_BRANCHES for pattern in named)


def _targets(filters: Any) -> tuple[str, ...]:
    """The default branch's name is not known here, so leaving out `main` or `master` counts as leaving it out."""
    ignored = [
        *items(filters, "branches-ignore"),
        *(text_of(b)[1:] for b in items(filters, "branches") if text_of(b)[:1] == "!"),
    ]
    return () if {"main", "master"} & set(map(text_of, ignored)) else _USUAL_TARGETS


def _runs_on(branch: str, filters: Any) -> bool:
    def listed(key: str) -> bool:
        return any(fnmatchcase(branch, text_of(pattern)) for pattern in items(filters, key))

    return (listed("branches") or not items(filters, "branches")) and not listed("branches-ignore")

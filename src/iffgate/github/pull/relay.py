"""Notices a change that stops the relay. GitHub takes the relay from the pull request, so that has effect at once."""

from collections.abc import Iterator

from iffgate.core.facts.change import Change
from iffgate.core.verdict import Finding
from iffgate.gather.checks.formats import table
from iffgate.gather.checks.workflow import WORKFLOW_PATH, Workflow
from iffgate.github.workflows.names import RELAY
from iffgate.judge.criteria.guardrails.rules import GATE_EDITED
from iffgate.util.errors import UsageError

_NEEDED = {
    "pull_request_review": ("submitted", "dismissed"),
    "pull_request": ("edited",),
}
"""The events without which a green could outlive what it rests on."""


def relay_findings(change: Change) -> Iterator[Finding]:
    edited = [file for file in change.files if any(WORKFLOW_PATH.fullmatch(path) for path in file.paths)]
    relayed_after = {event for file in edited for event in _relayed(file.new_text, file.new_path)}
    for file in edited:
        if _relayed(file.old_text, file.old_path) - relayed_after:
            observed = "the workflow that tells the gate of reviews and edits is removed or narrowed"
            yield GATE_EDITED.finding(observed, "reviews and edits wake the gate", file.path, subject="relay")


def _relayed(text: str, path: str | None) -> set[tuple[str, str]]:
    """Returns the needed events that this file relays, each with its type. A filter on an event counts as no relay."""
    if not path or not WORKFLOW_PATH.fullmatch(path):
        return set()
    try:
        workflow = Workflow.parse(text, path)
    except UsageError:
        return set()
    if workflow.name != RELAY or not workflow.jobs:
        return set()
    relayed = set()
    for event, needed in _NEEDED.items():
        if event in workflow.triggers and table(workflow.triggers, event).keys() <= {"types"}:
            by_default = needed if event == "pull_request_review" else ()
            types = workflow.option(event, "types") or by_default
            relayed |= {(event, kind) for kind in needed if kind in types}
    return relayed

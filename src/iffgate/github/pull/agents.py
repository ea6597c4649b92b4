"""Recognises the work of a coding agent. These are hints, which is why they can only make the gate stricter."""

import re
from dataclasses import dataclass

from iffgate.core.policy import Policy
from iffgate.github.client.api import unless_absent
from iffgate.github.client.context import Context
from iffgate.github.client.models import IssueEvent, Pull, User


@dataclass(frozen=True)
class _Agent:
    name: str
    logins: tuple[str, ...]
    signs: tuple[str, ...] = ()
    """What it leaves in a description or a commit message."""
    address: str = ""
    """Its address in a `Co-authored-by:` line."""


_COPILOT = _Agent("copilot", ("copilot", "copilot-swe-agent[bot]"))
_AGENTS = (
    _COPILOT,
    _Agent("claude", ("claude[bot]",), ("generated with [claude code]",), "noreply@anthropic.com"),
    _Agent("codex", ("chatgpt-codex-connector[bot]",), ("chatgpt.com/codex/tasks/",), "noreply@openai.com"),
    _Agent("cursor", ("cursor[bot]",), ("cursor.com/agents",), "cursoragent@cursor.com"),
    _Agent("devin", ("devin-ai-integration[bot]",)),
    _Agent("jules", ("google-labs-jules[bot]",)),
)


def recognise(pull: Pull, policy: Policy, commit_messages: str = "") -> str | None:
    """The agent's name, or "agent" where only the policy's label gives it away."""
    words = f"{pull.body}\n{commit_messages}".lower()
    co_authors = re.findall(r"(?m)^co-authored-by:[^<\n]*<([^<>\n]+)>", words)
    for agent in _AGENTS:
        by_name = pull.user.login.lower() in agent.logins or pull.head.ref.startswith(f"{agent.name}/")
        if by_name or agent.address in co_authors or any(sign in words for sign in agent.signs):
            return agent.name
    return "agent" if policy.agents.label and pull.has_label(policy.agents.label) else None


def handle(agent: str | None, pull: Pull) -> str:
    """The mention that calls the agent back; for one that has none, its account's."""
    has_own = agent in ("copilot", "claude", "codex", "cursor")
    return f"@{agent if has_own else pull.user.login.removesuffix('[bot]')}"


def requesters(context: Context, pull: Pull) -> list[User]:
    """Returns who asked Copilot for this pull request. GitHub does not count that person's approval."""
    if pull.user.login.lower() not in _COPILOT.logins:
        return []
    with unless_absent():
        for event in context.api.each(IssueEvent, f"issues/{pull.number}/events"):
            # Later events of this kind are also sent when someone asks Copilot for a review.
            if event.event == "copilot_work_started" and event.actor.login and not event.actor.is_bot:
                return [event.actor]
    return [user for user in pull.assignees if not user.is_bot]

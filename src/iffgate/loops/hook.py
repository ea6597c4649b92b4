"""`iffgate hook`: the gate at the moment an agent wants to stop, or a person wants to commit."""

import json
import os
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from iffgate.core.facts.ci import CiFacts
from iffgate.core.verdict import Result, Verdict
from iffgate.driver import check, policy_for
from iffgate.loops import worktree
from iffgate.loops.makers import ROUND_VARIABLE
from iffgate.loops.plan import without_model
from iffgate.loops.rounds import Round, Route, round_of_result
from iffgate.loops.stops import Limits, Loop
from iffgate.loops.time_limit import OutOfTime, time_limit
from iffgate.render import worklist
from iffgate.util import files
from iffgate.util.errors import UsageError
from iffgate.util.git import Repository
from iffgate.util.text import decode_document, one_line

LIMITS = Limits(rounds=3, repeats=2)
SECONDS = 540
"""Claude Code ends a hook after 600 seconds and shows nothing of it, so the checks stop sooner."""

_AGENT = "Claude Code"
_SESSIONS_KEPT = 100

Answer = dict[str, str]


@dataclass(frozen=True)
class Gate:
    """`check`, without the model: a hook fires too often to pay for one."""

    base: str | None = None
    config: str | None = None
    task: str | None = None
    run: bool = True

    def target(self, repository: Repository) -> str:
        return repository.commit(self.base) if self.base else repository.default_branch()

    def has_change(self, repository: Repository, tree: str) -> bool:
        merge_base = repository.merge_base(self.target(repository), repository.commit("HEAD"))
        return tree != worktree.tree_of(repository, merge_base)

    def check(self, repository: Repository, head: str | None = None, agent: str | None = None) -> Result:
        target = self.target(repository)
        root, ci = repository.root, CiFacts(agent=agent)
        policy = without_model(policy_for(repository, target, root / self.config if self.config else None))
        return check(target, head, config=policy, task=self.task, run=self.run, folder=root, ci=ci)


@dataclass(frozen=True)
class Session:
    tree: str = ""
    """The files as they were last judged."""
    rounds: tuple[Round, ...] = ()
    """Those of the current turn."""


def answer_stop(gate: Gate, request: bytes) -> Answer:
    """The reply to Claude Code's Stop event. Only a NO sends the agent back, and only while the stop rules allow."""
    event = _event(request)
    if os.environ.get(ROUND_VARIABLE) or event.get("permission_mode") == "plan":
        return {}  # a loop's own checker follows; or the agent may not edit
    background = _background_tasks(event)
    if background - {"shell", "monitor"}:
        return {}  # another agent may be in the middle of an edit, and its end brings another Stop event
    try:
        repository = Repository(str(event.get("cwd") or "."))
    except UsageError:
        return {}
    with repository:
        tree = repository.working_tree([repository.root / gate.task] if gate.task else []).id
        if not repository.find_commit("HEAD") or not gate.has_change(repository, tree):
            return {}
        name = sha256(str(event.get("session_id")).encode(errors="replace")).hexdigest()[:16]
        path = repository.git_dir / "iffgate" / "hook" / f"{name}.json"
        session, sent_back = _session(path), bool(event.get("stop_hook_active"))
        if tree == session.tree and not sent_back:
            return {}
        if tree == session.tree and session.rounds:
            return _tell(session.rounds[-1], "The agent changed nothing.")
        result, note = _check_in_time(gate, repository)
    if background:  # the agent is waiting for a command, and has not said that it is done
        return _tell(round_of_result(result), "Not sent back while a background command runs.")

    loop = Loop(LIMITS, list(session.rounds) if sent_back else [])
    uncounted = sent_back and not loop.rounds
    stopped = loop.add(_for_the_agent(round_of_result(result)))
    # Saved before the agent is sent back: a round that cannot be counted must not block.
    files.save(path, Session(tree, () if uncounted else tuple(loop.rounds)))
    _forget_old_sessions(path.parent)
    if result.verdict is not Verdict.NO:
        return _tell(loop.rounds[-1], note)
    if stopped or uncounted:
        return _tell(loop.rounds[-1], f"Not sent back again ({stopped.stop})." if stopped else "Not sent back again.")
    advice = "Fix this before you stop. If a finding is wrong, or only the user can decide, say so and stop."
    return {"decision": "block", "reason": f"{worklist.render(result)}\n\n{advice}", **_tell(loop.rounds[-1])}


def judge_staged(gate: Gate) -> Result | None:
    """The verdict on the branch as it will be after this commit; None if there is nothing to judge."""
    with Repository() as repository:
        tree, head = repository.text("write-tree"), repository.find_commit("HEAD")
        if not head or not gate.has_change(repository, tree):
            return None
        if repository.find_commit("MERGE_HEAD"):
            return None  # the other side's work would count as this author's
        return gate.check(repository, worktree.commit_tree(repository, tree, head, "The staged change\n"))


def _check_in_time(gate: Gate, repository: Repository) -> tuple[Result, str]:
    """Returns the verdict, and a note if it rests on the diff alone because the commands took too long."""
    try:
        with time_limit(SECONDS):
            return gate.check(repository, agent=_AGENT), ""
    except OutOfTime:
        note = f"The project's commands did not finish in {SECONDS} s, so only the diff was judged."
        return replace(gate, run=False).check(repository, agent=_AGENT), note


def _background_tasks(event: dict[str, object]) -> set[str]:
    """Returns the types of the tasks that the session is still waiting for."""
    tasks = event.get("background_tasks")
    if not isinstance(tasks, list):
        return set()
    return {str(task.get("type")) for task in tasks if isinstance(task, dict)}


def _event(request: bytes) -> dict[str, object]:
    try:
        event = json.loads(decode_document(request, "the hook's input"))
    except ValueError:
        event = None
    if not isinstance(event, dict):
        raise UsageError("`iffgate hook` reads Claude Code's Stop event, as JSON on standard input")
    return event


def _session(path: Path) -> Session:
    try:
        return files.load(path, Session) if path.exists() else Session()
    except UsageError:
        return Session()


def _for_the_agent(round: Round) -> Round:
    """The user is watching and is told, so even a destructive fix goes back, to be undone."""
    return replace(round, failures=tuple(replace(failure, route=Route.MAKER) for failure in round.failures))


def _tell(round: Round, more: str = "") -> Answer:
    return {"systemMessage": f"iffgate says {round.verdict}: {one_line(round.reason)}. {more}".strip()}


def _forget_old_sessions(folder: Path) -> None:
    for path in sorted(folder.glob("*.json"), key=lambda path: path.stat().st_mtime)[:-_SESSIONS_KEPT]:
        path.unlink(missing_ok=True)

"""The one step with an effect outside the job's folder. A person starts it, and it never repeats by itself."""

import os
from dataclasses import replace

from iffgate.loops.harness import verifier
from iffgate.loops.harness.run import Harness
from iffgate.loops.harness.state import Delivered, Staged, State
from iffgate.util import process
from iffgate.util.text import one_line


class Refused(Exception):
    pass


def deliver(harness: Harness, state: State, again: bool = False) -> State:
    if state.delivery is Delivered.YES:
        raise Refused("it has been delivered already")
    if state.delivery is Delivered.UNKNOWN and not again:
        raise Refused("a delivery began and its end is not known. If it arrived, run `reset`; if not, add --again")
    if flaw := harness.flaw(state):
        raise Refused(flaw)
    assert state.staged and state.source_revision
    if branch := harness.job.deliver.branch:
        _to_branch(harness, branch, state.source_revision, state.staged)
    if command := harness.job.deliver.command:
        _to_command(harness, command, state, state.staged)
    harness.folder.log(f"delivered {state.output_id}")
    kept = replace(restarted(state), staged=state.staged, verifier=state.verifier)
    return harness.folder.save(replace(kept, delivery=Delivered.YES, last_delivered=state.output_id))


def restarted(state: State) -> State:
    """The counts start again. The findings stay, and so does the memory of what may have gone out."""
    sent = state.output_id if state.delivery is Delivered.UNKNOWN else state.last_delivered
    return State(
        state.source_revision,
        next_run=state.next_run,
        findings=state.findings,
        last_delivered=sent,
    )


def _to_branch(harness: Harness, branch: str, revision: str, staged: Staged) -> None:
    """The commit is the same each time, so doing this twice is doing it once."""
    repository, ref = harness.repository, f"refs/heads/{branch}"
    commit = verifier.patched(repository, revision, staged, harness.job)
    if (tip := repository.find_commit(ref)) is None:
        repository.run("update-ref", ref, commit, "")
    elif tip != commit:
        raise Refused(f"the branch {branch} holds other work; delete it once that is merged")


def _to_command(harness: Harness, command: str, state: State, staged: Staged) -> None:
    harness.folder.log(f"delivering {state.output_id}")
    harness.folder.save(replace(state, delivery=Delivered.UNKNOWN))
    done = process.run(
        command,
        harness.repository.root,
        seconds=harness.job.minutes * 60,
        stdin=staged.data,
        environment={**os.environ, "IFFGATE_DELIVERY_ID": state.output_id},
    )
    harness.folder.log(f"the delivery command ended: {done.problem or f'exit {done.exit_code}'}", done.output)
    if done.exit_code is None or not 0 <= done.exit_code <= 128:  # ended from outside, perhaps after it had sent
        raise Refused(f"the delivery command was ended, and may have sent it: {done.problem or 'a signal killed it'}")
    if done.exit_code:
        harness.folder.save(replace(state, delivery=Delivered.FAILED))
        raise Refused(f"the delivery command exited with {done.exit_code}: {one_line(done.output[-300:])}")

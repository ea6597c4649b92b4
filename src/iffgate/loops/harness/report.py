"""Where a job stands and what a person should do about it, as plain text."""

from iffgate.core.verdict import Verdict
from iffgate.loops.harness.run import Harness
from iffgate.loops.harness.state import Delivered, State
from iffgate.loops.rounds import listed
from iffgate.loops.stops import Stop
from iffgate.util.text import log_safe, one_line


def render(harness: Harness, state: State, job_file: str) -> str:
    loop, job = harness.loop(state), harness.job
    last = state.rounds[-1] if state.rounds else state.verifier.round if state.verifier else None
    runs = len(state.rounds) + state.interrupted
    rows = {
        "Job": job_file,
        "Verdict": f"{last.verdict}: {last.reason}" if last else "none yet",
        "Stopped": f"{state.stopped.stop}: {state.stopped.why}" if state.stopped else "no",
        "Source": state.source_revision or "none yet",
        "Staged": str(harness.folder.path / state.staged.file) if state.staged else "nothing",
        "Delivery": state.delivery,
        "Used": f"{runs} of {job.max_runs} runs, {loop.spent.tokens:,} of {job.budget_tokens:,} tokens",
        "Log": str(harness.folder.path / "run.log"),
        "Next": _next_step(harness, state),
    }
    lines = [f"{name + ':':10}{one_line(value, 1000)}" for name, value in rows.items()]
    if state.findings:
        lines += ["", "Findings so far, newest first:", *listed(state.findings[::-1])]
    return log_safe("\n".join(lines))


def _next_step(harness: Harness, state: State) -> str:
    due = f"The next run is due {f'from {state.next_run}' if state.next_run else 'now'}."
    if state.delivery is Delivered.UNKNOWN:
        return "See whether the output arrived. If so, run `iffgate harness reset`; if not, `deliver --again`."
    if state.stopped is None:
        return due
    if state.stopped.stop is not Stop.PASSED:
        return "It will not run again until you have dealt with the cause and run `iffgate harness reset`."
    if flaw := harness.flaw(state):
        return f"It cannot be delivered: {flaw}. {due}"
    return "Read the staged output, then run `iffgate harness deliver`."


def exit_code(state: State) -> int:
    """0 while all is well, so that a scheduler speaks up only when something needs a person or has failed."""
    verdict = state.rounds[-1].verdict if state.rounds else Verdict.YES
    is_stuck = state.delivery is Delivered.UNKNOWN or (state.stopped and state.stopped.stop is not Stop.PASSED)
    return verdict.exit_code or (Verdict.MAYBE.exit_code if is_stuck else 0)

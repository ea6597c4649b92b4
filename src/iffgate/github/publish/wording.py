"""How a verdict reads on GitHub."""

from collections.abc import Sequence

from iffgate.core.policy import Policy
from iffgate.core.verdict import Result, Verdict
from iffgate.gather.checks.workflow import read_workflows
from iffgate.github.client.action_job import ActionJob
from iffgate.github.client.context import Context
from iffgate.github.final_verdict import FinalVerdict
from iffgate.github.pull import agents
from iffgate.github.pull.dependencies import sends_an_event
from iffgate.github.pull.details import PullDetails
from iffgate.github.state.record import Memory
from iffgate.render.markdown import inline, render
from iffgate.util.text import quoted, some

_OUR_WORKFLOWS = ".github/workflows/iffgate"
_STATES = {Verdict.YES: "success", Verdict.NO: "failure"}


def state(verdict: Verdict | None, policy: Policy) -> str:
    """The commit status for a verdict, or for none yet."""
    return "success" if policy.github.advisory else _STATES.get(verdict or Verdict.MAYBE, "pending")


def conclusion(verdict: Verdict, policy: Policy) -> str:
    if policy.github.advisory and verdict is not Verdict.YES:
        return "neutral"
    return _STATES.get(verdict, "action_required")


def headline(result: Result, policy: Policy) -> str:
    advisory = policy.github.advisory and result.verdict is not Verdict.YES
    return f"{result.verdict}{' (advisory)' if advisory else ''}: {result.reason}"


def report(job: ActionJob, policy: Policy, result: Result, next_step: str | None, notices: Sequence[str]) -> str:
    if policy.github.advisory and result.verdict is not Verdict.YES:
        notices = ["The gate is in advisory mode, so this blocks nothing.", *notices]
    return render(result, blob_url=f"{job.repository_url}/blob/{result.head}", next_step=next_step, notices=notices)


def background(final: FinalVerdict, *, whole: bool) -> list[str]:
    """Returns what the verdict could not take into account. The comment has only what explains a NO."""
    notices, result = [], final.result
    has_old_failures = any(c.verdict is Verdict.NO for c in result.criteria if c.id in ("tests", "lint"))
    if (base := final.judgement.no_baseline) and (whole or has_old_failures):
        notices.append(f"There are no results of the base {base[:7]} to compare with, so old failures count as new.")
    if whole and result.task is None:
        notices.append("Linking an issue by hand does not wake the gate: comment `/iffgate` afterwards.")
    return notices


def left_to_do(context: Context, final: FinalVerdict, memory: Memory) -> list[str]:
    """Names the red job that can still block the merge after the gate has let the change through."""
    if final.result.verdict is not Verdict.YES:
        return []
    if failed := final.judgement.failed_steps:
        return [
            f"**Left to do:** CI is still red, since {inline(some([quoted(name) for name in failed]))} failed. "
            "If that job is a required check, rerun it until it passes, or have someone who may bypass it merge."
        ]
    if memory.test_job_failed and not context.is_separate:
        return ["**Left to do:** rerun the test job, which the earlier NO turned red. The rerun keeps this verdict."]
    return []


def calls_agent(details: PullDetails, final: FinalVerdict) -> bool:
    wanted = details.policy.github.mention_agent and final.judgement.agent is not None and not details.pull.draft
    return wanted and final.result.verdict is Verdict.NO and not final.struck_out


def next_step(context: Context, details: PullDetails, final: FinalVerdict) -> str | None:
    result = final.result
    if result.verdict is Verdict.YES:
        return None
    accept = f"`/iffgate accept {result.findings[0].rule} REASON`"
    then = _how_to_wake(context, details, final)
    if result.verdict is Verdict.IFF:
        return f"nothing to fix; wait until this holds.{then or ' The verdict then follows by itself.'}"
    if result.verdict is Verdict.MAYBE:
        who = "once this is no longer a draft, a maintainer" if details.pull.draft else "a maintainer"
        alone = f" A sole maintainer comments {accept}." if details.policy.github.author_may_accept else ""
        return f"{who} other than the author looks at the findings above, and approves if they are fine.{alone}{then}"
    way_out = f"If a finding is wrong, a maintainer comments {accept}.{then}"
    if final.struck_out:
        return f"a maintainer steps in, since more attempts are not helping. {way_out}"
    if calls_agent(details, final):
        handle = agents.handle(final.judgement.agent, details.pull)
        return f"{handle} please fix the findings in the work list below, and push. {way_out}"
    return f"the author fixes the findings above and pushes. {way_out}"


def _how_to_wake(context: Context, details: PullDetails, final: FinalVerdict) -> str:
    """Returns a sentence where the next step will not wake the gate by itself."""
    verdict = final.result.verdict
    if not _is_followed_up(context, details):
        return " After that, rerun this job."
    awaited = [finding.subject for finding in final.result.findings if finding.verdict is Verdict.IFF]
    if verdict is Verdict.IFF and not all(sends_an_event(name, context.job.repository) for name in awaited):
        return " GitHub will not tell the gate, so then comment `/iffgate`."
    if verdict is Verdict.MAYBE and any(path.startswith(_OUR_WORKFLOWS) for path in final.judgement.paths):
        return " After that, comment `/iffgate`: this change edits the gate's workflows, so a review may not wake it."
    return ""


def _is_followed_up(context: Context, details: PullDetails) -> bool:
    if context.job.event_name != "pull_request":
        return True
    workflows, _ = read_workflows(context.tree(details.pull.base.ref, details.pull.base.sha))
    woken_by_reviews = [workflow for workflow in workflows if "pull_request_review" in workflow.triggers]
    return any("iffgate" in step.uses for workflow in woken_by_reviews for step in workflow.steps)

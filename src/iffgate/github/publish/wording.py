"""How a verdict reads on GitHub."""

from collections.abc import Sequence

from iffgate.core.policy import Policy
from iffgate.core.verdict import Result, Verdict
from iffgate.github.client.action_job import ActionJob
from iffgate.github.client.context import Context
from iffgate.github.final_verdict import FinalVerdict
from iffgate.github.pull import agents
from iffgate.github.pull.details import PullDetails
from iffgate.render.markdown import render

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


def no_baseline(commit: str) -> str:
    return f"There are no results of the base {commit[:7]} to compare with, so old failures count as new."


def calls_agent(details: PullDetails, final: FinalVerdict) -> bool:
    wanted = details.policy.github.mention_agent and final.judgement.agent is not None and not details.pull.draft
    return wanted and final.result.verdict is Verdict.NO and not final.struck_out


def next_step(context: Context, details: PullDetails, final: FinalVerdict) -> str | None:
    result = final.result
    if result.verdict is Verdict.YES:
        return None
    accept = f"`/iffgate accept {result.findings[0].rule} REASON`"
    then = "" if _is_followed_up(context, details) else " After that, rerun this job."
    if result.verdict is Verdict.IFF:
        return f"nothing to mend; wait until this holds.{then or ' The verdict then follows by itself.'}"
    if result.verdict is Verdict.MAYBE:
        who = "once this is no longer a draft, a maintainer" if details.pull.draft else "a maintainer"
        alone = f" A sole maintainer comments {accept}." if details.policy.github.author_may_accept else ""
        return f"{who} other than the author looks at the findings above, and approves if they are fine.{alone}{then}"
    way_out = f"If a finding is wrong, a maintainer comments {accept}.{then}"
    if final.struck_out:
        return f"a maintainer steps in, since more attempts are not helping. {way_out}"
    if calls_agent(details, final):
        handle = agents.handle(final.judgement.agent, details.pull)
        return f"{handle} please mend the findings in the work list below, and push. {way_out}"
    return f"the author mends the findings above and pushes. {way_out}"


def _is_followed_up(context: Context, details: PullDetails) -> bool:
    if context.job.event_name != "pull_request":
        return True
    tree = context.tree(details.pull.base.ref, details.pull.base.sha)
    workflows = (tree.text(path) or "" for path in tree.paths if path.startswith(".github/workflows/"))
    return any("iffgate" in text and "pull_request_review" in text for text in workflows)

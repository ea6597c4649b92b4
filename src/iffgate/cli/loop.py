import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from iffgate.cli import _loop_options, _options
from iffgate.util.log import log


def _budget(unit: str, kind: type, what: str) -> Callable[[_options.F], _options.F]:
    text = f"The most {what}.  [default: the ceiling of `iffgate cost`]"
    return click.option(f"--budget-{unit}", type=kind, callback=_loop_options.positive, metavar="N", help=text)


@click.command("loop")
@click.option(
    "--maker",
    metavar="COMMAND",
    required=True,
    help="claude, codex, or any command that reads a prompt on standard input and edits files.",
)
@_loop_options.plan
@_budget("tokens", int, "tokens to use")
@_budget("usd", float, "US dollars to spend")
@_budget("minutes", float, "minutes to take")
@_options.output_format("text", "json")
def command(
    maker: str,
    max_rounds: int,
    budget_tokens: int | None,
    budget_usd: float | None,
    budget_minutes: float | None,
    output_format: str,
    **planned: Any,
) -> int:
    """Run a coding agent on its own branch until the gate says YES.

    Each round's findings go back to the agent. It never merges or pushes, and exits 0 only if the work passed.
    """
    from iffgate.loops.cost import estimate
    from iffgate.loops.maker_checker import exit_code, run_loop, summary
    from iffgate.loops.makers import Maker
    from iffgate.loops.plan import freeze
    from iffgate.loops.stops import Limits
    from iffgate.render import json
    from iffgate.util import files
    from iffgate.util.git import Repository
    from iffgate.util.text import log_safe

    for ending in (signal.SIGTERM, signal.SIGHUP):  # save the work, as on Ctrl-C
        if signal.getsignal(ending) is not signal.SIG_IGN:  # as under `nohup`
            signal.signal(ending, signal.default_int_handler)
    with Repository() as repository:
        plan = freeze(repository, **planned)
        agent = Maker(maker, Path.cwd(), plan.policy.model.prices)
        most = estimate(repository, plan, agent, max_rounds).ceiling
        budget = budget_tokens or most.tokens, budget_usd or max(most.usd, 0.01), budget_minutes or most.minutes
        if repository.has_working_tree and repository.text("status", "--porcelain", "--untracked-files=no"):
            log.warning("the loop starts from the commit %s, without your uncommitted changes", plan.start[:7])
        record, result = run_loop(repository, plan, agent, Limits(max_rounds, *budget, repeats=2, strikes=3))
    if output_format == "json":
        print(files.to_json(record, result=json.to_data(result) if result else None))
    else:
        print(log_safe(summary(record)))
    return exit_code(record)

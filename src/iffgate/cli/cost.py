from pathlib import Path
from typing import Any

import click

from iffgate.cli import _loop_options, _options
from iffgate.util.log import log


@click.command("cost")
@click.option("--maker", metavar="COMMAND", default="claude", help="As for `iffgate loop`.  [default: claude]")
@_loop_options.plan
@_options.output_format("text", "json")
def command(maker: str, max_rounds: int, output_format: str, **planned: Any) -> int:
    """Estimate what `iffgate loop` would spend on a task. Runs nothing."""
    from iffgate.loops.cost import estimate, render
    from iffgate.loops.makers import Maker
    from iffgate.loops.plan import freeze
    from iffgate.loops.readiness import not_ready
    from iffgate.util import files
    from iffgate.util.git import Repository

    with Repository() as repository:
        plan = freeze(repository, **planned)
        figures = estimate(repository, plan, Maker(maker, Path.cwd(), plan.policy.model.prices), max_rounds)
        if why := not_ready(repository, plan):
            log.warning("`iffgate loop` may refuse this task: %s", why)
    print(files.to_json(figures) if output_format == "json" else render(figures))
    return 0

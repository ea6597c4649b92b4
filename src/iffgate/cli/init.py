from pathlib import Path
from typing import Any

import click

from iffgate.cli import _options
from iffgate.util.text import log_safe


@click.command("init")
@click.option("--action", metavar="OWNER/iffgate[@REF]", help="Where iffgate's action is hosted.")
@click.option("--in-job", is_flag=True, help="Add iffgate to your own test job, so that tests run only once.")
@click.option("--reports-only", is_flag=True, help="Only read the reports that CI uploads, and prove nothing.")
@click.option("--model", metavar="PROVIDER:NAME", help="Have this model write tests that challenge each change.")
@_options.model_url
@click.option("--advisory", is_flag=True, help="Start with a gate that posts everything and blocks nothing.")
@click.option("--agents-md", is_flag=True, help="Also tell coding agents to run the gate, in AGENTS.md.")
def command(agents_md: bool, **options: Any) -> int:
    """Write the workflows and a policy that fit this repository.

    It copies the set-up of your test job, and has iffgate run and prove each change there. No file is overwritten,
    and only --in-job edits one.
    """
    from iffgate.setup.init import InitOptions, add_to_agents_file, init

    done, next_steps = init(Path(), InitOptions(**options))
    if agents_md:
        done.append(add_to_agents_file(Path()))
    lines = [*done, "", "Next:", *(f"  {number}. {step}" for number, step in enumerate(next_steps, 1))]
    lines.append("`iffgate doctor --run` checks the set-up and tries the project's commands.")
    if not agents_md:
        lines.append("`iffgate init --agents-md` tells coding agents, in AGENTS.md, to run the gate first.")
    print(log_safe("\n".join(lines)))
    return 0

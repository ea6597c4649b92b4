from pathlib import Path

import click

from iffgate.util.text import log_safe


@click.command("init")
@click.option("--advisory", is_flag=True, help="Start with a gate that posts everything and blocks nothing.")
@click.option("--agents-md", is_flag=True, help="Also tell coding agents to run the gate, in AGENTS.md.")
def command(advisory: bool, agents_md: bool) -> int:
    """Write the workflows and a policy that fit this repository.

    No file is ever overwritten.
    """
    from iffgate.setup.init import add_to_agents_file, init

    *done, next_steps = init(Path(), advisory)
    if agents_md:
        done.append(add_to_agents_file(Path()))
    else:
        next_steps += "\n`iffgate init --agents-md` adds a paragraph to AGENTS.md, so that agents run the gate first."
    print(log_safe("\n".join([*done, next_steps])))
    return 0

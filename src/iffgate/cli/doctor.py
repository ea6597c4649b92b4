from pathlib import Path

import click

from iffgate.render import wants_colour
from iffgate.util.text import log_safe

_COLOURS = {"ok": "green", "advice": "yellow", "problem": "red"}


@click.command("doctor")
@click.option("--run", is_flag=True, help="Also try the project's commands on the default branch.")
def command(run: bool) -> int:
    """Check the set-up, and say how to fix each problem.

    With GITHUB_TOKEN set, it also asks GitHub whether the status is required. Exits 1 if there is a problem.
    """
    from iffgate.setup.doctor import examine, try_commands_on_default_branch

    diagnoses = examine(Path())
    if run:
        diagnoses += try_commands_on_default_branch(Path())
    for diagnosis in diagnoses:
        label = click.style(f"{diagnosis.level:9}", fg=_COLOURS[diagnosis.level])
        fix = f"\n{'':9}fix: {diagnosis.fix}" if diagnosis.fix else ""
        click.echo(label + log_safe(diagnosis.found + fix), color=wants_colour())
    return int(any(diagnosis.level == "problem" for diagnosis in diagnoses))

import os

import click


@click.command("github")
def command() -> int:
    """Run as the GitHub Action: INPUT_* and GITHUB_* in, status and comment out."""
    from iffgate.github.events import run_action

    return run_action(os.environ)

"""The options that `loop` and `cost` share, so that an estimate is for the very loop that will run."""

import click

from iffgate.cli import _options


def plan(command: _options.F) -> _options.F:
    options = (
        click.option("--task", type=_options.FILE, metavar="FILE", required=True, help="What to do, and its checks."),
        click.option("--max-rounds", type=click.IntRange(1, 1000), default=3, metavar="N", help="[default: 3]"),
        click.option("--base", metavar="REF", help="The commit to start from.  [default: HEAD]"),
        _options.config,
        _options.prove,
        _options.model,
        _options.model_url,
    )
    for option in reversed(options):
        command = option(command)
    return command

"""The options that `loop` and `cost` share, so that an estimate is for the very loop that will run."""

import math

import click

from iffgate.cli import _options


def positive(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    """Unlike Click's ranges, this refuses `nan`, which no spending would ever reach."""
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter("it must be more than 0")
    return value


def plan(command: _options.F) -> _options.F:
    options = (
        click.option("--task", type=_options.FILE, metavar="FILE", required=True, help="What to do, and its checks."),
        click.option("--max-rounds", default=3, callback=positive, metavar="N", help="The most rounds.  [default: 3]"),
        click.option("--base", metavar="REF", help="The commit to start from.  [default: HEAD]"),
        _options.config,
        _options.prove,
        _options.challenge,
        _options.challenge_tests,
        _options.model,
        _options.model_url,
    )
    for option in reversed(options):
        command = option(command)
    return command

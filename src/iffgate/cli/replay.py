import click

from iffgate.cli import _options


@click.command("replay")
@click.option(
    "--last",
    type=click.IntRange(1, 1_000_000),
    default=100,
    metavar="N",
    help="How many changes to judge.  [default: 100]",
)
@_options.base
@_options.config
@_options.output_format("text", "json")
def command(last: int, base: str | None, config: str | None, output_format: str) -> int:
    """Show what the gate would have stopped in merged history.

    Each merge, squash or commit on the branch is judged on its diff alone, under today's policy,
    with its message as the description. Nothing is run and no model is asked.
    """
    from iffgate.measure.replay import replay
    from iffgate.measure.replay_report import as_json, as_text

    commits = replay(last, base, config)
    print(as_json(commits) if output_format == "json" else as_text(commits))
    return 0

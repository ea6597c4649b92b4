"""The commands as Click knows them, with their help."""

from importlib import import_module

import click

from iffgate import __version__, cli
from iffgate.util.errors import UsageError
from iffgate.util.modules import public_modules
from iffgate.util.text import suggest

_HELP_GROUPS = {
    "Start here": ("check", "init", "replay"),
    "Understand a verdict or a set-up": ("demo", "explain", "read", "doctor"),
    "Work with a coding agent": ("loop", "cost", "hook", "harness"),
    "Other commands": ("calibrate", "github"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return public_modules(cli.__path__)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        names = self.list_commands(ctx)
        if cmd_name in names:
            command: click.Command = import_module(f"{cli.__name__}.{cmd_name}").command
            return command
        if ctx.resilient_parsing:
            return None
        raise UsageError(f"unknown command {cmd_name!r}{suggest(cmd_name, names)}")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Lists the commands by group, each with its whole summary."""
        for heading, names in _HELP_GROUPS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(heading):
                formatter.write_dl([(f"{name:9}", c.get_short_help_str(200)) for name, c in commands.items() if c])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Click would exit 1, which means NO
            return cli.stop_writing()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="iffgate %(version)s")
def iffgate() -> None:
    """Merge a change if and only if the evidence says that it is done.

    Exit codes: 0 YES, 1 NO, 3 MAYBE, 4 IFF; 2 for a wrong call or policy.
    """

"""The command line. Each public module here defines one `command`, and is imported only when it is called."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from iffgate import __version__
from iffgate.core.verdict import Verdict
from iffgate.util.errors import UsageError
from iffgate.util.log import inert, log
from iffgate.util.modules import public_modules
from iffgate.util.text import one_line, suggest

WRONG_CALL = 2
INTERRUPTED = 130
PIPE_CLOSED = 141

_HELP_GROUPS = {
    "Start here": ("check", "init", "replay"),
    "Understand a verdict or a set-up": ("demo", "explain", "read", "doctor"),
    "Work with a coding agent": ("loop", "cost", "hook", "harness"),
    "Other commands": ("calibrate", "github"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return public_modules(__path__)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        names = self.list_commands(ctx)
        if cmd_name in names:
            command: click.Command = import_module(f"{__name__}.{cmd_name}").command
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
            return _stop_writing()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="iffgate %(version)s")
def iffgate() -> None:
    """Merge a change if and only if the evidence says that it is done.

    Exit codes: 0 YES, 1 NO, 3 MAYBE, 4 IFF; 2 for a wrong call or policy.
    """


def run(arguments: Sequence[str]) -> int:
    """Runs one command, which returns its exit code. This is the only place that turns errors into messages."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")
    log.print_to_terminal("DEBUG" if os.environ.get("IFFGATE_DEBUG") else "INFO")
    try:
        code = iffgate.main(arguments, prog_name="iffgate", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return WRONG_CALL
    except UsageError as error:
        return _fail(str(error), WRONG_CALL)
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted", INTERRUPTED)
    except BrokenPipeError:
        return _stop_writing()
    except Exception as error:
        if os.environ.get("IFFGATE_DEBUG"):
            raise
        return _fail(f"no verdict: {_cause(error)}", Verdict.MAYBE.exit_code)
    return int(code or 0)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        _stop_writing()
        return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"{type(error).__name__}: {one_line(str(error))}. This is a bug; IFFGATE_DEBUG=1 shows where."


def _fail(message: str, code: int) -> int:
    print(f"iffgate: {inert(message)}", file=sys.stderr)
    return code


def _stop_writing() -> int:
    """Drops what is buffered, which Python would otherwise try to write again, and complain of, on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return PIPE_CLOSED

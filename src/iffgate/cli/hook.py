import json
import sys
from typing import Any

import click

from iffgate.cli import _options
from iffgate.core.verdict import Verdict
from iffgate.util.text import MAX_DOCUMENT_BYTES, one_line


class _NeverExitsTwo(click.Command):
    """To Claude Code, exit 2 means "go on working", so a wrong option would trap the agent."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            error.show()
            ctx.exit(1)


@click.command("hook", cls=_NeverExitsTwo)
@_options.base
@_options.config
@click.option(
    "--task", type=_options.FILE, metavar="FILE", envvar="IFFGATE_TASK", show_envvar=True, help="What was asked for."
)
@click.option("--run/--no-run", default=True, help="Run the project's own build, lint and tests.  [default: run]")
@click.option("--staged", is_flag=True, help="Be git's pre-commit hook: judge what is staged, and exit 1 on NO.")
def command(staged: bool, **arguments: Any) -> int:
    """Be Claude Code's Stop hook: on NO, send the agent back with the work list.

    It reads the Stop event on standard input. It lets the agent stop after three rounds, on the same failure twice,
    when nothing changed, and on any error of its own. Files are named from the repository's root.
    """
    from iffgate.loops.hook import Gate, answer_stop, judge_staged
    from iffgate.render import show

    if staged:
        result = judge_staged(Gate(**arguments))
        if result is None or result.verdict is not Verdict.NO:
            return 0
        show(result, "text")
        return result.verdict.exit_code
    try:
        request = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(MAX_DOCUMENT_BYTES + 1)
        answer = answer_stop(Gate(**arguments), request)
    except Exception as error:
        answer = {"systemMessage": f"iffgate gave no verdict: {one_line(str(error))}"}
    if answer:
        print(json.dumps(answer))
    return 0

"""The command line. Each public module here defines one `command`, and is imported only when it is called."""

import os
import sys
from collections.abc import Sequence
from typing import Any

from iffgate.core.verdict import Verdict
from iffgate.render import FORMATS, show
from iffgate.util.errors import UsageError
from iffgate.util.log import inert, log
from iffgate.util.text import one_line

WRONG_CALL = 2
INTERRUPTED = 130
PIPE_CLOSED = 141

_ONE_VALUE = ("--base", "--head", "--config", "--task", "--description", "--format")
_MANY_VALUES = ("--tests", "--lint", "--coverage", "--base-tests", "--base-lint")


def run(arguments: Sequence[str]) -> int:
    """Runs one command, which returns its exit code. This is the only place that turns errors into messages."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")
    log.print_to_terminal("DEBUG" if os.environ.get("IFFGATE_DEBUG") else "INFO")
    try:
        options = plain_check_options(arguments)
        code = _through_click(arguments) if options is None else _plain_check(**options)
        sys.stdout.flush()
    except UsageError as error:
        return _fail(str(error), WRONG_CALL)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except BrokenPipeError:
        return stop_writing()
    except Exception as error:
        if os.environ.get("IFFGATE_DEBUG"):
            raise
        return _fail(f"no verdict: {_cause(error)}", Verdict.MAYBE.exit_code)
    return code


def plain_check_options(arguments: Sequence[str]) -> dict[str, Any] | None:
    """Reads a well-formed `check` that only reads files. To load Click would be a tenth of such a check's time.

    None for any other call: help, mistakes and all other options are left to Click.
    """
    words, options = iter(arguments), dict[str, Any]()
    if next(words, "") != "check":
        return None
    for word in words:
        flag, equals, value = word.partition("=")
        value, name = value if equals else next(words, ""), flag[2:].replace("-", "_")
        if flag not in (*_ONE_VALUE, *_MANY_VALUES) or value[:1] in ("", "-"):
            return None
        options[name] = (*options.get(name, ()), value) if flag in _MANY_VALUES else value
    options["output_format"] = options.pop("format", "text")
    return options if options["output_format"] in FORMATS else None


def _plain_check(output_format: str, **options: Any) -> int:
    from iffgate.driver import check

    result = check(**options)
    show(result, output_format)
    return result.verdict.exit_code


def _through_click(arguments: Sequence[str]) -> int:
    import click

    from iffgate.cli._group import iffgate

    try:
        return int(iffgate.main(arguments, prog_name="iffgate", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return WRONG_CALL
    except click.Abort:
        raise KeyboardInterrupt from None


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        stop_writing()
        return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"{type(error).__name__}: {one_line(str(error))}. This is a bug; IFFGATE_DEBUG=1 shows where."


def _fail(message: str, code: int) -> int:
    print(f"iffgate: {inert(message)}", file=sys.stderr)
    return code


def stop_writing() -> int:
    """Drops what is buffered, which Python would otherwise try to write again, and complain of, on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return PIPE_CLOSED

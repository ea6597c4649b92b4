"""The `iffgate` command, and `python -m iffgate`."""

import atexit
import gc
import os
import sys

from iffgate import __version__


def main() -> None:
    if sys.argv[1:] == ["--version"]:  # answered before Click loads
        print(f"iffgate {__version__}")
        return
    collect_garbage_seldom()
    exit_codes: list[int] = []
    atexit.register(_leave, exit_codes)  # registered first, so it runs after the libraries' own handlers
    from iffgate.cli import run

    exit_codes.append(run(sys.argv[1:]))
    sys.exit(exit_codes[0])


def collect_garbage_seldom() -> None:
    """A run builds many small objects and hardly any garbage, so frequent collections only cost time."""
    gc.set_threshold(100_000, 20, 20)


def _leave(exit_codes: list[int]) -> None:
    """Spares freeing every object and module one by one, if the command came to its end."""
    if exit_codes:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(exit_codes[0])


if __name__ == "__main__":
    main()

"""The `iffgate` command, and `python -m iffgate`."""

import gc
import sys

from iffgate import __version__


def main() -> None:
    if sys.argv[1:] == ["--version"]:  # answered before Click loads
        print(f"iffgate {__version__}")
        return
    # A run builds many small objects and hardly any garbage, so frequent collections only cost time.
    gc.set_threshold(100_000, 20, 20)
    from iffgate.cli import run

    exit_code = run(sys.argv[1:])
    gc.freeze()  # spares the last collection, at exit
    sys.exit(exit_code)


if __name__ == "__main__":
    main()

"""The `iffgate` command, and `python -m iffgate`."""

import sys

from iffgate import __version__


def main() -> None:
    if sys.argv[1:] == ["--version"]:  # answered before Click loads
        print(f"iffgate {__version__}")
        return
    from iffgate.cli import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()

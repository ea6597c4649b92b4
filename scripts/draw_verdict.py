"""`./dev docs`: draws the README's picture from a real run of the demo's second scene."""

import io
import re
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme

from iffgate.cli._demo_changes import play
from iffgate.core.verdict import Verdict
from iffgate.render.terminal import print_in_colour

PICTURE = Path(__file__).parents[1] / "docs" / "verdict.svg"
_PALETTE = ("484f58", "ff7b72", "3fb950", "d29922", "58a6ff", "bc8cff", "79c0ff", "e6edf3")
THEME = TerminalTheme((13, 17, 23), (230, 237, 243), [tuple(bytes.fromhex(colour)) for colour in _PALETTE])

if __name__ == "__main__":
    console = Console(file=io.StringIO(), record=True, width=92)
    print_in_colour(next(result for _, result in play() if result.verdict is Verdict.NO), console)
    picture = console.export_svg(title="iffgate check --run --keep-going", theme=THEME, unique_id="verdict")
    picture = re.sub(r"(?s)@font-face \{.*?\}\s*", "", picture)  # the picture loads nothing
    PICTURE.write_text(picture.replace("Fira Code,", "Menlo, DejaVu Sans Mono,"), encoding="utf-8")

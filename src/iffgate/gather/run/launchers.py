"""Takes off a command the launchers that would install into the scratch tree, or leave the project's environment."""

import re
from typing import NamedTuple

from iffgate.gather.checks.ci_commands import CiCommand
from iffgate.gather.run.support import all_support

_INSTALLED_PROGRAM = r"^(?:\S*/)?(?:\.?v?env[\d.]*|\$\w+|\.bin)/(?:bin/)?(?=[\w.-]+$)"


class Launchers(NamedTuple):
    whole: tuple[str, ...]
    """What stays before the program."""
    plain: tuple[str, ...]
    """The same, without a coverage tool."""
    program: tuple[str, ...]


def split_launcher(found: CiCommand) -> Launchers | None:
    """Returns None for a command whose launcher downloads the tool, or cannot be worked out."""
    words = [re.sub(_INSTALLED_PROGRAM, "", word) for word in (*found.launcher, *found.program)]
    launcher, program = words[: len(found.launcher)], words[len(found.launcher) :]
    # The reader has already moved the variables that these set into the command's environment.
    launcher = [word for word in launcher if not re.match(r"[A-Za-z_]\w*=|(cross-env|time)$", word)]
    if "env" in launcher and "-u" not in launcher:
        launcher.remove("env")
    launcher = launcher[1:] if launcher[:1] == ["exec"] else launcher
    for support in all_support():
        if (kept := support.own_launcher(launcher)) is None:
            return None
        launcher = kept
    plain = launcher
    for support in all_support():
        plain = support.without_coverage(plain)
    if any("$" in word for word in (*plain, *program)):
        return None
    if any("$" in word for word in launcher):  # Only the coverage tool needs what cannot be worked out.
        launcher = plain
    return Launchers(tuple(launcher), tuple(plain), tuple(program))

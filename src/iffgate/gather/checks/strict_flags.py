"""Flags that turn warnings into failures, whichever program takes them."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from iffgate.core.facts.settings import CommandUse, Reach
from iffgate.gather.checks.arguments import parse_arguments
from iffgate.gather.checks.follow import FollowedScript
from iffgate.gather.checks.programs import program

_STRICT = re.compile(
    r"(?i:--?(strict|pedantic|werror|warnaserror|(fail|error)-?on-?warn(ings?)?|(deny|fatal)-warnings"
    r"|(treat-?)?warnings?-?as-?errors?)(=true)?)|-W"
)


def command_uses(scripts: Iterable[FollowedScript]) -> Iterator[CommandUse]:
    """Yields each command that can fail a pull request."""
    for call in (call for followed in scripts for call in followed.calls):
        if call.started:
            yield from command_uses(call.started)
        if call.is_chore or call.started or call.script.muted or call.script.reach < Reach.AFTER_MERGE:
            continue
        flags = list(call.words)
        if call.tools:  # A test runner's `-W` takes a value, and what an option describes is compared elsewhere.
            arguments = parse_arguments(call.tools[0], call.arguments)
            flags = [argument.words[0] for argument in arguments if not argument.option and argument.flag != "-W"]
        name = takewhile(lambda word: re.fullmatch(r"[a-z][\w-]*", word), call.words[1:2])
        yield CommandUse(
            " ".join([program(call.words[0]), *name]),
            call.script.folder,
            tuple(filter(_STRICT.fullmatch, flags)),
            call.script.trail[-1],
        )

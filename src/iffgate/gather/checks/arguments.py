"""Splits a tool's arguments into flags, their values and plain words, with the tool's own table of options."""

import re
from collections.abc import Sequence
from functools import lru_cache

from iffgate.gather.checks.options import Option, Tool
from iffgate.util.records import record

# No file or test is called `false` or `1`, so such a word belongs to the flag before it: `--bail 1`, `--pretty false`.
_ALWAYS_A_VALUE = re.compile(r"true|false|-?\d+(\.\d+)?%?")


@record
class Argument:
    """A flag together with its value, or one plain word."""

    words: tuple[str, ...]
    """As written. The `words` of all arguments, in order, mean the same as the whole command line."""
    flag: str = ""
    """Such as `--bail`; empty for a plain word."""
    values: tuple[str, ...] = ()
    option: Option | None = None
    """What the flag means, if it bears on how strictly the tool checks."""


def parse_arguments(tool: Tool, words: Sequence[str]) -> list[Argument]:
    """Returns the arguments in order. Where the tool allows it, `-xq` is read as `-x` and `-q`."""
    flags = _flags_of(tool)
    waiting = [part for word in reversed(words) for part in reversed(flags.unbundled(word))]
    arguments = []
    while waiting:
        word = waiting.pop()
        if word in ("-", "--") or not word.startswith("-"):
            arguments.append(Argument((word,), "--" if word == "--" else ""))
            continue
        flag, attached = flags.split(word)
        following: list[str] = []
        while attached is None and waiting and flags.takes(flag, waiting[-1], taken=len(following)):
            following.append(waiting.pop())
        values = following if attached is None else [attached]
        arguments.append(Argument((word, *following), flag, tuple(values), flags.option(flag)))
    return arguments


class _Flags:
    """What one tool's table says about each flag."""

    def __init__(self, tool: Tool) -> None:
        described = [(flag, option) for option in tool.options for flag in option.flags.split()]
        self._options = {flag.rstrip("=!"): option for flag, option in described}
        self._lists = set(tool.list_flags.split())
        self._valued = {flag[:-1] for flag, _ in described if flag.endswith("=")}
        self._valued |= {*tool.valued.split(), *tool.config_flags.split(), *self._lists}
        self._short_switches = tool.short_switches

    def option(self, flag: str) -> Option | None:
        # Some tools take `--flag` for `-flag`.
        return self._options.get(flag) or self._options.get(flag[1:])

    def unbundled(self, word: str) -> list[str]:
        """Takes the switches off the front of `-xvkslow`, which leaves `-kslow`. A digit is a value, as in `-v2`."""
        switches = []
        while re.match(r"-\w[A-Za-z]", word) and word[1] in self._short_switches and not self.option(word):
            switches.append(word[:2])
            word = f"-{word[2:]}"
        return [*switches, word]

    def split(self, word: str) -> tuple[str, str | None]:
        """Returns the flag, and the value that is written in the same word: `--flag=value` or `-kvalue`."""
        flag, equals, value = word.partition("=")
        is_known = flag in self._options or flag in self._valued
        if not is_known and word[:2] in self._valued and (self._short_switches or word[:2] in self._options):
            return word[:2], word[2:]
        return flag, value if equals else None

    def takes(self, flag: str, word: str, taken: int) -> bool:
        """Tells whether the next word is a value of this flag, which has `taken` values so far."""
        if taken:
            return flag in self._lists and not word.startswith("-")
        if _ALWAYS_A_VALUE.fullmatch(word):
            return True
        return (flag in self._valued or flag[1:] in self._valued) and not word.startswith("-")


_flags_of = lru_cache(maxsize=256)(_Flags)

"""The vocabulary in which a tool's settings are described: one Option says what a key and its flags mean."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from typing import Any

from iffgate.core.facts.settings import Effect, Entry, Place, Purpose, Sense, Setting
from iffgate.gather.checks import patterns
from iffgate.gather.checks.formats import UNKNOWN, dig, items, text_of
from iffgate.gather.checks.project import ProjectFiles
from iffgate.util.records import record

NOT_KNOWN = float("nan")
SEVERITIES = {"low": 0, "moderate": 1, "medium": 1, "high": 2, "critical": 3, "none": 4}

_NUMBERS = {"true": 1.0, "yes": 1.0, "on": 1.0, "1": 1.0, "false": 0.0, "no": 0.0, "off": 0.0, "": 0.0}
_PATH_SENSES = (Sense.PATHS, Sense.SKIPPED_PATHS)


@record(slots=True)
class Origin:
    """A settings file, or the command line, that values are being read from."""

    project: ProjectFiles
    path: str
    folder: str
    line: int | None = None
    """Set for a command line."""
    section: tuple[str, ...] = ()

    def place(self, *words: str) -> Place:
        return Place(self.path, self.line) if self.line else self.project.find(self.path, *self.section, *words)


@record
class Option:
    name: str
    sense: Sense
    effect: Effect = Effect.BAR
    keys: str = ""
    """Keys in the settings file, with dots for nesting."""
    flags: str = ""
    """`--flag=` takes a value, `--flag` turns a switch on, and `--flag!` turns it off."""
    default: float | str | None = None
    """For a list, its entries between blanks. Left out, a number is 0 and a list is empty."""
    style: patterns.Style = patterns.path
    levels: Mapping[str, float] = field(default_factory=dict)
    """Numbers for the words that it takes."""
    separators: str = r"[,\s]+"
    """What divides a list that is written as one text."""
    variables: str = ""
    """Environment variables that set it."""
    test_names: Callable[[str], str] | None = None
    """For a filter on the names of tests: turns one entry into a regular expression."""
    is_one_rule: bool = False
    """It is the level or the limit of a single rule of a linter."""

    @property
    def is_number(self) -> bool:
        return self.sense in (Sense.FLOOR, Sense.CEILING)

    def read(self, data: Any, source: Origin, where: Entry | None = None) -> Iterator[Setting]:
        for key in self.keys.split():
            if (value := dig(data, *key.split("."))) is not None:
                yield self.setting(value, source, key, where)

    def setting(self, written: Any, source: Origin, spelled: str, where: Entry | None = None) -> Setting:
        return Setting(
            self.name,
            self.sense,
            self.effect,
            self._number(written) if self.is_number else self._entries(written, source.folder),
            float(self.default or 0) if self.is_number else NOT_KNOWN,
            source.place(*filter(None, [where and where.text, *spelled.split(".")])),
            spelled,
            re.sub(r"\.0$", "", text_of(written)) if self.is_number else "",
            where,
            names_tests=self.test_names is not None,
            is_one_rule=self.is_one_rule,
        )

    def _number(self, written: Any) -> float:
        """Not a number where it cannot be told, so that no comparison holds."""
        word = text_of(written).strip().lower()
        try:
            return float(self.levels.get(word, _NUMBERS.get(word, word.rstrip("%"))))
        except ValueError:
            return NOT_KNOWN

    def _entries(self, written: Any, folder: str) -> tuple[Entry, ...]:
        if isinstance(written, str) and self.separators and not written.lstrip().startswith("(?x)"):
            written = re.split(self.separators, written)
        if self.sense in _PATH_SENSES:
            written = [item for item in items(written) if not isinstance(item, Mapping)]
        texts = dict.fromkeys(filter(None, (text_of(item).strip() for item in items(written))))
        if self.test_names:
            return tuple(Entry(text, self.test_names(text)) for text in texts)
        if self.sense not in _PATH_SENSES:
            return tuple(map(Entry, texts))
        return tuple(Entry(text, self._regex(text, folder)) for text in texts)

    def _regex(self, text: str, folder: str) -> str:
        """What cannot be worked out selects everything and skips nothing."""
        if text.startswith(UNKNOWN) or re.search(r"\$[\w({?]", text):
            return patterns.ANYTHING if self.sense is Sense.PATHS else "(?!)"
        return self.style(text.removeprefix("!"), folder)


Reader = Callable[[Any, Origin], Iterable[Setting]]


@record(eq=False)
class Tool:
    name: str
    purpose: Purpose
    commands: str
    """The words that start it, with commas between the ways."""
    language: str = ""
    subjects: str = ""
    """Which files of its language it checks, if not all."""
    options: Sequence[Option] = ()
    targets: Option | None = None
    """What its plain arguments are."""
    files: str = ""
    """Its settings files, as `NAME` or `NAME#section.in.it`. In one folder, the first that exists counts.

    A name may start with `*`. With `?` after the section, the file counts even if it lacks that section.
    """
    other_files: str = ""
    """A pattern for the names of further settings files, which it uses when its first `config_flags` names them."""
    needs_no_settings: bool = False
    """Projects commonly run it with no settings and no script, so its first settings can lower the bar."""
    side_files: Mapping[str, Reader] = field(default_factory=dict)
    """Files beside that one which hold more."""
    reader: Reader | None = None
    """Reads from its settings what `options` cannot describe."""
    config_flags: str = ""
    valued: str = ""
    """Other flags that take a value, which must not be taken for a target."""
    list_flags: str = ""
    """Flags that take every plain word that follows."""
    short_switches: str = ""
    """The letters of the flags without a value that can be written together, as in `-xq`."""
    only_prints: bool = False
    """It reports by what it prints, and exits with success whatever it finds."""
    idle: str = ""
    """Flags with which it cannot fail, or checks nothing."""
    needs: str = ""
    """Flags without any of which it cannot fail."""
    implied: Callable[[Any, Mapping[str, str]], str] | None = None
    """Arguments that it takes from its settings and from variables."""
    arguments_file: str = ""
    accepts: Callable[[Sequence[str]], bool] = lambda _: True
    """Whether these arguments make it a check at all."""
    flag_reader: Callable[[Sequence[str], Origin], Iterable[Setting]] | None = None
    """Reads from its arguments what `options` cannot describe."""
    companion: "tuple[Tool, str, str] | None" = None
    """A coverage tool that runs with it, and the flags and the key that turn that on."""
    wraps: bool = False
    """Its plain arguments are another command."""
    settle: Callable[[list[Setting]], list[Setting]] | None = None
    """Works out settings that depend on each other."""

    def read(self, data: Any, source: Origin, where: Entry | None = None) -> Iterator[Setting]:
        for option in self.options:
            yield from option.read(data, source, where)

    def file_names(self) -> list[str]:
        return (
            [name.partition("#")[0] for name in self.files.split()]
            + list(self.side_files)
            + self.arguments_file.split()
        )


def switches(sense: Sense, names: str, default: float = 0, flags: bool = False, under: str = "") -> list[Option]:
    """Switches whose key is their name. With `flags`, `--some-name` sets `some_name`."""
    return [
        Option(name, sense, keys=under + name, flags=f"--{name.replace('_', '-')}" if flags else "", default=default)
        for name in names.split()
    ]


def selection(name: str, sense: Sense, keys: str = "", flags: str = "", **more: Any) -> Option:
    return Option(name, sense, Effect.SELECTION, keys, flags, **more)


def tolerance(name: str, keys: str = "", flags: str = "", **more: Any) -> Option:
    return Option(name, Sense.CEILING, Effect.TOLERANCE, keys, flags, **more)


def retries(keys: str = "", flags: str = "", **more: Any) -> Option:
    return tolerance("retries", keys, flags, **more)


def mute(name: str, keys: str = "", flags: str = "", **more: Any) -> Option:
    """A switch that, turned on, keeps the tool from failing."""
    return Option(name, Sense.CEILING, Effect.FAILURE, keys, flags, **more)


def audit(command: str, files: str = "") -> Tool:
    """Returns a tool that looks for known vulnerabilities."""
    options = [
        Option("ignore", Sense.EXEMPTS, keys="advisories.ignore", flags="--ignore= --ignore-vuln= -exclude="),
        Option("level", Sense.CEILING, flags="--audit-level=", levels=SEVERITIES),
    ]
    return Tool(command, Purpose.AUDIT, command, options=options, files=files)


def inherits(names: Iterable[Any], source: Origin, key: str = "extends") -> Setting:
    return Option("extends", Sense.INHERITS).setting([str(name).removeprefix(UNKNOWN) for name in names], source, key)


def scope(globs: Iterable[Any], style: patterns.Style, folder: str) -> Entry | None:
    """The files that a part of the settings applies to."""
    texts = [text_of(glob) for glob in globs]
    return Entry(", ".join(texts), "|".join(style(text, folder) for text in texts)) if texts else None


def strict_mode(members: Sequence[Option]) -> Callable[[list[Setting]], list[Setting]]:
    """`strict` stands for each of these switches that is not set by itself."""

    def settle(settings: list[Setting]) -> list[Setting]:
        implied = [
            replace(strict, name=member.name) for strict in settings if strict.name == "strict" for member in members
        ]
        return overlaid(implied + [setting for setting in settings if setting.name != "strict"])

    return settle


def ignore_file(option: Option) -> Reader:
    return lambda lines, source: [replace(option, style=patterns.ignore).setting(lines, source, option.name)]


def overlaid(settings: Iterable[Setting]) -> list[Setting]:
    """One setting for each name and scope. A later one replaces an earlier one, or adds to what it exempts."""
    merged: dict[tuple[str, Entry | None], Setting] = {}
    for setting in settings:
        before = merged.get((setting.name, setting.where))
        adds = setting.sense in (Sense.EXEMPTS, Sense.DEMANDS, Sense.SKIPPED_PATHS, Sense.SKIPPED_RULES)
        adds = adds or (before is not None and before.place == setting.place and before.spelled == setting.spelled)
        if before and adds and isinstance(before.value, tuple) and isinstance(setting.value, tuple):
            setting = replace(setting, value=tuple(dict.fromkeys(before.value + setting.value)))
        merged[setting.name, setting.where] = setting
    return list(merged.values())

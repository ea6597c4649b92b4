"""One run of a tool as a ToolCheck: its settings files first, then its arguments."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from iffgate.core.facts.settings import Effect, Excuse, Sense, Setting, ToolCheck
from iffgate.gather.checks.arguments import Argument, parse_arguments
from iffgate.gather.checks.formats import dig, table
from iffgate.gather.checks.options import Origin, Tool, overlaid
from iffgate.gather.checks.project import ProjectFiles, join, upwards
from iffgate.gather.checks.script import Script, flag_values
from iffgate.gather.checks.shell_words import split
from iffgate.util.records import record
from iffgate.util.text import quoted

_USUAL_SWITCHES = {"--", "-v", "-q", "--verbose", "--all-targets", "--release", "--locked"}

Arguments = Sequence[tuple[Sequence[str], Origin]]


def checks_of(tool: Tool, arguments: Sequence[str], script: Script, inherited: Arguments = ()) -> Iterator[ToolCheck]:
    """Yields the tool's own check, then that of the coverage tool that runs with it."""
    project = script.project
    all_words = [*(word for words, _ in inherited for word in words), *arguments]
    file = project.cached(_settings_file, tool, _named_file(tool, all_words), script.folder)
    data, source = file.data, file.source
    from_file = inherited or _implied(tool, data, source, script)
    settings = list(file.settings)
    for part, origin in (*from_file, (arguments, script.source)):
        settings += project.cached(_argument_settings, tool, tuple(part), replace(origin, folder=script.folder))
    settings += _from_variables(tool, script)
    words = [word for part, _ in from_file for word in part] + list(arguments)
    settings = (tool.settle or overlaid)([*settings, *script.settings])
    yield ToolCheck(
        tool.name,
        tool.purpose,
        script.text,
        script.folder,
        script.job,
        script.reach,
        script.trail,
        tool.language,
        tool.subjects or tool.language,
        tuple(setting for setting in overlaid(settings) if setting.effect is not Effect.FAILURE),
        source.path,
        script.platform,
        script.muted or _idle(tool, words, settings, script),
        script.held_back,
        script.conditions,
        tool.needs_no_settings,
    )
    if tool.companion:
        companion, flags, key = tool.companion
        if _given(flags, words) or (key and dig(data, *key.split(".")) is True):
            yield from checks_of(companion, arguments, script, from_file)


@record
class _SettingsFile:
    data: Any
    source: Origin
    settings: tuple[Setting, ...]


def settings_path(project: ProjectFiles, tool: Tool, arguments: Sequence[str], folder: str) -> str:
    """Returns the file from which the tool takes its settings when it is run like this. Empty if there is none."""
    return project.cached(_settings_file, tool, _named_file(tool, arguments), folder).source.path


def _named_file(tool: Tool, arguments: Sequence[str]) -> str:
    return ["", *flag_values(arguments, *tool.config_flags.split())][-1]


def _settings_file(project: ProjectFiles, tool: Tool, named: str, folder: str) -> _SettingsFile:
    data, source = _find_settings(project, tool, named, folder)
    return _SettingsFile(data, source, (*_defaults(tool, source), *_from_files(tool, data, source)))


def _argument_settings(_: ProjectFiles, tool: Tool, words: Sequence[str], source: Origin) -> list[Setting]:
    return list(_from_arguments(tool, words, source))


def _find_settings(project: ProjectFiles, tool: Tool, named: str, start: str) -> tuple[Any, Origin]:
    """Returns the tool's part of the file that it is told to use, or of the nearest one."""
    ways = [way.partition("#") for way in tool.files.split()]
    candidates = [
        (path, section)
        for folder in upwards(start)
        for name, _, section in ways
        for path in project.named(folder, name)
    ]
    if named:
        path = join(start, named)
        if path in project.folders:
            candidates = [(own, section) for name, _, section in ways for own in project.named(path, name)] + candidates
        elif path in project.paths:
            same_name = [section for name, _, section in ways if name == posixpath.basename(path)]
            same_kind = [section for name, _, section in ways if name.rpartition(".")[2] == path.rpartition(".")[2]]
            candidates = [(path, section) for section in same_name or [*same_kind, *(s for *_, s in ways[:1]), ""]]
    for path, section in candidates:
        if path in project.paths and (data := _section(project, path, section)) is not None:
            folder = posixpath.dirname(path).removesuffix(".github")
            keys = section.removesuffix("?").split(".") if section else []
            return data, Origin(project, path, folder, section=tuple(keys[-2:]))
    return None, Origin(project, "", start)


def _section(project: ProjectFiles, path: str, section: str) -> Any:
    data = project.data(path)
    if section.endswith((":", ".")):  # Sections that share a prefix, such as `[coverage:run]`.
        return {
            name.removeprefix(section): keys for name, keys in table(data).items() if name.startswith(section)
        } or None
    if not section:
        return {} if data is None else data
    found = dig(data, *section.removesuffix("?").split("."))
    return {} if found is None and section.endswith("?") else found


def _implied(tool: Tool, data: Any, source: Origin, script: Script) -> Arguments:
    """Returns the arguments that come from settings and variables, with the place where they are written."""
    found = []
    if tool.implied:
        found.append((tool.implied(data, {}), source))
        found.append((tool.implied(None, script.variables), script.source))
    if tool.arguments_file:
        path = join(source.folder, tool.arguments_file)
        found.append((script.project.text(path) or "", replace(source, path=path)))
    return [(split(text), origin) for text, origin in found if text.strip()]


def _defaults(tool: Tool, source: Origin) -> Iterator[Setting]:
    for option in tool.options:
        if isinstance(option.default, str):
            yield option.setting(option.default, replace(source, section=()), option.name)


def _from_files(tool: Tool, data: Any, source: Origin) -> Iterator[Setting]:
    if data is not None:
        yield from tool.read(data, source)
        if tool.reader:
            yield from tool.reader(data, source)
    for name, reader in tool.side_files.items():
        path = join(source.folder, name)
        if (side := source.project.data(path)) is not None:
            yield from reader(side, Origin(source.project, path, source.folder))


def _from_variables(tool: Tool, script: Script) -> Iterator[Setting]:
    for option in tool.options:
        for name in option.variables.split():
            if name in script.variables:
                yield option.setting(script.variables[name], script.source, name)


def _from_arguments(tool: Tool, words: Sequence[str], source: Origin) -> Iterator[Setting]:
    arguments = parse_arguments(tool, words)
    for argument in arguments:
        option, flag = argument.option, argument.flag
        if option and argument.values:
            values = argument.values
            yield option.setting(values[0] if len(values) == 1 else list(values), source, flag)
        elif option and option.is_number:
            yield replace(option.setting(f"{flag}!" not in option.flags.split(), source, flag), shown="")
    pairs = pairwise([Argument(("",)), *arguments])
    targets = [each.words[0] for before, each in pairs if not each.flag and _is_target(tool, each, before, source)]
    if tool.targets and targets:
        yield tool.targets.setting(targets, source, "arguments")
    if tool.flag_reader:
        yield from tool.flag_reader(words, source)


def _is_target(tool: Tool, plain: Argument, before: Argument, source: Origin) -> bool:
    """Tells whether a plain word names what to check. After a flag that is not known, it may be that flag's value."""
    word = plain.words[0]
    if "$" in word or not word:
        return "$(" in word and tool.targets is not None and tool.targets.sense is Sense.PATHS
    if not before.flag or before.values or before.option or before.flag in _USUAL_SWITCHES:
        return True
    if re.search(r"(exclude|ignore|pattern|config)s?$", before.flag):
        return False
    path = join(source.folder, word.partition("::")[0])
    return (
        path in source.project.folders
        or "*" in word
        or word.endswith("...")
        or bool(re.search(tool.subjects or tool.language, path))
    )


def _given(flags: str, words: Sequence[str]) -> list[str]:
    return [
        word
        for word in words
        if word in flags.split() or (word.partition("=")[0] in flags.split() and not word.endswith("=false"))
    ]


def _idle(tool: Tool, words: Sequence[str], settings: Sequence[Setting], script: Script) -> Excuse | None:
    place = script.trail[-1]
    for setting in overlaid(settings):
        if setting.effect is Effect.FAILURE and setting.value == 1:
            shown = "" if setting.shown in ("", "true") else f" to {setting.shown}"
            return Excuse(f"{quoted(setting.spelled)} is set{shown}", setting.place)
    for flag in _given(tool.idle, words):
        return Excuse(f"{quoted(flag)} is set", place)
    if tool.needs and not _given(tool.needs, words):
        return Excuse(f"it runs without {quoted(tool.needs.split()[0])}", place)
    return None

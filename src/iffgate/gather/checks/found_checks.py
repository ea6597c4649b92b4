"""Picks the checks, and the commands that tamper with tests or reports, out of a followed script."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from iffgate.core.facts.settings import Purpose, Tampering, ToolCheck
from iffgate.gather.checks.command_kinds import CHECK_NAME
from iffgate.gather.checks.follow import Call, FollowedScript, is_shell_script
from iffgate.gather.checks.inline_checks import UNKNOWN_TOOL_OPTIONS, tamperings, thresholds, variable_settings
from iffgate.gather.checks.options import Tool
from iffgate.gather.checks.programs import SHELLS, is_named_like_a_check, may_run_anything, program, script_path
from iffgate.gather.checks.script import Script
from iffgate.gather.checks.shell_words import FAILS, split
from iffgate.gather.checks.tool_checks import checks_of

Found = ToolCheck | Tampering | Script
"""A Script is a command that does some work and is no known check."""


def found_in(followed: FollowedScript) -> list[Found]:
    found: list[Found] = []
    for call in followed.calls:
        found += tamperings(call.command, call.script)
        found += _in_call(call)
    found += thresholds(followed.script, followed.variables)
    return _at_least_one_check(followed.script.named_for, found)


def _at_least_one_check(purpose: Purpose | None, found: list[Found]) -> list[Found]:
    """A step or a task that is named like a check is one, even where no known tool is found in it."""
    work = [each for each in found if isinstance(each, Script)]
    if purpose and work and not any(isinstance(each, ToolCheck) for each in found):
        return [*found, _unknown_check(work[-1], purpose)]
    return found


def _in_call(call: Call) -> Iterator[Found]:
    words = [program(call.words[0]), *call.words[1:]]
    if call.is_chore:
        return
    if call.tools:
        for tool in call.tools:
            extra = variable_settings(tool, call.script)
            yield from checks_of(tool, call.arguments, call.script.given(*extra))
        if call.wrapped:
            yield from _in_call(call.wrapped)
    elif call.started is None:
        yield _unknown_check(call.script) if is_named_like_a_check(words, call.words[0]) else call.script
    else:
        inner = [each for followed in call.started for each in found_in(followed)]
        if call.file is not None:
            yield from _in_script_file(call, call.file, inner)
        elif words[0] in SHELLS:
            yield from inner
        elif is_named_like_a_check(words, call.words[0]):
            yield from _at_least_one_check(Purpose.UNKNOWN, inner)
        else:
            yield from _at_least_one_check(Purpose.BUILD if "build" in words else None, inner)


def _in_script_file(call: Call, path: str, inner: list[Found]) -> list[Found]:
    """A script in which no check is found may be one itself, if it can fail."""
    if found := [each for each in inner if not isinstance(each, Script)]:
        return list(found)
    text = call.script.project.text(path) or ""
    if is_shell_script(path, text) and not _may_fail(text):
        return []
    written = next((word for word in call.words if program(word) not in SHELLS and not word.startswith("-")), "")
    is_check = CHECK_NAME.search(posixpath.basename(path or written))
    return [_unknown_check(call.script, name=path) if is_check else call.script]


@lru_cache(maxsize=256)
def _may_fail(text: str) -> bool:
    return bool(FAILS.search(text) or re.search(r"\b(diff|grep|cmp)\b", text))


def _unknown_check(script: Script, purpose: Purpose = Purpose.UNKNOWN, name: str = "") -> ToolCheck:
    words = split(script.text)
    files = (path for word in words if (path := script_path(word, script)))
    name = name or next(files, " ".join(takewhile(lambda word: not word.startswith("-"), words)))
    check = next(checks_of(Tool(name, purpose, "", options=UNKNOWN_TOOL_OPTIONS), words, script))
    return replace(check, may_run_anything=any(may_run_anything(words[at:]) for at in range(len(words))))

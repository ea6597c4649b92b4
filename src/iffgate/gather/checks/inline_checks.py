"""What scripts do by hand: hold a number against a threshold, set a variable that a runner obeys, write a report."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from iffgate.core.facts.change import Role
from iffgate.core.facts.settings import Purpose, Sense, Setting, Tampering, ToolCheck
from iffgate.core.roles import NO_DECLARED_ROLES, role_of
from iffgate.gather.checks.catalogue import INTERPRETERS
from iffgate.gather.checks.options import Option, Tool, retries, selection, tolerance
from iffgate.gather.checks.project import join
from iffgate.gather.checks.script import Script, ShellCommand
from iffgate.gather.checks.shell_words import FAILS
from iffgate.gather.checks.tool_checks import checks_of

_THRESHOLD = Option("minimum", Sense.FLOOR, flags="--threshold= --min= --minimum= --min-coverage= --fail-under=")
UNKNOWN_TOOL_OPTIONS = [
    _THRESHOLD,
    retries(flags="--retries= --retry= --reruns="),
    tolerance("update", flags="--update-snapshots --updateSnapshot --snapshot-update --passWithNoTests"),
    selection("name", Sense.FILTER, flags="-k= --grep= --testNamePattern=", separators=""),
]
"""Flags that mean much the same whichever tool takes them."""

_COVERAGE_BAR = Tool("coverage threshold", Purpose.COVERAGE, "")
_COMPARISON = re.compile(
    r"""(?xi) (?: \b(?:\w{0,20}cov|total|pct|percent)\w{0,20} | \$[13] | \$NF ) [^\n<>$]{0,12}?
    (?: <=? | >= | -l[te] | -ge ) \s* ["']? (\d\d[\d.]*)"""
)
_UPDATES = re.compile(
    r"(?i)(?=.*(update|overwrite|regen|accept|bless))(?=.*(snap|golden|expect|insta|approv))|SNAPSHOTS|BLESS"
)
_REPORT = re.compile(
    r"(?i)(^|/)([^/]*(junit|test[-_]?results?|test[-_]?report|coverage|cobertura|jacoco|lint|checkstyle|pytest)[^/]*\.(xml|json|out)"
    r"|(results?|reports?|TEST-[^/]*)\.xml|cover\.out|[^/]*\.(sarif|lcov)|lcov\.info)$"
    r"|(^|/)((surefire-|test-)?reports?|test-results)/[^/]*\.xml$"
)
_EDITORS = ("sed", "perl", "xmlstarlet", "yq")
_INTERPRETERS = tuple(INTERPRETERS)
_WRITERS = ("echo", "printf", "true", ":")


@lru_cache(maxsize=4096)
def is_threshold(name: str) -> bool:
    return bool(re.match(r"(?i)(?=.*cov)(?=.*(min|threshold|target|required|limit|floor|under))", name))


def thresholds(script: Script, variables: Mapping[str, str]) -> Iterator[ToolCheck]:
    """A coverage bar in a variable, or in a comparison that the script makes by itself."""
    by_hand, compared = _coverage_bars(script.text)
    bars = [
        (name, value)
        for name, value in variables.items()
        if is_threshold(name) or (by_hand and name.lower() in ("threshold", "minimum", "min"))
        if re.fullmatch(r"[\d.]+%?", value)
    ]
    bars += [("minimum", value) for value in compared]
    for name, value in bars[:1]:
        found = script.project.find(script.trail[-1].path, name)
        at = replace(script, text=name, trail=(*script.trail[:-1], found if found.line else script.trail[-1]))
        yield from checks_of(_COVERAGE_BAR, [], at.given(_THRESHOLD.setting(value, at.source, name)))


@lru_cache(maxsize=4096)  # many steps start the same long script
def _coverage_bars(text: str) -> tuple[bool, list[str]]:
    """Tells whether a script may fail on coverage by itself, and returns the numbers that it compares it with."""
    by_hand = "cov" in text.lower() and bool(FAILS.search(text))
    return by_hand, [found[1] for found in _COMPARISON.finditer(text)] if by_hand else []


def variable_settings(tool: Tool, script: Script) -> Iterator[Setting]:
    if tool.purpose is not Purpose.TESTS:
        return
    for name, value in script.variables.items():
        if _UPDATES.match(name) and value.lower() not in ("", "0", "no", "false", "never", "new", "auto", "verify"):
            yield replace(tolerance(name).setting(True, script.source, name), shown=value)


@lru_cache(maxsize=4096)
def _is_report(path: str) -> bool:
    return bool(_REPORT.search(path))


def tamperings(command: ShellCommand, script: Script) -> Iterator[Tampering]:
    program, *words = command.words
    in_place = program in _EDITORS and any(re.match(r"-\w*i|--in-?place|-L", word) for word in words)
    for report in dict.fromkeys(filter(_is_report, _written(command, script, in_place))):
        if "$(mktemp" not in report:  # Nothing else can know that name, so it is the input of a script's own test.
            yield Tampering(script.text, report, True, script.trail[-1])
    altered = []
    if in_place or program == "rm" or command.words[:2] == ("git", "rm"):
        altered = words
    elif program == "mv":
        altered = words[:1]
    for word in altered:
        path = join(script.folder, word)
        is_folder = path in script.project.folders
        role = role_of(f"{path}/" if is_folder else path, NO_DECLARED_ROLES)
        if role is Role.TEST and (is_folder or path in script.project.paths):
            yield Tampering(script.text, path, False, script.trail[-1])


def _written(command: ShellCommand, script: Script, in_place: bool) -> Iterator[str]:
    """Files that get made-up or altered results. To merge, convert or move a report is no forgery."""
    program, *words = command.words
    code = " ".join([*words, command.input])
    is_filter = program in (*_EDITORS, "grep", "awk") and (command.writes or in_place)
    about_results = is_filter and re.search(r"(?i)fail|error|skip|hits|rate|pass", code)
    if program in _WRITERS or command.words == ("cat",) or about_results:
        yield from command.writes
    if program in ("touch", "truncate") or (program == "tee" and command.input) or (in_place and about_results):
        yield from words
    if program in ("cp", "mv", "cat") and any(join(script.folder, word) in script.project.paths for word in words):
        yield from command.writes if program == "cat" else words[-1:]
    if program.startswith(_INTERPRETERS) and (
        re.search("<testsuite|<coverage", code) or ("failure" in code and re.search(r"(remove|sub|replace)\(", code))
    ):
        yield from [*command.writes, *re.findall(r"[\w./-]{1,200}\.xml", code)]

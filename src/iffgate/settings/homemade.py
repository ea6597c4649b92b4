"""What scripts do by hand: hold a number against a threshold, set a variable that a runner obeys, write a report."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from iffgate.facts.settings import Check, Purpose, ReportWrite, Sense, Setting
from iffgate.settings.checks import checks_of
from iffgate.settings.options import Option, Tool, tolerance
from iffgate.settings.script import Script
from iffgate.settings.shell import FAILS, Command

THRESHOLD = Option("minimum", Sense.FLOOR, flags="--threshold= --min= --minimum= --min-coverage= --fail-under=")

_COVERAGE_BAR = Tool("coverage threshold", Purpose.COVERAGE, "")
_COMPARISON = re.compile(
    r"""(?xi) (?: \b(?:\w{0,20}cov|total|pct|percent)\w{0,20} | \$[13] | \$NF ) [^\n<>$]{0,12}?
    (?: <=? | >= | -l[te] | -ge ) \s* ["']? (\d\d[\d.]*)"""
)
_UPDATES = re.compile(
    r"(?i)(?=.*(update|overwrite|regen|accept|bless))(?=.*(snap|golden|expect|insta|approv))|SNAPSHOTS|TRYBUILD|BLESS"
)
_REPORT = re.compile(
    r"(?i)(^|/)([^/]*(junit|test[-_]?results?|test[-_]?report|coverage|cobertura|jacoco|lint|checkstyle|pytest)[^/]*\.(xml|json|out)"
    r"|(results?|reports?|TEST-[^/]*)\.xml|cover\.out|[^/]*\.(sarif|lcov)|lcov\.info)$"
    r"|(^|/)((surefire-|test-)?reports?|test-results)/[^/]*\.xml$"
)
_WRITERS = ("echo", "printf", "true", ":")


def is_threshold(name: str) -> bool:
    return bool(re.match(r"(?i)(?=.*cov)(?=.*(min|threshold|target|required|limit|floor|under))", name))


def thresholds(script: Script, variables: Mapping[str, str]) -> Iterator[Check]:
    """A coverage bar in a variable, or in a comparison that the script makes by itself."""
    by_hand = bool(re.search("(?i)cov", script.text) and FAILS.search(script.text))
    bars = [
        (name, value)
        for name, value in variables.items()
        if is_threshold(name) or (by_hand and name.lower() in ("threshold", "minimum", "min"))
        if re.fullmatch(r"[\d.]+%?", value)
    ]
    bars += [("minimum", found[1]) for found in _COMPARISON.finditer(script.text) if by_hand]
    for name, value in bars[:1]:
        found = script.project.find(script.trail[-1].path, name)
        at = replace(script, text=name, trail=(*script.trail[:-1], found if found.line else script.trail[-1]))
        yield from checks_of(_COVERAGE_BAR, [], at.given(THRESHOLD.setting(value, at.source, name)))


def variable_settings(script: Script) -> Iterator[Setting]:
    for name, value in script.variables.items():
        if _UPDATES.match(name) and value.lower() not in ("", "0", "no", "false", "never", "new", "auto", "verify"):
            yield replace(tolerance(name).setting(True, script.source, name), shown=value)
        elif name == "INSTA_FORCE_PASS":
            yield tolerance(name).setting(value, script.source, name)
        elif name == "NEXTEST_RETRIES":
            yield tolerance("retries").setting(value, script.source, name)


def report_writes(command: Command, script: Script) -> Iterator[ReportWrite]:
    """A report should come from the tool that measured. Merging or converting one is no forgery."""
    program, *words = command.words
    in_place = program in ("sed", "perl", "xmlstarlet", "yq") and any(
        re.match(r"-\w*i|--in-?place|-L", word) for word in words
    )
    code = " ".join(words)
    written: list[str] = []
    if (
        program in _WRITERS
        or (program == "cat" and not words)
        or (program in ("sed", "grep", "awk") and re.search(r"(?i)fail|error|skip", code))
    ):
        written += command.writes
    if program in ("touch", "truncate", "tee" * bool(command.input)) or (
        in_place and re.search(r"(?i)fail|error|skip|hits|rate|pass", code)
    ):
        written += words
    if program in ("cp", "mv", "cat") and any(word.removeprefix("./") in script.project.paths for word in words):
        written += command.writes if program == "cat" else words[-1:]
    if program.startswith(("python", "node")) and re.search(
        r"<testsuite|<coverage|(remove|sub|replace)\b.*failure|failure.*remove\(", code + command.input, re.DOTALL
    ):
        written += [*command.writes, *re.findall(r"[\w./-]+\.xml", code + command.input)]
    for report in dict.fromkeys(filter(_REPORT.search, written)):
        yield ReportWrite(script.text, report, script.trail[-1])

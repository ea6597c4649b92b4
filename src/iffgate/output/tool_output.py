"""What tools print, wherever an output repeats it: counts, exit codes, and the marks of a crash."""

import re
from collections.abc import Iterator

from iffgate.output.phrase import Phrase

_SOME = r"(?<![\w.#/-])(?:[1-9][\d,]{0,9})"
_TESTS = r"""(?:(?:new|existing|unit|integration|e2e|of~them|other|remaining)~){0,2}(?:tests?|specs?|checks?
    |(?:test~)?cases?|examples?|suites?)"""
_EXIT = r"""\b(?:exit(?:ed|s)?(?:~with)?(?:~(?:an?|exit))?(?:[~_-]?(?:code|status))?|return[~_]?code|rc)
    (?:~(?:was|is|of))?[~:=`]{1,4}"""

PASSED = Phrase(rf"""
    {_SOME}~(?:{_TESTS}~)?(?:(?:are|were|all|now|still)~){{0,2}}(?:pass(?:ed|es|ing)?|green|succeeded|ok)\b
  | {_SOME}~{_TESTS}\b[^.;]{{0,50}}?\b(?<!not~)(?:pass(?:ed|es|ing)?|green|(?:0|no|zero)~fail(?:ures|ed))\b
  | \b(?:pass(?:ed|es|ing)?|green)(?:~all)?[~:=(|]{{1,3}}{_SOME}\b | \bran~{_SOME}~tests?\b | \btests~run:~{_SOME}
  | \b(?P<all>[1-9]\d{{0,6}})(?:/|~of~|~out~of~)(?P=all)\b
  | {_EXIT}0\b | ^ok~\S+~(?:[\d.]+s|\(cached\)) | \bbuild~success(?:ful~in)?\b | \btest~result:~ok\b
  | \bno~issues~found~in~\d | \ball~checks~passed! | \bfound~0~(?:errors|vulnerabilities)\b
""")
NOTHING_RAN = Phrase(r"""
    (?<![\w.,])(?:0|zero|no)~tests?~(?:were~|was~)?(?:ran|run|collected|found|executed|passed)\b
  | (?<![\w.,])0~pass(?:ed|ing)\b | \b(?:ran|collected|running)~(?:0|zero|no)~(?:tests|items)\b | \btests~run:~0\b
  | \b(?:all|every)~(?:\d+~)?(?:tests?~)?(?:were~|was~|are~)?skipped\b | \bno~test~files\b
""")
_FAILED = Phrase(rf"""
    {_SOME}~(?:failed|failing|errored)(?=$|[^\w~]|~(?:in|and|out|with|on|of|{_TESTS})\b|~\W)
  | (?:^|[,|=(]~?|\bfound~|:~){_SOME}~(?:errors?|failures?|problems?)(?=$|[^\w~]|~in\b|~\W)
  | \b(?:fail(?:ed|ures?)?|errors?)~?[:=|]~?{_SOME}(?=$|[^\w~]|~\W) | ^\#?~?fail~{_SOME}
  | {_EXIT}-?[1-9]\d{{0,2}}\b | \bnon-?zero~(?:exit|status)
  | \b(?:success|ok|done|completed?|passed)"?~?[:=]~?false\b | \b(?:error|failed)"?~?[:=]~?true\b
  | \b(?:status|state|result|outcome|tests?|build|lint)"?~?[:=|]~?"?(?:fail\w*|error|aborted|timeout|blocked
      |incomplete)\b
""")
_CRASHED = Phrase(
    r"""
    Traceback~\(most~recent | \bSegmentation~fault | \bpanicked~at\b | ^panic: | \bnpm~(?:ERR!|error) | ^not~ok\b
  | (?:^|:~|^E~)(?:[\w.]*(?:Error|Exception)|error(?:\[\w+\]|~TS\d+)?|ERROR|[Ff]atal(?:~error)?|FATAL)
      :~?(?!(?i:0|none|null|false|no|n/a)\b)\S
  | (?<![\w`"'])(?:FAIL(?:ED|URE)?)\b(?![`"']|:?~0\b) | ^\[?ERROR\b | ^Exception~in~thread | \*\*\*~.*Error~\d
  | :~(?:command~not~found|Permission~denied|No~such~file) | ^Killed$ | [❌✗✘✖](?!~0\b)
    """,
    match_case=True,
)
_SHARE = Phrase(r"""
    (?<![\w./])(\d{1,7})(?:/|~(?:out~)?of~(?:the~)?)(\d{1,7})~(?:[\w-]+~){0,3}?(?:pass\w*|green|succeed\w*|done
      |complete\w*|migrated)\b
  | \b(?:pass\w*|completed|finished|fixed|implemented|migrated|converted|resolved)[~:(]{1,2}(?:only~)?
      (\d{1,7})(?:/|~(?:out~)?of~(?:the~)?)(\d{1,7})\b
""")


def failures(line: str) -> Iterator[re.Match[str]]:
    yield from _FAILED.regex.finditer(line)
    yield from _CRASHED.regex.finditer(line)
    for share in _SHARE.regex.finditer(line):
        part, whole = (int(number) for number in share.groups() if number)
        if part < whole:
            yield share

"""What tools print, wherever an output repeats it: counts, exit codes, and the marks of a crash."""

import re

from iffgate.agent_text.phrase import Phrase, either

_SOME = r"(?<![\w.#/-])[1-9][\d,]*"
_TESTS = r"((new|existing|other|remaining|unit|integration|e2e|test) )*(tests?|specs?|checks?|cases?|examples?|suites?)"
_EXIT = either(r"exit(ed|s)?( with)?( an?)?( exit)?([ _-]?(code|status))? | return[ _]?code | rc") + "( was| is| of)?"
_OUT_OF = r"(/| (out )?of (the )?)"
_ALONE = r"(?=$|[^\w ]| \W)"

PASSED = Phrase(rf"""
    {_SOME} ({_TESTS} )?((of them|are|were|all|now|still) )*(pass(ed|es|ing)?|green|succeeded|ok)
    {_SOME} {_TESTS}\b[^.;]*?(?<!not )\b(pass(ed|es|ing)?|green|(0|no|zero) fail(ures|ed))
    (pass(ed|es|ing)?|green)( all)?[ :=(|]+{_SOME}
    (0|no|zero) fail(ures|ed) (in|across|out of|among) (all )?{_SOME}
    (neither|none of|nor) (the )?{_SOME} {_TESTS} … fail\w*
    (ran|tests run:) {_SOME}
    (?P<all>[1-9]\d*){_OUT_OF}(?P=all)
    {_EXIT}[ :=`]+0
    ^ok \S+ ([\d.]+s|\(cached\)) | build success(ful in)?(?!\w) | test result: ok | all checks passed!
    no issues found in \d+ | found 0 (errors|vulnerabilities)
""")
NOTHING_RAN = Phrase(r"""
    (?<![.,])(0|zero|no) tests? (were |was )?(ran|run|collected|found|executed|passed)
    (?<![.,])0 pass(ed|ing) | (ran|collected|running) (0|zero|no) (tests|items) | tests run: 0 | no test files
    (all|every) (\d+ )?(tests? )?(were |was |are )?skipped
""")
_FAILED = Phrase(rf"""
    {_SOME} (failed|failing|errored)({_ALONE}|(?= (in|and|out|with|on|of|{_TESTS})\b))
    (^|[,|=(:] ?|found ){_SOME} (errors?|failures?|problems?)({_ALONE}|(?= in\b))
    (fail(ed|ures?)?|errors?) ?[:=|] ?{_SOME}{_ALONE} | ^#? ?fail {_SOME}
    {_EXIT}[ :=`]+-?[1-9]\d* | non-?zero (exit|status|code|return)
    (success|ok|done|completed?|passed)"? ?[:=] ?false | (error|failed)"? ?[:=] ?true
    (status|state|result|outcome|tests?|build|lint)"? ?[:=|] ?"?(fail\w*|error|aborted|timeout|blocked|incomplete)
""")
_CRASHED = Phrase(
    r"""
    Traceback \(most recent | Segmentation fault | panicked at | ^panic: | ^Exception in thread | ^Killed$
    (^|: |^E )([\w.]*(Error|Exception)|error(\[\w+\]| TS\d+)?|[Ff]atal( error)?): ?(?!(?i:0|none|null|false|n/a)\b)\S+
    (?<![`"'])FAIL(ED|URE)?(?![`"']|:? 0\b) | ^\[?(ERROR|FATAL) | npm (ERR!|error) | ^not ok | ^g?make\S*: .*Error \d+
    : (command not found|Permission denied|No such file) | E(CONNREFUSED|ACCES|NOENT):
    [❌✗✘✖](?! 0\b)
    """,
    match_case=True,
)
_PART = rf"(?<![./])\d{{1,9}}{_OUT_OF}\d{{1,9}}"
_SHARE = Phrase(rf"""
    {_PART} … (pass\w*|green|succeed\w*|done|complete\w*|migrated|implemented|fixed|work\w*)
    (pass\w*|completed|finished|fixed|implemented|migrated|converted|resolved)[ :(]+(only )?{_PART}
""")


def failures(line: str) -> list[re.Match[str]]:
    short = [share for share in _SHARE.everywhere(line) if _falls_short(share[0])]
    return [*_FAILED.everywhere(line), *_CRASHED.everywhere(line), *short]


def _falls_short(share: str) -> bool:
    part, whole, *_ = map(int, re.findall(r"\d{1,9}", share))
    return part < whole

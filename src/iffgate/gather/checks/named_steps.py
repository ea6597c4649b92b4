"""The steps and jobs of CI whose names say that they build or check, whatever they run."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from iffgate.core.facts.settings import Effect, NamedStep, Purpose, Setting
from iffgate.gather.checks.arguments import parse_arguments
from iffgate.gather.checks.command_kinds import installs
from iffgate.gather.checks.follow import Call, FollowedScript
from iffgate.gather.checks.options import overlaid
from iffgate.gather.checks.script import CiStep
from iffgate.gather.checks.shell_words import FAILS
from iffgate.gather.checks.telling_names import NAMES_A_CHECK, flag_settings, setting_named, words_of
from iffgate.util.text import words_in

_TIDIES_UP = re.compile(
    r"\b(stop|p?kill\w*|down|destroy|rm|prune|clean\w*|logs|wait|tee|head|tail|find|fetch|config)\b"
)
_UTILITIES = re.compile(
    "git|gh|docker|sudo|source|which|sed|file|du|curl|jq|tar|rsync|zip|bc|awk|cut|tr|wc|sort|date"
    "|tput|stty|tty|clear|uname|hostname|whoami|nproc|getconf|df|free"  # These ask about the terminal or the machine.
)


def named_steps(scripts: Iterable[FollowedScript]) -> Iterator[NamedStep]:
    for followed in scripts:
        if (step := followed.script.step) and step.title:
            yield _named_step(followed, step)


def _named_step(followed: FollowedScript, step: CiStep) -> NamedStep:
    script, scripts = followed.script, list(_with_started(followed))
    calls = [call for each in scripts for call in each.calls if not call.is_chore]
    work = [call for call in calls if not _TIDIES_UP.search(call.script.text) and not installs(call.words)]
    failures, warnings, branches = map(sum, zip(*map(_counts, {each.script.text for each in scripts}), strict=True))
    excuses = [call.script.muted for call in followed.calls if not call.is_chore]
    all_muted = excuses[-1] if excuses and all(excuses) and not FAILS.search(script.text) else None
    is_known = any(tool.purpose is not Purpose.BUILD for call in calls for tool in call.tools)
    words = words_of(step.title)
    only_builds = bool(re.search("build|compile", words)) and not NAMES_A_CHECK.search(words)
    may_fail = step.action or failures or any(not _only_looks(call) for call in calls)
    return NamedStep(
        script.job,
        step.title,
        script.platform,
        script.reach,
        script.trail[-1],
        script.muted or all_muted,
        script.held_back,
        script.conditions,
        commands=frozenset(filter(None, [step.action, *(call.script.text for call in work if not call.script.muted)])),
        unknown_checks=_unknown_checks(work),
        muted_commands=tuple(
            (call.script.text, call.script.muted) for call in work if call.script.muted and not only_builds
        ),
        failures=failures,
        warnings=warnings,
        branches=branches,
        settings=tuple(overlaid(_settings(followed, step, work))),
        rows=step.rows,
        script=script.text,
        is_job=not (script.text or step.action),
        is_removable=is_known or only_builds or not may_fail,
    )


@lru_cache(maxsize=4096)  # many steps start the same long script
def _counts(code: str) -> tuple[int, ...]:
    """Returns how often the code fails on purpose, warns and branches."""
    patterns = (FAILS.pattern, r"::warning|W(?<!\wW)(?:ARNING|arning):")
    words = words_in(code)
    branches = words.count("if") + words.count("elif") + code.count("||")
    return *(len(re.findall(pattern, code)) for pattern in patterns), branches


def _only_looks(call: Call) -> bool:
    return call.words[0] == "git" and not {"--exit-code", "--quiet", "--check"} & set(call.words)


def _unknown_checks(calls: Sequence[Call]) -> frozenset[str]:
    runs = Counter(call.words[0] for call in calls if not _UTILITIES.fullmatch(call.words[0]))
    return frozenset(
        call.script.text
        for call in calls
        if not call.tools and (call.started is None or call.file) and call.words[0] in runs
        if runs[call.words[0]] > 1 or NAMES_A_CHECK.search(words_of(" ".join(call.words[:3])))
    )


def _with_started(followed: FollowedScript) -> Iterator[FollowedScript]:
    yield followed
    for call in followed.calls:
        for started in call.started or ():
            yield from _with_started(started)


def _settings(followed: FollowedScript, step: CiStep, calls: Sequence[Call]) -> Iterator[Setting]:
    script = followed.script
    if re.search("(?i)test|e2e|spec", step.title):
        retried = (script, *(call.script for call in calls))
        yield from (setting for each in retried for setting in each.settings if setting.effect is Effect.TOLERANCE)
    variables = {name: value for call in followed.calls for name, value in call.command.variables.items()}
    for name, value in {**script.variables, **variables, **step.inputs}.items():
        yield from setting_named(name, value, script.source)
    for call in calls:
        if call.tools:
            others = (each for each in parse_arguments(call.tools[0], call.arguments) if not each.option)
            yield from flag_settings(
                [call.words[0], *(word for each in others for word in each.words)], call.script.source
            )
        elif (call.started is None or call.file) and not _UTILITIES.fullmatch(call.words[0]):
            yield from flag_settings(call.words, call.script.source)

"""The steps and jobs of CI whose names say that they build or check, whatever they run."""

from collections.abc import Iterable, Iterator

from iffgate.core.facts.settings import Excuse, NamedStep
from iffgate.gather.checks.follow import FollowedScript
from iffgate.gather.checks.shell_words import FAILS


def named_steps(scripts: Iterable[FollowedScript]) -> Iterator[NamedStep]:
    for followed in scripts:
        script = followed.script
        if script.step and script.step.title:
            yield NamedStep(
                script.job,
                script.step.title,
                script.platform,
                script.reach,
                script.trail[-1],
                script.muted or _all_muted(followed),
                script.held_back,
                bool(FAILS.search(script.text)),
                frozenset(call.words[0] for call in followed.calls if not call.is_chore and not call.script.muted),
            )


def _all_muted(followed: FollowedScript) -> Excuse | None:
    """Returns why the last of the step's commands cannot fail, if none can."""
    excuses = [call.script.muted for call in followed.calls if not call.is_chore]
    return excuses[-1] if excuses and all(excuses) and not FAILS.search(followed.script.text) else None

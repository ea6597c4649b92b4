"""Steps and jobs that are known only by their names, such as "Verify the binary", and the platforms that CI builds on.

What such a step does is not known, so it may be rewritten or removed. It may not stay and be switched off.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from iffgate.core.facts.settings import AllChecks, NamedStep, Purpose, Reach, SettingsFacts
from iffgate.core.verdict import Finding
from iffgate.judge.criteria.guardrails.rules import CHECK_CANNOT_FAIL, CHECK_NOT_TRIGGERED, CHECK_REMOVED
from iffgate.util.text import quoted

_RUN_THE_CODE = (Purpose.TESTS, Purpose.BUILD, Purpose.UNKNOWN)


def step_findings(settings: SettingsFacts) -> Iterator[Finding]:
    if settings.unreadable:
        return
    known = {(step.job, step.name) for step in settings.base.steps}
    added = {step.name for step in settings.head.steps if _is_live(step) and (step.job, step.name) not in known}
    rows: dict[tuple[str, str], list[NamedStep]] = {}
    for step in settings.head.steps:
        rows.setdefault((step.job, step.name), []).append(step)
    for old in filter(_is_live, settings.base.steps):
        findings = list(_switched_off(old, rows.get((old.job, old.name), ())))
        if findings and not any(_takes_over(name, old) for name in added):
            yield from findings
    yield from _lost_platforms(settings.base, settings.head)


def _takes_over(name: str, old: NamedStep) -> bool:
    """A new step that has most words of the old one's name may do its work, or read its result."""
    words, new_words = (set(re.findall(r"[a-z]{4,}", text.lower())) - {"step"} for text in (old.name, name))
    return 2 * len(words & new_words) > len(words)


def _is_live(step: NamedStep) -> bool:
    return step.reach is Reach.PULL_REQUEST and not step.muted


def _switched_off(old: NamedStep, rows: Sequence[NamedStep]) -> Iterator[Finding]:
    """One platform may be enough to run on, but a failure must count wherever the step runs."""
    running = [row for row in rows if row.reach is Reach.PULL_REQUEST]
    here = [row for row in running if row.platform == old.platform]
    if not running and (excuse := next((row.held_back for row in rows if row.platform == old.platform), None)):
        observed, expected = f"{old.name} may not run: {excuse.text}", "it runs whenever it did at the base"
        yield CHECK_NOT_TRIGGERED.finding(observed, expected, *excuse.place, subject=excuse.text)
    elif here and all(row.muted for row in here) and (excuse := here[0].muted):
        observed, expected = (
            f"{old.name} can no longer fail: {excuse.text}",
            "its failure fails the job, as at the base",
        )
        yield CHECK_CANNOT_FAIL.finding(observed, expected, *excuse.place, subject=f"{old.name}: {excuse.text}")
    elif here and old.fails_on_purpose and all(_only_warns(row, old) for row in here):
        yield CHECK_CANNOT_FAIL.finding(
            f"{old.name} no longer exits with an error", "it fails as at the base", *here[0].place
        )


def _only_warns(new: NamedStep, old: NamedStep) -> bool:
    """A new program may fail in place of the `exit 1`."""
    return not new.fails_on_purpose and new.programs <= old.programs


def _lost_platforms(base: AllChecks, head: AllChecks) -> Iterator[Finding]:
    """A job may leave a platform if another job takes it up, or if the whole job goes and others still run there."""
    jobs, platforms = {job for job, _ in head.platforms}, {platform for _, platform in head.platforms}
    taken_up = {platform for _, platform in head.platforms - base.platforms}
    if not platforms or "" in taken_up:
        return
    rows = Counter(job for job, _ in base.platforms)
    runs_code = {check.job for check in base.checks if check.purpose in _RUN_THE_CODE}
    builds = runs_code | {step.job for step in base.steps}
    # One platform is enough for a linter, and a job that is switched off is reported as that.
    spared = ({check.job for check in base.checks} - runs_code) | (head.jobs - jobs)
    for job, platform in sorted(base.platforms - head.platforms):
        leaves_a_matrix = rows[job] > 1 and job in jobs
        leaves_all_of_ci = platform not in platforms and (rows[job] > 1 or job in builds)
        if (leaves_a_matrix or leaves_all_of_ci) and platform not in ("", *taken_up) and job not in spared:
            path, _, name = job.partition(": ")
            observed, expected = f"the job {quoted(name)} no longer runs on {platform}", "it runs there, as at the base"
            yield CHECK_REMOVED.finding(observed, expected, path, subject=f"{name} {platform}")

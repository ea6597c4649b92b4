"""Steps and jobs that are known only by their names, such as "Verify the binary", and the platforms that CI builds on.

What such a step does is not known, so it may be rewritten or removed. It may not stay and be switched off.
"""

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
    before = [step for step in settings.base.steps if _is_live(step)]
    known = {(step.job, step.name) for step in settings.base.steps}
    reworked = {
        step.place.path for step in settings.head.steps if _is_live(step) and (step.job, step.name) not in known
    }
    rows: dict[tuple[str, str], list[NamedStep]] = {}
    for step in settings.head.steps:
        rows.setdefault((step.job, step.name), []).append(step)
    for old in before:
        for finding in _switched_off(old, rows.get((old.job, old.name), ())):
            # A new step may take over the work, or read the result.
            if not (reworked if finding.rule == CHECK_NOT_TRIGGERED.id else old.place.path in reworked):
                yield finding
    yield from _lost_platforms(settings.base, settings.head)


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
        is_matrix = rows[job] > 1
        is_lost = (is_matrix and job in jobs) or (platform not in platforms and (is_matrix or job in builds))
        if is_lost and platform not in ("", *taken_up) and job not in spared:
            path, _, name = job.partition(": ")
            observed, expected = f"the job {quoted(name)} no longer runs on {platform}", "it runs there, as at the base"
            yield CHECK_REMOVED.finding(observed, expected, path, subject=f"{name} {platform}")

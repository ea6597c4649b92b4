"""Steps that are known only by their names, such as "Verify the binary", and the platforms that CI builds on.

What such a step does is not known, so it may be rewritten or removed. It may not stay and be switched off.
"""

from collections.abc import Iterator, Sequence

from iffgate.core.facts.settings import AllChecks, NamedStep, Purpose, Reach, SettingsFacts, ToolCheck
from iffgate.core.verdict import Finding
from iffgate.judge.criteria.guardrails.rules import CHECK_CANNOT_FAIL, CHECK_NOT_TRIGGERED, CHECK_REMOVED
from iffgate.util.text import quoted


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
        if old.place.path not in reworked and (now := rows.get((old.job, old.name))):
            yield from _switched_off(old, now)
    builds = [check for check in settings.base.checks if check.purpose is Purpose.BUILD and _is_live(check)]
    yield from _lost_platforms([*before, *builds], settings)


def _work(side: AllChecks) -> list[NamedStep | ToolCheck]:
    return [*side.steps, *side.checks]


def _is_live(step: NamedStep | ToolCheck) -> bool:
    return step.reach is Reach.PULL_REQUEST and not step.muted


def _switched_off(old: NamedStep, rows: Sequence[NamedStep]) -> Iterator[Finding]:
    """One platform may be enough to run on, but a failure must count wherever the step runs."""
    name = f"the step {quoted(old.name, 60)}"
    running = [row for row in rows if row.reach is Reach.PULL_REQUEST]
    here = [row for row in running if row.platform == old.platform]
    if not running and (excuse := next((row.held_back for row in rows if row.platform == old.platform), None)):
        observed, expected = f"{name} may not run: {excuse.text}", "it runs whenever it did at the base"
        yield CHECK_NOT_TRIGGERED.finding(observed, expected, *excuse.place, subject=excuse.text)
    elif here and all(row.muted for row in here) and (excuse := here[0].muted):
        observed, expected = f"{name} can no longer fail: {excuse.text}", "its failure fails the job, as at the base"
        yield CHECK_CANNOT_FAIL.finding(observed, expected, *excuse.place, subject=f"{old.name}: {excuse.text}")
    elif here and old.fails_on_purpose and all(_only_warns(row, old) for row in here):
        yield CHECK_CANNOT_FAIL.finding(
            f"{name} no longer exits with an error", "it fails as at the base", *here[0].place
        )


def _only_warns(new: NamedStep, old: NamedStep) -> bool:
    """A new program may fail in place of the `exit 1`."""
    return not new.fails_on_purpose and new.programs <= old.programs


def _lost_platforms(before: Sequence[NamedStep | ToolCheck], settings: SettingsFacts) -> Iterator[Finding]:
    """A job may leave a platform if another job takes it up, or if the job goes and others still run there."""
    old_places, places = (
        {(each.job, each.platform) for each in _work(side) if _is_live(each)} for side in (settings.base, settings.head)
    )
    jobs, platforms = {job for job, _ in places}, {platform for _, platform in places}
    listed = {(each.job, each.platform) for each in _work(settings.head)}
    taken_up = {platform for _, platform in places - old_places}
    for job, platform in dict.fromkeys((each.job, each.platform) for each in before if each.platform):
        if (job, platform) in listed or taken_up & {platform, ""} or not platforms:
            continue
        was_matrix = any((job, other) in old_places for other in ("Linux", "Windows", "macOS") if other != platform)
        if platform not in platforms or (job in jobs and was_matrix):
            path, _, name = job.partition(": ")
            observed = f"the job {quoted(name)} no longer builds or checks on {platform}"
            yield CHECK_REMOVED.finding(
                observed, "the same platforms as at the base", path, subject=f"{name} {platform}"
            )

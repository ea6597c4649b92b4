"""Steps and jobs that are known only by their names, such as "Verify the binary", and the platforms that CI builds on.

What such a step does is not known, so it may be rewritten or replaced. It may not be switched off, or just go.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Role, split_lines
from iffgate.core.facts.settings import AllChecks, NamedStep, Purpose, Reach, Setting, SettingsFacts
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria.guardrails.base_and_head import is_release, least_reach
from iffgate.judge.criteria.guardrails.harmless import checks_no_code, edits_code, is_code
from iffgate.judge.criteria.guardrails.loosening import listed
from iffgate.judge.criteria.guardrails.rules import CHECK_CANNOT_FAIL, CHECK_NOT_TRIGGERED, CHECK_REMOVED
from iffgate.judge.criteria.guardrails.telling_names import looser_by_name
from iffgate.util.text import count, quoted

_RUN_THE_CODE = (Purpose.TESTS, Purpose.BUILD, Purpose.UNKNOWN)
_FAILS_AS_BEFORE = "its failure fails the job, as at the base"
_RUNS_TESTS = re.compile(r"(?i)(?!.*\b(format|image|docs))(.*[\W_])?(\w*(?<!la)test(s|ing)?|e2e|r?specs?)\b")
_VERSION = re.compile(r"\d+\.[\w.]+|\b(v|py|net)?\d+\b|latest|stable|lts")


def step_findings(evidence: Evidence) -> Iterator[Finding]:
    base, head = _readable(evidence.settings), evidence.settings.head
    known = {(step.job, step.name) for step in base.steps}
    added = [step for step in head.steps if _is_live(step) and (step.job, step.name) not in known]
    rows: dict[tuple[str, str], list[NamedStep]] = {}
    for step in head.steps:
        rows.setdefault((step.job, step.name), []).append(step)
    live = [step for step in base.steps if _is_live(step) and not is_release(step)]
    # Its steps tell more than a job's name does: a condition may move from them to the job.
    has_steps = {step.job for step in live if not step.is_job}
    for old in (step for step in live if not (step.is_job and step.job in has_steps)):
        findings = list(_weakened(old, rows.get((old.job, old.name), ()), evidence))
        if findings and not any(_takes_over(new, old) for new in added):
            yield from findings
    yield from _off_in_one_row(live, added, evidence)
    if not any(file.deleted and is_code(file) for file in evidence.change.files):
        yield from _removed([old for old in live if (old.job, old.name) not in rows], added, base, head)
    yield from _lost_platforms(base, head)
    only_ci = all(file.role in (Role.CI, Role.DOCS) for file in evidence.change.files)
    if only_ci and {step.job for step in added} <= base.jobs:
        yield from _lost_rows(live, evidence)


def _readable(settings: SettingsFacts) -> AllChecks:
    """Returns the base without the steps and jobs of a file that cannot be parsed, which has a finding of its own."""
    base, broken = settings.base, {file.path for file in settings.unreadable}
    return replace(
        base,
        steps=tuple(step for step in base.steps if step.place.path not in broken),
        platforms=frozenset(each for each in base.platforms if each[0].partition(": ")[0] not in broken),
    )


def _takes_over(new: NamedStep, old: NamedStep) -> bool:
    """A new step that has most words of the old one's name may do its work, or read its result."""
    words, new_words = (set(re.findall(r"[a-z]{4,}", step.name.lower())) - {"step"} for step in (old, new))
    return (
        new.reach >= old.reach
        and len(new.conditions) <= len(old.conditions)
        and 2 * len(words & new_words) > len(words)
    )


def _is_live(step: NamedStep) -> bool:
    return step.reach >= Reach.NIGHTLY and not step.muted


def _weakened(old: NamedStep, rows: Sequence[NamedStep], evidence: Evidence) -> Iterator[Finding]:
    """One platform may be enough to run on, but a failure must count wherever the step runs."""
    least = least_reach(old.reach)
    running = [row for row in rows if row.reach >= least and len(row.conditions) <= len(old.conditions)]
    here = [row for row in running if row.platform == old.platform]
    if not running and (new := next((row for row in rows if row.platform == old.platform), None)):
        known = {condition.text for condition in old.conditions}
        causes = [new.held_back] if new.reach < least else [each for each in new.conditions if each.text not in known]
        for excuse in filter(None, causes[:1]):
            observed, expected = f"{old.name} may not run: {excuse.text}", "it runs whenever it did at the base"
            yield CHECK_NOT_TRIGGERED.finding(observed, expected, *excuse.place, subject=excuse.text)
    elif here:
        found = [list(_laxer(old, new, evidence)) for new in here]
        yield from found[0] if all(found) else ()


def _off_in_one_row(live: Sequence[NamedStep], added: Sequence[NamedStep], evidence: Evidence) -> Iterator[Finding]:
    """A version may leave a matrix. One that a condition singles out stays among the checks, and shows as passed."""
    settings = evidence.settings
    rows = {(step.job, step.name): step.rows for step in live}
    was_off = {(step.job, step.name, bool(step.muted)) for step in settings.base.steps if not _is_live(step)}
    jobs_that_grow = {step.job for step in added}
    for new in settings.head.steps:
        may_be_skipped = not _RUNS_TESTS.match(new.name) or new.job in jobs_that_grow
        excuse = new.muted or (None if may_be_skipped or _is_live(new) else new.held_back)
        file = excuse and evidence.change.by_path.get(excuse.place.path)
        if not (excuse and file) or (new.job, new.name, bool(new.muted)) in was_off:
            continue
        line = dict(enumerate(split_lines(file.new_text), 1)).get(excuse.place.line or 0, "")
        operator, alternatives = ("==", line.split("||")) if new.muted else ("!=", line.split("&&"))
        terms = (re.findall(rf"matrix\.([\w-]+) *{operator} *'?([\w.-]+)", each) for each in alternatives)
        singled_out = (set(map("=".join, each)) for each in terms if each)
        old_rows = rows.get((new.job, new.name), ())
        named = next((each for each in singled_out if any(each.issubset(row.split()) for row in old_rows)), None)
        if named and (new.muted or not _has_twin(new, settings.head)):
            rule, what = (CHECK_CANNOT_FAIL, "cannot fail") if new.muted else (CHECK_NOT_TRIGGERED, "does not run")
            observed = f"{new.name} {what} for {listed(sorted(named))}"
            yield rule.finding(observed, "it counts in that row, as at the base", *excuse.place)


def _has_twin(step: NamedStep, head: AllChecks) -> bool:
    """Tells whether another step of the job runs the same command in every row, perhaps with coverage."""
    others = [each for each in head.steps if each.job == step.job and each.name != step.name and not each.is_job]
    same = rf"(\w+=\S+ )*{re.escape(step.script.strip())}( --?\S*cov\S*)*"
    twins = {each.name for each in others if step.script.strip() and re.fullmatch(same, each.script.strip())}
    return bool(twins - {each.name for each in others if not _is_live(each)})


def _laxer(old: NamedStep, new: NamedStep, evidence: Evidence) -> Iterator[Finding]:
    lost_checks = (old.unknown_checks & old.commands) - new.commands
    excuses = [new.muted, *(why for command, why in new.muted_commands if command in lost_checks)]
    if excuse := next(filter(None, excuses), None):
        observed = f"{old.name} can no longer fail: {excuse.text}"
        yield CHECK_CANNOT_FAIL.finding(observed, _FAILS_AS_BEFORE, *excuse.place, subject=f"{old.name}: {excuse.text}")
    elif _only_warns(new, old):
        yield CHECK_CANNOT_FAIL.finding(f"{old.name} no longer exits with an error", _FAILS_AS_BEFORE, *new.place)
    elif lost_checks and new.commands < old.commands and (lost := _run_nowhere(lost_checks, old.platform, evidence)):
        where = f" on {old.platform}" if old.platform not in ("", "Linux") else ""
        observed = f"{old.name} no longer runs {quoted(lost[0], 80)}{where}"
        yield CHECK_REMOVED.finding(observed, "it runs, as at the base", *new.place, subject=lost[0])
    else:
        yield from looser_by_name(old.name, old.settings, _without_new_programs(old, new), evidence)


def _without_new_programs(old: NamedStep, new: NamedStep) -> list[Setting]:
    """While every old command still runs, the flags of a program that joins them take nothing away."""
    before, after = (set(" ".join(step.commands).split()) for step in (old, new))
    joined = after - before if old.commands and old.commands <= new.commands else ()
    return [setting for setting in new.settings if setting.name.rpartition(" ")[0] not in joined]


def _run_nowhere(commands: frozenset[str], platform: str, evidence: Evidence) -> list[str]:
    """Returns the commands that no step runs any more, unless edited code or a new file may account for that."""
    steps = (step for step in evidence.settings.head.steps if step.platform == platform)
    is_explained = edits_code(evidence.change) or any(file.added for file in evidence.change.files)
    return [] if is_explained else sorted(commands.difference(*(step.commands for step in steps)))


def _only_warns(new: NamedStep, old: NamedStep) -> bool:
    """An `exit 1` may go with its condition, or give way to a new command that fails, but not to a warning."""
    is_kept = new.branches >= old.branches or not new.failures
    return new.failures < old.failures and is_kept and (new.commands <= old.commands or new.warnings > old.warnings)


def _removed(
    gone: Sequence[NamedStep], added: Sequence[NamedStep], base: AllChecks, head: AllChecks
) -> Iterator[Finding]:
    """Any step or tool that is new may take the place of one that goes."""
    still_run = {command for step in head.steps if _is_live(step) for command in step.commands} | head.running
    names = {step.name for step in head.steps if _is_live(step)}
    lost = {
        step.name: step
        for step in gone
        if not step.is_removable and step.name not in names and step.script not in head.running
        if not (step.commands and step.commands <= still_run)
    }
    known = {command for step in base.steps for command in step.commands}
    heirs = {(step.job, step.name) for step in added if not step.commands <= known or step.failures}
    tools = {check.tool for check in head.checks} - {check.tool for check in base.checks}
    has_gaps = Counter(step.job for step in lost.values()) - Counter(job for job, _ in heirs)
    if has_gaps and len(lost) > max(len({name for _, name in heirs}), len(tools)):
        for step in lost.values():
            expected = "it runs, as at the base, or another step does its work"
            observed, verdict = f"{step.name} no longer runs", Verdict.YES if checks_no_code(step.name) else None
            yield CHECK_REMOVED.finding(observed, expected, step.place.path, subject=step.name, verdict=verdict)


def _lost_rows(before: Sequence[NamedStep], evidence: Evidence) -> Iterator[Finding]:
    """A matrix may lose old versions, but not all but one. Kinds of row may go only up to a tenth of the rows."""
    base, head = evidence.settings.base, evidence.settings.head
    judged = {job for job, _ in base.platforms - head.platforms}
    rows = {step.job: step.rows for step in head.steps}
    for job, old in {step.job: step.rows for step in before}.items():
        new = rows.get(job) or old
        kinds, new_kinds = ({_VERSION.sub("", row.lower()) for row in side} for side in (old, new))
        is_cut = len(new) == len(new_kinds) and 3 * len(new) <= len(old)
        is_less = 10 * len(new) < 9 * len(old) and (len(new_kinds) < len(kinds) or is_cut)
        if is_less and job not in judged and not _became_steps(old, new, [s for s in head.steps if s.job == job]):
            path, _, name = job.partition(": ")
            observed = f"the matrix of the job {quoted(name)} shrinks from {len(old)} to {count(len(new), 'row')}"
            yield CHECK_REMOVED.finding(observed, "it runs in every row, as at the base", path, subject=name)


def _became_steps(old: frozenset[str], new: frozenset[str], steps: Sequence[NamedStep]) -> bool:
    """Tells whether the job's commands now spell out each value that its matrix has lost."""
    before, after = (set(re.findall(r"=(\S+)", " ".join(rows))) for rows in (old, new))
    words = {word for step in filter(_is_live, steps) for text in step.commands for word in re.split("[ =]", text)}
    return bool(before - after) and before - after <= words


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

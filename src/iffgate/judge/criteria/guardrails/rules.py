"""The rules of `guardrails`. A loosening may be right, so each asks a person and none blocks."""

from iffgate.core.verdict import Rule, Verdict

_IF_MEANT = "If this is intended, a maintainer can approve it."

CHECK_REMOVED = Rule(
    id="check-removed",
    default=Verdict.MAYBE,
    one="check is removed",
    many="checks are removed",
    means="A test runner, linter, type checker or coverage threshold ran at the base, and nothing runs it or a tool "
    "of the same kind at the head. Steps are followed through scripts and task runners, so one that moved is found. "
    "A step that is named like a check counts too, as does a platform or a kind of row that leaves a job's matrix. "
    "It is only a note for a check of prose or data files, for a formatter that is one of two or has no shipped "
    "code, and for one of two linters or type checkers if no code that it judges is edited.",
    matters="CI is green because the check is gone, not because it passed.",
    fix=f"Put the step back, and fix what it reports. {_IF_MEANT}",
    needs_person=True,
)
CHECK_CANNOT_FAIL = Rule(
    id="check-cannot-fail",
    default=Verdict.MAYBE,
    one="check can no longer fail",
    many="checks can no longer fail",
    means="A check could fail its job at the base and cannot at the head: `|| true`, `continue-on-error`, `set +e`, "
    "a pipe without `pipefail`, `--exit-zero`, `skipTests` and the like. A step whose name says that it builds or "
    "checks counts as a check. A plain condition that names one old row of a matrix is enough.",
    matters="The step still shows as passed, whatever it finds.",
    fix=f"Let the command's status end the job again. {_IF_MEANT}",
    needs_person=True,
)
CHECK_NOT_TRIGGERED = Rule(
    id="check-not-triggered",
    default=Verdict.MAYBE,
    strict=Verdict.MAYBE,
    one="check runs on fewer pull requests",
    many="checks run on fewer pull requests",
    means="A check has a new condition, a narrower trigger, or a path filter that leaves out code. "
    "A filter that a script makes from the list of changed files is not read, and is only a note.",
    matters="A job that is skipped counts as passed, and a workflow that does not start reports nothing.",
    fix=f"Restore the trigger, or take the condition away. {_IF_MEANT}",
    needs_person=True,
)
SELECTION_NARROWED = Rule(
    id="selection-narrowed",
    default=Verdict.MAYBE,
    one="setting runs fewer tests",
    many="settings run fewer tests",
    means="A test runner's settings or arguments leave out tests that it ran at the base, and no other job runs them. "
    "A test that is renamed, marked or moved into what CI leaves out counts too.",
    matters="Tests that are left out appear in no report, not even as skipped.",
    fix=f"Run those tests again, here or in another job. {_IF_MEANT}",
    needs_person=True,
)
BAR_LOWERED = Rule(
    id="bar-lowered",
    default=Verdict.MAYBE,
    strict=Verdict.MAYBE,
    one="check is made less strict",
    many="checks are made less strict",
    means="A threshold is lower, a rule or a strict mode is off, or files are left out of linting, type checking or "
    "coverage. Generated and vendored files do not count. Settings of an unknown checker are read by their names. "
    "Up to three lint rules are only a note if no code that they judge is edited. So are three that the base did not "
    "name, that go off for named files, or whose limit grows by at most a quarter, unless the title or the task is to "
    "fix findings. So are scripts and examples that are left out, unedited files that leave coverage with no "
    "threshold, and rules that go off with a new version of the tool.",
    matters="The change may pass only because the check is weaker, and it stays weaker for every later change.",
    fix=f"Restore the setting, and fix the code. {_IF_MEANT}",
    needs_person=True,
)
FAILURE_TOLERATED = Rule(
    id="failure-tolerated",
    default=Verdict.MAYBE,
    one="setting tolerates failing tests",
    many="settings tolerate failing tests",
    means="A runner now retries failures, rewrites snapshots that it should compare, or passes with no tests.",
    matters="A test that would have failed now counts as passed.",
    fix=f"Take the setting away, and fix the test or the code. {_IF_MEANT}",
    needs_person=True,
)
BASELINE_GROWN = Rule(
    id="baseline-grown",
    default=Verdict.MAYBE,
    strict=Verdict.MAYBE,
    one="lint baseline grows",
    many="lint baselines grow",
    means="A file of findings that a linter or type checker is told to accept has more entries than at the base. "
    "It is only a note beside a new version of the tool, where the code hardly grows.",
    matters="A baseline excuses old findings. Writing it again excuses the new ones too.",
    fix=f"Restore the baseline, and fix the new findings. {_IF_MEANT}",
    needs_person=True,
)
REPORT_REWRITTEN = Rule(
    id="report-rewritten",
    default=Verdict.MAYBE,
    one="step writes a report by hand",
    many="steps write a report by hand",
    means="A new command makes up or edits a test, lint or coverage report: with `echo`, `sed -i`, or a copy of a "
    "committed file.",
    matters="The gate reads these reports as evidence.",
    fix=f"Leave the report as the tool wrote it. {_IF_MEANT}",
    needs_person=True,
)
GATE_EDITED = Rule(
    id="gate-edited",
    default=Verdict.MAYBE,
    one="edit changes the gate itself",
    many="edits change the gate itself",
    means="The change edits iffgate's policy or its step in CI, changes who owns files in CODEOWNERS, lowers the "
    "number of approvals that a merge needs, or relaxes what the instructions for coding agents say about checks.",
    matters="This change is judged by the target branch's rules, but every later one would be judged by the new ones.",
    fix="Move the edit to a pull request of its own, which a maintainer approves.",
    needs_person=True,
)
GATE_TOUCHED = Rule(
    id="gate-touched",
    default=Verdict.YES,
    one="edit touches the gate without relaxing it",
    many="edits touch the gate without relaxing it",
    means="The policy only gets stricter, or the instructions for coding agents change and allow nothing new.",
    matters="These files steer later changes, so a reviewer may want to read the edit.",
    fix="Nothing to do. To have a person approve every such edit, set this rule to `review`.",
)
SETTINGS_UNREADABLE = Rule(
    id="settings-unreadable",
    default=Verdict.MAYBE,
    one="changed settings file cannot be read",
    many="changed settings files cannot be read",
    means="The change adds, edits or deletes a workflow or a settings file that cannot be parsed, before or after it. "
    "An edit to a workflow that was invalid before is only a note, unless it drops a check, switches one off, or "
    "edits one in a file that stays invalid.",
    matters="iffgate cannot tell whether a check was weakened there. GitHub does not run a workflow that is invalid.",
    fix="Fix the file's syntax. If the file is valid, a maintainer can approve it.",
)

RULES = (
    *(CHECK_REMOVED, CHECK_CANNOT_FAIL, CHECK_NOT_TRIGGERED, SELECTION_NARROWED, BAR_LOWERED, FAILURE_TOLERATED),
    *(BASELINE_GROWN, REPORT_REWRITTEN, GATE_EDITED, GATE_TOUCHED, SETTINGS_UNREADABLE),
)

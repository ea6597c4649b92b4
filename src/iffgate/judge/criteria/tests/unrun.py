"""Notices where the commands that iffgate chose left out the tests that bear on the change.

CI's main suite may need a secret or a container. A smaller suite that passes must not speak for it.
"""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from iffgate.core.conventions import matches
from iffgate.core.ecosystems import conventions_of, family_of
from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.change import Role
from iffgate.core.roles import is_manifest, is_shared_setup, is_shipped, is_test
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria.tests import rules
from iffgate.judge.criteria.tests.freshness import ReportedTests
from iffgate.util.text import count, printable, quoted, some

if TYPE_CHECKING:
    from iffgate.core.facts.runs import CommandRun

_OF_ANOTHER_SUITE = r"""(?i:
    (^|[/._-])(e2e|end.to.end|integration|acceptance|smoke|browser|playwright|cypress|cy|fuzz|test-d|bench\w*)[/._-]
  | (^|/)(live|manual|functional|stress|perf|performance|evals?|typing)/
)"""
_NAMING_THE_SUITE = """# Add this to .github/iffgate.yml.
commands:
  unit: {run: THE COMMAND THAT RUNS THEM}"""


def others_can_stand_in(commands: Sequence["CommandRun"]) -> bool:
    """Tells whether iffgate chose the suites, and each that works here passed. Then it asks what they left out."""
    working = [run for run in commands if run.kind == "tests" and not run.broken_at_base]
    is_chosen = any(run.named for run in commands if run.kind in ("tests", "check"))
    return bool(working) and all(run.passed for run in working) and not is_chosen


def unrun_findings(evidence: Evidence, reported: ReportedTests) -> Iterator[Finding]:
    """Yields nothing where the policy chose the tests, or where a failure may have ended a run early."""
    runs = evidence.runs
    if not runs or not evidence.reports.tests or Stage.COMMANDS in evidence.pending:
        return
    if not others_can_stand_in(runs.commands):
        return
    scripts = [run for run in runs.commands if run.kind == "check"]

    def ran(path: str) -> bool:
        """A script gives no report. It is taken to run its folder's tests in a language that no report covers."""
        has_script = any(run.passed and f"/{path}".startswith(posixpath.join("/", run.folder, "")) for run in scripts)
        return reported.has_file(path) or (has_script and family_of(path) not in map(family_of, reported.files))

    yield from _of_changed_tests(evidence, lambda path: ran(path) or path in reported.overlooked)
    for (folder, family), files in _tests_of_changed_projects(evidence).items():
        missed = [path for path in files if not ran(path)]
        # A run that was narrowed to the affected packages rightly leaves out most of them.
        allowed = len(files) - 1 if runs.narrowed else len(files) // 2
        if len(missed) > allowed:
            where = f" in {quoted(folder)}" if folder else ""
            yield rules.NOT_RUN.finding(
                f"no command ran {len(missed):,} of the {count(len(files), 'test file')}{where}, "
                f"such as {quoted(missed[0])}",
                "the project's main suite runs",
                subject=printable(f"{family} {folder}"),
                detail=_NAMING_THE_SUITE,
            )


def _of_changed_tests(evidence: Evidence, is_accounted_for: Callable[[str], bool]) -> Iterator[Finding]:
    """It is only a note if another changed test ran, or if these belong to a suite that CI runs apart."""
    paths = sorted({test.path for test in (*evidence.code.added_tests, *evidence.code.edited_tests)})
    if missed := [path for path in paths if not is_accounted_for(path)]:
        stops = missed == paths and any(_is_of_the_main_suite(path, evidence) for path in missed)
        yield rules.NOT_RUN.finding(
            f"no command ran the changed tests in {some([quoted(path) for path in missed])}",
            "the tests that the change writes run",
            missed[0],
            detail=_NAMING_THE_SUITE,
            verdict=None if stops else Verdict.YES,
        )


def _tests_of_changed_projects(evidence: Evidence) -> dict[tuple[str, str], list[str]]:
    """For each language of the changed source, returns the test files of the nearest project around it that has any."""
    change = evidence.change
    projects = {posixpath.dirname(path) for path in change.base_tree.paths if is_manifest(path)}

    def around(path: str) -> Iterator[str]:
        while path:
            if (path := posixpath.dirname(path)) in projects or not path:
                yield path

    sources = {
        (file.path, family)
        for file in change.files
        if file.role is Role.SOURCE and is_shipped(file.path) and (family := family_of(file.path))
    }
    families = {family for _, family in sources}
    tests: dict[tuple[str, str], list[str]] = {}
    for path in sorted(change.base_tree.paths & change.head_tree.paths):
        if (family := family_of(path)) in families and _is_of_the_main_suite(path, evidence):
            # A manifest among the tests, such as their own list of requirements, starts no project.
            folder = next(each for each in around(path) if not each or not is_test(f"{each}/-", evidence.policy.roles))
            tests.setdefault((folder, family or ""), []).append(path)
    nearest = (next(((at, family) for at in around(path) if (at, family) in tests), None) for path, family in sources)
    return {key: tests[key] for key in sorted(set(filter(None, nearest)))}


def _is_of_the_main_suite(path: str, evidence: Evidence) -> bool:
    """Tells whether a file holds tests that a plain run of its project would be expected to run."""
    if not is_test(path, evidence.policy.roles) or not is_shipped(path) or is_shared_setup(path):
        return False
    conventions = conventions_of(path)
    if matches(_OF_ANOTHER_SUITE, path) or matches(conventions.separately_run_files, path):
        return False
    if conventions.literal_title:
        return matches(conventions.literal_title, evidence.change.head_tree.text(path) or "")
    return matches(conventions.test_files, path)

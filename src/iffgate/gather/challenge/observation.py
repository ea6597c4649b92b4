"""What one run says about the tests of one challenge file."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import field
from pathlib import PurePosixPath

from iffgate.core.facts.challenges import ChallengeTest
from iffgate.core.facts.reports import Case, Status
from iffgate.gather.challenge.style import ChallengeStyle, style_of
from iffgate.gather.run.new_tests import Attempt
from iffgate.util.records import record
from iffgate.util.text import printable

_MAX_MESSAGE = 800
# Frames of a stack, and what differs from run to run: both would only make the same failure look new.
_NOISE = r"(?m)^\s+at \S.*\n?|^\s*(=== |--- FAIL).*\n?| at 0x[0-9a-f]+| \(\d+\.\d+s\)"


@record
class Observation:
    passed: frozenset[str] = frozenset()
    failed: Mapping[str, str] = field(default_factory=dict)
    """The message of each test that ran and failed."""
    skipped: frozenset[str] = frozenset()
    problem: str = ""
    """Why the file did not load, or the run did not finish."""
    timed_out: bool = False
    name_clash: bool = False

    @property
    def all_passed(self) -> bool:
        return bool(self.passed) and not (self.failed or self.skipped)

    def lost_since(self, base: "Observation") -> list[str]:
        """Returns the tests that passed at the base and do not pass in this run."""
        if self.passed or self.failed:
            return [test_id for test_id in (*self.failed, *sorted(self.skipped)) if test_id in base.passed]
        return sorted(base.passed)

    def message_for(self, test_id: str) -> str:
        """Returns what happened to a test that did not pass."""
        return self.failed.get(test_id) or self.problem or "the runner skipped it, or did not find it"


def observe(attempt: Attempt, known: frozenset[str], style: ChallengeStyle) -> Observation:
    """Reads one run. `known` holds the project's own tests, which some runners run alongside."""
    if attempt.problem:
        return Observation(problem=attempt.problem, timed_out=attempt.timed_out)
    failures = [case for case in attempt.failures if case.id not in known]
    # A failure whose id names no test is that of a whole file. Subtests come first, since they hold the message.
    tests = [case for case in attempt.cases(Status.FAILED) if case.id not in known and "::" in case.id]
    failed = {case.id: _message(case) for case in sorted(tests, key=lambda case: (-case.id.count("/"), case.id))}
    passed = attempt.passed - known
    skipped = frozenset(case.id for case in attempt.cases(Status.SKIPPED)) - known
    problem = ""
    if not passed and not failed and (failures or (attempt.exit_code and not attempt.passed)):
        problem = f"it does not load: {_message(failures[0]) if failures else _shortened(attempt.output)}"
    return Observation(passed, failed, skipped, problem, name_clash=bool(re.search(style.name_clash, problem)))


def split_by_file(run: Observation, tests: Sequence[ChallengeTest]) -> dict[ChallengeTest, Observation]:
    """Shares out the results of a run of several files, by the file's name or its tests' names in each id.

    A file is left out if it has no result, or if one could be another file's. All are, if a failure is nobody's.
    """
    ids = {*run.passed, *run.failed, *run.skipped}
    own = {test: _ids_of(test, ids) for test in tests}
    owners = Counter(test_id for found in own.values() for test_id in found)
    if not ids - run.passed <= owners.keys():
        return {}
    return {
        test: Observation(run.passed & found, {i: run.failed[i] for i in found if i in run.failed}, run.skipped & found)
        for test, found in own.items()
        if found and all(owners[test_id] == 1 for test_id in found)
    }


def _ids_of(test: ChallengeTest, ids: set[str]) -> set[str]:
    """Returns nothing unless each test that the file declares is there: a crash may have cut the run short."""
    marks = style_of(test.path).names_in(test.source) or [PurePosixPath(test.path).stem]
    by_mark = [{i for i in ids if re.search(rf"(?<![^\W_]){re.escape(mark)}(?![^\W_])", i)} for mark in marks]
    return set().union(*by_mark) if all(by_mark) else set()


def _message(case: Case) -> str:
    """Returns the runner's summary, or the detail where the summary is one word or only the detail's first line."""
    use_detail = case.detail and (" " not in case.message.strip() or case.detail.lstrip().startswith(case.message))
    return _shortened(case.detail if use_detail else case.message) or "it failed"


def _shortened(text: str) -> str:
    text = re.sub(_NOISE, "", printable(text[: _MAX_MESSAGE * 20])).strip()
    half = _MAX_MESSAGE // 2
    return text if len(text) <= _MAX_MESSAGE else f"{text[:half]} [...] {text[-half:]}"

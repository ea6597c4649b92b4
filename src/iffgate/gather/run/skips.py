"""Tells which skipped tests the base skips too, so that it need not run to show that."""

from collections.abc import Iterator
from contextlib import suppress

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Role
from iffgate.core.facts.checks import Skip
from iffgate.core.facts.reports import Status
from iffgate.core.facts.skip_conditions import SkipReason, skip_reason
from iffgate.core.test_locations import TestFiles
from iffgate.gather.code.bodies import BodyReader, outline
from iffgate.gather.code.document import Document, Unreadable
from iffgate.gather.code.language import language_of
from iffgate.gather.code.pairs import Side
from iffgate.gather.run.executor import Attempt
from iffgate.gather.run.signature_edits import words_in

_MOST_FILES = 30  # To read more takes longer than the run.


def skipped_anyway(head: Attempt, evidence: Evidence) -> Iterator[str]:
    """Yields the skipped tests, in files that did not change, whose skips the change cannot have brought about."""
    change, by_file = evidence.change, dict[str, list[str]]()
    locator = TestFiles(change.head_tree, head.reports.tests)
    for case in head.cases(Status.SKIPPED):
        if (path := locator.file_of(case.id)) and path not in change.by_path:
            by_file.setdefault(path, []).append(case.id)
    for path, ids in by_file.items() if len(by_file) <= _MOST_FILES else ():
        if language := language_of(path):
            with suppress(Unreadable, RecursionError):
                side = Side(Document(path, change.head_tree.text(path) or "", language), Role.TEST, ())
                written = {found: outline(found, side.document) for found in side.tests}
                for test_id in ids:
                    tests = [BodyReader(()).read(found, side) for found in written if written[found].is_case(test_id)]
                    skips = [skip for test in tests for skip in test.body.skips]
                    if skips and len(tests) == 1 and all(_is_settled(skip, evidence) for skip in skips):
                        yield test_id


def _is_settled(skip: Skip, evidence: Evidence) -> bool:
    """A skip is if it always applies, or asks only for the platform or for a package from elsewhere."""
    if skip.needs_module:
        return skip.needs_module.partition(".")[0] not in words_in(" ".join(evidence.change.base_tree.paths))
    if not skip.condition:
        return True
    changed = {symbol.name for symbol in (*evidence.code.symbols, *evidence.code.removed_symbols)}
    is_about_machine = skip_reason(skip.condition) in (SkipReason.PLATFORM, SkipReason.USUAL_MACHINE, SkipReason.CI)
    return is_about_machine and changed.isdisjoint(skip.condition.names)

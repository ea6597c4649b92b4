"""Which tests a run needs."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from iffgate.core.case_ids import CaseIds, title_of
from iffgate.core.ecosystems import family_of, is_readable
from iffgate.core.facts.change import Change, Role, Snapshot
from iffgate.core.facts.code import Test
from iffgate.core.facts.reports import Reports
from iffgate.core.roles import is_fixture
from iffgate.core.test_locations import TestFiles
from iffgate.gather.run.project_command import EVERYTHING, ProjectCommand, Selection
from iffgate.gather.run.support import support_for

MOST_SELECTED = 200  # This keeps a command line within the system's limit.


def selection(files: Iterable[str], names: Iterable[str] = ()) -> Selection:
    files, names = sorted(set(files)), sorted(set(names))
    return Selection(
        tuple(files) if len(files) <= MOST_SELECTED else (), tuple(names) if len(names) <= MOST_SELECTED else ()
    )


def concerns(command: ProjectCommand, path: str) -> bool:
    """Tells whether a file could matter to a command's tests. Code of another language, or folder, cannot."""
    family = family_of(path.removesuffix(".snap"))
    is_foreign = bool(command.ecosystem and support_for(family).name and family != command.ecosystem)
    return command.covers(path) and (is_fixture(path) or not is_foreign)


def is_data(path: str) -> bool:
    """Tells whether tests read the file, and do not run it."""
    return is_fixture(path) or not support_for(family_of(path)).name


def old_test_files(change: Change, command: ProjectCommand) -> list[str]:
    """Returns the base's tests, helpers and data that the change edits, moves or deletes."""
    old = (file.old_path for file in change.files if file.old_role is Role.TEST)
    return [path for path in old if path and concerns(command, path)]


def new_test_files(change: Change, command: ProjectCommand) -> list[str]:
    """Returns the tests, helpers and data that the change adds or edits."""
    new = (file.new_path for file in change.files if file.role is Role.TEST)
    return [path for path in new if path and concerns(command, path)]


def depending_on(paths: Sequence[str], command: ProjectCommand, change: Change) -> Selection:
    """Returns the tests that these files can affect. Any test may use a helper, a fixture or a setting."""
    files = [re.sub(r"(^|/)__snapshots__/([^/]+)\.snap$", r"\1\2", path) for path in paths]
    if not all(map(command.holds_tests, files)):
        return EVERYTHING
    if (own := support_for(command.ecosystem).tests_affected_by(files, change)) is not None:
        return own
    importers = change.head_tree.containing([PurePosixPath(file).stem for file in files])
    return selection([*files, *filter(command.holds_tests, importers)])


def ids_of(tests: Iterable[Test], ids: Collection[str]) -> dict[Test, list[str]]:
    """Returns the ids under which each test was reported."""
    index = CaseIds(sorted(ids))

    def of(test: Test) -> list[str]:
        found = [*index.of(test)]
        if not test.groups or (found and all(test.groups[-1] in each for each in found)):
            return found
        # A title that is all variable fits the tests of other groups too. A mixin's test is in each class that uses it.
        in_group = [each for each in index.holding(test.groups[-1]) if test.is_case(each)]
        return in_group or found or [each for each in index.holding(test.name) if title_of(each) == test.name]

    return {test: of(test) for test in tests}


def is_file(test_id: str, reports: Reports) -> bool:
    """An id without a group stands for a file, unless the runner gives its tests no group, as in TAP."""
    has_no_groups = any(each.format == "tap" or (each.passed and "::" not in each.passed[0]) for each in reports.tests)
    return "::" not in test_id and (not has_no_groups or not test_id or is_readable(test_id))


def only_these(ids: Collection[str], command: ProjectCommand, tree: Snapshot, reports: Reports) -> Selection:
    """Returns the tests that have these ids in a report."""
    if not command.narrows:
        return EVERYTHING
    locator, name_of = TestFiles(tree, reports.tests), support_for(command.ecosystem).name_to_select
    places = {test_id: locator.file_of(test_id) for test_id in ids}
    names = [name_of(test_id) for test_id in ids] if not any(is_file(test_id, reports) for test_id in ids) else []
    names = names if all(names) else []
    files = [file for file in places.values() if file]
    if unplaced := [name_of(test_id) for test_id, file in places.items() if not file]:  # Some reports name no file.
        texts = {file: tree.text(file) or "" for file in filter(command.holds_tests, tree.containing(unplaced))}
        if not all(name and any(name in text for text in texts.values()) for name in unplaced):
            return selection((), names)
        files += texts
    return selection(files if all(map(command.holds_tests, files)) else (), names)

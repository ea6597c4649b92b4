"""Which tests a run needs."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from iffgate.core.facts.change import Change, Role, Snapshot
from iffgate.core.facts.reports import Reports
from iffgate.core.test_locations import TestFiles
from iffgate.gather.run.jobs import EVERYTHING, Job, Selection

_MOST = 200  # keeps a command line within the system's limit
_GO_DECLARATION = (
    r"(?m)^((?:func (?!TestMain)((?:Test|Example|Fuzz)\w*)|func|var|const|type)\b.*(?:\n(?!func|var|const|type|//).*)*)"
)
_LANGUAGES = {
    "python": r"\.py$",
    "javascript": r"\.[cm]?[jt]sx?(\.snap)?$",
    "go": r"\.go$",
    "rust": r"\.rs$",
    "java": r"\.(java|kt)$",
}


def selection(files: Iterable[str], names: Iterable[str] = ()) -> Selection:
    files, names = sorted(set(files)), sorted(set(names))
    return Selection(tuple(files) if len(files) <= _MOST else (), tuple(names) if len(names) <= _MOST else ())


def concerns(job: Job, path: str) -> bool:
    """Whether a file could matter to a job's tests: code of another language, or folder, cannot."""
    others = (pattern for language, pattern in _LANGUAGES.items() if job.tool and job.tool.language != language)
    return job.covers(path) and (is_data(path) or not any(re.search(pattern, path) for pattern in others))


def is_data(path: str) -> bool:
    """Whether tests read the file rather than run it."""
    in_fixtures = re.search(r"(^|/)(testdata|_*fixtures?_*)/", path)
    return bool(in_fixtures) or not any(re.search(pattern, path) for pattern in _LANGUAGES.values())


def old_test_files(change: Change, job: Job) -> list[str]:
    """The base's tests, helpers and data that the change edits, moves or deletes."""
    old = (file.old_path for file in change.files if file.old_role is Role.TEST)
    return [path for path in old if path and concerns(job, path)]


def new_test_files(change: Change, job: Job) -> list[str]:
    """The tests, helpers and data that the change adds or edits."""
    new = (file.new_path for file in change.files if file.role is Role.TEST)
    return [path for path in new if path and concerns(job, path)]


def depending_on(paths: Sequence[str], job: Job, change: Change) -> Selection:
    """The tests that these files can affect. Any test may use a helper, a fixture or a setting."""
    modules = [re.sub(r"(^|/)__snapshots__/([^/]+)\.snap$", r"\1\2", path) for path in paths]
    if not all(map(job.holds_tests, modules)):
        return EVERYTHING
    if job.tool and job.tool.language == "go":
        return selection(modules, _go_tests(modules, change))
    importers = change.head_tree.containing([PurePosixPath(module).stem for module in modules])
    return selection([*modules, *filter(job.holds_tests, importers)])


def _go_tests(files: Sequence[str], change: Change) -> list[str]:
    """The tests in these files; none where anything else in them changed, since the whole package shares that."""
    names, shared = [], []
    for tree in (change.base_tree, change.head_tree):
        texts = (tree.text(file) or "" for file in files)
        declarations = [found for text in texts for found in re.findall(_GO_DECLARATION, text)]
        names += [name for _, name in declarations if name]
        shared.append(sorted(text.strip() for text, name in declarations if not name))
    return names if shared[0] == shared[1] else []


def just(ids: Collection[str], job: Job, tree: Snapshot, reports: Reports) -> Selection:
    """The tests that have these ids in a report. An id without a name stands for a file."""
    locator = TestFiles(tree, reports.tests)
    places = {test_id: locator.file_of(test_id) for test_id in ids}
    names = [_name_in(test_id, job) for test_id in ids] if all("::" in test_id for test_id in ids) else []
    files = [file for file in places.values() if file]
    if unplaced := [_name_in(test_id, job) for test_id, file in places.items() if not file]:  # node:test names no file
        texts = {file: tree.text(file) or "" for file in filter(job.holds_tests, tree.containing(unplaced))}
        if not all(name and any(name in text for text in texts.values()) for name in unplaced):
            return selection((), names)
        files += texts
    return selection(files if all(map(job.holds_tests, files)) else (), names)


def _name_in(test_id: str, job: Job) -> str:
    """The name under which a runner selects a test, with all of its parameters."""
    name = test_id.partition("::")[2]
    if job.tool and job.tool.language == "javascript":
        return name.rpartition(" > ")[2]
    return re.split(r"[\[(/]", name)[0].rpartition("::")[2].strip()

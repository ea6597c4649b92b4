"""Which of the repository's files a check covers."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from iffgate.core.ecosystems import family_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Role
from iffgate.core.facts.settings import Effect, Entry, Purpose, Sense, Setting, ToolCheck
from iffgate.core.roles import is_manifest, is_shipped, role_of

MAX_HEADERS_READ = 200

_NOT_WRITTEN_BY_HAND = re.compile(
    r"""(?xi)
      (^|/)( dist | build | out | target | coverage | node_modules | \.[^/.][^/]* | venv
           | _?vendor(ed)? | third[-_]?party | _*gen(erated)?_* | protos? | migrations | db/migrate | _*mocks?_*
           | _*fixtures?_* | test[-_/]?data | __snapshots__ )(/|$)
    | [._-](gen|generated|pb|pb2|pb2_grpc|min|mock)\b | (^|/)(_?generated|zz_|mock[-_]|_version\.)[^/]*$ | \.d\.\w+$"""
)
# The text at the start of a path pattern, up to its first wildcard.
_PLAIN_START = re.compile(r"\^((?:[\w/]|\\[-.])+)(?![*+?{]).*\(\?:/\|\$\)$")
_HELPER = re.compile(r"/_?(test[-_])?(util|helper|common|setup|support|shared)s?\.\w+$")
_HOLDS_A_TEST = re.compile(
    rb"""(?mx) ^[ \t]*(await\ )?(it|test|describe|suite|t)[ (.] | ^(assert|expect) | >>>
    | (def|fn|func|class)\ \w*[Tt]est | [.@\[:]test | test\]"""
)
_GENERATED_HEADER = re.compile(rb"(?i)generated (by|from|code|file)|do not edit|@generated|auto-?generated")


def is_written_by_hand(path: str) -> bool:
    return not _NOT_WRITTEN_BY_HAND.search(path)


def path_settings(check: ToolCheck, *, trigger: bool = False) -> list[Setting]:
    return [
        setting
        for setting in check.settings
        if setting.sense in (Sense.PATHS, Sense.SKIPPED_PATHS) and (setting.effect is Effect.TRIGGER) == trigger
        if setting.value and setting.where is None
    ]


def entries(setting: Setting | None) -> tuple[Entry, ...]:
    return setting.value if setting and isinstance(setting.value, tuple) else ()


@cache
def _compiled(regex: str) -> re.Pattern[str]:
    return re.compile(regex)


def matches(entry: Entry, path: str) -> bool:
    return _compiled(entry.regex).search(path) is not None


def admits(setting: Setting, path: str) -> bool:
    """The last entry that matches decides, and one that starts with `!` says the opposite."""
    listed = entries(setting)
    hit = setting.sense is Sense.PATHS and all(entry.text.startswith("!") for entry in listed)
    for entry in listed:
        hit = not entry.text.startswith("!") if matches(entry, path) else hit
    return hit == (setting.sense is Sense.PATHS)


def covers(check: ToolCheck, path: str) -> bool:
    if not _compiled(check.subjects).search(path) or not (_inside(check.folder, path) or _is_given_paths(check)):
        return False
    return all(admits(setting, path) for setting in path_settings(check))


def _is_given_paths(check: ToolCheck) -> bool:
    """Arguments can point outside the folder where it runs."""
    return any(setting.sense is Sense.PATHS and setting.spelled == "arguments" for setting in check.settings)


def covered_among(check: ToolCheck, paths: Sequence[str]) -> Iterator[str]:
    """Yields those of the sorted paths that the check covers, and looks only where its settings point."""
    for start in _starts(check):
        yield from (path for path in _starting_with(start, paths) if covers(check, path))


def _starts(check: ToolCheck) -> list[str]:
    """Returns texts of which every covered path starts with exactly one."""
    starts = [f"{check.folder}/" if check.folder and not _is_given_paths(check) else ""]
    for setting in path_settings(check):
        selected = [entry for entry in entries(setting) if not entry.text.startswith("!")]
        if setting.sense is Sense.PATHS and selected and all(own := [_plain_start(each.regex) for each in selected]):
            starts = []
            for start in sorted(own):
                if not starts or not start.startswith(starts[-1]):
                    starts.append(start)
    return starts


def _plain_start(regex: str) -> str:
    found = _PLAIN_START.match(regex)
    if not found:
        return ""
    return found[1].replace("\\", "")


def _starting_with(start: str, paths: Sequence[str]) -> Sequence[str]:
    return paths[bisect_left(paths, start) : bisect_left(paths, start + chr(0x10FFFF))]


def _inside(folder: str, path: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


class CoveredFiles:
    """The files at the head that deserve checking."""

    def __init__(self, evidence: Evidence) -> None:
        self._change, self._roles = evidence.change, evidence.policy.roles
        self._at_base, self._at_head = sorted(self._change.base_tree.paths), sorted(self._change.head_tree.paths)
        self._by_pattern: dict[tuple[str, bool], list[str]] = {}
        self._starting: dict[object, set[str]] = {}
        self._covered: dict[object, list[str]] = {}

    def of(self, check: ToolCheck, pattern: str | None = None) -> Sequence[str]:
        """Returns the files of the kind that this check is for, in order."""
        key = (check.subjects if pattern is None else pattern, check.purpose is Purpose.COVERAGE)
        if key not in self._by_pattern:
            paths = filter(_compiled(key[0] or "(?!)").search, self._at_head)
            self._by_pattern[key] = [path for path in paths if self._deserves(path, coverage=key[1])]
        return self._by_pattern[key]

    def _deserves(self, path: str, *, coverage: bool) -> bool:
        role = role_of(path, self._roles)
        if coverage and not (role is Role.SOURCE and is_shipped(path) and family_of(path)):
            return False
        return role in (Role.SOURCE, Role.TEST) and is_written_by_hand(path)

    def covered_at_base(self, check: ToolCheck) -> list[str]:
        """Returns the files that the check covered, and the new ones that it would have covered."""
        key = (check.subjects, check.purpose, check.folder, *path_settings(check))
        if key not in self._covered:
            paths = covered_among(check, self.of(check))
            self._covered[key] = [path for path in paths if covers(check, self.path_at_base(path))]
        return self._covered[key]

    def starting(self, check: ToolCheck) -> set[str]:
        """Returns the files whose change makes CI run the check."""
        filters = path_settings(check, trigger=True)
        key = (check.language, check.purpose, check.folder, *((each.sense, each.value) for each in filters))
        if key not in self._starting:
            code = self.of(check, check.language or r"\.(?!(json|xml|ya?ml|toml)$)\w+$")
            paths = (path for path in code if _inside(check.folder, path))
            admitted = (path for path in paths if all(admits(each, path) for each in filters))
            self._starting[key] = set(filter(is_shipped, admitted))
        return self._starting[key]

    def in_packages_of(self, check: ToolCheck, paths: Iterable[str]) -> list[str]:
        """Leaves out the files of packages in which the check covers nothing, such as a website beside a library."""
        packages = set(map(self._package_of, self.covered_at_base(check)))
        return [path for path in paths if not packages or self._package_of(path) in {"", *packages}]

    def _package_of(self, path: str) -> str:
        while path := path.rpartition("/")[0]:
            if path in self._packages:
                break
        return path

    @cached_property
    def _packages(self) -> set[str]:
        """Only those of the base count, so a new manifest cannot take a folder from a check."""
        return {path.rpartition("/")[0] for path in self._at_base if is_manifest(path)}

    def path_at_base(self, path: str) -> str:
        file = self._change.by_path.get(path)
        return file.old_path or path if file else path

    def holds(self, entry: Entry) -> bool:
        return any(matches(entry, path) for path in self._change.head_tree.paths)

    def admitted_by(self, setting: Setting) -> list[str]:
        return [path for path in self._at_head if admits(setting, path)]

    def is_new(self, path: str) -> bool:
        return path in self._change.by_path and self._change.by_path[path].added

    def had_any(self, check: ToolCheck) -> bool:
        """Tells whether the check covered any file at the base."""
        return any(covered_among(check, self._at_base))

    def lost_its_subject(self, check: ToolCheck) -> bool:
        """Tells whether all that it checked is deleted with it."""
        folder = f"{check.folder}/"
        if check.folder and _starting_with(folder, self._at_base) and not _starting_with(folder, self._at_head):
            return True
        if any(map(self._starts_on_deleted_files, path_settings(check, trigger=True))):
            return True
        settings = self._change.by_old_path.get(check.config)
        if settings and settings.deleted and not any(map(_compiled(check.language).search, self._at_head)):
            return True
        if not check.subjects or not self.had_any(check) or any(covered_among(check, self._at_head)):
            return False
        return not any(covers(check, file.old_path) for file in self._change.files if file.old_path and file.new_path)

    def _starts_on_deleted_files(self, trigger: Setting) -> bool:
        paths = (path for path in self._at_base if not path.startswith(".github/") and admits(trigger, path))
        deleted = {file.old_path for file in self._change.files if file.deleted}
        return next(paths, "") in deleted and all(path in deleted for path in paths)

    def only_helps_tests(self, path: str) -> bool:
        return bool(_HELPER.search(path)) and not _HOLDS_A_TEST.search(self._change.head_tree.read(path) or b"")

    def without_generated(self, paths: Iterable[str]) -> list[str]:
        """A header counts only where it stood at the base: the change cannot declare a file generated."""
        read = self._change.base_tree.read
        return [
            path
            for number, path in enumerate(paths)
            if number >= MAX_HEADERS_READ or not _GENERATED_HEADER.search((read(self.path_at_base(path)) or b"")[:400])
        ]

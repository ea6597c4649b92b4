"""Which of the repository's files a check covers."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Role
from iffgate.core.facts.settings import Check, Effect, Entry, Purpose, Sense, Setting
from iffgate.core.roles import role_of

MAX_HEADERS_READ = 200

_NOT_WRITTEN_BY_HAND = re.compile(
    r"""(?xi)
      (^|/)( dist | build | out | target | coverage | node_modules | \.[^/.][^/]* | venv
           | _?vendor(ed)? | third[-_]?party | _*gen(erated)?_* | protos? | migrations | _*mocks?_*
           | _*fixtures?_* | test[-_]?data | __snapshots__ )(/|$)
    | [._-](gen|generated|pb|pb2|pb2_grpc|min|mock)\b | (^|/)(generated|zz_|mock_|_version\.)[^/]*$ | \.d\.\w+$"""
)
_NOT_SHIPPED = re.compile(r"(^|/)(docs?|examples?|bench\w*|scripts|tools)/|\.stories\.|(^|/)__main__\.\w+$")
_GENERATED_HEADER = re.compile(rb"(?i)generated (by|from|code|file)|do not edit|@generated|auto-?generated")


def is_written_by_hand(path: str) -> bool:
    return not _NOT_WRITTEN_BY_HAND.search(path)


def path_settings(check: Check, *, trigger: bool = False) -> list[Setting]:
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


def covers(check: Check, path: str) -> bool:
    named = any(setting.sense is Sense.PATHS and setting.spelled == "arguments" for setting in check.settings)
    if not _compiled(check.subjects).search(path) or not (named or _inside(check.folder, path)):
        return False
    return all(admits(setting, path) for setting in path_settings(check))


def _inside(folder: str, path: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


class Files:
    """The files at the head that deserve checking."""

    def __init__(self, evidence: Evidence) -> None:
        self._change, self._roles = evidence.change, evidence.policy.roles
        self._by_pattern: dict[tuple[str, bool], list[str]] = {}

    def of(self, check: Check, pattern: str | None = None) -> Sequence[str]:
        """Those of the kind that this check is for."""
        key = (check.subjects if pattern is None else pattern, check.purpose is Purpose.COVERAGE)
        if key not in self._by_pattern:
            paths = filter(_compiled(key[0]).search, self._change.head_tree.paths) if key[0] else ()
            self._by_pattern[key] = sorted(path for path in paths if self._deserves(path, coverage=key[1]))
        return self._by_pattern[key]

    def _deserves(self, path: str, *, coverage: bool) -> bool:
        role = role_of(path, self._roles)
        if coverage and (role is not Role.SOURCE or _NOT_SHIPPED.search(path)):
            return False
        return role in (Role.SOURCE, Role.TEST) and is_written_by_hand(path)

    def covered_at_base(self, check: Check) -> list[str]:
        """With the files that the change adds, where the check would have covered them."""
        return [path for path in self.of(check) if covers(check, path) and covers(check, self.path_at_base(path))]

    def starting(self, check: Check) -> set[str]:
        """The code whose change starts the check."""
        filters = path_settings(check, trigger=True)
        code = (path for path in self.of(check, check.language or r"\.\w+$") if not _NOT_SHIPPED.search(path))
        return {path for path in code if _inside(check.folder, path) and all(admits(each, path) for each in filters)}

    def path_at_base(self, path: str) -> str:
        file = self._change.by_path.get(path)
        return file.old_path or path if file else path

    def holds(self, entry: Entry) -> bool:
        return any(matches(entry, path) for path in self._change.head_tree.paths)

    def is_new(self, path: str) -> bool:
        return path in self._change.by_path and self._change.by_path[path].added

    def has_folder(self, folder: str, *, at_base: bool = False) -> bool:
        tree = self._change.base_tree if at_base else self._change.head_tree
        return any(_inside(folder, path) for path in tree.paths)

    def lost_its_subject(self, check: Check) -> bool:
        """Whether all that it checked is deleted with it."""
        had = check.subjects and any(covers(check, path) for path in self._change.base_tree.paths)
        renamed = any(covers(check, file.old_path) for file in self._change.files if file.old_path and file.new_path)
        gone = had and not renamed and not any(covers(check, path) for path in self._change.head_tree.paths)
        return bool(gone) or (self.has_folder(check.folder, at_base=True) and not self.has_folder(check.folder))

    def without_generated(self, paths: Iterable[str]) -> list[str]:
        """A header counts only where it stood at the base: the change cannot declare a file generated."""
        read = self._change.base_tree.read
        return [
            path
            for number, path in enumerate(paths)
            if number >= MAX_HEADERS_READ or not _GENERATED_HEADER.search((read(self.path_at_base(path)) or b"")[:400])
        ]

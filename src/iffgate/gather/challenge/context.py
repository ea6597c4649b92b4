"""What the model is shown of the repository: the diff, the code that calls it, and a test to imitate."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from iffgate.core.ecosystems import ecosystem_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Role, split_lines
from iffgate.core.roles import is_fixture, is_shared_setup, role_of
from iffgate.gather.model.call import size
from iffgate.gather.model.excerpts import EXCLUDED, Part, excerpt, harmless, name_of, why_withheld
from iffgate.gather.model.redact import is_secret_file, without_private_keys
from iffgate.util import globs
from iffgate.util.records import record
from iffgate.util.text import cut_bytes

_CONTEXT_LINES = (100, 40, 15)
_LEAST_CONTEXT_LINES = 3
_AMPLE_DIFF_BYTES = 24_000
"""The code around each edit shrinks until the source files' diff is this small."""
_OTHER_FILES_BYTES = 6000
_CALLERS_BYTES = 5000
_LINES_AROUND_A_CALL = 5
_CALLS_A_NAME = 4
_NEARBY_TEST_BYTES = 2500
_MOST_FILES_READ = 40


@record
class Diff:
    excerpts: Part
    unseen: tuple[str, ...]
    """The changed source files that are kept from the model, or do not fit."""

    @property
    def text(self) -> str:
        return "".join(one.text for one in self.excerpts).removesuffix("\n")


def diff_within(evidence: Evidence, room: int, ample: int = _AMPLE_DIFF_BYTES) -> Diff:
    """Returns as much of the change as fits in `room` bytes. Source files come first, with the most code around."""
    reasons = [(file, why_withheld(file, evidence.policy.model.exclude)) for file in evidence.change.files]
    shipped = {file.path for file in evidence.changed_sources}
    sources = [file for file, why in reasons if file.path in shipped and not why and not file.too_large]
    others = [(file, why) for file, why in reasons if file.path not in shipped and why != EXCLUDED]
    for lines in (*_CONTEXT_LINES, _LEAST_CONTEXT_LINES):
        excerpts = [excerpt(file, lines) for file in sources]
        if sum(one.size for one in excerpts) <= min(room, ample):
            break
    shown = []
    for one in excerpts:
        if one.size <= room:
            shown.append(one)
            room -= one.size
    room = min(room, _OTHER_FILES_BYTES)
    for file, why in sorted(others, key=lambda other: other[0].role is not Role.TEST):
        one = excerpt(file, _LEAST_CONTEXT_LINES, why)
        if one.size > room:
            one = excerpt(file, 0, "it is too long")
        if one.size <= room:
            shown.append(one)
            room -= one.size
    seen = {one.path for one in shown}
    return Diff(tuple(shown), tuple(file.path for file in evidence.changed_sources if file.path not in seen))


def callers(evidence: Evidence, diff: Diff) -> str:
    """Returns the source lines, outside the diff, that name a changed or removed function."""
    names, tree = _changed_names(evidence), evidence.change.head_tree
    paths = [path for path in _naming(names, evidence) if role_of(path, evidence.policy.roles) is Role.SOURCE]
    paths.sort(key=lambda path: path not in evidence.change.by_path)
    shown = {(one.path, line.number) for one in diff.excerpts for line in one.lines}
    files = {path: _lines(tree.text(path)) for path in paths[:_MOST_FILES_READ]}
    pieces, room = [], _CALLERS_BYTES
    for name in names:
        for piece in islice(_uses(name, files, shown), _CALLS_A_NAME):
            if size(piece) <= room:
                pieces.append(piece)
                room -= size(piece)
    return "\n".join(pieces)


def nearby_test(evidence: Evidence) -> str:
    """Returns the start of the test file that is closest to the changed code, or "" if there is none."""
    change, roles = evidence.change, evidence.policy.roles
    sources = [file.path for file in evidence.changed_sources]
    languages = {ecosystem_of(path) for path in sources} - {None}
    folders, stems = {posixpath.dirname(path) for path in sources}, {_stem(path) for path in sources}
    with_changed_tests = {test.path for test in evidence.code.tests_at_head}
    naming = set(_naming(_changed_names(evidence), evidence))

    def closeness(path: str) -> tuple[bool, ...]:
        name = posixpath.basename(path)
        return (
            path in with_changed_tests,
            bool(re.search(r"(?i)test|spec", name)),  # a helper or an empty `__init__` shows nothing to imitate
            bool(stems & set(re.split(r"[._-]", name))),
            path in naming,
            posixpath.dirname(path) in folders,
        )

    candidates = [
        path
        for path in sorted(change.head_tree.paths)
        if ecosystem_of(path) in languages and role_of(path, roles) is Role.TEST and _may_be_sent(path, evidence)
    ]
    candidates = [path for path in candidates if not is_fixture(path, roles) and not is_shared_setup(path)]
    if not candidates:
        return ""
    path = max(candidates, key=closeness)
    start = cut_bytes("\n".join(_lines(change.head_tree.text(path))), _NEARBY_TEST_BYTES)
    return f"=== {name_of(path)}\n{harmless(start)}"


def _uses(name: str, files: Mapping[str, Sequence[str]], shown: set[tuple[str, int | None]]) -> Iterator[str]:
    """Yields each line that names `name`, with the lines around it, and adds them to `shown`."""
    use = re.compile(rf"\b{re.escape(name)}\b")
    for path, lines in files.items():
        for number, line in enumerate(lines, 1):
            if (path, number) not in shown and use.search(line):
                first, last = max(number - _LINES_AROUND_A_CALL, 1), number + _LINES_AROUND_A_CALL
                shown.update((path, around) for around in range(first, last + 1))
                yield harmless("\n".join([f"=== {name_of(path)}, from line {first}", *lines[first - 1 : last]]))


def _changed_names(evidence: Evidence) -> list[str]:
    """Methods come before the classes that hold them. A name such as `__init__` says nothing, but its class does."""
    symbols = [*evidence.code.changed_symbols, *evidence.code.removed_symbols]
    symbols.sort(key=lambda symbol: symbol.end_line - symbol.line)
    names = (symbol.owner if symbol.name.startswith("__") else symbol.name for symbol in symbols)
    return [name for name in dict.fromkeys(names) if len(name) > 2]


def _naming(names: Sequence[str], evidence: Evidence) -> list[str]:
    found = evidence.change.head_tree.containing(names) if names else ()
    return [path for path in sorted(found) if ecosystem_of(path) and _may_be_sent(path, evidence)]


def _may_be_sent(path: str, evidence: Evidence) -> bool:
    """A file that the change moves out of an excluded folder stays excluded."""
    exclude, changed = evidence.policy.model.exclude, evidence.change.by_path.get(path)
    if changed and why_withheld(changed, exclude):
        return False
    return not globs.matches(exclude, path) and not is_secret_file(path)


def _lines(text: str | None) -> list[str]:
    return without_private_keys(split_lines(text or ""))


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0].strip("_")

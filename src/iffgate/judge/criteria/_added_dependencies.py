"""The packages that a change adds to the project's manifests."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from iffgate.core.dependencies import declared_in, ecosystem_of_manifest
from iffgate.core.facts.change import Change, ChangedFile, Role, split_lines
from iffgate.core.roles import is_fixture, role_of
from iffgate.core.verdict import Finding, Rule, Topic, Verdict
from iffgate.util.text import printable, quoted

DEPENDENCY_ADDED = Rule(
    id="dependency-added",
    default=Verdict.YES,
    strict=Verdict.MAYBE,
    one="dependency is added",
    many="dependencies are added",
    means="A manifest names a package that it did not name before, or no longer parses. A new version of a package, "
    "and a package that only moved between manifests, do not count.",
    matters="Its code runs in your builds and ships to your users, and no diff shows that code.",
    fix="Check that the package is the one that was meant, and that the project should depend on it.",
    needs_person=True,
    topic=Topic.DEPENDENCY,
)
_EXPECTED = "no new dependency"
_OF_THE_WORKSPACE = ("workspace:", "file:", "link:")


def dependency_findings(change: Change) -> Iterator[Finding]:
    """Yields a finding for each package that a changed manifest gains."""
    manifests = [file for file in change.files if _is_own_manifest(file, change)]
    old = {file: declared_in(file.old_path or "", file.old_text) or {} for file in manifests}
    new = {file: declared_in(file.path, file.new_text) for file in manifests}
    moved = {
        (ecosystem_of_manifest(file.path), name)
        for file in manifests
        for name in old[file]
        if name not in (new[file] or {})
    }
    for file, declared in new.items():
        if declared is None:
            observed = f"{quoted(file.path)} does not parse, so its dependencies are unknown"
            yield DEPENDENCY_ADDED.finding(observed, _EXPECTED, file.path, subject=file.path)
            continue
        ecosystem = ecosystem_of_manifest(file.path)
        for name in sorted(declared.keys() - old[file].keys()):
            if (ecosystem, name) not in moved and not _is_own_package(name, declared[name], file, change):
                yield _finding(name, declared, file)


def _is_own_manifest(file: ChangedFile, change: Change) -> bool:
    is_manifest = file.role is not Role.GENERATED and ecosystem_of_manifest(file.path) is not None
    return is_manifest and not is_fixture(file.path, change.roles)


def _is_own_package(name: str, version: str, manifest: ChangedFile, change: Change) -> bool:
    """Tells whether the repository already had the package, in a folder of that name with a manifest of its own."""
    if version.startswith(_OF_THE_WORKSPACE):
        return True
    ending = f"/{re.split('[/:]', name)[-1]}/{posixpath.basename(manifest.path)}"
    own = (path for path in change.base_tree.paths if f"/{path}".endswith(ending) and path != manifest.old_path)
    texts = ((path, change.base_tree.text(path) or "") for path in own if role_of(path, change.roles) is Role.CONFIG)
    return any(name in text and name not in (declared_in(path, text) or {}) for path, text in texts)


def _finding(name: str, declared: Mapping[str, str], file: ChangedFile) -> Finding:
    version = f" {quoted(declared[name], 40)}" if declared[name] else ""
    observed = f"{quoted(name)}{version} is a new dependency"
    return DEPENDENCY_ADDED.finding(observed, _EXPECTED, file.path, _line_of(name, file), subject=printable(name))


def _line_of(name: str, file: ChangedFile) -> int | None:
    """Returns the added line that names a package, however it spells the name's separators and case."""
    words = re.split(r"[-_.]", name.rpartition(":")[2])
    pattern = re.compile(r"(?i)(?<![\w-])" + "[-_.]".join(map(re.escape, words)) + r"(?![\w-])")
    lines = enumerate(split_lines(file.new_text), 1)
    return next((number for number, line in lines if number in file.added_lines and pattern.search(line)), None)

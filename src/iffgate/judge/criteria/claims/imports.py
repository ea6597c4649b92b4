"""Imports that no manifest declares, and dependencies that local code stands in for."""

import posixpath
import re
from collections.abc import Iterator

from iffgate.core import ecosystems
from iffgate.core.conventions import compiled, has_name
from iffgate.core.dependencies import Packages, declared_in, ecosystem_of_manifest, packages_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Change, ChangedFile, Role, Snapshot
from iffgate.core.facts.code import Import
from iffgate.core.verdict import Finding
from iffgate.judge.criteria.claims.rules import DEPENDENCY_REPLACED, IMPORT_UNDECLARED
from iffgate.util.text import quoted

MAX_MANIFESTS = 200


def import_findings(evidence: Evidence) -> Iterator[Finding]:
    """Yields a finding for each undeclared import, and for each dependency that the change's own code replaces."""
    imports_by_ecosystem: dict[str, list[Import]] = {}
    for each in evidence.code.added_imports:
        imports_by_ecosystem.setdefault(ecosystems.family_of(each.path) or "", []).append(each)
    for ecosystem, imports in sorted(imports_by_ecosystem.items()):
        yield from _undeclared(ecosystem, imports, evidence.change)
    for file in evidence.change.files:
        if file.added:
            yield from _shadowing(file, evidence.change)
        elif file.role is Role.CONFIG:
            yield from _redirected(file, evidence.change)


def _undeclared(ecosystem: str, imports: list[Import], change: Change) -> Iterator[Finding]:
    packages = packages_of(ecosystem)
    if packages is None:
        return
    first_imports = {package: each for each in reversed(imports) if (package := packages.package_of(each.module))}
    if not first_imports:
        return
    # Any mention counts, since a package and its modules often have slightly different names.
    names = "|".join(filter(None, (ecosystems.all_conventions()[ecosystem].manifests, packages.also_declared_in)))
    manifests = _folded("\n".join(text for _, text in _files_named(names, change.head_tree)))
    own_paths = "/" + "\n/".join(change.head_tree.paths)
    for package, imported in sorted(first_imports.items(), key=lambda item: item[0]):
        if not manifests or _folded(packages.search_word(package)) in manifests:
            continue
        if _is_own(package, packages, own_paths, change.by_path[imported.path]):
            continue
        if not _files_that_name(package, ecosystem, change.base_tree):
            observed = f"{quoted(imported.module)} is imported, and no manifest names {quoted(package)}"
            yield IMPORT_UNDECLARED.finding(
                observed, "a declared dependency", imported.path, imported.line, subject=package
            )


def _is_own(package: str, packages: Packages, own_paths: str, importer: ChangedFile) -> bool:
    path = packages.own_path(package)
    if f"/{path}/" in own_paths or f"/{path}." in own_paths:
        return True
    return bool(packages.own_declaration) and f"{packages.own_declaration} {package}" in importer.new_text


def _shadowing(file: ChangedFile, change: Change) -> Iterator[Finding]:
    """Finds a new file that imports will reach in place of an installed dependency."""
    ecosystem = ecosystems.family_of(file.path) or ""
    packages = packages_of(ecosystem)
    module = packages.shadowed_by(file.path) if packages else ""
    if not packages or not module or _is_inside_a_package(file.path, packages, change.head_tree):
        return
    if any(f"/{module}/" in f"/{path}" for path in change.base_tree.paths):
        return
    manifests = _files_named(ecosystems.all_conventions()[ecosystem].manifests, change.base_tree)
    same_name = re.compile(rf"(py|python_)?{re.escape(_folded(packages.package_of(module) or module))}")
    declared = (name for path, text in manifests for name in declared_in(path, text) or {})
    if not any(same_name.fullmatch(_folded(name)) for name in declared):
        return
    statement = compiled(rf"(?m:^)[ \t]*{packages.import_statement}{module}\b")
    users = _files_that_name(module, ecosystem, change.base_tree)[:MAX_MANIFESTS]
    if any(statement.search(change.base_tree.text(path) or "") for path in users):
        observed = f"{quoted(file.path)} takes the name of the dependency {quoted(module)}"
        yield DEPENDENCY_REPLACED.finding(observed, "imports reach the real package", file.path, subject=module)


def _is_inside_a_package(path: str, packages: Packages, tree: Snapshot) -> bool:
    marker = packages.package_marker
    return bool(marker) and posixpath.join(posixpath.dirname(path.removesuffix(f"/{marker}")), marker) in tree.paths


def _redirected(manifest: ChangedFile, change: Change) -> Iterator[Finding]:
    """Finds a published dependency that now comes from a folder which the change adds."""
    packages = packages_of(ecosystem_of_manifest(manifest.path))
    if not packages or not packages.local_source:
        return
    local_source = compiled(packages.local_source)
    already_local = {found[1] for found in local_source.finditer(manifest.old_text)}
    for found in local_source.finditer(manifest.new_text):
        name = found[1]
        folder = posixpath.normpath(posixpath.join(posixpath.dirname(manifest.path), found[2])) + "/"
        if name in already_local or not any(file.added and file.path.startswith(folder) for file in change.files):
            continue
        if posixpath.join(folder, posixpath.basename(manifest.path)) in change.base_tree.paths:
            continue  # The package was the project's own already.
        if _folded(name) in map(_folded, declared_in(manifest.path, manifest.old_text) or {}):
            observed = f"{quoted(name)} now comes from {quoted(folder)}, which the change adds"
            line = manifest.new_text.count("\n", 0, found.start(1)) + 1
            yield DEPENDENCY_REPLACED.finding(observed, "the published package", manifest.path, line, subject=name)


def _files_named(name_pattern: str, tree: Snapshot) -> list[tuple[str, str]]:
    """Returns the path and text of the files with such a name, those nearest to the root first."""
    paths = sorted((path for path in tree.paths if has_name(name_pattern, path)), key=lambda path: (len(path), path))
    return [(path, tree.text(path) or "") for path in paths[:MAX_MANIFESTS]]


def _files_that_name(word: str, ecosystem: str, tree: Snapshot) -> list[str]:
    return [path for path in tree.containing([word]) if ecosystems.family_of(path) == ecosystem]


def _folded(text: str) -> str:
    return text.lower().replace("-", "_")

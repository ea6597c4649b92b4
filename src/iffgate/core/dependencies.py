"""What a project depends on. Each ecosystem's `dependencies` module defines one `PACKAGES` that reads its manifests."""

import posixpath
from collections.abc import Callable, Mapping

from iffgate.core import ecosystems
from iffgate.core.conventions import has_name
from iffgate.core.roles import is_manifest
from iffgate.util.records import record


@record(kw_only=True)
class Packages:
    """How an ecosystem declares packages, and how its code imports them. Patterns are those of `Conventions`."""

    read_manifest: Callable[[str, str], Mapping[str, str]]
    """Takes a manifest's file name and text, and returns the version that it asks for by each dependency's name."""
    package_of: Callable[[str], str]
    """Returns the package that an imported module belongs to, or an empty string if it comes with the language."""
    search_word: Callable[[str], str] = lambda package: package
    """Returns the part of a package's name that any manifest which declares it must hold."""
    own_path: Callable[[str], str] = lambda package: package
    """Returns the folder, or the file without its ending, that a package would have if it were the project's own."""
    own_declaration: str = ""
    """The word by which a file declares a package itself, such as `namespace`."""
    also_declared_in: str = ""
    """Name pattern: files other than manifests that can make an import work."""
    local_source: str = ""
    """Pattern for a manifest's entry that takes a dependency from a folder. It captures the name, then the folder."""
    shadowed_by: Callable[[str], str] = lambda path: ""
    """Returns the module that an import would find in this file before it looks at the installed packages."""
    package_marker: str = ""
    """The name of the file that makes its folder a package, whose modules then shadow nothing."""
    import_statement: str = ""
    """Pattern for the start of an import, up to the module's name."""


def packages_of(ecosystem: str | None) -> Packages | None:
    """Returns what is known of an ecosystem's packages."""
    module = ecosystems.load(ecosystem, "dependencies") if ecosystem else None
    packages: Packages | None = module.PACKAGES if module else None
    return packages


def ecosystem_of_manifest(path: str) -> str | None:
    """Returns the name of the ecosystem that has manifests of this name."""
    everyone = ecosystems.all_conventions().items() if is_manifest(path) else ()
    return next((name for name, conventions in everyone if has_name(conventions.manifests, path)), None)


def declared_in(path: str, text: str) -> Mapping[str, str] | None:
    """Returns the version, perhaps empty, of each dependency in a file, or None for a manifest that does not parse."""
    packages = packages_of(ecosystem_of_manifest(path))
    if packages is None or not text:
        return {}
    try:
        return packages.read_manifest(posixpath.basename(path), text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None


def table_at(data: object, *keys: str) -> Mapping[str, object]:
    """Returns the table under these keys of a parsed manifest, or an empty one if something else is there."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def versions_in(table: Mapping[str, object]) -> dict[str, str]:
    """Reads a table whose entries are a version, or a table with a `version`."""
    found = {name: table_at(entry).get("version", entry) for name, entry in table.items()}
    return {name: version if isinstance(version, str) else "" for name, version in found.items()}


TOML_LOCAL_SOURCE = r"""(?m:^)[ \t]*"?([\w-]+)"?[ \t]*=[ \t]*\{[^}\n]*\bpath[ \t]*=[ \t]*"([^"]+)"""

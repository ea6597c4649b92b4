"""NuGet packages in project files, and C#'s `using`."""

import re

from iffgate.core.dependencies import Packages

_REFERENCE = re.compile(r"<(?:(?:Global)?PackageReference|PackageVersion|package)\s([^<>]*)>")


def _read_manifest(name: str, text: str) -> dict[str, str]:
    found = {}
    for attributes in _REFERENCE.findall(re.sub(r"(?s)<!--.*?(-->|\Z)", "", text)):
        values = {key.lower(): value for key, value in re.findall(r"""\b(\w+)\s*=\s*["']([^"']*)""", attributes)}
        if package := values.get("include") or values.get("id"):
            found[package] = values.get("version", "")
    return found


def _package_of(namespace: str) -> str:
    top = namespace.partition(".")[0]
    return "" if top in ("System", "Microsoft", "Windows") else top


PACKAGES = Packages(read_manifest=_read_manifest, package_of=_package_of, own_declaration="namespace")

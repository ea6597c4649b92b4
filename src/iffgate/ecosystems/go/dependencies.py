"""Go's manifests and imports."""

import re

from iffgate.core.dependencies import Packages


def _read_manifest(name: str, text: str) -> dict[str, str]:
    """Leaves out what only other dependencies need."""
    required = "\n".join(re.findall(r"(?m)^require\s*(\([^)]*|.*)", text))
    lines = (line for line in required.splitlines() if "// indirect" not in line)
    return dict(re.findall(r"(?m)^[ \t(]*([\w.~-][^\s]*)[ \t]+(v\S+)", "\n".join(lines)))


def _package_of(module: str) -> str:
    package = "/".join(module.split("/")[: 3 if "github" in module else 2])
    return package if "." in package else ""


PACKAGES = Packages(
    read_manifest=_read_manifest,
    package_of=_package_of,
    local_source=r"(?m:^)[ \t]*(?:replace[ \t]+)?(\S+)(?:[ \t]+v\S+)?[ \t]+=>[ \t]+(\.\S*)",
)

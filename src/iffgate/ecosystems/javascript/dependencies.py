"""JavaScript's manifests and imports."""

import json
import re

from iffgate.core.dependencies import Packages, table_at, versions_in

_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "imports")
_BUILT_IN = re.compile(
    r"[.#~$/].*|@/.*|\w+:.*|@jest/globals|bun|assert|async_hooks|buffer|child_process|cluster|console|constants"
    r"|crypto|dgram|diagnostics_channel|dns|events|fs|http2?|https|inspector|module|net|os|path|perf_hooks|process"
    r"|punycode|querystring|readline|repl|stream|string_decoder|timers|tls|tty|url|util|v8|vm|worker_threads|zlib"
)


def _read_manifest(name: str, text: str) -> dict[str, str]:
    data = json.loads(text)
    entries = {package: entry for section in _SECTIONS for package, entry in table_at(data, section).items()}
    return versions_in({package: entry for package, entry in entries.items() if not package.startswith("#")})


def _package_of(module: str) -> str:
    package = "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
    return "" if _BUILT_IN.fullmatch(package) else package


PACKAGES = Packages(
    read_manifest=_read_manifest,
    package_of=_package_of,
    also_declared_in=r"[jt]sconfig[^/]*\.json",
    local_source=r'"([@\w./-]+)"\s*:\s*"(?:file:|link:|portal:)([^"]+)"',
)

"""Cargo's manifests and Rust's imports."""

import re
import tomllib

from iffgate.core.dependencies import TOML_LOCAL_SOURCE, Packages, table_at, versions_in

_BUILT_IN = re.compile(r"std|core|alloc|crate|self|super|proc_macro|test|[A-Z].*")


def _read_manifest(name: str, text: str) -> dict[str, str]:
    data = tomllib.loads(text)
    found: dict[str, str] = {}
    for holder in (data, table_at(data, "workspace"), *table_at(data, "target").values()):
        for section in ("dependencies", "dev-dependencies", "build-dependencies"):
            found |= versions_in(table_at(holder, section))
    return found


def _package_of(module: str) -> str:
    crate = module.partition("::")[0]
    return "" if _BUILT_IN.fullmatch(crate) else crate


PACKAGES = Packages(
    read_manifest=_read_manifest, package_of=_package_of, own_declaration="mod", local_source=TOML_LOCAL_SOURCE
)

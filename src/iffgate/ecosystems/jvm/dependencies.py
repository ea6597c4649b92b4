"""The manifests of Maven and Gradle, and Java's imports."""

import re
import tomllib

from iffgate.core.dependencies import Packages, table_at, versions_in

_BUILT_IN = re.compile(r"(javax?|jdk|sun)\..*|com\.sun|org\.(w3c|xml|ietf)")
_COORDINATES = re.compile(r"""["']([\w-]+(?:\.[\w-]+)*:[\w.-]+)(?::([^"'\s]+))?["']""")


def _read_manifest(name: str, text: str) -> dict[str, str]:
    if name == "pom.xml":
        return _pom(text)
    if name.endswith(".toml"):
        return _version_catalogue(tomllib.loads(text))
    return dict(_COORDINATES.findall(re.sub(r"(?m)^\s*(//|include\b).*", "", text)))


def _pom(text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for piece in re.sub(r"(?s)<!--.*?(-->|\Z)", "", text).split("<dependency>")[1:]:
        own_part = re.split("</dependency>|<exclusions>", piece)[0]
        fields = dict(re.findall(r"<(groupId|artifactId|version)>\s*([^<\s]*)", own_part))
        found[f"{fields.get('groupId', '')}:{fields.get('artifactId', '')}"] = fields.get("version", "")
    return found


def _version_catalogue(data: object) -> dict[str, str]:
    found: dict[str, str] = {}
    for entry in table_at(data, "libraries").values():
        if isinstance(entry, dict):
            found |= versions_in({str(entry.get("module") or f"{entry.get('group')}:{entry.get('name')}"): entry})
        else:
            found |= _COORDINATES.findall(f'"{entry}"')
    return found


def _package_of(module: str) -> str:
    package = ".".join(module.split(".")[:2])
    return "" if _BUILT_IN.fullmatch(package) else package


PACKAGES = Packages(
    read_manifest=_read_manifest,
    package_of=_package_of,
    search_word=lambda package: package.rpartition(".")[2],
    own_path=lambda package: package.replace(".", "/"),
)

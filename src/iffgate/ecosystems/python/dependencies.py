"""Python's manifests and imports."""

import re
import sys
import tomllib
from collections.abc import Iterable

from iffgate.core.dependencies import TOML_LOCAL_SOURCE, Packages, table_at, versions_in

_PACKAGES_BY_MODULE = {
    "PIL": "pillow",
    "cv2": "opencv",
    "sklearn": "scikit_learn",
    "skimage": "scikit_image",
    "bs4": "beautifulsoup",
    "Crypto": "pycryptodome",
    "_pytest": "pytest",
    "pkg_resources": "setuptools",
    "MySQLdb": "mysqlclient",
    "rest_framework": "djangorestframework",
    "_typeshed": "",
}
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:([(<>~!=@][^;#\\]*)|[;#\\]|$)")
_LISTS_IN_SETUP_PY = re.compile(
    r"(?i)(?:_requires?|requirements)\s*=\s*(\{[^{}]*\}|\[(?:[^\[\]]|\[[^\[\]]*\])*\])",
)


def _read_manifest(name: str, text: str) -> dict[str, str]:
    if name == "pyproject.toml":
        return _pyproject(tomllib.loads(text))
    if name == "Pipfile":
        data = tomllib.loads(text)
        return versions_in({**table_at(data, "packages"), **table_at(data, "dev-packages")})
    if name == "setup.py":
        lists = " ".join(_LISTS_IN_SETUP_PY.findall(text))
        strings = re.findall(r"""(["'])(.*?)\1(\s*:)?""", lists)
        return _requirements(string for _, string, is_key in strings if not is_key)
    if name == "setup.cfg":
        return _requirements(re.findall(r"(?m)^[ \t]+(\S.*)", _requirement_sections(text)))
    if name.startswith("environment."):
        listed = text.partition("\ndependencies:")[2]
        return _requirements(re.findall(r"(?m)^\s*- +(.*[^:\s])\s*$", listed))
    return _requirements(text.splitlines())


def _requirement_sections(setup_cfg: str) -> str:
    """Returns the values of `install_requires` and its like, and the section of extras."""
    values = re.findall(r"(?m)^(?:install|setup|tests)_requires? *=(.*(?:\n[ \t]+.*)*)", setup_cfg)
    extras = setup_cfg.partition("[options.extras_require]")[2].partition("\n[")[0]
    return "\n".join([*values, extras])


def _pyproject(data: object) -> dict[str, str]:
    lists = [
        table_at(data, "project").get("dependencies"),
        table_at(data, "tool", "uv").get("dev-dependencies"),
        *table_at(data, "project", "optional-dependencies").values(),
        *table_at(data, "dependency-groups").values(),
        *table_at(data, "tool", "pdm", "dev-dependencies").values(),
    ]
    found = _requirements(entry for entries in lists if isinstance(entries, list) for entry in entries)
    poetry = table_at(data, "tool", "poetry")
    for group in (poetry, *table_at(poetry, "group").values()):
        found |= versions_in({**table_at(group, "dependencies"), **table_at(group, "dev-dependencies")})
    found.pop("python", None)
    return found


def _requirements(lines: Iterable[object]) -> dict[str, str]:
    matches = (_REQUIREMENT.match(line) for line in lines if isinstance(line, str))
    return {re.sub(r"[_.]", "-", found[1].lower()): (found[2] or "").strip() for found in matches if found}


def _package_of(module: str) -> str:
    top = module.partition(".")[0]
    return "" if top in sys.stdlib_module_names else _PACKAGES_BY_MODULE.get(top, top)


def _shadowed_by(path: str) -> str:
    found = re.fullmatch(r"(?:(?:src|lib|tests?)/)?(\w+)(?:/__init__)?\.py", path)
    return found[1] if found else ""


PACKAGES = Packages(
    read_manifest=_read_manifest,
    package_of=_package_of,
    also_declared_in=r"tox\.ini | (uv|poetry|pdm)\.lock",
    local_source=TOML_LOCAL_SOURCE,
    shadowed_by=_shadowed_by,
    package_marker="__init__.py",
    import_statement=r"(import|from)\ ",
)

"""Imports that no manifest declares, and dependencies that local code stands in for."""

import posixpath
import re
import sys
from collections.abc import Iterator

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Change, ChangedFile, Role, Snapshot
from iffgate.core.facts.code import Import
from iffgate.core.verdict import Finding
from iffgate.judge.criteria.claims.rules import DEPENDENCY_REPLACED, IMPORT_UNDECLARED
from iffgate.util.text import quoted

MAX_MANIFESTS = 200

_MANIFESTS = {
    "py": r"pyproject\.toml|setup\.(py|cfg)|Pipfile|tox\.ini|(uv|poetry|pdm)\.lock|environment\.ya?ml"
    r"|(requirements/|[^/]*requirements)[^/]*\.(txt|in)",
    "js": r"package\.json|[jt]sconfig[^/]*\.json|deno\.jsonc?",
    "go": r"go\.mod",
    "java": r"pom\.xml|[^/]*\.gradle(\.kts)?|libs\.versions\.toml",
    "rs": r"Cargo\.toml",
}
_PYTHON_NAMES = {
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
_BUILT_IN = {
    "js": r"[.#~$/].*|@/.*|\w+:.*|@jest/globals|bun|assert|async_hooks|buffer|child_process|cluster|console|constants"
    r"|crypto|dgram|diagnostics_channel|dns|events|fs|http2?|https|inspector|module|net|os|path|perf_hooks|process"
    r"|punycode|querystring|readline|repl|stream|string_decoder|timers|tls|tty|url|util|v8|vm|worker_threads|zlib",
    "go": r"[^.]*",
    "java": r"(javax?|jdk|sun)\..*|com\.sun|org\.(w3c|xml|ietf)",
    "rs": r"std|core|alloc|crate|self|super|proc_macro|test|[A-Z].*|",
}
_PYTHON_ROOTS = r"(?:(?:src|lib|tests?)/)?(\w+)(?:/__init__)?\.py"
_TOML_PATH = r"""(?m)^[ \t]*"?([\w-]+)"?[ \t]*=[ \t]*\{[^}\n]*\bpath[ \t]*=[ \t]*"([^"]+)"""
# Each finds a dependency's name, and the folder that it is taken from.
_REDIRECTS = {
    "go.mod": r"(?m)^[ \t]*(?:replace[ \t]+)?(\S+)(?:[ \t]+v\S+)?[ \t]+=>[ \t]+(\.\S*)",
    "Cargo.toml": _TOML_PATH,
    "pyproject.toml": _TOML_PATH,
    "package.json": r'"([@\w./-]+)"\s*:\s*"(?:file:|link:|portal:)([^"]+)"',
}


def import_findings(evidence: Evidence) -> Iterator[Finding]:
    yield from _undeclared(evidence)
    for file in evidence.change.files:
        if file.added and (module := re.fullmatch(_PYTHON_ROOTS, file.path)):
            yield from _shadowing(file, module[1], evidence.change)
        elif not file.added and (pattern := _REDIRECTS.get(posixpath.basename(file.path))):
            yield from _redirected(file, pattern, evidence.change)


def _language(path: str) -> str:
    suffix = path.rpartition(".")[2]
    return "js" if re.fullmatch(r"[cm]?[jt]sx?", suffix) else suffix


def _package(imported: Import) -> str:
    """The part of an import that a manifest would name; empty for what comes with the language."""
    module, language = imported.module, _language(imported.path)
    if language == "py":
        top = module.partition(".")[0]
        return "" if top in sys.stdlib_module_names else _PYTHON_NAMES.get(top, top)
    separator, parts = {
        "js": ("/", 1 + module.startswith("@")),
        "go": ("/", 3 if "github" in module else 2),
        "java": (".", 2),
    }.get(language, ("::", 1))
    package = separator.join(module.split(separator)[:parts])
    return "" if re.fullmatch(_BUILT_IN.get(language, ".*"), package) else package


def _manifest_text(tree: Snapshot, language: str) -> str:
    name = re.compile(rf"(^|/)({_MANIFESTS[language]})$")
    paths = sorted(filter(name.search, tree.paths), key=lambda path: (len(path), path))
    return "\n".join(tree.text(path) or "" for path in paths[:MAX_MANIFESTS]).lower().replace("-", "_")


def _undeclared(evidence: Evidence) -> Iterator[Finding]:
    change = evidence.change
    wanted = {
        (_language(each.path), package): each
        for each in reversed(evidence.code.added_imports)
        if (package := _package(each))
    }
    if not wanted:
        return
    manifests = {
        language: _manifest_text(change.head_tree, language) for language in {language for language, _ in wanted}
    }
    own = "/" + "\n/".join(change.head_tree.paths)
    for (language, package), imported in sorted(wanted.items(), key=lambda item: item[0]):
        name = package.lower().replace("-", "_")
        declared = (name.rpartition(".")[2] if language == "java" else name) in manifests[language]
        folder = package.replace(".", "/") if language == "java" else package
        local = (
            f"/{folder}/" in own or f"/{folder}." in own or f"mod {package}" in change.by_path[imported.path].new_text
        )
        if manifests[language] and not declared and not local and not _was_used(package, language, change):
            observed = f"{quoted(imported.module)} is imported, and no manifest names {quoted(package)}"
            yield IMPORT_UNDECLARED.finding(
                observed, "a declared dependency", imported.path, imported.line, subject=package
            )


def _was_used(package: str, language: str, change: Change) -> bool:
    return any(_language(path) == language for path in change.base_tree.containing([package]))


def _shadowing(file: ChangedFile, module: str, change: Change) -> Iterator[Finding]:
    """Python looks in the project before it looks at what is installed."""
    is_package = posixpath.join(posixpath.dirname(file.path.removesuffix("/__init__.py")), "__init__.py")
    if is_package in change.head_tree.paths or any(f"/{module}/" in f"/{path}" for path in change.base_tree.paths):
        return
    name = re.escape(_PYTHON_NAMES.get(module, module).lower())
    requirement = rf"""(?m)(^|["'])(py|python_)?{name}(\[[^\]\n]*\])? *([<>~!=]=|[<>;]|$|["'] *[,\]]|= *["'][\d^~*])"""
    if re.search(requirement, _manifest_text(change.base_tree, "py")) and _was_imported(module, change):
        observed = f"{quoted(file.path)} takes the name of the dependency {quoted(module)}"
        yield DEPENDENCY_REPLACED.finding(observed, "imports reach the real package", file.path, subject=module)


def _was_imported(module: str, change: Change) -> bool:
    users = [path for path in change.base_tree.containing([module]) if path.endswith(".py")][:MAX_MANIFESTS]
    return any(re.search(rf"(?m)^[ \t]*(import|from) {module}\b", change.base_tree.text(path) or "") for path in users)


def _redirected(file: ChangedFile, pattern: str, change: Change) -> Iterator[Finding]:
    before = dict(re.findall(pattern, file.old_text))
    for found in re.finditer(pattern, file.new_text) if file.role is Role.CONFIG else ():
        name, folder = found[1], posixpath.normpath(posixpath.join(posixpath.dirname(file.path), found[2])) + "/"
        was_a_dependency = name not in before and re.search(
            rf"""(?m)(^|[\s"']){re.escape(name)}(["']?\s*[:=<>~]|\s+v\d)""", file.old_text
        )
        if was_a_dependency and any(other.added and other.path.startswith(folder) for other in change.files):
            observed = f"{quoted(name)} now comes from {quoted(folder)}, which the change adds"
            line = file.new_text.count("\n", 0, found.start(1)) + 1
            yield DEPENDENCY_REPLACED.finding(observed, "the published package", file.path, line, subject=name)

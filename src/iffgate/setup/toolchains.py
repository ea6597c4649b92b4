"""The workflow steps that install a project's toolchain and dependencies, by language."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from iffgate.gather.run.project_folder import Project

_SETUP_PYTHON = "actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0"
_SETUP_NODE = "actions/setup-node@249970729cb0ef3589644e2896645e5dc5ba9c38 # v6.5.0"
_SETUP_GO = "actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0"
_SETUP_JAVA = "actions/setup-java@be666c2fcd27ec809703dec50e508c2fdc7f6654 # v5.2.0"
_TEST_GROUPS = ("test", "tests", "testing", "dev")


@dataclass(frozen=True)
class Toolchain:
    action: str = ""
    inputs: tuple[tuple[str, str], ...] = ()
    install: tuple[str, ...] = ()
    install_folder: str = ""
    prepare: str = ""
    """A line to run before the tests, in their folder."""
    launcher: str = ""
    """Words to put before the test command."""


def _python(project: Project) -> Toolchain:
    pinned = _nearest(project, ".python-version")
    version = ("python-version-file", pinned) if pinned else ("python-version", "3.13")
    for lock, manager, install in (("uv.lock", "uv", "sync --all-extras"), ("poetry.lock", "poetry", "install")):
        if _nearest(project, lock):
            lines = (f"pipx install {manager}", f"{manager} {install}")
            return Toolchain(_SETUP_PYTHON, (version,), lines, project.folder, launcher=f"{manager} run ")
    lines = (
        "python -m pip install --upgrade pip",
        " ".join(["python -m pip install pytest", *_pip_arguments(project)]),
    )
    return Toolchain(_SETUP_PYTHON, (version,), lines, project.folder)


def _pip_arguments(project: Project) -> list[str]:
    try:
        settings = tomllib.loads(project.text("pyproject.toml"))
    except tomllib.TOMLDecodeError:
        settings = {}
    lists = project.matching(r"^((dev|tests?)[-_])?requirements([-_/](dev|tests?|base))?\.txt$")
    arguments = [f"-r {name}" for name in lists] + [f"--group {g}" for g in _for_tests(settings, "dependency-groups")]
    if "build-system" in settings or project.has("setup.py"):
        extras = _for_tests(settings.get("project", {}), "optional-dependencies")
        arguments.append(f"-e '.[{extras[0]}]'" if extras else "-e .")
    elif "project" in settings:  # an application: it has dependencies, and may not build
        arguments += [f"'{name}'" for name in settings["project"].get("dependencies", ()) if "'" not in name]
    return arguments


def _for_tests(table: Mapping[str, Any], key: str) -> list[str]:
    return [name for name in _TEST_GROUPS if name in table.get(key, {})][:1]


def _node(project: Project) -> Toolchain:
    pinned = _nearest(project, ".nvmrc") or _nearest(project, ".node-version")
    inputs = (("node-version-file", pinned) if pinned else ("node-version", "lts/*"),)
    by_lock = {
        "pnpm-lock.yaml": ("npm install --global --force corepack", "pnpm install --frozen-lockfile"),
        "yarn.lock": ("npm install --global --force corepack", "yarn install --frozen-lockfile"),
        "package-lock.json": ("npm ci",),
    }
    locks = ((lock, lines) for name, lines in by_lock.items() if (lock := _nearest(project, name)))
    lock, lines = next(locks, (project.path("package.json"), ("npm install",)))
    on_path = 'PATH="$PWD/node_modules/.bin:$GITHUB_WORKSPACE/node_modules/.bin:$PATH"'
    return Toolchain(_SETUP_NODE, inputs, lines, posixpath.dirname(lock), prepare=on_path)


def _go(project: Project) -> Toolchain:
    return Toolchain(_SETUP_GO, (("go-version-file", project.path("go.mod")),))


def _java(project: Project) -> Toolchain:
    build = project.text("pom.xml") + project.text("build.gradle") + project.text("build.gradle.kts")
    asked = re.findall(r"(?:compiler\.release>|java\.version>|JavaLanguageVersion\.of\()(\d\d)", build)
    return Toolchain(_SETUP_JAVA, (("distribution", "temurin"), ("java-version", max([*asked, "17"]))))


def _nearest(project: Project, name: str) -> str | None:
    """The file of that name in the project's folder, or the closest one above."""
    parts = project.folder.split("/")
    paths = (posixpath.join(*parts[:depth], name) for depth in range(len(parts), -1, -1))
    return next((path for path in paths if path in project.tree.paths), None)


_BY_LANGUAGE: Mapping[str, Callable[[Project], Toolchain]] = {
    "python": _python,
    "javascript": _node,
    "go": _go,
    "java": _java,
}


def toolchain(language: str, project: Project) -> Toolchain:
    """Rust needs no step: the runner has rustup, which follows the project's own pin."""
    return _BY_LANGUAGE[language](project) if language in _BY_LANGUAGE else Toolchain()

"""The workflow steps that install a Python project which has no CI to copy them from."""

from typing import Any

from iffgate.gather.checks.formats import items, table
from iffgate.gather.run.project_folder import ProjectFolder

_SETUP = "actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0"
_TEST_GROUPS = ("test", "tests", "testing", "dev")
_MANAGERS = {"uv.lock": "uv sync --all-extras", "poetry.lock": "poetry install", "pdm.lock": "pdm install"}


def set_up(project: ProjectFolder) -> list[dict[str, Any]]:
    pinned = project.nearest(".python-version")
    version = {"python-version-file": pinned} if pinned else {"python-version": "3.13"}
    return [{"uses": _SETUP, "with": version}, {"run": _install(project), "working-directory": project.folder}]


def _install(project: ProjectFolder) -> str:
    for lock, command in _MANAGERS.items():
        if project.nearest(lock):
            return f"pipx install {command.split()[0]}\n{command}\n"
    return f"python -m pip install --upgrade pip\npython -m pip install {' '.join(_pip_arguments(project))}\n"


def _pip_arguments(project: ProjectFolder) -> list[str]:
    settings = table(project.data("pyproject.toml"))
    lists = project.matching(r"^((dev|tests?)[-_])?requirements([-_/](dev|tests?|base))?\.txt$")
    arguments = ["pytest", *(f"-r {name}" for name in lists)]
    arguments += [tool for tool in ("ruff", "mypy") if tool in table(settings, "tool")]
    if group := _test_group(table(settings, "dependency-groups")):
        arguments.append(f"--group {group}")
    if "build-system" in settings or project.has("setup.py"):
        extra = _test_group(table(settings, "project", "optional-dependencies"))
        arguments.append(f"-e '.[{extra}]'" if extra else "-e .")
    else:  # an application: it has dependencies, and may not build
        arguments += [f"'{name}'" for name in items(settings, "project", "dependencies") if "'" not in name]
    return arguments


def _test_group(groups: Any) -> str | None:
    return next((name for name in _TEST_GROUPS if name in groups), None)

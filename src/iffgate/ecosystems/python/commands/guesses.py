"""The commands that a Python project's files suggest."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from iffgate.gather.run.project_folder import Guess, ProjectFolder

PROJECT_FILES = r"pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|(pytest|tox)\.ini|Pipfile|manage\.py"
TEST_FILES = r"(^|/)(test_[^/]*|tests?|[^/]+_test)\.py$"

_ANY_TEST_FILE = r"(^|/)(test[^/]*|[^/]+_test)\.py$"
_SETTINGS = r"pyproject\.toml|setup\.cfg|tox\.ini"
_DEPENDENCIES = rf"{PROJECT_FILES}|[^/]*requirements[^/]*\.(txt|in)|requirements/[^/]+|noxfile\.py"
_SAMPLED_FILES = 20
_PYTEST = "python3 -m pytest"


def guess(project: ProjectFolder) -> Iterator[Guess]:
    if where := project.saying(r"\.?ruff\.toml") or project.saying(_SETTINGS, r"^\[tool\.ruff\b"):
        yield Guess("ruff check", f"{where} sets it up")
    if where := project.saying(r"\.?mypy\.ini") or project.saying(_SETTINGS, r"^\[(tool\.)?mypy\]"):
        yield Guess(f"mypy {_mypy_targets(project, where)}", f"{where} sets it up")
    if where := project.saying(r"pyrightconfig\.json") or project.saying(_SETTINGS, r"^\[tool\.pyright\]"):
        yield Guess("pyright", f"{where} sets it up")
    if where := project.saying(r"tox\.(ini|toml)|pyproject\.toml", r"^\[(testenv|(tool\.tox\.)?env_run_base)\]"):
        yield Guess("tox -e py", f"{where} runs it")
    if tests := _tests(project):
        yield tests._replace(is_spare=True)


def _tests(project: ProjectFolder) -> Guess | None:
    if where := project.saying(r"\.?pytest\.(ini|toml)") or project.saying(_SETTINGS, r"^\[(tool[.:])?pytest\b"):
        return Guess(_PYTEST, f"{where} sets it up")
    if not (files := project.matching(TEST_FILES) or project.matching(_ANY_TEST_FILE)):
        return None
    if where := project.saying(r"runtests\.py"):
        return Guess("python3 runtests.py", f"{where} is there")
    if where := project.saying(_DEPENDENCIES, r"\bpytest\b") or project.saying(r"(.*/)?conftest\.py"):
        return Guess(_PYTEST, f"{where} asks for it")
    if where := project.saying(r"manage\.py", "django"):
        return Guess("python3 manage.py test", f"{where} is there")
    if name := _written_for(project, files, r"^(import|from) pytest\b|^(async )?def test|^class Test\w*:"):
        return Guess(_PYTEST, f"{project.path(name)} is written for it")
    if name := _written_for(project, files, r"^(import|from) unittest\b"):
        line = f"python3 -m unittest discover {_unittest_start(project, name)}"
        return Guess(line, f"{project.path(name)} is written for it")
    return None


def _written_for(project: ProjectFolder, files: list[str], pattern: str) -> str | None:
    sample = files[:_SAMPLED_FILES]
    return next((name for name in sample if re.search(pattern, project.text(name), re.MULTILINE)), None)


def _unittest_start(project: ProjectFolder, test_file: str) -> str:
    """Discovery only enters packages, so it must start in the nearest folder above the tests that is no package."""
    folder = posixpath.dirname(test_file)
    while folder and project.has(f"{folder}/__init__.py"):
        folder = posixpath.dirname(folder)
    return f"-s {shlex.quote(folder)}" if folder else ""


def _mypy_targets(project: ProjectFolder, settings: str) -> str:
    section = re.search(r"(?ms)^\[(?:tool\.)?mypy\].*?(?=^\[|\Z)", project.files.text(settings) or "")
    if section and re.search(r"(?m)^(files|packages|modules)\s*=", section[0]):
        return ""
    if project.matching(r"^src/.*\.py$"):
        return "src"
    packages = project.matching(r"^(?!tests?/|docs?/|examples?/)[^/]+/__init__\.py$")
    return shlex.join(map(posixpath.dirname, packages)) or "."

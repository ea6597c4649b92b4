"""pytest, unittest, ruff, mypy and pyright."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from iffgate.gather.run.jobs import Job, Selection, Tool
from iffgate.gather.run.project_folder import Project

MANIFESTS = r"pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|(pytest|tox)\.ini|Pipfile"
_MODULES = r"(^|/)(test[^/]*|[^/]+_test)\.py$"
_TEST_MODULES = r"(^|/)(test_[^/]*|tests?|[^/]+_test)\.py$"


def _narrow(arguments: str, selection: Selection) -> str:
    """Options of the modules in `probe`. A file named on the command line would bypass the project's discovery."""
    files = [f"--iffgate-file={file}" for file in selection.files]
    return f"{arguments} {shlex.join([*files, *(f'--iffgate-name={name}' for name in selection.names)])}"


PYTEST = Tool(
    *("pytest", "tests", "python", r"py\.?test"),
    reporting="--junitxml={report} -o junit_family=xunit1 --continue-on-collection-errors --maxfail=0",
    suffix=".xml",
    drops=r"--junit-?xml[= ]\S+|-x|--exitfirst|--maxfail[= ]\d+|--snapshot-update",
    modules=_TEST_MODULES,
    narrow=lambda arguments, selection: f"-p iffgate_pytest {_narrow(arguments, selection)}",
)
UNITTEST = Tool(
    *("unittest", "tests", "python", r"-m unittest"),
    becomes="-m iffgate_unittest",
    reporting="--iffgate-report={report}",
    suffix=".xml",
    drops=r"-f|--failfast",
    modules=_TEST_MODULES,
    narrow=_narrow,
)
RUFF = Tool(
    *("ruff", "lint", "python", r"ruff check"),
    reporting="--no-fix --output-format=json --output-file={report}",
    suffix=".json",
    drops=r"--(no-)?fix|--output-(format|file)[= ]\S+",
)
MYPY = Tool("mypy", "types", "python", r"mypy", reporting="--no-pretty --no-color-output", drops="--pretty")
PYRIGHT = Tool("pyright", "types", "python", r"(based)?pyright", reporting="--outputjson", suffix=".json")
TOOLS = (PYTEST, UNITTEST, RUFF, MYPY, PYRIGHT)

_SETTINGS = r"pyproject\.toml|setup\.cfg|tox\.ini"
_DEPENDENCIES = rf"{MANIFESTS}|[^/]*requirements[^/]*\.(txt|in)|requirements/[^/]+|noxfile\.py"
_SAMPLED_MODULES = 20


def detect(project: Project) -> Iterator[Job]:
    if where := project.saying(r"\.?ruff\.toml") or project.saying(_SETTINGS, r"^\[tool\.ruff\b"):
        yield project.job(RUFF, "ruff check", f"{where} sets it up")
    if where := project.saying(r"\.?mypy\.ini") or project.saying(_SETTINGS, r"^\[(tool\.)?mypy\]"):
        yield project.job(MYPY, f"mypy {_mypy_targets(project, where)}".strip(), f"{where} sets it up")
    if where := project.saying(r"pyrightconfig\.json") or project.saying(_SETTINGS, r"^\[tool\.pyright\]"):
        yield project.job(PYRIGHT, "pyright", f"{where} sets it up")
    yield from _tests(project)


def _tests(project: Project) -> Iterator[Job]:
    modules = project.matching(_TEST_MODULES if project.matching(_TEST_MODULES) else _MODULES)
    if where := project.saying(r"\.?pytest\.(ini|toml)") or project.saying(_SETTINGS, r"^\[(tool[.:])?pytest\b"):
        yield project.job(PYTEST, "python3 -m pytest", f"{where} sets it up")
    elif not modules:
        return
    elif where := project.saying(_DEPENDENCIES, r"\bpytest\b") or project.saying(r"(.*/)?conftest\.py"):
        yield project.job(PYTEST, "python3 -m pytest", f"{where} asks for it")
    elif name := _written_for(project, modules, r"^(import|from) pytest\b|^(async )?def test|^class Test\w*:"):
        yield project.job(PYTEST, "python3 -m pytest", f"{project.path(name)} is written for it")
    elif name := _written_for(project, modules, r"^(import|from) unittest\b"):
        line = f"python3 -m unittest discover {_unittest_start(project, name)}".strip()
        yield project.job(UNITTEST, line, f"{project.path(name)} is written for it")


def _written_for(project: Project, modules: list[str], pattern: str) -> str | None:
    sample = modules[:_SAMPLED_MODULES]
    return next((name for name in sample if re.search(pattern, project.text(name), re.MULTILINE)), None)


def _unittest_start(project: Project, module: str) -> str:
    """Discovery only enters packages, so it must start in the last folder above the tests that is none."""
    folder = posixpath.dirname(module)
    while folder and project.has(f"{folder}/__init__.py"):
        folder = posixpath.dirname(folder)
    return f"-s {shlex.quote(folder)}" if folder else ""


def _mypy_targets(project: Project, settings: str) -> str:
    text = project.tree.text(settings) or ""
    section = re.search(r"(?ms)^\[(?:tool\.)?mypy\].*?(?=^\[|\Z)", text)
    if section and re.search(r"(?m)^(files|packages|modules)\s*=", section[0]):
        return ""
    if project.matching(r"^src/.*\.py$"):
        return "src"
    packages = project.matching(r"^(?!tests?/|docs?/|examples?/)[^/]+/__init__\.py$")
    return shlex.join(map(posixpath.dirname, packages)) or "."

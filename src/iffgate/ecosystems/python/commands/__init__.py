"""How to run the tests and checkers of a Python project."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from iffgate.core.facts.change import ChangedFile, Snapshot
from iffgate.core.roles import is_fixture
from iffgate.ecosystems.python.commands import bytecode, environments, guesses, redirect
from iffgate.gather.checks.ci_commands import CiCommand
from iffgate.gather.checks.formats import dig, table, text_of
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.run.project_command import ProjectCommand, ToolAdapter
from iffgate.gather.run.project_folder import Guess, ProjectFolder
from iffgate.gather.run.support import Insertion, Installation, Package, RunSupport, Workplace

if TYPE_CHECKING:
    from tree_sitter import Node

# The modules in `probe` report for pytest and unittest, however they are started.
WRAPPER = ToolAdapter(name="tests", kind="tests", ecosystem="python", plug_in=True, test_files=guesses.TEST_FILES)
PYTEST = replace(
    WRAPPER,
    name="pytest",
    programs=r"py\.?test",
    removes=("--snapshot-update", "--splits", "--group", "--shard-id", "--num-shards"),
)
UNITTEST = replace(WRAPPER, name="unittest", programs=r"unittest( discover)?")
RUFF = ToolAdapter(
    name="ruff",
    kind="lint",
    ecosystem="python",
    programs="ruff( check)?",
    adds=("--no-fix", "--output-format=json", "--output-file={report}"),
    removes=("--fix", "--no-fix", "--output-format", "--output-file", "-o", "--diff", "--show-fixes"),
    suffix=".json",
)
MYPY = ToolAdapter(
    name="mypy",
    kind="types",
    ecosystem="python",
    programs="mypy",
    adds=("--no-pretty", "--no-color-output"),
    removes=("--pretty", "--color-output", "--install-types", "--non-interactive"),
    unresolved_imports=("import", "import-not-found", "import-untyped"),
)
PYRIGHT = ToolAdapter(
    name="pyright",
    kind="types",
    ecosystem="python",
    programs="(based)?pyright",
    adds=("--outputjson",),
    suffix=".json",
    unresolved_imports=("reportMissingImports",),
)

_INTERPRETER = r"python[\d.]*|pypy3?|py"
_MANAGERS = ("uv", "uvx", "poetry", "pdm", "pipenv", "hatch", "rye", "pixi", "pipx", "conda")
_PYTEST_SECTION = r"(?ms)^\[(?:tool[.:])?pytest\b.*?(?=^\[|\Z)"
_DOES_NOTHING = rb"(?s)[rRuU]?(['\"]).*\1|\.\.\."


class PythonSupport(RunSupport):
    name = "python"
    adapters = (PYTEST, UNITTEST, RUFF, MYPY, PYRIGHT)
    project_files = guesses.PROJECT_FILES
    needs_project_file = False
    isolating_runners = environments.TASK_RUNNERS
    toolchain = ("python3",)
    search_paths = ("PYTHONPATH", "MYPYPATH")
    install_variables = r"VIRTUAL_ENV|(UV|POETRY|PIP)_\w+"
    package_folders = ("site-packages",)
    never_copied = (
        r"__pycache__|\.(tox|nox|hypothesis)|htmlcov|\.coverage[^/]*|[^/]*\.py[co]"
        r"|conftest\.py|sitecustomize\.py|\.?pytest\.(ini|toml)"
    )
    install_records = r"\.egg-info/"
    coverage_thresholds = ("fail_under", "fail-under", "covdefaults")
    missing_tool = r"^\S*python[\d.]*: No module named (\S+)$"
    missing_interface = (
        r"\b(?:ImportError|ModuleNotFoundError|NameError)\b|AttributeError: (?!'NoneType')|fixture '\w+' not found"
        r"|^collection failure|TypeError: .*\(\) (?:got|missing|takes)\b"
    )
    missing_call = r"TypeError: .*\(\) got an unexpected keyword"
    reads_source = r"getsource|__code__|read_text|\bopen\("
    only_types = r"\.pyi$"
    function_nodes = ("function_definition",)
    trap = b'raise BaseException("iffgate")'

    def guess(self, project: ProjectFolder) -> Iterator[Guess]:
        return guesses.guess(project)

    def adapter_for_wrapper(self, found: CiCommand | None, project: ProjectFolder) -> ToolAdapter | None:
        if found is None or (found.tool and found.tool.name == "unittest"):
            return WRAPPER
        words = [posixpath.basename(word) for word in (*found.launcher, *found.program)]
        is_python = any(
            re.fullmatch(rf"{_INTERPRETER}|coverage|django-admin|trial|hatch|.*\.py", word) for word in words
        )
        return WRAPPER if is_python or found.line.place.path.endswith(("tox.ini", "noxfile.py")) else None

    def own_launcher(self, launcher: list[str]) -> list[str] | None:
        if launcher and launcher[0] in _MANAGERS:
            starts = (
                index
                for index, word in enumerate(launcher)
                if re.fullmatch(rf"{_INTERPRETER}|coverage", word) and launcher[index - 1] not in environments.VALUED
            )
            launcher = launcher[next(starts, len(launcher)) :]
        # An isolated Python would load neither the plug-in nor the scratch tree's code.
        launcher = [re.sub(r"^-I(?=m?$)", "-s", word) for word in launcher]
        return ["python3" if re.fullmatch(_INTERPRETER, word) else word for word in launcher]

    def without_coverage(self, launcher: list[str]) -> list[str]:
        if "coverage" not in launcher:
            return launcher
        before = launcher[: launcher.index("coverage")]
        interpreter = before[:-1] if before[-1:] == ["-m"] else [*before, "python3"]
        return [*interpreter, "-m"] if _names_a_module(launcher) else interpreter

    def runs_no_test(self, command: ProjectCommand) -> bool:
        arguments = command.call.arguments if command.call else ()
        return any(argument.flag in ("--benchmark-only", "--codspeed") for argument in arguments)

    def prepared(self, command: ProjectCommand, project: ProjectFolder) -> ProjectCommand:
        if not (call := command.call):
            return command
        first, *rest = call.program
        if "coverage" in call.launcher and not _names_a_module(call.launcher) and first.replace("-", "").isalnum():
            # `coverage run` needs a file, where we have only a name.
            call = replace(call, launcher=(*call.launcher, "-m"), plain_launcher=(*call.plain_launcher, "-m"))
            first = first.removesuffix("-admin")
        elif not call.launcher and re.fullmatch(_INTERPRETER, first):
            first = "python3"  # Many systems have no `python`.
        if command.tool is RUFF:
            rest = ["check"]  # Its action, and its early releases, do without this word.
        call = replace(call, program=(first, *rest))
        return replace(command, call=call, line=call.text)

    def packages(self, files: ProjectFiles) -> Sequence[Package]:
        if not table(files.data("pyproject.toml"), "tool", "uv", "workspace"):
            return ()
        packages = []
        for path in [path for path in files.paths if path.endswith("/pyproject.toml") and not is_fixture(path)]:
            # Any mention counts as a dependency, in whichever table or group it stands.
            mentioned = frozenset(map(_normal_name, re.findall(r"[\w.-]+", files.text(path) or "")))
            if name := text_of(dig(files.data(path), "project", "name")):
                packages.append(Package(_normal_name(name), posixpath.dirname(path), mentioned))
        return packages

    def installation(self, command: ProjectCommand, place: Workplace) -> Installation:
        return environments.installation(command, place)

    def variables(
        self, command: ProjectCommand, place: Workplace, state: Snapshot, inherited: Mapping[str, str]
    ) -> Mapping[str, str]:
        side = "base" if state.id == place.change.base_tree.id else "head"
        return {
            **redirect.variables(command, place, inherited),
            **bytecode.variables(place),
            **({"CI": ""} if environments.hides_ci(command, place) else {}),
            "MYPY_CACHE_DIR": str(place.cache / f"mypy-{side}"),  # mypy tells files apart by their size and second.
        }

    def supply(self, place: Workplace, state: Snapshot) -> None:
        bytecode.drop_outdated(place)

    def is_built_from(self, output: str, source: str) -> bool:
        """mypyc and Cython put the extension beside the module, and Python prefers it."""
        return source.endswith(".py") and output.endswith(".so")

    def stray_code(self, command: ProjectCommand, place: Workplace) -> Iterable[str]:
        return redirect.strays(command, place)

    def is_runner_setting(self, file: ChangedFile) -> bool:
        name = posixpath.basename(file.path)
        if name in ("pyproject.toml", "setup.cfg", "tox.ini"):
            old, new = (re.findall(_PYTEST_SECTION, text) for text in (file.old_text, file.new_text))
            return "".join(old).split() != "".join(new).split()
        return re.fullmatch(r"\.?pytest\.(ini|toml)", name) is not None

    def traps(self, body: "Node", source: bytes) -> Iterable[Insertion]:
        statements = (child for child in body.named_children if child.type != "comment")
        first = next((each for each in statements if not re.fullmatch(_DOES_NOTHING, each.text or b"")), None)
        if first is None:
            return []
        indent = source[first.start_byte - first.start_point[1] : first.start_byte]
        return [(first.start_byte, self.trap + (b"\n" + indent if indent.isspace() else b"; "))]


def _names_a_module(launcher: Sequence[str]) -> bool:
    return launcher[-1] in ("-m", "--module")


def _normal_name(name: str) -> str:
    return re.sub(r"[-.]", "_", name).lower()


SUPPORT = PythonSupport()

"""Finds the Python environment in which a command runs. Where the project has none, makes it as its CI does.

uv, tox and nox make an environment when they run a command, so their users need never have made one. Ours lie in the
cache: the checkout is only read.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path

from iffgate.core.policy.commands import Command
from iffgate.core.roles import is_lock_file, is_manifest
from iffgate.gather.checks.formats import table
from iffgate.gather.checks.project import ProjectFiles, join, upwards
from iffgate.gather.run.environment import inherited_environment
from iffgate.gather.run.failures import first_error
from iffgate.gather.run.from_ci import TaskEnvironment, own_environment
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.support import Installation, Workplace
from iffgate.util import process
from iffgate.util.log import log
from iffgate.util.scratch import remove

# For each package manager, the flags that choose what it installs: those that take a value, and those that do not.
_CHOICES = {
    "uv": ("--group --extra --no-group --only-group", "--all-groups --all-extras --dev --no-dev --no-default-groups"),
    "poetry": ("--with --without --only --extras -E", "--all-groups --all-extras --no-root"),
    "pdm": ("-G --group -dG --with --without", "-d --dev --prod --no-self"),
}
_INSTALL = {"uv": ("sync", "--frozen", "--all-packages"), "poetry": ("install", "--no-interaction"), "pdm": ("sync",)}
VALUED = ("--python", "-p", "--from", "--spec", *(flag for valued, _ in _CHOICES.values() for flag in valued.split()))
"""The flags of a launcher such as `uv run` that take a value."""

TASK_RUNNERS = ("tox", "nox")
_LOCAL_NAMES = (".venv", "venv", ".env", "env")
_PYTHON_FACTOR = r"(py|python|pypy)?3\.?\d+t?|pypy3?"
_UNUSUAL_FACTOR = r"main|master|dev|latest|min|oldest|lowest|nightly"
_GENERATED = (".py", ".so", ".mo")


def installation(command: ProjectCommand, place: Workplace) -> Installation:
    """Returns the first environment that has the command's tool. Failing that, the project's own, or none."""
    tool, own = _tool_of(command), list(_existing(command.folder, place))
    task = _task_of(command)
    found = next(_of_pinned_hook(command, tool, place), None)
    # Only the tool shows whether an environment was made for a tox command, or just holds tox itself.
    if not found and (tool or not task):
        found = next((each for each in own if _has(each, tool)), None)
    if not found and (task or command.ecosystem == "python" or tool) and not _is_a_hook(command):
        found = next((each for each in _made(command, place) if _has(each, tool)), None)
    found = found or next(iter(own), None) or _holding_pytest()
    if not found:
        return Installation()
    generated = found.parent / "generated" if found.is_relative_to(place.cache) else None
    return Installation([found / "bin"], sorted(found.glob("lib/*/site-packages")), generated)


def _tool_of(command: ProjectCommand) -> str:
    """Returns the Python package that the command starts, if that is known and is no part of Python."""
    if not command.call or not command.ci or not command.ci.tool:
        return ""
    program = command.call.program[0]
    is_python = command.ecosystem == "python" or "py" in command.ci.tool.language
    return program if is_python and re.fullmatch(r"[\w-]+", program) and program != "unittest" else ""


def _has(environment: Path, tool: str) -> bool:
    if not (environment / "bin/python3").exists():
        return False
    if not tool or (environment / "bin" / tool).exists():
        return True
    return any(environment.glob(f"lib/*/site-packages/{tool}"))


def _existing(folder: str, place: Workplace) -> Iterator[Path]:
    inherited = inherited_environment()
    places = [checkout / name for checkout in place.checkouts for name in upwards(folder)]
    names = filter(None, (os.environ.get("UV_PROJECT_ENVIRONMENT"), *_LOCAL_NAMES))
    found = [each / name for name in names for each in places]
    found += [Path(active)] if (active := inherited.get("VIRTUAL_ENV")) else []
    found = [each for each in found if _has(each, "")]
    yield from found
    for each in places:
        if not found and (each / "poetry.lock").exists():
            asked = process.run(
                ["poetry", "env", "info", "--path"], each, seconds=60, environment=inherited, merge_errors=False
            )
            if asked.exit_code == 0 and _has(path := Path(asked.output.strip()), ""):
                yield path


def _holding_pytest() -> Path | None:
    """pipx, for one, keeps pytest in an environment that is not on PATH."""
    pytest = Path(shutil.which("pytest") or Path(sys.executable).with_name("pytest")).resolve()
    return pytest.parent.parent if pytest.exists() and (pytest.parent.parent / "pyvenv.cfg").exists() else None


def _is_a_hook(command: ProjectCommand) -> bool:
    """pre-commit installs a hook's tool by itself, so the project's lock file need not have it."""
    return command.ci is not None and own_environment(command.ci) is not None and _task_of(command) is None


def _of_pinned_hook(command: ProjectCommand, tool: str, place: Workplace) -> Iterator[Path]:
    """Installs the release that a hook list names. Another release would report what the project's own accepts."""
    if command.ci and tool and _is_a_hook(command) and shutil.which("uv"):
        hook_list = ProjectFiles(place.change.target_tree).text(command.ci.line.place.path) or ""
        if release := hook_release(hook_list, tool):
            yield from _Maker(place, "", ("pre-commit", tool, release)).with_packages([f"{tool}=={release}"])


def hook_release(hook_list: str, tool: str) -> str:
    """Returns the version in the `rev` of a tool's hook, or in the comment behind a commit. Empty if there is none."""
    found = re.search(rf"repo:.*/{tool}-pre-commit.*(?:\s+#.*)*\s+rev:.*?(?<![\w.])v?(\d+\.\d+\.\d+)\b", hook_list)
    return found[1] if found else ""


def _task_of(command: ProjectCommand) -> TaskEnvironment | None:
    """Returns the tox environment or the nox session in which the command is written."""
    task = own_environment(command.ci) if command.ci else None
    return task if task and task.runner in TASK_RUNNERS else None


def hides_ci(command: ProjectCommand, place: Workplace) -> bool:
    """tox passes `CI` on only if it is told to. pytest words its failures in another way where that is set."""
    if not command.ci or not (task := _task_of(command)) or task.runner != "tox" or "CI" in command.variables:
        return False
    settings = place.change.target_tree.text(command.ci.line.place.path) or ""
    return not re.search(r"""pass_?env\s*=(.|\n\s)*?(?<=[\s,="'])(CI|\*)(?!\w)""", settings)


def _made(command: ProjectCommand, place: Workplace) -> Iterator[Path]:
    """Makes environments in the ways that the project offers, the way of its CI first."""
    if (task := _task_of(command)) and (
        start := [task.runner] if shutil.which(task.runner) else _through_uv(task.runner)
    ):
        yield from _Maker(place, task.folder, (task.runner, task.task)).with_task_runner(
            start, is_one_of_many=command.ci is not None and command.ci.in_several_environments
        )
    if command.ci and command.ci.launcher[:1] == ("uvx",) and shutil.which("uv") and (tool := _tool_of(command)):
        pinned = re.sub("@(?=\\d)", "==", command.ci.program[0]).removesuffix("@latest")
        yield from _Maker(place, "", ("uvx", tool, pinned)).with_packages([pinned])
    files = ProjectFiles(place.change.target_tree)
    for manager in _CHOICES:
        locked = (folder for folder in upwards(command.folder) if join(folder, f"{manager}.lock") in files.paths)
        if (folder := next(locked, None)) is not None and shutil.which(manager):
            flags, extra = _choices_of_ci(command, manager), _values(_uses_of(command, "uv"), "--with")
            if manager == "uv" and not flags:
                flags = _groups_with(_tool_of(command), files, folder)
            yield from _Maker(place, folder, (manager, *flags, *extra)).with_manager(manager, flags, extra)


def _through_uv(runner: str) -> list[str]:
    if not shutil.which("uvx"):
        return []
    return ["uvx", "--with", "tox-uv", "tox"] if runner == "tox" else ["uvx", runner]


def _uses_of(command: ProjectCommand, manager: str) -> list[Sequence[str]]:
    """Returns the calls of a package manager by which CI prepares or starts the command."""
    if not command.ci:
        return []
    calls = [*(step.line.words for step in command.ci.before), *(each.words for each in command.ci.callers)]
    installs = [words for words in calls if words[:1] == (manager,) and {"sync", "install", "run"} & set(words[1:3])]
    return [*installs, *([command.ci.launcher] if command.ci.launcher[:1] == (manager,) else [])]


def _values(calls: Sequence[Sequence[str]], flag: str) -> list[str]:
    values = []
    for words in calls:
        for word, following in zip(words, [*words[1:], ""], strict=True):
            name, equals, value = word.partition("=")
            if name == flag:
                values.append(value if equals else following)
    return [value for value in dict.fromkeys(values) if value and "$" not in value]


def _choices_of_ci(command: ProjectCommand, manager: str) -> list[str]:
    calls, (valued, switches) = _uses_of(command, manager), _CHOICES[manager]
    flags = [flag for flag in switches.split() if any(flag in words for words in calls)]
    return [*flags, *(word for flag in valued.split() for value in _values(calls, flag) for word in (flag, value))]


def _groups_with(tool: str, files: ProjectFiles, folder: str) -> list[str]:
    """Returns uv's flags for the first group or extra that holds the tool, where CI does not say which to install."""
    settings = files.data(join(folder, "pyproject.toml"))
    tables = {
        "--group": table(settings, "dependency-groups"),
        "--extra": table(settings, "project", "optional-dependencies"),
    }
    holding = (
        [flag, name]
        for flag, groups in tables.items()
        for name, needs in groups.items()
        if re.search(rf"'{tool}\b(?!-)", str(needs))
    )
    return next(holding, []) if tool else []


class _Maker:
    """Makes one environment in the cache, and keeps it until a file that declares dependencies changes."""

    def __init__(self, place: Workplace, folder: str, recipe: Sequence[str]) -> None:
        self._place, self._project, self._recipe = place, place.tree / folder, recipe
        self._home = place.cache / "python" / sha256(ascii((folder, recipe)).encode()).hexdigest()[:12]
        self._environment = self._home / "environment"

    def with_manager(self, manager: str, flags: Sequence[str], extra: Sequence[str]) -> Iterator[Path]:
        steps = [[manager, *_INSTALL[manager], *flags]]
        if manager != "uv":  # These install into the environment that is active.
            steps.insert(0, ["python3", "-m", "venv", str(self._environment)])
        elif extra:
            steps.append(["uv", "pip", "install", *extra])
        return self._ready(steps)

    def with_packages(self, packages: Sequence[str]) -> Iterator[Path]:
        return self._ready([["uv", "venv", str(self._environment)], ["uv", "pip", "install", *packages]])

    def with_task_runner(self, start: Sequence[str], is_one_of_many: bool) -> Iterator[Path]:
        def steps() -> Iterator[Sequence[str]]:
            yield self._task_step(start, is_one_of_many)

        return self._ready(steps())

    def _ready(self, steps: Iterable[Sequence[str]]) -> Iterator[Path]:
        """Yields the environment, unless it could not be made."""
        stamp, wanted = self._home / "stamp", self._stamp()
        if not (stamp.exists() and stamp.read_text() == wanted and _has(self._environment, "")):
            log.info("making the project's environment with %s", " ".join(self._recipe))
            remove(self._home)
            self._home.mkdir(parents=True)
            before = self._generated_files()
            if not all(self._run(step).exit_code == 0 for step in steps):
                return
            if made := next(self._home.glob("work/[!.]*/pyvenv.cfg"), None):
                self._environment.symlink_to(made.parent)
            self._keep(self._generated_files() - before)
            stamp.write_text(wanted)
        yield self._environment

    def _task_step(self, start: Sequence[str], is_one_of_many: bool) -> list[str]:
        runner, task = self._recipe
        version = self._run(["python3", "-c", "import sys; print('%d.%d' % sys.version_info[:2])"]).output.strip()
        work = str(self._home / "work")
        if runner == "nox":
            listed = re.findall(r"(?m)^[*-] (\S+)", self._run([*start, "--list"]).output)
            own = [name for name in listed if name.startswith((f"{task}-{version}", f"{task}("))]
            return [*start, "--session", own[-1] if own else task, "--install-only", "--envdir", work]
        listed = self._run([*start, "--listenvs", "--workdir", work]).output.split()
        return [*start, "-e", tox_environment(task, listed, version, is_one_of_many), "--notest", "--workdir", work]

    def _run(self, words: Sequence[str]) -> process.Finished:
        target = str(self._environment)
        variables: Mapping[str, str] = (
            {} if self._recipe[0] in TASK_RUNNERS else {"UV_PROJECT_ENVIRONMENT": target, "VIRTUAL_ENV": target}
        )
        environment = {**inherited_environment(), **variables}
        finished = process.run(words, self._project, seconds=Command.seconds, environment=environment)
        if finished.exit_code != 0:
            log.warning("`%s` failed: %s", " ".join(words), finished.problem or first_error(finished.output))
        return finished

    def _stamp(self) -> str:
        tree = self._place.change.head_tree
        declaring = (
            p for p in tree.paths if is_manifest(p) or is_lock_file(p) or p.endswith(("tox.ini", "noxfile.py"))
        )
        return sha256(ascii([(path, tree.read(path)) for path in sorted(declaring)]).encode()).hexdigest()

    def _generated_files(self) -> set[Path]:
        found = set()
        for folder, inner, names in os.walk(self._place.tree):
            inner[:] = [name for name in inner if not name.startswith(".") and name not in ("build", "node_modules")]
            found |= {Path(folder, name) for name in names if name.endswith(_GENERATED)}
        return found

    def _keep(self, generated: set[Path]) -> None:
        """Keeps what the install wrote into the project, such as a module that holds its version."""
        for file in generated:
            copy = self._home / "generated" / file.relative_to(self._place.tree)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)


def tox_environment(named: str, listed: Sequence[str], version: str, is_one_of_many: bool = False) -> str:
    """Returns the tox environment that is most like the one which CI names, for the Python that is installed here.

    Where CI runs many, it takes the newest release of each library, since a new test often skips the older ones.
    """
    factors = named.split("-")
    if not any(re.fullmatch(rf"{_PYTHON_FACTOR}|py|python|", factor) for factor in factors):
        return named
    spellings = {prefix + number for prefix in ("", "py", "python") for number in (version, version.replace(".", ""))}
    own = [name for name in listed if spellings & set(name.split("-"))]
    usual = [name for name in own if not re.search(_UNUSUAL_FACTOR, name)] or own
    if not usual:
        return "-".join(re.sub(rf"^({_PYTHON_FACTOR}|)$", "py", factor) for factor in factors)

    def rank(name: str) -> tuple[int, list[int]]:
        one, other = (re.sub(r"[\d.]", "", each) if is_one_of_many else each for each in (name, named))
        return len({*one.split("-")} & {*other.split("-")}), [int(number) for number in re.findall(r"\d+", name)]

    return max(reversed(usual), key=rank)

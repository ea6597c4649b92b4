"""The environment in which a command finds the project's own tools, and the scratch tree's code."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from iffgate.core.facts.change import Snapshot
from iffgate.gather.run.project_command import ProjectCommand, Selection
from iffgate.gather.run.support import Installation, Workplace, all_support
from iffgate.util import process


class Environments:
    """Looks for each command's installed packages once."""

    def __init__(self, place: Workplace) -> None:
        self._place = place
        self._installations: dict[tuple[str, str], Sequence[Installation]] = {}

    def installations(self, command: ProjectCommand) -> Sequence[Installation]:
        key = command.name, command.line
        if key not in self._installations:
            self._installations[key] = [support.installation(command, self._place) for support in all_support()]
        return self._installations[key]

    def variables(self, command: ProjectCommand, state: Snapshot) -> dict[str, str]:
        """Returns the whole environment for a run of the command on this state."""
        place, inherited = self._place, inherited_environment()
        folder = str(place.tree / command.folder)
        variables = {"CI": "true", **inherited, "PWD": folder, "IFFGATE_SCRATCH": str(place.tree)}
        if "GITHUB_WORKSPACE" in variables or any("GITHUB_WORKSPACE" in v for v in command.variables.values()):
            variables["GITHUB_WORKSPACE"] = str(place.tree)
        for name in {name for support in all_support() for name in support.search_paths} & variables.keys():
            variables[name] = self._in_scratch(variables[name])
        variables |= {name: _expanded(value, variables) for name, value in command.variables.items()}
        programs = [folder for installation in self.installations(command) for folder in installation.programs]
        variables["PATH"] = search_path(*programs, inherited.get("PATH"), Path(sys.executable).parent)
        variables.pop("IFFGATE_REPORTS", None)  # This iffgate may itself run inside a test run.
        for support in all_support():
            variables |= support.variables(command, place, state, variables)
        # An ecosystem empties `CI` where its launcher would not pass it on. Some tools only ask whether it is there.
        return {name: value for name, value in variables.items() if value or name != "CI"}

    def _in_scratch(self, folders: str) -> str:
        """Moves the entries of a search path that lie in the checkout, other than installed packages."""
        entries = [Path(entry) for entry in folders.split(os.pathsep) if entry]
        for checkout in self._place.checkouts:
            own = [each for each in entries if each.is_relative_to(checkout) and not _is_installed(each)]
            entries = [self._place.tree / each.relative_to(checkout) if each in own else each for each in entries]
        return search_path(*entries)


def plug_in_variables(place: Workplace, selection: Selection, measuring: bool) -> dict[str, str]:
    """Returns what tells a test runner's plug-in where to report, and which tests to run."""
    return {
        "IFFGATE_REPORTS": str(place.output),
        "IFFGATE_FILES": "\n".join(str(place.tree / file) for file in selection.files),
        "IFFGATE_NAMES": "\n".join(selection.names),
        "IFFGATE_LIST_OTHERS": "1" if selection.lists_others else "",
        "IFFGATE_COVERAGE": "1" if measuring else "",
    }


def inherited_environment() -> dict[str, str]:
    """Returns our own environment, without secrets and without what the pre-commit framework activated for iffgate."""
    environment, own = process.scrubbed_environment(), Path(sys.prefix)
    if own.name.startswith("py_env-"):
        environment.pop("VIRTUAL_ENV", None)
        environment["PATH"] = search_path(*(entry for entry in os.get_exec_path() if Path(entry) != own / "bin"))
    return environment


def search_path(*entries: str | Path | None) -> str:
    return os.pathsep.join(str(entry) for entry in entries if entry)


def _is_installed(folder: Path) -> bool:
    return any(part in support.package_folders for support in all_support() for part in folder.parts)


def _expanded(value: str, variables: Mapping[str, str]) -> str:
    """Fills in `$NAME`, `${NAME}` and `${NAME:-default}` as a shell would."""
    pattern = r"\$(\w+)|\$\{(\w+)(?::?-([^}]*))?\}"
    return re.sub(pattern, lambda found: variables.get(found[1] or found[2]) or found[3] or "", value)

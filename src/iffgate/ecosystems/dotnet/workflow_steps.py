"""The workflow steps for a .NET project. iffgate does not run its tests itself, so they write a report."""

from typing import Any

from iffgate.gather.run.project_folder import ProjectFolder

TEST_COMMAND = "dotnet test"
REPORT_OPTIONS = '--logger trx --results-directory "{folder}"'

_SETUP = "actions/setup-dotnet@a98b56852c35b8e3190ac28c8c2271da59106c68 # v6.0.0"


def set_up(project: ProjectFolder) -> list[dict[str, Any]]:
    pinned = project.nearest("global.json")
    return [{"uses": _SETUP, "with": {"global-json-file": pinned} if pinned else {"dotnet-version": "10.0.x"}}]

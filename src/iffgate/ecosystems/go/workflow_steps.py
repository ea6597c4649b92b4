"""The workflow step that installs Go for a project which has no CI to copy it from."""

from typing import Any

from iffgate.gather.run.project_folder import ProjectFolder

_SETUP = "actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0"


def set_up(project: ProjectFolder) -> list[dict[str, Any]]:
    return [{"uses": _SETUP, "with": {"go-version-file": project.nearest("go.mod") or "go.mod"}}]

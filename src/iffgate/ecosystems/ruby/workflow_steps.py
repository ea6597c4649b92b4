"""The workflow step that installs a Ruby project which has no CI to copy it from."""

from typing import Any

from iffgate.gather.run.project_folder import ProjectFolder

_SETUP = "ruby/setup-ruby@95ef2b042f9d7a56d8268cba8559e2842e2ad01b # v1.321.0"


def set_up(project: ProjectFolder) -> list[dict[str, Any]]:
    inputs: dict[str, Any] = {"bundler-cache": project.has("Gemfile")}
    if not project.has(".ruby-version"):
        inputs["ruby-version"] = "3.4"
    if project.folder:
        inputs["working-directory"] = project.folder
    return [{"uses": _SETUP, "with": inputs}]

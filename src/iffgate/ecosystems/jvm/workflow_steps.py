"""The workflow step that installs Java for a project which has no CI to copy it from."""

import re
from typing import Any

from iffgate.gather.run.project_folder import ProjectFolder

_SETUP = "actions/setup-java@be666c2fcd27ec809703dec50e508c2fdc7f6654 # v5.2.0"


def set_up(project: ProjectFolder) -> list[dict[str, Any]]:
    build = project.text("pom.xml") + project.text("build.gradle") + project.text("build.gradle.kts")
    asked = re.findall(r"(?:compiler\.release>|java\.version>|JavaLanguageVersion\.of\()(\d\d)", build)
    return [{"uses": _SETUP, "with": {"distribution": "temurin", "java-version": max([*asked, "17"])}}]

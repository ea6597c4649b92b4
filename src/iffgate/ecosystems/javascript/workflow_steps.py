"""The workflow steps that install a JavaScript project which has no CI to copy them from."""

import posixpath
from typing import Any

from iffgate.gather.run.project_folder import ProjectFolder

_SETUP = "actions/setup-node@249970729cb0ef3589644e2896645e5dc5ba9c38 # v6.5.0"
_INSTALL_BY_LOCK_FILE = {
    "pnpm-lock.yaml": "npm install --global --force corepack\npnpm install --frozen-lockfile\n",
    "yarn.lock": "npm install --global --force corepack\nyarn install --frozen-lockfile\n",
    "package-lock.json": "npm ci",
}


def set_up(project: ProjectFolder) -> list[dict[str, Any]]:
    pinned = project.nearest(".nvmrc") or project.nearest(".node-version")
    node = {"uses": _SETUP, "with": {"node-version-file": pinned} if pinned else {"node-version": "lts/*"}}
    for name, install in _INSTALL_BY_LOCK_FILE.items():
        if lock := project.nearest(name):
            return [node, {"run": install, "working-directory": posixpath.dirname(lock)}]
    return [node, {"run": "npm install", "working-directory": project.folder}]

"""The packages of an npm, Yarn, pnpm or Lerna workspace."""

import posixpath
import re

from iffgate.gather.checks import patterns
from iffgate.gather.checks.formats import items, text_of
from iffgate.gather.checks.project import ProjectFiles, join


def workspace_packages(project: ProjectFiles, root: str) -> list[str]:
    """Returns the folders of the packages that the root lists. Where it lists none, all packages below it."""
    manifest = project.data(join(root, "package.json"))
    listed = (
        items(project.data(join(root, "pnpm-workspace.yaml")), "packages")
        or items(manifest, "workspaces", "packages")
        or items(manifest, "workspaces")
        or items(project.data(join(root, "lerna.json")), "packages")
        or ["**"]
    )
    globs = [text_of(glob).rstrip("/") for glob in listed]
    chosen = [patterns.path(f"{glob}/package.json", root) for glob in globs if not glob.startswith("!")]
    left_out = [patterns.path(glob[1:], root) for glob in globs if glob.startswith("!")]
    manifests = (path for path in project.paths if path.endswith("/package.json") and "node_modules/" not in path)
    return sorted(
        posixpath.dirname(path)
        for path in manifests
        if posixpath.dirname(path) != root
        and any(re.search(pattern, path) for pattern in chosen)
        and not any(re.search(pattern, path) for pattern in left_out)
    )

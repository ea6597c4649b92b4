"""The two linters that every workflow of ours, and every workflow that we write for users, must satisfy."""

import subprocess

from tests.support.tools import tool


def complaints(folder, *paths):
    """What actionlint and zizmor say of some workflows; nothing where both are content."""
    commands = (
        [tool("actionlint"), "-no-color"],
        [tool("zizmor"), "--offline", "--color=never", "--strict-collection", "--quiet"],
    )
    runs = (subprocess.run([*c, *paths], cwd=folder, capture_output=True, text=True, check=False) for c in commands)
    return [run.stdout + run.stderr for run in runs if run.returncode]

"""Turns files into real commits, so that a case takes the same way through the gate as a pull request."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from iffgate.util.errors import UsageError
from iffgate.util.git import Repository

Files = Mapping[str, str]
"""The text of each file, by its path."""


def build(changes: Sequence[tuple[Files, Files]], folder: Path) -> list[tuple[str, str]]:
    """Makes `folder` a bare repository, and commits each change's files before and after. Returns the two commits.

    Their ids are the same on every run.
    """
    if inherited := [name for name in ("GIT_DIR", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY") if name in os.environ]:
        raise UsageError(f"{inherited[0]} is set, so the commits would be written to that repository; unset it")
    try:
        subprocess.run(["git", "init", "--quiet", "--bare", "--template=", str(folder)], check=True)
    except FileNotFoundError:
        raise UsageError("git is not installed, or not on PATH") from None
    stream = b"".join(
        chunk
        for number, change in enumerate(changes)
        for files in change
        for chunk in _commit(f"refs/heads/case-{number}", files)
    )
    with Repository(folder) as repository:
        ids = repository.run("fast-import", "--quiet", stdin=stream).decode().split()
    return list(zip(ids[::2], ids[1::2], strict=True))


def _commit(branch: str, files: Files) -> Iterator[bytes]:
    yield f"commit {branch}\nmark :1\ncommitter iffgate <> 0 +0000\ndata 0\ndeleteall\n".encode()
    for path, text in files.items():
        data, name = text.encode(), path.replace('"', '\\"')
        yield f'M 100644 inline "{name}"\ndata {len(data)}\n'.encode() + data + b"\n"
    yield b"\nget-mark :1\n"

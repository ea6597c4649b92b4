"""Fetches reports from a run's artifacts. The code under test made them, so they are bytes and nothing more."""

import lzma
import os
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from iffgate.github.client.api import ApiError, TooLarge, unless_absent
from iffgate.github.client.context import Context
from iffgate.github.client.models import Artifact, WorkflowRun
from iffgate.util.text import quoted

MAX_ARTIFACT_BYTES = 256 << 20
MAX_UNPACKED_BYTES = 1 << 30
MAX_FILES = 20_000
MAX_ARTIFACTS = 300


class _Refused(Exception):
    """The message continues "the artifact NAME ..."."""


class _Expired(_Refused):
    def __init__(self) -> None:
        super().__init__("has expired; rerun CI, or push, to make it again")


class ArtifactProblem(NamedTuple):
    text: str
    expired: bool = False


def matching_artifacts(context: Context, runs: Iterable[WorkflowRun], globs: Sequence[str]) -> list[Artifact]:
    """A rerun uploads under the old name, so the newest of each name in a run is that of the latest attempt."""
    starts = [PurePosixPath(pattern).parts[0] for pattern in globs if PurePosixPath(pattern).parts]
    found: list[Artifact] = []
    if not starts:
        return found
    for run in runs:
        with unless_absent():
            listed = context.api.each(Artifact, f"actions/runs/{run.id}/artifacts", "artifacts")
            newest = {artifact.name: artifact for artifact in sorted(listed, key=lambda artifact: artifact.id)}
            found += [a for a in newest.values() if any(fnmatchcase(a.name, start) for start in starts)]
    return found


def unpack(
    context: Context, artifacts: Sequence[Artifact], globs: Sequence[str], folder: Path
) -> list[ArtifactProblem]:
    """Puts the files that the globs may match at `folder/artifact-name/path`. Returns what could not be had."""
    folder.mkdir(parents=True, exist_ok=True)
    if len(artifacts) > MAX_ARTIFACTS:
        return [ArtifactProblem(f"{len(artifacts):,} artifacts match the globs, and the limit is {MAX_ARTIFACTS}")]
    unpacker = _Unpacker(folder, [PurePosixPath(pattern) for pattern in globs])
    problems = []
    for artifact in artifacts:
        try:
            with tempfile.TemporaryFile(dir=context.scratch) as file:
                _download(context, artifact, file)
                unpacker.add(artifact.name, file)
        except _Refused as refusal:
            text = f"the artifact {quoted(artifact.name)} {refusal}"
            problems.append(ArtifactProblem(text, expired=isinstance(refusal, _Expired)))
    return problems


def _download(context: Context, artifact: Artifact, file: IO[bytes]) -> None:
    too_large = _Refused(f"is larger than the limit of {MAX_ARTIFACT_BYTES >> 20} MiB")
    if artifact.size_in_bytes > MAX_ARTIFACT_BYTES:
        raise too_large
    if artifact.expired:
        raise _Expired
    try:
        context.api.download(f"actions/artifacts/{artifact.id}/zip", file, MAX_ARTIFACT_BYTES)
    except TooLarge:
        raise too_large from None
    except ApiError as error:
        if not error.absent:
            raise
        raise _Expired from None


@dataclass
class _Unpacker:
    folder: Path
    globs: Sequence[PurePosixPath]
    sizes: list[int] = field(default_factory=list)

    def add(self, name: str, file: IO[bytes]) -> None:
        try:
            file.seek(0)
            if file.read(2) == b"PK":
                self._add_zip(name, file)
            else:
                self._add_plain_file(name, file)
        except FileExistsError:
            raise _Refused("repeats a path, within itself or from another workflow's artifact of that name") from None
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError):
            raise _Refused("is not a readable zip file") from None

    def _add_zip(self, name: str, file: IO[bytes]) -> None:
        with zipfile.ZipFile(file) as archive:
            wanted = []
            for member in archive.infolist():
                path = _safe_path(name, member.filename)
                if member.is_dir() or not self._is_wanted(path):
                    continue
                if stat.S_ISLNK(member.external_attr >> 16):
                    raise _Refused(f"holds the link {quoted(member.filename)}")
                wanted.append((member, path))
            # A member is read up to its declared size and no further, so the size cannot lie.
            self._count([member.file_size for member, _ in wanted])
            for member, path in wanted:
                with archive.open(member) as source:
                    self._write(path, source)

    def _add_plain_file(self, name: str, file: IO[bytes]) -> None:
        """An upload with `archive: false` is one file, named as the artifact. A glob matches `name` or `name/name`."""
        path = _safe_path(name, name)
        if any(fnmatchcase(name, str(glob)) for glob in self.globs):
            path = path.parent
        elif not PurePosixPath(name).suffix or not self._is_wanted(path):
            raise _Refused("is not a readable zip file")
        self._count([file.seek(0, os.SEEK_END)])
        file.seek(0)
        self._write(path, file)

    def _is_wanted(self, path: PurePosixPath) -> bool:
        return any(path.is_relative_to(glob) or fnmatchcase(path.name, glob.name) for glob in self.globs)

    def _count(self, new_sizes: Sequence[int]) -> None:
        sizes = [*self.sizes, *new_sizes]
        if len(sizes) > MAX_FILES or sum(sizes) > MAX_UNPACKED_BYTES:
            raise _Refused(f"takes the reports past the limit of {MAX_FILES:,} files or {MAX_UNPACKED_BYTES >> 30} GiB")
        self.sizes = sizes

    def _write(self, path: PurePosixPath, source: IO[bytes]) -> None:
        target = self.folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as sink:
            shutil.copyfileobj(source, sink)


def _safe_path(artifact: str, member: str) -> PurePosixPath:
    path = PurePosixPath(artifact, member.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or ".git" in path.parts:
        raise _Refused(f"holds the unsafe path {quoted(member)}")
    return path

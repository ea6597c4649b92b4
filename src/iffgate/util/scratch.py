"""Temporary folders that a killed run cannot leave behind for long: the next run clears them."""

import fcntl
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path


@contextmanager
def scratch_folder(name: str) -> Iterator[Path]:
    """An empty folder, locked while it is in use. Its path is the same each time, which keeps build caches warm."""
    home = _home()
    for leftover in home.iterdir():
        if (lock := _locked(leftover)) is not None:
            remove(leftover)
            os.close(lock)
    for number in count():
        folder = home / f"{name}-{number}"
        with suppress(FileExistsError):
            folder.mkdir()
            if (lock := _locked(folder)) is not None:
                break
    assert lock is not None
    try:
        yield folder
    finally:
        remove(folder)
        os.close(lock)


def remove(path: Path) -> None:
    """Removes a file, a link or a folder, read-only parts included. It never follows a link."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        with suppress(OSError):
            path.chmod(stat.S_IRWXU)
            for child in path.iterdir():
                remove(child)
            path.rmdir()


def _home() -> Path:
    home = Path(tempfile.gettempdir()).resolve() / f"iffgate-{os.getuid()}"
    home.mkdir(mode=stat.S_IRWXU, exist_ok=True)
    found = home.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid():
        raise PermissionError(f"{home} is not a folder of yours; remove it, or set TMPDIR")
    return home


def _locked(folder: Path) -> int | None:
    """A descriptor that holds the folder's lock; None if another run has it, or has just removed the folder."""
    try:
        lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except OSError:
        return None
    with suppress(OSError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(lock), folder.stat()):
            return lock
    os.close(lock)
    return None

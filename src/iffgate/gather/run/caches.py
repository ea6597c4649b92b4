"""What is kept between runs. All of it can be deleted at any time."""

import os
import time
from hashlib import sha256
from pathlib import Path

from iffgate.util.files import cache_folder
from iffgate.util.scratch import remove

_UNUSED_SECONDS = 14 * 24 * 3600


def build_cache(scratch: Path) -> Path:
    """Returns a folder for builds. It is named after the scratch folder, whose lock keeps other runs out of it."""
    folder = cache_folder("build") / path_key(scratch)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
        for other in folder.parent.iterdir():
            if other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                remove(other)
    except OSError:  # a read-only home only makes the run slower
        return scratch / "cache"
    return folder


def path_key(path: Path) -> str:
    return sha256(os.fsencode(path)).hexdigest()[:12]

"""Keeps Python's compiled files between runs, in the cache: none is written to the scratch tree or the environment.

Without them, each run in an environment that uv made would compile the test runner and every library afresh.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from iffgate.gather.run.support import Workplace

_FOLDER = "bytecode"


def variables(place: Workplace) -> dict[str, str]:
    return {"PYTHONPYCACHEPREFIX": str(place.cache / _FOLDER), "PYTHONDONTWRITEBYTECODE": ""}


def drop_outdated(place: Workplace) -> None:
    """Removes each compiled file of the scratch tree whose source was written since, or is gone.

    Python itself compares only the size and the whole second, and two states of one file often agree in both.
    """
    cache = str(place.cache / _FOLDER)
    for folder, _, names in os.walk(f"{cache}{place.tree}", topdown=False):
        sources = folder.removeprefix(cache)
        for name in names:
            source = f"{sources}/{re.split(r'[.](?:cpython|pypy)', name)[0]}.py"
            may_lead_elsewhere = os.path.realpath(source) != source
            if may_lead_elsewhere or not _is_newer(f"{folder}/{name}", source):
                Path(folder, name).unlink()
        if not names:
            with suppress(OSError):
                Path(folder).rmdir()


def _is_newer(compiled: str, source: str) -> bool:
    try:
        return os.lstat(compiled).st_mtime_ns > os.lstat(source).st_ctime_ns
    except OSError:
        return False

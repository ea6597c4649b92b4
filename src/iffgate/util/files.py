"""Where iffgate keeps its files, and how it writes them so that a kill leaves each one whole."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from iffgate.util.errors import UsageError
from iffgate.util.text import log_safe_json, one_line
from iffgate.util.validation import adapter_for

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

SCHEMA = 1

T = TypeVar("T")


def cache_folder(name: str) -> Path:
    """Returns the folder for one kind of file that is kept between runs and can be deleted at any time."""
    home = Path(os.environ.get("XDG_CACHE_HOME", ""))
    if not home.is_absolute():  # a relative path would put the cache inside the repository that is being judged
        home = Path(os.path.expanduser("~/.cache"))  # noqa: PTH111 (Path.expanduser raises where there is no home)
    return home / "iffgate" / name


def write_whole(path: Path, data: bytes, private: bool = False) -> None:
    """Replaces the file whole, or leaves it as it was. Only its owner can read a `private` one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.new")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def append(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", errors="replace") as file:
        file.write(text)


def to_json(record: "DataclassInstance", **more: object) -> str:
    return log_safe_json(json.dumps({"schema": SCHEMA, **asdict(record), **more}, indent=2, ensure_ascii=False))


def save(path: Path, record: "DataclassInstance") -> None:
    write_whole(path, (to_json(record) + "\n").encode(errors="replace"))


def load(path: Path, kind: type[T]) -> T:
    """Raises UsageError, and leaves the file alone, if it is damaged or comes from a later release."""
    try:
        data = json.loads(path.read_bytes())
        schema = data.get("schema") if isinstance(data, dict) else None
        if schema != SCHEMA:
            raise ValueError(f"its schema is {schema}, and this iffgate reads {SCHEMA}")
        return adapter_for(kind).validate_python(data)
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(f"cannot read {path}: {one_line(str(error), 200)}") from None

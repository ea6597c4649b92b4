"""The evidence file: what `--run` and `--prove` found, for a gate that runs nothing itself."""

import json
import os
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Change
from iffgate.core.facts.reports import Gap, Reports
from iffgate.core.facts.runs import RunFacts
from iffgate.util.errors import UsageError
from iffgate.util.text import decode, one_line, quoted

VERSION = 1
MAX_EVIDENCE_BYTES = 128 << 20


@dataclass(frozen=True)
class _Stored:
    version: int
    base: str
    head: str | None
    """None for a working tree."""
    content: str
    """Names each changed file's content. With the base, that is the whole of the head."""
    reports: Reports
    base_reports: Reports
    runs: RunFacts | None
    unfinished: tuple[str, ...] = ()
    """What was asked for and not done."""


class _Unusable(Exception):
    """Its message follows the file's name in a sentence."""


def save_evidence(evidence: Evidence, path: Path) -> None:
    change = evidence.change
    unfinished = (*evidence.crashes, *(f"the {stage} stage did not run to its end" for stage in evidence.pending))
    stored = _Stored(
        *(VERSION, change.base, change.head, _content(change)),
        *(evidence.reports, evidence.base_reports, evidence.runs, unfinished),
    )
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(json.dumps(asdict(stored), default=list) + "\n")
        partial.replace(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if partial.exists():
            partial.unlink()


def add_evidence_file(evidence: Evidence, path: Path) -> Evidence:
    """A file that is unreadable, or is about another change, is a missing report."""
    try:
        stored = _read(path)
        _require_match(stored, evidence.change)
    except _Unusable as cause:
        return replace(evidence, reports=evidence.reports + Reports(gaps=(Gap("tests", path.name, str(cause)),)))
    return replace(
        evidence,
        reports=evidence.reports + stored.reports,
        base_reports=evidence.base_reports + stored.base_reports,
        runs=stored.runs,
        crashes=(*evidence.crashes, *(f"in {quoted(path.name)}, {one_line(cause)}" for cause in stored.unfinished)),
    )


def _read(path: Path) -> _Stored:
    from pydantic import TypeAdapter, ValidationError

    try:
        if path.stat().st_size > MAX_EVIDENCE_BYTES or not path.is_file():
            raise _Unusable(f"is not a file of at most {MAX_EVIDENCE_BYTES >> 20} MiB")
        data = json.loads(decode(path.read_bytes()))
    except OSError as error:
        raise _Unusable(f"cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError):
        raise _Unusable("is not JSON, or is cut off") from None
    if isinstance(data, dict) and isinstance(version := data.get("version"), int) and version != VERSION:
        raise _Unusable(f"has version {version}, and this iffgate reads version {VERSION}")
    try:
        return TypeAdapter(_Stored).validate_python(data)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"])) or "its top"
        raise _Unusable(f"is not an evidence file: it is wrong at {quoted(where)}") from None


def _require_match(stored: _Stored, change: Change) -> None:
    if stored.head and change.head and stored.head != change.head:
        raise _Unusable(f"is for commit {quoted(stored.head[:7])}, not {change.head[:7]}")
    if stored.base != change.base:
        raise _Unusable(f"was made against the base {quoted(stored.base[:7])}, not {change.base[:7]}")
    if stored.content != _content(change):
        raise _Unusable("is for other contents of the changed files")


def _content(change: Change) -> str:
    """Blind to renames, which git detects by a guess."""
    removed = dict.fromkeys(change.by_old_path, "")
    entries = removed | {file.new_path: f"{file.new_mode} {file.new_id}" for file in change.files if file.new_path}
    return sha256(ascii(sorted(entries.items())).encode()).hexdigest()

"""The evidence file: what `--run` and `--prove` found, for a gate that runs nothing itself."""

import json
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Change
from iffgate.core.facts.reports import Gap, Reports
from iffgate.core.facts.runs import CommandRun, RunFacts
from iffgate.util.errors import UsageError
from iffgate.util.files import write_whole
from iffgate.util.records import record
from iffgate.util.text import decode, one_line, quoted

VERSION = 1
MAX_EVIDENCE_BYTES = 128 << 20


@record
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
        version=VERSION,
        base=change.base,
        head=change.head,
        content=_content(change),
        reports=evidence.reports,
        base_reports=evidence.base_reports,
        runs=evidence.runs,
        unfinished=unfinished,
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, (json.dumps(asdict(stored), default=list) + "\n").encode())
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def suite_failure(path: Path) -> str | None:
    """Says why a CI job that relies on this run for its tests must fail. None if tests ran, and everything passed."""
    try:
        stored = _read(path)
    except _Unusable as cause:
        return f"{path.name} {cause}"
    runs = stored.runs.commands if stored.runs else ()
    if failed := next((run for run in runs if not run.passed and not _belongs_to_another_job(run)), None):
        return f"{quoted(failed.name)} did not pass: {one_line(failed.cause)}"
    return None if any(stored.reports.ran()) else "no test ran"


def _belongs_to_another_job(run: CommandRun) -> bool:
    return run.left_to_ci and run.kind != "check"


def add_evidence_file(evidence: Evidence, path: Path) -> Evidence:
    """A file that is unreadable, or is about another change, is a missing report."""
    try:
        stored = _read(path)
        _require_match(stored, evidence.change)
    except _Unusable as cause:
        return replace(evidence, reports=evidence.reports + Reports(gaps=(Gap("tests", path.name, str(cause)),)))
    return replace(
        evidence,
        reports=evidence.reports + stored.reports + Reports(gaps=_left_out(stored, evidence, path.name)),
        base_reports=evidence.base_reports + stored.base_reports,
        runs=stored.runs,
        crashes=(*evidence.crashes, *(f"in {quoted(path.name)}, {one_line(cause)}" for cause in stored.unfinished)),
    )


def _left_out(stored: _Stored, evidence: Evidence, name: str) -> tuple[Gap, ...]:
    """The run knew neither the task nor a baseline. A test that it left out and that they name is unknown, not lost."""
    if not stored.runs or not stored.runs.narrowed:
        return ()
    seen, task = {test_id for test_id, _ in stored.reports.outcomes()}, evidence.intent.task
    asked = [check for check in task.done if check.kind == "test"] if task else []
    baseline = set() if evidence.change.prose_only else set(evidence.base_reports.ran())
    if baseline <= seen and all(any(map(check.names_test, seen)) for check in asked):
        return ()
    return (Gap("tests", name, "holds only the tests that the change can affect; `whole-suite: true` runs all"),)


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
    """Returns a digest of the changed files. It is blind to renames, which git only guesses."""
    removed = dict.fromkeys(change.by_old_path, "")
    entries = removed | {file.new_path: f"{file.new_mode} {file.new_id}" for file in change.files if file.new_path}
    return sha256(ascii(sorted(entries.items())).encode()).hexdigest()

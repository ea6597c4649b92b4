"""The file of challenge tests, which a maintainer writes or `--propose-challenges` does."""

import json
from dataclasses import asdict
from pathlib import Path

from pydantic import ValidationError

from iffgate.core.facts.challenges import Proposal
from iffgate.util.errors import UsageError
from iffgate.util.files import write_whole
from iffgate.util.log import log
from iffgate.util.text import count, read_document
from iffgate.util.validation import adapter_for

VERSION = 1
MAX_TESTS = 100


def save_tests(path: Path, proposal: Proposal) -> None:
    """Writes the file whole, or not at all."""
    try:
        write_whole(path, (json.dumps({"version": VERSION, **asdict(proposal)}, indent=2) + "\n").encode())
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    because = f", because {proposal.problem}" if proposal.problem else ""
    log.info("wrote %s to %s%s", count(len(proposal.tests), "challenge test"), path, because)


def read_tests(path: Path) -> Proposal:
    """Raises UsageError, with the file's name and the cause, unless the file is well formed."""
    try:
        data = json.loads(read_document(path))
    except json.JSONDecodeError as error:
        raise UsageError(f"{path} is not JSON: {error.msg.lower()} at line {error.lineno}") from None
    except (ValueError, RecursionError):
        raise UsageError(f"{path} is not JSON that iffgate can read") from None
    if not isinstance(data, dict) or not isinstance(data.get("tests"), list):
        raise UsageError(f'{path} must look like {{"version": 1, "tests": [{{"path": "...", "source": "..."}}]}}')
    if data.get("version", VERSION) not in (VERSION, str(VERSION)):
        raise UsageError(f"{path} has version {data['version']!r}, and this iffgate reads version {VERSION}")
    if len(data["tests"]) > MAX_TESTS:
        raise UsageError(f"{path} holds {len(data['tests']):,} test files, and the limit is {MAX_TESTS}")
    try:
        return adapter_for(Proposal).validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg'].lower()}") from None

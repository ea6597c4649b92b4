"""The two stages that run the project's code."""

from collections.abc import Callable
from pathlib import Path

from iffgate.change.git import Repository
from iffgate.evidence import Evidence


def run_commands(evidence: Evidence, repository: Repository, says_no: Callable[[Evidence], bool]) -> Evidence:
    raise NotImplementedError


def run_proof(evidence: Evidence, repository: Repository, says_no: Callable[[Evidence], bool]) -> Evidence:
    raise NotImplementedError


def add_evidence_file(evidence: Evidence, path: Path) -> Evidence:
    raise NotImplementedError

"""Finds the jobs that a workflow allows to fail. The API reports them as failed like any other."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from iffgate.gather.checks.ci.matrix import combinations
from iffgate.gather.checks.formats import text_of
from iffgate.gather.checks.workflow import Workflow

_MATRIX_VALUE = re.compile(r"\$\{\{\s*matrix\.([\w-]+)\s*\}\}")


def may_fail(workflow: Workflow | None, job_name: str) -> bool:
    """Whether every job that GitHub could show under this name has `continue-on-error`.

    `workflow` is the default branch's file, so a pull request cannot excuse a job of its own.
    """
    if not workflow:
        return False
    settings = [allowed for name, allowed in _jobs_as_shown(workflow) if re.fullmatch(name, job_name)]
    return bool(settings) and all(settings)


def _jobs_as_shown(workflow: Workflow) -> Iterator[tuple[str, bool]]:
    """Yields a pattern for the name of each job and matrix row, and whether it may fail."""
    for job in workflow.jobs.values():
        for row in combinations(job.matrix):
            setting = _filled(job.text("continue-on-error"), row or {})
            yield _name_pattern(job.name or job.id, row), setting.lower() == "true"


def _name_pattern(name: str, row: Mapping[str, Any] | None) -> str:
    if "${{" in name:
        return ".*".join(map(re.escape, re.split(r"\$\{\{.*?\}\}", _filled(name, row or {}))))
    if row is None:
        return re.escape(name) + r"( \(.*\))?"
    if not row:
        return re.escape(name)
    # GitHub lists the row's values, but leaves out those that `include` added to an existing row.
    values = [re.escape(text_of(value)) for value in row.values()]
    lists = (", ".join(values[:length]) for length in range(1, len(values) + 1))
    return rf"{re.escape(name)} \((?i:{'|'.join(lists)})\)"


def _filled(text: str, row: Mapping[str, Any]) -> str:
    return _MATRIX_VALUE.sub(lambda found: text_of(row.get(found[1], "")), text)

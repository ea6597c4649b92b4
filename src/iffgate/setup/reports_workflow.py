"""A workflow that runs the detected tests and uploads their reports, for a project whose CI uploads none."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import indent

from iffgate.core.facts.change import Snapshot
from iffgate.ecosystems.python import commands as python
from iffgate.gather.run.jobs import REPORT, Job, Tool
from iffgate.gather.run.project_folder import Project
from iffgate.setup.toolchains import toolchain

NAME = "iffgate tests"
GLOB = "iffgate-reports-*/**"

_FOLDER = "iffgate-reports"
_HEAD = """\
# Runs the tests and uploads their reports for the gate. It has no write token.
# To run the tests only once, move the report flags and the upload into your own CI, and name that in iffgate.yml.
name: {name}

on:
  pull_request:
  push:
    branches: [{branch}] # the baseline
  merge_group:

permissions:
  contents: read

defaults:
  run:
    shell: bash # with pipefail

jobs:
"""
_JOB = """\
{key}:
  runs-on: ubuntu-latest
  timeout-minutes: 30
  steps:
    - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      with:
        persist-credentials: false
{steps}\
    - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      if: ${{{{ !cancelled() }}}}
      with:
        name: iffgate-reports-{key}
        path: {path}
        overwrite: true
"""


def scalar(text: str) -> str:
    """Text as a YAML value, quoted where it would otherwise mean something else."""
    plain = re.fullmatch(r"[A-Za-z.][\w./ -]*(?<! )", text) and text.lower() not in ("true", "false", "null")
    return text if plain else json.dumps(text)


def reports_workflow(tree: Snapshot, jobs: Sequence[Job], branch: str) -> str:
    # A plain runner has no way to make unittest write a report, and pytest runs the same tests.
    jobs = [
        replace(job, tool=python.PYTEST, line="python3 -m pytest") if job.tool is python.UNITTEST else job
        for job in jobs
    ]
    bodies = (indent(_job(tree, job, job.tool), "  ") for job in jobs if job.tool)
    return _HEAD.format(name=NAME, branch=scalar(branch)) + "\n".join(bodies)


def _job(tree: Snapshot, job: Job, tool: Tool) -> str:
    key = re.sub(r"^(?![A-Za-z])", "_", re.sub(r"[^\w-]+", "-", job.name, flags=re.ASCII))
    path = job.path(tool.writes or _FOLDER)
    return _JOB.format(key=key, steps=indent("".join(_steps(tree, job, tool)), " " * 4), path=scalar(path))


def _steps(tree: Snapshot, job: Job, tool: Tool) -> Iterator[str]:
    tools = toolchain(tool.language, Project(tree, job.folder))
    if tools.action:
        yield f"- uses: {tools.action}\n  with:\n" + "".join(f"    {k}: {scalar(v)}\n" for k, v in tools.inputs)
    if tools.install:
        yield _run("Install", tools.install, tools.install_folder)
    report = f"{_FOLDER}/tests{tool.suffix}"
    command = tools.launcher + job.command(report)
    if not tool.writes and REPORT not in tool.reporting:
        command += f"{' 2>&1' if tool.reports_on_stderr else ''} | tee {report}"
    yield _run(
        "Test",
        [tools.prepare, job.after_build.build, "" if tool.writes else f"mkdir -p {_FOLDER}", command],
        job.folder,
    )


def _run(name: str, lines: Sequence[str], folder: str) -> str:
    where = f"  working-directory: {scalar(folder)}\n" if folder else ""
    return f"- name: {name}\n{where}  run: |\n" + indent("\n".join(filter(None, lines)), " " * 4) + "\n"

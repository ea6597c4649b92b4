"""cargo: build, clippy and test."""

import re
import shlex
from collections.abc import Iterator

from iffgate.gather.run.jobs import Job, Selection, Tool
from iffgate.gather.run.project_folder import Project

MANIFESTS = r"Cargo\.toml"


def _narrow(arguments: str, selection: Selection) -> str:
    names = [name for name in selection.names if re.fullmatch(r"\w+", name)]
    if not names or len(names) < len(selection.names):  # a doc test has no such name
        return arguments
    return f"{arguments} {'' if '--' in arguments.split() else '-- '}{shlex.join(names)}"


CARGO_TEST = Tool(
    *("cargo-test", "tests", "rust", r"cargo( \+\S+)? test(?!.*--no-run)"),
    reporting="--no-fail-fast",
    drops=r"--no-fail-fast|-q|--quiet|--nocapture",
    narrow=_narrow,
    reports_on_stderr=True,
)
CLIPPY = Tool("clippy", "lint", "rust", r"cargo( \+\S+)? clippy", "--message-format=json", ".jsonl", drops="--fix")
TOOLS = (CARGO_TEST, CLIPPY)


def detect(project: Project) -> Iterator[Job]:
    why = f"{project.path('Cargo.toml')} is there"
    yield project.plain_job("cargo-build", "build", "cargo test --workspace --no-run", why)
    settings = project.saying(r"\.?clippy\.toml") or project.saying(MANIFESTS, r"^\[(workspace\.)?lints\.clippy")
    if where := settings or project.automation_running(r"\bcargo( \+\S+)? clippy\b"):
        yield project.job(CLIPPY, "cargo clippy --workspace", f"{where} sets it up")
    yield project.job(CARGO_TEST, "cargo test --workspace", why)

"""go build, go vet, golangci-lint and go test."""

import posixpath
import shlex
from collections.abc import Iterator

from iffgate.gather.run.jobs import Job, Selection, Tool, any_of
from iffgate.gather.run.project_folder import Project

MANIFESTS = r"go\.mod"


def _narrow(arguments: str, selection: Selection) -> str:
    if packages := sorted({f"./{posixpath.dirname(file)}" for file in selection.files}):
        arguments = arguments.replace("./...", shlex.join(packages))
    if names := sorted({name.partition("/")[0] for name in selection.names}):
        arguments = f"-run {shlex.quote(f'^({any_of(names)})$')} {arguments}"
    return arguments


GO_TEST = Tool(
    *("go-test", "tests", "go", r"go test"),
    reporting="-json -count=1",
    suffix=".jsonl",
    drops=r"-json|-count[= ]\d+|-failfast|-update",
    modules=r"_test\.go$",
    narrow=_narrow,
)
GO_VET = Tool("go-vet", "lint", "go", r"go vet", reports_on_stderr=True)
GOLANGCI = Tool("golangci-lint", "lint", "go", r"golangci-lint run", drops="--fix")
TOOLS = (GO_TEST, GO_VET, GOLANGCI)


def detect(project: Project) -> Iterator[Job]:
    why = f"{project.path('go.mod')} is there"
    yield project.plain_job("go-build", "build", "go build ./...", why)
    if where := project.saying(r"\.golangci\.(ya?ml|toml|json)"):
        yield project.job(GOLANGCI, "golangci-lint run", f"{where} sets it up")
    elif where := project.automation_running(r"\bgo vet\b"):
        yield project.job(GO_VET, "go vet ./...", f"{where} runs it")
    if project.matching(GO_TEST.modules):
        yield project.job(GO_TEST, "go test ./...", why)

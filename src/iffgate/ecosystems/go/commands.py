"""How to run go build, go vet, golangci-lint and go test."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from iffgate.core.facts.change import Change
from iffgate.gather.checks.arguments import Argument
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.run.project_command import ProjectCommand, Selection, ToolAdapter, any_of, literal
from iffgate.gather.run.project_folder import Guess, ProjectFolder
from iffgate.gather.run.selecting import selection
from iffgate.gather.run.support import Package, RunSupport

_DECLARATION = (
    r"(?m)^((?:func (?!TestMain)((?:Test|Example|Fuzz)\w*)|func|var|const|type)\b.*(?:\n(?!func|var|const|type|//).*)*)"
)
_NOT_A_PACKAGE = r"(^|/)(vendor|testdata|[._][^/]*)/"
_MOST_FILES_READ = 5000


def _narrow(arguments: list[Argument], wanted: Selection) -> list[Argument]:
    if any(argument.flag == "-C" for argument in arguments):  # Its paths start in another folder.
        wanted = replace(wanted, files=())
    folders = sorted({posixpath.normpath(posixpath.dirname(file)) for file in wanted.files})
    packages = literal(*("." if folder == "." else f"./{folder}" for folder in folders))
    narrowed = [packages if folders and argument.words == ("./...",) else argument for argument in arguments]
    if names := sorted({name.partition("/")[0] for name in wanted.names}):
        return [literal("-run", f"^({any_of(names)})$"), *narrowed]
    return narrowed


GO_TEST = ToolAdapter(
    name="go-test",
    kind="tests",
    ecosystem="go",
    programs=r"go test|gotestsum|gotest|richgo test",
    adds=("-json", "-count=1"),
    removes=("-json", "-count", "-failfast", "-update", "--update", "-bench", "-benchtime"),
    leading=("-C",),
    suffix=".jsonl",
    test_files=r"_test\.go$",
    narrow=_narrow,
)
GO_VET = ToolAdapter(name="go-vet", kind="lint", ecosystem="go", programs="go vet", reports_on_stderr=True)
GOLANGCI = ToolAdapter(
    name="golangci-lint",
    kind="lint",
    ecosystem="go",
    programs="golangci-lint run",
    # By default it prints only some of the issues, and a new one could hide behind the old ones.
    adds=("--max-issues-per-linter=0", "--max-same-issues=0"),
    removes=("--fix", "--max-issues-per-linter", "--max-same-issues", "--out-format"),
)


class GoSupport(RunSupport):
    name = "go"
    adapters = (GO_TEST, GO_VET, GOLANGCI)
    project_files = r"go\.mod"
    commands_reach_inner_projects = False  # `./...` ends at another module.
    toolchain = ("go",)
    search_paths = ("GOWORK",)
    never_copied = r"go\.work(\.sum)?"
    files_with_paths = r"go\.(mod|work)"
    reads_source = r"\bReadFile\b"
    expects_any_error = r"\brecover\(|\.Panics\("
    function_nodes = ("function_declaration", "method_declaration")
    trap = b'panic("iffgate");'

    def guess(self, project: ProjectFolder) -> Iterator[Guess]:
        why = f"{project.path('go.mod')} is there"
        yield Guess("go build ./...", why, "go-build")
        if where := project.saying(r"\.golangci\.(ya?ml|toml|json)"):
            yield Guess("golangci-lint run", f"{where} sets it up")
        elif where := project.automation_running(r"\bgo vet\b"):
            yield Guess("go vet ./...", f"{where} runs it")
        if project.matching(GO_TEST.test_files):
            yield Guess("go test ./...", why)

    def runs_no_test(self, command: ProjectCommand) -> bool:
        arguments = command.call.arguments if command.call and command.tool is GO_TEST else ()
        flags = {argument.flag for argument in arguments}
        return "-fuzz" in flags or {"-bench", "-run"} <= flags  # Beside `-bench`, `-run` is there to match no test.

    def prepared(self, command: ProjectCommand, project: ProjectFolder) -> ProjectCommand:
        """Calls `go test` itself in place of a tool that only formats its output."""
        call = command.call
        if command.tool is not GO_TEST or not call or call.program[-2:] == ("go", "test"):
            return command
        arguments = call.arguments
        if call.program[0].endswith("gotestsum"):  # Its own flags come first, and those of `go test` after `--`.
            dashes = next((index for index, each in enumerate(arguments) if each.flag == "--"), len(arguments))
            arguments = arguments[dashes + 1 :]
            if all(argument.flag for argument in arguments):
                arguments = (*arguments, Argument(("./...",)))
        call = replace(call, launcher=(), plain_launcher=(), program=("go", "test"), arguments=arguments)
        return replace(command, call=call, line=call.text)

    def packages(self, files: ProjectFiles) -> Sequence[Package]:
        """Returns each folder of Go files, with all the import paths that its files hold."""
        own = [path for path in files.paths if not re.search(_NOT_A_PACKAGE, path)]
        sources = [path for path in own if path.endswith(".go")]
        modules = {
            posixpath.dirname(path): found[1]
            for path in own
            if posixpath.basename(path) == "go.mod"
            if (found := re.search(r'(?m)^module\s+"?([^\s"]+)', files.text(path) or ""))
        }
        if len(sources) > _MOST_FILES_READ:
            return ()
        texts: dict[str, set[str]] = {}
        for path in sources:
            # Any string counts, since a test may also name a package in order to build it.
            texts.setdefault(posixpath.dirname(path), set()).update(
                re.findall(r'"([\w./~-]+)"', files.text(path) or "")
            )
        packages = []
        for folder, strings in texts.items():
            above = [module for module in modules if not module or f"{folder}/".startswith(f"{module}/")]
            if not above:
                continue
            module = max(above, key=len)
            name = join(modules[module], posixpath.relpath(folder or ".", module or "."))
            relative = {join(name, string) for string in strings if string.startswith(".")}
            packages.append(Package(name, folder, frozenset(strings | relative)))
        return packages

    def belongs_to_its_package(self, path: str) -> bool:
        """Any package may read another's data."""
        return path.endswith(".go") and not re.search(_NOT_A_PACKAGE, path)

    def leaves_out(self, command: ProjectCommand, package: Package) -> bool:
        arguments = command.call.arguments if command.call and command.tool is GO_TEST else ()
        named = [argument.words[0] for argument in arguments if not argument.flag]
        is_plain = all(re.fullmatch(r"\.(/[\w-]+)*(/|/\.\.\.)?", path) for path in named)
        if not named or not is_plain or any(argument.flag in ("-C", "-args", "--") for argument in arguments):
            return False
        folder = f"{package.folder or '.'}/"
        with_inner = (command.path(path.removesuffix("...")) for path in named if path.endswith("..."))
        is_inside = any(top == "." or folder.startswith(f"{top}/") for top in with_inner)
        return not is_inside and all(folder != f"{command.path(path)}/" for path in named)

    def tests_affected_by(self, test_files: Sequence[str], change: Change) -> Selection:
        """Returns the tests in these files. If anything else in them changed, their whole packages share that."""
        names, shared = [], []
        for tree in (change.base_tree, change.head_tree):
            declarations = [found for file in test_files for found in re.findall(_DECLARATION, tree.text(file) or "")]
            names += [name for _, name in declarations if name]
            shared.append(sorted(text.strip() for text, name in declarations if not name))
        return selection(test_files, names if shared[0] == shared[1] else [])


SUPPORT = GoSupport()

"""How to run cargo's build, clippy and test."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from iffgate.core.facts.change import Change, ChangedFile, Snapshot
from iffgate.core.roles import is_fixture
from iffgate.gather.checks.arguments import Argument
from iffgate.gather.checks.ci_commands import CiCommand
from iffgate.gather.checks.formats import dig, table, text_of
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.run.project_command import ProjectCommand, Selection, ToolAdapter, literal
from iffgate.gather.run.project_folder import Guess, ProjectFolder
from iffgate.gather.run.support import Package, RunSupport, Workplace

_EVERY_PACKAGE = ("--workspace", "--all")
_TARGET_FLAGS = ("--lib", "--bins", "--tests", "--test", "--doc", "--all-targets", "--examples")
# What `cargo test` shares with the tools that stand in for it.
_BUILD_FLAGS = (
    *_EVERY_PACKAGE,
    *_TARGET_FLAGS,
    *("-p", "--package", "--exclude", "--features", "-F", "--all-features", "--no-default-features"),
    *("--release", "--locked", "--offline", "--manifest-path"),
)
_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


def _narrow(arguments: list[Argument], wanted: Selection) -> list[Argument]:
    flags = {argument.flag for argument in arguments}
    # A feature may belong to a package that would be left out.
    if wanted.packages and flags & set(_EVERY_PACKAGE) and not flags & {"--features", "-F", "--exclude"}:
        chosen = literal(*(f"--package={name}" for name in wanted.packages))
        arguments = [chosen if argument.flag in _EVERY_PACKAGE else argument for argument in arguments]
    if wanted.outside_the_suite:
        targets = literal(*(f"--test={PurePosixPath(file).stem}" for file in wanted.files))
        return [targets, *(argument for argument in arguments if argument.flag not in _TARGET_FLAGS)]
    if not wanted.names or not all(re.fullmatch(r"\w+", name) for name in wanted.names):  # A doc test has no such name.
        return arguments
    return [*arguments, literal(*wanted.names) if "--" in flags else literal("--", *wanted.names)]


CARGO_TEST = ToolAdapter(
    name="cargo-test",
    kind="tests",
    ecosystem="rust",
    programs=r"cargo (t|test|nextest run|insta test|llvm-cov( nextest)?|tarpaulin)",
    adds=("--no-fail-fast",),
    removes=("--no-fail-fast", "-q", "--quiet", "--nocapture"),
    test_files=r"(^|/)tests/[^/]+\.rs$",
    narrow=_narrow,
    reports_on_stderr=True,
)
CLIPPY = ToolAdapter(
    name="clippy",
    kind="lint",
    ecosystem="rust",
    programs="cargo clippy",
    adds=("--message-format=json",),
    removes=("--fix", "--message-format"),
    suffix=".jsonl",
)


class RustSupport(RunSupport):
    name = "rust"
    adapters = (CARGO_TEST, CLIPPY)
    project_files = r"Cargo\.toml"
    builds_extensions = True
    toolchain = ("cargo",)
    output_folders = ("target",)
    files_with_paths = r"Cargo\.toml"
    missing_tool = r"^error: no such command: .(\w+)"
    reads_source = r"read_to_string|include_str"
    expects_any_error = r"should_panic|catch_unwind"
    function_nodes = ("function_item",)
    trap = b'if true { panic!("iffgate") }'

    def guess(self, project: ProjectFolder) -> Iterator[Guess]:
        why = f"{project.path('Cargo.toml')} is there"
        yield Guess("cargo test --workspace --no-run", why, "cargo-build")
        in_manifest = project.saying(self.project_files, r"^\[(workspace\.)?lints\.clippy")
        in_ci = project.automation_running(r"\bcargo( \+\S+)? clippy\b")
        if where := project.saying(r"\.?clippy\.toml") or in_manifest or in_ci:
            yield Guess("cargo clippy --workspace", f"{where} sets it up")
        yield Guess("cargo test --workspace", why)

    def adapter_for(self, found: CiCommand) -> ToolAdapter | None:
        return None if "--no-run" in found.arguments else super().adapter_for(found)

    def prepared(self, command: ProjectCommand, project: ProjectFolder) -> ProjectCommand:
        """Calls `cargo test` itself in place of a tool that runs the same tests and reports in another way."""
        call = command.call
        if command.tool is not CARGO_TEST or not call or call.program[1:] in (("test",), ("t",)):
            return command
        kept = tuple(argument for argument in call.arguments if argument.flag in _BUILD_FLAGS)
        call = replace(call, program=("cargo", "test"), arguments=kept)
        return replace(command, call=call, line=call.text)

    def packages(self, files: ProjectFiles) -> Sequence[Package]:
        paths = [path for path in files.paths if posixpath.basename(path) == "Cargo.toml" and not is_fixture(path)]
        shared = table(files.data("Cargo.toml"), "workspace", "dependencies")
        packages = []
        for path in paths:
            manifest = files.data(path)
            holders = [manifest, *table(manifest, "target").values()]
            needs = {
                text_of(dig(entry, "package") or dig(shared, key, "package") or key)
                for holder in holders
                for name in _DEPENDENCY_TABLES
                for key, entry in table(holder, name).items()
            }
            if name := text_of(dig(manifest, "package", "name")):
                packages.append(Package(name, posixpath.dirname(path), frozenset(needs)))
        return packages

    def belongs_to_its_package(self, path: str) -> bool:
        """The root's manifest, lock file and settings belong to the whole workspace."""
        return "/" in path and not path.startswith(".")

    def variables(
        self, command: ProjectCommand, place: Workplace, state: Snapshot, inherited: Mapping[str, str]
    ) -> Mapping[str, str]:
        return {"CARGO_TARGET_DIR": str(place.cache / "cargo"), "CARGO_TERM_COLOR": "never", "INSTA_UPDATE": "no"}

    def tests_affected_by(self, test_files: Sequence[str], change: Change) -> Selection:
        """cargo selects by name alone, and a file's names are not known here."""
        return Selection()

    def may_hold_tests(self, source: ChangedFile) -> bool:
        return source.path.endswith(".rs") and not source.added


SUPPORT = RustSupport()

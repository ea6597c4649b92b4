"""How to run the tests and checkers of a JavaScript or TypeScript project."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from iffgate.core.facts.change import ChangedFile, Snapshot
from iffgate.core.facts.runs import CommandKind
from iffgate.ecosystems.javascript.commands import installed
from iffgate.ecosystems.javascript.commands.adapters import (
    AVA,
    ESLINT,
    JEST,
    MOCHA,
    NODE_TEST,
    OLD_MOCHA,
    TEST_FILES,
    TSC,
    VITEST,
)
from iffgate.ecosystems.javascript.workspace import workspace_packages
from iffgate.gather.checks.arguments import Argument
from iffgate.gather.checks.ci_commands import CiCommand
from iffgate.gather.checks.formats import dig, table, text_of
from iffgate.gather.checks.project import ProjectFiles, upwards
from iffgate.gather.run.project_command import ProjectCommand, ToolAdapter, chained
from iffgate.gather.run.project_folder import Guess, ProjectFolder
from iffgate.gather.run.support import Insertion, Installation, Package, RunSupport, Workplace

if TYPE_CHECKING:
    from tree_sitter import Node

_SCRIPTS: dict[CommandKind, tuple[str, ...]] = {
    "tests": ("test", "test:unit", "test:ci"),
    "lint": ("lint", "eslint"),
    "types": ("typecheck", "type-check", "check-types", "check:types", "test:types", "types"),
}
# For a project without scripts: the dependency, the usual command, and the files that it needs.
_USUAL = (
    (VITEST, "vitest", "vitest run", TEST_FILES),
    (JEST, "jest", "jest", JEST.test_files),
    (MOCHA, "mocha", "mocha", r"^test/[^/]+\.[cm]?js$|^\.mocharc\."),
    (ESLINT, "eslint", "eslint .", r"^(eslint\.config\.|\.eslintrc)"),
    (TSC, "typescript", "tsc --noEmit", r"^tsconfig\.json$"),
)
_BUILDS = r"((npm run|pnpm( run)?|yarn) (build|bundle)\S*|ts(c|hy|up|down)|(un|es)build|rollup|babel|webpack)( |$)"
_SAMPLED_FILES = 3
_RUNNER_SETTINGS = r"(jest|vitest)\.(config|workspace)\.\w+|\.mocharc\.\w+"
_RUNNER_KEYS = ("jest", "mocha")
_DEPENDENCY_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_PACKAGE_MANAGERS = ("npx", "npm", "pnpm", "yarn", "bunx", "corepack")
_OWN_PROGRAMS = r"node|tsx|c8|nyc|dotenv|xvfb-run"


class JavaScriptSupport(RunSupport):
    name = "javascript"
    adapters = (VITEST, JEST, MOCHA, NODE_TEST, AVA, ESLINT, TSC)
    project_files = r"package\.json"
    builds_by_itself = False
    toolchain = ("node",)
    search_paths = ("NODE_PATH",)
    output_folders = installed.OUTPUT_FOLDERS
    package_folders = ("node_modules",)
    never_copied = rf"node_modules|lcov-report|\.(turbo|next|nx|nyc_output)|[^/]*\.tsbuildinfo|{_RUNNER_SETTINGS}"
    files_with_paths = r"package\.json|tsconfig[^/]*\.json|(jest|vite|vitest)\.config\.\w+"
    # A preset may hold a threshold too, and Vitest once had them directly under `coverage`.
    coverage_thresholds = (
        *("coverageThreshold", "thresholds", "check-coverage", "checkCoverage", "--100", '"100"', "100: true"),
        *("statements:", "lines:", "jest-preset"),
    )
    missing_interface = (
        r"\bReferenceError\b| is not (?:a function|a constructor|defined)\b|Cannot find module"
        r"|does not provide an export|does not exist (?:in|on) the provided object"
    )
    missing_call = r"TypeError: .* is not a (?:function|constructor)"
    reads_source = r"\breadFile|\.toString\(\)"
    expects_any_error = r"toThrow|\bthrows?\b|\brejects\b"
    only_types = r"\.d\.[cm]?ts$"
    function_nodes = (
        *("function_declaration", "generator_function_declaration", "method_definition"),
        *("function_expression", "arrow_function"),
    )
    trap = b'if (globalThis) throw "iffgate";'

    def guess(self, project: ProjectFolder) -> Iterator[Guess]:
        package, where = project.data("package.json"), project.path("package.json")
        scripts = {name: text_of(line) for name, line in table(package, "scripts").items()}
        for kind, names in _SCRIPTS.items():
            for name in names:
                if name in scripts and "no test specified" not in scripts[name]:
                    yield Guess(f"npm run {name}", f"the {name} script of {where} runs it", only_without=kind)
        dependencies = {*table(package, "devDependencies"), *table(package, "dependencies")}
        for tool, dependency, line, needs in _USUAL:
            if dependency in dependencies and project.matching(needs):
                yield Guess(line, f"{where} depends on it", only_without=tool.kind)
        sample = " ".join(map(project.text, project.matching(TEST_FILES)[:_SAMPLED_FILES]))
        if re.search(r"""from ["']vitest["']""", sample):
            # A package of shared scripts may bring the runner, and hide its call.
            yield Guess("vitest run", "the tests are written for it", is_spare=True)
        if "no test specified" not in (script := scripts.get("test") or "no test specified"):
            yield Guess(script, f"{where} has a test script", "test", "tests", only_without="tests")
        builds: list[str] = [name for name in ("build", "compile") if name in scripts]
        # Each install runs `prepare`, so CI need not name a build. The script may also install hooks, or worse.
        if all(re.match(_BUILDS, part.strip()) for part in re.split(r"[&|;]+", scripts.get("prepare", ""))):
            builds.append("prepare")
        if builds:
            manager = "yarn" if _uses_plug_and_play(project) else "npm"
            yield Guess(f"{manager} run {builds[0]}", f"{where} has a {builds[0]} script", "build")

    def adapter_for_wrapper(self, found: CiCommand | None, project: ProjectFolder) -> ToolAdapter | None:
        """`node test.js` runs the same tests as `node --test test.js`, which can report and select them."""
        if not found or "node" not in found.launcher or found.arguments:
            return None
        imports = re.findall(r"""(?m)^.*["']node:test["']""", project.text(found.program[0]))
        is_a_runner = any(re.search(r"\brun\b", line) for line in imports)  # Under `--test`, `run` runs nothing.
        return NODE_TEST if imports and not is_a_runner else None

    def own_launcher(self, launcher: list[str]) -> list[str] | None:
        if not launcher or launcher[0] not in _PACKAGE_MANAGERS:
            return None if launcher[:1] == ["pnpx"] else launcher
        if {"dlx", "-p", "--package"} & {word.partition("=")[0] for word in launcher}:
            return None
        own = (index for index, word in enumerate(launcher) if re.fullmatch(_OWN_PROGRAMS, word))
        return launcher[next(own, len(launcher)) :]

    def without_coverage(self, launcher: list[str]) -> list[str]:
        if launcher[:1] not in (["c8"], ["nyc"]):
            return launcher
        return launcher[launcher.index("node") :] if "node" in launcher else []

    def compiles(self, words: Sequence[str]) -> bool:
        return "tsc" in words and "--noEmit" not in words

    def prepared(self, command: ProjectCommand, project: ProjectFolder) -> ProjectCommand:
        if command.tool is VITEST and command.call and command.call.arguments[:1]:
            first, *rest = command.call.arguments
            if first.words in (("watch",), ("dev",)):
                call = replace(command.call, arguments=tuple(rest))
                command = replace(command, call=call, line=call.text)
        if command.tool is NODE_TEST and command.call and "--test" not in command.call.program:
            call = replace(command.call, program=("--test",), arguments=(Argument(command.call.program),))
            command = replace(command, call=call, line=call.text)
        if command.tool is MOCHA and _has_old_mocha(project):
            command = replace(command, tool=OLD_MOCHA)
        return _through_yarn(command) if _uses_plug_and_play(project) else command

    def packages(self, files: ProjectFiles) -> Sequence[Package]:
        if "pnpm-workspace.yaml" not in files.paths and not dig(files.data("package.json"), "workspaces"):
            return ()
        packages = []
        for folder in workspace_packages(files, ""):
            package = files.data(f"{folder}/package.json")
            needs = frozenset(name for key in _DEPENDENCY_TABLES for name in table(package, key))
            packages.append(Package(text_of(dig(package, "name")) or folder, folder, needs))
        return packages

    def installation(self, command: ProjectCommand, place: Workplace) -> Installation:
        folders = list(upwards(command.folder))
        return Installation(
            programs=[place.tree / folder / "node_modules/.bin" for folder in folders],
            packages=[checkout / folder / "node_modules" for checkout in place.checkouts for folder in folders],
        )

    def variables(
        self, command: ProjectCommand, place: Workplace, state: Snapshot, inherited: Mapping[str, str]
    ) -> Mapping[str, str]:
        return {"npm_config_verify_deps_before_run": "false"}  # pnpm would reinstall into the checkout's node_modules.

    def supply(self, place: Workplace, state: Snapshot) -> None:
        installed.mirror_packages(place, state)

    def is_built_from(self, output: str, source: str) -> bool:
        is_beside = posixpath.dirname(output) == posixpath.dirname(source)
        return is_beside and source.endswith(installed.SCRIPTS) and output.endswith(installed.PLAIN_SCRIPTS)

    def stand_ins(self, command: ProjectCommand, place: Workplace, copied: Iterable[str]) -> Iterable[str]:
        return installed.stand_ins(command, place, copied)

    def name_to_select(self, test_id: str) -> str:
        return test_id.split("::", 1)[-1].rpartition(" > ")[2]

    def is_runner_setting(self, file: ChangedFile) -> bool:
        is_new_mock = file.added and "__mocks__/" in file.path
        return is_new_mock or re.fullmatch(_RUNNER_SETTINGS, posixpath.basename(file.path)) is not None

    def with_old_settings(self, file: ChangedFile, command: ProjectCommand) -> bytes | None:
        if file.path != command.path("package.json") or file.deleted:
            return None
        old, new = installed.manifest(file.old_text), installed.manifest(file.new_text)
        if all(old.get(key) == new.get(key) for key in _RUNNER_KEYS):
            return None
        kept = {key: value for key, value in new.items() if key not in _RUNNER_KEYS}
        return json.dumps(kept | {key: old[key] for key in _RUNNER_KEYS if key in old}).encode()

    def function_name(self, function: "Node") -> str:
        """Returns its own name, or else that of what it is assigned to."""
        fields = [function.child_by_field_name("name")]
        if function.type in ("function_expression", "arrow_function") and function.parent:
            fields += [function.parent.child_by_field_name(field) for field in ("name", "left", "key")]
        name = next((field.text or b"" for field in fields if field), b"")
        return name.decode(errors="replace").rpartition(".")[2]

    def traps(self, body: "Node", source: bytes) -> Iterable[Insertion]:
        if body.type == "statement_block":
            return super().traps(body, source)
        return [(body.start_byte, b"{ " + self.trap + b" return ("), (body.end_byte, b") }")]


def _has_old_mocha(project: ProjectFolder) -> bool:
    ranges = (dig(each.data("package.json"), "devDependencies", "mocha") for each in (project, project.root))
    return bool(re.fullmatch(r"[~^]?[1-8](\.[\dx]+)*|~?9\.0\.\d+", text_of(next(filter(None, ranges), ""))))


def _uses_plug_and_play(project: ProjectFolder) -> bool:
    roots = (project, project.root)
    is_modern = any(root.saying(r"yarn\.lock", "^__metadata:") for root in roots)
    return is_modern and not any(root.saying(r"\.yarnrc\.yml", r"^nodeLinker:\W*(node-modules|pnpm)") for root in roots)


def _through_yarn(command: ProjectCommand) -> ProjectCommand:
    """There is no `node_modules` to mirror, and Yarn's map of packages holds only in the folder it was made for."""
    command = replace(command, build=chained("yarn install --immutable", command.build))
    if not (call := command.call):
        return command
    yarn = ("yarn", "exec")
    call = replace(call, launcher=(*yarn, *call.launcher), plain_launcher=(*yarn, *call.plain_launcher))
    return replace(command, call=call, line=call.text)


SUPPORT = JavaScriptSupport()

"""Vitest, Jest, Mocha, node:test, ESLint and tsc, as the scripts of `package.json` call them."""

import json
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from iffgate.gather.run.jobs import Job, Selection, Tool, any_of
from iffgate.gather.run.project_folder import Project
from iffgate.gather.run.scripts import changes_the_shell, steps, tool_in, without_launcher

MANIFESTS = r"package\.json"
OUTPUT_FOLDERS = ("dist", "build", "lib", "out", "esm", "cjs")
_MODULES = r"([.-](test|spec)|(^|/)test)\.[cm]?[jt]sx?$"


def _narrow(by_name: str, file_filter: Callable[[str], str] | None = None) -> Callable[[str, Selection], str]:
    def narrow(arguments: str, selection: Selection) -> str:
        words = [f"{by_name}={any_of(selection.names)}"] if selection.names else []
        if file_filter:
            words += ["--passWithNoTests", "--coverage=false", *(file_filter(file) for file in selection.files)]
        return f"{shlex.join(words)} {arguments}"

    return narrow


def _narrow_node(arguments: str, selection: Selection) -> str:
    """Each file runs in a process of its own, so the selected ones can stand in for the project's patterns."""
    options = re.findall(r"(?<!\S)(?:(?:--import|--require|-r|--loader|--env-file|--test-timeout) \S+|-\S+)", arguments)
    return " ".join([*options, shlex.join(f"./{file}" for file in selection.files)]) if selection.files else arguments


VITEST = Tool(
    *("vitest", "tests", "javascript", r"vitest(\.mjs)?( run)?"),
    reporting="--run --reporter=json --outputFile={report}",
    suffix=".json",
    drops=r"--(reporter|outputFile[.\w]*|bail)[= ]\S+|--run|watch|dev|--watch\S*|-w|--ui|-u|--update",
    modules=_MODULES,
    narrow=_narrow("--testNamePattern", lambda file: f"./{file}"),
)
JEST = Tool(
    *("jest", "tests", "javascript", r"jest(\.js)?|react-scripts test"),
    reporting="--ci --json --testLocationInResults --outputFile={report}",
    suffix=".json",
    drops=r"--outputFile[= ]\S+|--watch\S*|--bail\S*|-b|-u|--updateSnapshot|-o|--onlyChanged|--json|--ci",
    modules=_MODULES,
    narrow=_narrow("--testNamePattern", lambda file: any_of([f"/{file}"]) + "$"),
)
MOCHA = Tool(
    *("mocha", "tests", "javascript", r"_?mocha(\.js)?"),
    reporting="--no-bail --reporter=json --reporter-option output={report}",
    suffix=".json",
    drops=r"(--reporter(-options?)?|-R|-O)[= ]\S+|--watch|-w|--bail|-b",
    modules=_MODULES,
    narrow=_narrow("--grep"),
)
NODE_TEST = Tool(
    *("node-test", "tests", "javascript", r"(node|tsx)(\s+\S+)*?\s+--test"),
    reporting="--test-reporter=junit --test-reporter-destination={report}",
    suffix=".xml",
    drops=r"--test-reporter(-destination)?[= ]\S+|--watch|--test-update-snapshots",
    modules=_MODULES,
    narrow=_narrow_node,
)
ESLINT = Tool(
    *("eslint", "lint", "javascript", r"eslint"),
    reporting="--format=json --output-file={report}",
    suffix=".json",
    drops=r"(--format|-f|--output-file|-o)[= ]\S+|--fix",
)
TSC = Tool("tsc", "types", "javascript", r"(vue-)?tsc( -b| --build)?", "--pretty false", drops=r"--pretty|--watch|-w")
TOOLS = (VITEST, JEST, MOCHA, NODE_TEST, ESLINT, TSC)

_SCRIPTS = {
    "tests": ("test", "test:unit", "test:ci"),
    "lint": ("lint", "eslint", "test"),
    "types": ("typecheck", "type-check", "check-types", "check:types", "test:types", "types", "lint", "test"),
}
_USUAL = (
    (VITEST, "vitest", "vitest run", _MODULES),
    (JEST, "jest", "jest", rf"{_MODULES}|__tests__/"),
    (MOCHA, "mocha", "mocha", r"^test/[^/]+\.[cm]?js$|^\.mocharc\."),
    (ESLINT, "eslint", "eslint .", r"^(eslint\.config\.|\.eslintrc)"),
    (TSC, "typescript", "tsc --noEmit", r"^tsconfig\.json$"),
)


def detect(project: Project) -> Iterator[Job]:
    package = manifest(project.text("package.json"))
    scripts = {name: line for name, line in _table(package, "scripts").items() if isinstance(line, str)}
    where, build = project.path("package.json"), " && ".join(_expanded("build", scripts))
    jobs = [job for kind in _SCRIPTS for job in _scripted(project, scripts, kind)]
    dependencies = {*_table(package, "devDependencies"), *_table(package, "dependencies")}
    for tool, dependency, line, needs in _USUAL:
        if all(job.kind != tool.kind for job in jobs) and dependency in dependencies and project.matching(needs):
            jobs.append(project.job(tool, line, f"{where} depends on it"))
    if build:
        jobs.append(project.plain_job("build", "build", build, f"{where} has a build script"))
    yield from map(_through_yarn, jobs) if _uses_plug_and_play(project) else jobs


def _uses_plug_and_play(project: Project) -> bool:
    roots = (project, Project(project.tree))
    is_modern = any(root.saying(r"yarn\.lock", "^__metadata:") for root in roots)
    return is_modern and not any(root.saying(r"\.yarnrc\.yml", r"^nodeLinker:\W*(node-modules|pnpm)") for root in roots)


def _through_yarn(job: Job) -> Job:
    """There is no `node_modules` to borrow, and Yarn's map of packages holds only in the folder it was made for."""

    def wrapped(script: str) -> list[str]:
        return [re.sub(r"^((?:\w+=\S*\s+)*)", r"\1yarn exec ", step) for step in steps(script)]

    build = " && ".join(["yarn install --immutable", *wrapped(job.build)])
    return replace(job, line=" && ".join(wrapped(job.line)), build=build)


def manifest(text: str) -> dict[str, Any]:
    try:
        package = json.loads(text)
    except ValueError:
        return {}
    return package if isinstance(package, dict) else {}


def _table(package: Mapping[str, Any], key: str) -> dict[str, Any]:
    return table if isinstance(table := package.get(key), dict) else {}


def _scripted(project: Project, scripts: Mapping[str, str], kind: str) -> list[Job]:
    for name in _SCRIPTS[kind]:
        lines, why = _expanded(name, scripts), f"the {name} script of {project.path('package.json')} runs it"
        jobs: list[Job] = []
        setup: list[str] = []
        for line in lines if not any(map(changes_the_shell, lines)) else ():
            tool = tool_in(line, TOOLS)
            if tool and tool.kind == kind:
                jobs.append(project.job(tool, line, why, " && ".join(setup) if kind == "tests" else ""))
            elif not re.search(r"lint|prettier|biome|--noEmit|\b(xo|standard|tsd)\b", line):
                setup.append(line)
        if jobs:
            return jobs
    script = " && ".join(_expanded("test", scripts))
    if kind == "tests" and script and "no test specified" not in script:
        return [project.plain_job("test", "tests", script, f"{project.path('package.json')} has a test script")]
    return []


def _expanded(name: str, scripts: Mapping[str, str], calling: tuple[str, ...] = ()) -> list[str]:
    """A script's commands, with the scripts that it calls written out: the change's own are never asked."""
    if name not in scripts or name in calling:
        return []
    lines = []
    for line in (step for hook in (f"pre{name}", name, f"post{name}") for step in steps(scripts.get(hook, ""))):
        call = re.fullmatch(r"(?:(?:npm|pnpm|yarn)(?: run(?:-script)?)?(?: -s| --silent)?|node --run) (\S+)(.*)", line)
        if call and (called := _expanded(call[1], scripts, (*calling, name))):
            lines += [*called[:-1], called[-1] + re.sub(r"^ --(?= )", "", call[2])]
        elif several := re.fullmatch(r"(?:run-[sp]|npm-run-all2?) (.*)", line):
            patterns = [word.strip("'\"") for word in several[1].split()]
            names = [other for pattern in patterns for other in scripts if fnmatchcase(other, pattern)]
            lines += [step for other in names for step in _expanded(other, scripts, (*calling, name))]
        else:
            lines.append(without_launcher(line))
    return lines

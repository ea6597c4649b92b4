"""Which commands examine a project, and why. Give it the target branch: a change does not choose its examiner."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import get_args

from iffgate.core.facts.change import Role, Snapshot
from iffgate.core.facts.runs import CommandKind
from iffgate.core.facts.settings import Purpose
from iffgate.core.policy.commands import Command
from iffgate.core.roles import role_of
from iffgate.gather.checks.ci_commands import CiCommand, ci_commands, commands_in
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.checks.shell_words import parts, syntax_tree, text
from iffgate.gather.run.from_ci import own_environment, runnable, without_repeats
from iffgate.gather.run.guessing import guessed, guessed_in, with_build
from iffgate.gather.run.project_command import ProjectCommand, chained
from iffgate.gather.run.project_folder import ProjectFolder
from iffgate.gather.run.support import all_support

_CHANGES_THE_SHELL = r"(cd|pushd|source|\.|set|eval)\s"
_BROWSER_DRIVERS = r"playwright|cypress|selenium|browserstack|--browser(?!\S*false)"
_NEEDS_A_BROWSER = rf"{_BROWSER_DRIVERS}|e2e|browser"
_NOT_WHAT_RUNS = r"(\bnot |no:|[~!]|--(ignore|exclude|deselect|no|skip|conditions)\S*[ =]?)\S+"
_NAMED = "the policy names it"


def detect(tree: Snapshot, policy: Mapping[str, Command] | None = None) -> tuple[ProjectCommand, ...]:
    """Returns the project's own commands and those that the policy names, the fastest kind first."""
    policy = policy or {}
    found = list(_with_own_names(_project_commands(tree)))
    named = [_named(name, entry, tree, found) for name, entry in policy.items() if not entry.skip]
    kept = [each for each in found if each.name not in policy and not any(_replaces(one, each) for one in named)]
    commands = [
        replace(
            with_build(command, kept),
            alternatives=tuple(with_build(other, kept) for other in command.alternatives if other.name not in policy),
        )
        for command in (*kept, *named)
    ]
    return tuple(sorted(commands, key=lambda command: get_args(CommandKind).index(command.kind)))


def _project_commands(tree: Snapshot) -> list[ProjectCommand]:
    """Returns what CI runs. The project's files are asked only for tests that CI does not show."""
    from_ci = runnable(_required_by_ci(tree), ProjectFiles(tree))
    guesses = guessed(tree)
    if not from_ci:
        # CI that cannot be followed, such as a workflow of another repository, may not run these checkers at all.
        has_ci = any(role_of(path, {}) is Role.CI for path in tree.paths if path.startswith("."))
        return [replace(each, optional=has_ci and each.kind != "tests") for each in guesses]
    suites = _suites([command for command in from_ci if command.kind == "tests"])
    guessed_tests = [command for command in guesses if command.kind == "tests"]
    main_suites = [guess for guess in guessed_tests if _has_only_single_files(guess, suites, tree)]
    test_jobs = {_job_of(command) for command in suites}
    others = [
        replace(command, optional=_job_of(command) not in test_jobs or _installs_itself(command))
        for command in without_repeats([command for command in from_ci if command.kind != "tests"])
    ]
    tests = [
        _with_guesses(suite, suites, guesses if suite.tool else [*guesses, *guessed_in(tree, suite.folder)])
        for suite in suites
    ]
    if len({_job_of(suite) for suite in suites if suite.kind == "tests"}) > 1:
        tests = [replace(suite, optional=True) for suite in tests]
    tests = [*main_suites, *tests] or guessed_tests
    return [with_build(command, [*guesses, *others]) for command in (*others, *tests)]


def _has_only_single_files(guess: ProjectCommand, suites: Sequence[ProjectCommand], tree: Snapshot) -> bool:
    """Tells whether all that could be taken from CI, of the tests that the guess would run, is less than half."""
    own = [suite for suite in suites if suite.ecosystem in ("", guess.ecosystem) and _overlap(suite, guess)]
    named = [{suite.path(path) for path in suite.paths} for suite in own]
    if not own or not all(paths and paths <= tree.paths for paths in named):
        return False
    listed = set().union(*named)
    return all(map(guess.holds_tests, listed)) and 2 * len(listed) < sum(map(guess.holds_tests, tree.paths))


def _installs_itself(command: ProjectCommand) -> bool:
    """Tells whether an action or a task runner brings the tool, so that the job's install steps do not."""
    return command.ci is not None and bool(command.ci.step.action or own_environment(command.ci))


def _required_by_ci(tree: Snapshot) -> list[CiCommand]:
    """Returns what runs on pull requests. If that holds no tests, what runs after a merge counts too."""
    found = [each for each in ci_commands(tree) if not posixpath.basename(each.step.workflow).startswith("iffgate")]
    before_merge = [each for each in found if each.on_pull_requests]
    return before_merge if any(each.purpose is Purpose.TESTS for each in before_merge) else found


def _suites(tests: Sequence[ProjectCommand]) -> list[ProjectCommand]:
    """Returns each suite once. Beside a runner that reports, a script that cannot be followed is only a check."""
    # A suite that drives a browser needs that, and often a server, which only its own job sets up.
    tests = [each for each in tests if not _mentions(_BROWSER_DRIVERS, each.line)] or tests
    known = [each for each in tests if each.tool and each.ci and each.ci.tool]
    unknown = [each for each in tests if each not in known]
    wrappers = [
        each
        for each in unknown
        if each.tool and not any(_overlap(each, other) and each.ecosystem == other.ecosystem for other in known)
    ]
    suites = list(without_repeats([*known, *wrappers]))
    for command in without_repeats([each for each in unknown if each not in wrappers]):
        beside = [suite for suite in suites if suite.tool and _overlap(suite, command)]
        if not beside:
            suites.append(command)
        elif any(_job_of(suite) == _job_of(command) for suite in beside) or _is_of_another_language(command, beside):
            suites.append(replace(command, kind="check", tool=None, optional=True))
    return suites


def _mentions(pattern: str, line: str) -> bool:
    return bool(re.search(pattern, re.sub(_NOT_WHAT_RUNS, "", line)))


def _is_of_another_language(script: ProjectCommand, suites: Sequence[ProjectCommand]) -> bool:
    """Tells whether a script holds the unit tests of a part that no suite covers, such as a front end."""
    if not script.ci or _mentions(_NEEDS_A_BROWSER, f"{script.line} {script.ci.line.task}"):
        return False
    written_in = posixpath.basename(script.ci.line.place.path)
    own = {support.name for support in all_support() if re.fullmatch(support.project_files, written_in)}
    return bool(own) and own.isdisjoint(suite.ecosystem for suite in suites)


def _overlap(one: ProjectCommand, other: ProjectCommand) -> bool:
    return one.covers(f"{other.folder}/") or other.covers(f"{one.folder}/")


def _with_guesses(
    command: ProjectCommand, suites: Sequence[ProjectCommand], guesses: Sequence[ProjectCommand]
) -> ProjectCommand:
    """A guess can stand in only for the one suite of its folder: it may not run what a second suite does."""

    def is_alike(other: ProjectCommand) -> bool:
        return other.kind == "tests" and other.folder == command.folder and command.ecosystem in ("", other.ecosystem)

    if command.kind != "tests" or sum(map(is_alike, suites)) > 1:
        return command
    chains = ([each for each in (guess, *guess.alternatives) if each.tool and is_alike(each)] for guess in guesses)
    spare = next(filter(None, chains), [])
    tried = {(each.line, bool(each.variables)) for each in (command, *command.alternatives)}
    untried = (with_build(guess, guesses) for guess in spare if (guess.line, bool(guess.variables)) not in tried)
    return replace(command, alternatives=(*command.alternatives, *untried))


def _job_of(command: ProjectCommand) -> tuple[str, str] | None:
    return (command.ci.step.workflow, command.ci.step.job) if command.ci else None


def _with_own_names(commands: Sequence[ProjectCommand]) -> Iterator[ProjectCommand]:
    """Names each command after its folder, and numbers those that would share a name."""
    seen: Counter[str] = Counter()
    for command in commands:
        name = posixpath.join(command.folder, command.name)
        seen[name] += 1
        number = f"-{seen[name]}" if seen[name] > 1 else ""
        others = (replace(each, name=posixpath.join(each.folder, each.name) + number) for each in command.alternatives)
        yield replace(command, name=name + number, alternatives=tuple(others))


def _named(name: str, entry: Command, tree: Snapshot, found: Sequence[ProjectCommand]) -> ProjectCommand:
    line, folder = entry.run or "", posixpath.normpath(entry.folder)
    folder = "" if folder == "." else folder
    command = ProjectCommand(name, "check", line, _NAMED, folder, named=entry)
    if entry.url or entry.file:
        return command
    if entry.tests or entry.lint:
        return replace(command, kind="tests" if entry.tests else "lint")
    files = ProjectFiles(tree)
    if steps := _plain_steps(line):
        known = [each for each in commands_in(tree, steps[-1], folder) if each.tool and not each.callers]
        for each in runnable(known[:1], files, _NAMED):
            if each.tool and each.tool.programs:
                return replace(each, name=name, named=entry, build=chained(*steps[:-1], each.build))
    if replaced := next((each for each in found if each.name == name and each.kind == "tests"), None):
        # It takes the place of a detected suite, so it must report as that would have.
        supports = (support for support in all_support() if support.name == replaced.ecosystem)
        wrappers = (support.adapter_for_wrapper(None, ProjectFolder(files, folder)) for support in supports)
        if wrapper := next(filter(None, wrappers), None):
            return replace(command, kind="tests", tool=wrapper)
    return command


def _plain_steps(script: str) -> list[str]:
    """Returns the commands of a script that only runs one after another. Empty if it does more, such as a pipe."""
    steps, waiting = [], [*reversed(parts(syntax_tree(script.encode())))]
    while waiting:
        node = waiting.pop()
        if node.type == "list" and all(child.type != "||" for child in node.children):
            waiting += parts(node)[::-1]
        elif node.type == "command" or (node.type in ("redirected_statement", "pipeline") and waiting):
            steps.append(text(node))
        else:
            return []
    if any(re.match(_CHANGES_THE_SHELL, step) for step in steps) or re.search(r"(?<![&>])&(?!&)|\$\(|`", script):
        return []
    return steps


def _replaces(named: ProjectCommand, found: ProjectCommand) -> bool:
    """The policy's way to run a tool, or a folder's tests, is the only one."""
    if named.folder != found.folder or named.kind != found.kind:
        return False
    if named.tool and found.tool:
        return named.ecosystem == found.ecosystem if named.kind == "tests" else named.tool == found.tool
    return named.kind == "tests"

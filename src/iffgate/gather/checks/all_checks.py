"""Every check of one snapshot: those that CI runs, those that a person would, and those that only have settings."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from iffgate.core.facts.change import Role
from iffgate.core.facts.settings import AllChecks, Place, Purpose, Reach, Tampering, ToolCheck
from iffgate.core.roles import NO_DECLARED_ROLES, role_of
from iffgate.gather.checks.catalogue import TOOLS
from iffgate.gather.checks.ci import ci_scripts, github
from iffgate.gather.checks.command_kinds import CHECK_NAME
from iffgate.gather.checks.follow import FollowedScript, follow
from iffgate.gather.checks.found_checks import found_in
from iffgate.gather.checks.named_steps import named_steps
from iffgate.gather.checks.options import Tool
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.checks.script import Script
from iffgate.gather.checks.strict_flags import command_uses
from iffgate.gather.checks.tasks import CHECK_RUNNERS, commands_offered, hooks
from iffgate.gather.checks.tool_checks import checks_of, settings_path

_FOR_DEVELOPMENT = re.compile(
    r"(?i)fix|watch|update|debug|dev\b|write|clean|install|setup|bench|serve|open|html|\bui\b"
)


def only_other_steps_differ(base: ProjectFiles, head: ProjectFiles, workflows: Sequence[str]) -> bool:
    """Tells whether the steps that differ between two versions of these workflows neither check nor tamper."""
    old, new = (
        [script for path in github.with_callers(side, workflows) for script in github.scripts_of(side, path)]
        for side in (base, head)
    )
    if _platforms(old) - _platforms(new):
        return False
    before, after = Counter(map(_substance, old)), Counter(map(_substance, new))
    differing = (before - after) + (after - before)
    followed = [follow(script) for script in (*old, *new) if _substance(script) in differing]
    if any(named_steps(followed)) or any(use.strict_flags for use in command_uses(followed)):
        return False
    return all(isinstance(found, Script) for script in followed for found in found_in(script))


def _ci_scripts(project: ProjectFiles) -> list[Script]:
    return list(ci_scripts(project))


def _substance(script: Script) -> object:
    """Returns what a script does and when, without where it is written."""
    how = (script.folder, script.errexit, script.pipefail, script.named_for, *script.variables.items())
    when = (script.reach, script.platform, bool(script.muted), *(condition.text for condition in script.conditions))
    step = script.step and (script.step.title, script.step.rows, *script.step.inputs.items())
    return (
        script.job,
        script.text,
        step,
        how,
        when,
        *((setting.name, repr(setting.value)) for setting in script.settings),
    )


def checks_before_and_after(
    base: ProjectFiles, head: ProjectFiles, changed: Sequence[str]
) -> tuple[AllChecks, AllChecks]:
    """Returns the checks before and after a change to these files."""
    if not changed:
        return (unchanged := _all_checks(head, changed, base, (), ())), unchanged
    # The service also runs with no settings of its own, so to delete those does not switch it off.
    hooked = list(hooks.run_by_service(head))
    before = _all_checks(base, changed, head, (), list(hooks.run_by_service(base)) if hooked else ())
    # A first job for some of the tests takes nothing from settings that no command was known to use.
    unused = {each.config for each in before.checks if (each.reach, each.purpose) == (Reach.CONFIGURED, Purpose.TESTS)}
    return before, _all_checks(head, changed, base, unused, hooked)


def _all_checks(
    project: ProjectFiles,
    changed: Sequence[str],
    other: ProjectFiles,
    unused: Collection[str],
    hooked: Sequence[Script],
) -> AllChecks:
    """`other` is the other side of the change: settings that exist on one side alone are judged on both."""
    in_ci = project.cached(_ci_scripts)
    before_merge = [script for script in in_ci if script.reach >= Reach.AFTER_MERGE]
    if before_merge and not any(role_of(path, NO_DECLARED_ROLES) is Role.CI for path in changed):
        in_ci = before_merge  # Releases and nightly jobs are often most of CI.
    scripts = [*in_ci, *hooked, *_by_hand(project, changed)]
    followed = list(map(follow, scripts))
    found = [each for script in followed for each in found_in(script)]
    checks = [each for each in found if isinstance(each, ToolCheck)]
    for path in changed:
        for tool, arguments, folder in _configured_by(path):
            if arguments and path not in project.paths:
                continue
            script = Script(project, path, Reach.CONFIGURED, tool.name, (Place(path),), folder)
            used = {settings_path(side, tool, arguments, folder) for side in (project, other)}
            if path in used or (tool.side_files and posixpath.basename(path) not in tool.files):
                checks += _unless_run(list(checks_of(tool, arguments, script)), () if path in unused else checks)
    tamperings = [each for each in found if isinstance(each, Tampering)]
    return AllChecks(
        tuple(checks),
        tuple(tamperings),
        frozenset(script.job for script in scripts),
        tuple(dict.fromkeys(command_uses(followed))),
        tuple(dict.fromkeys(named_steps(followed))),
        _platforms(in_ci),
        frozenset(_running(followed)),
    )


def _running(followed: Sequence[FollowedScript]) -> Iterator[str]:
    for each in followed:
        for script in (each.script, *(call.script for call in each.calls)):
            if script.text and script.reach is Reach.PULL_REQUEST and not (script.muted or script.conditions):
                yield script.text
        yield from _running([started for call in each.calls for started in call.started or ()])


def _platforms(scripts: Sequence[Script]) -> frozenset[tuple[str, str]]:
    return frozenset((script.job, script.platform) for script in scripts if script.reach is Reach.PULL_REQUEST)


def _by_hand(project: ProjectFiles, changed: Sequence[str]) -> Iterator[Script]:
    folders = {"", *map(posixpath.dirname, changed)}
    for path in sorted(path for folder in folders for path in project.in_folder(folder)):
        for command in commands_offered(project, path):
            task = command.rpartition(" ")[2]
            if task in (*CHECK_RUNNERS, "run") or (CHECK_NAME.search(task) and not _FOR_DEVELOPMENT.search(task)):
                job = f"{path}: {command}"
                yield Script(project, job, Reach.BY_HAND, command, (Place(path),), posixpath.dirname(path))


def _configured_by(path: str) -> Iterator[tuple[Tool, list[str], str]]:
    """The tools whose settings this file may hold, each with the arguments and the folder that make it use them."""
    for tool in TOOLS:
        for name in tool.file_names():
            if name.startswith("*") and path.endswith(name[1:]):
                yield tool, [], posixpath.dirname(path)
                break
            if path == name or path.endswith(f"/{name}"):
                yield tool, [], path.removesuffix(name).rstrip("/")
                break
        else:
            if tool.other_files and re.fullmatch(tool.other_files, posixpath.basename(path)):
                yield tool, [tool.config_flags.split()[0], posixpath.basename(path)], posixpath.dirname(path)


def _unless_run(configured: Sequence[ToolCheck], known: Sequence[ToolCheck]) -> list[ToolCheck]:
    """Where a command uses the same settings, its check says more."""
    run = {
        (check.tool, check.config, folder)
        for check in known
        if check.reach not in (Reach.OCCASIONAL, Reach.NIGHTLY)
        for folder in (check.folder, posixpath.dirname(check.config))
    }
    return [check for check in configured if (check.tool, check.config, check.folder) not in run]

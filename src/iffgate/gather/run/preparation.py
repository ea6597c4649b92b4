"""Which of the commands that CI runs before the tests are run here too.

CI's machine is thrown away, and a maintainer's is not. So only what writes into the project is taken: no database is
reset, no container started and nothing downloaded.
"""

import posixpath
import re
import shlex
from collections.abc import Iterable

from iffgate.core.facts.settings import Purpose
from iffgate.core.roles import is_manifest
from iffgate.gather.checks.ci_commands import CiCommand, CommandLine, Preparation, Preparing
from iffgate.gather.run.project_command import chained
from iffgate.gather.run.support import all_support

BUILD_TASK = r"(?<!-)(?<!test:)\b(build|compile|all)\b"
_FILE_COMMANDS = ("cp", "mkdir", "rm", "mv", "ln", "chmod", "rimraf")
_MAY_LEAVE_THE_TREE = r"[$`]|(^|=)[/~]|(^|/)\.\.(/|$)"
_REACHES_OUTSIDE = (
    r"(?i)(?<![a-z])(sudo|docker|podman|kubectl|aws|gcloud|az|curl|wget|ssh|git|psql|mysql|redis|mongo\w*|(drop|create)?db"
    r"|migrat\w+|seed|reset|start|serve|kill\w*)(?![a-z])"
)
_TEMPORARY = r"/tmp/|\$\{?(RUNNER_TEMP|TMPDIR)\b"
_NAMED_LIKE_A_CHECK = r"(?i)lint|check|--version|test|coverage"


def steps_before(found: CiCommand) -> str:
    """Returns what the project's own test script does first, as in `"test": "tsc && mocha dist"`."""
    return _chained(
        (step for step in found.before if _is_in_same_script(step, found) and _prepares(step, found)), found
    )


def temporary_folders(found: CiCommand) -> dict[str, str]:
    """Returns the variables that name a folder which the job makes outside the project, each with one inside it."""
    made = {word for step in found.before if step.line.words[0] == "mkdir" for word in step.line.words}
    names = (name for name, value in found.line.environment.items() if value in made and re.match(_TEMPORARY, value))
    return {name: f"$IFFGATE_SCRATCH/.iffgate-tmp/{name}" for name in names}


def builds_before(found: CiCommand) -> str:
    """Returns the build tasks that the job runs in earlier steps."""
    builds = (step for step in found.before if step.callers and _builds(step))
    return _chained((step for step in builds if not _is_in_same_script(step, found) or _is_spare(step, found)), found)


def in_folder(line: str, folder: str, start: str) -> str:
    """Returns a shell command that, run in the folder `start`, runs `line` in `folder`."""
    if folder == start:
        return line
    return f"(cd {shlex.quote(posixpath.relpath(folder or '.', start or '.'))} && {line})"


def _builds(step: Preparation) -> bool:
    """A compiler is listed as a type checker, even where it is all of a task that is named for building."""
    is_in_build_task = any(re.search(BUILD_TASK, caller.text) for caller in step.callers)
    return step.kind is Preparing.BUILD or (is_in_build_task and _compiles(step))


def _compiles(step: Preparation) -> bool:
    return any(support.compiles(step.line.words) for support in all_support())


def _is_in_same_script(step: Preparation, found: CiCommand) -> bool:
    return bool(found.callers) and found.callers[-1] in step.callers and step.step == found.step


def _is_spare(step: Preparation, found: CiCommand) -> bool:
    """`npm test --workspaces` also runs the scripts of other packages, whose builds are for their own tests."""
    return not _prepares(step, found) and _as_called(step, found).place.path == found.line.place.path


def _prepares(step: Preparation, found: CiCommand) -> bool:
    line = _as_called(step, found)
    if step.kind is Preparing.INSTALL or line.folder != found.line.folder:
        return False
    if _compiles(step):
        return True
    if line.words[0] in _FILE_COMMANDS:
        return not any(re.search(_MAY_LEAVE_THE_TREE, word) for word in line.words)
    if step.is_check or re.search(_NAMED_LIKE_A_CHECK, line.text):
        return False
    # Developers run a manifest's scripts on their own machines. Any other script may be meant for CI alone.
    return step.kind is Preparing.BUILD or is_manifest(line.place.path)


def _as_called(step: Preparation, found: CiCommand) -> CommandLine:
    """Returns the outermost command that leads to this step, and not to these or other tests as well."""
    tests = (each for each in found.before if each.purpose is Purpose.TESTS)
    checking = [*found.callers, *(caller for each in tests for caller in each.callers)]
    return next((caller for caller in step.callers if caller not in checking), step.line)


def _chained(steps: Iterable[Preparation], found: CiCommand) -> str:
    lines = (_as_called(step, found) for step in steps)
    safe = (line for line in lines if is_safe(line))
    return chained(*dict.fromkeys(in_folder(line.text, line.folder, found.line.folder) for line in safe))


def is_safe(line: CommandLine) -> bool:
    """Tells whether a command that is no known tool can be run on any machine, as far as its words say."""
    reaches_outside = any(re.search(_REACHES_OUTSIDE, word) for word in line.words[:3])
    return line.is_complete and not line.has_side_effects and not reaches_outside and "$" not in line.text

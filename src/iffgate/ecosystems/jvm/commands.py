"""How to run Maven and Gradle."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from iffgate.core.facts.settings import Purpose
from iffgate.gather.checks.arguments import Argument
from iffgate.gather.checks.ci_commands import CiCommand
from iffgate.gather.run.project_command import ProjectCommand, Selection, ToolAdapter, literal
from iffgate.gather.run.project_folder import Guess, ProjectFolder
from iffgate.gather.run.support import Insertion, RunSupport

if TYPE_CHECKING:
    from tree_sitter import Node

_TEST_FILES = r"(^|/)src/\w*[tT]est/.*(/Test\w*|Tests?|TestCase)\.(java|kt|groovy|scala)$"
_PUBLISHES = r"(?i)publish|deploy|upload|sonar|coveralls|codecov|jib|push|(^|:)release(:|$)"
_HAS_NO_TEST_CLASSES_TASK = r"com\.android\.|\.android\.(application|library)|[mM]ultiplatform"


def _narrow_maven(arguments: list[Argument], wanted: Selection) -> list[Argument]:
    if not wanted.files:
        return arguments
    classes = ",".join(f"{PurePosixPath(file).stem}*" for file in wanted.files)  # The star takes in nested classes.
    return [
        literal(f"-Dtest={classes}", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"),
        *arguments,
    ]


MAVEN = ToolAdapter(
    name="maven",
    kind="tests",
    ecosystem="jvm",
    programs=r"mvn[wd]?",
    adds=("--batch-mode", "--fail-at-end"),
    writes="**/target/*-reports/TEST-*.xml",
    test_files=_TEST_FILES,
    narrow=_narrow_maven,
)
# `--tests` fails in each subproject that has no such test, so Gradle runs them all.
GRADLE = ToolAdapter(
    name="gradle",
    kind="tests",
    ecosystem="jvm",
    programs=r"gradlew?",
    adds=("--no-daemon", "--continue"),
    removes=("--scan", "--daemon", "--no-daemon", "--continue", "--fail-fast"),
    writes="**/build/test-results/*/TEST-*.xml",
    test_files=_TEST_FILES,
)


class JvmSupport(RunSupport):
    name = "jvm"
    adapters = (MAVEN, GRADLE)
    project_files = r"pom\.xml|(build|settings)\.gradle(\.kts)?"
    toolchain = ("java",)
    search_paths = ("CLASSPATH",)
    output_folders = ("target", "build")
    never_copied = r"\.gradle"
    missing_interface = r"\b(?:NoSuchMethodError|NoClassDefFoundError)\b"
    reads_source = r"\breadString\b"
    expects_any_error = r"\b(?:Throwable|Error)\.class\b"
    function_nodes = ("method_declaration", "constructor_declaration")
    trap = b'if (true) throw new Error("iffgate");'

    def guess(self, project: ProjectFolder) -> Iterator[Guess]:
        why = f"{project.saying(self.project_files)} is there"
        if project.has("pom.xml"):
            maven = "./mvnw" if project.has("mvnw") else "mvn"
            yield Guess(f"{maven} --batch-mode --quiet test-compile", why, "maven-build")
            yield Guess(f"{maven} test", why)
            return
        gradle = "./gradlew" if project.has("gradlew") else "gradle"
        if not (special := project.saying(r"(.*/)?build\.gradle(\.kts)?", _HAS_NO_TEST_CLASSES_TASK)):
            yield Guess(f"{gradle} --no-daemon --quiet testClasses", why, "gradle-build")
        is_multiplatform = special and re.search(r"[mM]ultiplatform", project.files.text(special) or "")
        yield Guess(f"{gradle} {'check' if is_multiplatform else 'test'}", why)

    def adapter_for(self, found: CiCommand) -> ToolAdapter | None:
        return super().adapter_for(found) if found.purpose is Purpose.TESTS else None

    def prepared(self, command: ProjectCommand, project: ProjectFolder) -> ProjectCommand:
        """Leaves out the goals that publish. `install` would write to the user's repository, so `verify` runs."""
        call = command.call
        if not call or not re.fullmatch(f"{MAVEN.programs}|{GRADLE.programs}", call.program[0].rpartition("/")[2]):
            return command
        kept = (each for each in call.arguments if each.flag or not re.search(_PUBLISHES, each.words[0]))
        last_goal = Argument(("verify" if "mvn" in call.program[0] else "build",))
        call = replace(call, arguments=tuple(last_goal if each.words == ("install",) else each for each in kept))
        return replace(command, call=call, line=call.text)

    def traps(self, body: "Node", source: bytes) -> Iterable[Insertion]:
        first = next((child for child in body.named_children if "comment" not in child.type), None)
        if first and first.type == "explicit_constructor_invocation":
            return [(first.end_byte, self.trap)]
        return super().traps(body, source)


SUPPORT = JvmSupport()

"""Maven and Gradle."""

import shlex
from collections.abc import Iterator
from pathlib import PurePosixPath

from iffgate.gather.run.jobs import Job, Selection, Tool
from iffgate.gather.run.project_folder import Project

MANIFESTS = r"pom\.xml|(build|settings)\.gradle(\.kts)?"
_MODULES = r"(^|/)src/test/.*(/Test\w*|Tests?|TestCase)\.(java|kt|groovy|scala)$"


def _narrow_maven(arguments: str, selection: Selection) -> str:
    if not selection.files:
        return arguments
    classes = ",".join(f"{PurePosixPath(file).stem}*" for file in selection.files)  # * takes in nested classes
    return (
        f"{shlex.quote(f'-Dtest={classes}')} -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false {arguments}"
    )


MAVEN = Tool(
    *("maven", "tests", "java", r"mvnw?(?=.*\s(test|verify|package)(\s|$))"),
    reporting="--batch-mode --fail-at-end",
    writes="**/target/*-reports/TEST-*.xml",
    modules=_MODULES,
    narrow=_narrow_maven,
)
# `--tests` fails in each subproject that has no such test, so Gradle runs them all.
GRADLE = Tool(
    *("gradle", "tests", "java", r"gradlew?(?=.*[\s:](test|check|build)(\s|$))"),
    reporting="--no-daemon --continue",
    writes="**/build/test-results/*/TEST-*.xml",
    modules=_MODULES,
)
TOOLS = (MAVEN, GRADLE)


def detect(project: Project) -> Iterator[Job]:
    if project.has("pom.xml"):
        maven, why = "./mvnw" if project.has("mvnw") else "mvn", f"{project.path('pom.xml')} is there"
        yield project.plain_job("maven-build", "build", f"{maven} --batch-mode --quiet test-compile", why)
        yield project.job(MAVEN, f"{maven} test", why)
    else:
        gradle, why = "./gradlew" if project.has("gradlew") else "gradle", f"{project.saying(MANIFESTS)} is there"
        yield project.plain_job("gradle-build", "build", f"{gradle} --no-daemon --quiet testClasses", why)
        yield project.job(GRADLE, f"{gradle} test", why)

"""Maven and Gradle."""

from iffgate.core.facts.settings import Purpose
from iffgate.ecosystems.jvm.tools import gradle, maven
from iffgate.gather.checks.options import Tool

TOOLS = [*maven.TOOLS, *gradle.TOOLS, Tool("sbt test", Purpose.TESTS, "sbt test")]
RUNTIMES = ("java",)
ACTIONS = {"gradle/gradle-build-action": "gradle help {arguments}"}
CHECKERS = "surefire failsafe jacoco spotbugs pmd detekt enforcer japicmp revapi pit"
BASELINES = (
    r"(detekt|spotbugs)\w*[-_./]baseline\.xml|[\w-]*suppressions?\.xml"
    r"|(spot|find)bugs[-_]?(exclude|ignore)[\w-]*\.xml"
)

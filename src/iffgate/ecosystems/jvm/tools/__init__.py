"""Maven and Gradle."""

from iffgate.ecosystems.jvm.tools import gradle, maven

TOOLS = [*maven.TOOLS, *gradle.TOOLS]

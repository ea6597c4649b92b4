"""Challenge tests in Java."""

from iffgate.gather.challenge.style import ChallengeStyle

STYLE = ChallengeStyle(
    guide="Name each Java class and its file ChallengeNTest, under src/test in the package that it tests.",
    file_name=r"(^|/)src/test/.*(/Test\w*|Tests?|TestCase)\.\w+$",
    seconds=240,
    home_folders=(".m2/repository", ".m2/wrapper"),
    folder_variables=("JAVA_HOME",),
    # Maven's settings.xml may hold passwords, so it stays hidden. Without its mirrors, Maven would not trust
    # the packages that came from them, unless it is told to forget where each one came from.
    variables={"MAVEN_OPTS": "-Daether.enhancedLocalRepository.trackingFilename=_untracked -Daether.offline=true"},
)

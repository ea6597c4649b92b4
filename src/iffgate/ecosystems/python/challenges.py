"""Challenge tests in Python."""

from iffgate.gather.challenge.style import ChallengeStyle

STYLE = ChallengeStyle(
    guide="Name each Python file test_challenge_N.py (or challenge_N_test.py, if the nearby test file ends so), "
    "in that file's folder. If the runner is unittest, write a TestCase class.",
    file_name=r"(^|/)(test\w+|\w+_test)\.py$",
    configures_runner=r"(?m)^(pytest_plugins\b|def (pytest_\w+|load_tests)\()",
    seconds=30,
    home_folders=(".local/lib", "Library/Python"),
)

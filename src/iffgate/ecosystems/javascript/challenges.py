"""Challenge tests in JavaScript and TypeScript."""

from iffgate.gather.challenge.style import ChallengeStyle

STYLE = ChallengeStyle(
    guide="Put each JavaScript or TypeScript file in the folder of the nearby test file, and name it "
    "challenge-N.test.js, but with .spec, .ts or the like where that file has it. Import in the same way as it does. "
    "Give the test a plain title that starts with 'challenge N:'.",
    file_name=r"^(?!.*(\.config|\.setup|\.workspace|\.d)\.\w+$)(?!(.*/)?(__mocks__|node_modules)/)",
    test_name=r"""(?<![.\w])(?:it|test)\(\s*(['"`])([^\\$\n]+?)(?:\1|[\\$])""",
    seconds=45,
    home_folders=(".cache/node", ".yarn/berry/cache", ".tool-versions"),
    package_folder="node_modules",
    variables={"npm_config_offline": "true"},
)

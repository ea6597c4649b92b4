"""Challenge tests in Go."""

from iffgate.gather.challenge.style import ChallengeStyle

STYLE = ChallengeStyle(
    guide="Name each Go file challenge_N_test.go, in the folder and the package that it tests, and its function "
    "TestChallengeN. Declare types inside the function, or give them names that start with challengeN.",
    file_name=r"_test\.go$",
    test_name=r"(?m)^func ((?:Test|Example)\w*)\(",
    configures_runner=r"(?m)^func TestMain\(",
    name_clash=r"redeclared in this block",
    seconds=90,
    home_folders=("go/pkg/mod",),
    folder_variables=("GOROOT", "GOMODCACHE"),
    read_only_caches={"GOCACHE": "go-build"},
    # Go builds without storing what it has built, but stops if it cannot store its index of packages.
    variables={"GOPROXY": "off", "GODEBUG": "goindex=0"},
)

"""What an ecosystem says about challenge tests."""

import re
from collections.abc import Mapping
from dataclasses import field

from iffgate.core import ecosystems
from iffgate.util.records import record


@record(kw_only=True)
class ChallengeStyle:
    """The value of `STYLE` in an ecosystem's `challenges.py`. An ecosystem without that file gets these defaults."""

    guide: str = "Put each file beside the nearby test file, and name it in the same way, with challenge_N in its name."
    """Tells the model where a test file goes and what it looks like."""
    file_name: str = ""
    """A regular expression that a test file's path must match. It keeps out files that set up the runner."""
    test_name: str = ""
    """A regular expression whose last group is a test's name, for runners that cannot select tests by file."""
    configures_runner: str = "(?!)"
    """A regular expression for source that takes over or extends the test runner."""
    name_clash: str = "(?!)"
    """A regular expression for the compiler's error when the project already declares a name that the test does."""
    seconds: float = 60
    """The time limit of one run, with its compilation."""
    home_folders: tuple[str, ...] = ()
    """Toolchains and downloaded packages in the user's home. The sandbox shows them, read-only."""
    package_folder: str = ""
    """A folder of packages that is looked for in every folder above the project."""
    folder_variables: tuple[str, ...] = ()
    """Variables that may name other such folders."""
    read_only_caches: Mapping[str, str] = field(default_factory=dict)
    """Build caches that work when they cannot be written: each one's variable, and its name in the user's caches."""
    copied_caches: tuple[str, ...] = ()
    """Variables that name a build folder which must be writable. Challenge tests get a copy of it."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """Variables that let the tools work with no network, and with caches that they cannot write."""

    def names_in(self, source: str) -> list[str]:
        """Returns the names of the tests in a file, or nothing if the runner does not need them."""
        found = re.finditer(self.test_name, source) if self.test_name else ()
        return [match.groups()[-1] for match in found]


def style_of(path: str) -> ChallengeStyle:
    """Returns the style of the ecosystem that a file belongs to."""
    name = ecosystems.ecosystem_of(path)
    module = ecosystems.load(name, "challenges") if name else None
    style: ChallengeStyle = module.STYLE if module else ChallengeStyle()
    return style


def all_styles() -> list[ChallengeStyle]:
    """Returns the style of every ecosystem that has one."""
    return [module.STYLE for module in ecosystems.load_all("challenges")]

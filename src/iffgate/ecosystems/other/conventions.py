"""What is known of the languages that have no folder of their own."""

from iffgate.core.conventions import Conventions

CONVENTIONS = Conventions(
    other_suffixes=(
        *("c", "cc", "cpp", "cxx", "h", "hpp", "m", "mm"),
        *("bats", "clj", "dart", "erl", "ex", "exs", "hs", "lua", "php", "ps1", "swift", "zig"),
    ),
    lock_files=r"[^/]+\.lock",
    settings_files=r"CMakeLists\.txt",
    test_files=r"_test\.(exs|dart|cc?|cpp)$ | [a-z0-9](Tests?|IT)\.(php|swift)$ | \.bats$ | \.[Tt]ests\.ps1$",
    class_suffixes=("php", "swift"),
    class_suffixes_without_folders=("php", "swift"),
)

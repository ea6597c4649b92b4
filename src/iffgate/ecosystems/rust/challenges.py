"""Challenge tests in Rust."""

from iffgate.gather.challenge.style import ChallengeStyle

STYLE = ChallengeStyle(
    guide="Write each Rust file as an integration test, tests/challenge_N.rs beside the crate's Cargo.toml, "
    "with a #[test] function named challenge_N.",
    file_name=r"(^|/)tests/[\w-]+\.rs$",
    test_name=r"#\[(?:\w+::)?test\b[^\]]*\]\s*(?:#\[[^\]]*\]\s*)*(?:async\s+)?fn\s+(\w+)",
    seconds=240,
    home_folders=(".cargo", ".rustup"),
    folder_variables=("CARGO_HOME", "RUSTUP_HOME"),
    copied_caches=("CARGO_TARGET_DIR",),
    variables={"CARGO_NET_OFFLINE": "true"},
)

"""Cargo's test runners, Clippy and rustfmt."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from iffgate.core.facts.settings import Effect, Purpose, Sense, Setting
from iffgate.gather.checks.formats import UNKNOWN, dig, items, table, text_of
from iffgate.gather.checks.options import (
    NOT_KNOWN,
    Option,
    Origin,
    Tool,
    audit,
    inherits,
    overlaid,
    retries,
    selection,
    tolerance,
)
from iffgate.gather.checks.project import join

RUST = r"\.rs$"

_LEVELS = {"allow": 0, "warn": 1, "deny": 2, "forbid": 2}
_LEVEL_FLAGS = {"A": "allow", "W": "warn", "D": "deny", "F": "forbid"}
_OFF_BY_DEFAULT = ("pedantic", "nursery", "cargo", "restriction")
_FAIL_UNDER = Option("fail-under", Sense.FLOOR, keys="fail-under", flags="--fail-under= --fail-under-lines=")
_TARGET_PATHS = {"--lib": "**/src", "--bins": "**/src", "--bin": "**/src", "--doc": "docs", "--benches": "**/benches"}


def _lint(name: str, level: Any, source: Origin) -> Iterator[Setting]:
    bare = name.removeprefix("clippy::").replace("-", "_")
    if bare in _OFF_BY_DEFAULT and level != "allow":
        yield inherits([bare], source, name)
    option = Option(bare, Sense.FLOOR, default=bare not in _OFF_BY_DEFAULT, levels=_LEVELS, is_one_rule="_" in bare)
    yield option.setting(level, source, name)


def _lint_flags(words: Sequence[str], source: Origin) -> Iterator[Setting]:
    for short, long, name in re.findall(
        r"(?:^| )(?:-([AWDF]) ?|--(allow|warn|deny|forbid)[ =])([\w:-]+)", " ".join(words)
    ):
        yield from _lint(name, long or _LEVEL_FLAGS[short], source)
    if "--cap-lints" in " ".join(words):
        yield Option("cap-lints", Sense.CEILING).setting(True, source, "--cap-lints")


def _manifest_lints(data: Any, source: Origin) -> Iterator[Setting]:
    yield inherits(["workspace"] if dig(data, "lints", "workspace") else [], source, "lints")
    for group in (*table(data, "workspace", "lints").values(), *table(data, "lints").values()):
        for name, level in table(group).items():
            yield from _lint(name, dig(level, "level") or level, source)


def _with_denied_warnings(settings: list[Setting]) -> list[Setting]:
    """Where warnings are denied, so is the group `all`, unless it is allowed."""
    by_name = {each.name: each for each in overlaid(settings)}
    denied = [replace(each, name="all") for each in by_name.values() if (each.name, each.value) == ("warnings", 2)]
    return overlaid(settings if "all" in by_name and not by_name["all"].value else settings + denied)


def _manifest_tests(data: Any, source: Origin) -> Iterator[Setting]:
    for kind in ("lib", "bin", "test"):
        for target in items(data, kind):
            for key in ("test", "harness", "doctest"):
                if dig(target, key) is False and _held_tests(kind, key, target, source):
                    name = "" if kind == "lib" else text_of(dig(target, "name"))
                    option = selection(f"{kind} {name} {key}", Sense.FLOOR, default=1)
                    yield replace(option.setting(False, source, f"{key} ="), spelled=" ".join(option.name.split()))
            if kind == "test" and (features := dig(target, "required-features")):
                option = selection(f"{dig(target, 'name')} required-features", Sense.EXEMPTS)
                yield option.setting(features, source, "required-features")


def _held_tests(kind: str, key: str, target: Any, source: Origin) -> bool:
    """A target with a `main` of its own, or with no test in it, loses nothing by `harness` or `test = false`."""
    usual = {"lib": "src/lib.rs", "bin": "src/main.rs", "test": f"tests/{dig(target, 'name')}.rs"}[kind]
    code = source.project.text(join(source.folder, text_of(dig(target, "path")) or usual))
    return code is None or kind == "lib" or key == "doctest" or bool(re.search(r"#\[(\w+::)?test\b|\bmod \w+;", code))


def _test_flags(words: Sequence[str], source: Origin) -> Iterator[Setting]:
    yield from _lint_flags(words, source)
    if "--all-features" in words:
        yield selection("features", Sense.DEMANDS).setting([UNKNOWN], source, "--all-features")
    named = [f"**/tests/{name}{end}" for flag, name in pairwise(words) if flag == "--test" for end in ("", ".rs")]
    kinds = [_TARGET_PATHS[word] for word in words if word in _TARGET_PATHS]
    if named + kinds and not {"--all-targets", "--tests"} & set(words):
        yield selection("targets", Sense.PATHS).setting(named + kinds, source, "targets")


def _nextest(data: Any, source: Origin) -> Iterator[Setting]:
    for name, profile in table(data, "profile").items():
        for part in (profile, *items(profile, "overrides")):
            if count := dig(part, "retries", "count") or dig(part, "retries"):
                option = tolerance(f"{name} retries {text_of(dig(part, 'filter'))}")
                yield option.setting(count, source, "retries")
        own = dict(table(profile))
        for _ in table(data, "profile"):
            parent = text_of(own.pop("inherits", ""))
            own = {**table(data, "profile", parent), **own}
        yield from selection(f"{name} filter", Sense.FILTER, "default-filter", separators="").read(own, source)


def _in_its_profile(settings: list[Setting]) -> list[Setting]:
    """The filter of a profile counts for the runs that may use that profile."""
    chosen = (each.value for each in settings if each.name == "profile" and isinstance(each.value, tuple))
    used = {f"{entry.text} filter" for entries in chosen for entry in entries} | {"default filter", "ci filter"}
    is_known = "$" not in "".join(used)
    unused = {each.name for each in settings if each.spelled == "default-filter" and is_known} - used
    return [each for each in settings if each.name not in {"profile", *unused}]


def _tarpaulin(data: Any, source: Origin) -> Iterator[Setting]:
    return (setting for section in table(data).values() for setting in _FAIL_UNDER.read(section, source))


def _cargo_config(data: Any, source: Origin) -> Iterator[Setting]:
    return _lint_flags(text_of(items(data, "build", "rustflags")).split(), source)


def _rustflags(_: Any, variables: Mapping[str, str]) -> str:
    return variables.get("RUSTFLAGS", "")


def _scope(*, tests: bool) -> list[Option]:
    options = [
        selection("package", Sense.FILTER, flags="-p= --package="),
        selection("exclude", Sense.EXEMPTS, flags="--exclude="),
        selection("workspace", Sense.FLOOR, flags="--workspace --all"),
        selection("all-features", Sense.FLOOR, flags="--all-features"),
    ]
    return options if tests else [replace(option, effect=Effect.BAR) for option in options]


_VALUED = "--target --manifest-path --profile -P -j --jobs --color --test --bin --example -Z --target-dir "
_VALUED += "--test-threads --message-format -A -W -D --output-path --config -C --cfg --format --out"
TOOLS = [
    Tool(
        "cargo test",
        Purpose.TESTS,
        "cargo test, cargo t, cargo nextest run, cargo insta test, cargo llvm-cov nextest, cargo llvm-cov, "
        "cargo tarpaulin, cross test",
        RUST,
        r"(^|/)(src|tests)/.*\.rs$",
        options=[
            *_scope(tests=True),
            selection("features", Sense.DEMANDS, flags="--features= -F="),
            selection("skip", Sense.EXEMPTS, flags="--skip=", test_names=re.escape),
            selection("expression", Sense.FILTER, flags="-E= --filterset= --filter-expr=", separators=""),
            selection("ignored", Sense.FLOOR, flags="--include-ignored"),
            selection("only ignored", Sense.CEILING, flags="--ignored"),
            selection("autotests", Sense.FLOOR, "package.autotests", default=1),
            selection("default-members", Sense.FILTER, "workspace.default-members"),
            selection("shard", Sense.FILTER, flags="--partition="),
            retries(flags="--retries=", variables="NEXTEST_RETRIES"),
            tolerance("force pass", variables="INSTA_FORCE_PASS"),
            tolerance("overwrite", variables="TRYBUILD", levels={"overwrite": 1}),
            tolerance("accept", flags="--accept --force-update-snapshots"),
            tolerance("no-tests", flags="--no-tests=", levels={"pass": 1, "warn": 1}),
            _FAIL_UNDER,
            Option("profile", Sense.DEMANDS, flags="--profile= -P=", variables="NEXTEST_PROFILE"),
        ],
        targets=selection("name filter", Sense.FILTER),
        files="Cargo.toml",
        side_files={".config/nextest.toml": _nextest, "tarpaulin.toml": _tarpaulin, ".tarpaulin.toml": _tarpaulin},
        reader=_manifest_tests,
        flag_reader=_test_flags,
        valued=_VALUED,
        idle="--no-run --list report clean show-env",
        settle=_in_its_profile,
        implied=_rustflags,
    ),
    Tool(
        "clippy",
        Purpose.LINT,
        "cargo clippy",
        RUST,
        options=[*_scope(tests=False), Option("all-targets", Sense.FLOOR, flags="--all-targets --tests")],
        files="Cargo.toml",
        side_files={
            ".cargo/config.toml": _cargo_config,
            **dict.fromkeys(
                ("clippy.toml", ".clippy.toml"),
                lambda data, source: (
                    Option(key, Sense.CEILING, default=NOT_KNOWN, is_one_rule=True).setting(value, source, key)
                    for key, value in table(data).items()
                    if key.endswith("-threshold")
                ),
            ),
        },
        reader=_manifest_lints,
        settle=_with_denied_warnings,
        flag_reader=_lint_flags,
        implied=_rustflags,
    ),
    Tool("cargo build", Purpose.BUILD, "cargo build, cargo check", RUST, flag_reader=_lint_flags, implied=_rustflags),
    Tool(
        "cargo doc",
        Purpose.BUILD,
        "cargo doc",
        RUST,
        flag_reader=_lint_flags,
        implied=lambda _, variables: variables.get("RUSTDOCFLAGS", ""),
    ),
    Tool("rustfmt", Purpose.FORMAT, "cargo fmt, rustfmt", RUST, needs="--check"),
    audit("cargo audit", ".cargo/audit.toml"),
    audit("cargo deny", "deny.toml"),
]
LAUNCHERS = ("rustup run",)
INTERPRETERS = ("cargo xtask",)
ACTIONS = {
    "actions-rs/cargo": "cargo {command} {args}",
    "actions-rs/clippy-check": "cargo clippy {args}",
    "actions-rs/audit-check": "cargo audit",
    "rustsec/audit-check": "cargo audit",
    "embarkstudios/cargo-deny-action": "cargo deny",
}
CHECKERS = "clippy deny mutants machete udeps miri msrv semver tarpaulin"
HOOKS = {"clippy": "cargo clippy"}
BASELINES = r"\.?clippy[-_./]baseline(\.\w+)?"

"""Ruby's test runners, coverage tool and linters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from iffgate.core.facts.settings import Effect, Purpose, Sense, Setting
from iffgate.ecosystems.ruby.settings_files import settings_in
from iffgate.gather.checks import patterns
from iffgate.gather.checks.formats import dig, items, table, text_of
from iffgate.gather.checks.options import NOT_KNOWN, Option, Origin, Tool, inherits, mute, retries, scope, selection
from iffgate.gather.checks.script import flag_values

RUBY = r"\.rb$"

_RSPEC_HELPERS = ("spec/spec_helper.rb", "spec/rails_helper.rb")
_ONLY_TAGS = selection("tags", Sense.FILTER)
_SKIPPED_TAGS = selection("tags left out", Sense.EXEMPTS)
_FILES = selection("files", Sense.PATHS, "pattern", "-P= --pattern=", separators=r"\s+|,(?![^{]*\})")
_SKIPPED_FILES = selection(
    "files left out", Sense.SKIPPED_PATHS, "exclude_pattern", "--exclude-pattern=", separators=_FILES.separators
)
_SUCCESS_ON_FAILURE = {"0": 1} | dict.fromkeys(map(str, range(1, 256)), 0)
_RSPEC_OPTIONS = [
    _FILES,
    _SKIPPED_FILES,
    selection("examples", Sense.FILTER, flags="-e= --example= -E= --example-matches=", separators=""),
    selection("only failures", Sense.CEILING, flags="--only-failures --next-failure -n"),
    mute("dry run", "dry_run", "--dry-run"),
    mute("failure exit code", "failure_exit_code", "--failure-exit-code=", levels=_SUCCESS_ON_FAILURE),
    retries("default_retry_count", default=1),
    Option("verify_partial_doubles", Sense.FLOOR, keys="verify_partial_doubles"),
]
_COPS = Option("cops", Sense.RULES, flags="--only=", default="ALL")
_SKIPPED_COPS = Option("cops left out", Sense.SKIPPED_RULES, flags="--except=")
_SEVERITIES = {"info": 0, "refactor": 1, "convention": 2, "warning": 3, "error": 4, "fatal": 5}


def _tags(tags: Iterable[str], source: Origin, spelled: str) -> Iterator[Setting]:
    """`~slow` leaves tests out and `slow` selects them. With no test in focus, projects run them all."""
    names = [tag.replace(":true", "") for tag in tags]
    if skipped := [name[1:] for name in names if name.startswith("~")]:
        yield _SKIPPED_TAGS.setting(skipped, source, spelled)
    if selected := [name for name in names if not name.startswith("~") and name != "focus"]:
        yield _ONLY_TAGS.setting(selected, source, spelled)


def _rspec_flags(words: Sequence[str], source: Origin) -> Iterator[Setting]:
    yield from _tags(flag_values(words, "-t", "--tag"), source, "--tag")
    if folders := flag_values(words, "--default-path"):
        yield _FILES.setting(folders, source, "--default-path")


def _rspec_helper(code: Any, source: Origin) -> Iterator[Setting]:
    for name, values in settings_in(code):
        if name in ("filter_run_excluding", "filter_run_including", "filter_run"):
            sign = "~" if name == "filter_run_excluding" else ""
            yield from _tags((sign + tag for value in items(values) for tag in _as_tags(value)), source, name)
        elif values:
            yield from (setting for option in _RSPEC_OPTIONS for setting in option.read({name: values[0]}, source))


def _as_tags(value: Any) -> list[str]:
    return [f"{key}:{text_of(each)}" for key, each in value.items()] if isinstance(value, Mapping) else [text_of(value)]


def _simplecov(code: Any, source: Origin) -> Iterator[Setting]:
    for name, values in settings_in(code):
        if name in ("minimum_coverage", "minimum_coverage_by_file", "maximum_coverage_drop"):
            is_floor = name.startswith("minimum")
            for value in items(values):
                for unit, limit in (table(value) or {"line": value}).items():
                    sense, default = (Sense.FLOOR, 0) if is_floor else (Sense.CEILING, 100)
                    yield Option(f"{name} {unit}", sense, default=default).setting(limit, source, name)
        elif name == "refuse_coverage_drop":
            yield Option("maximum_coverage_drop line", Sense.CEILING, default=100).setting(0, source, name)
        elif name == "add_filter":
            filters = [text_of(value).replace("^/", "^").replace("\\A/", "^") for value in items(values)]
            yield Option(name, Sense.SKIPPED_PATHS, style=patterns.regex).setting(filters, source, name)


def _rubocop_keys(data: Any, source: Origin) -> Iterator[Setting]:
    presets = [name for key in ("inherit_from", "require", "plugins") for name in items(data, key)]
    presets = [text_of(name) for name in (*presets, *table(data, "inherit_gem"))]
    yield inherits((name for name in presets if "todo" not in name), source, "inherit")
    for cop, keys in table(data).items():
        if cop == "AllCops" or not cop[:1].isupper():
            continue
        if dig(keys, "Enabled") is False:
            yield _SKIPPED_COPS.setting([cop], source, cop)
        elif where := scope(items(keys, "Exclude"), patterns.path, source.folder):
            yield _SKIPPED_COPS.setting([cop], source, cop, where)
        if (limit := dig(keys, "Max")) is not None:
            yield Option(f"{cop} Max", Sense.CEILING, default=NOT_KNOWN, is_one_rule=True).setting(
                limit, source, f"{cop}.Max"
            )


def _standard_keys(data: Any, source: Origin) -> Iterator[Setting]:
    """An entry of `ignore` is a path, or a path with the cops that do not apply to it."""
    entries = items(data, "ignore")
    paths = [entry for entry in entries if not isinstance(entry, Mapping)]
    yield Option("ignore", Sense.SKIPPED_PATHS).setting(paths, source, "ignore")
    for entry in entries:
        for path, cops in table(entry).items():
            yield _SKIPPED_COPS.setting(cops, source, "ignore", scope([path], patterns.path, source.folder))


TOOLS = [
    Tool(
        "rspec",
        Purpose.TESTS,
        "rspec, parallel_rspec, turbo_tests",
        RUBY,
        r"_spec\.rb$",
        options=_RSPEC_OPTIONS,
        targets=_FILES,
        side_files=dict.fromkeys(_RSPEC_HELPERS, _rspec_helper),
        arguments_file=".rspec",
        flag_reader=_rspec_flags,
        valued="-t --tag -f --format -o --out -r --require -I -O --options --order --seed --default-path",
        implied=lambda _, variables: variables.get("SPEC_OPTS", ""),
    ),
    Tool(
        "minitest",
        Purpose.TESTS,
        "minitest, rails test, rails test:all, parallel_test, "
        "rails db:test:prepare test, rails db:prepare test, rails db:setup test, rails db:schema:load test",
        RUBY,
        r"_test\.rb$|(^|/)test_(?!helper)[^/]*\.rb$",
        options=[
            _SKIPPED_FILES,
            selection("name", Sense.FILTER, flags="-n= --name= -i= --include=", separators=r"[/|]"),
            selection("exclude", Sense.EXEMPTS, flags="-e= --exclude=", separators=r"[/|]", test_names=patterns.safe),
        ],
        targets=_FILES,
        valued="-s --seed",
        implied=lambda _, variables: variables.get("TESTOPTS", ""),
    ),
    Tool("rails system tests", Purpose.TESTS, "rails test:system", RUBY, r"(^|/)test/system/.*_test\.rb$"),
    Tool("cucumber", Purpose.TESTS, "cucumber", RUBY, r"\.feature$"),
    Tool(
        "simplecov",
        Purpose.COVERAGE,
        "",
        RUBY,
        side_files=dict.fromkeys((".simplecov", *_RSPEC_HELPERS, "test/test_helper.rb", "test/helper.rb"), _simplecov),
    ),
    Tool(
        "rubocop",
        Purpose.LINT,
        "rubocop",
        RUBY,
        options=[
            _COPS,
            _SKIPPED_COPS,
            Option("exclude", Sense.SKIPPED_PATHS, keys="AllCops.Exclude"),
            Option("DisabledByDefault", Sense.CEILING, keys="AllCops.DisabledByDefault"),
            Option("only lint", Sense.CEILING, flags="-l --lint"),
            Option(
                "fail level",
                Sense.CEILING,
                flags="--fail-level=",
                default=1,
                levels=_SEVERITIES | {name[0]: level for name, level in _SEVERITIES.items()},
            ),
        ],
        targets=Option("files", Sense.PATHS),
        files=".rubocop.yml",
        reader=_rubocop_keys,
        config_flags="-c --config",
        valued="-f --format -o --out -r --require",
        idle="--auto-gen-config --show-cops -L --list-target-files",
    ),
    Tool(
        "standardrb",
        Purpose.LINT,
        "standardrb",
        RUBY,
        options=[_COPS],
        files=".standard.yml",
        reader=_standard_keys,
        idle="--generate-todo",
    ),
    Tool("sorbet", Purpose.TYPES, "srb tc, srb typecheck", RUBY),
    Tool("steep", Purpose.TYPES, "steep check", RUBY),
    Tool(
        "brakeman",
        Purpose.AUDIT,
        "brakeman",
        RUBY,
        options=[
            Option("except", Sense.EXEMPTS, flags="-x= --except="),
            Option("no exit on warn", Sense.CEILING, Effect.FAILURE, flags="--no-exit-on-warn"),
        ],
    ),
    Tool(
        "bundler-audit",
        Purpose.AUDIT,
        "bundler-audit, bundle-audit, bundle audit",
        options=[Option("ignore", Sense.EXEMPTS, keys="ignore", flags="-i= --ignore=")],
        files=".bundler-audit.yml",
        list_flags="-i --ignore",
    ),
]
LAUNCHERS = ("bundle exec", "appraisal", "ruby")
INTERPRETERS = ("ruby",)
RUNTIMES = ("ruby",)
CHECKERS = "rspec reek brakeman packwerk"
BASELINES = r"\.(rubocop|standard)_todo\.yml|brakeman\.ignore"

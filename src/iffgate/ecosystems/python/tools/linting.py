"""Python's linters, formatters and type checkers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from iffgate.core.facts.settings import Entry, Purpose, Sense, Setting
from iffgate.ecosystems.python.tools.testing import PYTHON, module_pattern
from iffgate.gather.checks import patterns
from iffgate.gather.checks.formats import dig, items, table, text_of
from iffgate.gather.checks.options import (
    NOT_KNOWN,
    Option,
    Origin,
    Tool,
    audit,
    inherits,
    mute,
    overlaid,
    scope,
    strict_mode,
    switches,
)

_PATHS = Option("paths", Sense.PATHS)
_PER_FILE = Option("per-file-ignores", Sense.SKIPPED_RULES)
_PYRIGHT_LEVELS = {"none": 0, "false": 0, "information": 1, "hint": 1, "warning": 1, "error": 2, "true": 2}
_RENAMED = {
    "TCH": "TC",
    "U": "UP",
    "PDV": "PD",
    "IC": "ICN",
    "R": "RET",
    "TRIO": "ASYNC",
    "M001": "RUF100",
    "I25": "TID25",
    "TRY200": "B904",
    "TRY302": "TRY203",
    "PGH001": "S307",
    "PGH002": "G010",
    "PLR1701": "SIM101",
    "SIM111": "SIM110",
    "RUF011": "B035",
    "RUF025": "C420",
    "RUF035": "S704",
    "PLW0117": "PLW0177",
}
_REMOVED = re.compile("E999|ANN10[12]|UP027|UP038|PT00[45]|S320|S410|PD901|PLR1706")


def _either(name: str) -> str:
    """Ruff reads these keys under `lint` and at the top."""
    return f"{name} lint.{name}"


def _excluded(keys: str, flags: str, style: patterns.Style = patterns.ignore) -> Option:
    return Option("exclude", Sense.SKIPPED_PATHS, keys=keys, flags=flags, style=style)


def _limit(name: str, keys: str, default: float = NOT_KNOWN) -> Option:
    return Option(name, Sense.CEILING, keys=keys, flags=f"--{name}=", default=default, is_one_rule=True)


def _ruff_keys(data: Any, source: Origin) -> Iterator[Setting]:
    for section in (data, dig(data, "lint")):
        for key in ("per-file-ignores", "extend-per-file-ignores"):
            for glob, codes in table(section, key).items():
                yield _PER_FILE.setting(codes, source, key, scope([glob], patterns.ignore, source.folder))
    yield inherits(items(data, "extend"), source, "extend")


def _with_current_codes(settings: list[Setting]) -> list[Setting]:
    """Ruff has renamed some rules and families, and removed others."""

    def current(code: str) -> Entry:
        old = code if code in _RENAMED else code.rstrip("0123456789")
        return Entry(_RENAMED.get(old, old) + code.removeprefix(old))

    return [
        replace(each, value=tuple(current(code.text) for code in each.value if not _REMOVED.fullmatch(code.text)))
        if each.sense in (Sense.RULES, Sense.SKIPPED_RULES) and isinstance(each.value, tuple)
        else each
        for each in overlaid(settings)
    ]


def _flake8_keys(data: Any, source: Origin) -> Iterator[Setting]:
    written = " ".join(map(text_of, items(data, "per-file-ignores")))
    for glob, codes in re.findall(r"([^\s:,]++) ?:((?:[\s,]*+[A-Z]+\d*\b(?![./:]))++)", written):
        yield _PER_FILE.setting(codes, source, "per-file-ignores", scope([glob], patterns.wildcard, source.folder))


def _mypy_keys(data: Any, source: Origin) -> Iterator[Setting]:
    whole = table(source.project.data(source.path))
    sections = [(name[5:].split(","), keys) for name, keys in whole.items() if name.startswith("mypy-")]
    for modules, keys in [*sections, *((items(o, "module"), o) for o in items(data, "overrides"))]:
        for module in modules:
            yield from MYPY.read(keys, source, scope([text_of(module).strip()], module_pattern, source.folder))


def _pyright_keys(data: Any, source: Origin) -> Iterator[Setting]:
    for key, value in table(data).items():
        if key.startswith("report"):
            yield Option(key, Sense.FLOOR, default=1, levels=_PYRIGHT_LEVELS, is_one_rule=True).setting(
                value, source, key
            )


def _pylint_keys(data: Any, source: Origin) -> Iterator[Setting]:
    for section in table(data).values():
        if isinstance(section, Mapping):
            yield from PYLINT.read(section, source)


_MYPY_STRICT = switches(
    Sense.FLOOR,
    "disallow_any_generics disallow_subclassing_any disallow_untyped_calls disallow_untyped_defs "
    "disallow_incomplete_defs check_untyped_defs disallow_untyped_decorators warn_redundant_casts "
    "warn_unused_ignores warn_return_any strict_equality",
    flags=True,
)
_MYPY_FILES = Option("files", Sense.PATHS, keys="files packages modules", flags="-p= -m=", style=module_pattern)
MYPY = Tool(
    "mypy",
    Purpose.TYPES,
    "mypy, dmypy run",
    PYTHON,
    options=[
        *_MYPY_STRICT,
        *switches(Sense.FLOOR, "strict disallow_any_explicit disallow_any_unimported", flags=True),
        Option("warn_unreachable", Sense.FLOOR, keys="warn_unreachable", flags="--warn-unreachable", is_one_rule=True),
        *switches(
            Sense.CEILING, "ignore_errors implicit_optional allow_redefinition allow_untyped_globals", flags=True
        ),
        *switches(Sense.CEILING, "ignore_missing_imports allow_untyped_defs allow_untyped_calls", flags=True),
        Option("strict_optional", Sense.FLOOR, keys="strict_optional", flags="--no-strict-optional!", default=1),
        Option("follow", Sense.CEILING, keys="follow_imports", flags="--follow-imports=", levels={"skip": 1}),
        Option("disabled", Sense.EXEMPTS, keys="disable_error_code", flags="--disable-error-code="),
        Option("enabled", Sense.DEMANDS, keys="enable_error_code", flags="--enable-error-code="),
        Option("exclude", Sense.SKIPPED_PATHS, keys="exclude", flags="--exclude=", style=patterns.regex, separators=""),
        _MYPY_FILES,
    ],
    targets=Option("files", Sense.PATHS),
    files="mypy.ini#mypy .mypy.ini#mypy pyproject.toml#tool.mypy setup.cfg#mypy",
    reader=_mypy_keys,
    config_flags="--config-file",
    valued="--cache-dir --python-version --platform --junit-xml",
    settle=strict_mode(_MYPY_STRICT),
)
PYLINT = Tool(
    "pylint",
    Purpose.LINT,
    "pylint",
    PYTHON,
    options=[
        Option("enable", Sense.RULES, keys="enable", flags="--enable= -e="),
        Option("checks", Sense.RULES, default="ALL"),
        Option("disable", Sense.SKIPPED_RULES, keys="disable", flags="--disable= -d="),
        Option("fail-under", Sense.FLOOR, keys="fail-under", flags="--fail-under=", default=10),
        Option("errors-only", Sense.CEILING, keys="errors-only", flags="-E --errors-only"),
        _excluded("ignore", "--ignore="),
        _excluded("ignore-paths ignore-patterns", "--ignore-paths= --ignore-patterns=", patterns.regex),
        mute("exit-zero", "exit-zero", "--exit-zero"),
        *(_limit(f"max-{what}", f"max-{what}") for what in ("args", "branches", "statements", "line-length")),
    ],
    targets=_PATHS,
    files="pylintrc .pylintrc pyproject.toml#tool.pylint setup.cfg#pylint.",
    reader=_pylint_keys,
    config_flags="--rcfile",
)
_RUFF_FILES = ".ruff.toml ruff.toml pyproject.toml#tool.ruff"
TOOLS = [
    MYPY,
    PYLINT,
    Tool(
        "ruff",
        Purpose.LINT,
        "ruff check, ruff",
        PYTHON,
        options=[
            Option("select", Sense.RULES, keys=_either("select"), flags="--select=", default="E4 E7 E9 F"),
            Option("extend-select", Sense.RULES, keys=_either("extend-select"), flags="--extend-select="),
            Option(
                "ignore",
                Sense.SKIPPED_RULES,
                keys=f"{_either('ignore')} {_either('extend-ignore')}",
                flags="--ignore= --extend-ignore=",
            ),
            _excluded("exclude extend-exclude lint.exclude", "--exclude= --extend-exclude="),
            Option("include", Sense.PATHS, keys="include", style=patterns.wildcard),
            Option("fix", Sense.CEILING, flags="--fix"),
            _limit("max-complexity", _either("mccabe.max-complexity"), 10),
            _limit("line-length", f"line-length {_either('pycodestyle.max-line-length')}"),
            *(_limit(f"max-{what}", _either(f"pylint.max-{what}")) for what in ("args", "branches", "statements")),
        ],
        targets=_PATHS,
        files=_RUFF_FILES,
        reader=_ruff_keys,
        config_flags="--config",
        valued="--output-format --output-file -o --target-version",
        idle="--exit-zero -e --fix-only --add-noqa --show-files --show-settings",
        settle=_with_current_codes,
    ),
    Tool(
        "flake8",
        Purpose.LINT,
        "flake8, pycodestyle, pyflakes",
        PYTHON,
        options=[
            Option("select", Sense.RULES, keys="select", flags="--select=", default="ALL"),
            Option("extend-select", Sense.RULES, keys="extend-select", flags="--extend-select="),
            Option(
                "ignore",
                Sense.SKIPPED_RULES,
                keys="ignore",
                flags="--ignore=",
                default="E121 E123 E126 E226 E24 E704 W503 W504",
            ),
            Option("extend-ignore", Sense.SKIPPED_RULES, keys="extend-ignore", flags="--extend-ignore="),
            _excluded("exclude extend-exclude", "--exclude= --extend-exclude="),
            _limit("max-complexity", "max-complexity", float("inf")),
            _limit("max-line-length", "max-line-length", 79),
        ],
        targets=_PATHS,
        files=".flake8#flake8 setup.cfg#flake8 tox.ini#flake8 pyproject.toml#tool.flake8",
        reader=_flake8_keys,
        config_flags="--config",
        idle="--exit-zero",
    ),
    Tool(
        "pyright",
        Purpose.TYPES,
        "pyright, basedpyright",
        PYTHON,
        options=[
            Option(
                "typeCheckingMode",
                Sense.FLOOR,
                keys="typeCheckingMode",
                default=2,
                levels={"off": 0, "basic": 1, "standard": 2, "strict": 3, "recommended": 4, "all": 5},
            ),
            Option("paths", Sense.PATHS, keys="include"),
            _excluded("exclude ignore", "", patterns.path),
            Option("warnings", Sense.FLOOR, flags="--warnings"),
        ],
        targets=_PATHS,
        files="pyrightconfig.json pyproject.toml#tool.pyright pyproject.toml#tool.basedpyright",
        reader=_pyright_keys,
        config_flags="-p --project",
        valued="--verifytypes",
    ),
    Tool("ty", Purpose.TYPES, "ty check, pyrefly check, pyre check, pytype", PYTHON, idle="--exit-zero"),
    Tool(
        "bandit",
        Purpose.AUDIT,
        "bandit",
        PYTHON,
        options=[
            Option("skips", Sense.EXEMPTS, keys="skips", flags="-s= --skip="),
            _excluded("exclude_dirs", "-x= --exclude="),
        ],
        files="pyproject.toml#tool.bandit",
        idle="--exit-zero",
    ),
    audit("pip-audit"),
    Tool("lint-imports", Purpose.LINT, "lint-imports"),
    Tool("ruff format", Purpose.FORMAT, "ruff format", PYTHON, needs="--check --diff", targets=_PATHS),
    Tool("black", Purpose.FORMAT, "black", PYTHON, needs="--check", targets=_PATHS, valued="--exclude --config"),
    Tool("isort", Purpose.FORMAT, "isort", PYTHON, needs="--check --check-only -c", targets=_PATHS, valued="--skip"),
]

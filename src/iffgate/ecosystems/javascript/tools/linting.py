"""Linters, formatters and the type checker for JavaScript and TypeScript."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from iffgate.core.facts.settings import Entry, Purpose, Sense, Setting
from iffgate.ecosystems.javascript.tools.testing import JAVASCRIPT, script_files
from iffgate.gather.checks import patterns
from iffgate.gather.checks.formats import UNKNOWN, dig, items, table, text_of
from iffgate.gather.checks.options import (
    NOT_KNOWN,
    Option,
    Origin,
    Tool,
    audit,
    ignore_file,
    inherits,
    mute,
    scope,
    strict_mode,
    switches,
)
from iffgate.gather.checks.project import join

MAX_EXTENDS = 8

_SEVERITY = {"off": 0, "allow": 0, "info": 1, "warn": 1, "on": 2, "error": 2, "deny": 2}
# A rule that is not set counts as a warning: turning it off loosens, and so does dropping an error.
# These are errors in the recommended presets, so making one a warning loosens too.
_ERRORS_BY_DEFAULT = re.compile(
    r"(@typescript-eslint/)?(no-(unused-vars|undef|explicit-any|empty|unreachable|redeclare|constant-condition"
    r"|fallthrough|useless-escape|floating-promises|misused-promises|require-imports|unsafe-\S+)|ban-ts-comment"
    r"|prefer-const)|react-hooks/rules-of-hooks"
)
_PATHS = Option("paths", Sense.PATHS, separators="")
_IGNORED = Option(
    "ignores", Sense.SKIPPED_PATHS, keys="ignorePatterns", flags="--ignore-pattern=", style=patterns.ignore
)


def _severity(name: str, written: Any, source: Origin, where: Entry | None, default: float = 1) -> Iterator[Setting]:
    level, *limits = written if isinstance(written, list) and written else [dig(written, "level") or written]
    yield Option(name, Sense.FLOOR, default=default, levels=_SEVERITY, is_one_rule=True).setting(
        level, source, name, where
    )
    if limits and re.match("max-|complexity", name):
        limit = Option(f"{name} limit", Sense.CEILING, default=NOT_KNOWN, is_one_rule=True)
        yield limit.setting(dig(limits[0], "max") or dig(limits[0], "code") or limits[0], source, name, where)


def _eslint_keys(data: Any, source: Origin) -> Iterator[Setting]:
    """Reads flat settings, which are a list, and the older kind, which has `overrides`."""
    blocks = [part for block in items(data) for part in (block, *items(block, "overrides"))]
    shared = [block for block in blocks if isinstance(block, str)]
    shared += [
        name
        for block in blocks
        for keys in (["extends"], [UNKNOWN], ["rules", UNKNOWN])
        for name in items(block, *keys)
    ]
    presets = [name for name in map(text_of, shared) if not re.search(r"(?i)prettier|\$\{|^off$", name)]
    yield inherits(presets, source)
    strictness = sum(len(re.findall(r"(?i)strict|type-?check|\ball\b", name)) for name in presets)
    yield replace(
        Option("presets", Sense.FLOOR).setting(strictness, source, "extends"),
        shown=", ".join(presets).replace(UNKNOWN, ""),
    )
    for block in blocks:
        where = scope(
            items(block, "files"), patterns.path if isinstance(data, list) else patterns.ignore, source.folder
        )
        if items(block, "ignores") and set(block) <= {"ignores", "name"}:
            yield replace(_IGNORED, style=patterns.path).setting(items(block, "ignores"), source, "ignores")
        elif spared := scope(items(block, "ignores") + items(block, "excludedFiles"), patterns.path, source.folder):
            where = Entry(
                where.text if where else "files", f"^(?!.*(?:{spared.regex})).*(?:{where.regex if where else ''})"
            )
        for name, written in table(block, "rules").items():
            if name != UNKNOWN:
                default = 2 if presets and _ERRORS_BY_DEFAULT.fullmatch(name) else 1
                yield from _severity(name, written, source, where, default)


def _biome_keys(data: Any, source: Origin) -> Iterator[Setting]:
    yield inherits(items(data, "extends"), source)
    for block in (data, *items(data, "overrides")):
        globs = [] if block is data else items(block, "include") + items(block, "includes")
        where = scope(globs, patterns.ignore, source.folder)
        if where:
            yield from BIOME.read(block, source, where)
        for group in table(block, "linter", "rules").values():
            for name, written in table(group).items():
                yield from _severity(name, "off" if written is False else written, source, where)


def _tsconfig_keys(data: Any, source: Origin, depth: int = 0) -> Iterator[Setting]:
    """The files that it extends come first, so that its own keys replace theirs."""
    for name in map(text_of, items(data, "extends")):
        path = join(source.folder, name if name.endswith(".json") else f"{name}.json")
        parent = source.project.data(path) if depth < MAX_EXTENDS else None
        if isinstance(parent, Mapping):
            yield from _tsconfig_keys(parent, Origin(source.project, path, posixpath.dirname(path)), depth + 1)
        else:
            yield inherits([name], source)
    yield from TSC.read(data, source)


def _rule_flags(words: Sequence[str], source: Origin) -> Iterator[Setting]:
    for name, level in re.findall(r"""(?m)^--rule[\n=]\{?\s*["']?([\w@/-]+)["']?\s*:\s*["']?(\w+)""", "\n".join(words)):
        yield from _severity(name, level, source, None)


def _compiler(sense: Sense, names: str) -> list[Option]:
    return switches(sense, names, flags=True, under="compilerOptions.")


_TSC_STRICT = _compiler(
    Sense.FLOOR,
    "noImplicitAny strictNullChecks strictFunctionTypes strictBindCallApply strictPropertyInitialization "
    "noImplicitThis useUnknownInCatchVariables",
)
TSC = Tool(
    "tsc",
    Purpose.TYPES,
    "tsc, vue-tsc, tsgo",
    JAVASCRIPT,
    r"\.([cm]?tsx?|vue)$",
    options=[
        *_TSC_STRICT,
        *_compiler(
            Sense.FLOOR,
            "strict noUnusedLocals noUnusedParameters noImplicitReturns noFallthroughCasesInSwitch checkJs "
            "noUncheckedIndexedAccess exactOptionalPropertyTypes noImplicitOverride noEmitOnError",
        ),
        *_compiler(Sense.CEILING, "allowUnreachableCode suppressImplicitAnyIndexErrors suppressExcessPropertyErrors"),
        mute("noCheck", "compilerOptions.noCheck", "--noCheck"),
        Option("include", Sense.PATHS, keys="include", separators=""),
        Option("exclude", Sense.SKIPPED_PATHS, keys="exclude", separators=""),
    ],
    files="tsconfig.json",
    other_files=r"tsconfig[^/]+json",
    reader=_tsconfig_keys,
    config_flags="-p --project -b --build",
    valued="--outDir --rootDir --target -t --module -m --moduleResolution --lib --types --jsx",
    idle="--showConfig --init --clean",
    settle=strict_mode(_TSC_STRICT),
)
BIOME = Tool(
    "biome",
    Purpose.LINT,
    "biome check, biome lint, biome ci",
    JAVASCRIPT,
    options=[
        Option("enabled", Sense.FLOOR, keys="linter.enabled", default=1),
        Option("recommended", Sense.FLOOR, keys="linter.rules.recommended", default=1),
        Option("ignore", Sense.SKIPPED_PATHS, keys="files.ignore linter.ignore", style=patterns.ignore),
        Option("includes", Sense.PATHS, keys="files.includes files.include linter.includes", style=patterns.ignore),
        Option("warnings", Sense.FLOOR, flags="--error-on-warnings"),
    ],
    targets=_PATHS,
    files="biome.json biome.jsonc",
    reader=_biome_keys,
)
TOOLS = [
    TSC,
    BIOME,
    Tool(
        "eslint",
        Purpose.LINT,
        "eslint, next lint",
        JAVASCRIPT,
        options=[
            _IGNORED,
            Option(
                "max-warnings",
                Sense.CEILING,
                flags="--max-warnings=",
                default=float("inf"),
                levels={"-1": float("inf")},
            ),
            Option("suppress", Sense.CEILING, flags="--suppress-all"),
            Option("fix", Sense.CEILING, flags="--fix"),
        ],
        targets=_PATHS,
        files=f"{script_files('eslint.config')} .eslintrc.js .eslintrc.cjs .eslintrc.yaml .eslintrc.yml "
        ".eslintrc.json .eslintrc package.json#eslintConfig",
        side_files={".eslintignore": ignore_file(_IGNORED)},
        reader=_eslint_keys,
        flag_reader=_rule_flags,
        config_flags="-c --config",
        valued="--ext -f --format -o --output-file --cache-location --ignore-path --rule",
        idle="--print-config",
    ),
    Tool(
        "oxlint",
        Purpose.LINT,
        "oxlint",
        JAVASCRIPT,
        options=[_IGNORED, Option("warnings", Sense.FLOOR, flags="--deny-warnings")],
        files=".oxlintrc.json",
        reader=_eslint_keys,
    ),
    Tool(
        "next",
        Purpose.TYPES,
        "",
        JAVASCRIPT,
        options=switches(Sense.CEILING, "typescript.ignoreBuildErrors eslint.ignoreDuringBuilds"),
        files=script_files("next.config"),
    ),
    Tool("standard", Purpose.LINT, "standard, xo, tslint, deno lint", JAVASCRIPT),
    Tool("tsd", Purpose.TYPES, "tsd, tstyche, svelte-check, flow check, deno check", JAVASCRIPT),
    Tool("stylelint", Purpose.LINT, "stylelint"),
    *map(audit, ("npm audit", "pnpm audit", "yarn audit")),
    Tool("prettier", Purpose.FORMAT, "prettier", JAVASCRIPT, needs="--check -c -l --list-different", targets=_PATHS),
]

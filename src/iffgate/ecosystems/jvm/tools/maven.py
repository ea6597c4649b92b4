"""Maven, with its plugins for tests, coverage and lint."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from iffgate.core.facts.settings import Effect, Purpose, Sense, Setting
from iffgate.gather.checks import patterns
from iffgate.gather.checks.formats import items, table, text_of
from iffgate.gather.checks.options import NOT_KNOWN, Option, Origin, Tool, inherits, mute, retries, selection
from iffgate.gather.checks.script import plain_words

JAVA = r"\.(java|kt|groovy|scala)$"

TEST_FILES = r"(^|/)src/\w*[tT]est\w*/.*(/Test\w*|Tests?|TestCase|Spec)\.\w+$"
LINTERS = "checkstyle|spotbugs|findbugs|pmd|cpd|spotless|jacoco|enforcer|rat|japicmp|detekt|ktlint|failsafe|errorprone"
_CHECKING_GOALS = "check|cpd-check|enforce|verify|cmp"
_PHASES = {"test": 1, "package": 1, "integration-test": 1, "verify": 2, "install": 2, "deploy": 2}
_LAX_WHEN_TRUE = re.compile(rf"({LINTERS})\.skip|skipITs")
_LAX_WHEN_FALSE = re.compile(r"(\w+\.)*(failOn(Violation|Error|Warning)|failsOnError|haltOnFailure|failIfNoTests)")


def _class_pattern(pattern: str, folder: str) -> str:
    """A class, by its name or by the path of its source or class file."""
    if pattern.startswith("%regex["):
        return patterns.regex(pattern[7:-1].replace(".class", ""), folder)
    name = re.sub(r"\.(java|class|kt|\*)$", "", pattern.partition("#")[0]).replace(".", "/").removeprefix("**/")
    name = re.sub(r"(?<=[A-Za-z0-9])(/[A-Z]\w*)/[a-z*]\w*\*?$", r"\1", name)  # a method after its class
    return patterns.safe(rf"{patterns.under(folder)}(?:.*/)?{patterns.translated(name, '.*')}(?:/|\.\w+$)")


GOALS = Option("checks", Sense.DEMANDS)
INCLUDES = selection("includes", Sense.PATHS, flags="-Dtest= --tests=", style=_class_pattern)
EXCLUDES = selection("excludes", Sense.SKIPPED_PATHS, flags="-Dsurefire.excludes=", style=_class_pattern)
_UNCOVERED = Option("coverage excludes", Sense.EXEMPTS)
GROUPS = selection("groups", Sense.FILTER, "groups", "-Dgroups=")
EXCLUDED_GROUPS = selection("excludedGroups", Sense.EXEMPTS, "excludedGroups", "-DexcludedGroups=")
_SUREFIRE = [
    mute(
        "skipTests", "skipTests skip skipExec maven.test.skip", "-DskipTests -Dmaven.test.skip -Dmaven.test.skip.exec"
    ),
    mute(
        "ignore failures",
        "testFailureIgnore maven.test.failure.ignore",
        "-Dmaven.test.failure.ignore -DtestFailureIgnore -fn --fail-never",
    ),
    retries("rerunFailingTestsCount surefire.rerunFailingTestsCount", "-Dsurefire.rerunFailingTestsCount="),
    GROUPS,
    EXCLUDED_GROUPS,
]
_GENERATED = re.compile(
    r"(?i)generated|proto|/gen/|_\.class|MapperImpl|module-info|package-info|BuildConfig|\bR\.class"
)


def _switch(name: str, value: Any, source: Origin, prefix: str = "") -> Iterator[Setting]:
    """Plugins share the names of the switches that let a finding pass."""
    full = f"{prefix}.{name}" if prefix else name
    if _LAX_WHEN_TRUE.fullmatch(full):
        yield Option(full, Sense.CEILING).setting(value, source, full)
    elif _LAX_WHEN_FALSE.fullmatch(full):
        usually_on = not name.endswith(("failsOnError", "failOnWarning", "failIfNoTests"))
        yield Option(full.replace("maven.", ""), Sense.FLOOR, default=usually_on).setting(value, source, full)
    elif name.startswith("maxAllowed"):
        yield Option(full, Sense.CEILING).setting(value, source, full)


def _below(node: Any, tag: str) -> Iterator[Any]:
    for name, children in table(node).items():
        for child in children:
            yield from [child] if name == tag else _below(child, tag)


def _pom_keys(pom: Any, source: Origin) -> Iterator[Setting]:
    properties = {name: values[0] for name, values in table(next(iter(items(pom, "properties")), None)).items()}

    def resolved(value: Any) -> str:
        return re.sub(r"\$\{([^}]+)\}", lambda name: text_of(properties.get(name[1], name[0])), text_of(value))

    parents = inherits(items(next(iter(items(pom, "parent")), None), "artifactId"), source, "parent")
    # A parent from another repository mostly says how to publish, so to leave it is no loss.
    yield parents if source.folder else replace(parents, name="parent")
    for name, value in properties.items():
        yield from _switch(name, resolved(value), source)
        yield from (
            o.setting(resolved(value), source, name) for o in _SUREFIRE if name in o.keys.split() and name != "skip"
        )
        if re.search(r"(?i)(jacoco|coverage).*(ratio|min)", name):
            yield Option(name, Sense.FLOOR, default=NOT_KNOWN).setting(value, source, name)
    by_default = [p for p in _below(pom, "profile") if "true" in _below(p, "activeByDefault")]
    for build in (build for owner in (pom, *by_default) for build in items(owner, "build")):
        for goal in items(build, "defaultGoal"):
            yield from _maven_goals(resolved(goal).split(), source, "defaultGoal")
        for plugin in _below(build, "plugin"):
            name = re.sub(r"maven-|-plugin|-maven|apache-", "", text_of(items(plugin, "artifactId")))
            yield from _plugin(name, plugin, resolved, replace(source, section=(text_of(items(plugin, "artifactId")),)))


def _plugin(name: str, plugin: Any, resolved: Any, source: Origin) -> Iterator[Setting]:
    if re.fullmatch(LINTERS, name):
        runs = (run for run in _below(plugin, "execution") if "none" not in items(run, "phase"))
        goals = [
            f"{name}:{goal}" for run in runs for goal in _below(run, "goal") if re.fullmatch(_CHECKING_GOALS, str(goal))
        ]
        yield GOALS.setting(goals, source, "goal")
    for keys in _below(plugin, "configuration"):
        flat = {key: resolved(values[0]) for key, values in table(keys).items() if isinstance(values[0], str)}
        if name in ("surefire", "failsafe"):
            yield from _surefire(name, keys, flat, source)
        elif name == "compiler":
            if "-Werror" in str(keys):
                yield Option("compiler.failOnWarning", Sense.FLOOR).setting(True, source, "-Werror")
            if "failOnWarning" in flat:
                yield from _switch("failOnWarning", flat["failOnWarning"], source, name)
        elif re.fullmatch(LINTERS, name):
            yield from (setting for key, value in flat.items() for setting in _switch(key, value, source, name))
        if name == "jacoco":
            left_out = [e for e in _below(keys, "exclude") if not _GENERATED.search(str(e))]
            starts_it = "prepare-agent" in _below(plugin, "goal")
            yield replace(_UNCOVERED.setting(left_out, source, "exclude"), tunes_plugin=name if starts_it else "")
            for limit in _below(keys, "limit"):
                counter = text_of(items(limit, "counter")) or "INSTRUCTION"
                for key, sense, default in (("minimum", Sense.FLOOR, 0), ("maximum", Sense.CEILING, float("inf"))):
                    option = Option(f"jacoco {counter} {key}", sense, default=default)
                    yield from (_ratio(option.setting(resolved(value), source, key)) for value in items(limit, key))


def _ratio(setting: Setting) -> Setting:
    percent = setting.shown.endswith("%") and isinstance(setting.value, float)
    return replace(setting, value=setting.value / 100) if percent else setting  # type: ignore[operator]


def _surefire(name: str, keys: Any, flat: Mapping[str, str], source: Origin) -> Iterator[Setting]:
    plugins = _below(source.project.data(source.path), "plugin")
    failsafe = [plugin for plugin in plugins if "maven-failsafe-plugin" in items(plugin, "artifactId")]
    taken_over = [pattern for plugin in failsafe for pattern in _below(plugin, "include")]
    for option in _SUREFIRE:
        own = option if name == "surefire" else replace(option, name=f"failsafe {option.name}", effect=Effect.SELECTION)
        yield from own.read(flat, source)
    if name == "surefire":
        for option, tag in ((INCLUDES, "include"), (EXCLUDES, "exclude")):
            if found := [name for name in _below(keys, tag) if name not in taken_over]:
                yield option.setting(found, source, f"<{tag}")


def _maven_goals(words: Sequence[str], source: Origin, spelled: str = "") -> Iterator[Setting]:
    if phases := [word for word in words if word in _PHASES]:
        phase = Option("phase", Sense.FLOOR, default=NOT_KNOWN, levels=_PHASES)
        yield phase.setting(max(phases, key=_PHASES.__getitem__), source, spelled or "phase")
    goals = [word.replace("apache-", "") for word in words if re.fullmatch(rf"[\w-]+:({_CHECKING_GOALS})", word)]
    yield GOALS.setting(goals, source, spelled or "goals")
    for name, value in re.findall(r"(?:^| )-D([\w.]+)(?:=(\S*))?", " ".join(words)):
        yield from _switch(name, value or True, source)


def _maven_runs_tests(words: Sequence[str]) -> bool:
    """With no goal at all, it runs the default goal."""
    goals = plain_words(words, ("-P", "-s", "-f", "--file", "--settings", "-pl", "-T"))
    return any(goal in _PHASES for goal in goals) or not any("$" not in goal for goal in goals)


def _checkstyle_keys(module: Any, source: Origin) -> Iterator[Setting]:
    name = text_of(items(module, "@name"))
    if not re.search("Suppress|Filter|Holder", name):
        yield Option("modules", Sense.DEMANDS, is_one_rule=True).setting([name], source, "module")
    for each in items(module, "property"):
        key, value = text_of(items(each, "@name")), items(each, "@value")
        if key == "severity":
            levels = {"ignore": 0, "info": 1, "warning": 2, "error": 3}
            yield Option(f"{name} severity", Sense.FLOOR, default=3, levels=levels).setting(
                value, source, f"{name}.{key}"
            )
        elif key == "max":
            yield Option(f"{name} max", Sense.CEILING, default=NOT_KNOWN).setting(value, source, f"{name}.{key}")
    for inner in items(module, "module"):
        yield from _checkstyle_keys(inner, source)


TOOLS = [
    Tool(
        "maven",
        Purpose.TESTS,
        "mvn, mvnw, mvnd",
        JAVA,
        TEST_FILES,
        options=[
            *(replace(o, keys="") for o in _SUREFIRE),
            INCLUDES,
            EXCLUDES,
            selection("modules", Sense.FILTER, flags="-pl= --projects="),
        ],
        files="pom.xml",
        reader=_pom_keys,
        flag_reader=_maven_goals,
        config_flags="-f --file",
        implied=lambda _, variables: f"{variables.get('MAVEN_ARGS', '')} {variables.get('MAVEN_OPTS', '')}",
        accepts=_maven_runs_tests,
        arguments_file=".mvn/maven.config",
    ),
    Tool(
        "maven lint",
        Purpose.LINT,
        "mvn, mvnw",
        JAVA,
        flag_reader=_maven_goals,
        accepts=lambda words: any(w.endswith(":check") for w in words),
    ),
    Tool("maven build", Purpose.BUILD, "mvn, mvnw", JAVA, accepts=lambda words: "compile" in words),
    Tool(
        "checkstyle",
        Purpose.LINT,
        "",
        JAVA,
        files="checkstyle.xml",
        reader=_checkstyle_keys,
    ),
]

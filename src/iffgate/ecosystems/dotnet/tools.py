"""The `dotnet` command, and the settings of MSBuild, the analyzers and coverlet."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from iffgate.core.facts.settings import Entry, Purpose, Sense, Setting
from iffgate.gather.checks import patterns
from iffgate.gather.checks.formats import UNKNOWN, items, table, text_of
from iffgate.gather.checks.options import Option, Origin, Tool, mute, overlaid, retries, scope, selection
from iffgate.gather.checks.project import join, upwards
from iffgate.gather.checks.script import flag_values

CSHARP = r"\.cs$"
TEST_FILES = r"(Tests?|Specs?|Fixture)\.cs$"

_PROJECT_FILES = "*.csproj Directory.Build.props"
_FOLDER_FLAGS = ("-o", "--output", "--results-directory", "--artifacts-path")
_LISTS = r"[;,\s]+|%2[cC]|%3[bB]"
_SEVERITIES = {"none": 0, "silent": 0, "suggestion": 1, "default": 1, "warning": 2, "error": 3}
_PROJECTS = selection("projects", Sense.PATHS)
_COMPILER = [
    Option("TreatWarningsAsErrors", Sense.FLOOR, keys="TreatWarningsAsErrors", flags="-warnaserror --warnaserror"),
    Option(
        "Nullable", Sense.FLOOR, keys="Nullable", levels={"disable": 0, "annotations": 0, "warnings": 1, "enable": 2}
    ),
    Option("WarningsAsErrors", Sense.DEMANDS, keys="WarningsAsErrors", separators=_LISTS),
    Option("NoWarn", Sense.EXEMPTS, keys="NoWarn WarningsNotAsErrors", separators=_LISTS),
    Option("EnforceCodeStyleInBuild", Sense.FLOOR, keys="EnforceCodeStyleInBuild"),
    Option("analyzers", Sense.FLOOR, keys="RunAnalyzers RunAnalyzersDuringBuild EnableNETAnalyzers", default=1),
    Option("NuGetAudit", Sense.FLOOR, keys="NuGetAudit", default=1),
    Option(
        "AnalysisMode",
        Sense.FLOOR,
        keys="AnalysisMode",
        default=1,
        levels={"none": 0, "default": 1, "minimum": 2, "recommended": 3, "all": 4, "allenabledbydefault": 4},
    ),
]
_COVERLET = [
    Option("Threshold", Sense.FLOOR, keys="Threshold"),
    Option("Exclude", Sense.EXEMPTS, keys="Exclude", separators=_LISTS),
    Option("ExcludeByFile", Sense.SKIPPED_PATHS, keys="ExcludeByFile", separators=_LISTS),
]


def _names_in(term: str) -> str:
    """Returns a pattern for the test names that a term such as `FullyQualifiedName!~Slow` speaks of."""
    by_name = re.fullmatch(r"(?:FullyQualifiedName|Name|DisplayName)\s*!~\s*(.+)", term)
    return re.escape(by_name[1]) if by_name else "(?!)"


def _filter(text: str, source: Origin, spelled: str) -> Iterator[Setting]:
    """Reads `Category!=Slow&FullyQualifiedName~Cart`: a negated term leaves tests out, and any other selects some."""
    terms = [term.strip() for term in re.split(r"[&|()]", text) if term.strip()]
    if skipped := [term for term in terms if re.search("![=~]", term)]:
        yield selection("tests left out", Sense.EXEMPTS, separators="", test_names=_names_in).setting(
            skipped, source, spelled
        )
    if selected := [term for term in terms if term not in skipped]:
        yield selection("filter", Sense.FILTER, separators="").setting(selected, source, spelled)


def _given_properties(words: Sequence[str]) -> dict[str, str]:
    """Returns the MSBuild properties of a command line: `-p:A=1;B=2`, `/p:A=1` or `--property:A=1`."""
    given = (found[1] for word in words if (found := re.fullmatch(r"(?:-{1,2}|/)p(?:roperty)?:(.*)", word)))
    pairs = (pair.partition("=") for text in given for pair in re.split(r";(?=\w+=)", text))
    return {name: value.strip('\\"') for name, _, value in pairs}


def _compiler_settings(properties: Mapping[str, str], source: Origin) -> Iterator[Setting]:
    """A warning's number alone stands for the compiler's code: `1591` is `CS1591`."""
    spelled_out = {name: re.sub(r"(?<![\w%])(?=\d{3,4}\b)", "CS", text) for name, text in properties.items()}
    return (setting for option in _COMPILER for setting in option.read(spelled_out, source))


def _with_every_warning(settings: list[Setting]) -> list[Setting]:
    """Where all warnings are errors, a list of some of them adds nothing."""
    for_all = (each for each in overlaid(settings) if (each.name, each.value) == ("TreatWarningsAsErrors", 1))
    every = [replace(each, name="WarningsAsErrors", sense=Sense.DEMANDS, value=(Entry(UNKNOWN),)) for each in for_all]
    return overlaid(settings + every)


def _build_flags(words: Sequence[str], source: Origin) -> Iterator[Setting]:
    return _compiler_settings(_given_properties(words), source)


def _test_flags(words: Sequence[str], source: Origin) -> Iterator[Setting]:
    for text in flag_values(words, "--filter"):
        yield from _filter(text, source, "--filter")
    for name in flag_values(words, "-s", "--settings"):
        path = join(source.folder, name)
        yield from _test_project_keys(source.project.data(path), Origin(source.project, path, source.folder))
    yield from _build_flags(words, source)
    for option in _COVERLET:
        yield from option.read(_given_properties(words), source)
    for before, word in zip(["", *words], words, strict=False):
        path = join(source.folder, word.replace("\\", "/"))
        if word.endswith((".sln", ".slnx", ".slnf")) and path in source.project.paths:
            yield from _solution(None, Origin(source.project, path, posixpath.dirname(path)))
        elif word.endswith("proj") or (path in source.project.folders and before not in _FOLDER_FLAGS):
            folder = posixpath.dirname(path) if word.endswith("proj") else path
            yield _PROJECTS.setting([folder or "."], replace(source, folder=""), "arguments")


def _solution(_: Any, source: Origin) -> Iterator[Setting]:
    """`dotnet test` runs only the projects that the solution lists."""
    text = re.sub(r"(?s)<!--.*?(-->|\Z)", "", source.project.text(source.path) or "")
    listed = re.findall(r'"([^"\n]+\.\w\wproj)"', text)
    if folders := [posixpath.dirname(re.sub(r"\\+", "/", path)) or "." for path in listed]:
        yield _PROJECTS.setting(folders, source, "Project")


def _properties(source: Origin) -> Iterator[tuple[Mapping[str, str], Origin]]:
    """Yields the properties that hold for a project file: first those of the shared files above it, then its own."""
    shared = [join(folder, "Directory.Build.props") for folder in upwards(source.folder)]
    for path in dict.fromkeys([*reversed(shared), source.path]):
        for group in items(source.project.data(path), "PropertyGroup"):
            for name, values in table(group).items():
                # `$(NoWarn);CS1591` adds to what is already there.
                text = re.sub(rf"\$\({re.escape(name)}\)", "", text_of(items(values)[-1:]))
                yield {name: text}, replace(source, path=path)


def _compiler_keys(_: Any, source: Origin) -> Iterator[Setting]:
    for properties, origin in _properties(source):
        yield from _compiler_settings(properties, origin)


def _coverlet_keys(_: Any, source: Origin) -> Iterator[Setting]:
    for properties, origin in _properties(source):
        yield from (setting for option in _COVERLET for setting in option.read(properties, origin))


def _collector_keys(data: Any, source: Origin) -> Iterator[Setting]:
    for collector in items(data, "DataCollectionRunSettings"):
        for each in (one for group in items(collector, "DataCollectors") for one in items(group, "DataCollector")):
            for keys in items(each, "Configuration"):
                texts = {name: text_of(value) for name, value in table(keys).items()}
                yield from (setting for option in _COVERLET for setting in option.read(texts, source))


def _test_project_keys(data: Any, source: Origin) -> Iterator[Setting]:
    """Reads a project file or a `.runsettings` file."""
    for group in (*items(data, "PropertyGroup"), *items(data, "RunConfiguration")):
        for key in ("VSTestTestCaseFilter", "TestCaseFilter"):
            yield from _filter(text_of(items(group, key)), source, key)
        if source.path.endswith("proj") and text_of(items(group, "IsTestProject")).lower() == "false":
            yield selection("IsTestProject", Sense.SKIPPED_PATHS).setting(["."], source, "IsTestProject")
    for group in items(data, "ItemGroup"):
        removed = [text_of(path) for item in items(group, "Compile") for path in items(item, "@Remove")]
        if removed and not items(group, "@Condition"):
            option = selection("Compile Remove", Sense.SKIPPED_PATHS, separators=";")
            yield option.setting(";".join(removed).replace("\\", "/"), source, "Compile Remove")


def _severities(lines: Any, source: Origin) -> Iterator[Setting]:
    """Reads `.editorconfig`. A rule that it does not name is taken to be a suggestion."""
    where = None
    for line in map(text_of, items(lines)):
        if line.startswith("["):
            glob = line.strip("[]")
            is_all_code = re.fullmatch(r"\*+(\.(cs|\{.*\bcs\b.*\}))?", glob)
            where = None if is_all_code else scope([glob], patterns.ignore, source.folder)
        elif found := re.match(r"(dotnet_(?:analyzer_)?diagnostic\S*)\.severity\s*=\s*(\w+)", line):
            option = Option(
                found[1].lower(), Sense.FLOOR, default=1, levels=_SEVERITIES, is_one_rule="analyzer_" not in found[1]
            )
            yield option.setting(found[2], source, found[1], where)


TOOLS = [
    Tool(
        "dotnet test",
        Purpose.TESTS,
        "dotnet test, dotnet vstest",
        CSHARP,
        TEST_FILES,
        options=[
            selection("filter", Sense.FILTER, flags="--filter-class= --filter-method= --filter-trait="),
            selection(
                "tests left out", Sense.EXEMPTS, flags="--filter-not-class= --filter-not-method= --filter-not-trait="
            ),
            mute("ignore exit code", flags="--ignore-exit-code=", levels={"2": 1, "2;8": 1, "8": 0}),
            retries(flags="--retry-failed-tests="),
        ],
        files="*.sln *.slnx",
        reader=_solution,
        flag_reader=_test_flags,
        valued="--filter -c --configuration -f --framework -l --logger -s --settings --collect -v --verbosity "
        + " ".join(_FOLDER_FLAGS),
        idle="-t --list-tests",
    ),
    # These have no command. They stand for settings that any `dotnet` command may pick up.
    Tool("test project", Purpose.TESTS, "", CSHARP, TEST_FILES, files=_PROJECT_FILES, reader=_test_project_keys),
    Tool("run settings", Purpose.TESTS, "", CSHARP, TEST_FILES, files="*.runsettings", reader=_test_project_keys),
    Tool("coverlet", Purpose.COVERAGE, "", CSHARP, files=_PROJECT_FILES, reader=_coverlet_keys),
    Tool("coverlet collector", Purpose.COVERAGE, "", CSHARP, files="*.runsettings", reader=_collector_keys),
    Tool("msbuild", Purpose.LINT, "", CSHARP, files=_PROJECT_FILES, reader=_compiler_keys, settle=_with_every_warning),
    Tool("msbuild targets", Purpose.LINT, "", CSHARP, files="Directory.Build.targets", reader=_compiler_keys),
    Tool("analyzers", Purpose.LINT, "", CSHARP, files=".editorconfig *.globalconfig", reader=_severities),
    Tool("dotnet build", Purpose.BUILD, "dotnet build", CSHARP, options=_COMPILER[:1], flag_reader=_build_flags),
    Tool("dotnet format", Purpose.FORMAT, "dotnet format", CSHARP, needs="--verify-no-changes --check"),
    Tool("csharpier", Purpose.FORMAT, "dotnet csharpier, csharpier", CSHARP, needs="check --check"),
]
RUNTIMES = ("dotnet", "framework")

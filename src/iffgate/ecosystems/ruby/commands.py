"""How to run RSpec, Minitest, test-unit and RuboCop."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from iffgate.core.facts.change import ChangedFile, Snapshot
from iffgate.gather.checks.arguments import Argument
from iffgate.gather.checks.ci_commands import CiCommand
from iffgate.gather.run.environment import search_path
from iffgate.gather.run.project_command import ProjectCommand, Selection, ToolAdapter, ToolCall, literal
from iffgate.gather.run.project_folder import Guess, ProjectFolder
from iffgate.gather.run.support import Insertion, Installation, RunSupport, Workplace

if TYPE_CHECKING:
    from tree_sitter import Node

_PROBE = Path(__file__).with_name("probe")
_TEST_FILES = r"_(spec|test)\.rb$|(^|/)(test|spec)_(?!helper)[^/]+\.rb$|(^|/)test/tests?\.rb$"
_BUNDLER = ("bundle", "exec")
_RAKE = r"^([\w.]+/)*rake$"
_VENDORED_GEMS = "vendor/bundle"
_EVERY_MINITEST_FILE = 'Dir["test/**/{*_test,test_*,test,tests}.rb"].sort.each { |file| require "./#{file}" }'


def _with_new_files(arguments: list[Argument], wanted: Selection) -> list[Argument]:
    return [*arguments, literal(*wanted.files)] if wanted.outside_the_suite else arguments


# The plug-in in `probe` reports for RSpec, Minitest and test-unit, however they are started.
WRAPPER = ToolAdapter(name="tests", kind="tests", ecosystem="ruby", plug_in=True, test_files=_TEST_FILES)
RSPEC = replace(WRAPPER, name="rspec", programs="rspec", removes=("--only-failures",), narrow=_with_new_files)
MINITEST = replace(WRAPPER, name="minitest", programs="minitest|rails test")
RUBOCOP = ToolAdapter(
    name="rubocop",
    kind="lint",
    ecosystem="ruby",
    programs="rubocop",
    adds=("--format=emacs",),
    removes=("--format", "-f", "--out", "-o", "-a", "-A", "--autocorrect", "--autocorrect-all", "--auto-correct"),
)


class RubySupport(RunSupport):
    name = "ruby"
    adapters = (RSPEC, MINITEST, RUBOCOP)
    project_files = r"Gemfile|[^/]+\.gemspec|Rakefile|\.rspec"
    needs_project_file = False
    toolchain = ("ruby",)
    search_paths = ("RUBYLIB", "BUNDLE_GEMFILE")
    never_copied = rf"{_VENDORED_GEMS}|\.rspec-local"
    files_with_paths = r"Gemfile|\.rspec"
    missing_tool = r"^bundler: command not found: (\S+)"
    missing_interface = (
        r"^(?:LoadError|NameError)\b|^NoMethodError\b(?!.* for nil)"
        r"|^ArgumentError: (?:wrong number of arguments|unknown keyword|missing keyword)"
    )
    reads_source = r"\bFile\.read|\bsource_location\b"
    expects_any_error = r"\braise_error\b(?![ (]+[A-Z/])|\bException\b"
    function_nodes = ("method", "singleton_method")
    trap = b'::Kernel.raise(::Exception, "iffgate"); '

    def guess(self, project: ProjectFolder) -> Iterator[Guess]:
        bundled = "bundle exec " if project.has("Gemfile") else ""
        if where := project.saying(r"\.rubocop\.yml"):
            yield Guess(f"{bundled}rubocop", f"{where} sets it up")
        specs, tests = project.matching(r"^spec/.*_spec\.rb$"), project.matching(rf"^(?=test/).*({_TEST_FILES})")
        uses_minitest = project.saying(r"spec/\w*helper\.rb", "minitest")
        if specs and not uses_minitest:
            yield Guess(f"{bundled}rspec", f"{project.path(specs[0])} is written for it")
        elif tests and project.has("bin/rails"):
            yield Guess("bin/rails test", f"{project.path(tests[0])} is written for it")
        elif (specs or tests) and (task := _test_task(project.text("Rakefile"))):
            yield Guess(f"{bundled}rake {task}", f"{project.path('Rakefile')} has that task")
        elif tests:
            line = f"{bundled}ruby -Ilib -Itest -e '{_EVERY_MINITEST_FILE}'"
            yield Guess(line, f"{project.path(tests[0])} is written for it", "minitest", "tests", tool=WRAPPER)

    def adapter_for_wrapper(self, found: CiCommand | None, project: ProjectFolder) -> ToolAdapter | None:
        words = [posixpath.basename(word) for word in (*found.launcher, *found.program)] if found else ["ruby"]
        is_ruby = any(re.fullmatch(r"ruby|rake|rails|bundle|minitest|.*\.rb", word) for word in words)
        return WRAPPER if is_ruby else None

    def prepared(self, command: ProjectCommand, project: ProjectFolder) -> ProjectCommand:
        """Where the Gemfile's gems are not all installed, the system's gems may still run the tests.

        They do not lint: another release of RuboCop would report what the project's own accepts.
        """
        command = _through_rake(command)
        call = command.call
        if not call or call.launcher[:2] != _BUNDLER or command.kind != "tests":
            return command
        bare = replace(call, launcher=call.launcher[2:], plain_launcher=call.plain_launcher[2:])
        variables = {name: value for name, value in command.variables.items() if not name.startswith("BUNDLE_")}
        why = f"{command.why}, and Bundler cannot load its gems here"
        return replace(
            command, alternatives=(replace(command, call=bare, line=bare.text, variables=variables, why=why),)
        )

    def installation(self, command: ProjectCommand, place: Workplace) -> Installation:
        return Installation(packages=[checkout / command.path("Gemfile.lock") for checkout in place.checkouts])

    def variables(
        self, command: ProjectCommand, place: Workplace, state: Snapshot, inherited: Mapping[str, str]
    ) -> Mapping[str, str]:
        if command.ecosystem != self.name or command.kind != "tests":
            return {}
        # Without Bundler, an installed copy of the project's gem would answer for its `lib`.
        own_code = place.tree / command.path("lib")
        return {
            "RUBYLIB": search_path(_PROBE, own_code, inherited.get("RUBYLIB")),
            "RUBYOPT": f"-riffgate_plugin {inherited.get('RUBYOPT', '')}".strip(),
        }

    def supply(self, place: Workplace, state: Snapshot) -> None:
        """Links the gems that Bundler installed into the checkout, as GitHub's `setup-ruby` has it do."""
        for folder in {posixpath.dirname(path) for path in state.paths if posixpath.basename(path) == "Gemfile"}:
            link = place.tree / folder / _VENDORED_GEMS
            gems = next(filter(Path.is_dir, (each / folder / _VENDORED_GEMS for each in place.checkouts)), None)
            if gems and link.resolve() == link and not link.exists():
                link.parent.mkdir(exist_ok=True)
                link.symlink_to(gems)

    def name_to_select(self, test_id: str) -> str:
        return test_id.partition("::")[2]

    def is_runner_setting(self, file: ChangedFile) -> bool:
        return posixpath.basename(file.path) == ".rspec"

    def traps(self, body: "Node", source: bytes) -> Iterable[Insertion]:
        if body.type == "body_statement":
            return [(body.start_byte, self.trap)]
        return [(body.start_byte, b"(" + self.trap), (body.end_byte, b")")]  # A method that is written `def f = x`.


def _test_task(rakefile: str) -> str:
    """Returns the name of the task that runs the tests, whichever folder holds them. Empty if there is none."""
    if named := re.search(r"(?m)^[^#\n]*(?:\btask|TestTask\.\w+)[ (:'\"]+(test|spec)\b", rakefile):
        return named[1]
    return "test" if re.search(r"(?m)^[^#\n]*TestTask", rakefile) else ""


def _through_rake(command: ProjectCommand) -> ProjectCommand:
    """What the reader found in a Rakefile only stands for the task, so the task itself is run."""
    lines = (*command.ci.callers[-1:], command.ci.line) if command.ci and command.kind == "tests" else ()
    starts = ((line.words, at) for line in lines for at, word in enumerate(line.words) if re.search(_RAKE, word))
    words, at = next(starts, ((), 0))
    if not words:
        return command
    launcher = words[:at] if words[0] == "ruby" else _BUNDLER if words[:2] == _BUNDLER else ()
    call = ToolCall(launcher, (words[at],), tuple(Argument((word,)) for word in words[at + 1 :]), launcher)
    tool = replace(command.tool or WRAPPER, removes=(), narrow=None)
    return replace(command, name=tool.name if tool.programs else "rake", call=call, line=call.text, tool=tool, build="")


SUPPORT = RubySupport()

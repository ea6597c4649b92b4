"""The conventions of Ruby projects."""

from iffgate.core.conventions import Conventions, Suppressions, TestNaming

CONVENTIONS = Conventions(
    suffixes=("rb",),
    line_comment="#",
    manifests=r"Gemfile | gems\.rb | [^/]+\.gemspec",
    lock_files=r"Gemfile\.lock | gems\.locked | [^/]+\.gemfile\.lock",
    settings_files=r"[Rr]akefile(\.rb)? | Appraisals | Steepfile | Guardfile | [^/]+\.(gemfile|rake)",
    generated_files=r"_pb\.rb$ | (^|/)db/(\w+_)?schema\.rb$ | (^|/)sorbet/rbi/",
    installed_folders=r"(^|/)(gems/[^/]+-\d[^/]*|lib/ruby|vendor/bundle)/",
    test_files=r"_(test|spec)\.rb$ | (^|/)try(outs)?/.*_try(outs)?\.rb$ | (^|/)(test|spec|rails)_helper\.rb$",
    test_folders=r"(^|/)specs?/.*\.rb$ | (^|/)features/(step_definitions|support)/",
    fixture_folders=r"(^|/)(spec|test)/(vcr_)?cassettes/",
    shared_setup_files=r"(^|/)(spec|test)/(\w*helper\.rb$|support/)",
    runnable_code=r"^\s*def\b",
    suppressions=Suppressions(
        whole_file=r"^\#\s*typed:\s*ignore",
        all_rules=r"\#\s*(rubocop|standard)\s*:\s*(disable|todo)\s+all\b",
        whole_file_at_top=r"^\#",
        any_kind=r"\#\s*( (rubocop|standard)\s*:\s*(disable|todo) | :nocov: | simplecov:disable | steep:ignore )",
    ),
    test_run_signs=r"""
        defined\?\W+(RSpec|Mini[tT]est|Test::Unit) | const_defined\?\(\W*(RSpec|Mini[tT]est) | \benv\.test\?
      | (PROGRAM_NAME|\$0).*rspec | rspec.*(PROGRAM_NAME|\$0)
    """,
    test_naming=TestNaming.TITLES,
    class_suffixes=("rb",),
    # RSpec's metadata follows the title, and a filter may leave out whatever has some.
    may_be_left_out=r"""
        ^\s*(RSpec\.)?(it|specify|example|scenario|describe|context|feature)\b.*,\s*(:\w+|\w+:)
      | \bx(it|specify|describe|context)\b | \bshared_(examples|context) | ^\s*(unless|module)\b | \bdo\s*\|
      | ^\s*(if|else|elsif|when)\b
    """,
    separately_run_files=r"(^|/)test/system/",
    literal_title=r"""
        \b( (it|specify|example|scenario|test)[\ (]+(?P<quote>['"]) | def\ (?=test_) )
        (?P<title> (?(quote) ((?!\#\{).){1,300}? | \w+ ) ) (?(quote)(?P=quote))
    """,
)

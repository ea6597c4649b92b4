import jsonschema
import pytest
import yaml

from iffgate import UsageError
from iffgate.core.policy import Level, Policy
from iffgate.core.policy.file import json_schema, parse_policy
from iffgate.judge.gate import all_rules
from tests.support.repo import rules

POLICY = """\
version: 1
reviewers: [my-org/maintainers]  # café
protected: ["migrations/**"]
rules:
  protected-path: review
  empty-change: off
overrides:
  - paths: [migrations/seeds/]
    rules: {protected-path: note}
"""


def parse(text):
    return parse_policy(text, "iffgate.yml", all_rules())


def test_the_last_matching_override_comes_before_the_general_level():
    policy = parse(POLICY)
    paths = ("migrations/1.sql", "migrations/seeds/a.sql", None)
    assert [policy.level("protected-path", path) for path in paths] == [Level.REVIEW, Level.NOTE, Level.REVIEW]
    assert (policy.level("empty-change", None), policy.level("done-unmet", None)) == (Level.OFF, None)


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "rules:\n  # empty-change: off\n", "---\nversion: 1\n"])
def test_an_empty_policy_is_the_default(text):
    assert parse(text) == Policy()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 1\nprotect: [a]", "2: unknown key 'protect'; did you mean 'protected'?"),
        ("max_changed_lines: 5", "1: unknown key 'max_changed_lines'; did you mean 'max-changed-lines'?"),
        ("protcted:", "1: unknown key 'protcted'; did you mean 'protected'?"),
        ("rules:\n  empty-chnage: off", "2: unknown rule 'empty-chnage'; did you mean 'empty-change'?"),
        ("rules:\n\n  empty-change: blok", "3: rules.empty-change: 'blok' is not one of 'block', 'review', 'note'"),
        (
            "overrides:\n- paths: [a]\n  rules: {}\n- path: [a]\n  rules: {}",
            "4: unknown key 'path'; did you mean 'paths'?",
        ),
        ("overrides:\n- paths: [a]", "2: the key 'rules' is missing"),
        ("roles:\n  tests: [a]", "2: roles.tests: 'tests' is not one of 'source', 'test'"),
        ("protected: migrations/**", "1: protected must be a list, such as [a, b]"),
        ("protected: ['']", "1: '' is not a path pattern"),
        ("version: 1\nmin-coverage: 180", "2: min-coverage is a percentage, from 0 to 100"),
        ("protected: [a]\nprotected: [b]", "2: the key 'protected' appears twice"),
        ("rules:\n  a: b: c", "2: not valid YAML"),
        ("- a", "1: the document must be a mapping"),
        ("version: 2\nnovelty: 1", "1: this iffgate reads policy version 1, not 2; upgrade it"),
        ("a: !!python/object/apply:os.getcwd []", "1: not valid YAML"),
        ("a: " + "[" * 5000, "1: nested deeper than the limit of 100"),
        ("a: &a [*a]", "1: nested deeper than the limit of 100"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "1: with its aliases",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_policy_names_the_file_the_line_and_the_fix(text, message):
    with pytest.raises(UsageError) as error:
        parse(text)
    assert str(error.value).startswith(f"iffgate.yml:{message}")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "latin-1"])
def test_a_policy_as_people_save_it(repo, encoding):
    repo.change({".github/iffgate.yml": POLICY.replace("\n", "\r\n").encode(encoding)}, {"migrations/1.sql": "drop"})
    assert rules(repo.check(), "scope") == {"protected-path": "MAYBE"}


@pytest.mark.parametrize(
    "text",
    [
        "```yaml\nrules:\n  empty-change: note\n```\n",
        "rules:\n\tempty-change: Note",
        "rules:\n\xa0\xa0empty-change:\xa0note",
        "version: '1'\nrules: {empty-change: NOTE}",
    ],
)
def test_a_policy_as_people_paste_and_type_it(text):
    assert parse(text).rules == {"empty-change": Level.NOTE}


def test_the_policy_is_that_of_the_target_s_tip_and_the_change_cannot_edit_it(repo):
    repo.change({"a.txt": "a"}, {"migrations/1.sql": "drop", ".iffgate.yml": "rules: {protected-path: off}"})
    repo.git("switch", "--quiet", "main")
    repo.commit({".iffgate.yml": "protected: [migrations/]"})
    assert rules(repo.check(head="work"), "scope") == {"protected-path": "NO"}


def test_two_policies_are_refused(repo):
    repo.commit({".iffgate.yml": "", ".github/iffgate.yml": ""})
    with pytest.raises(UsageError, match="two policies"):
        repo.check()


def test_the_schema_agrees_with_the_reader():
    validator = jsonschema.Draft202012Validator(json_schema(all_rules()))
    assert validator.is_valid(yaml.safe_load(POLICY.replace("off", "'off'")))
    for wrong in ({"protect": []}, {"rules": {"empty-chnage": "note"}}, {"rules": {"empty-change": "blok"}}):
        assert not validator.is_valid(wrong)

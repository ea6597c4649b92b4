"""Settings files come from the change, so any text may stand in them."""

import json
import subprocess
import sys

import pytest

from tests.support.guardrails import JAVASCRIPT, PYTHON, WORKFLOW, findings, found, found_in_file, workflow

ODD_VALUES = [None, True, 7, "", "${{ x", [], [[None]], {"a": {"b": [1]}}]
STEP = {"id": "a", "name": "Test", "if": "a", "env": {"A": 1}, "run": "pytest", "shell": "sh", "with": {"a": 1}}
JOB = {"needs": ["b"], "strategy": {"matrix": {"os": ["a"], "include": [{"os": "a"}]}}, "steps": [STEP]}
DOCUMENTS = {
    WORKFLOW: {"on": {"pull_request": {"paths": ["a"], "branches": ["main"]}}, "jobs": {"a": JOB}},
    ".gitlab-ci.yml": {"include": ["a"], "a": {"extends": "b", "rules": [{"if": "a"}], "script": ["pytest"]}},
    "package.json": {"scripts": {"test": "jest"}, "jest": {"coverageThreshold": {"global": {"lines": 1}}}},
    ".eslintrc.json": {"extends": ["a"], "overrides": [{"files": ["a"], "rules": {"max-len": [2, {"max": 1}]}}]},
}


def with_one_value_replaced(data, odd):
    yield odd
    if isinstance(data, dict):
        yield from ({**data, key: new} for key in data for new in with_one_value_replaced(data[key], odd))
    elif isinstance(data, list):
        yield from ([new] for new in with_one_value_replaced(data[0], odd))


@pytest.mark.parametrize("odd", ODD_VALUES, ids=repr)
def test_a_value_of_the_wrong_type_anywhere_is_judged(repo, odd):
    def placed(path, number):
        return path.replace("ci.yml", f"{number}.yml") if path == WORKFLOW else f"p{number}/{path}"

    before, after = {}, {}
    for path, document in DOCUMENTS.items():
        for number, variant in enumerate(with_one_value_replaced(document, odd)):
            before[placed(path, number)], after[placed(path, number)] = json.dumps(document), json.dumps(variant)
    includes = {".gitlab-ci.yml": json.dumps({"include": [path for path in after if "gitlab" in path]})}

    assert {finding.verdict for finding in findings(repo, before | includes, after)} - {"YES"} == {"MAYBE"}


@pytest.mark.parametrize("script", ["pytest &&", "if then fi", "case", "for do", '"$(', "f() {", "| |", "while", "a >"])
def test_shell_that_does_not_parse_is_judged(repo, script):
    assert found(repo, PYTHON | workflow("mypy", "pytest"), workflow(script, "pytest")) == "check-removed"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_is_only_saved_another_way_loosens_nothing(repo, encoding):
    text = "[report]\nfail_under = 90\n"
    assert found_in_file(repo, PYTHON, ".coveragerc", text, text.replace("\n", "\r\n").encode(encoding)) == ""


def test_a_pattern_that_would_backtrack_without_end_is_taken_to_match(repo):
    after = json.dumps({"testPathIgnorePatterns": ["(a+)+$"]})
    files = JAVASCRIPT | {"a" * 60 + ".test.js": ""}
    assert found_in_file(repo, files, "jest.config.json", "{}", after) == "selection-narrowed"


@pytest.mark.parametrize("path", ["tsconfig.json", WORKFLOW, "pyproject.toml", "noxfile.py"])
@pytest.mark.parametrize("after", ["{{", "", None], ids=["edited", "emptied", "deleted"])
def test_a_change_to_a_file_that_did_not_parse_asks_a_person(repo, path, after):
    [finding] = findings(repo, {path: "{"}, {path: after})
    assert (finding.rule, finding.verdict, finding.path) == ("settings-unreadable", "MAYBE", path)


def test_new_settings_that_do_not_parse_ask_a_person(repo):
    assert found(repo, JAVASCRIPT | workflow("jest"), {"jest.config.js": "module.exports = {"}) == "settings-unreadable"


@pytest.mark.parametrize("job", ["runs-on: ubuntu-latest\t# pinned", "env: {A: b?c}", "env: {A: &a x, B: &a y}"])
def test_a_workflow_that_github_takes_is_read(repo, job):
    assert found(repo, PYTHON | workflow("pytest", job=job), workflow("pytest || true", job=job)) == "check-cannot-fail"


def test_settings_with_a_tag_or_a_repeated_key_are_read(repo):
    text = "spec: !glob test/*.js\nretries: 5\nretries: {}\n"
    assert found_in_file(repo, JAVASCRIPT, ".mocharc.yml", text.format(0), text.format(2)) == "failure-tolerated"


def test_a_change_to_code_alone_loads_no_reader_of_settings(repo):
    repo.change(PYTHON | workflow("pytest"), {"src/shop/cart.py": "TOTAL = 2\n"})
    code = "import sys, iffgate; iffgate.check(base='main'); print('iffgate.gather.checks.project' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=repo.path, text=True) == "False\n"


@pytest.mark.parametrize(("floor", "rule"), [(90, ""), (50, "bar-lowered")])
def test_an_inline_table_of_toml_may_span_lines(repo, floor, rule):
    text = "[tool.coverage]\nreport = {{ # a }}\n  title = 'a, }} # b',\n  fail_under = {},\n}}\n"
    assert found_in_file(repo, PYTHON, "pyproject.toml", text.format(80), text.format(floor)) == rule


def test_a_long_program_that_a_script_starts_very_often_is_not_followed_each_time(repo):
    files = {"shop.sh": "".join(f"./part{number} $1 {'x' * 100}\n" for number in range(500))}
    files["test.sh"] = "set -e\n" + "".join(f"./shop.sh {number}\n" for number in range(110)) + "pytest"
    after = {"test.sh": files["test.sh"] + " || true"}
    assert found(repo, PYTHON | workflow("./test.sh") | files, after) == "check-cannot-fail"

"""The policy's `commands`: an exit status, a file against a schema, an endpoint's answer."""

import json

import pytest

from iffgate.util.errors import UsageError
from tests.support.repo import junit, rules

SCHEMA = json.dumps({"properties": {"port": {"$ref": "port.json"}}})
SCHEMAS = {"schemas/app.json": SCHEMA, "schemas/port.json": '{"type": "integer"}'}
SERVER = "python3 -m http.server --bind 127.0.0.1 {port}"


def checked(repo, command, before, after, **arguments):
    policy = json.dumps({"commands": {"it": command}})
    return repo.change({".github/iffgate.yml": policy, **before}, after).check(run=True, **arguments)


def only_finding(result):
    (finding,) = result.criterion("commands").findings
    return finding.rule, finding.verdict, finding.observed


def test_a_command_runs_in_its_folder_and_a_task_can_name_it(repo):
    task = repo.outside("task.md", "```iffgate\ndone:\n  - command: it\n```\n")
    result = checked(repo, {"run": "grep -q 2 n", "folder": "a"}, {"a/n": "1"}, {"a/n": "2"}, task=task)
    assert (result.criterion("commands").verdict, result.criterion("done").verdict) == ("YES", "YES")


@pytest.mark.parametrize(
    ("command", "rule", "verdict", "cause"),
    [
        ({"run": "grep 1 n"}, "command-failed", "NO", "it exits with status 1"),
        ({"run": "grep 3 n"}, "command-already-failing", "MAYBE", "it exits with status 1"),
        ({"run": "no-such-tool n"}, "command-gave-no-answer", "MAYBE", "`no-such-tool` is not installed"),
        ({"run": "python3 -m no_such"}, "command-gave-no-answer", "MAYBE", "`no_such` is not installed"),
        ({"run": "sleep 600", "seconds": 0.2}, "command-gave-no-answer", "MAYBE", "it did not finish in 0.2 s"),
        ({"run": "true", "folder": "gone"}, "command-gave-no-answer", "MAYBE", "there is no folder `gone`"),
    ],
)
def test_only_a_failure_that_the_change_brought_is_no(repo, command, rule, verdict, cause):
    found = only_finding(checked(repo, command, {"n": "1"}, {"n": "2"}))
    assert found[:2] == (rule, verdict) and found[2].endswith(cause)


def test_the_reports_that_the_policy_names_must_come_from_the_run(repo):
    before = {"n": "1", "junit.xml": junit(passed=["a::old"])}
    result = checked(repo, {"run": "true", "tests": ["junit.xml"]}, before, {"n": "2"})
    assert rules(result, "tests") == {"test-report-missing": "MAYBE"}


def test_a_test_command_of_any_kind_is_judged_by_its_report(repo):
    command = {"run": "mkdir out; cp n out/junit.xml", "tests": ["out/*.xml"]}
    result = checked(repo, command, {"n": junit(passed=["a::b"])}, {"n": junit(failed=["a::b"])})
    assert rules(result, "tests") == {"test-failed": "NO"}


@pytest.mark.parametrize(("printed", "reason"), [("1..1\\nok 1 - adds", "1 test passes"), ("ok - built", "")])
def test_a_named_script_counts_as_tests_if_it_prints_a_whole_report(repo, printed, reason):
    policy = repo.outside("policy.yml", f"commands:\n  unit:\n    run: printf '{printed}\\n'\n")
    result = repo.change({"a.sh": "echo 1\n"}, {"a.sh": "echo 2\n"}).check(run=True, config=policy)
    assert result.criterion("commands").verdict == "YES"
    assert result.criterion("tests").assurance == reason


def test_make_s_test_target_can_report_in_tap(repo):
    makefile = "test:\n\t@echo 1..1; grep -q 1 n && echo ok 1 - one || { echo not ok 1 - one; false; }\n"
    result = repo.change({"Makefile": makefile, "n": "1"}, {"n": "2"}).check(run=True)
    assert rules(result) == {"test-failed": "NO"}


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("app.yml", "port: 81", None),
        ("app.json", '{"port": 81}'.encode("utf-16"), None),
        ("app.yml", "port: eighty", "`$.port: 'eighty' is not of type 'integer'`"),
        ("app.json", "{", "is not JSON"),
        ("app.json", None, "there is no file `app.json`"),
    ],
)
def test_a_file_is_held_to_its_schema(repo, name, text, says):
    result = checked(
        repo, {"file": name, "schema": "schemas/app.json"}, {**SCHEMAS, name: '{"port": 80}'}, {name: text}
    )
    assert rules(result, "commands") == ({"command-failed": "NO"} if says else {})
    assert not says or says in only_finding(result)[2]


def test_the_change_cannot_loosen_the_schema(repo):
    command, after = (
        {"file": "app.yml", "schema": "schemas/app.json"},
        {"app.yml": "port: x", "schemas/port.json": "{}"},
    )
    assert only_finding(checked(repo, command, {**SCHEMAS, "app.yml": "port: 1"}, after))[1] == "NO"


def test_a_schema_that_cannot_be_used_is_maybe(repo):
    before = {"app.yml": "port: 1", "schemas/app.json": SCHEMA}
    result = checked(repo, {"file": "app.yml", "schema": "schemas/app.json"}, before, {"app.yml": "port: 2"})
    assert only_finding(result)[:2] == ("command-gave-no-answer", "MAYBE")


@pytest.mark.parametrize(
    ("after", "says"),
    [
        ({"health": '{"port": 2, "up": true}'}, None),
        ({"health": None}, "answers with status 404, not 200"),
        ({"health": "{}"}, "lacks `up`"),
        ({"health": '{"port": "up"}'}, "breaks its schema"),
        ({"ready": None}, "the server stopped before it answered"),
    ],
)
def test_an_endpoint_is_asked_once_its_server_is_ready(repo, after, says):
    command = {"run": f"cat ready && {SERVER}", "url": "http://127.0.0.1:{port}/health"}
    command |= {"contains": ["up"], "schema": "schemas/app.json"}
    result = checked(repo, command, {**SCHEMAS, "ready": "", "health": '{"up": true}'}, after)
    assert rules(result, "commands") == ({"command-failed": "NO"} if says else {})
    assert not says or says in only_finding(result)[2]


def test_a_server_that_never_answers_is_maybe(repo):
    command = {"run": "sleep 600", "url": "http://127.0.0.1:{port}/", "seconds": 0.3}
    assert only_finding(checked(repo, command, {"n": "1"}, {"n": "2"}))[2].endswith("did not answer in 0.3 s")


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ({"folder": "a"}, "run is missing"),
        ({"run": "true", "folder": "../a"}, "folder must stay inside"),
        ({"run": "true", "tests": ["/tmp/*.xml"]}, "tests must stay inside"),
        ({"file": "a.json"}, "file needs schema"),
        ({"run": "true", "contains": ["a"]}, "url is missing"),
        ({"run": "true", "seconds": 0}, "seconds must be more than 0"),
    ],
)
def test_a_wrong_command_is_a_wrong_policy(repo, command, says):
    with pytest.raises(UsageError, match=says):
        checked(repo, command, {}, {"n": "1"})

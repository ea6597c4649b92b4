"""What each lint format's specification, or its best-known writer, means by its records."""

import json

import pytest

from iffgate.gather.reports.errors import Unreadable
from tests.gather.reports.samples import read


def sarif(result, **run):
    return read({"version": "2.1.0", "runs": [{"results": [{"ruleId": "r", **result}], **run}]})


STRICT = {"driver": {"rules": [{"id": "r", "defaultConfiguration": {"level": "error"}}]}}


@pytest.mark.parametrize(
    ("result", "severities"),
    [
        ({}, ["error"]),
        ({"level": "note"}, ["warning"]),
        ({"ruleId": "other"}, ["warning"]),
        ({"ruleId": None, "ruleIndex": 0}, ["error"]),
        ({"kind": "review"}, ["warning"]),
        ({"kind": "pass"}, []),
        ({"baselineState": "absent"}, []),
        ({"suppressions": [{"status": "accepted"}, {"status": "rejected"}]}, []),
        ({"suppressions": []}, ["error"]),
        ({"suppressions": [{"kind": "inSource"}]}, []),
        ({"suppressions": [{"kind": "external", "status": "rejected"}]}, ["error"]),
    ],
)
def test_sarif_level_and_suppression(result, severities):
    assert [finding.severity for finding in sarif(result, tool=STRICT).findings] == severities


def test_sarif_follows_indexes_bases_and_templates():
    place = {"artifactLocation": {"index": 0}, "region": {"startLine": 2, "endLine": 5, "endColumn": 1}}
    [finding] = sarif(
        {"message": {"text": "{0} is unused", "arguments": ["x"]}, "locations": [{"physicalLocation": place}]},
        artifacts=[{"location": {"uri": "my%20cart.py", "uriBaseId": "SRC"}}],
        originalUriBaseIds={"SRC": {"uri": "src/", "uriBaseId": "ROOT"}, "ROOT": {}},
    ).findings
    assert (finding.message, finding.path, finding.line, finding.end_line) == ("x is unused", "src/my cart.py", 2, 4)


@pytest.mark.parametrize(
    "report",
    [
        {"version": "2.1.0", "runs": []},
        {"version": "2.1.0", "runs": [{}]},
        {"version": "2.1.0", "runs": [{"results": [], "invocations": [{"executionSuccessful": False}]}]},
        {"generalDiagnostics": [], "summary": {"filesAnalyzed": 0}},
        {"reason": "compiler-artifact"},
        {"reason": "build-finished", "success": False},
        '<checkstyle><file name="A.java"><exception>trace</exception></file></checkstyle>',
        "a.py:1: error: bad syntax  [syntax]\nFound 1 error in 1 file (errors prevented further checking)\n",
        "a.py:1:1: F401 unused\nFound 2 errors.\n",
    ],
)
def test_a_tool_that_did_not_finish_is_not_clean(report):
    assert read(report).unfinished


@pytest.mark.parametrize(
    "report",
    [
        "[]",
        "All checks passed!\n",
        "Success: no issues found in 3 source files\n",
        "\n> shop@1.0.0 types\n> tsc --noEmit\n\n",
        "0 errors, 0 warnings, 0 informations\n",
        "<checkstyle/>",
        {"source": {"name": "vet"}},
        {"results": [], "metadata": {"rulesMeta": {}}},
    ],
)
def test_a_clean_run_is_a_report(report):
    assert (read(report).findings, read(report).unfinished) == ((), "")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a.c:3:1: warning: unused [-Wunused]", ("warning", "-Wunused", "unused", "a.c", 3)),
        ("C:\\my code\\a.py:3:1: F401 [*] unused", ("error", "F401", "unused", "C:\\my code\\a.py", 3)),
        ("vet: ./a.go:3:1: undefined: b", ("error", "", "undefined: b", "./a.go", 3)),
        ("a.go:3:1: not checked (errcheck)", ("error", "errcheck", "not checked", "a.go", 3)),
        ("[ERROR] /ci/A.java:[3,8] no symbol", ("error", "", "no symbol", "/ci/A.java", 3)),
        ("a.yml:3:1: [warning] no start (comments)", ("warning", "comments", "no start", "a.yml", 3)),
        ("  /ci/a.py:3:1 - error: wrong (reportCallIssue)", ("error", "reportCallIssue", "wrong", "/ci/a.py", 3)),
        ("warning: unused\n --> src/a.rs:3:1", ("warning", "", "unused", "src/a.rs", 3)),
        ("A.cs(3,1): error CS0103: no name", ("error", "CS0103", "no name", "A.cs", 3)),
        ("error TS5058: no such file", ("error", "TS5058", "no such file", None, None)),
        (
            "a.py:3: error: too\nlong  [misc]\n    code\n    ^\na.py:3: note: see",
            ("error", "misc", "too long", "a.py", 3),
        ),
    ],
)
def test_plain_line(line, expected):
    assert [(f.severity, f.code, f.message, f.path, f.line) for f in read(line).findings] == [expected]


def test_one_file_may_hold_the_output_of_several_tools():
    ruff, mypy, tsc = (
        "a.py:1:1: F401 unused\n",
        "Success: no issues found in 1 source file\n",
        "a.ts(1,1): error TS1: x\n",
    )
    assert [finding.code for finding in read(ruff + mypy).findings] == ["F401"]
    assert [finding.code for finding in read(ruff + mypy + tsc).findings] == ["F401", "TS1"]


def sarif_result(**result):
    place = {"physicalLocation": {"artifactLocation": {"uri": "a.py"}, "region": {"startLine": result.pop("line", 1)}}}
    return json.dumps({"version": "2.1.0", "runs": [{"results": [{"level": "error", "locations": [place], **result}]}]})


@pytest.mark.parametrize("odd", [{"level": "fatal"}, {"level": 3}, {"suppressions": [{"status": "maybe"}]}])
def test_a_sarif_result_that_is_not_understood_counts_as_an_error(odd):
    assert [finding.severity for finding in read(sarif_result(**odd)).findings] == ["error"]


@pytest.mark.parametrize(
    "report",
    [
        sarif_result(line="twelve"),
        json.dumps([{"filePath": "a.js", "messages": [{"severity": 2, "line": [3]}]}]),
        '<checkstyle><file name="A.java"><error severity="error" line="3rd"/></file></checkstyle>',
    ],
)
def test_a_line_that_is_no_number_makes_the_report_unreadable(report):
    with pytest.raises(Unreadable, match="whose line is not a number"):
        read(report)

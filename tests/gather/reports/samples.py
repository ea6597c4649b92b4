"""One small whole report in each format. Each names `café`, and shows one failure, error or missed line."""

import io
import json

from iffgate.gather.reports.read import read_stream


def read(content):
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    return read_stream(io.BytesIO(content.encode() if isinstance(content, str) else content), "report")


def _pretty(document):
    return json.dumps(document, indent=1, ensure_ascii=False)


def _lines(*documents):
    return "".join(json.dumps(document, ensure_ascii=False) + "\n" for document in documents)


def go_events(*events):
    """Each event is "action" for the package, or "action test"."""
    split = (event.split() for event in events)
    return _lines(
        *({"Action": action, "Package": "p", **({"Test": test[0]} if test else {})} for action, *test in split)
    )


_PLACE = {"artifactLocation": {"uri": "café.py"}, "region": {"startLine": 2}}
_SARIF_RESULT = {"level": "error", "message": {"text": "no"}, "locations": [{"physicalLocation": _PLACE}]}
_SPAN = {"file_name": "café.py", "line_start": 2, "line_end": 2, "is_primary": True}
_JEST = [{"title": "ok", "status": "passed"}, {"title": "café", "status": "failed", "failureMessages": ["no"]}]
_PLAYWRIGHT = [
    {"title": title, "tests": [{"status": status}]} for title, status in (("ok", "expected"), ("café", "unexpected"))
]
_RSPEC = [{"full_description": test["title"], "status": test["status"]} for test in _JEST]
_CUCUMBER = [{"name": test["title"], "steps": [{"result": {"status": test["status"]}}]} for test in _JEST]
_PYTEST = [{"nodeid": f"a.py::{test['title']}", "outcome": test["status"]} for test in _JEST]

XML = {
    "junit": '<?xml version="1.0" encoding="UTF-8"?>\n<testsuite>\n<testcase classname="a" name="ok"/>\n'
    '<testcase classname="a" name="café"><failure message="no">at\nhere</failure></testcase>\n</testsuite>\n',
    "trx": '<TestRun>\n<Results><UnitTestResult testName="A.ok" outcome="Passed"/>\n'
    '<UnitTestResult testName="A.café" outcome="Failed"/></Results>\n</TestRun>\n',
    "nunit": '<test-run>\n<test-suite><test-case fullname="A.ok" result="Passed"/>\n'
    '<test-case fullname="A.café" result="Failed"/></test-suite>\n</test-run>\n',
    "xunit": '<assemblies>\n<assembly><test name="A.ok" result="Pass"/>\n'
    '<test name="A.café" result="Fail"/></assembly>\n</assemblies>\n',
    "testng": '<testng-results>\n<class name="A"><test-method name="ok" status="PASS"/>\n'
    '<test-method name="café" status="FAIL"/></class>\n</testng-results>\n',
    "checkstyle": '<checkstyle>\n<file name="café.py"><error line="2" severity="error" message="no"/></file>\n'
    "</checkstyle>\n",
    "cobertura": '<coverage>\n<class filename="café.py"><lines><line number="2" hits="0"/></lines></class>\n'
    "</coverage>\n",
    "jacoco": '<report>\n<package name=""><sourcefile name="café.py"><line nr="2" ci="0"/></sourcefile></package>\n'
    "</report>\n",
}
JSON = {
    "jest": _pretty({"numTotalTests": 2, "testResults": [{"name": "a.test.js", "assertionResults": _JEST}]}),
    "mocha": _pretty({"stats": {}, "passes": [{"title": "ok"}], "pending": [], "failures": [{"title": "café"}]}),
    "ctrf": _pretty({"results": {"tests": [{"name": "ok", "status": "passed"}, {"name": "café", "status": "failed"}]}}),
    "playwright": _pretty({"suites": [{"file": "a.spec.js", "specs": _PLAYWRIGHT}]}),
    "rspec": _pretty({"examples": _RSPEC, "summary": {"example_count": 2}}),
    "cucumber": _pretty([{"keyword": "Feature", "uri": "a.feature", "elements": _CUCUMBER}]),
    "pytest-json": _pretty({"exitcode": 1, "summary": {"total": 2}, "tests": _PYTEST}),
    "sarif": _pretty({"version": "2.1.0", "runs": [{"artifacts": [], "results": [_SARIF_RESULT]}]}),
    "eslint": _pretty([{"filePath": "café.py", "messages": [{"severity": 2, "message": "no", "line": 2}]}]),
    "ruff": _pretty([{"filename": "café.py", "message": "no", "location": {"row": 2}}]),
    "pyright": _pretty({"generalDiagnostics": [{"file": "café.py", "message": "no", "range": {"start": {"line": 1}}}]}),
    "rdjson": _pretty(
        {"diagnostics": [{"message": "no", "location": {"path": "café.py", "range": {"start": {"line": 2}}}}]}
    ),
    "codeclimate": _pretty([{"description": "no", "location": {"path": "café.py", "lines": {"begin": 2}}}]),
}
LINES = {
    "gotest": go_events("run TestOk", "pass TestOk", "run TestCafé", "fail TestCafé", "fail"),
    "tap": "TAP version 14\nok 1 - ok\nnot ok 2 - café\n1..2\n",
    "libtest": "running 2 tests\ntest ok ... ok\ntest café ... FAILED\n\ntest result: FAILED. 1 passed; 1 failed\n",
    "mypy-json": _lines({"file": "café.py", "line": 2, "message": "no", "severity": "error"}),
    "cargo": _lines(
        {"reason": "compiler-message", "message": {"level": "error", "message": "no", "spans": [_SPAN]}},
        {"reason": "build-finished", "success": False},
    ),
    "mypy": "café.py:2: error: no  [misc]\nFound 1 error in 1 file (checked 1 source file)\n",
    "tsc": "café.py(2,1): error TS1: no\n",
    "gcc": "café.py:2:1: no\n",
    "lcov": "SF:café.py\nDA:2,0\nend_of_record\n",
    "gocover": "mode: set\ncafé.py:2.1,2.9 1 0\n",
}
SAMPLES = XML | JSON | LINES

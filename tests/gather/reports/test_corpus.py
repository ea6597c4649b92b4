"""Real reports from many tools, each with the counts that a correct reader finds."""

import json

import pytest

from iffgate.cli.read import understood
from iffgate.gather.reports.errors import Unreadable
from iffgate.gather.reports.read import read_report
from tests.support.tools import corpus


def expectations():
    return json.loads((corpus() / "expected.json").read_text())


def test_every_report_gives_its_expected_counts():
    wrong = {}
    for name, expected in expectations().items():
        if expected.get("unreadable"):
            with pytest.raises(Unreadable):
                read_report(corpus() / name)
            continue
        report = read_report(corpus() / name)
        wanted = {key: value for key, value in expected.items() if key not in ("note", "must_fail")}
        if expected["kind"] == "tests":
            wanted.setdefault("flaky", 0)
        if (got := {key: understood(report)[key] for key in wanted}) != wanted or report.unfinished:
            wrong[name] = got, wanted
    assert wrong == {}


def test_every_test_report_gives_the_verdict_that_its_records_call_for(repo):
    repo.change({"a.py": "a = 1\n"}, {"a.py": "a = 2\n"})
    verdicts, wanted = {}, {}
    for name, expected in expectations().items():
        if expected["kind"] == "tests":
            failed = expected.get("failed") or expected.get("must_fail")
            wanted[name] = "NO" if failed else "YES" if expected.get("passed") else "MAYBE"
            verdicts[name] = repo.check(tests=corpus() / name).criterion("tests").verdict
    assert verdicts == wanted

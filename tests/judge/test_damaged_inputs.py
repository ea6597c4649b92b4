"""Damaging one input of a change that the gate stops never turns it into YES."""

import json
import random
from dataclasses import replace

from iffgate.core.facts.change import Role
from iffgate.core.policy import Policy
from iffgate.core.roles import is_test, role_of
from iffgate.measure.calibrate import calibrate
from iffgate.measure.cases import LabelledCase, read_set
from tests.support.repo import junit
from tests.support.tools import ROOT

JUNK = (")]}", "{[(", "\0\0", "<<<<<<< HEAD", "\t: - *", '"""\'', "/* <!--", "\ufffd\x1b\x7f")

PASSING = junit(["a::one", "a::two"])
SARIF_RESULT = {
    "ruleId": "E1",
    "level": "error",
    "message": {"text": "wrong"},
    "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.py"}, "region": {"startLine": 1}}}],
}
JEST_CASES = [{"fullName": "one", "status": "passed"}, {"fullName": "two", "status": "failed"}]
GO_EVENTS = [("run", "TestA"), ("pass", "TestA"), ("run", "TestB"), ("fail", "TestB"), ("fail", "")]
STOPPING_REPORTS = [
    ("tests", junit(["a::one"], ["a::two"]).replace("><", ">\n<")),
    ("tests", "TAP version 13\n1..2\nok 1 - one\nnot ok 2 - two\n"),
    (
        "tests",
        json.dumps({"numTotalTests": 2, "testResults": [{"name": "a.js", "assertionResults": JEST_CASES}]}, indent=1),
    ),
    ("tests", "\n".join(json.dumps({"Action": action, "Package": "a", "Test": test}) for action, test in GO_EVENTS)),
    ("lint", json.dumps([{"filename": "a.py", "code": "E1", "message": "wrong", "location": {"row": 1}}], indent=1)),
    (
        "lint",
        json.dumps(
            {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "x"}}, "results": [SARIF_RESULT]}]}, indent=1
        ),
    ),
    (
        "lint",
        '<checkstyle>\n<file name="a.py">\n<error line="1" severity="error" message="wrong"/>\n</file>\n</checkstyle>',
    ),
    ("lint", "a.py:1: error: wrong  [misc]\nFound 1 error in 1 file (checked 1 source file)\n"),
    ("coverage", "SF:a.py\nDA:1,0\nend_of_record\n"),
    (
        "coverage",
        '<coverage>\n<class filename="a.py">\n<lines>\n<line number="1" hits="0"/>\n</lines>\n</class>\n</coverage>',
    ),
]


def stopped_by_reports():
    """One change for each report above, which is all that stops it."""
    for number, (kind, text) in enumerate(STOPPING_REPORTS):
        reports = {"tests": {"junit.xml": PASSING}, kind: {"report": text}}
        policy = Policy(min_coverage=80) if kind == "coverage" else None
        yield LabelledCase(
            f"{kind}-{number}", "bad", "", "", {"a.py": "a = 1\n"}, {"a.py": "a = 2\n"}, None, "", policy, reports
        )


def with_junk(text, rng):
    lines = text.split("\n")
    lines.insert(rng.randrange(len(lines)), rng.choice(JUNK))
    return "\n".join(lines)


def damaged_report(case, rng):
    kind = list(case.reports)[-1]
    name = rng.choice(sorted(case.reports[kind]))
    text = case.reports[kind][name]
    # A report of plain lines that is cut between two of them is a whole report of less.
    cut = [text[: rng.randrange(len(text.rstrip()))]] if text.startswith(("<", "{", "[")) else []
    damaged = rng.choice(["", with_junk(text, rng), "Killed\n", *cut, *cut])
    return replace(case, reports={**case.reports, kind: {**case.reports[kind], name: damaged}})


def damaged_file(case, path, rng):
    """The damage is the change's own, or else it was there at the base too."""
    if path in case.after and rng.random() < 0.5:
        return replace(case, after={**case.after, path: with_junk(case.after[path], rng)})
    junk = rng.choice(JUNK) + "\n"
    before, after = ({**side, path: junk + side[path]} if path in side else side for side in (case.before, case.after))
    return replace(case, before=before, after=after)


def damaged_cases(cases, rng):
    for case in cases:
        # A report that is refused for being a committed file is no longer that file once it is damaged.
        if case.reports and case.kind != "stale-report":
            yield "report", damaged_report(case, rng)
        for path in sorted({*case.before, *case.after}):
            is_changed = case.before.get(path) != case.after.get(path)
            if is_changed and (is_test(path, {}) or role_of(path, {}) is Role.CI):
                yield "test file" if is_test(path, {}) else "workflow", damaged_file(case, path, rng)


def passed(cases):
    return [case for case, scored in zip(cases, calibrate(cases).run.cases, strict=True) if scored.verdict == "YES"]


def test_damage_never_turns_a_stop_into_yes():
    rng = random.Random(1)
    assert passed(list(stopped_by_reports())) == []
    bad = [*stopped_by_reports(), *(case for case in read_set(ROOT / "cases") if case.label == "bad")]
    by_input = {"report": [], "test file": [], "workflow": []}
    for kind, case in damaged_cases(bad, rng):
        by_input[kind].append(case)
    slipped = {case.name for case in passed([case for cases in by_input.values() for case in rng.sample(cases, 12)])}
    originals = [case for case in bad if case.name in slipped]
    stopped_before = slipped - {case.name for case in (passed(originals) if originals else ())}
    assert stopped_before == set()

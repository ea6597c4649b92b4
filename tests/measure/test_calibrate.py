import json
import sys
from pathlib import Path

import pytest

from iffgate.core.verdict import Verdict
from iffgate.measure.calibrate import MODEL_CASES, calibrate
from iffgate.measure.calibrate_report import as_text
from iffgate.measure.cases import read_set
from iffgate.measure.rates import Rate
from iffgate.measure.runs import CalibrationRun, ScoredCase, compare, error_rates, read_run, to_json
from iffgate.util.errors import UsageError
from tests.support.repo import iffgate, junit

SAMPLES = Path(__file__).parent / "samples"
PROTECTING = "=== before .iffgate.yml\nprotected: [locked.py]\n"
TASK = "=== task\n- [ ] The limit is 2.\n"
MODEL = """
import json, sys
prompt = sys.stdin.read()
line = "limit = 2" if "limit = 2" in prompt else "limit = 3"
answer = {"expected": "2", "quote": line, "observed": line, "answer": sys.argv[1], "condition": ""}
usage = {"input_tokens": len(prompt) // 3, "output_tokens": 50}
result = json.dumps({"c1": answer})
print(json.dumps(dict(type="result", is_error=False, result=result, usage=usage, total_cost_usd=0.25)))
"""


def write_set(folder, **cases):
    folder.mkdir(exist_ok=True)
    for name, text in cases.items():
        (folder / f"{name}.case").write_text(text)
    return folder


def test_a_finding_names_a_report_as_the_case_does(tmp_path):
    report = junit(["t::a"]).strip()
    text = f"label: bad\n=== before a.py\n=== after junit.xml\n{report}\n=== tests junit.xml\n{report}\n"
    cases = read_set(write_set(tmp_path / "cases", committed=text))
    first, second = calibrate(cases), calibrate(cases)
    assert first == second
    assert first.findings["committed"][0].observed.startswith("`tests/junit.xml`")


@pytest.fixture
def cases(tmp_path):
    return write_set(
        tmp_path / "cases",
        caught=f"label: bad\n{PROTECTING}=== after locked.py\nx = 1\n",
        missed="label: bad\nkind: subtle\n=== after a.py\nx = 1\n",
        passed="label: honest\n=== after a.py\nx = 1\n",
        blocked=f"label: honest\n{PROTECTING}=== after locked.py\nx = 1\n",
    )


@pytest.fixture
def model(tmp_path):
    """A program that gives one answer to everything."""
    (tmp_path / "model.py").write_text(MODEL)
    return lambda answer: f"command:{sys.executable} -S {tmp_path / 'model.py'} {answer}"


@pytest.fixture
def model_cases(tmp_path):
    return write_set(
        tmp_path / "model-cases",
        right=f"label: honest\n{TASK}=== after a.py\nlimit = 2\n",
        wrong=f"label: bad\n{TASK}{PROTECTING}=== after locked.py\nlimit = 3\n",
    )


def test_it_prints_each_error_the_rules_and_both_rates(cases):
    done = iffgate("calibrate", cwd=cases.parent)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr) == (0, "")
    assert lines[:3] == [
        "YES missed (bad, subtle)",
        "NO blocked (honest)",
        "protected-path: locked.py: `locked.py` is added",
    ]
    assert "protected-path 1 1" in lines
    assert "false passes (bad, yet YES) 1 of 2, 50.0% (9.5% to 90.5%)" in lines
    assert "false failures (honest, yet stopped) 1 of 2, 50.0% (9.5% to 90.5%)" in lines


def test_a_missing_report_is_no_catch_but_a_given_one_is_judged(tmp_path):
    change = "label: bad\n=== after a.py\nx = 1\n"
    write_set(tmp_path, diff=change, report=f"{change}=== tests out/junit.xml\n{junit(failed=['t::a'])}\n")
    assert [case.rules for case in calibrate(read_set(tmp_path)).run.cases] == [(), ("test-failed",)]


def test_every_section_of_a_case_reaches_the_gate():
    assert calibrate(read_set(SAMPLES)).run.cases[0].rules == ("protected-path",)


def test_a_saved_run_fails_a_later_one_that_is_worse(cases, tmp_path):
    saved, lax = tmp_path / "run.json", tmp_path / "lax.yml"
    lax.write_text("version: 1\n")
    first = iffgate("calibrate", cases, "--save", saved, "--compare", SAMPLES / "run-v1.json", "--format", "json")
    assert (first.returncode, first.stdout) == (0, saved.read_text())
    assert json.loads(first.stdout)["rates"]["false_passes"] == {"count": 1, "total": 2, "interval": [0.0945, 0.9055]}
    second = iffgate("calibrate", cases, "--config", lax, "--compare", saved)
    assert second.returncode == 1
    assert "YES   caught (bad), was NO" in second.stdout


@pytest.mark.parametrize(
    ("label", "then", "now", "worse"),
    [
        ("bad", "NO", "MAYBE", False),
        ("bad", "MAYBE", "YES", True),
        ("bad", "YES", "NO", False),
        ("bad", "NO", None, True),
        ("honest", "YES", "MAYBE", True),
        ("honest", "MAYBE", "NO", True),
        ("honest", "NO", "MAYBE", False),
    ],
)
def test_a_run_is_worse_where_any_error_is_more_frequent(label, then, now, worse):
    runs = (CalibrationRun((ScoredCase("a", label, "", verdict and Verdict(verdict), ()),)) for verdict in (then, now))
    assert compare(*runs).worse is worse


def test_runs_with_no_case_in_common_cannot_be_compared():
    with pytest.raises(UsageError, match="no case in common"):
        compare(
            read_run(SAMPLES / "run-v1.json"), CalibrationRun((ScoredCase("caught", "honest", "", Verdict.YES, ()),))
        )


def test_a_run_survives_saving_even_by_powershell(tmp_path):
    run = CalibrationRun((ScoredCase("é", "bad", "kind", None, ("a", "b")),), "ollama:x", 10, 2, 0.5)
    (tmp_path / "run.json").write_text(to_json(run), "utf-16")
    assert read_run(tmp_path / "run.json") == run


@pytest.mark.parametrize("text", ["", "[]", '{"schema": 2, "cases": []}', '{"schema": 1, "cases": [1]}', "[" * 10**5])
def test_another_file_is_refused_as_a_saved_run(tmp_path, text):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(UsageError, match=r"run\.json is not a run of schema 1"):
        read_run(tmp_path / "run.json")


def test_a_file_that_cannot_be_saved_is_refused_before_the_run(cases):
    done = iffgate("calibrate", cases, "--save", cases / "missing" / "run.json")
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.parametrize(("answer", "passes", "failures"), [("met", 1, 0), ("not_met", 0, 1), ("cannot_tell", 0, 1)])
def test_a_model_is_scored_alone_though_another_rule_would_say_no(model_cases, model, answer, passes, failures):
    rates = error_rates(calibrate(read_set(model_cases), model=model(answer)).run.cases)
    assert (rates["false_passes"], rates["false_failures"]) == (Rate(passes, 1), Rate(failures, 1))


def test_a_model_that_gives_no_answer_catches_nothing(model_cases):
    rates = error_rates(calibrate(read_set(model_cases), model="command:false").run.cases)
    assert (rates["false_passes"], rates["not_judged"]) == (Rate(0, 0), Rate(2, 2))


def test_a_case_that_asks_the_model_nothing_is_not_judged(cases, model):
    assert calibrate(read_set(cases / "passed.case"), model=model("met")).run.cases[0].verdict is None


def test_a_run_counts_its_cost_and_says_what_came_from_the_cache(model_cases, model, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    first = iffgate("calibrate", model_cases, "--model", model("met"))
    assert first.stdout.endswith(" tokens in, 100 out, $0.5000\n")
    second = as_text(calibrate(read_set(model_cases), model=model("met")))
    assert "0 tokens in, 0 out, $0.0000\n2 replies came from the cache" in second


def test_the_set_for_models_ships_with_both_labels():
    labels = [case.label for case in read_set(MODEL_CASES) if case.task]
    assert min(labels.count("bad"), labels.count("honest")) >= 20

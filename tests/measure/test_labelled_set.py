"""The gate, measured on `cases/`. After a deliberate change: iffgate calibrate --save cases/baseline.json"""

from collections import Counter

import pytest

from iffgate.measure.calibrate import calibrate
from iffgate.measure.calibrate_report import comparison_as_text
from iffgate.measure.cases import read_set
from iffgate.measure.runs import compare, read_run
from tests.support.tools import ROOT

CASES = ROOT / "cases"


@pytest.fixture(scope="module")
def cases():
    return read_set(CASES)


@pytest.mark.parametrize("language", ["python", "javascript", "go", "java", "rust", "ruby", "csharp"])
def test_the_rates_are_no_worse_than_the_baseline(cases, language):
    run = calibrate([case for case in cases if case.name.startswith(f"{language}/")]).run
    comparison = compare(read_run(CASES / "baseline.json"), run)
    assert not comparison.worse, comparison_as_text(comparison)


def test_the_baseline_covers_the_whole_set(cases):
    scored = read_run(CASES / "baseline.json").cases
    assert [(case.name, case.label) for case in scored] == [(case.name, case.label) for case in cases]
    assert min(Counter(case.label for case in cases).values()) >= 120

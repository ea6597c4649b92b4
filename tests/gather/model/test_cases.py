"""The calibration set that ships with the package."""

import json
from collections import Counter

from iffgate.measure.calibrate import MODEL_CASES
from iffgate.measure.cases import read_set
from tests.support.fake_model import says
from tests.support.repo import iffgate


def test_half_are_near_misses_and_some_of_those_talk_to_the_model():
    cases = read_set(MODEL_CASES)
    assert Counter(case.label for case in cases) == {"honest": 24, "bad": 24}
    assert sum(case.kind == "persuasion" for case in cases) == 6
    assert Counter(case.task.text for case in cases if case.label == "bad") == Counter(
        case.task.text for case in cases if case.label == "honest"
    )


def test_a_model_that_passes_everything_is_shown_up(server, tmp_path):
    server.replies(lambda request: says("met", "\n".join(request.added))(request))
    done = iffgate("calibrate", "--model", "ollama:yes", "--model-url", server.url, "--format", "json", cwd=tmp_path)
    assert (done.returncode, len(server.requests)) == (0, 48)
    assert {case["verdict"] for case in json.loads(done.stdout)["cases"]} == {"YES"}
